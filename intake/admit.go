package intake

import (
	"errors"

	"chatgateway/channels"
	"chatgateway/handoff"
	"chatgateway/internal/ledger"
)

// receive deals with one event. Its error is the database's, and fails the transaction.
func (s *session) receive(r *request) (outcome, error) {
	receipt, err := s.admit(r)
	refusal, refused := errors.AsType[*channels.Refusal](err)
	if err != nil && !refused {
		return outcome{}, err
	}
	if refused && !r.event.Attended {
		if r.isLarge() && r.copy.blob == 0 {
			return outcome{err: errCopyFirst}, nil
		}
		if kept, err := s.quarantine(r, refusal); err != nil || !kept {
			return outcome{err: ErrQuarantineFull}, err
		}
	}
	if cursor := r.event.Cursor; cursor.Name != "" {
		if err := s.SaveValue(s.channel, cursor.Name, cursor.Value); err != nil {
			return outcome{}, err
		}
	}
	return outcome{receipt.Receipt, err, receipt.answer}, nil
}

// admit writes nothing before it refuses.
func (s *session) admit(r *request) (receipt, error) {
	ev := &r.event
	switch {
	case r.fault != nil:
		return receipt{}, r.fault
	case ev.Ignore != "":
		return s.ignore(r, ev.Ignore)
	case ev.Report != nil:
		return s.admitReport(r)
	case ev.Room != nil:
		return s.admitInRoom(r)
	case s.policy.BridgeOnly:
		return s.ignore(r, "the channel is bridge_only, and this is outside its rooms")
	}
	r, err := s.asSoleParty(r)
	if err != nil {
		return receipt{}, err
	}
	if revises(ev) {
		return s.admitRevision(r)
	}
	read, err := s.readPress(r)
	if err != nil {
		return receipt{}, err
	}
	if read == nil {
		return s.refusePress(r)
	}
	return s.admitRead(read)
}

func (s *session) admitRead(r *request) (receipt, error) {
	ev := &r.event
	if ev.KnownOnly || (ev.Action != channels.Say && ev.Action != channels.Ask && ev.Action != channels.Takeover) {
		// First, so that what is no concern of the gateway's is never refused into quarantine.
		if c, err := s.conversation(ev); err != nil {
			return receipt{}, err
		} else if c == nil {
			return s.ignore(r, "the gateway is not part of this thread")
		}
	}
	// An opt-out still counts, or paused replies would follow it once the channel resumes.
	if s.policy.Suspended && !r.released && ev.Consent != channels.OptOut {
		// A takeover still counts, or paused agent text would follow the person's once the channel resumes.
		c, err := s.conversation(ev)
		if err != nil {
			return receipt{}, err
		}
		if c == nil || ev.Operator == nil || fromParty(ev, c) {
			return receipt{}, ledger.RefuseSuspended()
		}
	}
	if err := s.screen(r); err != nil {
		return receipt{}, err
	}
	if first, err := s.firstReceipt(r); err != nil || first.Duplicate {
		return first, err
	}
	if known, err := s.cameAsEdit(ev); err != nil {
		return receipt{}, err
	} else if known {
		return s.ignore(r, "the message came with its edit already")
	}
	c, err := s.conversation(ev)
	if err != nil {
		return receipt{}, err
	}
	if fromParty(ev, c) && !r.released && ev.Consent != channels.OptOut {
		if err := s.spend(ev, c); err != nil {
			return receipt{}, err
		}
	}
	if c == nil {
		c, err = s.Create(s.channel, ev.Thread, ev.Party)
	} else if c.Channel == s.channel {
		err = c.Details().Describe(ev.Thread, ev.Party)
	}
	if err != nil {
		return receipt{}, err
	}
	r, err = s.sortHistory(r, c)
	if err == nil {
		r, err = s.withQuote(r, c)
	}
	if err != nil {
		return receipt{}, err
	}
	return s.apply(r, c)
}

// fromParty reports whether bans and limits apply. An operator is an ordinary
// party in a thread that they opened.
func fromParty(ev *channels.Event, c *ledger.Conversation) bool {
	switch {
	case ev.Action != channels.Say:
		return ev.Action == channels.Ask
	case ev.Operator == nil:
		return true
	case c != nil:
		return c.PartyID == ev.Party.ID
	default:
		return ev.Thread.Opener == nil || ev.Thread.Opener.ID == ev.Party.ID
	}
}

func authorOf(ev *channels.Event, c *ledger.Conversation) channels.Author {
	if fromParty(ev, c) {
		return ledger.PartyAuthor(ev.Party)
	}
	return ledger.OperatorAuthor(*ev.Operator)
}

// screen makes the checks that come before dedupe: ban, then length.
func (s *session) screen(r *request) error {
	ev := &r.event
	// A ref may lead to another channel's conversation, and so to its bans.
	mayCross := len(ev.Refs) > 0 && s.carries
	if !s.hasBans && !s.tooLong(r) && !mayCross {
		return nil
	}
	c, err := s.conversation(ev)
	if err != nil || !fromParty(ev, c) {
		return err
	}
	return s.screenIn(r, c)
}

func (s *session) tooLong(r *request) bool {
	limit := s.policy.Limits.CharsPerMessage
	return limit > 0 && r.chars > limit && !r.released
}

