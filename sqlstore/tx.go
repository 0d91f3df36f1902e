package sqlstore

import (
	"cmp"
	"database/sql"
	"database/sql/driver"
	"time"

	"chatgateway/internal/lib/panics"
)

// session is a connection inside a transaction.
type session interface {
	exec(query string, args []any) (driver.Result, error)
	query(query string, args []any) (rows, error)
	// queue may put the statement off, but not past a later one.
	queue(query string, args []any) error
}

type rows interface {
	Row
	Next() bool
	Err() error
	Close() error
}

// Tx is a transaction. It is valid only inside the function that was given it.
type Tx struct {
	session session
	// On PostgreSQL, pipeline is the session and knows the time. On SQLite it is nil.
	pipeline *pipeline
	now      time.Time
	topics   []string
	samples  []Sample
	wrote    bool
	// failed is the first SQL error. It dooms the transaction even if the caller drops it.
	failed error

	// A guarded handle has these, and leaves all of the above but session, pipeline and now to the other.
	unguarded *Tx
	guard     func(statement string) error
}

// Row is one row of a result. It scans into integers, floats, booleans, strings,
// byte slices, types defined on those, and any [sql.Scanner].
type Row interface {
	Scan(dest ...any) error
}

// Guarded returns a handle on the same transaction whose every statement must pass guard.
// One that does not dooms the transaction.
func (tx *Tx) Guarded(guard func(statement string) error) *Tx {
	return &Tx{session: tx.session, pipeline: tx.pipeline, now: tx.now, unguarded: tx, guard: guard}
}

// owner returns the handle that holds the transaction's state.
func (tx *Tx) owner() *Tx {
	if tx.unguarded == nil {
		return tx
	}
	return tx.unguarded.owner()
}

func (tx *Tx) check(statement string) error {
	if tx.guard == nil {
		return nil
	}
	return cmp.Or(tx.fail(tx.guard(statement)), tx.unguarded.check(statement))
}

// Now returns the database's clock at the start of the transaction, in whole microseconds.
func (tx *Tx) Now() time.Time {
	if tx.pipeline != nil {
		return tx.pipeline.clock()
	}
	return tx.now
}

// Wake tells the watchers of topic once the transaction has committed.
func (tx *Tx) Wake(topic string) { tx.owner().topics = append(tx.owner().topics, topic) }

// Measure passes a sample to [Options.Observe] once the transaction has committed.
func (tx *Tx) Measure(s Sample) { tx.owner().samples = append(tx.owner().samples, s) }

// Exec runs a statement and returns how many rows it changed.
func (tx *Tx) Exec(query string, args ...any) (int64, error) {
	if err := tx.check(query); err != nil {
		return 0, err
	}
	tx.owner().wrote = true
	result, err := tx.session.exec(query, args)
	if err != nil {
		return 0, tx.fail(failedAt(query, err))
	}
	n, err := result.RowsAffected()
	return n, tx.fail(err)
}

// Insert runs a statement that ends in RETURNING id.
func (tx *Tx) Insert(query string, args ...any) (id int64, err error) {
	tx.owner().wrote = true
	err = tx.QueryRow(query, args...).Scan(&id)
	return id, err
}

// QueryRow returns the first row of a query that writes nothing.
// Its Scan returns [sql.ErrNoRows] if there is none.
func (tx *Tx) QueryRow(query string, args ...any) Row {
	return firstRow{tx, query, args}
}

type firstRow struct {
	tx    *Tx
	query string
	args  []any
}

func (r firstRow) Scan(dest ...any) error {
	found := false
	err := r.tx.each(r.query, r.args, func(row Row) (bool, error) {
		found = true
		return false, row.Scan(dest...)
	})
	if err == nil && !found {
		return sql.ErrNoRows
	}
	return err
}

// Query returns every row of a query that writes nothing. scan must not use tx.
func Query[T any](tx *Tx, scan func(Row) (T, error), query string, args ...any) ([]T, error) {
	var items []T
	err := tx.Each(func(row Row) error {
		item, err := scan(row)
		items = append(items, item)
		return err
	}, query, args...)
	if err != nil {
		return nil, err
	}
	return items, nil
}

// Each streams the rows of a query that writes nothing, until visit fails. visit must not use tx.
func (tx *Tx) Each(visit func(Row) error, query string, args ...any) error {
	return tx.each(query, args, func(row Row) (bool, error) { return true, visit(row) })
}

// Column scans a row of one column, for use with [Query].
func Column[T any](row Row) (value T, err error) {
	err = row.Scan(&value)
	return value, err
}

func (tx *Tx) each(query string, args []any, visit func(Row) (more bool, err error)) (err error) {
	if err := tx.check(query); err != nil {
		return err
	}
	rows, err := tx.session.query(query, args)
	if err != nil {
		return tx.fail(failedAt(query, err))
	}
	defer func() { err = cmp.Or(err, tx.fail(rows.Close())) }()
	for more := true; more && rows.Next(); {
		more, err = visit(rows)
		if err != nil {
			return err
		}
	}
	return tx.fail(failedAt(query, rows.Err()))
}

func (tx *Tx) fail(err error) error {
	if owner := tx.owner(); owner.failed == nil {
		owner.failed = err
	}
	return err
}

// run calls fn. A panic becomes an error, since fn may share a goroutine with others.
func (tx *Tx) run(fn func(*Tx) error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = tx.fail(panics.Error("a transaction", p))
		}
	}()
	if err := fn(tx); err != nil {
		return err
	}
	return tx.failed
}
