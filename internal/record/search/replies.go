package search

import (
	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/stored"
	"chatgateway/sqlstore"
)

// replies is what became of a conversation's replies, which its record does not say.
type replies struct {
	// arrivals holds the seq of each, with when it reached the party, or 0.
	arrivals map[int64]stored.Time
	onTheWay bool
	// revisedFrom is when the first was written whose arrival a report or a retry may have changed, or 0.
	revisedFrom stored.Time
}

func readReplies(tx *sqlstore.Tx, id stored.ConversationID) (replies, error) {
	found := replies{arrivals: map[int64]stored.Time{}}
	err := tx.Each(func(row sqlstore.Row) error {
		d, err := ledger.ScanDelivery(row)
		if err != nil {
			return err
		}
		found.arrivals[d.Seq] = 0
		if len(d.Fates) > 0 || len(d.RetriedEpochs) > 0 {
			found.revisedFrom = stored.Earliest(found.revisedFrom, d.CreatedAt)
		}
		switch d.State {
		case ledger.Sent, ledger.Recorded:
			found.arrivals[d.Seq] = max(d.EndedAt, d.CreatedAt)
		case ledger.Pending, ledger.Sending:
			found.onTheWay = true
		}
		return nil
	}, `SELECT `+ledger.DeliveryColumns+` FROM deliveries d WHERE d.conversation_id = $1 AND d.kind = 'reply'`, id)
	return found, err
}

// writtenOnPlatform reports whether a message that is not a party's needed no sending.
func (r replies) writtenOnPlatform(seq int64) bool {
	_, sent := r.arrivals[seq]
	return r.arrivals != nil && !sent
}

// firstRepliesEnded returns the conversations whose first reply was on its way when they were read, and
// has since arrived or been given up. That appends no entry, so the activity index does not show it.
func firstRepliesEnded(tx *sqlstore.Tx) ([]stored.ConversationID, error) {
	return sqlstore.Query(tx, sqlstore.Column[stored.ConversationID], `SELECT s.conversation_id FROM summaries s
		WHERE s.awaits_reply AND (
			EXISTS (SELECT 1 FROM deliveries d WHERE d.conversation_id = s.conversation_id AND d.kind = 'reply'
				AND d.state IN ('sent', 'recorded')) OR
			NOT EXISTS (SELECT 1 FROM deliveries d WHERE d.conversation_id = s.conversation_id AND d.kind = 'reply'
				AND d.state IN ('pending', 'sending')))`)
}
