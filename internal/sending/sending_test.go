package sending

import (
	"context"
	"errors"
	"log/slog"
	"testing"
	"time"

	"chatgateway/channels"
	"chatgateway/internal/ledger"
	"chatgateway/internal/testkit/dbtest"
	"chatgateway/sqlstore"
)

type oneAttempt struct{}

func (oneAttempt) LogValue() slog.Value { return slog.GroupValue() }

// endless always has an attempt due.
type endless struct {
	call     func() Result
	recorded []Result
}

func (*endless) Claim(*ledger.Tx, int, time.Time) ([]oneAttempt, time.Duration, error) {
	return []oneAttempt{{}}, 0, nil
}

func (w *endless) Call(context.Context, oneAttempt) Result { return w.call() }

func (w *endless) Record(_ *ledger.Tx, _ oneAttempt, r Result) error {
	w.recorded = append(w.recorded, r)
	return nil
}

// flushAt flushes a new queue at each of the times, as a gateway that keeps restarting would.
func flushAt(t *testing.T, w *endless, times ...time.Duration) {
	database := dbtest.SQLite(t)
	for _, elapsed := range times {
		now := func() time.Time { return time.Unix(1_800_000_000, 0).Add(elapsed) }
		db := dbtest.Open(t, database, sqlstore.Options{Now: now})
		q := Queue[oneAttempt]{
			Work: w, Ledger: ledger.New(db, ledger.Rules{}), Log: slog.New(slog.DiscardHandler),
			Target: "somewhere", RecordTime: time.Minute,
		}
		_, err := q.Flush(t.Context(), 1)
		if err := errors.Join(err, db.Close()); err != nil {
			t.Fatal(err)
		}
	}
}

func TestAPauseHoldsTheWholeTargetAcrossRestarts(t *testing.T) {
	for name, tc := range map[string]struct {
		result   Result
		attempts int
	}{
		"a success that asks for one":  {Result{Sent: &channels.Sent{Pause: time.Minute}}, 2},
		"a limit on the whole channel": {Failed(&channels.SendError{RetryAfter: time.Minute, WholeChannel: true}), 2},
		"a limit on one conversation":  {Failed(&channels.SendError{RetryAfter: time.Minute}), 3},
	} {
		w := &endless{call: func() Result { return tc.result }}
		flushAt(t, w, 0, 59*time.Second, time.Minute)
		if len(w.recorded) != tc.attempts {
			t.Errorf("after %s there were %d attempts, want %d", name, len(w.recorded), tc.attempts)
		}
	}
}

func TestACallThatPanicsHasAnUnknownOutcome(t *testing.T) {
	w := &endless{call: func() Result { panic("a bug") }}
	flushAt(t, w, 0)
	if failure := w.recorded[0].Failure; failure == nil || failure.Outcome != channels.Unknown {
		t.Errorf("it was recorded as %+v", failure)
	}
}
