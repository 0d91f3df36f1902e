package views

import (
	"cmp"
	"context"
	"math"
	"time"

	"chatgateway/internal/auth"
	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/stored"
	"chatgateway/sqlstore"
)

// Turn is a turn as operators see it. It never shows a token.
type Turn struct {
	ID             string           `json:"id"`
	ConversationID string           `json:"conversation_id"`
	Channel        string           `json:"channel"`
	Agent          *string          `json:"agent"`
	State          ledger.TurnState `json:"state"`
	// Messages counts those it holds, all with AfterSeq < seq <= LastSeq. It is 0 until the first start.
	Messages  int64     `json:"messages"`
	AfterSeq  int64     `json:"after_seq"`
	LastSeq   int64     `json:"last_seq"`
	Replies   int       `json:"replies"`
	Attempts  int       `json:"attempts"`
	Reclaims  int       `json:"reclaims"`
	Epoch     int64     `json:"epoch"`
	LastError *string   `json:"last_error"`
	History   []Attempt `json:"history"`
	CreatedAt time.Time `json:"created_at"`
	Deadline  time.Time `json:"deadline"`
	DueAt     time.Time `json:"due_at,omitzero"`
	LeaseEnds time.Time `json:"lease_expires_at,omitzero"`
	EndedAt   time.Time `json:"ended_at,omitzero"`
	// Stranded says that it is dead, and that nobody has answered, retried or passed over its messages yet.
	Stranded bool `json:"stranded"`
	// Retryable says that it is stranded, and that a retry would be taken now.
	Retryable bool `json:"retryable"`
	// UnknownFields names what the agent's replies held to no effect.
	UnknownFields []string `json:"unknown_fields,omitempty"`
	// Passages are what its agent was given from the knowledge.
	Passages []ledger.Passage `json:"passages,omitempty"`
	// Recovers says that it is dead, and is tried again when its agent answers.
	Recovers bool `json:"recovers,omitempty"`
	// PartyName and Preview, the start of its first message, are given in the list of all turns.
	PartyName string `json:"party_name,omitempty"`
	Preview   string `json:"preview,omitempty"`
}

// Attempt is one holder's time with a turn.
type Attempt struct {
	Epoch     int64         `json:"epoch"`
	StartedAt time.Time     `json:"started_at"`
	Ending    ledger.Ending `json:"ending,omitempty"`
	Error     string        `json:"error,omitempty"`
}

// TurnOf returns the view of a turn's row, which has its conversation.
func (r *Reader) TurnOf(tx *sqlstore.Tx, t *ledger.Turn) (Turn, error) {
	view := Turn{
		ID: t.ID.String(), ConversationID: t.ConversationID.String(), Channel: t.Channel, Agent: orNull(t.Agent),
		State:    t.State,
		Messages: t.Messages.Count, AfterSeq: t.Messages.After, LastSeq: t.Messages.Last, Replies: len(t.Said),
		Attempts: t.Spent, Reclaims: t.Reclaims, Epoch: t.Epoch, LastError: orNull(t.LastError), History: []Attempt{},
		CreatedAt: t.CreatedAt.Std(), Deadline: t.Deadline.Std(), EndedAt: t.EndedAt.Std(),
		UnknownFields: t.UnknownFields, Passages: t.Passages,
	}
	for _, a := range t.Attempts {
		view.History = append(view.History, Attempt{a.Epoch, a.StartedAt.Std(), a.Ending, a.Error})
	}
	if t.State == ledger.Queued {
		view.DueAt = t.DueAt.Std()
	}
	view.Stranded, view.Recovers = t.Stranded(), t.Stalled()
	if t.State == ledger.Running {
		view.LeaseEnds = t.DueAt.Std()
	}
	if !view.Stranded || t.RetryObstacle() != "" {
		return view, nil
	}
	spent, err := ledger.OutOfTurns(tx, t.Channel, t.Conversation.Policy.Limits.AgentTurnsPerDay)
	view.Retryable = !spent || t.Conversation.LiveTurn() != 0
	return view, err
}

const selectTurns = `SELECT ` + ledger.TurnColumns + ` FROM turns t WHERE`

// TurnFilter chooses among a conversation's turns.
type TurnFilter struct {
	// Order is "oldest", the default, or "newest".
	Order string
	// Before, if not 0, keeps the turns that were made no later than the entry with this seq.
	Before int64
}

