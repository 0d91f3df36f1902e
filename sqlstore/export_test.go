package sqlstore

import (
	"context"
	"database/sql/driver"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"
)

// Statements returns what an idle SQLite database has run since it was opened.
func (db *DB) Statements() []string {
	e := db.engine.(*sqliteEngine)
	statements := slices.Collect(maps.Keys(e.writer.prepared))
	for range sqliteReaders {
		reader := <-e.readers
		statements = slices.AppendSeq(statements, maps.Keys(reader.prepared))
		e.readers <- reader
	}
	slices.Sort(statements)
	return slices.Compact(statements)
}

// Waiting returns how many transactions wait for SQLite's writer.
func (db *DB) Waiting() int { return len(db.engine.(*sqliteEngine).jobs) }

// BackupName returns where a file of today's format is kept before it is migrated.
func BackupName(path string) string { return fmt.Sprintf("%s.format-%d", path, len(releasedScripts())) }

// WithMigrations returns the options of a later release that has these further scripts.
func WithMigrations(more ...string) Options {
	return Options{scripts: append(releasedScripts(), more...)}
}

// AsFormat returns the options of the release that wrote this format.
func AsFormat(version int) Options { return Options{scripts: releasedScripts()[:version]} }

// WithCheckpointAt returns options that copy SQLite's log at this many pages.
func WithCheckpointAt(pages int) Options { return Options{checkpointPages: pages} }

// Hasty returns options that wait for a fraction of the usual times. An inspector keeps its time, for a busy machine.
func Hasty(opts Options) Options {
	opts.limits = defaultLimits()
	opts.limits.quiet, opts.limits.unvouched = 200*time.Millisecond, 2*time.Second
	opts.limits.standby, opts.limits.stuck = time.Second, 300*time.Millisecond
	return opts
}

// WithTurn returns options under which a transaction waits d to begin.
func WithTurn(d time.Duration) Options {
	opts := Options{limits: defaultLimits()}
	opts.limits.turn = d
	return opts
}

// WithAbandoned returns options that soon end the transactions of nodes that have been silent for d.
func WithAbandoned(d time.Duration) Options {
	opts := Hasty(Options{})
	opts.limits.abandoned = d
	return opts
}

// WithVFS returns options that put SQLite on another file system, with further pragmas.
func WithVFS(name string, pragmas ...string) Options {
	// Frequent checkpoints put the faults of a disk inside them too.
	return Options{checkpointPages: 100, dsn: func(settings url.Values) {
		settings.Set("vfs", name)
		for _, pragma := range pragmas {
			name, _, _ := strings.Cut(pragma, "(")
			others := slices.DeleteFunc(settings["_pragma"], func(p string) bool { return strings.HasPrefix(p, name+"(") })
			settings["_pragma"] = append(others, pragma)
		}
	}}
}

// Intercept has every call to the database ask fail first. "committed" is asked
// after a commit, so that one which succeeded can report failure.
func (db *DB) Intercept(fail func(call string) error) {
	db.engine = intercepted{db.engine, fail}
}

type intercepted struct {
	engine
	fail func(string) error
}

func (e intercepted) around(fn func(*Tx) error, last string) func(*Tx) error {
	return func(tx *Tx) error {
		tx.session = interceptedSession{tx.session, e.fail}
		if err := tx.fail(e.fail("BEGIN")); err != nil {
			return err
		}
		if err := fn(tx); err != nil || last == "" {
			return err
		}
		return tx.fail(e.fail(last))
	}
}

func (e intercepted) read(ctx context.Context, fn func(*Tx) error) error {
	return e.engine.read(ctx, e.around(fn, ""))
}

func (e intercepted) write(ctx context.Context, fn func(*Tx) error) error {
	if err := e.engine.write(ctx, e.around(fn, "COMMIT")); err != nil {
		return err
	}
	return e.fail("committed")
}

type interceptedSession struct {
	session
	fail func(string) error
}

func (s interceptedSession) exec(query string, args []any) (driver.Result, error) {
	if err := s.fail(query); err != nil {
		return nil, err
	}
	return s.session.exec(query, args)
}

func (s interceptedSession) queue(query string, args []any) error {
	if err := s.fail(query); err != nil {
		return err
	}
	return s.session.queue(query, args)
}

func (s interceptedSession) query(query string, args []any) (rows, error) {
	if err := s.fail(query); err != nil {
		return nil, err
	}
	return s.session.query(query, args)
}

// Woken waits for a wake-up, and does not give up to look unasked.
func (w *Watcher) Woken(ctx context.Context) bool {
	select {
	case <-w.woken:
		return true
	case <-ctx.Done():
		return false
	}
}
