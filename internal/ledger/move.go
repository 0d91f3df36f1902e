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
// Their opt-out, their ban and their holder come along; otherwise a person is told.
func (c *Conversation) succeed(earlier *Conversation) error {
	const same = "This is the same person as in conversation "
	facts := Facts{Action: "move"}
	err := firstError(c.Record(System(), same+earlier.ID.String()+", under a new id.", facts),
		func() error { return earlier.Record(System(), "They go on in conversation "+c.ID.String()+".", facts) },
		func() error { return c.Reach().shareConsent(earlier) })
	if err != nil {
		return err
	}
	banned, err := Banned(c.tx.sql, earlier.Channel, earlier.Key, earlier.PartyID)
	switch {
	case err != nil:
		return err
	case banned:
		return c.Bans().inherit()
	case c.Handoff.State == handoff.Person || c.work.OptedOut:
		return nil
	case earlier.Handoff.State == handoff.Person:
		holder := OperatorAuthor(channels.Operator{ID: earlier.Handoff.Operator, Name: earlier.HolderName()})
		return c.Change(Change{Action: handoff.Takeover, By: holder, Quiet: true})
	}
	reason := same + earlier.ID.String() + "; merge their contacts"
	return c.Change(Change{Action: handoff.Request, By: System(), Reason: reason, Quiet: true})
}

// shareConsent has the party's latest word hold in both of their conversations, now and from here on.
func (c Reach) shareConsent(earlier *Conversation) error {
	c.work.Predecessor = earlier.ID
	if earlier.work.ConsentAt > c.work.ConsentAt {
		return c.follow(earlier.work.OptedOut, earlier.work.ConsentAt, System())
	}
	return c.tellPredecessor()
}

// tellPredecessor needs the channel's intake lock, since it locks an older conversation after a newer one.
func (c Reach) tellPredecessor() error {
	if c.work.Predecessor == 0 {
		return nil
	}
	earlier, err := c.tx.Lock(c.work.Predecessor)
	if errors.Is(err, stored.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	return earlier.Reach().follow(c.work.OptedOut, c.work.ConsentAt, System())
}

// inherit bans the conversation of a party who was banned under their former id.
func (c Bans) inherit() error {
	isNew, err := c.Add(BanConversation, c.Key, System())
	if err != nil || !isNew {
		return err
	}
	return c.RecordBan(System(), BanConversation+" "+c.Key)
}
