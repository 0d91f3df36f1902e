package sqlstore

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
)

const (
	postgresAttempts = 6
	// beginAttempts allows for a stale session, and for one more that was opened as the first failed.
	beginAttempts = 3
	// txTimeout ends a transaction that is at work for too long.
	txTimeout = 30 * time.Second
	// txGrace is how long a transaction outlives its caller, whose leaving should not make the outcome unknown.
	txGrace = 5 * time.Second

	// The settings are local so that they hold behind a pooler. The time-outs
	// make a frozen node let go of its locks.
	postgresPreamble = `SELECT (EXTRACT(EPOCH FROM clock_timestamp()) * 1000000)::bigint,
		current_setting('transaction_read_only') = 'on', current_setting('synchronous_standby_names') <> '',
		set_config('lock_timeout', '10s', true) ||
		set_config('idle_in_transaction_session_timeout', $1, true) ||
		set_config('client_min_messages', 'warning', true) ||
		set_config('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on'), true)`

	// A commit waits for the standby only if it has logged something. One that merely finds
	// a duplicate must wait too, since what it found may not have reached the standby.
	logSomething = `SELECT pg_logical_emit_message(true, 'chatgateway', '')`

	advisoryLock = `SELECT pg_advisory_xact_lock(hashtextextended(current_schema() || '/' || $1, 0))`
)

func (e *postgresEngine) write(ctx context.Context, fn func(*Tx) error) error {
	if e.opts.ReadOnly {
		return errReadOnly
	}
	for attempt := 1; ; attempt++ {
		err := e.transact(&postgresTx{engine: e, caller: ctx}, fn)
		if attempt == postgresAttempts || !lostRace(err) {
			return explainPostgres(err)
		}
		time.Sleep(rand.N(time.Duration(attempt) * 10 * time.Millisecond))
	}
}

func (e *postgresEngine) read(ctx context.Context, fn func(*Tx) error) error {
	return explainPostgres(e.transact(&postgresTx{engine: e, caller: ctx, reads: true}, fn))
}

func (e *postgresEngine) transact(t *postgresTx, fn func(*Tx) error) error {
	if err := t.acquire(); err != nil {
		return err
	}
	p := &pipeline{postgresTx: t}
	defer t.release()
	defer p.closeResults()
	tx := &Tx{session: p, pipeline: p}
	err := tx.run(fn)
	if err == nil {
		p.clock() // a commit never goes with the opening, which may be sent again
		err = p.finishRound()
	}
	if err != nil {
		return cmp.Or(t.wire.failure(), t.beginErr, err)
	}
	if err = p.commit(); err != nil && !StatementFailed(err) {
		err = fmt.Errorf("COMMIT, which may have taken effect: %w", err)
	}
	err = cmp.Or(t.wire.failure(), err)
	e.hub.publish(tx.topics)
	e.relay.announce(tx.topics)
	if err != nil {
		return err
	}
	for _, s := range tx.samples {
		e.opts.Observe(s)
	}
	return nil
}

// postgresTx is the session that a transaction has from the pool, and what its beginning showed.
type postgresTx struct {
	engine *postgresEngine
	caller context.Context
	reads  bool

	pooled *sql.Conn
	conn   *pgx.Conn
	wire   *wire
	// ctx bounds the work on this session.
	ctx    context.Context
	cancel context.CancelFunc

	begun      bool
	beginErr   error
	now        time.Time
	hasStandby bool
}

func (t *postgresTx) acquire() (err error) {
	waiting, cancel := context.WithTimeout(t.caller, t.engine.opts.limits.turn)
	defer cancel()
	t.pooled, err = t.engine.pool.Conn(waiting)
	if err != nil {
		if t.caller.Err() == nil && waiting.Err() != nil {
			err = fmt.Errorf("%w; if PostgreSQL has room, raise pool_max_conns in the URL", errNoTurn)
		}
		return err
	}
	t.ctx, t.cancel = t.caller, func() {}
	if !t.engine.opts.Patient {
		t.ctx, t.cancel = withGrace(t.caller)
	}
	// The pool does not touch a session while it is lent.
	return t.pooled.Raw(func(native any) error {
		t.conn = native.(*stdlib.Conn).Conn()
		t.wire = wireOf(t.conn.PgConn())
		return nil
	})
}

