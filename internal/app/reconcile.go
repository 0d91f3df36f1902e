package app

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"time"

	"chatgateway/channels"
	"chatgateway/internal/auth"
	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/alerts"
	"chatgateway/internal/lib/worker"
	"chatgateway/internal/record/health"
)

// lookAgainAfter catches the takeover of an operator whose request was under way as they lost their rights.
const lookAgainAfter = 30 * time.Second

// prepare does what must come before the first event.
func (w *wiring) prepare(ctx context.Context) error {
	if err := w.tellAdapters(ctx); err != nil {
		return err
	}
	return w.renameThreads(ctx)
}

// renameThreads comes before the first event, which might otherwise open a second conversation beside an older one.
func (w *wiring) renameThreads(ctx context.Context) error {
	for id, adapter := range w.adapters {
		renamer, ok := adapter.(channels.Renamer)
		if !ok {
			continue
		}
		if err := w.gate.Rename(ctx, id, renamer); err != nil {
			return fmt.Errorf("rename the threads of %s: %w", id, err)
		}
	}
	return nil
}

// reconcile applies the configuration to the work that is stored: at once, when operators change, and every hour.
func (w *wiring) reconcile(ctx context.Context) {
	reported := false
	var due time.Time
	var applied ledger.Directory
	step := func(ctx context.Context) (time.Duration, error) {
		operators, err := w.accounts.Directory(ctx)
		if err != nil {
			return 0, err
		}
		wait := sweepEvery
		if left := time.Until(due); left > 0 {
			if reflect.DeepEqual(operators, applied) { // a shared store's watcher also wakes unasked
				return left, nil
			}
			wait = lookAgainAfter
		}
		if err := w.ledger.Reconcile(ctx); err != nil {
			return 0, err
		}
		if !reported {
			if err := errors.Join(w.reportRemoved(ctx), w.accounts.DropOrphans(ctx)); err != nil {
				return 0, err
			}
		}
		reported, applied, due = true, operators, time.Now().Add(wait)
		return wait, nil
	}
	worker.Loop(ctx, w.log, "apply the configuration", w.db.Watch(ledger.TopicOperators), step)
}

// reportRemoved deals with the channels and connections that have left the configuration.
func (w *wiring) reportRemoved(ctx context.Context) error {
	all, err := w.health.Channels(ctx, &auth.Operator{})
	if err != nil {
		return fmt.Errorf("list the channels: %w", err)
	}
	for _, c := range all {
		if err := w.clearRemovedConnection(ctx, c); err != nil {
			return fmt.Errorf("clear the connection of %s: %w", c.ID, err)
		}
		if err := w.alertIfRemovedWithWork(ctx, c); err != nil {
			return fmt.Errorf("report the removed channel %s: %w", c.ID, err)
		}
	}
	return nil
}

func (w *wiring) clearRemovedConnection(ctx context.Context, c health.Channel) error {
	_, listens := w.adapters[c.ID].(channels.Listener)
	if listens || c.Connection == nil {
		return nil
	}
	return w.ledger.Write(ctx, func(tx *ledger.Tx) error { return tx.SaveConnection(c.ID, nil) })
}

func (w *wiring) alertIfRemovedWithWork(ctx context.Context, c health.Channel) error {
	if c.Health != health.Removed || c.Waiting+c.Unsent+c.Quarantined == 0 {
		return nil
	}
	w.log.Warn("a removed channel has work, which waits until it is configured again",
		"channel", c.ID, "unanswered", c.Waiting, "unsent", c.Unsent, "quarantined", c.Quarantined)
	alert := alerts.Alert{
		Kind: alerts.ChannelDown, Severity: alerts.Warning, Fold: alerts.FoldRemoved,
		Subject: "The removed channel " + c.ID + " has work",
		Body: fmt.Sprintf("Unanswered: %d. Unsent: %d. In quarantine: %d. Configure it again, or close its conversations.",
			c.Waiting, c.Unsent, c.Quarantined),
	}
	return w.ledger.Write(ctx, func(tx *ledger.Tx) error { return tx.Alerts().Raise(c.ID, alert) })
}
