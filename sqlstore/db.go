// Package sqlstore is the gateway's database: schema, migrations, batched
// transactions, named leases, wake-ups and snapshots, on SQLite or PostgreSQL.
//
// Callers write one body of SQL for both: $1 placeholders, integer times, and
// a trailing FOR UPDATE clause, which SQLite's single writer has no need of.
//
// The tables are the gateway's own. A later release opens what an earlier one
// stored, but may migrate it to other tables.
package sqlstore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"
)

// ErrClosed is returned by a database that has been closed.
var ErrClosed = errors.New("the database is closed")

// ErrUnused is why an empty database cannot be opened with [Options.ReadOnly].
var ErrUnused = errors.New("no gateway has stored anything in it")

var errReadOnly = errors.New("the database was opened for reading only")

var errNoTurn = errors.New("the database is too busy to begin a transaction")

// Options adjust [Open]. The zero value suits a server.
type Options struct {
	// ReadOnly opens an existing database of this release's format, also while a gateway serves it.
	ReadOnly bool
	// Patient lets a transaction last as long as it likes, as a copy's must.
	// Otherwise one waits 30 s for its turn, and on PostgreSQL ends after 30 s,
	// after 5 s of saying nothing, or 5 s after its caller's context.
	Patient bool
	// Now replaces the clock: this process's on SQLite, the server's on PostgreSQL.
	Now func() time.Time
	// Log hears of migrations, and of trouble in the background.
	Log *slog.Logger
	// Observe hears each [Sample]. It must be quick, and safe for concurrent use.
	Observe func(Sample)

	// Only tests set these.
	scripts         []string
	dsn             func(url.Values)
	checkpointPages int
	limits          limits
}

// Sample is one measurement of the gateway's work.
type Sample struct {
	Name    string
	Channel string
	Outcome string
	// Value is a size or a time in seconds. A sample that only counts has none.
	Value float64
}

// DB is an open database. It is safe for concurrent use.
type DB struct {
	*opened
	// guards must pass every statement of a write.
	guards []func(statement string) error
}

// opened is what the handles of a database share.
type opened struct {
	engine  engine
	hub     *hub
	shared  bool
	secret  []byte
	observe func(Sample)
	health  health
	// localLeases has a chan struct{} for each name that [DB.Hold] was given on SQLite.
	localLeases sync.Map
}

type engine interface {
	write(ctx context.Context, fn func(*Tx) error) error
	read(ctx context.Context, fn func(*Tx) error) error
	close() error
}

// Open opens a postgres:// URL or an SQLite file, which it creates if need be,
// and brings the schema up to date.
func Open(ctx context.Context, database string, opts Options) (*DB, error) {
	if opts.Log == nil {
		opts.Log = slog.New(slog.DiscardHandler)
	}
	if opts.Observe == nil {
		opts.Observe = func(Sample) {}
	}
	if opts.scripts == nil {
		opts.scripts = releasedScripts()
	}
	opts.limits = cmp.Or(opts.limits, defaultLimits())
	if opts.Patient {
		opts.limits.turn, opts.limits.stuck = Forever, Forever
	}
	db := &DB{opened: &opened{hub: newHub(), shared: IsPostgres(database), observe: opts.Observe}}
	db.health.stuck = opts.limits.stuck
	var err error
	if db.shared {
		db.engine, err = openPostgres(ctx, database, opts, db.hub)
	} else {
		db.engine, err = openSQLite(ctx, database, opts, db.hub)
	}
	if err != nil {
		return nil, err
	}
	err = db.Read(ctx, func(tx *Tx) error {
		return tx.QueryRow(`SELECT secret FROM store`).Scan(&db.secret)
	})
	if err != nil {
		return nil, errors.Join(fmt.Errorf("read the store's secret: %w", err), db.Close())
	}
	return db, nil
}

// IsPostgres reports whether database names a PostgreSQL server rather than a file.
func IsPostgres(database string) bool {
	return strings.HasPrefix(database, "postgres://") || strings.HasPrefix(database, "postgresql://")
}

// Write runs fn in a transaction, and returns nil only once that is synced to
// disk. If fn fails, none of its writes remain.
//
// fn may run more than once, so it must start from scratch each time. It must
// not use the network or start another transaction. Refusing before the first
// write is cheap; failing after it makes a whole batch run again.
func (db *DB) Write(ctx context.Context, fn func(*Tx) error) error {
	defer db.health.leave(db.health.enter())
	err := db.engine.write(ctx, func(tx *Tx) error {
		for _, guard := range db.guards {
			tx = tx.Guarded(guard)
		}
		return fn(tx)
	})
	db.health.note(err)
	return err
}

// Guarded returns a handle on the same database whose writes are also [Tx.Guarded] by guard.
func (db *DB) Guarded(guard func(statement string) error) *DB {
	return &DB{db.opened, append(slices.Clip(db.guards), guard)}
}

// Read runs fn on one consistent snapshot. It never waits for a writer.
func (db *DB) Read(ctx context.Context, fn func(*Tx) error) error {
	defer db.health.leave(db.health.enter())
	return db.engine.read(ctx, fn)
}

// Measure passes a sample to [Options.Observe] at once.
func (db *DB) Measure(s Sample) { db.observe(s) }

// Shared reports whether other gateways may be using the same database.
func (db *DB) Shared() bool { return db.shared }

// Secret returns the random key that was made with the database. Tokens signed
// with it hold on every node and across restarts.
func (db *DB) Secret() []byte { return db.secret }

// Close finishes the transactions under way and closes the database.
func (db *DB) Close() error { return db.engine.close() }
