package ledger

import (
	"errors"

	"chatgateway/channels"
	"chatgateway/handoff"
	"chatgateway/internal/ledger/stored"
)

// Move records that the platform's thread goes on elsewhere, and sends what is
// still unsent there.
func (c Inbound) Move(ev Arrival) error {
	e := &Entry{Kind: EntryRecord, Author: System(), Text: ev.Text, route: ev.Route, receipt: ev.Receipt}
	e.Facts.Action = "move"
	if err := c.append(e); err != nil || len(ev.Route) == 0 {
		return err
	}
	c.work.MovedSeq = e.Seq
	if !ev.SoleParty || len(ev.Names) == 0 {
		return nil
	}
	later, err := c.tx.Find(c.Channel, ev.Names[0], nil)
	if err != nil || later == nil || later.ID <= c.ID {
		return err
	}
	if later, err = c.tx.Lock(later.ID); errors.Is(err, stored.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	return later.succeed(c.Conversation)
}

// succeed makes this the conversation of a party whose message under a new id came before the notice of the change.
// Their opt-out and their holder come along; otherwise a person is told.
func (c *Conversation) succeed(earlier *Conversation) error {
	const same = "This is the same person as in conversation "
	facts := Facts{Action: "move"}
	err := firstError(c.Record(System(), same+earlier.ID.String()+", under a new id.", facts),
		func() error { return earlier.Record(System(), "They go on in conversation "+c.ID.String()+".", facts) })
	switch {
	case err != nil:
		return err
	case earlier.work.OptedOut && earlier.work.ConsentAt > c.work.ConsentAt:
		c.work.ConsentAt = earlier.work.ConsentAt
		return c.Reach().optOut(System())
	case c.Handoff.State == handoff.Person || c.work.OptedOut:
		return nil
	case earlier.Handoff.State == handoff.Person:
		holder := OperatorAuthor(channels.Operator{ID: earlier.Handoff.Operator, Name: earlier.HolderName()})
		return c.Change(Change{Action: handoff.Takeover, By: holder, Quiet: true})
	}
	reason := same + earlier.ID.String() + "; merge their contacts"
	return c.Change(Change{Action: handoff.Request, By: System(), Reason: reason, Quiet: true})
}
