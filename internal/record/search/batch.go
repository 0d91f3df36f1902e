package search

import (
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"errors"
	"slices"

	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/contacts"
	"chatgateway/internal/ledger/stored"
	"chatgateway/sqlstore"
)

// A batch ends at either bound, so that it holds the writer only briefly.
const (
	batchEntries = 256
	batchBytes   = 256 << 10
)

// readAtOnce is how many conversations share their round trips, and what is left of the batch.
const readAtOnce = 16

type room struct{ entries, bytes int }

// update is what one conversation adds to the index.
type update struct {
	id            stored.ConversationID
	channel       string
	createdAt     stored.Time
	before, after summary
	passages      []passage
	// erased are the entries that erasures have changed. Their rows go, and what is left of them is among passages.
	erased    []int64
	sightings []contacts.Sighting
	// entries and bytes measure what was read; complete says that it reached the head.
	entries, bytes int
	complete       bool
}

type passage struct {
	seq   int64
	words string
}

// indexBatch indexes from the first of ids on, and returns those that are not done.
// The words are made outside the write, which checks that they are still wanted.
func indexBatch(
	ctx context.Context, db *sqlstore.DB, ids []stored.ConversationID,
) (rest []stored.ConversationID, err error) {
	var updates []update
	err = db.Read(ctx, func(tx *sqlstore.Tx) error {
		left := room{batchEntries, batchBytes}
		for len(ids) > 0 && len(rest) == 0 && left.entries > 0 && left.bytes > 0 {
			group := ids[:min(len(ids), readAtOnce, left.entries)]
			read, err := readUpdates(tx, group, room{left.entries / len(group), left.bytes / len(group)})
			if err != nil {
				return err
			}
			for _, u := range read {
				left = room{left.entries - max(u.entries, 1), left.bytes - u.bytes}
				if !u.complete {
					rest = append(rest, u.id)
				}
			}
			updates, ids = append(updates, read...), ids[len(group):]
		}
		return nil
	})
	ids = append(rest, ids...)
	if err != nil {
		return nil, err
	}
	// This is the lock order, and the order in which FTS5 takes rows fastest.
	slices.SortFunc(updates, func(a, b update) int { return cmp.Compare(a.id, b.id) })
	var raced []stored.ConversationID
	err = db.Write(ctx, func(tx *sqlstore.Tx) (err error) {
		raced, err = store(tx, updates)
		return err
	})
	raced = slices.DeleteFunc(raced, func(id stored.ConversationID) bool { return slices.Contains(ids, id) })
	return append(raced, ids...), err
}

// readUpdates leaves out the conversations that are gone.
func readUpdates(tx *sqlstore.Tx, ids []stored.ConversationID, each room) ([]update, error) {
	updates, err := sqlstore.AllTogether(tx, ids, func(id stored.ConversationID) (update, error) {
		u, err := readUpdate(tx, id, each)
		if errors.Is(err, sql.ErrNoRows) {
			return update{}, nil
		}
		return u, err
	})
	return slices.DeleteFunc(updates, func(u update) bool { return u.id == 0 }), err
}

