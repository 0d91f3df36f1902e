package sqlstore

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
)

const (
	postgresConnections = 16
	postgresAttempts    = 6
	// txTimeout ends a transaction whose server has gone silent.
	txTimeout = 30 * time.Second

	// The settings are local so that they hold behind a pooler. The time-outs
	// make a frozen node let go of its locks.
	postgresPreamble = `SELECT (EXTRACT(EPOCH FROM clock_timestamp()) * 1000000)::bigint,
		set_config('lock_timeout', '10s', true),
		set_config('idle_in_transaction_session_timeout', $1, true),
		set_config('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on'), true)`

	advisoryLock = `SELECT pg_advisory_xact_lock(hashtextextended(current_schema() || '/' || $1, 0))`
)

type postgresEngine struct {
	pool  *sql.DB
	opts  Options
	hub   *hub
	relay *relay
}

func openPostgres(ctx context.Context, url string, opts Options, hub *hub) (*postgresEngine, error) {
	config, err := pgx.ParseConfig(url)
	if err != nil {
		// The parser's own message can quote the password.
		return nil, errors.New("database is not a valid PostgreSQL URL; write postgres://USER:PASSWORD@HOST:PORT/NAME and percent-encode the password")
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = 5 * time.Second
	}
	pool := stdlib.OpenDB(*config)
	pool.SetMaxOpenConns(postgresConnections)
	pool.SetMaxIdleConns(postgresConnections)
	version, err := checkVersion(ctx, pool, true, opts)
	if err == nil && version < len(opts.scripts) {
		err = migrateShared(ctx, pool, opts.scripts)
	}
	if e, ok := errors.AsType[*pgconn.PgError](err); ok && (e.Code == "42P05" || e.Code == "26000") {
		err = fmt.Errorf("%w; behind a pooler of transactions, add default_query_exec_mode=cache_describe to the URL", err)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("open the PostgreSQL database: %w", err), pool.Close())
	}
	return &postgresEngine{pool: pool, opts: opts, hub: hub, relay: startRelay(config, pool, hub, opts.Log)}, nil
}

func (e *postgresEngine) write(ctx context.Context, fn func(*Tx) error) error {
	if e.opts.ReadOnly {
		return errReadOnly
	}
	for attempt := 1; ; attempt++ {
		// Whatever the server's default: what is read under a lock must be no older than the lock.
		err := e.transact(ctx, &sql.TxOptions{Isolation: sql.LevelReadCommitted}, fn)
		if attempt == postgresAttempts || !lostRace(err) {
			return err
		}
		time.Sleep(rand.N(time.Duration(attempt) * 10 * time.Millisecond))
	}
}

func (e *postgresEngine) read(ctx context.Context, fn func(*Tx) error) error {
	return e.transact(ctx, &sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true}, fn)
}

// lostRace reports a serialization failure or a deadlock.
func lostRace(err error) bool {
	e, ok := errors.AsType[*pgconn.PgError](err)
	return ok && (e.Code == "40001" || e.Code == "40P01")
}

// staleError is the failure of a pooled connection to begin, as after a restart of the server.
type staleError struct{ error }

func (e *postgresEngine) transact(ctx context.Context, opts *sql.TxOptions, fn func(*Tx) error) error {
	for tried := 0; ; tried++ {
		err := e.transactOnce(ctx, opts, fn)
		stale, ok := errors.AsType[staleError](err)
		if !ok {
			return err
		}
		if tried == postgresConnections || errors.Is(stale.error, context.DeadlineExceeded) {
			return stale.error
		}
	}
}

func (e *postgresEngine) transactOnce(ctx context.Context, opts *sql.TxOptions, fn func(*Tx) error) error {
	conn, err := e.pool.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	silence := "0"
	if !e.opts.Patient {
		// Once begun it runs to its end, so that a caller who leaves cannot make the outcome unknown.
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), txTimeout)
		defer cancel()
		silence = "5s"
	}
	native, err := conn.BeginTx(ctx, opts)
	if err != nil {
		return staleError{err}
	}
	defer func() { _ = native.Rollback() }()

	var micros int64
	var setting string
	if err := native.QueryRowContext(ctx, postgresPreamble, silence).Scan(&micros, &setting, &setting, &setting); err != nil {
		return err
	}
	if e.opts.Now != nil {
		micros = e.opts.Now().UnixMicro()
	}
	tx := &Tx{session: postgresSession{ctx, native}, now: time.UnixMicro(micros), shared: true}
	if err := tx.run(fn); err != nil {
		return err
	}
	err = native.Commit()
	e.hub.publish(tx.topics)
	e.relay.announce(tx.topics)
	for i := 0; err == nil && i < len(tx.samples); i++ {
		e.opts.Observe(tx.samples[i])
	}
	return err
}

func (e *postgresEngine) close() error {
	e.relay.stop()
	return e.pool.Close()
}

type postgresSession struct {
	ctx context.Context
	tx  *sql.Tx
}

func (s postgresSession) exec(query string, args []any) (driver.Result, error) {
	return s.tx.ExecContext(s.ctx, query, args...)
}

func (s postgresSession) query(query string, args []any) (rows, error) {
	return s.tx.QueryContext(s.ctx, query, args...)
}

// Lock takes a named lock until the transaction ends. Unlike a row lock, it writes nothing.
func (tx *Tx) Lock(name string) error {
	if !tx.shared {
		return nil
	}
	_, err := tx.session.exec(advisoryLock, []any{name})
	return tx.fail(err)
}
