package alerts

import (
	"fmt"

	"chatgateway/internal/ledger/stored"
	"chatgateway/sqlstore"
)

// Standing keeps those of the folded alerts that have been raised and have not ended.
func Standing(tx *sqlstore.Tx, channel string, folded []Alert) (standing []Alert, err error) {
	for _, a := range folded {
		var stands bool
		err := tx.QueryRow(`SELECT EXISTS (SELECT 1 FROM alerts WHERE fold = $1 AND fold <> '' AND ended_at = 0)`,
			a.foldKey(channel)).Scan(&stands)
		if err != nil {
			return nil, err
		}
		if stands {
			standing = append(standing, a)
		}
	}
	return standing, nil
}

// End says of folded alerts that their trouble is over. They count as read, and are announced no more.
func (w Writer) End(channel string, folded ...Alert) error {
	for _, a := range folded {
		if err := w.endWhere(channel, `fold = $1 AND fold <> ''`, a.foldKey(channel)); err != nil {
			return err
		}
	}
	return nil
}

// EndRequests ends the alerts that have asked for a person in a conversation since a time.
func (w Writer) EndRequests(channel string, id stored.ConversationID, since stored.Time) error {
	return w.endWhere(channel, `conversation_id = $1 AND conversation_id > 0 AND created_at >= $2
		AND kind IN ('handoff_requested', 'party_waiting')`, id, since)
}

func (w Writer) endWhere(channel, condition string, args ...any) error {
	if err := w.lock(channel); err != nil {
		return err
	}
	ids, err := w.ids(`ended_at = 0 AND `+condition, args...)
	if err != nil || len(ids) == 0 {
		return err
	}
	for _, id := range ids {
		if err := w.end(id); err != nil {
			return fmt.Errorf("end %s: %w", id, err)
		}
	}
	operators, err := w.host.Operators(channel)
	w.wake(operators)
	return err
}

func (w Writer) end(id stored.AlertID) error {
	clear(w.folds)
	if err := w.tx.Queue(`UPDATE alerts SET ended_at = $2 WHERE id = $1`, id, w.now); err != nil {
		return err
	}
	return w.tx.Queue(`UPDATE inbox SET read_at = $2 WHERE alert_id = $1 AND read_at = 0`, id, w.now)
}

func (w Writer) ids(condition string, args ...any) ([]stored.AlertID, error) {
	return sqlstore.Query(w.tx, sqlstore.Column[stored.AlertID], `SELECT id FROM alerts WHERE `+condition, args...)
}
