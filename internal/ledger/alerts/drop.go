package alerts

import (
	"fmt"

	"chatgateway/internal/ledger/stored"
	"chatgateway/sqlstore"
)

// DropAbout deletes a conversation's alerts.
func (w Writer) DropAbout(id stored.ConversationID) error {
	_, err := w.dropWhere(`conversation_id = $1 AND conversation_id > 0`, id)
	return err
}

// DropBefore deletes up to most of the alerts raised before t, and returns how many.
func (w Writer) DropBefore(t stored.Time, most int) (int, error) {
	return w.dropWhere(`created_at < $1 ORDER BY created_at LIMIT $2`, t, most)
}

func (w Writer) dropWhere(condition string, args ...any) (int, error) {
	ids, err := w.ids(condition+` FOR UPDATE`, args...)
	for _, id := range ids {
		if err := w.drop(id); err != nil {
			return 0, fmt.Errorf("delete %s: %w", id, err)
		}
	}
	return len(ids), err
}

func (w Writer) drop(id stored.AlertID) error {
	clear(w.folds)
	operators, err := sqlstore.Query(w.tx, sqlstore.Column[string], `SELECT operator FROM inbox WHERE alert_id = $1`, id)
	if err != nil {
		return err
	}
	w.wake(operators)
	for _, statement := range []string{
		`DELETE FROM notifications WHERE alert_id = $1`,
		`DELETE FROM inbox WHERE alert_id = $1`,
		`DELETE FROM alerts WHERE id = $1`,
	} {
		if err := w.tx.Queue(statement, id); err != nil {
			return err
		}
	}
	return nil
}
