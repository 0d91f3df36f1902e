package ledger

import (
	"cmp"
	"strconv"

	"chatgateway/internal/ledger/stored"
	"chatgateway/sqlstore"
)

// Find returns the conversation that has key, or else the first of refs that is
// known. Without one it returns nil. The result is locked only if the database
// has no other writers; otherwise pass its ID to [Tx.Lock].
func (tx *Tx) Find(channel, key string, refs []string) (*Conversation, error) {
	id, known := tx.ahead.keys[channelKey{channel, key}]
	if id != 0 {
		return tx.Lock(id)
	}
	var found *Conversation
	keepFirst := func(row sqlstore.Row) error {
		c, err := ScanConversation(row)
		found = cmp.Or(found, c)
		return err
	}
	var err error
	if !known {
		err = tx.sql.Each(keepFirst, `SELECT `+ConversationColumns+` FROM conversations c
			WHERE c.channel = $1 AND c.key = $2`, channel, key)
	}
	if err == nil && found == nil {
		err = sqlstore.EachOf(tx.sql, keysOf(channel, refs), keepFirst, `SELECT `+ConversationColumns+`
			FROM refs r JOIN conversations c ON c.id = r.conversation_id WHERE r.key = $1`)
	}
	if err != nil || found == nil || tx.ledger.DB.Shared() {
		return found, err
	}
	return tx.adopt(found)
}

// Name lets later events of a channel find the conversation by these refs. A ref that is
// taken stays with its first conversation.
func (c *Conversation) Name(channel string, refs []string) error {
	return c.tx.Name(channel, c.ID, refs)
}

// Name is [Conversation.Name] for a caller who holds only the channel's intake lock.
func (tx *Tx) Name(channel string, id stored.ConversationID, refs []string) error {
	for _, ref := range refs {
		err := tx.sql.Queue(`INSERT INTO refs (key, conversation_id) VALUES ($1, $2) ON CONFLICT (key) DO NOTHING`,
			stored.Key(channel, ref), id)
		if err != nil {
			return err
		}
	}
	return nil
}

// maxSharers bounds the older conversations that are remembered under one ref.
const maxSharers = 8

// laterRef returns the ref of the nth conversation that came too late for ref itself.
func laterRef(ref string, n int) string {
	if n == 0 {
		return ref
	}
	return ref + "\x00" + strconv.Itoa(n)
}

// NameOlder gives an older conversation a ref. If another has it, events do not find this
// one, but those that name the ref in Beside still see who holds it.
func (tx *Tx) NameOlder(channel string, id stored.ConversationID, ref string) error {
	for n := range maxSharers {
		name := laterRef(ref, n)
		if err := tx.Name(channel, id, []string{name}); err != nil {
			return err
		}
		var named stored.ConversationID
		err := tx.sql.QueryRow(`SELECT conversation_id FROM refs WHERE key = $1`, stored.Key(channel, name)).Scan(&named)
		if err != nil || named == id {
			return err
		}
	}
	return nil
}

// findAll returns the conversation with this key or ref, and the older ones that wanted the ref too.
func (tx *Tx) findAll(channel, name string) (all []*Conversation, err error) {
	for n := range maxSharers {
		c, err := tx.Find(channel, name, []string{laterRef(name, n)})
		if err != nil || c == nil {
			return all, err
		}
		all = append(all, c)
		if c.Key == name {
			break
		}
	}
	return all, nil
}
