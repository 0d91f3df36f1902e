package ledger

import (
	"chatgateway/handoff"
	"chatgateway/internal/ledger/stored"
)

// Derived is the part of a conversation's row that follows from its transcript.
type Derived struct {
	Handoff    handoff.Handoff
	ActivityAt stored.Time
	// Seq is the last entry that it takes in.
	Seq int64
}

// Audit checks what follows from a conversation's transcript, and makes it again.
type Audit struct{ *Conversation }

// Audit returns the conversation's [Audit].
func (c *Conversation) Audit() Audit { return Audit{c} }

// EmptyTranscript returns the [Derived] of the conversation before its first entry.
func (c Audit) EmptyTranscript() Derived {
	return Derived{handoff.New(c.CreatedAt.Std()), c.CreatedAt, 0}
}

// After returns what follows once e is appended.
func (d Derived) After(e *Entry) Derived {
	d.ActivityAt, d.Seq = e.At, e.Seq
	if e.reopens() {
		d.Handoff = d.Handoff.Reopen()
	}
	if h := e.Facts.Handoff; h != nil && e.Kind == EntryHandoff {
		d.Handoff = handoff.Handoff{
			State: h.State, Version: h.Version, Operator: h.Operator, Reason: h.Reason,
			Since: e.At.Std(), Closed: e.Facts.Action == string(handoff.Close),
		}
	}
	return d
}

// MatchesTranscript reports whether the row says what its transcript does. The time of the last
// handoff is left out: an entry's time never goes back, though the clock may.
func (c Audit) MatchesTranscript(d Derived) bool {
	d.Handoff.Since = c.Handoff.Since
	return d == Derived{c.Handoff, c.ActivityAt, c.HeadSeq} && !c.damaged
}

// Restore has the row say what its transcript does, and gives the agent what is then its to answer.
func (c Audit) Restore(d Derived) error {
	if c.HeadSeq != d.Seq { // locking it repaired it, and that is on record
		return nil
	}
	c.Handoff, c.ActivityAt, c.changed = d.Handoff, d.ActivityAt, true
	c.saved = storedForm{} // so that the whole row is written
	if d.Handoff.State == handoff.Person {
		return c.fence().silenceAgent("withdrawn when the handoff was rebuilt")
	}
	return firstError(c.fence().cancelIfFenced(false), c.scheduler().schedule)
}
