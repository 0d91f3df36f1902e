package ledger

import (
	"cmp"

	"chatgateway/channels"
	"chatgateway/handoff"
	"chatgateway/internal/ledger/stored"
)

// Inbound takes what a platform brings into the conversation.
type Inbound struct{ *Conversation }

// Inbound returns the conversation's [Inbound].
func (c *Conversation) Inbound() Inbound { return Inbound{c} }

// Arrival is an event that intake has admitted.
type Arrival struct {
	*channels.Event
	// Files stand for the event's Attachments.
	Files []Upload
	// Receipt is the number of the receipt that its entry keeps, if any.
	Receipt int64
}

// entry returns the entry for a message from a platform, with its files stored.
func (c Inbound) entry(ev Arrival, author channels.Author) (*Entry, error) {
	if !ev.At.IsZero() {
		c.work.WrittenAt = max(c.work.WrittenAt, stored.TimeOf(ev.At))
	}
	files, err := c.tx.storeFiles(c.ID, ev.Files)
	return &Entry{
		Kind: EntryMessage, Author: author, Text: ev.Text,
		Facts: Facts{
			Metadata: ev.Metadata, Attachments: files, Choice: ev.Choice, Context: ev.Context, Unreadable: ev.Unreadable,
		},
		place: ev.Place, route: ev.Route, receipt: ev.Receipt,
	}, err
}

// PartySays appends a party's message and sees that it will be answered.
// The entry's Facts.Held says why no turn follows, if none does.
func (c Inbound) PartySays(ev Arrival) (*Entry, error) {
	e, err := c.entry(ev, PartyAuthor(ev.Party))
	if err != nil {
		return nil, err
	}
	if ev.Placeholder {
		c.work.AddPlaceholder(c.HeadSeq+1, c.tx.Now())
	}
	if ev.Aside != "" {
		return e, c.Held().setAside(e, ev.Aside, ev.Doubtful)
	}
	return e, c.ask(e, ev.Event)
}

// ask appends an entry that needs an answer, from the agent if that may give one.
func (c Inbound) ask(e *Entry, ev *channels.Event) error {
	neighbour, err := c.holderBeside(ev.Beside)
	switch {
	case err != nil:
		return err
	case neighbour != "":
		// A notice would be the gateway talking in a thread that a person is answering.
		return c.leaveToPerson(e, Change{Reason: neighbour + " holds another conversation of this thread", Quiet: true})
	case ev.Unreadable != "":
		return c.leaveToPerson(e, Change{Reason: "the gateway cannot read " + ev.Unreadable})
	}
	return c.askAgent(e)
}

func (c Inbound) askAgent(e *Entry) error {
	obstacle, err := c.scheduler().reserveTurn()
	if err != nil {
		return err
	}
	e.asks, e.Facts.Held = true, obstacle.reason
	if err := c.append(e); err != nil {
		return err
	}
	c.backlog().set(c.work.Open.With(c.work.Ask(e.Seq, c.tx.Now())), c.work.Parked)
	return c.scheduler().queueTurn(obstacle)
}

// leaveToPerson parks a message, so that the agent gets it only by a handback or a dismissal.
func (c Inbound) leaveToPerson(e *Entry, request Change) error {
	e.asks, e.Facts.Held = true, request.Reason
	if err := c.append(e); err != nil {
		return err
	}
	c.backlog().set(c.work.Open, c.work.Parked.With(c.work.Ask(e.Seq, c.tx.Now())))
	return c.seekPerson(request)
}

// holderBeside names a person who holds one of the conversations with these keys or refs, unless one holds this.
func (c Inbound) holderBeside(names []string) (string, error) {
	if c.Handoff.State == handoff.Person {
		return "", nil
	}
	for _, name := range names {
		others, err := c.tx.findAll(c.Channel, name)
		if err != nil {
			return "", err
		}
		for _, other := range others {
			other = cmp.Or(c.tx.conversations[other.ID], other) // this transaction may have changed it
			if other.Handoff.State == handoff.Person {
				return other.HolderName(), nil
			}
		}
	}
	return "", nil
}

// OperatorSaid records what an operator wrote on the platform itself. It takes over as if
// confirmed, since the party has already seen their words.
func (c Inbound) OperatorSaid(ev Arrival) (*Entry, error) {
	takeover := Change{Action: handoff.Takeover, By: OperatorAuthor(*ev.Operator), Confirm: true, Quiet: true}
	if err := c.Change(takeover); err != nil {
		return nil, err
	}
	e, err := c.entry(ev, OperatorAuthor(*ev.Operator))
	if err == nil {
		_, err = c.Operator().appendAnswer(e, nil)
	}
	return e, err
}
