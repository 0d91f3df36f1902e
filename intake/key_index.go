package intake

import (
	"bytes"

	"chatgateway/internal/ledger/stored"
	"chatgateway/sqlstore"
)

// moveEvery is how many of a channel's receipts pass between two moves. Each takes one of 256 slices of all
// channels' keys, so a key waits for up to 51,200 receipts.
const moveEvery = 200

// keyIndex leads from an event's keys to the number of its receipt.
//
// Keys are hashes, so in a large table each new one changes a page of its own. On SQLite they therefore gather
// in the small recent_keys, and move to event_keys a slice at a time, when neighbours can share a page.
// PostgreSQL logs rows rather than pages and has several writers, so it puts them in event_keys at once.
// Both read both tables, since a store can be copied from one engine to the other.
type keyIndex struct {
	sql     *sqlstore.Tx
	gathers bool
}

// find returns the latest receipt under each key that has one.
func (x keyIndex) find(keys [][]byte) (map[string]int64, error) {
	numbers := map[string]int64{}
	return numbers, sqlstore.EachOf(x.sql, keys, func(row sqlstore.Row) error {
		var key []byte
		var number int64
		err := row.Scan(&key, &number)
		numbers[string(key)] = max(number, numbers[string(key)])
		return err
	}, `SELECT key, receipt FROM event_keys WHERE key = $1 UNION ALL SELECT key, receipt FROM recent_keys WHERE key = $1`)
}

func (x keyIndex) put(key []byte, receipt int64) error {
	const row = ` (key, receipt) VALUES ($1, $2) ON CONFLICT (key) DO UPDATE SET receipt = excluded.receipt`
	if x.gathers {
		return x.sql.QueueRow(`INSERT INTO recent_keys`+row, key, receipt)
	}
	return x.sql.QueueRow(`INSERT INTO event_keys`+row, key, receipt)
}

// drop removes a key unless it leads to another receipt by now.
func (x keyIndex) drop(key []byte, receipt int64) error {
	if err := x.sql.Queue(`DELETE FROM recent_keys WHERE key = $1 AND receipt = $2`, key, receipt); err != nil {
		return err
	}
	return x.sql.Queue(`DELETE FROM event_keys WHERE key = $1 AND receipt = $2`, key, receipt)
}

// moveDue moves the slices that fell due as a channel's last receipt rose from one number to another.
func (x keyIndex) moveDue(from, to int64) error {
	if !x.gathers {
		return nil
	}
	for move := from / moveEvery; move < to/moveEvery; move++ {
		if err := x.moveSlice(byte(move % 256)); err != nil {
			return err
		}
	}
	return nil
}

// moveSlice moves the keys that begin with a byte.
func (x keyIndex) moveSlice(first byte) error {
	least := []byte{first}
	greatest := append([]byte{first}, bytes.Repeat([]byte{0xff}, stored.KeySize)...)
	err := x.sql.Queue(`INSERT INTO event_keys (key, receipt)
		SELECT key, receipt FROM recent_keys WHERE key BETWEEN $1 AND $2
		ON CONFLICT (key) DO UPDATE SET receipt = excluded.receipt WHERE excluded.receipt > event_keys.receipt`,
		least, greatest)
	if err != nil {
		return err
	}
	return x.sql.Queue(`DELETE FROM recent_keys WHERE key BETWEEN $1 AND $2`, least, greatest)
}
