package views

import (
	"cmp"
	"context"
	"math"
	"time"

	"chatgateway/channels"
	"chatgateway/internal/auth"
	"chatgateway/internal/ledger"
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
}

// Attempt is one holder's time with a turn.
type Attempt struct {
	Epoch     int64         `json:"epoch"`
	StartedAt time.Time     `json:"started_at"`
	Ending    ledger.Ending `json:"ending,omitempty"`
	Error     string        `json:"error,omitempty"`
}

// TurnOf returns the view of a turn's row.
func TurnOf(t *ledger.Turn) Turn {
	view := Turn{
		ID: t.ID.String(), ConversationID: t.ConversationID.String(), Channel: t.Channel, Agent: orNull(t.Agent), State: t.State,
		Messages: t.Messages.Count, AfterSeq: t.Messages.After, LastSeq: t.Messages.Last, Replies: len(t.Said),
		Attempts: t.Spent, Reclaims: t.Reclaims, Epoch: t.Epoch, LastError: orNull(t.LastError), History: []Attempt{},
		CreatedAt: t.CreatedAt.Std(), Deadline: t.Deadline.Std(), EndedAt: t.EndedAt.Std(),
	}
	for _, a := range t.Attempts {
		view.History = append(view.History, Attempt{a.Epoch, a.StartedAt.Std(), a.Ending, a.Error})
	}
	if t.State == ledger.Queued {
		view.DueAt = t.DueAt.Std()
	}
	view.Stranded = t.Stranded()
	if t.State == ledger.Running {
		view.LeaseEnds = t.DueAt.Std()
	}
	return view
}

func turnItem(t *ledger.Turn) (Turn, position) { return TurnOf(t), position{major: int64(t.ID)} }

const selectTurns = `SELECT ` + ledger.TurnColumns + ` FROM turns t WHERE`

// ConversationTurns lists one conversation's turns, oldest first.
func (r *Reader) ConversationTurns(ctx context.Context, o *auth.Operator, id string, p Page) (List[Turn], error) {
	at, err := r.start("conversation-turns", p, 0)
	if err != nil {
		return List[Turn]{}, err
	}
	return inConversation(ctx, r, o, id, func(tx *sqlstore.Tx, c *ledger.Conversation) (List[Turn], error) {
		q := (&query{text: selectTurns}).where(`t.conversation_id = ? AND t.id > ?`, c.ID, at.major)
		turns, err := fetch(tx, q, `t.id`, p, ledger.ScanTurn)
		for _, t := range turns {
			t.Conversation = c
		}
		return paged(r, "conversation-turns", p, turns, turnItem), err
	})
}

// WorkFilter narrows a list of turns, deliveries or quarantined events.
type WorkFilter struct {
	State   string
	Channel string
}

// newest lists rows by falling id, within the operator's channels.
func newest[R, T any](ctx context.Context, r *Reader, list string, q *query, id string, p Page,
	scan func(sqlstore.Row) (R, error), view func(R) (T, position),
) (List[T], error) {
	at, err := r.start(list, p, math.MaxInt64)
	if err != nil {
		return List[T]{}, err
	}
	rows, err := read(ctx, r, func(tx *sqlstore.Tx) ([]R, error) {
		return fetch(tx, q.where(id+` < ?`, at.major), id+` DESC`, p, scan)
	})
	return paged(r, list, p, rows, view), err
}

// Turns lists turns, newest first.
func (r *Reader) Turns(ctx context.Context, o *auth.Operator, f WorkFilter, p Page) (List[Turn], error) {
	if err := oneOf("state", f.State, "queued", "running", "done", "cancelled", "dead"); err != nil {
		return List[Turn]{}, err
	}
	q := &query{text: `SELECT ` + ledger.ConversationColumns + `, ` + ledger.TurnColumns + ` FROM turns t CROSS JOIN conversations c WHERE`}
	q.where(`c.id = t.conversation_id`).within(o, "t.channel", f.Channel)
	if f.State != "" {
		q.where(`t.state = '` + f.State + `'`)
	}
	return newest(ctx, r, "turns", q, "t.id", p, ledger.ScanTurnAfterConversation, turnItem)
}

