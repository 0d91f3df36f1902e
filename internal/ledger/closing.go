package ledger

import (
	"slices"

	"chatgateway/channels"
	"chatgateway/handoff"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/ledger/work"
)

// PlatformCloses judges the closes that a platform reports, which may come late or be a guess.
type PlatformCloses struct{ *Conversation }

// Closes returns the conversation's [PlatformCloses].
func (c *Conversation) Closes() PlatformCloses { return PlatformCloses{c} }

// Weigh says why a platform's close does not apply. It notes who closed, and when.
func (c PlatformCloses) Weigh(ev *channels.Event) (whyNot string, err error) {
	if !ev.At.IsZero() {
		if c.work.WrittenAfter(stored.TimeOf(ev.At)) {
			return "the thread has been written in since this close", nil
		}
		c.work.LastClose = &work.PlatformClose{PartyID: ev.Party.ID, At: stored.TimeOf(ev.At)}
	}
	if !ev.Doubtful {
		return "", nil
	}
	if busy, err := c.busy(); err != nil || busy {
		return "the close is a guess, and the conversation is not finished", err
	}
	return "", nil
}

// busy reports whether a close would end a person's part, or leave something unanswered or unsent.
func (c PlatformCloses) busy() (bool, error) {
	if c.Handoff.State != handoff.Agent || c.Unanswered() > 0 || c.work.HasHeld() {
		return true, nil
	}
	open, err := c.deliveries(isOpen)
	unsent := func(d *Delivery) bool { return d.Role == channels.RoleAgent && d.State != Sending }
	return slices.ContainsFunc(open, unsent), err
}

// CameWith reports whether a message is the comment with which its author closed the thread,
// arriving after the close.
func (c PlatformCloses) CameWith(ev *channels.Event) bool {
	return c.Handoff.Closed && !ev.At.IsZero() && c.work.WentWithClose(ev.Party.ID, stored.TimeOf(ev.At))
}

// KeepWords appends a message that [PlatformCloses.CameWith] the close, and leaves the conversation closed.
func (c PlatformCloses) KeepWords(ev Arrival, by channels.Author) (*Entry, error) {
	e, err := c.Inbound().entry(ev, by)
	if err != nil {
		return nil, err
	}
	e.Facts.WithClose = true
	return e, c.append(e)
}
