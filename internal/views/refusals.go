package views

import (
	"cmp"
	"context"
	"time"

	"chatgateway/channels"
	"chatgateway/internal/auth"
	"chatgateway/internal/ledger"
	"chatgateway/sqlstore"
)

// Quarantined is one refusal of a verified event.
type Quarantined struct {
	ID           string        `json:"id"`
	Channel      string        `json:"channel"`
	State        string        `json:"state"`
	Code         channels.Code `json:"code"`
	Detail       string        `json:"detail"`
	Limit        string        `json:"limit"`
	LimitValue   int64         `json:"limit_value"`
	Actual       int64         `json:"actual"`
	EventID      string        `json:"event_id"`
	Conversation string        `json:"conversation"`
	PartyID      string        `json:"party_id"`
	Excerpt      string        `json:"excerpt"`
	Size         int64         `json:"size"`
	Repeats      int64         `json:"repeats"`
	SettledBy    string        `json:"settled_by,omitempty"`
	At           time.Time     `json:"at"`

	id ledger.QuarantineID
}

const selectQuarantined = `SELECT id, channel, state, code, detail, limit_name, limit_value, actual,
	event_id, conversation_key, party_id, excerpt, size, repeats, settled_by, at FROM quarantine WHERE`

func scanQuarantined(row sqlstore.Row) (q Quarantined, err error) {
	var at ledger.Time
	err = row.Scan(&q.id, &q.Channel, &q.State, &q.Code, &q.Detail, &q.Limit, &q.LimitValue, &q.Actual,
		&q.EventID, &q.Conversation, &q.PartyID, &q.Excerpt, &q.Size, &q.Repeats, &q.SettledBy, &at)
	q.ID, q.At = q.id.String(), at.Std()
	return q, ledger.Found(err)
}

// Quarantine lists refusals, newest first: the open ones, unless another state or "all" is asked for.
func (r *Reader) Quarantine(ctx context.Context, o *auth.Operator, f WorkFilter, p Page) (List[Quarantined], error) {
	if err := oneOf("state", f.State, "open", "released", "discarded", "resolved", "all"); err != nil {
		return List[Quarantined]{}, err
	}
	q := (&query{text: selectQuarantined}).within(o, "channel", f.Channel)
	if f.State != "all" {
		q.where(`state = ?`, cmp.Or(f.State, "open"))
	}
	return newest(ctx, r, "quarantine", q, "id", p, scanQuarantined, func(q Quarantined) (Quarantined, position) { return q, position{major: int64(q.id)} })
}

// Refusal returns one row of quarantine.
func (r *Reader) Refusal(ctx context.Context, o *auth.Operator, id string) (Quarantined, error) {
	return read(ctx, r, func(tx *sqlstore.Tx) (Quarantined, error) {
		q := (&query{text: selectQuarantined}).within(o, "channel", "").where(`id = ?`, ledger.ParseID[ledger.QuarantineID](id))
		return scanQuarantined(tx.QueryRow(q.text, q.args...))
	})
}

// Ban refuses a conversation's key or a party's id.
type Ban struct {
	ID        string    `json:"id"`
	Channel   string    `json:"channel"`
	Scope     string    `json:"scope"`
	Subject   string    `json:"subject"`
	Operator  string    `json:"operator"`
	CreatedAt time.Time `json:"created_at"`

	id ledger.BanID
}

// Bans lists bans, newest first.
func (r *Reader) Bans(ctx context.Context, o *auth.Operator, channel string, p Page) (List[Ban], error) {
	q := (&query{text: `SELECT id, channel, scope, subject, operator, created_at FROM bans WHERE`}).within(o, "channel", channel)
	return newest(ctx, r, "bans", q, "id", p, func(row sqlstore.Row) (b Ban, err error) {
		var at ledger.Time
		err = row.Scan(&b.id, &b.Channel, &b.Scope, &b.Subject, &b.Operator, &at)
		b.ID, b.CreatedAt = b.id.String(), at.Std()
		return b, err
	}, func(b Ban) (Ban, position) { return b, position{major: int64(b.id)} })
}
