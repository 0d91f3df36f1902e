// Package sending works off what is stored for one receiver: claim, call, record, and pause when asked to.
// Replies, subscriptions' events and notifications all leave this way.
package sending

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"chatgateway/channels"
	"chatgateway/internal/ledger"
	"chatgateway/internal/lib/panics"
	"chatgateway/internal/lib/worker"
)

// Result is what came of an attempt. With neither set, nothing was sent and nothing failed.
type Result struct {
	Sent    *channels.Sent
	Failure *channels.SendError
}

// Failed returns the result of a call that ended in err. An error that does not say more has an unknown outcome.
func Failed(err error) Result {
	if failure, classified := errors.AsType[*channels.SendError](err); classified {
		return Result{Failure: failure}
	}
	return Result{Failure: channels.Fail(channels.Unknown, "%v", err)}
}

// Work is one receiver's stored work, as attempts of type A. An attempt names itself in the log.
type Work[A slog.LogValuer] interface {
	// Claim begins up to most attempts, and says how long it is until more may be due.
	// began is the wall clock before the claim waited for any lock, which a lease's time includes.
	Claim(tx *ledger.Tx, most int, began time.Time) ([]A, time.Duration, error)
	// Call makes the attempt, outside any transaction.
	Call(ctx context.Context, attempt A) Result
	// Record moves the work on by what its attempt showed. It may be called again if that is not stored.
	Record(tx *ledger.Tx, attempt A, result Result) error
}

// Queue sends one receiver's work.
type Queue[A slog.LogValuer] struct {
	Work   Work[A]
	Ledger *ledger.Ledger
	Log    *slog.Logger
	// Target names the receiver.
	Target string
	// Topics are woken when work may have become due.
	Topics []string
	// Gap is the least time between two claims.
	Gap time.Duration
	// ClaimInTurn has nodes claim one at a time, so that limits hold among them.
	ClaimInTurn bool
	// RecordTime is how long a result may take to store.
	RecordTime time.Duration
	// WriteSent, if set, stands for the ledger's Write when an attempt has arrived.
	WriteSent func(ctx context.Context, attempt A, record func(*ledger.Tx) error) error
}

// Run sends until ctx ends. Attempts under way go on until calls ends.
func (q *Queue[A]) Run(ctx, calls context.Context, pool *worker.Pool) {
	var running sync.WaitGroup
	defer running.Wait()
	step := worker.Feed(pool, &running, q.claim, func(a A) { q.attempt(calls, a) })
	worker.Loop(ctx, q.Log, "send to "+q.Target, q.Ledger.DB.Watch(q.Topics...), step)
}

// Flush makes up to most attempts that are due, one after another, and reports whether it did anything.
// It is Run for callers that keep their own time.
func (q *Queue[A]) Flush(ctx context.Context, most int) (bool, error) {
	attempts, wait, err := q.claim(ctx, most)
	if err != nil {
		return false, err
	}
	for _, a := range attempts {
		q.attempt(ctx, a)
	}
	return wait <= 0 || len(attempts) > 0, nil
}

func (q *Queue[A]) claim(ctx context.Context, most int) (attempts []A, wait time.Duration, err error) {
	err = q.Ledger.Write(ctx, func(tx *ledger.Tx) (err error) {
		attempts, wait, err = q.claimUnlessPaused(tx, most)
		return err
	})
	if err != nil {
		return nil, 0, fmt.Errorf("claim what is due: %w", err)
	}
	return attempts, wait, nil
}

func (q *Queue[A]) claimUnlessPaused(tx *ledger.Tx, most int) ([]A, time.Duration, error) {
	began := time.Now()
	if q.ClaimInTurn {
		if err := tx.SQL().Lock("outbox/" + q.Target); err != nil {
			return nil, 0, err
		}
	}
	paused, err := pausedFor(tx, q.Target)
	if err != nil || paused > 0 {
		return nil, paused, err
	}
	attempts, wait, err := q.Work.Claim(tx, most, began)
	if err != nil || len(attempts) == 0 {
		return nil, wait, err
	}
	return attempts, wait, pause(tx, q.Target, q.Gap)
}

func (q *Queue[A]) attempt(ctx context.Context, a A) {
	result := q.call(ctx, a)
	if result.Failure != nil {
		q.Log.Warn("a send failed", "target", q.Target, "", a, "error", result.Failure.Reason)
	}
	record := func(tx *ledger.Tx) error {
		if err := q.Work.Record(tx, a, result); err != nil {
			return err
		}
		return pause(tx, q.Target, result.pause())
	}
	err := worker.Persist(ctx, q.RecordTime, func(ctx context.Context) error {
		if result.Sent != nil && q.WriteSent != nil {
			return q.WriteSent(ctx, a, record)
		}
		return q.Ledger.Write(ctx, record)
	})
	if err != nil {
		const message = "the result of a send could not be stored, so its outcome counts as unknown"
		q.Log.Error(message, "target", q.Target, "", a, "error", err)
	}
}

func (q *Queue[A]) call(ctx context.Context, a A) (result Result) {
	defer func() {
		if p := recover(); p != nil {
			result = Failed(panics.Brief("the adapter", p))
		}
	}()
	return q.Work.Call(ctx, a)
}