// release rolls back what is not committed. A session that cannot is closed, which the pool notices.
func (t *postgresTx) release() {
	if t.pooled == nil {
		return
	}
	const idle = 'I'
	if session := t.conn.PgConn(); session.TxStatus() != idle && session.Exec(t.ctx, `ROLLBACK`).Close() != nil {
		_ = session.Close(t.ctx)
	}
	t.cancel()
	_ = t.pooled.Close()
	t.pooled = nil
}

// begin sends the first statements behind BEGIN, and returns their results. If the
// session fails to begin, as after a restart of the server, another may do better.
func (t *postgresTx) begin(first []call) (pgx.BatchResults, error) {
	t.begun = true
	for attempt := 1; ; attempt++ {
		results := t.conn.SendBatch(t.ctx, batchOf(append(t.opening(), first...)))
		err := t.readOpening(results)
		if err == nil {
			return results, nil
		}
		_ = results.Close() // it has the same error
		if statement, refused := unprepared(err); refused && statement != postgresPreamble {
			t.beginErr = failedAt(statement, err)
			return nil, t.beginErr
		}
		if t.ctx.Err() == nil {
			t.engine.connector.doubt(t.wire)
		}
		t.beginErr = cmp.Or(t.wire.failure(), err)
		if attempt == beginAttempts || t.caller.Err() != nil {
			return nil, t.beginErr
		}
		t.release()
		if t.beginErr = t.acquire(); t.beginErr != nil {
			return nil, t.beginErr
		}
	}
}

func (t *postgresTx) opening() []call {
	// Whatever the server's default: what is read under a lock must be no older than the lock.
	begin := `BEGIN ISOLATION LEVEL READ COMMITTED`
	if t.reads {
		begin = `BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY`
	}
	return []call{{query: begin}, {query: postgresPreamble, args: []any{idleLimit(t.engine.opts.Patient, t.reads)}}}
}

func (t *postgresTx) readOpening(results pgx.BatchResults) error {
	if _, err := results.Exec(); err != nil {
		return err
	}
	var micros int64
	var readOnly, hasStandby bool
	if err := results.QueryRow().Scan(&micros, &readOnly, &hasStandby, nil); err != nil {
		return err
	}
	if readOnly && !t.reads {
		return errNotWritable
	}
	if now := t.engine.opts.Now; now != nil {
		micros = now().UnixMicro()
	}
	t.now, t.hasStandby = time.UnixMicro(micros), hasStandby && !t.reads
	return nil
}

// withGrace returns a context that ends txGrace after the caller's, so that a transaction that has begun can finish.
func withGrace(caller context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(caller), txTimeout)
	stop := context.AfterFunc(caller, func() {
		sleep(ctx, txGrace)
		cancel()
	})
	return ctx, func() {
		stop()
		cancel()
	}
}

// idleLimit returns how long the server lets a transaction say nothing.
func idleLimit(patient, reads bool) string {
	switch {
	case !patient:
		return "5s"
	case reads:
		return "0" // it holds up no writer, and an export may wait for its pager
	}
	return "10min" // a copy waits while its source counts rows
}

// Lock takes a named lock until the transaction ends. Unlike a row lock, it writes nothing.
func (tx *Tx) Lock(name string) error {
	_, err := tx.LockAndTime(name)
	return err
}

// LockAndTime is [Tx.Lock], and also returns how long others kept it waiting.
func (tx *Tx) LockAndTime(name string) (waited time.Duration, err error) {
	if tx.pipeline == nil {
		return 0, nil
	}
	err = tx.QueryRow(`SELECT (EXTRACT(EPOCH FROM clock_timestamp() - statement_timestamp()) * 1e9)::bigint
		FROM (`+advisoryLock+`) taken`, name).Scan((*int64)(&waited))
	return waited, err
}
