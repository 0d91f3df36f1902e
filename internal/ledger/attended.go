package ledger

import (
	"errors"
	"slices"

	"chatgateway/handoff"
	"chatgateway/internal/ledger/alerts"
	"chatgateway/internal/ledger/stored"
	"chatgateway/sqlstore"
)

// Drafts returns the seq of each reply in a conversation that waits for approval, oldest first.
func Drafts(tx *sqlstore.Tx, id stored.ConversationID) ([]int64, error) {
	return sqlstore.Query(tx, sqlstore.Column[int64],
		`SELECT d.seq FROM deliveries d WHERE d.conversation_id = $1 AND `+isOpen+` AND d.state = 'draft' ORDER BY d.id`, id)
}

// IsDraft picks every draft from deliveries named d. Its second half lets SQLite use the partial index.
const IsDraft = `d.state = 'draft' AND d.state NOT IN ('sent', 'recorded')`

// Attended reports whether someone has come for an alert. For one that asks for a person in a
// conversation that means acting there; for any other, reading it is enough.
func (tx *Tx) Attended(id stored.AlertID) (attended bool, err error) {
	var kind, channel string
	var conversation stored.ConversationID
	var raised, ended stored.Time
	err = tx.sql.QueryRow(`SELECT kind, channel, conversation_id, created_at, ended_at FROM alerts WHERE id = $1`, id).
		Scan(&kind, &channel, &conversation, &raised, &ended)
	switch {
	case err != nil || ended != 0:
		return true, stored.Optional(err)
	case conversation != 0 && needsAction(kind):
		return conversationAttended(tx.sql, conversation, kind, raised)
	}
	attended, err = tx.wasRead(id)
	switch {
	case err != nil || attended || channel == "":
		return attended, err
	case kind == alerts.HandoffRequested: // a flood, which ends when its queue is empty
		err = tx.sql.QueryRow(`SELECT NOT EXISTS (SELECT 1 FROM conversations
			WHERE channel = $1 AND queue = 'requested' AND snoozed_until = 0)`,
			channel).Scan(&attended)
	case kind == alerts.DraftWaiting:
		err = tx.sql.QueryRow(`SELECT NOT EXISTS (SELECT 1 FROM deliveries d WHERE `+IsDraft+` AND d.channel = $1)`,
			channel).Scan(&attended)
	}
	return attended, err
}

// wasRead passes over read-only operators, who can do nothing about what they read.
func (tx *Tx) wasRead(id stored.AlertID) (bool, error) {
	readers, err := sqlstore.Query(tx.sql, sqlstore.Column[string],
		`SELECT operator FROM inbox WHERE alert_id = $1 AND (read_at > 0 OR archived_at > 0)`, id)
	if err != nil || len(readers) == 0 {
		return false, err
	}
	all, err := tx.Directory()
	return slices.ContainsFunc(readers, func(reader string) bool {
		m, _ := all.Find(reader)
		return !m.ReadOnly
	}), err
}

func conversationAttended(tx *sqlstore.Tx, id stored.ConversationID, kind string, raised stored.Time) (bool, error) {
	if kind == alerts.DraftWaiting {
		drafts, err := Drafts(tx, id)
		return len(drafts) == 0, err
	}
	c, err := ScanConversation(tx.QueryRow(`SELECT `+ConversationColumns+` FROM conversations c WHERE c.id = $1`, id))
	if errors.Is(err, stored.ErrNotFound) {
		return true, nil
	} else if err != nil {
		return false, err
	}
	// A wait that began after the alert has an alert of its own.
	sameWait := c.work.WaitBegunBy(raised)
	return !sameWait || (kind == alerts.HandoffRequested && c.Handoff.State != handoff.Requested), nil
}

// needsAction reports whether reading an alert of this kind is not enough.
func needsAction(kind string) bool {
	return kind == alerts.HandoffRequested || kind == alerts.PartyWaiting || kind == alerts.DraftWaiting
}
