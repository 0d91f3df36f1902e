package intake

import (
	"context"
	"slices"
	"sync"
	"time"

	"chatgateway/internal/ledger"
	"chatgateway/sqlstore"
)

// lane gathers a channel's events while the last batch commits. A channel's
// events take turns anyway, so they may as well share its lock and its counts.
//
// It lets in only those whom it can answer in time, so that under overload none of its work is in vain.
type lane struct {
	gate    *Gate
	channel string

	mu      sync.Mutex
	waiting []*ticket
	// working is the size of the batch under way, and 0 in an idle lane.
	working int
	pace    pace
	sizing  sizing
	// contended is how long the last batch waited for other nodes. Only drain touches it.
	contended time.Duration
}

// ticket is a request's place in a lane.
type ticket struct {
	*request
	ctx      context.Context
	came     time.Time
	patience time.Duration
	done     chan outcome
}

// canWait reports whether the caller will still be there after d.
func (t *ticket) canWait(now time.Time, d time.Duration) bool {
	return t.patience-now.Sub(t.came) > d
}

func (l *lane) submit(ctx context.Context, r *request) outcome {
	if err := ctx.Err(); err != nil {
		return outcome{err: err}
	}
	t := &ticket{request: r, ctx: ctx, came: time.Now(), patience: sqlstore.Forever, done: make(chan outcome, 1)}
	if deadline, ok := ctx.Deadline(); ok {
		t.patience = deadline.Sub(t.came)
	}
	if !l.join(t) {
		return outcome{err: ErrOverloaded}
	}
	select {
	case o := <-t.done:
		return o
	case <-ctx.Done():
		l.leave(t)
		return outcome{err: ctx.Err()}
	}
}

// join keeps a batch's time to spare, so that whoever is let in is seldom turned out again.
func (l *lane) join(t *ticket) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.working == 0 {
		l.working = 1
		go l.drain([]*ticket{t})
		return true
	}
	place := l.working + len(l.waiting) + 1
	if !t.canWait(t.came, l.pace.wait(place)+batchTime(t.patience)) {
		return false
	}
	l.waiting = append(l.waiting, t)
	return true
}

// leave lets go of an event, which may be large, even while the database hangs.
func (l *lane) leave(t *ticket) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if i := slices.Index(l.waiting, t); i >= 0 {
		l.waiting = slices.Delete(l.waiting, i, i+1)
	}
}

func (l *lane) drain(batch []*ticket) {
	for len(batch) > 0 {
		leftOver := l.admit(batch)
		time.Sleep(gatherTime(l.contended))
		batch = l.next(leftOver)
	}
}

// next puts what a batch left over back at the front, and returns the next batch.
func (l *lane) next(leftOver []*ticket) []*ticket {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.waiting = slices.Insert(l.waiting, 0, leftOver...)
	l.shed(time.Now())
	first := l.waiting[:min(len(l.waiting), maxBatch)]
	l.working = min(len(first), l.sizing.size(timeFor(first)))
	if l.working == 0 {
		l.pace = pace{} // the small batches of a quiet hour say nothing of the next burst
	}
	batch := slices.Clone(first[:l.working])
	l.waiting = slices.Delete(l.waiting, 0, l.working)
	return batch
}

// shed refuses those whose turn would come too late.
func (l *lane) shed(now time.Time) {
	place := 1
	l.waiting = slices.DeleteFunc(l.waiting, func(t *ticket) bool {
		if t.canWait(now, max(l.pace.wait(place), batchTime(t.patience))) {
			place++
			return false
		}
		t.done <- outcome{err: ErrOverloaded}
		return true
	})
}

// timeFor returns how long a batch may take, which its least patient caller decides.
func timeFor(batch []*ticket) time.Duration {
	allowed := maxBatchTime
	for _, t := range batch {
		allowed = min(allowed, batchTime(t.patience))
	}
	return allowed
}

// admit answers as much of a batch as it has time for, and returns the rest. If one fails it, each runs alone.
func (l *lane) admit(batch []*ticket) (leftOver []*ticket) {
	batch = slices.DeleteFunc(batch, answerIfGone)
	if len(batch) == 0 {
		return nil
	}
	began := time.Now()
	outcomes, eventFailed, err := l.transact(batch)
	if err == nil {
		l.record(len(outcomes), time.Since(began), timeFor(batch))
		for i, o := range outcomes {
			batch[i].done <- o
		}
		return batch[len(outcomes):]
	}
	for _, t := range batch {
		if eventFailed && len(batch) > 1 {
			l.admit([]*ticket{t})
		} else {
			t.done <- outcome{err: err}
		}
	}
	return nil
}

// transact runs a batch. eventFailed says that nothing was stored, and that one of its events may be to blame.
func (l *lane) transact(batch []*ticket) (outcomes []outcome, eventFailed bool, err error) {
	var locked, ruleFailed bool
	open := func(s *session) error {
		readChannel := func() error {
			err := s.readChannel()
			locked, l.contended = err == nil, s.waited
			return err
		}
		return s.sql.Together(append([]func() error{s.lock, readChannel}, s.readAhead(batch)...)...)
	}
	err = l.gate.inSession(context.Background(), l.channel, open, func(s *session) (err error) {
		outcomes, err = s.receiveBatch(batch)
		ruleFailed = err != nil
		return err
	})
	return outcomes, ruleFailed || locked && sqlstore.StatementFailed(err), err
}

func answerIfGone(t *ticket) bool {
	err := t.ctx.Err()
	if err != nil {
		t.done <- outcome{err: err}
	}
	return err != nil
}

func (l *lane) record(events int, took, allowed time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.sizing = l.sizing.after(events, took-l.contended)
	if l.sizing.size(allowed) <= 2*events { // a batch far smaller than the next may be says nothing of the pace
		l.pace = l.pace.after(events, took)
	}
}

// receiveBatch deals with the first event, and with more while there is time.
// The batch's size came from the last one, and the database may have slowed since.
func (s *session) receiveBatch(batch []*ticket) ([]outcome, error) {
	began, allowed := time.Now(), timeFor(batch)
	outcomes := make([]outcome, 0, len(batch))
	for _, t := range batch {
		o, err := s.receive(t.request)
		if err != nil {
			return nil, err
		}
		outcomes = append(outcomes, o)
		if time.Since(began) > allowed {
			break
		}
	}
	s.sql.Measure(sqlstore.Sample{Name: ledger.SampleBatch, Channel: s.channel, Value: float64(len(outcomes))})
	return outcomes, nil
}
