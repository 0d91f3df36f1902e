package outbox

import (
	"context"
	"errors"
	"time"

	"chatgateway/channels"
	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/lib/backoff"
	"chatgateway/internal/sending"
)

const (
	retryBase = time.Second
	// lookUpDelay lets a request that may still be under way land before it is looked for.
	lookUpDelay = 2 * time.Second
	// reportWait is how long a report may take to settle an unknown outcome before a person is told.
	reportWait = 10 * time.Second
	// maxLookUps bounds the failures in a row before an unknown outcome is left to people.
	maxLookUps = 8
)

// Call sends a part, settles a placeholder, or looks a part up. A look-up that finds nothing has an empty result.
func (t *target) Call(ctx context.Context, a attempt) sending.Result {
	if time.Now().After(a.deadline) {
		return sending.Failed(channels.Fail(channels.Temporary, "the gateway stalled before the send began"))
	}
	ctx, cancel := context.WithDeadline(ctx, a.deadline)
	defer cancel()
	if failure := t.stillDown(ctx, a); failure != nil {
		return sending.Failed(failure)
	}
	var sent channels.Sent
	var err error
	found := true
	switch settler, canSettle := t.sender.(channels.Settler); {
	case a.lookUp:
		sent, found, err = t.sender.(channels.Finder).Find(ctx, a.part)
	case !a.settles:
		sent, err = t.send(ctx, a)
	case canSettle:
		err = settler.Settle(ctx, a.part)
	}
	switch {
	case err != nil:
		return sending.Failed(err)
	case found:
		return sending.Result{Sent: &sent}
	}
	return sending.Result{}
}

// Record moves the delivery on, unless the attempt has lost its lease.
func (t *target) Record(tx *ledger.Tx, a attempt, r sending.Result) error {
	d, err := tx.LockDelivery(a.delivery)
	if errors.Is(err, stored.ErrNotFound) {
		return nil
	}
	if err == nil && *a.listedInstead { // also if a report has overtaken this result
		err = d.NoteListed()
	}
	if err != nil || d.State != ledger.Sending || d.Epoch != a.epoch {
		return err
	}
	if err := t.trackOutage(tx, d, r.Failure); err != nil {
		return err
	}
	if a.part.Invitation {
		if r.Sent != nil || r.Failure.Outcome == channels.Unknown {
			return d.Invited()
		}
		d.NotInvited()
	}
	if r.Sent != nil {
		return d.Arrived(*r.Sent, a.last)
	}
	expired := d.Expires() && d.Failures > 0 && tx.Now().Sub(d.FailingSince) >= d.Conversation.Policy.GiveUpAfter
	if r.Failure != nil {
		return t.recordFailure(d, a, r.Failure, expired)
	}
	d.InDoubt = false
	if expired {
		return d.Abandon(ledger.Failed, d.Reason)
	}
	return d.Continue(0)
}

func (t *target) recordFailure(d *ledger.Delivery, a attempt, f *channels.SendError, expired bool) error {
	d.InDoubt = d.InDoubt || f.Outcome == channels.Unknown
	if err := errors.Join(d.RecordFailure(f.Reason), d.Learn(f)); err != nil {
		return err
	}
	wait := max(f.RetryAfter, backoff.Delay(retryBase, d.Failures, int64(d.ID)))
	if a.probes {
		wait = f.RetryAfter // the outage spaces the probes, and a backoff would outlast it
	}
	_, canFind := t.sender.(channels.Finder)
	hopeless := f.Outcome == channels.Permanent || expired
	lookedEnough := d.Expires() && d.Failures >= maxLookUps && !a.probes
	switch {
	case f.Gone && d.Kind == ledger.KindMirror:
		return d.Remake()
	case f.WindowClosed && !a.part.Invitation && d.Conversation.Policy.Window > 0:
		// Its next attempt meets the closed window.
		return d.Continue(0)
	case hopeless, a.lookUp && (d.BehindFence() || lookedEnough):
		return d.GiveUp(f.Reason)
	case !d.InDoubt || a.settles:
		return d.Continue(wait)
	case canFind && d.BehindFence():
		return d.Continue(lookUpDelay) // a person's reply waits behind it
	case canFind:
		return d.Continue(max(wait, lookUpDelay))
	case t.traits.Reports && !d.BehindFence():
		return d.Continue(reportWait)
	case t.traits.Idempotent && !d.BehindFence():
		return d.Continue(wait)
	default:
		return d.Abandon(ledger.Uncertain, f.Reason)
	}
}
