package turns

import (
	"context"
	"errors"
	"sync"
	"time"

	"chatgateway/internal/agents"
	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/lib/backoff"
	"chatgateway/internal/lib/panics"
	"chatgateway/internal/lib/worker"
	"chatgateway/sqlstore"
)

// recordTime is how long the result of a call may take to store.
const recordTime = 30 * time.Second

// push calls one agent with its due turns until ctx ends.
func (s *Service) push(ctx, calls context.Context, q *queue, pool *worker.Pool) {
	var running sync.WaitGroup
	defer running.Wait()
	claim := func(ctx context.Context, most int) ([]agents.Turn, time.Duration, error) {
		return s.claim(ctx, q, most, q.Timeout)
	}
	attempt := func(turn agents.Turn) { s.attempt(calls, q, turn) }
	watcher := s.ledger.DB.Watch(q.topics...)
	worker.Loop(ctx, s.log, "call the agent "+q.ID, watcher, worker.Feed(pool, &running, claim, attempt))
}

// Flush makes one round of the calls that are due, one after another, and
// reports whether it did anything. It is Run for callers that keep their own time.
func (s *Service) Flush(ctx context.Context) (busy bool, err error) {
	for _, q := range s.queues {
		if q.Caller == nil {
			continue
		}
		turns, next, err := s.claim(ctx, q, q.Concurrency, q.Timeout)
		if err != nil {
			return busy, err
		}
		busy = busy || next == 0 || len(turns) > 0
		for _, turn := range turns {
			s.attempt(ctx, q, turn)
		}
	}
	return busy, nil
}

// attempt makes one call and records what came of it. ctx ends when the gateway can wait no longer.
func (s *Service) attempt(ctx context.Context, q *queue, turn agents.Turn) {
	lease := Lease{s, attemptID{stored.ParseID[stored.TurnID](turn.ID), turn.Epoch}, s.replies[turn.Conversation.Channel]}
	answer, callErr := s.call(ctx, q, lease.attemptID, turn)
	if callErr != nil {
		s.previews.End(lease.turn, lease.epoch)
	} else {
		callErr = answer.Reply.Check()
	}
	for _, remark := range answer.Remarks {
		s.log.Info(remark, "agent", q.ID)
	}
	stopping := ctx.Err() != nil
	if callErr != nil && !stopping {
		s.log.Warn("a call to an agent failed", "agent", q.ID, "turn", turn.ID, "attempt", turn.Attempt, "error", callErr)
	}

	err := worker.Persist(ctx, recordTime, func(ctx context.Context) (err error) {
		switch {
		case callErr == nil:
			err = errors.Join(lease.take(ctx, answer), s.noteSuccess(ctx, q))
		case stopping:
			err = lease.Release(ctx)
		default:
			err = s.noteFailure(ctx, q, lease.attemptID, callErr)
		}
		if errors.Is(err, ErrLeaseLost) || errors.Is(err, ErrCancelled) {
			return nil
		}
		return err
	})
	if err != nil {
		const message = "the result of a call could not be stored; the turn is retried when its lease ends"
		s.log.Error(message, "turn", turn.ID, "error", err)
	}
}

// take records a pushed agent's answer.
func (l Lease) take(ctx context.Context, answer agents.Answer) error {
	if !answer.Later {
		_, err := l.Reply(ctx, answer.Reply)
		if errors.Is(err, ErrTooMany) {
			return l.Fail(ctx, err.Error())
		}
		if err != nil || answer.Reply.Finishes() {
			return err
		}
	}
	// The agent goes on by itself, so the attempt must outlive this gateway.
	_, err := l.Renew(ctx, time.Nanosecond)
	return err
}

// Why the gateway ends a call.
var (
	errTimedOut  = errors.New("the agent did not answer within its timeout")
	errCancelled = errors.New("the call was ended, since its turn was cancelled")
)

// call runs the agent for as long as the attempt keeps its lease.
func (s *Service) call(ctx context.Context, q *queue, a attemptID, turn agents.Turn) (answer agents.Answer, err error) {
	ctx, cancel := context.WithCancelCause(ctx)
	watched := make(chan struct{})
	go func() {
		defer close(watched)
		switch s.awaitLoss(ctx, a) {
		case fenced:
			backoff.Sleep(ctx, q.CancelGrace)
		case stale:
			cancel(errTimedOut)
		}
		cancel(errCancelled)
	}()
	defer func() {
		if cause := context.Cause(ctx); err != nil && (errors.Is(cause, errTimedOut) || errors.Is(cause, errCancelled)) {
			err = cause
		}
		cancel(nil)
		<-watched
		if p := recover(); p != nil {
			err = panics.Brief("the "+q.Kind+" agent's code", p)
		}
	}()
	turn = s.ground(ctx, q, turn)
	var written string
	turn.Gateway = s.toolsFor(q, turn, a, &written)
	answer, err = q.Caller.Call(ctx, turn)
	if err == nil && written != "" {
		q.previewer.Finished(written)
	}
	return answer, err
}

// glance is how long a call runs before its turn is first looked at, which spares quick agents the query.
const glance = 20 * time.Millisecond

// awaitLoss returns when the attempt no longer has its turn, or ctx ends.
func (s *Service) awaitLoss(ctx context.Context, a attemptID) standing {
	if !backoff.Sleep(ctx, glance) {
		return leased
	}
	watcher := s.ledger.DB.Watch(ledger.TopicCancelled(a.turn))
	defer watcher.Close()
	for {
		current, wait := leased, time.Second
		err := s.ledger.DB.Read(ctx, func(tx *sqlstore.Tx) error {
			t, err := ledger.ReadTurn(tx, a.turn)
			if now := stored.TimeOf(tx.Now()); err == nil {
				current, wait = a.standing(t, now), t.DueAt.Sub(now)
			}
			return err
		})
		if errors.Is(err, stored.ErrNotFound) {
			return forgotten
		}
		if current != leased || !watcher.Wait(ctx, wait) {
			return current
		}
	}
}
