package intake

import (
	"context"
	"errors"
	"slices"
	"time"

	"chatgateway/internal/ledger"
	"chatgateway/sqlstore"
)

// shift runs a lane's batches one after another. It ends when none waits, or with
// the batch during whose commit it has handed the lane on to another shift.
type shift struct {
	lane     *lane
	before   forerunner
	handedOn bool
	ended    chan struct{}
}

// forerunner is the shift that handed a lane on. The zero value is none.
type forerunner struct {
	// lastReceipt is the channel's once the forerunner's last batch is stored.
	lastReceipt int64
	ended       <-chan struct{}
}

// errOvertaking says that a batch has got the lock, and the one before it has not been stored.
var errOvertaking = errors.New("an earlier batch is not stored")

func (l *lane) runShift(batch []*ticket, before forerunner) {
	w := &shift{lane: l, before: before, ended: make(chan struct{})}
	defer close(w.ended)
	for len(batch) > 0 {
		batch = w.admit(batch)
		if !w.handedOn {
			time.Sleep(l.pause())
			batch = l.next(batch)
		}
	}
}

// handOn sends the next batch after one that has only its commit left, if that pays.
func (w *shift) handOn(lastReceipt int64) {
	if w.handedOn || !w.lane.startsEarly() {
		return
	}
	w.handedOn = true
	go func() { w.lane.runShift(w.lane.next(nil), forerunner{lastReceipt, w.ended}) }()
}

// admit answers as much of a batch as it has time for, and returns the rest.
func (w *shift) admit(batch []*ticket) (leftOver []*ticket) {
	batch = slices.DeleteFunc(batch, answerIfGone)
	if len(batch) == 0 {
		return nil
	}
	began := time.Now()
	result, err := w.transact(batch)
	switch {
	case err == nil:
		w.lane.record(began, result.timing, timeFor(batch))
		for i, o := range result.outcomes {
			batch[i].done <- o
		}
		return batch[len(result.outcomes):]
	case errors.Is(err, errOvertaking):
		<-w.before.ended
		w.before = forerunner{}
		return w.admit(batch)
	case result.eventFailed && len(batch) > 1:
		w.lane.admitByHalves(batch)
	default:
		for _, t := range batch {
			t.done <- outcome{err: err}
		}
	}
	return nil
}

// admitByHalves narrows a failure down to its event, and stores the others in their order.
func (l *lane) admitByHalves(batch []*ticket) {
	w := &shift{lane: l, handedOn: true} // so that it starts no other
	for half := range slices.Chunk(batch, (len(batch)+1)/2) {
		for len(half) > 0 {
			half = w.admit(half)
		}
	}
}

type batchResult struct {
	outcomes []outcome
	timing   timing
	// eventFailed says that nothing was stored, and that one of the events may be to blame.
	eventFailed bool
}

func (w *shift) transact(batch []*ticket) (result batchResult, err error) {
	var locked, ruleFailed bool
	var rulesEnded time.Time
	open := func(s *session) error {
		readChannel := func() error {
			err := s.readChannel()
			locked = err == nil
			return err
		}
		began := time.Now()
		err := s.sql.Together(append([]func() error{s.lock, readChannel}, s.readAhead(batch)...)...)
		result.timing = timing{waited: s.waited, opening: time.Since(began) - s.waited}
		if err == nil && s.lastReceipt < w.before.lastReceipt {
			return errOvertaking
		}
		return err
	}
	decide := func(s *session) (err error) {
		result.outcomes, err = s.receiveBatch(batch)
		ruleFailed, rulesEnded = err != nil, time.Now()
		if len(result.outcomes) == len(batch) {
			w.handOn(s.lastReceipt)
		}
		return err
	}
	err = w.lane.gate.inSession(context.Background(), w.lane.channel, open, decide)
	result.timing.events, result.timing.commit = len(result.outcomes), time.Since(rulesEnded)
	result.eventFailed = ruleFailed || locked && sqlstore.StatementFailed(err)
	return result, err
}

func answerIfGone(t *ticket) bool {
	err := t.ctx.Err()
	if err != nil {
		t.done <- outcome{err: err}
	}
	return err != nil
}

// receiveBatch deals with the first event, and with more while there is time.
// The batch's size came from the last one, and the database may have slowed since.
func (s *session) receiveBatch(batch []*ticket) ([]outcome, error) {
	began, allowed := time.Now(), timeFor(batch)
	outcomes := make([]outcome, 0, len(batch))
	for _, t := range batch {
		if err := t.ctx.Err(); err != nil { // its caller left during the wait for the lock
			outcomes = append(outcomes, outcome{err: err})
			continue
		}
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
