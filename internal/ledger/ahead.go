package ledger

import (
	"cmp"

	"chatgateway/internal/ledger/stored"
	"chatgateway/sqlstore"
)

// readAhead holds rows that a transaction has read for a whole batch of work, in a statement for each kind.
// Whatever is not here is read when it is needed, so the rules are the same with it and without.
type readAhead struct {
	// conversations are locked. [Tx.Lock] takes them.
	conversations map[stored.ConversationID]*Conversation
	// keys has 0 for a key that names no conversation, which the channel's lock keeps true.
	keys map[channelKey]stored.ConversationID
	// messages is by the key of a platform's id.
	messages map[string]EntryID
	// turns and deliveries are taken by their first reader, who may change them.
	turns      map[stored.TurnID]*Turn
	deliveries map[stored.DeliveryID]*Delivery

	// size is the batch's. ids are those drawn for each table, that many at a time, and not used yet.
	size int
	ids  map[string][]int64
}

type channelKey struct{ channel, key string }

func put[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}

func take[K comparable, V any](m map[K]*V, key K) *V {
	value := m[key]
	delete(m, key)
	return value
}

// turnOwner returns the conversation of a turn that was read ahead, or 0.
func (a *readAhead) turnOwner(id int64) stored.ConversationID {
	return cmp.Or(a.turns[stored.TurnID(id)], &Turn{}).ConversationID
}

func (a *readAhead) deliveryOwner(id int64) stored.ConversationID {
	return cmp.Or(a.deliveries[stored.DeliveryID(id)], &Delivery{}).ConversationID
}

// nextID returns the id for a new row.
func (tx *Tx) nextID(table string) (id int64, err error) {
	ids := tx.ahead.ids[table]
	if len(ids) == 0 {
		ids, err = tx.sql.NextIDs(table, cmp.Or(tx.ahead.size, 1))
		if err != nil {
			return 0, err
		}
	}
	put(&tx.ahead.ids, table, ids[1:])
	return ids[0], nil
}

// ExpectRows says how many pieces of work the transaction has, each of which may add a row to a table.
func (tx *Tx) ExpectRows(n int) { tx.ahead.size = n }

// keepLocked takes a row of [ConversationColumns] that was read under its lock.
func (tx *Tx) keepLocked(row sqlstore.Row) error {
	c, err := ScanConversation(row)
	if err == nil {
		put(&tx.ahead.conversations, c.ID, c)
		put(&tx.ahead.keys, channelKey{c.Channel, c.Key}, c.ID)
	}
	return err
}

// lockNamed is PostgreSQL's for locking, in order of id, the conversations with any of some keys or refs.
const lockNamed = `SELECT locked.* FROM (
		SELECT (SELECT id FROM conversations WHERE key = k AND channel = $1) AS id FROM unnest((SELECT $2::text[])) k
		UNION SELECT (SELECT conversation_id FROM refs WHERE key = r) FROM unnest((SELECT $3::bytea[])) r
		ORDER BY id
	) named, LATERAL (SELECT ` + ConversationColumns + ` FROM conversations c WHERE c.id = named.id FOR UPDATE) locked`

// Expected is what a batch of a channel's events will ask about.
type Expected struct{ Keys, Refs, MessageIDs []string }

// ReadAhead returns the tasks for [sqlstore.Tx.Together] that lock a batch's conversations, before any tally is
// locked, and read what it needs of the ledger. They must follow the channel's lock, on a shared database.
func (tx *Tx) ReadAhead(channel string, e Expected) []func() error {
	for _, key := range e.Keys {
		put(&tx.ahead.keys, channelKey{channel, key}, 0)
	}
	lock := func() error { return tx.sql.Each(tx.keepLocked, lockNamed, channel, e.Keys, keysOf(channel, e.Refs)) }
	messages := func() error { return tx.readMessageIDs(keysOf(channel, e.MessageIDs)) }
	waiting := func() error {
		_, err := tx.Waiting(channel)
		return err
	}
	return []func() error{lock, messages, waiting}
}

func keysOf(channel string, names []string) [][]byte {
	keys := make([][]byte, len(names))
	for i, name := range names {
		keys[i] = stored.Key(channel, name)
	}
	return keys
}

// noOtherOpen is SQL for whether a conversation has no open delivery but the one named.
func noOtherOpen(conversation, delivery string) string {
	return `(SELECT o.id FROM deliveries o WHERE o.conversation_id = ` + conversation + `
		AND o.state IN ('draft', 'pending', 'sending') AND o.id <> ` + delivery + ` LIMIT 1) IS NULL`
}

// readTurnsAhead reads turns, and keeps those whose conversations are locked.
func (tx *Tx) readTurnsAhead(ids []int64) error {
	return sqlstore.EachOf(tx.sql, ids, func(row sqlstore.Row) error {
		var noneOpen bool
		t, err := ScanTurn(followedBy(row, &noneOpen))
		if err != nil {
			return err
		}
		if c := tx.held(t.ConversationID); c != nil {
			put(&tx.ahead.turns, t.ID, t)
			c.line = line{known: noneOpen}
		}
		return nil
	}, `SELECT `+TurnColumns+`, `+noOtherOpen("t.conversation_id", "0")+` FROM turns t WHERE t.id = $1`)
}

// readDeliveriesAhead is readTurnsAhead for deliveries.
func (tx *Tx) readDeliveriesAhead(ids []int64) error {
	return sqlstore.EachOf(tx.sql, ids, func(row sqlstore.Row) error {
		var alone bool
		d, err := ScanDelivery(followedBy(row, &alone))
		if err != nil {
			return err
		}
		if c := tx.held(d.ConversationID); c != nil {
			put(&tx.ahead.deliveries, d.ID, d)
			c.line = line{known: alone, only: d.ID}
		}
		return nil
	}, `SELECT `+DeliveryColumns+`, `+noOtherOpen("d.conversation_id", "d.id")+` FROM deliveries d WHERE d.id = $1`)
}

// followedBy returns a row that reads its last columns into more.
func followedBy(row sqlstore.Row, more ...any) sqlstore.Row {
	return scanFunc(func(dest ...any) error { return row.Scan(append(dest, more...)...) })
}

// held returns a conversation if the transaction has its lock.
func (tx *Tx) held(id stored.ConversationID) *Conversation {
	return cmp.Or(tx.conversations[id], tx.ahead.conversations[id])
}

// line, if known, says that a conversation has no open delivery but only, which may be 0.
type line struct {
	known bool
	only  stored.DeliveryID
}

// othersInLine returns the first of the open deliveries to the same target that meet a condition, if there is one.
func (d *Delivery) othersInLine(condition string) ([]*Delivery, error) {
	if l := d.Conversation.line; l.known && l.only == d.ID {
		return nil, nil
	}
	return d.Conversation.deliveries(isOpen+` AND d.target = $2 AND `+condition+` LIMIT 1`, d.Target)
}
