package turns

import (
	"cmp"
	"context"
	"slices"
	"time"

	"chatgateway/internal/agents"
	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/lib/worker"
	"chatgateway/sqlstore"
)

// idleProbeWait is the pause after a probe found no turn to make, in case one was only locked.
const idleProbeWait = 5 * time.Second

// Claim starts up to most of a pull agent's turns. If none is due it waits for
// one, until wait has passed or ctx ends. A lease of 0 is the agent's timeout.
func (s *Service) Claim(ctx context.Context, agent string, most int, wait, lease time.Duration) ([]agents.Turn, error) {
	q := s.queues[agent]
	turns, err := s.awaitTurns(ctx, q, most, wait, cmp.Or(lease, q.Timeout))
	for i, turn := range turns {
		turns[i] = s.ground(context.WithoutCancel(ctx), q, turn)
	}
	return turns, err
}

func (s *Service) awaitTurns(
	ctx context.Context, q *queue, most int, wait, lease time.Duration,
) ([]agents.Turn, error) {
	turns, _, err := s.claim(ctx, q, most, lease)
	if err != nil || len(turns) > 0 || wait <= 0 {
		return turns, err
	}
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	select {
	case q.lookout <- struct{}{}:
		defer func() { <-q.lookout }()
	case <-ctx.Done():
		return nil, nil
	}
	watcher := s.ledger.DB.Watch(q.topics...)
	defer watcher.Close()
	for {
		turns, next, err := s.claim(context.WithoutCancel(ctx), q, most, lease)
		if err != nil || len(turns) > 0 || !watcher.Wait(ctx, next) {
			return turns, err
		}
	}
}

// claim starts what is due, and says how long it is until more may be.
func (s *Service) claim(
	ctx context.Context, q *queue, most int, lease time.Duration,
) ([]agents.Turn, time.Duration, error) {
	if s.Knowledge.Awaited(q.Knowledge) {
		return nil, readingWait, nil
	}
	var started []*ledger.Turn
	var next time.Duration
	first := int(q.rotation.Add(1))
	err := s.ledger.Write(ctx, func(tx *ledger.Tx) (err error) {
		started, next, err = s.startDue(tx, q, first, most, lease)
		return err
	})
	if err != nil || len(started) == 0 {
		return nil, next, err
	}
	// They are leased now, so they are built even if the caller has left.
	turns, err := s.build(context.WithoutCancel(ctx), started)
	return turns, next, err
}

func (s *Service) startDue(
	tx *ledger.Tx, q *queue, first, most int, lease time.Duration,
) ([]*ledger.Turn, time.Duration, error) {
	var outage ledger.Outage
	var stalled bool
	firstDue := map[string]stored.Time{}
	err := tx.SQL().Together(append(q.readFirstDue(tx, firstDue),
		func() (err error) { outage, err = tx.LockOutage(q.target()); return err },
		func() (err error) { stalled, err = tx.AnyStalled(); return err })...)
	if err == nil && outage.Failures > 0 && q.Caller == nil {
		// It failed while it was of a kind that is called. Now it has come by itself.
		_, err = tx.EndOutage(q.target())
		outage = ledger.Outage{}
	}
	if err != nil {
		return nil, 0, err
	}
	if outage.Failures > 0 {
		q.troubled.Store(true)
		return s.startDespite(outage, tx, q, first, most, lease)
	}
	var started []*ledger.Turn
	if stalled {
		started, err = q.start(revived(tx, ledger.Recovered), q.inTurn(first), most, lease)
		if err != nil {
			return nil, 0, err
		}
	}
	busy := slices.DeleteFunc(q.inTurn(first), func(channel string) bool {
		return firstDue[channel].Until(tx.Now()) > 0
	})
	more, err := q.start(due(tx), busy, most-len(started), lease)
	started = append(started, more...)
	if err != nil || len(started) == most {
		return started, 0, err
	}
	if len(busy) == 0 && !stalled {
		return nil, soonest(tx, firstDue), nil
	}
	next, err := q.nextDue(tx, stalled)
	return started, next, err
}