func readUpdate(tx *sqlstore.Tx, id stored.ConversationID, most room) (u update, err error) {
	var head int64
	var partyID string
	err = tx.QueryRow(`SELECT id, channel, created_at, head_seq, party_id FROM conversations WHERE id = $1`, id).
		Scan(&u.id, &u.channel, &u.createdAt, &head, &partyID)
	if err != nil {
		return u, err
	}
	heading, err := ReadHeading(tx, id)
	if err != nil {
		return u, err
	}
	u.before, err = readSummary(tx, id)
	if err != nil {
		return u, err
	}
	var sent replies
	if u.before.repliedAt == 0 {
		sent, err = readReplies(tx, id)
		if err != nil {
			return u, err
		}
	}
	u.after = u.before
	u.after.heading = stored.Key(heading)
	if !bytes.Equal(u.after.heading, u.before.heading) {
		u.passages = append(u.passages, passage{0, indexed(heading)})
	}
	last := min(head, u.before.seq+int64(most.entries))
	partyChanged := !bytes.Equal(u.after.heading, u.before.heading)
	err = ledger.EachEntry(tx, id, u.before.seq, last, func(e *ledger.StoredEntry) error {
		partyChanged = partyChanged || e.Facts.Action == ledger.ActionEmail
		u.seeGuest(e, partyID)
		u.after.observe(e, sent)
		u.entries, u.bytes = u.entries+1, u.bytes+len(e.Text)
		if words := wordsOf(e, partyID); words != "" {
			u.passages = append(u.passages, passage{e.Seq, words})
		}
		for _, changed := range e.Facts.Remains {
			if changed.Seq <= u.before.seq {
				u.erased = append(u.erased, changed.Seq)
			}
		}
		if u.bytes >= most.bytes {
			last = e.Seq
			return errBatchFull
		}
		return nil
	})
	if errors.Is(err, errBatchFull) {
		err = nil
	}
	if err == nil {
		err = u.rereadErased(tx, partyID)
	}
	if err == nil && partyChanged {
		err = u.seeParty(tx)
	}
	u.after.seq, u.complete = last, last == head
	u.after.observeArrivals(sent)
	return u, err
}

func (u *update) rereadErased(tx *sqlstore.Tx, partyID string) error {
	slices.Sort(u.erased)
	u.erased = slices.Compact(u.erased)
	for _, seq := range u.erased {
		e, err := ledger.ReadEntry(tx, u.id, seq)
		if err != nil {
			return err
		}
		if words := wordsOf(e, partyID); words != "" {
			u.passages = append(u.passages, passage{seq, words})
		}
	}
	return nil
}

var errBatchFull = errors.New("the batch is full")

// store returns the conversations that another pass moved on since they were read.
func store(tx *sqlstore.Tx, updates []update) (raced []stored.ConversationID, err error) {
	// The lock keeps a conversation that is being forgotten from coming back into the index.
	ids, present := make([]int64, len(updates)), map[stored.ConversationID]bool{}
	for i, u := range updates {
		ids[i] = int64(u.id)
	}
	err = sqlstore.EachOf(tx, ids, func(row sqlstore.Row) error {
		id, err := sqlstore.Column[stored.ConversationID](row)
		present[id] = true
		return err
	}, `SELECT id FROM conversations WHERE id = $1 FOR UPDATE`)
	if err != nil {
		return nil, err
	}
	updates = slices.DeleteFunc(slices.Clone(updates), func(u update) bool { return !present[u.id] })
	saved, err := sqlstore.AllTogether(tx, updates, func(u update) (bool, error) { return u.saveSummary(tx) })
	if err != nil {
		return nil, err
	}
	counts := dailyCounts{}
	var sightings []contacts.Sighting
	for i, u := range updates {
		if !saved[i] {
			raced = append(raced, u.id)
			continue
		}
		if err := u.savePassages(tx); err != nil {
			return nil, err
		}
		counts.add(u)
		sightings = append(sightings, u.sightings...)
	}
	if err := contacts.Note(tx, sightings); err != nil {
		return nil, err
	}
	return raced, counts.save(tx)
}

func (u update) savePassages(tx *sqlstore.Tx) error {
	for _, seq := range u.erased {
		if err := tx.Queue(`DELETE FROM search_words WHERE rowid = $1`, ledger.SearchRow(u.id, seq)); err != nil {
			return err
		}
		if err := tx.Queue(`UPDATE search_mark SET erased = erased + 1`); err != nil {
			return err
		}
	}
	for _, p := range u.passages {
		row := ledger.SearchRow(u.id, p.seq)
		if p.seq == 0 && u.before.known() {
			if err := tx.Queue(`DELETE FROM search_words WHERE rowid = $1`, row); err != nil {
				return err
			}
		}
		if err := tx.Queue(`INSERT INTO search_words (rowid, words) VALUES ($1, $2)`, row, p.words); err != nil {
			return err
		}
	}
	return nil
}
