package ledger

import (
	"chatgateway/internal/ledger/stored"
	"chatgateway/sqlstore"
)

// EntryID names an entry. The zero value is none.
type EntryID struct {
	Conversation stored.ConversationID
	Seq          int64
}

// EntryOf returns the entry that a channel's platform knows by a message id.
func (tx *Tx) EntryOf(channel, messageID string) (found EntryID, err error) {
	key := stored.Key(channel, messageID)
	if _, known := tx.ahead.messages[string(key)]; !known {
		err = tx.readMessageIDs([][]byte{key})
	}
	return tx.ahead.messages[string(key)], err
}

func (tx *Tx) readMessageIDs(keys [][]byte) error {
	for _, key := range keys {
		put(&tx.ahead.messages, string(key), EntryID{})
	}
	return sqlstore.EachOf(tx.sql, keys, func(row sqlstore.Row) error {
		var key []byte
		var found EntryID
		err := row.Scan(&key, &found.Conversation, &found.Seq)
		tx.ahead.messages[string(key)] = found
		return err
	}, `SELECT key, conversation_id, seq FROM message_ids WHERE key = $1`)
}

// NoteMessageID has an entry found by a platform's id, if it has one. An id that is taken stays with its first entry.
func (tx *Tx) NoteMessageID(channel, messageID string, entry EntryID) error {
	if messageID == "" {
		return nil
	}
	key := stored.Key(channel, messageID)
	delete(tx.ahead.messages, string(key))
	return tx.sql.Queue(`INSERT INTO message_ids (key, conversation_id, seq) VALUES ($1, $2, $3)
		ON CONFLICT (key) DO NOTHING`, key, entry.Conversation, entry.Seq)
}
