package ledger

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"chatgateway/handoff"
	"chatgateway/internal/ledger/alerts"
	"chatgateway/internal/ledger/stored"
	"chatgateway/sqlstore"
)

// reconcileBatch keeps a change of configuration from holding events up.
const reconcileBatch = 100

// never is the deadline of a paused turn: the last day that RFC 3339 can write.
const never = stored.Time(253_402_214_400_000_000)

// Reconcile brings stored work in line with the configuration and the operators, so that no change strands any.
// It may be repeated at any time.
func (l *Ledger) Reconcile(ctx context.Context) error {
	for channel := range l.Policies {
		for _, queue := range []handoff.State{handoff.Person, handoff.Requested} {
			err := l.eachConversation(ctx, reconcileHandoff,
				`SELECT id FROM conversations WHERE queue = $1 AND channel = $2`, queue, channel)
			if err != nil {
				return fmt.Errorf("apply the configuration to the conversations of %s: %w", channel, err)
			}
		}
		if err := l.reconcileAssignees(ctx, channel); err != nil {
			return fmt.Errorf("apply the configuration to the assignments of %s: %w", channel, err)
		}
		err := l.eachConversation(ctx, reconcileTurn, turnsToReconcile(l, channel), channel, never)
		if err != nil {
			return fmt.Errorf("apply the configuration to the turns of %s: %w", channel, err)
		}
	}
	return l.endOrphanedDeliveries(ctx)
}

func turnsToReconcile(l *Ledger, channel string) string {
	const queued = `SELECT conversation_id FROM turns WHERE state = 'queued' AND channel = $1 AND deadline `
	switch policy := l.Policies[channel]; {
	case policy.Agent == "":
		return queued + `<= $2`
	case policy.Suspended:
		return queued + `< $2`
	default:
		return queued + `= $2`
	}
}

// eachConversation runs fn under the lock of each conversation whose id a query yields.
func (l *Ledger) eachConversation(ctx context.Context, fn func(*Conversation) error, query string, args ...any) error {
	var ids []stored.ConversationID
	err := l.DB.Read(ctx, func(tx *sqlstore.Tx) (err error) {
		ids, err = sqlstore.Query(tx, sqlstore.Column[stored.ConversationID], query, args...)
		return err
	})
	if err != nil {
		return err
	}
	slices.Sort(ids)
	for batch := range slices.Chunk(slices.Compact(ids), reconcileBatch) {
		if err := l.Write(ctx, func(tx *Tx) error { return tx.withEach(batch, fn) }); err != nil {
			return err
		}
	}
	return nil
}

// withEach takes every lock first, since fn may lock a tally.
func (tx *Tx) withEach(ids []stored.ConversationID, fn func(*Conversation) error) error {
	var locked []*Conversation
	for _, id := range ids {
		c, err := tx.Lock(id)
		if errors.Is(err, stored.ErrNotFound) {
			continue
		} else if err != nil {
			return err
		}
		locked = append(locked, c)
	}
	for _, c := range locked {
		if err := fn(c); err != nil {
			return err
		}
	}
	return nil
}

// reconcileHandoff finds another person for one who has gone. Saving then sets the timers by today's rules.
func reconcileHandoff(c *Conversation) error {
	if s := c.work.Stall; s.Turn != 0 && !s.Recoverable(c.Policy, c.tx.Now()) {
		return c.recovery().endStall()
	}
	holder := c.Handoff.Operator
	knownToPlatform := strings.Contains(holder, ":")
	if c.Handoff.State != handoff.Person || knownToPlatform {
		return nil
	}
	if stays, err := c.tx.MayAct(holder, c.Channel); err != nil || stays {
		return err
	}
	// The agent gets nothing that was written to a person, unless another person says so.
	c.backlog().set(nil, c.work.Parked.With(c.work.Open...))
	reason := c.HolderName() + " held it, and is no longer an operator of this channel"
	return c.Change(Change{Action: handoff.Request, By: System(), Reason: reason, vacates: true, Quiet: true})
}

