package sqlstore

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"modernc.org/sqlite"
)

const sqliteReaders = 4

// sqliteEngine is one writer, which commits whatever is waiting as one batch,
// beside a pool of readers.
type sqliteEngine struct {
	path      string
	opts      Options
	connector driver.Connector
	// pool is for what runs outside transactions: migrations, checks, snapshots and checkpoints.
	pool *sql.DB
	hub  *hub
	// lock and writer are nil if it is read only.
	lock      *flock.Flock
	writer    *sqliteConn
	readers   chan *sqliteConn
	jobs      chan *job
	closing   chan struct{}
	stopped   chan struct{}
	closeOnce func() error
	// Only the writer's goroutine touches it.
	checkpointer
}

func openSQLite(ctx context.Context, path string, opts Options, hub *hub) (_ *sqliteEngine, err error) {
	path, err = filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if opts.Now == nil {
		opts.Now = time.Now
	}
	opts.checkpointPages = cmp.Or(opts.checkpointPages, checkpointPages)
	e := &sqliteEngine{
		path: path, opts: opts, hub: hub,
		readers: make(chan *sqliteConn, sqliteReaders),
		jobs:    make(chan *job, maxBatch),
		closing: make(chan struct{}), stopped: make(chan struct{}),
	}
	if err := e.takeFile(); err != nil {
		return nil, err
	}
	if err := e.connect(ctx); err != nil {
		return nil, errors.Join(explainSQLite(path, err), e.disconnect())
	}
	e.closeOnce = sync.OnceValue(e.shutDown)
	go e.writeLoop()
	return e, nil
}

// takeFile sees that the file is there and, unless it is only to be read, locks it.
func (e *sqliteEngine) takeFile() (err error) {
	if e.opts.ReadOnly {
		return findFile(e.path)
	}
	if err := notHalfReplaced(e.path); err != nil {
		return err
	}
	e.lock, err = claimFile(e.path)
	return err
}

func (e *sqliteEngine) dsn() string {
	settings := url.Values{"_pragma": {
		"busy_timeout(5000)", "synchronous(FULL)", "fullfsync(ON)", "secure_delete(ON)",
		"wal_autocheckpoint(0)", "journal_size_limit(67108864)", "temp_store(MEMORY)",
		// An event changes a few bytes in each of several pages, and the WAL takes every one whole.
		"page_size(2048)",
	}}
	if e.opts.ReadOnly {
		// Not ro, which would leave a WAL and its index behind. The readers are query_only.
		settings.Set("mode", "rw")
	}
	if e.opts.dsn != nil {
		e.opts.dsn(settings)
	}
	path := "/" + strings.TrimPrefix(filepath.ToSlash(e.path), "/")
	return (&url.URL{Scheme: "file", Path: path, RawQuery: settings.Encode()}).String()
}

func (e *sqliteEngine) connect(ctx context.Context) (err error) {
	// As durable as fsync and cheaper. Where it does not exist, fsync stays.
	_, _ = sqlite.Fdatasync(true)
	e.connector, err = sqlite.NewConnector(e.dsn())
	if err != nil {
		return err
	}
	e.pool = sql.OpenDB(e.connector)
	version, err := checkVersion(ctx, e.pool, false, e.opts)
	if err == nil && !e.opts.ReadOnly {
		err = e.connectWriter(ctx, version)
	}
	if err != nil {
		return err
	}
	for range sqliteReaders {
		reader, err := newSQLiteConn(ctx, e.connector)
		if err != nil {
			return err
		}
		e.readers <- reader
		if _, err := reader.exec(`PRAGMA query_only = ON`, nil); err != nil {
			return err
		}
	}
	return nil
}

func (e *sqliteEngine) connectWriter(ctx context.Context, version int) (err error) {
	if err := checkAtStart(ctx, e.pool); err != nil {
		return err
	}
	if _, err := e.pool.ExecContext(ctx, `PRAGMA journal_mode = WAL`); err != nil {
		return err
	}
	if version < len(e.opts.scripts) {
		if err := e.keepOldFormat(ctx, version); err != nil {
			return err
		}
		if err := migrate(ctx, e.pool, false, e.opts.scripts); err != nil {
			return err
		}
	}
	e.writer, err = newSQLiteConn(ctx, e.connector)
	return err
}

func (e *sqliteEngine) read(ctx context.Context, fn func(*Tx) error) error {
	select {
	case conn := <-e.readers:
		defer func() { e.readers <- conn }()
		if _, err := conn.exec(`BEGIN`, nil); err != nil {
			return err
		}
		defer conn.rollback()
		return e.begin(conn).run(fn)
	case <-e.closing:
		return ErrClosed
	case <-time.After(e.opts.limits.turn):
		return errNoTurn
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (e *sqliteEngine) begin(conn *sqliteConn) *Tx {
	return &Tx{session: conn, now: time.UnixMicro(e.opts.Now().UnixMicro())}
}

func (e *sqliteEngine) close() error { return e.closeOnce() }

func (e *sqliteEngine) shutDown() error {
	close(e.closing)
	<-e.stopped
	var errs []error
	for range sqliteReaders {
		errs = append(errs, (<-e.readers).close())
	}
	return errors.Join(append(errs, e.disconnect())...)
}

func (e *sqliteEngine) disconnect() error {
	var errs []error
	for len(e.readers) > 0 {
		errs = append(errs, (<-e.readers).close())
	}
	if e.writer != nil {
		errs = append(errs, e.writer.close())
	}
	if e.pool != nil {
		errs = append(errs, e.pool.Close())
	}
	if e.lock != nil {
		errs = append(errs, e.lock.Unlock())
	}
	return errors.Join(errs...)
}
