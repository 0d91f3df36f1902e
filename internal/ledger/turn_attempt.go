package ledger

import (
	"time"

	"chatgateway/internal/ledger/work"
	"chatgateway/internal/lib/payload"
	"chatgateway/sqlstore"
)

// Start begins an attempt. If the turn has outlived its purpose it is ended
// instead, so check its State afterwards.
func (t *Turn) Start(lease time.Duration, calling bool) error {
	c := t.Conversation
	now := c.tx.Now()
	if !t.started() {
		err := c.recovery().resumeStalled()
		if err != nil {
			return err
		}
		t.Messages, err = c.nextRun()
		if err != nil {
			return err
		}
		t.Version = c.Handoff.Version
	}
	if t.Messages.Count == 0 || c.scheduler().agentPaused() != "" {
		return t.cancel()
	}
	t.State, t.DueAt, t.Agent, t.Calling = Running, min(now.Add(lease), t.Deadline), c.Policy.Agent, calling
	t.Unreached = false
	t.Epoch++
	t.Spent++
	t.Attempts = append(t.Attempts[max(0, len(t.Attempts)+1-keptAttempts):], Attempt{Epoch: t.Epoch, StartedAt: now})
	c.tx.sql.Wake(TopicDeadlines)
	c.tx.sql.Wake(TopicStarted(c.Channel))
	return t.save()
}

// nextRun returns the oldest open messages that can be answered together.
func (c *Conversation) nextRun() (work.Span, error) {
	if len(c.work.Open) == 0 {
		return work.Span{}, nil
	}
	type ask struct {
		seq   int64
		place string
	}
	first := c.work.Open[0]
	if first.Count == 1 && first.Last == c.work.LastAsk {
		return first, nil
	}
	asks, err := sqlstore.Query(c.tx.sql, func(row sqlstore.Row) (a ask, err error) {
		err = row.Scan(&a.seq, &a.place)
		return a, err
	}, `SELECT seq, place FROM entries
		WHERE conversation_id = $1 AND seq > $2 AND seq <= $3 AND asks ORDER BY seq LIMIT $4`,
		int64(c.ID), first.After, first.Last, c.Policy.MessagesPerTurn)
	run := work.Span{After: first.After}
	for _, a := range asks {
		if a.place != asks[0].place {
			break
		}
		run.Last, run.Count = a.seq, run.Count+1
	}
	return run, err
}

// Extend lengthens the lease, within the turn's life, and never shortens it.
// The attempt no longer depends on a call from this gateway.
func (t *Turn) Extend(lease time.Duration) error {
	t.DueAt, t.Calling = max(t.DueAt, min(t.Conversation.tx.Now().Add(lease), t.Deadline)), false
	return t.save()
}

// EndAttempt notes how the running attempt ended. Requeue, Finish, Stall or Kill must follow.
func (t *Turn) EndAttempt(ending Ending, reason string) {
	if n := len(t.Attempts) - 1; n >= 0 && t.Attempts[n].Ending == "" {
		t.Attempts[n].Ending, t.Attempts[n].Error = ending, payload.Clip(reason, maxReason)
	}
	t.Calling = false
	switch ending {
	case Released:
		t.Spent--
	case Expired:
		t.Reclaims++
	}
	if reason != "" {
		t.LastError = payload.Clip(reason, maxReason)
	}
}

// Requeue has the turn tried again after a wait.
func (t *Turn) Requeue(wait time.Duration) error {
	c := t.Conversation
	t.State, t.DueAt, t.Probing = Queued, c.tx.Now().Add(wait), false
	c.tx.sql.Wake(TopicTurns(t.Channel))
	c.tx.sql.Wake(TopicDeadlines)
	return t.save()
}

// PutBack undoes [Turn.Start] for a turn that no agent was given, and leaves the turn ahead of younger ones.
func (t *Turn) PutBack() error {
	t.Epoch--
	t.Spent--
	t.Attempts, t.Calling = t.Attempts[:max(0, len(t.Attempts)-1)], false
	if !t.started() {
		t.Messages, t.Version = work.Span{}, 0
	}
	return t.Requeue(t.CreatedAt.Sub(t.Conversation.tx.Now()))
}

// Shorten has the turn answer only the first of its messages. The others stay unanswered.
func (t *Turn) Shorten(first work.Span) error {
	t.Messages = first
	return t.save()
}
