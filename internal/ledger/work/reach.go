package work

import (
	"time"

	"chatgateway/internal/ledger/stored"
)

// windowMargin keeps a reply from leaving so late that it arrives after the platform's window has closed.
const windowMargin = time.Minute

// Reach is whether the party may be written to, on a channel that has rules for that.
type Reach struct {
	// WindowEnd is when the platform stops taking replies, and InvitedAt when the party was last asked to write again.
	WindowEnd stored.Time `json:"window_end,omitempty"`
	InvitedAt stored.Time `json:"invited_at,omitempty"`
	// OptedOut stands since ConsentAt, by the platform's clock.
	OptedOut  bool        `json:"opted_out,omitempty"`
	ConsentAt stored.Time `json:"consent_at,omitempty"`
	// Predecessor is the party's conversation under their former id. Its replies reach them too, so it shares their word.
	Predecessor stored.ConversationID `json:"predecessor,omitempty"`
}

// Wrote has a party's message keep the window open. One that comes late counts from when it was written.
func (r *Reach) Wrote(at stored.Time, window time.Duration) {
	if end := at.Add(window - windowMargin); end > r.WindowEnd {
		r.WindowEnd, r.InvitedAt = end, 0
	}
}

// WroteAfter reports whether the window stems from a message that is later than a time.
func (r *Reach) WroteAfter(at stored.Time, window time.Duration) bool {
	return r.WindowEnd > at.Add(window-windowMargin)
}

// MayInvite allows one invitation for each reply that waits, and no more than one in a window's time.
func (r *Reach) MayInvite(waitingSince, now stored.Time, window time.Duration) bool {
	return r.InvitedAt == 0 || (r.InvitedAt < waitingSince && now.Sub(r.InvitedAt) >= window)
}
