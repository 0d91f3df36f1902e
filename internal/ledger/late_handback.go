package ledger

import (
	"time"

	"chatgateway/handoff"
	"chatgateway/internal/ledger/stored"
)

// clockAllowance is how far a platform's clock and deliveries may lag behind the gateway's clock.
const clockAllowance = time.Minute

// HeldPast reports whether a person holds the conversation, and it has gone on since a handback was written.
// Such a handback came late, and would have the agent talk over them. One without a time is never late.
func (c *Conversation) HeldPast(written time.Time) bool {
	if written.IsZero() || c.Handoff.State != handoff.Person {
		return false
	}
	at := stored.TimeOf(written)
	return at < c.work.WrittenAt || at.Add(clockAllowance) < c.work.HolderAt
}
