package turns

import (
	"cmp"
	"context"
	"time"

	"chatgateway/internal/agents"
	"chatgateway/internal/ledger"
	"chatgateway/internal/worker"
	"chatgateway/sqlstore"
)

// Claim starts up to most of a pull agent's turns. If none is due it waits for
// one, until wait has passed or ctx ends. A lease of 0 is the agent's timeout.
func (s *Service) Claim(ctx context.Context, agent string, most int, wait, lease time.Duration) ([]agents.Turn, error) {
	q := s.queues[agent]
	lease = cmp.Or(lease, q.Timeout)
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
func (s *Service) claim(ctx context.Context, q *queue, most int, lease time.Duration) ([]agents.Turn, time.Duration, error) {
	var started []*ledger.Turn
	var next time.Duration
	first := int(q.rotation.Add(1))
	err := s.ledger.Write(ctx, func(tx *ledger.Tx) (err error) {
		if started, err = q.start(tx, first, most, lease); err != nil || len(started) == most {
			next = 0
			return err
		}
		next, err = q.nextDue(tx)
		return err
	})
	if err != nil || len(started) == 0 {
		return nil, next, err
	}
	// They are leased now, so they are built even if the caller has left.
	turns, err := s.build(context.WithoutCancel(ctx), started)
	return turns, next, err
}

// start gives each channel an equal share, then lets the busy ones use what the others left.
func (q *queue) start(tx *ledger.Tx, first, most int, lease time.Duration) (started []*ledger.Turn, err error) {
	busy := make([]string, len(q.channels))
	for i := range busy {
		busy[i] = q.channels[(first+i)%len(busy)]
	}
	for len(busy) > 0 && len(started) < most {
		share := max(1, (most-len(started))/len(busy))
		var again []string
		for _, channel := range busy {
			if len(started) == most {
				break
			}
			due, err := tx.DueTurns(channel, share)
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

func (q *queue) nextDue(tx *ledger.Tx) (time.Duration, error) {
	next := sqlstore.Forever
	for _, channel := range q.channels {
		var due ledger.Time
		err := tx.QueryRow(`SELECT COALESCE((SELECT due_at FROM turns WHERE state = 'queued' AND channel = $1 ORDER BY due_at LIMIT 1), 0)`, channel).Scan(&due)
		if err != nil {
			return 0, err
		}
		next = min(next, due.Until(tx.Now()))
	}
	if next <= 0 {
		next = worker.LockedPause
	}
	return next, nil
}
