package search

import (
	"context"
	"time"

	"chatgateway/internal/ledger/stored"
	"chatgateway/sqlstore"
)

const (
	// purgeEvery spaces the rewriting of the whole index.
	purgeEvery = 24 * time.Hour
	// purgePages is how much of it one transaction rewrites.
	purgePages = 100
)

// Reset empties what is derived from the record. No gateway may be running.
func Reset(tx *sqlstore.Tx, shared bool) error {
	words := `INSERT INTO search_words (search_words) VALUES ('delete-all')`
	if shared {
		words = `DELETE FROM search_words`
	}
	for _, statement := range []string{
		words, `DELETE FROM summaries`, `DELETE FROM search_mark`, `INSERT INTO search_mark (at) VALUES (0)`,
		`UPDATE daily_counts SET conversations = gone, agent_alone = gone_alone`,
	} {
		if _, err := tx.Exec(statement); err != nil {
			return err
		}
	}
	return nil
}

// Fill indexes everything that is new, at full speed. report hears how many conversations each step took.
func Fill(ctx context.Context, db *sqlstore.DB, report func(conversations int64)) error {
	return (&pass{db: db, report: report}).run(ctx, 0)
}

// purge rewrites SQLite's index, which until then only marks forgotten words as gone.
func (p *pass) purge(ctx context.Context) error {
	var gone int64
	var due bool
	err := p.db.Read(ctx, func(tx *sqlstore.Tx) error {
		return tx.QueryRow(`SELECT g.n + erased, g.n + erased <> purged AND purged_at <= $1
			AND NOT EXISTS (SELECT 1 FROM forgotten WHERE conversation_id > 0)
			FROM search_mark, (SELECT CAST(COALESCE(SUM(gone), 0) AS BIGINT) AS n FROM daily_counts) g`,
			stored.TimeOf(tx.Now().Add(-purgeEvery))).Scan(&gone, &due)
	})
	if err != nil || !due || p.db.Shared() {
		return err
	}
	// A negative size begins a merge of everything, and a positive one goes on with it.
	for pages, more := -purgePages, true; more; pages = purgePages {
		began := time.Now()
		err := p.db.Write(ctx, func(tx *sqlstore.Tx) (err error) {
			more, err = merge(tx, pages)
			if err != nil || more {
				return err
			}
			_, err = tx.Exec(`UPDATE search_mark SET purged = $1, purged_at = $2`, gone, stored.TimeOf(tx.Now()))
			return err
		})
		if err != nil {
			return err
		}
		if err := p.rest(ctx, time.Since(began)); err != nil {
			return err
		}
	}
	return nil
}

// merge reports whether there was anything to do, which shows only in the count of changed rows.
func merge(tx *sqlstore.Tx, pages int) (worked bool, err error) {
	var before int64
	if err := tx.QueryRow(`SELECT total_changes()`).Scan(&before); err != nil {
		return false, err
	}
	if _, err := tx.Exec(`INSERT INTO search_words (search_words, rank) VALUES ('merge', $1)`, pages); err != nil {
		return false, err
	}
	err = tx.QueryRow(`SELECT total_changes() - $1 >= 2`, before).Scan(&worked)
	return worked, err
}
