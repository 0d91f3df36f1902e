package ledger

import (
	"time"

	"chatgateway/internal/ledger/stored"
	"chatgateway/sqlstore"
)

// Lock returns the handle of a conversation, or [stored.ErrNotFound].
// A transaction that locks several must do so in order of id.
func (tx *Tx) Lock(id stored.ConversationID) (*Conversation, error) {
	if c := tx.conversations[id]; c != nil {
		return c, nil
	}
	if c := take(tx.ahead.conversations, id); c != nil {
		return tx.adopt(c)
	}
	clear(tx.ahead.ids) // a conversation's rows rise by id, so theirs are drawn under its lock
	row := tx.sql.QueryRow(`SELECT `+ConversationColumns+` FROM conversations c WHERE c.id = $1 FOR UPDATE`, int64(id))
	c, err := ScanConversation(row)
	if err != nil {
		return nil, err
	}
	return tx.adopt(c)
}

// lockOwner locks the conversation of a table's row. owner is 0 unless that is known.
func (tx *Tx) lockOwner(table string, id int64, owner stored.ConversationID) (*Conversation, error) {
	if owner == 0 {
		if err := tx.sql.QueryRow(`SELECT conversation_id FROM `+table+` WHERE id = $1`, id).Scan(&owner); err != nil {
			return nil, stored.Found(err)
		}
	}
	return tx.Lock(owner)
}

// lockUnlessBusy locks the conversations that a query yields beside the id of a piece
// of their work. The query must skip those that are locked already.
func (tx *Tx) lockUnlessBusy(query string, args ...any) ([]lockedWork, error) {
	clear(tx.ahead.ids)
	found, err := sqlstore.Query(tx.sql, func(row sqlstore.Row) (w lockedWork, err error) {
		w.conversation, err = ScanConversation(row, &w.id)
		return w, err
	}, query, args...)
	for i, w := range found {
		c, err := tx.adopt(w.conversation)
		if err != nil {
			return nil, err
		}
		found[i].conversation = c
	}
	return found, err
}

type lockedWork struct {
	conversation *Conversation
	id           int64
}

func idsOf(found []lockedWork) []int64 {
	ids := make([]int64, len(found))
	for i, w := range found {
		ids[i] = w.id
	}
	return ids
}

func (tx *Tx) adopt(c *Conversation) (*Conversation, error) {
	if known := tx.conversations[c.ID]; known != nil {
		return known, nil
	}
	c.tx, c.Policy = tx, tx.ledger.Policy(c.Channel)
	tx.conversations[c.ID] = c
	tx.locked = append(tx.locked, c)
	if c.damaged {
		return c, c.repair()
	}
	return c, nil
}

// LockChannel takes a channel's intake lock. It comes before any conversation's.
func (tx *Tx) LockChannel(channel string) (waited time.Duration, err error) {
	tx.holdsChannel = true
	return tx.sql.LockAndTime("intake/" + channel)
}
