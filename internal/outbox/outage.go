package outbox

import (
	"context"
	"errors"

	"chatgateway/channels"
	"chatgateway/internal/ledger"
)

// stillDown asks the platform before a probe, where that can be done without sending.
func (t *target) stillDown(ctx context.Context, a attempt) *channels.SendError {
	prober, canAsk := t.sender.(channels.Prober)
	if !a.probes || !canAsk {
		return nil
	}
	failure, failed := errors.AsType[*channels.SendError](prober.Probe(ctx))
	if !failed || failure.Outcome == channels.Permanent {
		return nil
	}
	return &channels.SendError{Outcome: channels.Temporary, Reason: failure.Reason, RetryAfter: failure.RetryAfter}
}

// trackOutage counts an attempt's result toward its target's outage. A refusal shows that the target is there.
func (t *target) trackOutage(tx *ledger.Tx, d *ledger.Delivery, f *channels.SendError) error {
	switch {
	case f == nil || f.Outcome == channels.Permanent || f.Gone:
		return t.endOutage(tx)
	case f.Shortage:
		return nil
	default:
		t.troubled.Store(true)
		call := ledger.FailedCall{Reason: f.Reason, Blame: ledger.Broken, First: d.Failures == 0}
		before, after, err := tx.AddToOutage(t.name, call)
		if err != nil || before.Down() || !after.Down() {
			return err
		}
		return tx.Alerts().Raise(d.Channel, ledger.SendingAlert(t.name, after.Reason))
	}
}

func (t *target) endOutage(tx *ledger.Tx) error {
	// If this transaction fails, the next claim sees the outage and sets it again.
	if !t.troubled.Swap(false) {
		return nil
	}
	_, err := tx.EndOutage(t.name)
	return err
}
