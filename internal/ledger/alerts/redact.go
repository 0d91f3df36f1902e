package alerts

import (
	"strings"

	"chatgateway/internal/ledger/stored"
	"chatgateway/sqlstore"
)

// Redact blanks the body of each of a conversation's alerts, and the name in its subject, if it holds erased words.
func (w Writer) Redact(id stored.ConversationID, holdsErased func(string) bool) error {
	type wording struct {
		id            stored.AlertID
		subject, body string
	}
	all, err := sqlstore.Query(w.tx, func(row sqlstore.Row) (a wording, err error) {
		err = row.Scan(&a.id, &a.subject, &a.body)
		return a, err
	}, `SELECT id, subject, body FROM alerts WHERE conversation_id = $1 AND conversation_id > 0`, id)
	if err != nil {
		return err
	}
	for _, before := range all {
		after := before
		if head, name, _ := strings.Cut(before.subject, ": "); holdsErased(name) {
			after.subject = head
		}
		if holdsErased(before.body) {
			after.body = ""
		}
		if after == before {
			continue
		}
		err := w.tx.Queue(`UPDATE alerts SET subject = $2, body = $3 WHERE id = $1`, after.id, after.subject, after.body)
		if err != nil {
			return err
		}
	}
	return nil
}
