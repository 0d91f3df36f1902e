package intake

import (
	"context"
	"slices"
	"sync"
	"time"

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
	// working is the size of the latest batch under way, and 0 in an idle lane.
	working int
	pace    pace
	sizing  sizing
	cue     cue
	// ended is when the last batch did.
	ended time.Time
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
		go l.runShift([]*ticket{t}, forerunner{})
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

func (l *lane) startsEarly() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.cue.early && len(l.waiting) > 0
}

func (l *lane) pause() time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.cue.pause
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

func (l *lane) record(began time.Time, t timing, allowed time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	now := time.Now()
	took, sinceLast := now.Sub(began), now.Sub(l.ended)
	l.ended, l.cue = now, l.cue.after(t)
	l.sizing = l.sizing.after(t.events, took-t.waited)
	if l.sizing.size(allowed) <= 2*t.events { // a batch far smaller than the next may be says nothing of the pace
		l.pace = l.pace.after(t.events, min(took, sinceLast)) // what two batches shared counts once
	}
}
