package ledger

import (
	"cmp"
	"slices"

	"chatgateway/channels"
	"chatgateway/handoff"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/ledger/work"
	"chatgateway/sqlstore"
)

// fence keeps agent text from starting on its way after a takeover, close or ban.
type fence struct{ *Conversation }

func (c *Conversation) fence() fence { return fence{c} }

// raiseFor ends whatever the agent may no longer do after an action.
func (c fence) raiseFor(action handoff.Action, passOver bool) error {
	if action == handoff.Takeover || action == handoff.Close {
		return c.silenceAgent("withdrawn by a " + string(action))
	}
	return c.cancelIfFenced(passOver)
}

// silenceAgent keeps the agent from talking over a person: nothing that it has said,
// or is about to say, starts on its way after this.
func (c fence) silenceAgent(why string) error {
	c.work.FenceSeq = c.HeadSeq + 1
	return firstError(c.cancelIfFenced(true), c.recovery().endStall, func() error { return c.withdrawFenced(why) })
}

// cancelIfFenced cancels the live turn if it may no longer speak, or regardless.
func (c fence) cancelIfFenced(regardless bool) error {
	if c.work.Turn == 0 {
		return nil
	}
	t, err := c.turn(c.work.Turn)
	if err != nil {
		return err
	}
	fenced := t.started() && c.Handoff.Fences(t.Version)
	if regardless || fenced || (t.State == Queued && c.scheduler().agentPaused() != "") {
		return t.cancel()
	}
	return nil
}

// BehindFence reports whether this is agent text, or a notice, from before a
// takeover, close or ban. No part of it may start on its way.
func (d *Delivery) BehindFence() bool {
	speaks := d.Kind == KindNotice || d.Role == channels.RoleAgent
	return speaks && d.Seq < d.Conversation.work.FenceSeq
}

// IsBehindFence is [Delivery.BehindFence] for a reader without a lock.
func IsBehindFence(tx *sqlstore.Tx, id stored.DeliveryID) (bool, error) {
	d, err := ScanDelivery(tx.QueryRow(`SELECT `+DeliveryColumns+` FROM deliveries d WHERE d.id = $1`, id))
	if err == nil {
		d.Conversation, err = ScanConversation(
			tx.QueryRow(`SELECT `+ConversationColumns+` FROM conversations c WHERE c.id = $1`, d.ConversationID))
	}
	return err == nil && d.BehindFence(), err
}

// withdrawFenced withdraws what is behind the fence and certainly not on its way. The
// outbox ends the rest once it knows their fate.
func (c fence) withdrawFenced(why string) error {
	open, err := c.deliveries(isOpen + ` ORDER BY d.id`)
	if err != nil {
		return err
	}
	// Heads go last, so that one which leaves promotes only what stays.
	slices.SortStableFunc(open, func(a, b *Delivery) int { return cmp.Compare(a.DueAt, b.DueAt) })
	for _, d := range open {
		switch {
		case !d.BehindFence() || d.State == Sending:
			continue
		case !d.InDoubt:
			err = d.withdrawBehindFence(why)
		case d.DueAt != 0:
			d.dueAt(c.tx.Now()) // the person's reply must not wait out its backoff
			err = d.save()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// withdrawBehindFence ends a delivery behind the fence. If the party has seen nothing of its
// turn, the turn's messages are unanswered again.
func (d *Delivery) withdrawBehindFence(why string) error {
	c := d.Conversation
	d.Fenced = true
	if err := d.end(Withdrawn, why); err != nil {
		return err
	}
	w := &c.work
	if d.Answers.Last <= w.Handled || d.PartsSent > 0 {
		return nil
	}
	handled := func(s work.Span) bool { return s.Last <= w.Handled }
	inherited := slices.DeleteFunc(w.NotInBacklog(d.AlsoAnswers), handled)
	c.backlog().set(w.Open.With(inherited...), w.Parked)
	if w.AnyUnanswered(d.Answers) {
		return nil
	}
	siblings, err := c.deliveries(`d.seq > $2 AND d.kind = 'reply' AND d.state NOT IN ('withdrawn', 'failed')`,
		d.Answers.Last)
	if err != nil || slices.ContainsFunc(siblings, func(s *Delivery) bool { return s.Turn == d.Turn }) {
		return err
	}
	c.backlog().set(w.Open.With(d.Answers), w.Parked)
	return nil
}
