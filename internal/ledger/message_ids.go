package ledger

import (
	"chatgateway/internal/ledger/stored"
)

// EntryID names an entry. The zero value is none.
type EntryID struct {
	Conversation stored.ConversationID
	Seq          int64
}

// EntryOf returns the entry that a channel's platform knows by a message id.
func (tx *Tx) EntryOf(channel, messageID string) (found EntryID, err error) {
	err = tx.sql.QueryRow(`SELECT conversation_id, seq FROM message_ids WHERE key = $1`, stored.Key(channel, messageID)).
		Scan(&found.Conversation, &found.Seq)
	return found, stored.Optional(err)
}

// NoteMessageID has an entry found by a platform's id, if it has one. An id that is taken stays with its first entry.
func (tx *Tx) NoteMessageID(channel, messageID string, entry EntryID) error {
	if messageID == "" {
		return nil
	}
	_, err := tx.sql.Exec(`INSERT INTO message_ids (key, conversation_id, seq) VALUES ($1, $2, $3)
		ON CONFLICT (key) DO NOTHING`, stored.Key(channel, messageID), entry.Conversation, entry.Seq)
	return err
}
