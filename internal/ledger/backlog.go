package ledger

import (
	"chatgateway/handoff"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/ledger/work"
)

// Waiting reports whether the party waits for a person: for one to come, or for the holder to answer.
func (c *Conversation) Waiting() bool { return c.work.Waiting(c.Handoff.State) }

// Unanswered returns how many party messages nobody has finished with.
func (c *Conversation) Unanswered() int64 { return c.work.Unanswered() }

// AwaitsAgent reports whether the party message at seq is in the live turn or waits for one.
func (c *Conversation) AwaitsAgent(seq int64) bool { return c.work.Open.Has(seq) }

// HasOpenWork reports a request for a person, an unanswered message, a live
// turn, a snooze, a draft or an unsent reply.
func (c *Conversation) HasOpenWork() (bool, error) {
	if c.Handoff.State == handoff.Requested || c.Unanswered() > 0 || c.work.Turn != 0 || c.SnoozedUntil != 0 {
		return true, nil
	}
	open, err := c.deliveries(isOpen + ` LIMIT 1`)
	return len(open) > 0, err
}

// backlog keeps count of the messages that are unanswered.
type backlog struct{ *Conversation }

func (c *Conversation) backlog() backlog { return backlog{c} }

// set is the one way to change what is unanswered, so that the channel's count follows.
func (c backlog) set(open, parked work.Spans) {
	c.tx.tally(c.Channel).waitingChange += open.Count() + parked.Count() - c.Unanswered()
	c.work.Open, c.work.Parked = open, parked
}

// openWithout returns the open messages without those of s.
func (c backlog) openWithout(s work.Span) (work.Spans, error) {
	return c.work.Open.Without(s, c.countAsks)
}

func (c backlog) countAsks(s work.Span) (n int64, err error) {
	err = c.tx.sql.QueryRow(`SELECT COUNT(*) FROM entries WHERE conversation_id = $1 AND seq > $2 AND seq <= $3 AND asks`,
		c.ID, s.After, s.Last).Scan(&n)
	return n, err
}

// markHandled records that an operator has dealt with everything so far.
func (c backlog) markHandled() {
	c.set(nil, nil)
	c.work.Handled, c.work.HolderOwes, c.work.BeforeClose = c.HeadSeq, false, nil
}

// lastAskThrough returns the seq of the last message up to seq that asks for an answer, or 0.
func (c backlog) lastAskThrough(seq int64) (last int64, err error) {
	if seq >= c.work.LastAsk {
		return c.work.LastAsk, nil
	}
	err = c.tx.sql.QueryRow(`SELECT seq FROM entries WHERE conversation_id = $1 AND seq <= $2 AND asks
		ORDER BY seq DESC LIMIT 1`, c.ID, seq).Scan(&last)
	return last, stored.Optional(err)
}

// markHandledThrough records that an operator has dealt with everything up to seq, and
// has not seen the rest. It returns the messages that were unanswered until now.
func (c backlog) markHandledThrough(seq int64) (work.Spans, error) {
	last, err := c.lastAskThrough(seq)
	if err != nil {
		return nil, err
	}
	wereOpen, open, err := c.work.Open.CutAfter(last, c.countAsks)
	if err != nil {
		return nil, err
	}
	wereParked, parked, err := c.work.Parked.CutAfter(last, c.countAsks)
	if err != nil {
		return nil, err
	}
	handled := max(c.work.Handled, min(seq, c.HeadSeq))
	c.markHandled()
	c.set(open, parked)
	c.work.Handled = handled
	return wereOpen.With(wereParked...), nil
}
