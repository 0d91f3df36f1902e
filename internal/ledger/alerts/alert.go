// Package alerts stores what operators are told, within the ledger's transaction: each alert,
// its folding, and every operator's copy.
package alerts

import (
	"encoding/json"
	"slices"

	"chatgateway/internal/ledger/stored"
)

// Severity is how soon an alert needs a person.
type Severity string

// The severities, from least to most.
const (
	Info     Severity = "info"
	Warning  Severity = "warning"
	Urgent   Severity = "urgent"
	Critical Severity = "critical"
)

// Severities lists them from least to most.
func Severities() []Severity { return []Severity{Info, Warning, Urgent, Critical} }

// Urgency orders the severities from 0. It is -1 for anything else.
func (s Severity) Urgency() int { return slices.Index(Severities(), s) }

// The kinds of alert that the gateway raises.
const (
	HandoffRequested = "handoff_requested"
	PartyWaiting     = "party_waiting"
	Assigned         = "assigned"
	Mentioned        = "mentioned"
	SnoozeEnded      = "snooze_ended"
	DraftWaiting     = "draft_waiting"
	TurnDead         = "turn_dead"
	DeliveryFailed   = "delivery_failed"
	MessageHeld      = "message_held"
	Quarantine       = "quarantine"
	ChannelDown      = "channel_down"
	NotifyFailed     = "notify_failed"
	KnowledgeGaps    = "knowledge_gaps"
	KnowledgeFailed  = "knowledge_failed"
)

// Folds of alerts that other packages raise and the ledger ends.
const (
	FoldRefused = "refused"
	FoldRemoved = "removed"
)

// The most characters that an alert keeps.
const (
	MaxSubject = 200
	MaxBody    = 4000
)

// TopicRaised is woken when an alert waits to be announced to the notify targets.
const TopicRaised = "alerts"

// TopicInbox is woken when anything in the operator's inbox changes.
func TopicInbox(operator string) string { return "inbox/" + operator }

// Alert is something that operators are told.
type Alert struct {
	Kind     string
	Severity Severity
	Subject  string
	Body     string
	// Fold, if set, makes repeats of the same kind, channel and fold one alert with a count.
	Fold string
	// Repeats is how many more times it has happened, beside this once.
	Repeats int
	// To narrows who is told. By default it is everyone who may see the channel.
	To []string

	conversation stored.ConversationID
	series       string
}

// Origin is what an alert has if an operator raised it.
type Origin struct {
	Operator      string
	Payload       json.RawMessage
	SourceEventID string
	// Audience names whom it is for. A SourceEventID counts once for each Operator and Audience.
	Audience string
}

// About returns the alert with a link to a conversation.
func (a Alert) About(id stored.ConversationID) Alert {
	a.conversation = id
	return a
}

// payloadOf is the payload of the gateway's own alerts.
func payloadOf(channel string, conversation stored.ConversationID) string {
	encoded, _ := json.Marshal(struct { // strings always marshal
		Channel        string `json:"channel,omitempty"`
		ConversationID string `json:"conversation_id,omitempty"`
	}{channel, conversation.String()})
	return string(encoded)
}
