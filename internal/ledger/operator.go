package ledger

import (
	"cmp"
	"errors"

	"chatgateway/channels"
	"chatgateway/handoff"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/ledger/work"
)

// ErrIDReused says that an id came again with another text.
var ErrIDReused = errors.New("this id was already used for another text")

// OperatorText takes what an operator writes.
type OperatorText struct{ *Conversation }

// Operator returns the conversation's [OperatorText].
func (c *Conversation) Operator() OperatorText { return OperatorText{c} }

// appendAnswer appends the holder's reply, which answers everything up to seen, or else
// before it, and returns the messages that it answers.
func (c OperatorText) appendAnswer(e *Entry, seen *int64) (work.Spans, error) {
	if err := c.append(e); err != nil {
		return nil, err
	}
	c.work.HolderAt = e.At
	if c.Policy.AskRating {
		c.work.Answerer = e.Author.ID
	}
	return c.backlog().markHandledThrough(*cmp.Or(seen, &e.Seq))
}

// Message is what an operator writes through the API.
type Message struct {
	// ID makes a repeat harmless. It may be empty.
	ID string
	By channels.Author
	Written
	Note bool
	// Draft has the reply wait for an approval, and take nothing over until then.
	Draft           bool
	Confirm         bool
	ExpectedVersion *int64
	// SeenSeq, if set, is the last entry that its author has seen. Later messages stay unanswered.
	SeenSeq *int64
	// Via is the bridge that it came by, if any.
	Via string
	// opens is set if it is written first.
	opens *channels.Recipient
}

// Writes appends a note, or takes over and sends a reply. For an id
// that was used before, it changes nothing and returns the first entry's seq.
func (c OperatorText) Writes(m Message) (seq int64, repeat bool, err error) {
	kind := EntryMessage
	if m.Note {
		kind = EntryNote
	}
	seq, err = c.writtenBefore(m, kind)
	if err != nil || seq != 0 {
		return seq, err == nil, err
	}
	e, err := c.entryOf(kind, m.By, m.Written)
	if err != nil {
		return 0, false, err
	}
	e.clientID, e.Facts.Via = m.ID, m.Via
	switch {
	case m.Note:
		err = c.appendNote(e)
	case m.Draft:
		err = c.drafts(e)
	default:
		_, err = c.replies(e, m, c.work.RouteSeq)
	}
	return e.Seq, false, err
}

// MayReply returns the refusal that a reply without confirmation would meet, for a caller who cannot roll back.
func (c OperatorText) MayReply(by channels.Author) error {
	if err := c.refuseReply(); err != nil {
		return err
	}
	_, err := c.Handoff.Apply(handoff.Command{Action: handoff.Takeover, Operator: by.ID}, c.tx.Now().Std())
	return err
}

// writtenBefore returns the seq of the entry that m repeats, or 0.
func (c OperatorText) writtenBefore(m Message, kind string) (seq int64, err error) {
	if m.ID == "" {
		return 0, nil
	}
	err = c.tx.sql.QueryRow(`SELECT seq FROM entries
		WHERE conversation_id = $1 AND author_id = $2 AND client_id = $3 AND client_id <> ''`,
		c.ID, m.By.ID, m.ID).Scan(&seq)
	if err != nil {
		return 0, stored.Optional(err)
	}
	first, err := c.entry(seq)
	sameKind := first.Kind == kind && first.isWithheld() == m.Draft
	if err == nil && !first.Facts.Erased && (!sameKind || !first.carries(m.Content)) {
		return 0, ErrIDReused
	}
	return seq, err
}

// drafts keeps a reply for approval. It answers nothing.
func (c OperatorText) drafts(e *Entry) error {
	e.Facts.Decision = handoff.Draft
	if err := firstError(c.refuseReply(), func() error { return c.append(e) }); err != nil {
		return err
	}
	d := &Delivery{Seq: e.Seq, Kind: KindReply, Role: channels.RoleOperator, State: Draft}
	d.RouteSeq = c.work.RouteSeq
	return firstError(c.enqueue(d), c.alertOfDraft)
}

func (c OperatorText) replies(e *Entry, m Message, routeSeq int64) (*Delivery, error) {
	takeover := Change{Action: handoff.Takeover, By: e.Author, Confirm: m.Confirm, ExpectedVersion: m.ExpectedVersion}
	if m.opens != nil {
		takeover.Quiet, e.route = true, m.opens.Route
	}
	if err := firstError(c.refuseReply(), func() error { return c.Change(takeover) }); err != nil {
		return nil, err
	}
	answered, err := c.appendAnswer(e, m.SeenSeq)
	if err != nil {
		return nil, err
	}
	d := &Delivery{Seq: e.Seq, Kind: KindReply, Role: channels.RoleOperator, State: Pending}
	d.RouteSeq, d.AlsoAnswers = routeSeq, answered
	if len(e.route) > 0 {
		d.RouteSeq = e.Seq
	}
	return d, c.enqueue(d)
}
