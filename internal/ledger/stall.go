package ledger

import (
	"cmp"
	"time"

	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/ledger/work"
	"chatgateway/sqlstore"
)

// reportTime lets a call that has outlived its lease be counted as a failure before its turn is looked at again.
const reportTime = 2 * time.Second

// Stall kills a turn whose agent could not be reached, to be revived when it answers again.
// Later messages wait with it, so that they are answered in order.
func (t *Turn) Stall(reason string) error {
	c := t.Conversation
	s := c.work.Stall
	s.Since = cmp.Or(s.Since, t.CreatedAt)
	if len(t.Said) > 0 || !s.Recoverable(c.Policy, c.tx.Now()) {
		return t.Kill(reason)
	}
	if err := c.recovery().resumeStalled(); err != nil {
		return err
	}
	s.Turn, s.Messages = t.ID, c.work.Open
	c.work.Stall = s
	c.backlog().set(nil, c.work.Parked.With(c.work.Open...))
	due := c.tx.Now()
	if t.started() {
		due = due.Add(reportTime)
	}
	err := c.tx.sql.Queue(`INSERT INTO stalled_turns (turn_id, conversation_id, channel, since, due_at)
		VALUES ($1, $2, $3, $4, $5)`,
		t.ID, c.ID, c.Channel, s.Since, due)
	c.tx.sql.Wake(TopicTurns(c.Channel))
	return firstError(err, func() error { return t.endDead(reason) })
}

// resumeStalled puts stalled messages before the agent again, unless they have grown too old.
func (c recovery) resumeStalled() error {
	s := c.work.Stall
	if s.Turn == 0 {
		return nil
	}
	if err := c.endStall(); err != nil || !s.Recoverable(c.Policy, c.tx.Now()) {
		return err
	}
	for _, run := range s.Messages {
		parked, err := c.work.Parked.Without(run, c.backlog().countAsks)
		if err != nil {
			return err
		}
		c.backlog().set(c.work.Open.With(run), parked)
	}
	c.work.Stall = work.Stall{Since: s.Since, Relapses: s.Relapses}
	return nil
}

// endStall leaves whatever is stalled to people.
func (c recovery) endStall() (err error) {
	if turn := c.work.Stall.Turn; turn != 0 {
		err = c.tx.sql.Queue(`DELETE FROM stalled_turns WHERE turn_id = $1`, turn)
	}
	c.work.Stall = work.Stall{}
	return err
}

// Revival says which stalled turns to revive.
type Revival int

// The revivals.
const (
	Recovered   Revival = iota // the agent has no outage, so they all go, oldest first
	ProbeOldest                // for one attempt
	ProbeNewest
)

const stalledWork = `SELECT ` + ConversationColumns + `, s.turn_id FROM stalled_turns s
	JOIN conversations c ON c.id = s.conversation_id WHERE s.channel = $1 AND s.due_at <= $2 ORDER BY `

// ReviveTurns locks up to limit of a channel's stalled turns, and returns them queued and due.
// Those that may no longer run are left to people, and others take their place.
func (tx *Tx) ReviveTurns(channel string, how Revival, limit int) (revived []*Turn, err error) {
	order, dueBy := `s.since, s.turn_id`, never
	switch how {
	case Recovered:
		dueBy = tx.Now()
	case ProbeNewest:
		order = `s.since DESC, s.turn_id DESC`
	}
	for len(revived) < limit {
		found, err := tx.lockUnlessBusy(stalledWork+order+` LIMIT $3 FOR UPDATE OF c SKIP LOCKED`,
			channel, dueBy, limit-len(revived))
		if err != nil || len(found) == 0 {
			return revived, err
		}
		for _, w := range found {
			t, err := w.conversation.recovery().revive(stored.TurnID(w.id), how)
			if err != nil {
				return nil, err
			}
			if t != nil {
				revived = append(revived, t)
			}
		}
	}
	return revived, nil
}

// revive uses the dead turn again, so that a long outage's probes leave no trail of turns.
func (c recovery) revive(id stored.TurnID, how Revival) (*Turn, error) {
	if c.work.Stall.Turn != id || c.retryObstacle() != "" {
		err := c.tx.sql.Queue(`DELETE FROM stalled_turns WHERE turn_id = $1`, id)
		if c.work.Stall.Turn == id {
			c.work.Stall = work.Stall{}
		}
		return nil, err
	}
	if err := c.resumeStalled(); err != nil || c.work.Stall.Since == 0 {
		return nil, err
	}
	c.work.AllowRetry()
	if how == Recovered {
		c.work.Stall.Relapses++
	}
	t, err := c.turn(cmp.Or(c.work.Turn, id))
	if err != nil || t.State == Queued {
		return t, err
	}
	now := c.tx.Now()
	t.State, t.DueAt, t.EndedAt, t.Messages = Queued, now, 0, work.Span{}
	t.Probing = how != Recovered
	if !t.Probing {
		t.Spent = 0
	}
	c.work.Turn = t.ID
	return t, t.liveUntil(now.Add(c.Policy.TurnTTL))
}

// AnyStalled reports whether any turn waits to be revived.
func (tx *Tx) AnyStalled() (found bool, err error) {
	var oldest stored.TurnID
	err = tx.sql.QueryRow(`SELECT turn_id FROM stalled_turns WHERE turn_id > 0 ORDER BY turn_id LIMIT 1`).Scan(&oldest)
	return oldest != 0, stored.Optional(err)
}

// HurryStalled has a channel's stalled turns due now, since their agent has just answered.
func (tx *Tx) HurryStalled(channel string) error {
	late, err := sqlstore.Query(tx.sql, sqlstore.Column[stored.TurnID],
		`SELECT turn_id FROM stalled_turns WHERE channel = $1 AND due_at > $2 FOR UPDATE SKIP LOCKED`,
		channel, tx.Now())
	for _, id := range late {
		err := tx.sql.Queue(`UPDATE stalled_turns SET due_at = $2 WHERE turn_id = $1`, id, tx.Now())
		if err != nil {
			return err
		}
	}
	return err
}

// NextRevival returns when the oldest of a channel's stalled turns is due, or 0 if it has none.
func (tx *Tx) NextRevival(channel string) (due stored.Time, err error) {
	err = tx.sql.QueryRow(`SELECT due_at FROM stalled_turns WHERE channel = $1 ORDER BY since, turn_id LIMIT 1`,
		channel).Scan(&due)
	return due, stored.Optional(err)
}
