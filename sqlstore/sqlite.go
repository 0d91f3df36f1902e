package sqlstore

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

const (
	sqliteReaders = 4
	// maxPrepared bounds a connection's held statements, should queries ever be built from input.
	maxPrepared = 512
)

// sqliteEngine is one writer, which commits whatever is waiting as one batch,
// beside a pool of readers.
type sqliteEngine struct {
	pool      *sql.DB
	lock      *flock.Flock
	hub       *hub
	now       func() time.Time
	writer    *sqliteConn
	readers   chan *sqliteConn
	jobs      chan *job
	closing   chan struct{}
	stopped   chan struct{}
	closeOnce func() error
}

func openSQLite(ctx context.Context, path string, opts Options, hub *hub) (_ *sqliteEngine, err error) {
	if path, err = filepath.Abs(path); err != nil {
		return nil, err
	}
	lock, err := claimFile(path)
	if err != nil {
		return nil, err
	}
	e := &sqliteEngine{
		lock: lock, hub: hub, now: opts.Now,
		readers: make(chan *sqliteConn, sqliteReaders),
		jobs:    make(chan *job, maxBatch),
		closing: make(chan struct{}), stopped: make(chan struct{}),
	}
	if e.now == nil {
		e.now = time.Now
	}
	if err := e.connect(ctx, path); err != nil {
		return nil, errors.Join(explainSQLite(path, err), e.disconnect())
	}
	e.closeOnce = sync.OnceValue(e.shutDown)
	go e.writeLoop()
	return e, nil
}

func (e *sqliteEngine) connect(ctx context.Context, path string) (err error) {
	// As durable as fsync and cheaper. Where it does not exist, fsync stays.
	_, _ = sqlite.Fdatasync(true)
	dsn := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: url.Values{"_pragma": {
		"busy_timeout(5000)", "synchronous(FULL)", "fullfsync(ON)", "secure_delete(FAST)",
		"wal_autocheckpoint(4000)", "journal_size_limit(33554432)", "temp_store(MEMORY)",
	}}.Encode()}
	if e.pool, err = sql.Open("sqlite", dsn.String()); err != nil {
		return err
	}
	if err := checkVersion(ctx, e.pool, false); err != nil {
		return err
	}
	if _, err := e.pool.ExecContext(ctx, `PRAGMA journal_mode = WAL`); err != nil {
		return err
	}
	if err := migrate(ctx, e.pool, false); err != nil {
		return err
	}
	if e.writer, err = newSQLiteConn(ctx, e.pool); err != nil {
		return err
	}
	for range sqliteReaders {
		reader, err := newSQLiteConn(ctx, e.pool)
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

func explainSQLite(path string, err error) error {
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		if code := e.Code() & 0xff; code == sqlite3.SQLITE_CORRUPT || code == sqlite3.SQLITE_NOTADB {
			return fmt.Errorf("%s is damaged or is not a database; keep a copy of it and restore a backup: %w", path, err)
		}
	}
	return fmt.Errorf("open %s: %w", path, err)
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
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (e *sqliteEngine) begin(conn *sqliteConn) *Tx {
	return &Tx{session: conn, now: time.UnixMicro(e.now().UnixMicro())}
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
	return errors.Join(append(errs, e.lock.Unlock())...)
}

// sqliteConn holds its prepared statements, which the driver does not.
// Statements take no context: the driver would spend a goroutine on each.
type sqliteConn struct {
	conn     *sql.Conn
	prepared map[string]*sql.Stmt
}

func newSQLiteConn(ctx context.Context, pool *sql.DB) (*sqliteConn, error) {
	conn, err := pool.Conn(ctx)
	if err != nil {
		return nil, err
	}
	return &sqliteConn{conn: conn, prepared: map[string]*sql.Stmt{}}, nil
}

func (c *sqliteConn) prepare(query string) (*sql.Stmt, error) {
	if stmt := c.prepared[query]; stmt != nil {
		return stmt, nil
	}
	if len(c.prepared) >= maxPrepared {
		c.forgetStatements()
	}
	unlocked, _, _ := strings.Cut(query, "FOR UPDATE")
	stmt, err := c.conn.PrepareContext(context.Background(), strings.TrimSpace(unlocked))
	if err == nil {
		c.prepared[query] = stmt
	}
	return stmt, err
}

func (c *sqliteConn) exec(query string, args []any) (sql.Result, error) {
	stmt, err := c.prepare(query)
	if err != nil {
		return nil, err
	}
	return stmt.ExecContext(context.Background(), args...)
}

func (c *sqliteConn) query(query string, args []any) (*sql.Rows, error) {
	stmt, err := c.prepare(query)
	if err != nil {
		return nil, err
	}
	return stmt.QueryContext(context.Background(), args...)
}

// rollback fails only if SQLite has already rolled back by itself.
func (c *sqliteConn) rollback() { _, _ = c.exec(`ROLLBACK`, nil) }

func (c *sqliteConn) forgetStatements() {
	for _, stmt := range c.prepared {
		_ = stmt.Close()
	}
	clear(c.prepared)
}

func (c *sqliteConn) close() error {
	c.forgetStatements()
	return c.conn.Close()
}