// ConversationTurns lists one conversation's turns.
func (r *Reader) ConversationTurns(
	ctx context.Context, o *auth.Operator, id string, f TurnFilter, p Page,
) (List[Turn], error) {
	list, first, follows, order := "conversation-turns", int64(0), `t.id > ?`, `t.id`
	if f.Order == "newest" {
		list, first, follows, order = "newest-conversation-turns", math.MaxInt64, `t.id < ?`, `t.id DESC`
	}
	at, err := r.pageStart(list, p, first)
	err = cmp.Or(err, oneOf("order", f.Order, "oldest", "newest"))
	if err != nil {
		return List[Turn]{}, err
	}
	return inConversation(ctx, r, o, id, func(tx *sqlstore.Tx, c *ledger.Conversation) (List[Turn], error) {
		q := (&query{text: selectTurns}).where(`t.conversation_id = ?`, c.ID).where(follows, at.major)
		if 0 < f.Before && f.Before <= c.HeadSeq {
			q.where(`t.created_at <= (SELECT at FROM entries WHERE conversation_id = ? AND seq = ?)`, c.ID, f.Before)
		}
		turns, err := fetch(tx, q, order, p, ledger.ScanTurn)
		if err != nil {
			return List[Turn]{}, err
		}
		return listed(r, list, p, turns, func(t *ledger.Turn) (Turn, position, error) {
			t.Conversation = c
			view, err := r.TurnOf(tx, t)
			return view, position{major: int64(t.ID)}, err
		})
	})
}

// Turns lists turns, newest first.
func (r *Reader) Turns(ctx context.Context, o *auth.Operator, f WorkFilter, p Page) (List[Turn], error) {
	err := oneOf("state", f.State, "queued", "running", "done", "cancelled", "dead")
	err = cmp.Or(err, oneOf("stranded", f.Stranded, "true"))
	if err != nil {
		return List[Turn]{}, err
	}
	q := turnsOf(o, f.Channel)
	if f.State != "" {
		q.where(`t.state = '` + f.State + `'`)
	}
	if f.Stranded != "" {
		return r.strandedTurns(ctx, q, p)
	}
	return newestViewed(ctx, r, "turns", q, "t.id", p, ledger.ScanTurnAfterConversation, r.turnWithParty)
}

func turnsOf(o *auth.Operator, channel string) *query {
	q := &query{text: `SELECT ` + ledger.ConversationColumns + `, ` + ledger.TurnColumns + `
		FROM turns t CROSS JOIN conversations c WHERE`}
	return q.where(`c.id = t.conversation_id`).within(o, "t.channel", channel)
}

// newestStranded finds one turn for each conversation, its latest. Only one that waits for a person can have any.
func newestStranded(tx *sqlstore.Tx, q *query, most int) (found []*ledger.Turn, err error) {
	q.where(`t.state = 'dead' AND c.queue IN ('requested', 'person')`)
	q.where(`NOT EXISTS (SELECT 1 FROM turns later
		WHERE later.conversation_id = c.id AND later.id > t.id AND later.state = 'dead')`)
	newestFirst := query{q.text + ` ORDER BY t.id DESC`, q.args}
	err = readWhile(tx, newestFirst, ledger.ScanTurnAfterConversation, func(t *ledger.Turn, _ int) bool {
		if t.Stranded() {
			found = append(found, t)
		}
		return len(found) < most
	})
	return found, err
}

func (r *Reader) strandedTurns(ctx context.Context, q *query, p Page) (List[Turn], error) {
	at, err := r.pageStart("turns", p, math.MaxInt64)
	if err != nil {
		return List[Turn]{}, err
	}
	return read(ctx, r, func(tx *sqlstore.Tx) (List[Turn], error) {
		found, err := newestStranded(tx, q.where(`t.id < ?`, at.major), p.Limit+1)
		if err != nil {
			return List[Turn]{}, err
		}
		return listed(r, "turns", p, found, func(t *ledger.Turn) (Turn, position, error) { return r.turnWithParty(tx, t) })
	})
}

func (r *Reader) turnWithParty(tx *sqlstore.Tx, t *ledger.Turn) (Turn, position, error) {
	t.Conversation.Policy = r.Ledger.Policy(t.Channel)
	at := position{major: int64(t.ID)}
	view, err := r.TurnOf(tx, t)
	if err != nil {
		return view, at, err
	}
	view.PartyName, err = partyName(tx, t.Conversation)
	if err != nil {
		return view, at, err
	}
	err = tx.QueryRow(`SELECT SUBSTR(text, 1, 1000) FROM entries WHERE conversation_id = $1 AND seq > $2 AND asks
		ORDER BY seq LIMIT 1`, t.ConversationID, t.FirstAfter()).Scan(&view.Preview)
	view.Preview = previewLine(view.Preview)
	return view, at, stored.Optional(err)
}
