package views

import (
	"context"
	"time"

	"github.com/tidwall/gjson"

	"chatgateway/channels"
	"chatgateway/internal/auth"
	"chatgateway/internal/ledger/stored"
	"chatgateway/sqlstore"
)

// Held is a message that got no answer on a guess.
type Held struct {
	ConversationID string          `json:"conversation_id"`
	Channel        string          `json:"channel"`
	Seq            int64           `json:"seq"`
	Title          string          `json:"title"`
	Author         channels.Author `json:"author"`
	Excerpt        string          `json:"excerpt"`
	Reason         string          `json:"reason"`
	At             time.Time       `json:"at"`
}

type heldRow struct {
	id, seq      int64
	conversation stored.ConversationID
	channel      string
}

func scanHeld(row sqlstore.Row) (h heldRow, err error) {
	err = row.Scan(&h.id, &h.seq, &h.conversation, &h.channel)
	return h, err
}

func viewHeld(tx *sqlstore.Tx, row heldRow) (Held, position, error) {
	h := Held{ConversationID: row.conversation.String(), Channel: row.channel, Seq: row.seq}
	var facts string
	var at stored.Time
	err := tx.QueryRow(`SELECT role, author_id, author_name, SUBSTR(text, 1, 1000), facts, at,
		COALESCE((SELECT title FROM conversation_details WHERE conversation_id = $1), '')
		FROM entries WHERE conversation_id = $1 AND seq = $2`, row.conversation, row.seq).
		Scan(&h.Author.Role, &h.Author.ID, &h.Author.Name, &h.Excerpt, &facts, &at, &h.Title)
	h.Excerpt, h.Reason, h.At = previewLine(h.Excerpt), gjson.Get(facts, "held").Str, at.Std()
	return h, position{major: row.id}, err
}

// Held lists the held messages, newest first.
func (r *Reader) Held(ctx context.Context, o *auth.Operator, channel string, p Page) (List[Held], error) {
	q := &query{text: `SELECT id, seq, conversation_id, channel FROM held_messages WHERE`}
	return newestViewed(ctx, r, "held", q.within(o, "channel", channel), "id", p, scanHeld, viewHeld)
}