// startDespite calls an agent that has been failing: once as a probe, and as usual unless it is down.
func (s *Service) startDespite(outage ledger.Outage, tx *ledger.Tx, q *queue, first, most int, lease time.Duration) (
	started []*ledger.Turn, next time.Duration, err error,
) {
	next = outage.ProbeAt.Until(tx.Now())
	if outage.Down() {
		if skipped, err := s.skipWaiting(tx, q, outage); err != nil || skipped {
			return nil, 0, err
		}
		if next > 0 {
			return nil, next, nil
		}
	}
	if outage.ProbeDue(tx.Now()) {
		started, err = q.probe(tx, outage, first, lease)
		if err != nil || len(started) > 0 {
			return started, 0, err
		}
		next = idleProbeWait
	}
	if !outage.Down() {
		started, err = q.start(due(tx), q.inTurn(first), most, lease)
		if err != nil || len(started) == most {
			return started, 0, err
		}
	}
	queued, err := q.nextDue(tx, false)
	return started, min(next, queued), err
}

// source locks up to limit of a channel's turns that may start.
type source func(channel string, limit int) ([]*ledger.Turn, error)

func due(tx *ledger.Tx) source {
	return func(channel string, limit int) ([]*ledger.Turn, error) { return tx.DueTurns(channel, tx.Now(), limit) }
}

func revived(tx *ledger.Tx, how ledger.Revival) source {
	return func(channel string, limit int) ([]*ledger.Turn, error) { return tx.ReviveTurns(channel, how, limit) }
}

// inTurn returns the channels, beginning with another for each first.
func (q *queue) inTurn(first int) []string {
	channels := make([]string, len(q.channels))
	for i := range channels {
		channels[i] = q.channels[(first+i)%len(channels)]
	}
	return channels
}

// start gives each channel an equal share, then lets the busy ones use what the others left.
func (q *queue) start(next source, busy []string, most int, lease time.Duration) (started []*ledger.Turn, err error) {
	for len(busy) > 0 && len(started) < most {
		share := max(1, (most-len(started))/len(busy))
		var again []string
		for _, channel := range busy {
			if len(started) == most {
				break
			}
			due, err := next(channel, share)
			if err != nil {
				return nil, err
			}
			for _, t := range due {
				if err := t.Start(lease, q.Caller != nil); err != nil {
					return nil, err
				}
				if t.State == ledger.Running {
					started = append(started, t)
				}
			}
			if len(due) == share {
				again = append(again, channel)
			}
		}
		busy = again
	}
	return started, nil
}

// readFirstDue returns the tasks that note when each channel's first queued turn may start.
func (q *queue) readFirstDue(tx *ledger.Tx, due map[string]stored.Time) (tasks []func() error) {
	for _, channel := range q.channels {
		tasks = append(tasks, func() (err error) {
			due[channel], err = tx.NextTurnDue(channel)
			return err
		})
	}
	return tasks
}

func (q *queue) nextDue(tx *ledger.Tx, stalled bool) (time.Duration, error) {
	firstDue := map[string]stored.Time{}
	err := tx.SQL().Together(q.readFirstDue(tx, firstDue)...)
	if err != nil {
		return 0, err
	}
	if !stalled {
		return soonest(tx, firstDue), nil
	}
	for channel, due := range firstDue {
		revival, err := tx.NextRevival(channel)
		if err != nil {
			return 0, err
		}
		firstDue[channel] = stored.Earliest(due, revival)
	}
	return soonest(tx, firstDue), nil
}

// soonest returns the wait for the first of the times. What is due already must be locked by another.
func soonest(tx *ledger.Tx, due map[string]stored.Time) time.Duration {
	next := sqlstore.Forever
	for _, at := range due {
		next = min(next, at.Until(tx.Now()))
	}
	if next <= 0 {
		return worker.LockedPause
	}
	return next
}