// reconcileTurn stops a queued turn's clock while its channel is suspended, and starts it afresh afterwards.
func reconcileTurn(c *Conversation) error {
	if c.work.Turn == 0 {
		return nil
	}
	t, err := c.turn(c.work.Turn)
	switch {
	case err != nil || t.State != Queued:
		return err
	case c.Policy.Agent == "":
		return firstError(t.cancel(), c.scheduler().schedule) // which requests a person
	case c.Policy.Suspended:
		return t.liveUntil(never)
	default:
		return t.liveUntil(c.tx.Now().Add(c.Policy.TurnTTL))
	}
}

// endOrphanedDeliveries ends what waits for a subscription or a bridge that has left the configuration.
// A channel may only have been misspelt, so what waits for one fails no sooner than it would have.
func (l *Ledger) endOrphanedDeliveries(ctx context.Context) error {
	var targets []string
	err := l.DB.Read(ctx, func(tx *sqlstore.Tx) (err error) {
		targets, err = targetsWithWork(tx)
		return err
	})
	for _, target := range slices.DeleteFunc(targets, l.isConfigured) {
		if err != nil {
			break
		}
		err = l.eachConversation(ctx, func(c *Conversation) error { return endDeliveriesTo(c, target) },
			`SELECT conversation_id FROM deliveries WHERE target = $1 AND due_at > 0
			UNION ALL SELECT conversation_id FROM deliveries d WHERE d.target = $1 AND `+isStoppedEvent, target)
	}
	return err
}

const isStoppedEvent = `d.state IN ('failed', 'uncertain') AND d.state NOT IN ('sent', 'recorded') AND d.kind = 'event'`

// targetsWithWork returns those that have a delivery due, or an event that has stopped.
func targetsWithWork(tx *sqlstore.Tx) ([]string, error) {
	targets, err := sqlstore.Query(tx, sqlstore.Column[string], `SELECT d.target FROM deliveries d WHERE `+isStoppedEvent)
	for target := ""; err == nil; {
		err = tx.QueryRow(`SELECT target FROM deliveries WHERE target > $1 AND due_at > 0 ORDER BY target LIMIT 1`, target).
			Scan(&target)
		if err == nil {
			targets = append(targets, target)
		}
	}
	slices.Sort(targets)
	return slices.Compact(targets), stored.Optional(err)
}

func (l *Ledger) isConfigured(target string) bool {
	if channel, isChannel := strings.CutPrefix(target, ChannelTarget("")); isChannel {
		return l.Policies[channel] != nil
	}
	if slices.ContainsFunc(l.Bridges, func(b *Bridge) bool { return BridgeTarget(b.ID) == target }) {
		return true
	}
	return slices.Contains(l.Subscriptions, strings.TrimPrefix(target, SubscriptionTarget("")))
}

func endDeliveriesTo(c *Conversation, target string) error {
	open, err := c.deliveries(`d.target = $2 AND (d.state IN ('pending', 'sending') OR `+isStoppedEvent+`)
		ORDER BY d.id DESC`, target)
	if err != nil {
		return err
	}
	now, reason := c.tx.Now(), Receiver(target)+" is no longer configured"
	for _, d := range open {
		switch {
		case d.State == Sending && d.DueAt > now:
			continue
		case d.Kind == KindMirror:
			err = d.end(Withdrawn, reason)
		case d.Kind == KindEvent:
			err = firstError(d.end(Withdrawn, reason), func() error { return tellOfDropping(c, target) })
		case now.Sub(d.CreatedAt) >= c.Policy.GiveUpAfter:
			d.InDoubt = d.InDoubt || d.State == Sending
			err = d.GiveUp(reason)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// tellOfDropping puts one alert in the place of those about the target's failures.
func tellOfDropping(c *Conversation, target string) error {
	err := c.tx.Alerts().End(c.Channel,
		SendingAlert(target, ""), abandonedAlert(target, Failed, ""), abandonedAlert(target, Uncertain, ""))
	return firstError(err, func() error { return c.tx.Alerts().Raise(c.Channel, droppedAlert(target)) })
}

func droppedAlert(target string) alerts.Alert {
	return alerts.Alert{
		Kind: alerts.DeliveryFailed, Severity: alerts.Warning, Fold: target + "/removed",
		Subject: "Events for " + Receiver(target) + " were dropped",
		Body:    "It is no longer configured. They are listed as withdrawn deliveries.",
	}
}
