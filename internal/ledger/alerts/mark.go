package alerts

import "chatgateway/internal/ledger/stored"

// Mark is a change that an operator makes to their own copy of an alert.
type Mark int

// The marks. Each keeps the time at which it was first made.
const (
	MarkRead Mark = iota
	// MarkUnread also brings an alert back from the archive.
	MarkUnread
	MarkArchived
)

// Mark changes an operator's copy of an alert. It returns [stored.ErrNotFound] if they
// have none, or may no longer see its channel.
func (w Writer) Mark(operator string, may func(channel string) bool, id stored.AlertID, mark Mark) error {
	var channel string
	var read, archived stored.Time
	err := w.tx.QueryRow(`SELECT channel, read_at, archived_at FROM inbox
		WHERE operator = $1 AND alert_id = $2 FOR UPDATE`, operator, id).Scan(&channel, &read, &archived)
	if err != nil {
		return stored.Found(err)
	}
	if channel != "" && !may(channel) {
		return stored.ErrNotFound
	}
	switch mark {
	case MarkRead:
		read = stored.Earliest(read, w.now)
	case MarkUnread:
		read, archived = 0, 0
	case MarkArchived:
		archived = stored.Earliest(archived, w.now)
	}
	w.tx.Wake(TopicInbox(operator))
	return w.tx.Queue(`UPDATE inbox SET read_at = $3, archived_at = $4 WHERE operator = $1 AND alert_id = $2`,
		operator, id, read, archived)
}
