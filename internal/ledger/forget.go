package ledger

import (
	"context"
	"errors"
	"fmt"

	"chatgateway/internal/ledger/stored"
	"chatgateway/sqlstore"
)

// One transaction erases this much of a forgotten conversation, so that other writes need not wait for it all.
const (
	eraseRows  = 200
	eraseBytes = 2 << 20
)

// Forget removes the conversation for every reader, and ends its work. Its receipts stay
// for a while, so that a replay is still a duplicate, and its bans stay for good.
// What a long one leaves behind is for [Ledger.EraseForgotten].
func (c *Conversation) Forget() error {
	if c.work.Turn != 0 {
		c.tx.sql.Wake(TopicCancelled(c.work.Turn))
	}
	c.backlog().markHandled()
	c.forgotten, c.changed = true, true
	err := firstError(c.recovery().endStall(), c.forgetAlerts, c.forgetContacts, c.forgetSummary, c.unlinkThreads)
	for _, statement := range []string{
		`DELETE FROM deliveries WHERE conversation_id = $1 AND state <> 'sent' AND state <> 'recorded'`,
		`DELETE FROM turns WHERE conversation_id = $1 AND state <> 'done' AND state <> 'cancelled'`,
		`DELETE FROM held_messages WHERE conversation_id = $1`,
		`DELETE FROM gaps WHERE conversation_id = $1`,
		`DELETE FROM tags WHERE conversation_id = $1`,
		`DELETE FROM ratings WHERE conversation_id = $1`,
		`DELETE FROM presence WHERE conversation_id = $1`,
		`DELETE FROM refs WHERE conversation_id = $1`,
		`DELETE FROM conversation_details WHERE conversation_id = $1`,
		`DELETE FROM conversations WHERE id = $1`,
	} {
		if err == nil {
			err = c.tx.sql.Queue(statement, c.ID)
		}
	}
	if err == nil {
		err = c.tx.sql.Queue(`INSERT INTO forgotten (conversation_id, channel) VALUES ($1, $2)`, c.ID, c.Channel)
	}
	return firstError(err, func() error { return c.tx.erase(c.ID, c.Channel) })
}

// EraseForgotten deletes what forgotten conversations have left, a little in each transaction.
func (l *Ledger) EraseForgotten(ctx context.Context) error {
	for {
		err := l.Write(ctx, func(tx *Tx) error {
			var id stored.ConversationID
			var channel string
			err := tx.sql.QueryRow(`SELECT conversation_id, channel FROM forgotten WHERE conversation_id > 0
				ORDER BY conversation_id LIMIT 1 FOR UPDATE`).Scan(&id, &channel)
			return firstError(stored.Found(err), func() error { return tx.erase(id, channel) })
		})
		if errors.Is(err, stored.ErrNotFound) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// remains are a forgotten conversation's rows in one table.
type remains struct {
	// key orders them, and size is the SQL for one's bytes.
	table, key, size string
	// release, if set, deals with what hangs on the rows up to the last key.
	release func(last int64) error
}

// erase takes one step, and strikes the conversation off the list if nothing is left.
func (tx *Tx) erase(id stored.ConversationID, channel string) error {
	for _, r := range []remains{
		{"deliveries", "seq", "0", nil},
		{"turns", "id", "0", nil},
		{"message_ids", "seq", "0", nil},
		{"files", "id", "COALESCE(LENGTH(data), 0)", func(last int64) error { return tx.dropFileBlobs(id, last) }},
		{"entries", "seq", "OCTET_LENGTH(text) + OCTET_LENGTH(facts)",
			func(last int64) error { return tx.eraseTraces(id, channel, last) }},
	} {
		more, err := r.deleteSome(tx.sql, id)
		if err != nil {
			return fmt.Errorf("erase the %s of %s: %w", r.table, id, err)
		}
		if more {
			return nil
		}
	}
	return tx.sql.Queue(`DELETE FROM forgotten WHERE conversation_id = $1`, id)
}

func (r remains) deleteSome(tx *sqlstore.Tx, id stored.ConversationID) (more bool, err error) {
	last, more, err := r.next(tx, id)
	if err != nil {
		return false, err
	}
	if r.release != nil {
		if err := r.release(last); err != nil {
			return false, err
		}
	}
	err = tx.Queue(`DELETE FROM `+r.table+` WHERE conversation_id = $1 AND `+r.key+` <= $2`, id, last)
	return more, err
}

// next returns the key of the last row that one step takes, and whether that filled the step.
func (r remains) next(tx *sqlstore.Tx, id stored.ConversationID) (last int64, full bool, err error) {
	var rows, bytes int64
	err = tx.Each(func(row sqlstore.Row) error {
		if full {
			return nil
		}
		var size int64
		err := row.Scan(&last, &size)
		rows, bytes = rows+1, bytes+size
		full = rows == eraseRows || bytes >= eraseBytes
		return err
	}, `SELECT `+r.key+`, `+r.size+` FROM `+r.table+` WHERE conversation_id = $1 ORDER BY `+r.key+` LIMIT $2`,
		id, eraseRows)
	return last, full, err
}

// eraseTraces lets the receipts of the entries up to seq expire, and takes those out of the text index.
func (tx *Tx) eraseTraces(id stored.ConversationID, channel string, seq int64) error {
	err := tx.sql.Queue(`UPDATE receipts SET expires_at = at + $4 WHERE channel = $1
		AND number IN (SELECT receipt FROM entries WHERE conversation_id = $2 AND seq <= $3 AND receipt > 0)`,
		channel, id, seq, ReceiptLife(tx.ledger.Policy(channel)).Microseconds())
	if err == nil {
		err = tx.sql.Queue(`DELETE FROM search_words WHERE rowid >= $1 AND rowid <= $2`,
			SearchRow(id, 0), SearchRow(id, seq))
	}
	return err
}

// forgetSummary takes the conversation out of the figures. The daily counts keep it, as gone.
func (c *Conversation) forgetSummary() error {
	var alone int64
	err := c.tx.sql.QueryRow(`SELECT CASE WHEN replied_at > 0 AND NOT needed_person THEN 1 ELSE 0 END
		FROM summaries WHERE conversation_id = $1`, c.ID).Scan(&alone)
	if err != nil {
		return stored.Optional(err)
	}
	if err := c.tx.sql.Queue(`DELETE FROM summaries WHERE conversation_id = $1`, c.ID); err != nil {
		return err
	}
	return c.tx.sql.Queue(`UPDATE daily_counts SET gone = gone + 1, gone_alone = gone_alone + $3
		WHERE channel = $1 AND day = $2`,
		c.Channel, c.CreatedAt.Day(), alone)
}
