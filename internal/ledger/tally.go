package ledger

import (
	"maps"
	"math/rand/v2"
	"slices"

	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/ledger/work"
	"chatgateway/sqlstore"
)

// tally is a transaction's view of a channel's shared counts.
type tally struct {
	// waitingChange is added at the end, so the row is locked as late as can be.
	waitingChange int64
	waiting       *int64
	turns         *stored.Window
	turnsChanged  bool
	lastAssignee  *string
}

func (tx *Tx) tally(channel string) *tally {
	if tx.tallies[channel] == nil {
		tx.tallies[channel] = &tally{}
	}
	return tx.tallies[channel]
}

// WaitingOn is SQL for how many messages of the channel $1 are unanswered.
const WaitingOn = `(SELECT CAST(COALESCE(SUM(waiting), 0) AS BIGINT) FROM waiting_counts WHERE channel = $1)`

// Waiting returns how many of a channel's messages are unanswered.
func (tx *Tx) Waiting(channel string) (int64, error) {
	t := tx.tally(channel)
	if t.waiting == nil {
		t.waiting = new(int64)
		if err := tx.sql.QueryRow(`SELECT `+WaitingOn, channel).Scan(t.waiting); err != nil {
			return 0, err
		}
	}
	return *t.waiting + t.waitingChange, nil
}

// CorrectWaiting adds to a channel's count of unanswered messages, which has drifted.
func (tx *Tx) CorrectWaiting(channel string, by int64) { tx.tally(channel).waitingChange += by }

// spendTurn counts a turn against the channel's day. If the day is full it
// counts nothing and returns when there is room again.
func (tx *Tx) spendTurn(channel string, limit int64) (roomAt stored.Time, err error) {
	if limit == 0 {
		return 0, nil
	}
	t := tx.tally(channel)
	if t.turns == nil {
		const ensureRow = `INSERT INTO tallies (channel) VALUES ($1) ON CONFLICT (channel) DO NOTHING`
		if err := tx.sql.Queue(ensureRow, channel); err != nil {
			return 0, err
		}
		t.turns = &stored.Window{}
		err := tx.sql.QueryRow(`SELECT turns_since, turns FROM tallies WHERE channel = $1 FOR UPDATE`, channel).
			Scan(&t.turns.Since, &t.turns.Count)
		if err != nil {
			return 0, err
		}
	}
	today := t.turns.At(tx.Now(), stored.Day)
	if today.Full(limit) {
		return today.Since.Add(stored.Day), nil
	}
	*t.turns, t.turnsChanged = today.Plus(), true
	return 0, nil
}

// nextAssignee takes the candidate whose turn it is on a channel.
func (tx *Tx) nextAssignee(channel string, candidates []string) (string, error) {
	t := tx.tally(channel)
	if t.lastAssignee == nil {
		if err := (alertsHost{tx}).Lock(channel); err != nil {
			return "", err
		}
		t.lastAssignee = new(string)
		err := tx.sql.QueryRow(`SELECT last_assignee FROM tallies WHERE channel = $1`, channel).Scan(t.lastAssignee)
		if err := stored.Optional(err); err != nil {
			return "", err
		}
	}
	*t.lastAssignee = work.NextInTurn(candidates, *t.lastAssignee)
	return *t.lastAssignee, nil
}

func (tx *Tx) saveTallies() error {
	for _, channel := range slices.Sorted(maps.Keys(tx.tallies)) {
		t := tx.tallies[channel]
		var err error
		if t.turnsChanged {
			err = tx.sql.Queue(`UPDATE tallies SET turns_since = $2, turns = $3 WHERE channel = $1`,
				channel, t.turns.Since, t.turns.Count)
		}
		if err == nil && t.lastAssignee != nil {
			err = tx.sql.Queue(`INSERT INTO tallies (channel, last_assignee) VALUES ($1, $2)
				ON CONFLICT (channel) DO UPDATE SET last_assignee = excluded.last_assignee`, channel, *t.lastAssignee)
		}
		if err == nil && t.waitingChange != 0 {
			err = tx.sql.Queue(`INSERT INTO waiting_counts (channel, part, waiting) VALUES ($1, $2, $3)
				ON CONFLICT (channel, part) DO UPDATE SET waiting = waiting_counts.waiting + excluded.waiting`,
				channel, tx.waitingPart(), t.waitingChange)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// waitingPart leaves part 0 to those who take turns anyway.
func (tx *Tx) waitingPart() int {
	const others = 8
	if tx.holdsChannel || !tx.ledger.DB.Shared() {
		return 0
	}
	return 1 + rand.N(others)
}

// OutOfTurns reports whether a channel has used up its agent's turns for the day.
func OutOfTurns(tx *sqlstore.Tx, channel string, limit int64) (bool, error) {
	var today stored.Window
	err := tx.QueryRow(`SELECT turns_since, turns FROM tallies WHERE channel = $1`, channel).
		Scan(&today.Since, &today.Count)
	return today.At(stored.TimeOf(tx.Now()), stored.Day).Full(limit), stored.Optional(err)
}
