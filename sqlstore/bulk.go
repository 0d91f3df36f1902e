package sqlstore

import (
	"cmp"
	"strings"
)

// On PostgreSQL a statement costs far less than its round trip. These let many share one.
// On SQLite each simply runs its statements in order.

// Queue runs a statement whose result is not needed, before any later one. Its error
// may come from a later statement or from the commit. args must not change meanwhile.
func (tx *Tx) Queue(query string, args ...any) error {
	if err := tx.check(query); err != nil {
		return err
	}
	tx.owner().wrote = true
	return tx.fail(failedAt(query, tx.session.queue(query, args)))
}

// QueueRow is [Tx.Queue] for an INSERT of one row, which names its columns and has no brackets inside VALUES.
// Rows of one statement may be stored together, ahead of statements on other tables, so no two may have one
// key, none may have to wait for another transaction, and the table may have no foreign key.
func (tx *Tx) QueueRow(query string, args ...any) error {
	if tx.pipeline != nil && tx.check(query) == nil && tx.pipeline.addRow(query, args) {
		return nil
	}
	return tx.Queue(query, args...)
}

// Together runs tasks that need nothing of each other, and returns the error of the first that failed.
// Only one runs at a time, but each may give way to the next at any statement.
func (tx *Tx) Together(tasks ...func() error) error {
	if tx.pipeline != nil && len(tasks) > 1 {
		return tx.pipeline.together(tasks)
	}
	for _, task := range tasks {
		if err := task(); err != nil {
			return err
		}
	}
	return nil
}

// AllTogether is [Tx.Together] with a task for each item, and returns their results in order.
func AllTogether[Item, Result any](tx *Tx, items []Item, task func(Item) (Result, error)) ([]Result, error) {
	results, tasks := make([]Result, len(items)), make([]func() error, len(items))
	for i, item := range items {
		tasks[i] = func() (err error) {
			results[i], err = task(item)
			return err
		}
	}
	return results, tx.Together(tasks...)
}

// EachOf is [Tx.Each] once for every key, which is the query's $1. It may have eight more arguments.
func EachOf[K int64 | string | []byte](tx *Tx, keys []K, visit func(Row) error, query string, more ...any) error {
	if tx.pipeline != nil && len(keys) > 1 {
		return tx.Each(visit, forEachKey(query, arrayOf(keys[0])), append([]any{keys}, more...)...)
	}
	args := append([]any{nil}, more...)
	for _, key := range keys {
		args[0] = key
		if err := tx.Each(visit, query, args...); err != nil {
			return err
		}
	}
	return nil
}

// forEachKey makes one statement of a look-up by $1. The planner can neither see how many keys there are nor merge
// the look-up into a join, so it keeps one plan, and that uses the index also while the table is small.
func forEachKey(query, array string) string {
	query = strings.ReplaceAll(query, "$1", "sought.key")
	if !strings.Contains(query, "FOR UPDATE") {
		query += " OFFSET 0"
	}
	return `SELECT found.* FROM unnest((SELECT $1::` + array + `)) sought (key), LATERAL (` + query + `) found`
}

// NextIDs returns n rising ids for new rows of a table, so that their inserts can be queued.
// An id that has not been used by the next call, or by the commit, may be given again.
func (tx *Tx) NextIDs(table string, n int) ([]int64, error) {
	if tx.pipeline != nil {
		return Query(tx, Column[int64],
			`SELECT nextval((SELECT pg_get_serial_sequence($1, 'id')::regclass))
			FROM generate_series(1, (SELECT $2::integer))`, table, n)
	}
	last, err := Query(tx, Column[int64], `SELECT seq FROM sqlite_sequence WHERE name = $1`, table)
	ids := make([]int64, n)
	for i := range ids {
		ids[i] = cmp.Or(last...) + int64(i) + 1
	}
	return ids, err
}
