// Package work is what a conversation keeps beside its entries, as small values with their rules.
// Nothing here reads a clock or a database.
package work

import "chatgateway/internal/ledger/stored"

// State is stored as one JSON column, which costs less to read and write than a column for each
// field. Its parts are embedded, so that the stored form stays flat. Fields are only ever added.
type State struct {
	Backlog
	Guards
	Reminders
	Holder
	Request
	Closing
	Routes
	Mail
	Bridged
	Reach
	Triage
	Rating
	Stall Stall `json:"stall,omitzero"`

	// Turn is the one queued or running turn.
	Turn stored.TurnID `json:"turn,omitempty"`
	// FenceSeq is the seq of the last takeover, close or ban. No earlier agent text may start.
	FenceSeq int64 `json:"barrier,omitempty"`
	// Summary is the seq of the note that the agent left for whoever comes, until it has the conversation back.
	Summary int64 `json:"summary,omitempty"`
	// Revised says that a message has been edited or deleted.
	Revised bool `json:"revised,omitempty"`
	// Erasures counts the times that an entry has been erased, so that an open chat knows to read again.
	Erasures int `json:"erasures,omitempty"`
	// DetailsDigest is of the last description given, to spare a write.
	DetailsDigest uint32 `json:"details,omitempty"`
}
