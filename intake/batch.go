package intake

import (
	"context"
	"slices"
	"time"

	"chatgateway/internal/ledger"
	"chatgateway/sqlstore"
)

// admit answers as much of a batch as it has time for, and returns the rest. If one fails it, each runs alone.
// It calls decided, perhaps more than once, when the rules have dealt with every event.
func (l *lane) admit(batch []*ticket, decided func()) (leftOver []*ticket) {
	batch = slices.DeleteFunc(batch, answerIfGone)
	if len(batch) == 0 {
		return nil
	}
	began := time.Now()
	result, err := l.transact(batch, decided)
	if err == nil {
		l.record(len(result.outcomes), began, result.timing, timeFor(batch))
		for i, o := range result.outcomes {
			batch[i].done <- o
		}
		return batch[len(result.outcomes):]
	}
	for _, t := range batch {
		if result.eventFailed && len(batch) > 1 {
			l.admit([]*ticket{t}, func() {})
		} else {
			t.done <- outcome{err: err}
		}
	}
	return nil
}

type batchResult struct {
	outcomes []outcome
	timing   timing
	// eventFailed says that nothing was stored, and that one of the events may be to blame.
	eventFailed bool
}

func (l *lane) transact(batch []*ticket, decided func()) (result batchResult, err error) {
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
		return err
	}
	err = l.gate.inSession(context.Background(), l.channel, open, func(s *session) (err error) {
		result.outcomes, err = s.receiveBatch(batch)
		ruleFailed, rulesEnded = err != nil, time.Now()
		if len(result.outcomes) == len(batch) {
			decided()
		}
		return err
	})
	result.timing.commit = time.Since(rulesEnded)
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
