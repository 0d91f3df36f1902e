package intake

import (
	"errors"

	"chatgateway/channels"
	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/stored"
)

func revises(ev *channels.Event) bool {
	return ev.Action == channels.Edit || ev.Action == channels.Delete
}

// admitRevision deals with an edit or a deletion. Its ids are its message's, so it counts once by what it changes.
func (s *session) admitRevision(r *request) (receipt, error) {
	ev := &r.event
	c, seq, err := s.revised(r)
	switch {
	case err != nil:
		return receipt{}, err
	case c == nil && ev.Action == channels.Edit && ev.Aside == "" && ev.Thread.Key != "":
		return s.admit(r.asMessage())
	case c == nil:
		if err := s.keepEarly(r); err != nil {
			return receipt{}, err
		}
		return s.ignore(r, "the gateway does not have that message")
	}
	if why, err := c.Revisions().Pointless(ev, seq); err != nil {
		return receipt{}, err
	} else if why != "" {
		return s.ignore(r, why)
	}
	if err := s.screenEdit(r, c); err != nil {
		return receipt{}, err
	}
	// Its receipt takes none of its message's keys.
	own := *r
	own.named, own.event.Twins, own.event.BodyDigest = false, nil, nil
	issued := s.nextReceipt(&own, channels.Accepted)
	entry, err := c.Revisions().Append(ledger.Arrival{Event: ev, Receipt: issued.number}, reviser(ev), seq)
	if err != nil {
		return receipt{}, err
	}
	issued.conversation, issued.ConversationID, issued.Seq = c.ID, c.ID.String(), entry.Seq
	if issued.Reason = entry.Facts.Held; !entry.Facts.CallsAgent {
		issued.Reason = "it changes an earlier message"
	}
	if issued.Reason != "" {
		issued.Status = channels.Held
	}
	return issued, s.issue(&own, issued)
}

// revised returns the message that an event is about, with its conversation locked, or nil.
func (s *session) revised(r *request) (*ledger.Conversation, int64, error) {
	found, err := s.EntryOf(s.channel, r.event.MessageID)
	if err != nil {
		return nil, 0, err
	}
	// Format 1 knew messages only by their receipts.
	for _, k := range s.keys(r) {
		if found.Seq != 0 {
			break
		}
		first, err := s.receiptUnder(k)
		if err != nil {
			return nil, 0, err
		}
		found = ledger.EntryID{Conversation: first.conversation, Seq: first.Seq}
	}
	if found.Seq == 0 {
		return nil, 0, nil
	}
	c, err := s.Lock(found.Conversation)
	if errors.Is(err, stored.ErrNotFound) {
		return nil, 0, nil
	}
	return c, found.Seq, err
}

// screenEdit holds a party's edit to what their messages are held to.
func (s *session) screenEdit(r *request, c *ledger.Conversation) error {
	ev := &r.event
	if ev.Action != channels.Edit || ev.Operator != nil {
		return nil
	}
	if s.policy.Suspended && !r.released {
		return ledger.RefuseSuspended()
	}
	if err := s.screenIn(r, c); err != nil || r.released {
		return err
	}
	return s.spend(ev, c)
}

// reviser is the gateway if the platform does not say who deleted a message.
func reviser(ev *channels.Event) channels.Author {
	switch {
	case ev.Operator != nil:
		return ledger.OperatorAuthor(*ev.Operator)
	case ev.Party.ID == "":
		return ledger.System()
	}
	return ledger.PartyAuthor(ev.Party)
}

// asMessage returns an edit as the message that it makes ours to answer.
func (r *request) asMessage() *request {
	said := *r
	said.wasEdit = true
	said.event.Action, said.digest = channels.Say, nil // its first text may yet come, or have been forgotten
	return &said
}

// cameAsEdit reports a message that is on record under its platform's id. One that came there by itself, which
// left a digest, and had other words is not the same message.
func (s *session) cameAsEdit(ev *channels.Event) (bool, error) {
	if ev.MessageID == "" {
		return false, nil
	}
	known, err := s.EntryOf(s.channel, ev.MessageID)
	if err != nil || known.Seq == 0 {
		return false, err
	}
	var other bool
	err = s.SQL().QueryRow(`SELECT r.digest IS NOT NULL AND e.text <> $4 FROM entries e
		JOIN receipts r ON r.channel = $1 AND r.number = e.receipt WHERE e.conversation_id = $2 AND e.seq = $3`,
		s.channel, known.Conversation, known.Seq, ev.Text).Scan(&other)
	return !other, stored.Optional(err)
}
