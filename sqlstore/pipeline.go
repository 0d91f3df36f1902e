package sqlstore

import (
	"cmp"
	"database/sql/driver"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
)

// maxQueued bounds the statements that wait for a round trip.
const maxQueued = 1024

// pipeline is a PostgreSQL transaction. It sends nothing until a result is needed, and then all that waits.
type pipeline struct {
	*postgresTx
	// queued are not sent yet. sent are, and results has their answers in the same order.
	queued, sent []call
	results      pgx.BatchResults
	// giveWay lets the next task run. It is set within [Tx.Together].
	giveWay func(struct{}) bool
	// failed is the first error, after which nothing is sent.
	failed error
}

// call is a statement with its arguments.
type call struct {
	query string
	args  []any
	// moreRows has the arguments of further rows of an INSERT.
	moreRows [][]any
	// awaited says that somebody will read its result.
	awaited bool
}

func (p *pipeline) queue(query string, args []any) error {
	p.queued = append(p.queued, call{query: query, args: args})
	if len(p.queued) >= maxQueued && p.giveWay == nil {
		p.send()
	}
	return p.failed
}

func (p *pipeline) exec(query string, args []any) (driver.Result, error) {
	if len(args) == 0 && strings.Contains(query, ";") && p.giveWay == nil {
		return p.execScript(query)
	}
	if err := p.await(query, args); err != nil {
		return nil, err
	}
	tag, err := p.results.Exec()
	return driver.RowsAffected(tag.RowsAffected()), p.fail(failedAt(query, err))
}

// execScript runs several statements, which cannot be prepared, in a round trip of their own.
func (p *pipeline) execScript(script string) (driver.Result, error) {
	p.send()
	if err := p.finishRound(); err != nil {
		return nil, err
	}
	tag, err := p.conn.Exec(p.ctx, script)
	return driver.RowsAffected(tag.RowsAffected()), p.fail(failedAt(script, err))
}

func (p *pipeline) query(query string, args []any) (rows, error) {
	if err := p.await(query, args); err != nil {
		return nil, err
	}
	found, err := p.results.Query()
	return pipelineRows{found, p, query}, p.fail(failedAt(query, err))
}

// await returns once the next of p.results is this statement's. Tasks take turns in order, as their results do.
func (p *pipeline) await(query string, args []any) error {
	p.queued = append(p.queued, call{query: query, args: args, awaited: true})
	if own := p.giveWay; own != nil {
		own(struct{}{})
		p.giveWay = own // the other tasks have set theirs meanwhile
	}
	if sentByAnother := p.skipToAwaited(); !sentByAnother {
		p.send()
		p.skipToAwaited()
	}
	return p.failed
}

// skipToAwaited reads the results that nobody waits for, and reports whether another follows.
func (p *pipeline) skipToAwaited() bool {
	for p.failed == nil && len(p.sent) > 0 {
		next := p.sent[0]
		p.sent = p.sent[1:]
		if next.awaited {
			return true
		}
		if _, err := p.results.Exec(); neverRan(err) {
			p.failed = failedAt(next.query, err)
		} else {
			p.failed = err // a commit may have followed it
		}
	}
	return false
}

// unprepared returns the statement that the server would not prepare, if that is what err says.
func unprepared(err error) (statement string, refused bool) {
	unsent, ok := errors.AsType[pgx.ErrPreprocessingBatch](err)
	return unsent.SQL(), ok && neverRan(unsent.Unwrap())
}

// neverRan reports an error after which the server has skipped the rest of the round trip.
func neverRan(err error) bool {
	refusal, refused := errors.AsType[*pgconn.PgError](err)
	_, unsent := errors.AsType[pgx.ErrPreprocessingBatch](err)
	return unsent || refused && refusal.SeverityUnlocalized == "ERROR"
}

// send makes a round trip of all that is queued. No result of the last one may still be awaited.
func (p *pipeline) send() {
	if p.finishRound() != nil {
		return
	}
	p.sent, p.queued = p.queued, nil
	if p.begun {
		p.results = p.conn.SendBatch(p.ctx, batchOf(p.sent))
		return
	}
	p.results, p.failed = p.begin(p.sent)
	if p.hasStandby {
		p.queued = append(p.queued, call{query: logSomething})
	}
}

func batchOf(calls []call) *pgx.Batch {
	batch := &pgx.Batch{}
	for _, c := range calls {
		query, args := c.asOne()
		batch.Queue(query, args...)
	}
	return batch
}

func (p *pipeline) closeResults() {
	if p.results != nil {
		p.failed = cmp.Or(p.failed, p.results.Close())
		p.results = nil
	}
}

func (p *pipeline) fail(err error) error {
	p.failed = cmp.Or(p.failed, err)
	return err
}

// clock returns the zero time in a transaction that could not begin, and so cannot commit.
func (p *pipeline) clock() time.Time {
	if !p.begun {
		p.send()
	}
	return p.now
}

// finishRound reads what is left of the last round trip.
func (p *pipeline) finishRound() error {
	p.skipToAwaited()
	p.closeResults()
	return p.failed
}

func (p *pipeline) commit() error {
	if err := p.await(`COMMIT`, nil); err != nil {
		return err
	}
	_, p.failed = p.results.Exec()
	p.closeResults()
	return p.failed
}

// together runs each task up to its next statement, over and over, so that those of a round share a round trip.
func (p *pipeline) together(tasks []func() error) error {
	if p.giveWay != nil {
		return p.fail(errors.New("a task of Together called it again"))
	}
	defer func() { p.giveWay = nil }()
	errs := make([]error, len(tasks))
	var running []func() (struct{}, bool)
	for i, task := range tasks {
		resume, stop := iter.Pull(func(giveWay func(struct{}) bool) {
			p.giveWay = giveWay
			errs[i] = task()
		})
		defer stop()
		running = append(running, resume)
	}
	// After a panic, the other tasks must end without reading each other's results.
	defer func() {
		if len(running) > 0 {
			p.failed = cmp.Or(p.failed, errors.New("another task has panicked"))
		}
	}()
	for len(running) > 0 {
		running = slices.DeleteFunc(running, func(resume func() (struct{}, bool)) bool {
			_, waits := resume()
			return !waits
		})
	}
	return cmp.Or(errs...)
}

type pipelineRows struct {
	pgx.Rows
	pipeline *pipeline
	query    string
}

// Scan converts as on SQLite. That of the rows knows other rules, and ends the transaction if it fails.
func (r pipelineRows) Scan(dest ...any) error {
	columns, raw, types := r.FieldDescriptions(), r.RawValues(), r.pipeline.conn.TypeMap()
	if len(dest) != len(raw) {
		return fmt.Errorf("the row has %d columns, not %d", len(raw), len(dest))
	}
	for i, column := range columns {
		var codec pgtype.Codec = pgtype.TextCodec{}
		if known, ok := types.TypeForOID(column.DataTypeOID); ok {
			codec = known.Codec
		}
		value, err := codec.DecodeDatabaseSQLValue(types, column.DataTypeOID, column.Format, raw[i])
		if err == nil {
			err = assign(dest[i], value)
		}
		if err != nil {
			return fmt.Errorf("column %s: %w", column.Name, err)
		}
	}
	return nil
}

func (r pipelineRows) Close() error {
	r.Rows.Close()
	return r.pipeline.fail(failedAt(r.query, r.Err()))
}
