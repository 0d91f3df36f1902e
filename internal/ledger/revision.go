package ledger

import (
	"chatgateway/channels"
	"chatgateway/internal/ledger/stored"
	"chatgateway/sqlstore"
)

// Revisions are the edits and deletions that a platform reports of a conversation's messages.
type Revisions struct{ *Conversation }

// Revisions returns the conversation's [Revisions].
func (c *Conversation) Revisions() Revisions { return Revisions{c} }

// Any reports whether a message has been edited or deleted.
func (c Revisions) Any() bool { return c.work.Revised }

// LatestText is SQL for the text of an entry named e, after its edits. A deleted message has none.
const LatestText = `COALESCE((SELECT r.text FROM entries r WHERE r.conversation_id = e.conversation_id
	AND r.of_seq = e.seq AND r.of_seq > 0 ORDER BY r.seq DESC LIMIT 1), e.text)`

// LatestRevision returns the last edit or deletion of the message at seq, or nil.
func LatestRevision(tx *sqlstore.Tx, id stored.ConversationID, seq int64) (*Entry, error) {
	var latest int64
	err := tx.QueryRow(`SELECT COALESCE(MAX(seq), 0) FROM entries
		WHERE conversation_id = $1 AND of_seq = $2 AND of_seq > 0`, id, seq).Scan(&latest)
	if err != nil || latest == 0 {
		return nil, err
	}
	e, err := ReadEntry(tx, id, latest)
	return &e.Entry, err
}

// Pointless says why an edit or deletion of the message at seq would change nothing, if it would not.
func (c Revisions) Pointless(ev *channels.Event, seq int64) (why string, err error) {
	current, err := LatestRevision(c.tx.sql, c.ID, seq)
	if err != nil {
		return "", err
	}
	if current == nil {
		original, err := c.entry(seq)
		if err != nil {
			return "", err
		}
		current = &original.Entry
	}
	switch {
	case current.Kind == EntryDeletion:
		return "the message has been deleted", nil
	case ev.Action == channels.Delete:
		return "", nil
	case current.Facts.Erased: // an edit, or a catch-up, would bring the words back
		return "the message has been erased", nil
	case current.Text == ev.Text:
		return "the text is unchanged", nil
	case !ev.At.IsZero() && ev.At.Before(current.Facts.EditedAt):
		return "a later edit is on record", nil
	}
	return "", nil
}

// Append records an edit or deletion of the message at seq. An edit that calls on the agent
// asks for an answer, unless the message has asked already.
func (c Revisions) Append(ev Arrival, by channels.Author, seq int64) (*Entry, error) {
	c.work.Revised = true
	e := &Entry{Kind: EntryDeletion, Author: by, Facts: Facts{Of: seq}, receipt: ev.Receipt}
	if ev.Action == channels.Delete {
		return e, c.append(e)
	}
	e.Kind, e.Text, e.Facts.EditedAt = EntryEdit, ev.Text, ev.At.UTC()
	if ev.Aside != "" || by.Role != channels.RoleParty {
		return e, c.append(e)
	}
	err := c.tx.sql.QueryRow(`SELECT role = 'party' AND NOT asks AND NOT EXISTS (SELECT 1 FROM entries
			WHERE conversation_id = $1 AND of_seq = $2 AND of_seq > 0 AND asks)
		FROM entries WHERE conversation_id = $1 AND seq = $2`, c.ID, seq).Scan(&e.Facts.CallsAgent)
	if err != nil {
		return nil, err
	}
	if !e.Facts.CallsAgent {
		return e, c.append(e)
	}
	e.place, e.route = ev.Place, ev.Route
	return e, c.Inbound().ask(e, ev.Event)
}
