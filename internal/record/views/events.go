package views

import (
	"context"
	"slices"
	"time"

	"chatgateway/channels"
	"chatgateway/internal/auth"
	"chatgateway/internal/ledger/stored"
	"chatgateway/sqlstore"
)

// Event is a receipt, without the payload.
type Event struct {
	EventID        string          `json:"event_id"`
	Status         channels.Status `json:"status"`
	Reason         string          `json:"reason,omitempty"`
	ConversationID string          `json:"conversation_id,omitempty"`
	Seq            int64           `json:"seq,omitempty"`
	At             time.Time       `json:"at"`

	number int64
}

// Events lists a channel's receipts, newest first.
func (r *Reader) Events(ctx context.Context, o *auth.Operator, channel string, p Page) (List[Event], error) {
	names, err := read(ctx, r, func(tx *sqlstore.Tx) ([]string, error) { return r.Ledger.Channels(tx, o.May) })
	if err != nil {
		return List[Event]{}, err
	}
	if !slices.Contains(names, channel) {
		return List[Event]{}, stored.ErrNotFound
	}
	q := &query{text: `SELECT number, at, event_id, status, reason, conversation_id, seq FROM receipts WHERE`}
	q.where(`channel = ?`, channel)
	return newest(ctx, r, "events", q, "number", p, func(row sqlstore.Row) (e Event, err error) {
		var at stored.Time
		var conversation stored.ConversationID
		err = row.Scan(&e.number, &at, &e.EventID, &e.Status, &e.Reason, &conversation, &e.Seq)
		e.At, e.ConversationID = at.Std(), conversation.String()
		return e, err
	}, func(e Event) int64 { return e.number })
}
