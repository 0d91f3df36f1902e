package ledger

import (
	"cmp"
	"context"
	"time"

	"chatgateway/handoff"
	"chatgateway/internal/ledger/alerts"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/ledger/work"
)

// timers are what a conversation does when time has passed.
type timers struct{ *Conversation }

func (c *Conversation) timers() timers { return timers{c} }

func (c timers) next() stored.Time {
	return stored.Earliest(c.remindAt(), c.handbackAt(), c.costRoomAt(), c.work.PlaceholderDue(), c.SnoozedUntil)
}

func (c timers) remindAt() stored.Time {
	interval := c.Policy.RemindAfter
	if c.work.AssigneeAlone {
		interval = cmp.Or(interval, assigneeWait)
	}
	if due := c.work.NextReminder(interval); due != 0 {
		return nextOpen(c.Policy, due)
	}
	return 0
}

func (c timers) handbackAt() stored.Time {
	if c.Handoff.State != handoff.Person || c.Policy.HandbackAfter == 0 || c.SnoozedUntil != 0 {
		return 0
	}
	return c.work.HolderAt.Add(c.Policy.HandbackAfter)
}

func (c timers) costRoomAt() stored.Time {
	if len(c.work.Open) == 0 {
		return 0
	}
	return c.work.CostRoomAt
}

// RunDueTimer acts on the conversation whose timer is most overdue, and returns
// how long it is until the next should be looked at.
func (l *Ledger) RunDueTimer(ctx context.Context) (wait time.Duration, err error) {
	err = l.Write(ctx, func(tx *Tx) (err error) {
		wait, err = tx.runDueTimer()
		return err
	})
	return wait, err
}

func (tx *Tx) runDueTimer() (time.Duration, error) {
	found, err := tx.lockUnlessBusy(`SELECT ` + ConversationColumns + `, c.id FROM conversations c
		WHERE c.timer_at > 0 ORDER BY c.timer_at LIMIT 1 FOR UPDATE SKIP LOCKED`)
	now := tx.Now()
	if err != nil || len(found) == 0 {
		return stored.Time(0).Until(now), err
	}
	c := found[0].conversation
	if c.timerAt > now {
		// Saving may move the timer if the policy has changed; that wakes the caller.
		return c.timerAt.Until(now), nil
	}
	return 0, c.timers().runFirstDue(now)
}

func (c timers) runFirstDue(now stored.Time) error {
	due := func(t stored.Time) bool { return t != 0 && t <= now }
	switch {
	case due(c.SnoozedUntil):
		return c.Snooze().runOut()
	case due(c.handbackAt()):
		return c.Change(Change{Action: handoff.Handback, By: System(), Confirm: true})
	case due(c.costRoomAt()):
		return c.liftCostGuard()
	case due(c.remindAt()):
		return c.remind()
	}
	return nil
}

func (c timers) liftCostGuard() error {
	c.work.CostRoomAt = 0
	if c.work.Cause == work.CostGuard && c.Handoff.State == handoff.Requested && c.scheduler().agentPaused() != "" {
		// The guard's own request must not keep the agent silent past its day.
		return c.Change(Change{Action: handoff.Dismiss, By: System()})
	}
	return c.scheduler().schedule()
}

func (c timers) remind() error {
	now := c.tx.Now()
	a := alerts.Alert{
		Kind: alerts.PartyWaiting, Severity: alerts.Urgent, Subject: "Someone is still waiting",
		Body: "No person has answered for " + now.Sub(c.work.WaitingSince).Round(time.Second).String() + ".",
	}
	// Staff known only to a platform have no inbox, so everyone is told at once.
	holderHasInbox, err := c.tx.MayAct(c.Handoff.Operator, c.Channel)
	if err != nil {
		return err
	}
	if c.work.Remind(holderHasInbox, now) {
		a.To, a.Severity = []string{c.Handoff.Operator}, alerts.Warning
	}
	return c.alert(a)
}