// Delivery is a delivery as operators see it. It never shows a route.
type Delivery struct {
	ID             string               `json:"id"`
	ConversationID string               `json:"conversation_id"`
	Channel        string               `json:"channel"`
	Seq            int64                `json:"seq"`
	Target         string               `json:"target"`
	Kind           string               `json:"kind"`
	Role           channels.Role        `json:"role"`
	Text           string               `json:"text"`
	State          ledger.DeliveryState `json:"state"`
	Attempts       int64                `json:"attempts"`
	PartsSent      int                  `json:"parts_sent"`
	PlatformIDs    []string             `json:"platform_ids,omitempty"`
	LastError      *string              `json:"last_error"`
	// Reason says why it was withdrawn.
	Reason     string    `json:"reason,omitempty"`
	Fenced     bool      `json:"fenced"`
	ReplacedBy string    `json:"replaced_by,omitempty"`
	CreatedAt  time.Time `json:"created_at"`
	DueAt      time.Time `json:"due_at,omitzero"`
	EndedAt    time.Time `json:"ended_at,omitzero"`

	id ledger.DeliveryID
}

const selectDeliveries = `SELECT ` + ledger.DeliveryColumns + `,
	COALESCE((SELECT e.text FROM entries e WHERE e.conversation_id = d.conversation_id AND e.seq = d.seq), '')
	FROM deliveries d WHERE d.kind <> 'settlement'`

func scanDelivery(row sqlstore.Row) (Delivery, error) {
	var text string
	d, err := ledger.ScanDelivery(withExtra{row, &text})
	if err != nil {
		return Delivery{}, err
	}
	view := Delivery{
		ID: d.ID.String(), ConversationID: d.ConversationID.String(), Channel: d.Channel, Seq: d.Seq, Target: d.Target,
		Kind: d.Kind, Role: d.Role, Text: cmp.Or(string(d.Event), text), State: d.State,
		Attempts: d.Epoch, PartsSent: d.PartsSent, PlatformIDs: d.PlatformIDs, LastError: orNull(d.Reason),
		Fenced: d.Fenced, ReplacedBy: d.ReplacedBy.String(), CreatedAt: d.CreatedAt.Std(), EndedAt: d.EndedAt.Std(), id: d.ID,
	}
	if d.State == ledger.Withdrawn {
		view.LastError, view.Reason = nil, d.Reason
	}
	if d.State == ledger.Pending {
		view.DueAt = d.DueAt.Std()
	}
	return view, nil
}

// withExtra reads one more column than its caller asks for.
type withExtra struct {
	sqlstore.Row
	extra *string
}

func (w withExtra) Scan(dest ...any) error { return w.Row.Scan(append(dest, w.extra)...) }

// ReadDelivery returns one delivery.
func ReadDelivery(tx *sqlstore.Tx, id ledger.DeliveryID) (Delivery, error) {
	return scanDelivery(tx.QueryRow(selectDeliveries+` AND d.id = $1`, id))
}

// Deliveries lists deliveries, newest first.
func (r *Reader) Deliveries(ctx context.Context, o *auth.Operator, f WorkFilter, p Page) (List[Delivery], error) {
	if err := oneOf("state", f.State, "draft", "pending", "sending", "sent", "uncertain", "failed", "withdrawn", "recorded"); err != nil {
		return List[Delivery]{}, err
	}
	q := (&query{text: selectDeliveries}).within(o, "d.channel", f.Channel)
	if state := ledger.DeliveryState(f.State); state == ledger.Sent || state == ledger.Recorded {
		q.where(`d.state = ?`, f.State)
	} else if state != "" {
		q.where(`d.state = ? AND d.state NOT IN ('sent', 'recorded')`, f.State) // the second half finds the index
	}
	return newest(ctx, r, "deliveries", q, "d.id", p, scanDelivery, func(d Delivery) (Delivery, position) { return d, position{major: int64(d.id)} })
}
