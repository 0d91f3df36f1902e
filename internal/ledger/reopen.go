package ledger

import (
	"cmp"

	"chatgateway/channels"
	"chatgateway/handoff"
	"chatgateway/internal/ledger/work"
)

// ActionReopen is the action of the record that [Conversation.Reopen] leaves.
const ActionReopen = "reopen"

// Reopen undoes a close: what it passed over is unanswered again, and whoever was
// to answer is again. A colleague's hold becomes a request. An open conversation stays as it is.
func (c *Conversation) Reopen(by channels.Author) error {
	if !c.Handoff.Closed {
		return nil
	}
	was := cmp.Or(c.work.BeforeClose, work.NewBeforeClose(handoff.Handoff{State: handoff.Agent}, &c.work.Backlog))
	c.backlog().set(was.Backlog.Open, was.Backlog.Parked)
	c.work.Handled, c.work.HolderOwes, c.work.BeforeClose = was.Backlog.Handled, was.Backlog.HolderOwes, nil
	if err := c.Record(by, "", Facts{Action: ActionReopen}); err != nil {
		return err
	}
	if was.Operator == by.ID {
		return c.Change(Change{Action: handoff.Takeover, By: by, Quiet: true})
	}
	if was.Handoff == handoff.Agent {
		return c.scheduler().schedule()
	}
	request := Change{Action: handoff.Request, By: by, Reason: cmp.Or(was.Reason, "it was reopened"), Quiet: true}
	request.cause = was.Cause
	return firstError(c.Change(request), c.scheduler().schedule)
}
