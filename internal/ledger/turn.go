package ledger

import (
	"encoding/json"
	"errors"

	"chatgateway/handoff"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/ledger/work"
	"chatgateway/sqlstore"
)

// TurnState is where a turn stands.
type TurnState string

// The states of a turn.
const (
	Queued    TurnState = "queued"
	Running   TurnState = "running"
	Done      TurnState = "done"
	Cancelled TurnState = "cancelled"
	Dead      TurnState = "dead"
)

// Ending is how an attempt ended.
type Ending string

// The endings of an attempt.
const (
	Finished Ending = "finished"
	Released Ending = "released"
	GaveUp   Ending = "failed"
	Expired  Ending = "expired"
	Fenced   Ending = "cancelled"
)

// keptAttempts bounds the history, since releases are free.
const keptAttempts = 20

// ErrNotRetryable says that a retry has nothing to do, or may not run now.
var ErrNotRetryable = errors.New("cannot be retried")

// Turn is a turn's row. One from a [Tx] may be changed through its methods.
type Turn struct {
	ID             stored.TurnID
	ConversationID stored.ConversationID
	Channel        string
	State          TurnState
	CreatedAt      stored.Time
	Deadline       stored.Time
	// DueAt is when it may start if queued, and when its lease ends if running.
	DueAt stored.Time
	TurnProgress

	// Conversation is set on a locked turn, and on one that was read with it.
	Conversation *Conversation
	damaged      bool
}

// TurnProgress is the part of a turn that is stored as JSON.
type TurnProgress struct {
	Agent string `json:"agent,omitempty"`
	// Messages and Version are captured at the first start, and again only if it is revived.
	Messages work.Span `json:"messages,omitzero"`
	Version  int64     `json:"version,omitempty"`
	// Epoch rises with every start. Spent counts only the attempts that were not released.
	Epoch    int64     `json:"epoch,omitempty"`
	Spent    int       `json:"spent,omitempty"`
	Reclaims int       `json:"reclaims,omitempty"`
	Attempts []Attempt `json:"attempts,omitempty"`
	// Calling says that the attempt is a call from this gateway, and dies with it.
	Calling bool   `json:"calling,omitempty"`
	Said    []Said `json:"said,omitempty"`
	// Unreached says that the last attempt got no word from the agent.
	Unreached bool `json:"unreached,omitempty"`
	// Probing says that it was revived for one attempt, to find out whether its agent is back.
	Probing bool `json:"probing,omitempty"`
	// Notes holds a digest of each note, so that a repeat is kept once. A note is not in Said.
	Notes []string `json:"notes,omitempty"`
	// Passages are those of the last attempt.
	Passages []Passage `json:"passages,omitempty"`
	// UnknownFields names what the agent's replies held to no effect.
	UnknownFields []string    `json:"unknown_fields,omitempty"`
	LastError     string      `json:"last_error,omitempty"`
	EndedAt       stored.Time `json:"ended_at,omitempty"`
}

// Attempt is one go at a turn, under one lease.
type Attempt struct {
	Epoch     int64       `json:"epoch"`
	StartedAt stored.Time `json:"started_at"`
	Ending    Ending      `json:"ending,omitempty"`
	Error     string      `json:"error,omitempty"`
}

// Said is the first decision on one of a turn's messages, which stands for ever.
type Said struct {
	ID       string           `json:"id"`
	Decision handoff.Decision `json:"decision"`
}

// TurnColumns are what [ScanTurn] reads, from a table named t.
const TurnColumns = `t.id, t.conversation_id, t.channel, t.state, t.created_at, t.deadline, t.due_at, t.progress`

// ScanTurn reads [TurnColumns].
func ScanTurn(row sqlstore.Row) (*Turn, error) {
	var t Turn
	var progress []byte
	err := row.Scan(&t.ID, &t.ConversationID, &t.Channel, &t.State, &t.CreatedAt, &t.Deadline, &t.DueAt, &progress)
	if err != nil {
		return nil, stored.Found(err)
	}
	if json.Unmarshal(progress, &t.TurnProgress) != nil {
		t.TurnProgress, t.damaged = TurnProgress{LastError: damagedRow}, true
	}
	return &t, nil
}

// ScanTurnAfterConversation reads [ConversationColumns] and then [TurnColumns].
func ScanTurnAfterConversation(row sqlstore.Row) (t *Turn, err error) {
	var c *Conversation
	t, err = ScanTurn(scanFunc(func(dest ...any) (err error) {
		c, err = ScanConversation(row, dest...)
		return err
	}))
	if err == nil {
		t.Conversation = c
	}
	return t, err
}

type scanFunc func(dest ...any) error

func (scan scanFunc) Scan(dest ...any) error { return scan(dest...) }

const damagedRow = "its stored record could not be read, so it was set aside"

// ReadTurn returns a turn without its conversation, or [stored.ErrNotFound].
func ReadTurn(tx *sqlstore.Tx, id stored.TurnID) (*Turn, error) {
	return ScanTurn(tx.QueryRow(`SELECT `+TurnColumns+` FROM turns t WHERE t.id = $1`, int64(id)))
}

// Leased reports whether an attempt is running, and its lease lasts.
func (t *Turn) Leased(now stored.Time) bool { return t.State == Running && now < t.DueAt }

func (c *Conversation) turn(id stored.TurnID) (t *Turn, err error) {
	t = take(c.tx.ahead.turns, id)
	if t == nil {
		t, err = ReadTurn(c.tx.sql, id)
	}
	if err == nil {
		t.Conversation = c
	}
	return t, err
}

// Live reports whether the turn is queued or running.
func (t *Turn) Live() bool { return t.State == Queued || t.State == Running }

// Stranded reports whether the turn is dead and its messages are still parked. It needs t.Conversation.
func (t *Turn) Stranded() bool {
	parked := t.Conversation.work.Parked
	return t.State == Dead && (parked.Overlaps(t.Messages) || (!t.started() && len(parked) > 0))
}

// Stalled reports whether the turn is revived when its agent answers. It needs t.Conversation.
func (t *Turn) Stalled() bool { return t.Conversation.work.Stall.Turn == t.ID }

// FirstAfter returns the seq after which the turn's first message comes, as far as that is known.
// It needs t.Conversation.
func (t *Turn) FirstAfter() int64 {
	w := &t.Conversation.work
	if waiting := w.Parked.With(w.Open...); !t.started() && len(waiting) > 0 {
		return waiting[0].After
	}
	return t.Messages.After
}

func (t *Turn) started() bool { return t.Messages.Count > 0 }

// EndingOf returns how the attempt of an epoch ended, if that is still on record.
func (t *Turn) EndingOf(epoch int64) Ending {
	for _, a := range t.Attempts {
		if a.Epoch == epoch {
			return a.Ending
		}
	}
	return ""
}

func (t *Turn) save() error {
	t.Conversation.changed = true
	progress, err := json.Marshal(&t.TurnProgress)
	if err != nil {
		return err
	}
	return t.Conversation.tx.sql.Queue(`UPDATE turns SET state = $2, due_at = $3, progress = $4 WHERE id = $1`,
		int64(t.ID), string(t.State), int64(t.DueAt), string(progress))
}

func (t *Turn) liveUntil(deadline stored.Time) error {
	tx := t.Conversation.tx
	t.Deadline = deadline
	tx.sql.Wake(TopicDeadlines)
	tx.sql.Wake(TopicTurns(t.Channel))
	err := tx.sql.Queue(`UPDATE turns SET deadline = $2 WHERE id = $1`, t.ID, deadline)
	return firstError(err, t.save)
}
