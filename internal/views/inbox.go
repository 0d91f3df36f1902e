package views

import (
	"context"
	"time"

	"chatgateway/internal/auth"
	"chatgateway/internal/ledger"
	"chatgateway/sqlstore"
)

// Alert is an alert in one operator's inbox.
type Alert struct {
	ID       string          `json:"id"`
	Kind     string          `json:"kind"`
	Severity ledger.Severity `json:"severity"`
	Subject  string          `json:"subject"`
	Body     string          `json:"body"`
	Payload  AlertPayload    `json:"payload"`
	// Count says how many times the same thing happened.
	Count     int64     `json:"count"`
	CreatedAt time.Time `json:"created_at"`
	UpdatedAt time.Time `json:"updated_at"`

	id ledger.AlertID
}

// AlertPayload says what an alert is about.
type AlertPayload struct {
	Channel        string `json:"channel"`
	ConversationID string `json:"conversation_id,omitempty"`
}

// Inbox lists the operator's own alerts, newest first.
func (r *Reader) Inbox(ctx context.Context, o *auth.Operator, p Page) (List[Alert], error) {
	q := &query{text: `SELECT a.id, a.kind, a.severity, a.subject, a.body, a.channel, a.conversation_id, a.count, a.created_at, a.updated_at
		FROM inbox i JOIN alerts a ON a.id = i.alert_id WHERE`}
	q.where(`i.operator = ?`, o.ID).within(o, "a.channel", "")
	return newest(ctx, r, "inbox", q, "i.alert_id", p, func(row sqlstore.Row) (a Alert, err error) {
		var conversation ledger.ConversationID
		var created, updated ledger.Time
		err = row.Scan(&a.id, &a.Kind, &a.Severity, &a.Subject, &a.Body, &a.Payload.Channel, &conversation, &a.Count, &created, &updated)
		a.ID, a.Payload.ConversationID, a.CreatedAt, a.UpdatedAt = a.id.String(), conversation.String(), created.Std(), updated.Std()
		return a, err
	}, func(a Alert) (Alert, position) { return a, position{major: int64(a.id)} })
}