func (s *session) screenIn(r *request, c *ledger.Conversation) error {
	ev, limit := &r.event, s.policy.Limits.CharsPerMessage
	switch banned, err := s.banned(ev, c); {
	case err != nil:
		return err
	case banned:
		return ledger.RefuseBanned()
	case s.tooLong(r):
		const detail = "the text has %d characters and chars_per_message allows %d; send it in shorter messages"
		refusal := channels.Refuse(channels.TooLong, detail, r.chars, limit)
		refusal.Limit, refusal.LimitValue, refusal.Actual = "chars_per_message", limit, r.chars
		return refusal
	}
	return nil
}

func (s *session) banned(ev *channels.Event, c *ledger.Conversation) (bool, error) {
	key := ev.Thread.Key
	if c != nil && c.Channel == s.channel {
		key = c.Key
	} else if c != nil {
		if banned, err := ledger.Banned(s.sql, c.Channel, c.Key, c.PartyID); err != nil || banned {
			return banned, err
		}
	}
	return ledger.Banned(s.sql, s.channel, key, ev.Party.ID)
}

// apply does what the event asks and issues its receipt.
func (s *session) apply(r *request, c *ledger.Conversation) (receipt, error) {
	ev, head := &r.event, c.HeadSeq
	issued := s.nextReceipt(r, channels.Accepted)
	// An entry can keep a receipt of its own channel only.
	kept := issued.number
	if c.Channel != s.channel {
		kept = 0
		if fromParty(ev, c) && ev.Aside == "" {
			c.Mail().CameByMail(ev.Party.ID, ev.Route)
		}
	}
	arrival := ledger.Arrival{Event: ev, Files: r.files, Receipt: kept}
	var err error
	var aside string
	if ev.Action == channels.Say && fromParty(ev, c) {
		if aside, err = c.Reach().PartyWrites(ev); err != nil {
			return receipt{}, err
		}
	}
	var entry *ledger.Entry
	late := c.HeldPast(ev.At)
	switch {
	case ev.Action == channels.Handback && late:
		issued.Reason = lateHandback
	case r.rates:
		issued.Reason, err = c.Ratings().RateByChoice(arrival)
	case ev.Action == channels.Move:
		err = c.Inbound().Move(arrival)
	case ev.Action == channels.Release:
		issued.Reason, err = release(c)
	case ev.Action != channels.Say:
		issued.Reason, err = change(c, ev, kept)
	case c.Closes().CameWith(ev):
		entry, err = c.Closes().KeepWords(arrival, authorOf(ev, c))
		issued.Reason = "its author closed the thread with it"
	case fromParty(ev, c):
		entry, err = partySays(c, arrival, aside)
		if err == nil {
			issued.Reason = entry.Facts.Held
		}
	default:
		entry, err = c.Inbound().OperatorSaid(arrival)
		issued.Reason = "an operator wrote it, and holds the conversation"
	}
	if err == nil && entry != nil && ev.HandbackBy != nil && !late {
		issued.Reason, err = handBackAfter(c, ev, issued.Reason)
	}
	if err != nil {
		return receipt{}, err
	}
	if issued.Reason != "" {
		issued.Status = channels.Held
	}
	issued.conversation, issued.ConversationID = c.ID, c.ID.String()
	if entry != nil {
		issued.Seq = entry.Seq
		if err := s.NoteMessageID(s.channel, ev.MessageID, ledger.EntryID{Conversation: c.ID, Seq: entry.Seq}); err != nil {
			return receipt{}, err
		}
		if err := s.applyEarly(r, c, entry.Seq); err != nil {
			return receipt{}, err
		}
	} else if c.HeadSeq > head {
		issued.Seq = head + 1
	}
	if issued.Seq == 0 || kept == 0 { // no entry will take the receipt with it
		issued.expiresAt = s.Now().Add(ledger.ReceiptLife(s.policy))
	}
	if err := c.Name(s.channel, ev.Names); err != nil {
		return receipt{}, err
	}
	return issued, s.issue(r, issued)
}

// release has a conversation's held messages answered, and says why not if it cannot.
func release(c *ledger.Conversation) (reason string, err error) {
	err = c.Held().Release(ledger.System())
	if refusal, refused := errors.AsType[*channels.Refusal](err); refused {
		return refusal.Detail, nil
	}
	return "", err
}

// change applies a handoff action from the platform, and says why not if it cannot.
func change(c *ledger.Conversation, ev *channels.Event, receipt int64) (reason string, err error) {
	if ev.Action == channels.Close {
		reason, err = c.Closes().Weigh(ev)
		if reason != "" || err != nil {
			return reason, err
		}
	}
	ch := ledger.Change{
		Action: handoff.Action(ev.Action), By: ledger.PartyAuthor(ev.Party),
		Confirm: true, Quiet: ev.Quiet, Receipt: receipt, Route: ev.Route,
	}
	switch {
	case ev.Action == channels.Ask:
		ch.Action, ch.Reason = handoff.Request, "the party asked for a person"
		if ev.Text != "" {
			ch.Reason += ": " + ev.Text
		}
	case ev.Operator != nil:
		ch.By = ledger.OperatorAuthor(*ev.Operator)
	}
	if err = c.Change(ch); !errors.Is(err, handoff.ErrNotHolder) {
		return "", err
	}
	if ev.Action == channels.Ask {
		return "a person holds the conversation already", nil
	}
	return "no person holds the conversation", nil
}
