package ledger

import "chatgateway/internal/ledger/stored"

// LockTurn returns a turn under its conversation's lock, or [stored.ErrNotFound].
func (tx *Tx) LockTurn(id stored.TurnID) (*Turn, error) {
	c, err := tx.lockOwner("turns", int64(id), tx.ahead.turnOwner(int64(id)))
	if err != nil {
		return nil, err
	}
	return c.turn(id)
}

const turnWork = `SELECT ` + ConversationColumns + `, t.id
	FROM turns t JOIN conversations c ON c.id = t.conversation_id WHERE `

// DueTurns locks up to limit of a channel's turns that were due by a time, oldest first.
func (tx *Tx) DueTurns(channel string, by stored.Time, limit int) ([]*Turn, error) {
	return tx.lockTurns(func(t *Turn) bool { return t.State == Queued && t.DueAt <= by },
		turnWork+`t.state = 'queued' AND t.channel = $1 AND t.due_at <= $2 AND t.deadline > $3
		ORDER BY t.due_at, t.id LIMIT $4 FOR UPDATE OF c SKIP LOCKED`, channel, int64(by), int64(tx.Now()), limit)
}

// ExpiredTurns locks up to limit turns whose lease has run out.
func (tx *Tx) ExpiredTurns(limit int) ([]*Turn, error) {
	now := tx.Now()
	return tx.lockTurns(func(t *Turn) bool { return t.State == Running && t.DueAt <= now },
		turnWork+`t.state = 'running' AND t.due_at <= $1 ORDER BY t.due_at LIMIT $2 FOR UPDATE OF c SKIP LOCKED`, now, limit)
}

// OverdueTurns locks up to limit queued turns that are past their deadline.
func (tx *Tx) OverdueTurns(limit int) ([]*Turn, error) {
	return tx.lockTurns(func(t *Turn) bool { return t.State == Queued },
		turnWork+`t.state = 'queued' AND t.deadline <= $1 ORDER BY t.deadline LIMIT $2 FOR UPDATE OF c SKIP LOCKED`,
		tx.Now(), limit)
}

// InterruptedTurns locks the turns that were being called when a gateway stopped.
func (tx *Tx) InterruptedTurns() ([]*Turn, error) {
	return tx.lockTurns(func(t *Turn) bool { return t.Calling },
		turnWork+`t.state = 'running' FOR UPDATE OF c SKIP LOCKED`)
}

// lockTurns reads each turn anew under its lock and keeps those that still qualify.
func (tx *Tx) lockTurns(qualifies func(*Turn) bool, query string, args ...any) (turns []*Turn, err error) {
	found, err := tx.lockUnlessBusy(query, args...)
	if err == nil {
		err = tx.readTurnsAhead(idsOf(found))
	}
	if err != nil {
		return nil, err
	}
	for _, w := range found {
		t, err := w.conversation.turn(stored.TurnID(w.id))
		if err != nil {
			return nil, err
		}
		if t.damaged && t.Live() {
			if err := t.Kill(damagedRow); err != nil {
				return nil, err
			}
		} else if qualifies(t) {
			turns = append(turns, t)
		}
	}
	return turns, nil
}
