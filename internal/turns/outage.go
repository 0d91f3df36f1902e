package turns

import (
	"context"
	"errors"
	"net/http"
	"time"

	"chatgateway/channels"
	"chatgateway/internal/agents"
	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/stored"
)

const (
	// shortageWait spaces the calls for which the gateway itself has no connection to spare.
	shortageWait = time.Second
	// skipBatch bounds the turns that one transaction fails without a call.
	skipBatch = 100
	// Until an outage is this old, the oldest turn is always the probe, and so the first to be answered.
	strictOrderFor = 2 * time.Minute
)

// blameOf says what a failed call shows of its agent.
func blameOf(err error) ledger.Blame {
	if lost, ok := errors.AsType[*channels.SendError](err); ok && lost.Outcome != channels.Permanent {
		return ledger.Away
	}
	if errors.Is(err, errTimedOut) {
		return ledger.Broken
	}
	switch failure := asFailure(err); failure.Status {
	case http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout, http.StatusTooManyRequests:
		if !failure.Permanent {
			return ledger.Away
		}
	default:
		if failure.Status >= http.StatusInternalServerError && !failure.Permanent {
			return ledger.Broken
		}
	}
	return ledger.Refused
}

func asFailure(err error) *agents.Failure {
	if failure, ok := errors.AsType[*agents.Failure](err); ok {
		return failure
	}
	return &agents.Failure{Reason: err.Error()}
}

// noteFailure counts a failed call against the agent, and ends its attempt.
func (s *Service) noteFailure(ctx context.Context, q *queue, a attemptID, callErr error) error {
	failure := asFailure(callErr)
	if lost, ok := errors.AsType[*channels.SendError](callErr); ok && lost.Shortage {
		return s.giveUp(ctx, a, ledger.Released, &agents.Failure{Reason: failure.Reason, RetryAfter: shortageWait})
	}
	if errors.Is(callErr, errCancelled) {
		return nil
	}
	q.troubled.Store(true)
	call := ledger.FailedCall{
		Reason: failure.Reason, Blame: blameOf(callErr), First: a.epoch == 1, RetryAfter: failure.RetryAfter,
	}
	return s.ledger.Write(ctx, func(tx *ledger.Tx) error {
		t, err := tx.LockTurn(a.turn)
		if errors.Is(err, stored.ErrNotFound) {
			return nil
		} else if err != nil {
			return err
		}
		_, outage, err := tx.AddToOutage(q.target(), call)
		if err != nil || a.standing(t, tx.Now()) != leased {
			return err
		}
		t.Unreached = call.Blame == ledger.Away || call.Blame == ledger.Broken && outage.Down()
		return s.retry(t, ledger.GaveUp, failure)
	})
}

// noteSuccess ends the agent's outage, which lets the turns that it stalled go.
func (s *Service) noteSuccess(ctx context.Context, q *queue) error {
	if !q.troubled.Swap(false) {
		return nil
	}
	var ended ledger.Outage
	err := s.ledger.Write(ctx, func(tx *ledger.Tx) (err error) {
		ended, err = tx.EndOutage(q.target())
		if err != nil {
			return err
		}
		for _, channel := range q.channels {
			if err := tx.HurryStalled(channel); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		q.troubled.Store(true)
	} else if ended.Lasting() {
		s.log.Info("an agent answers again", "agent", q.ID, "failures", ended.Failures)
	}
	return err
}

// skipWaiting spends an attempt of the turns that were due when the last call failed, without calling.
// They thus reach a person as soon as if each had called, and the agent is spared.
func (s *Service) skipWaiting(tx *ledger.Tx, q *queue, outage ledger.Outage) (skipped bool, err error) {
	failure := &agents.Failure{Reason: "the agent is down, so it was not called: " + outage.Reason}
	for _, channel := range q.channels {
		due, err := tx.DueTurns(channel, outage.FailedAt, skipBatch)
		if err != nil {
			return false, err
		}
		for _, t := range due {
			if err := t.Start(q.Timeout, false); err != nil {
				return false, err
			}
			t.Unreached = t.State == ledger.Running
			if t.Unreached {
				err = s.retry(t, ledger.GaveUp, failure)
			}
			if err != nil {
				return false, err
			}
		}
		if len(due) > 0 {
			return true, nil // one channel at a time, since its tally stays locked
		}
	}
	return false, nil
}

// probe starts the one turn that finds out whether the agent is back, if any waits for that.
func (q *queue) probe(tx *ledger.Tx, outage ledger.Outage, first int, lease time.Duration) ([]*ledger.Turn, error) {
	how := ledger.ProbeOldest
	if outage.ProbesNewest(tx.Now(), strictOrderFor) {
		how = ledger.ProbeNewest
	}
	sources := []source{revived(tx, how)}
	if outage.Down() && how == ledger.ProbeNewest {
		sources = []source{due(tx), revived(tx, how)}
	} else if outage.Down() {
		sources = append(sources, due(tx))
	}
	for _, next := range sources {
		started, err := q.start(next, q.inTurn(first), 1, lease)
		if err != nil {
			return nil, err
		}
		if len(started) > 0 {
			return started, tx.TakeProbe(q.target())
		}
	}
	return nil, nil
}
