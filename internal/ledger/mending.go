package ledger

import (
	"chatgateway/handoff"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/ledger/work"
)

// recovery takes up what a failure left, and ends the request that it caused.
type recovery struct{ *Conversation }

func (c *Conversation) recovery() recovery { return recovery{c} }

// seekPersonFor requests a person for as long as a turn or, if it is set, a reply stays failed.
func (c recovery) seekPersonFor(reason string, reply stored.DeliveryID) error {
	if c.Handoff.State == handoff.Agent {
		if err := c.seekPerson(Change{Reason: reason}); err != nil {
			return err
		}
		c.work.Failure = &work.Failure{}
	}
	if f := c.work.Failure; f != nil {
		f.Add(c.work.LastAsk, reply)
	}
	return nil
}

// alsoRequested notes a second reason for a request, so that the request outlasts the failure that began it.
func (c recovery) alsoRequested(ch Change) error {
	if c.work.Failure == nil {
		return nil
	}
	c.work.Failure = nil
	return c.Record(ch.By, ch.Reason, Facts{Action: string(handoff.Request)})
}

// retryObstacle says why the agent may not take up what it failed at, if it may not.
func (c recovery) retryObstacle() string {
	if c.work.Failure != nil {
		return ""
	}
	return c.scheduler().agentPaused()
}

// mend ends a request that only a failure caused, once nothing of that failure is left.
func (c recovery) mend() error {
	f, w := c.work.Failure, &c.work
	if f == nil || !f.Mended(&w.Backlog) || c.Policy.Agent == "" {
		return nil
	}
	if w.Turn != 0 {
		// A dismissal would fence a turn that has started. Its end comes here again.
		if t, err := c.turn(w.Turn); err != nil || t.started() {
			return err
		}
	}
	since := stored.TimeOf(c.Handoff.Since)
	dismissal := Change{Action: handoff.Dismiss, By: System(), note: "what had failed is mended"}
	if err := c.Change(dismissal); err != nil {
		return err
	}
	return c.tx.Alerts().EndRequests(c.Channel, c.ID, since)
}

// arrived follows a delivery's arrival.
func (c recovery) arrived(d *Delivery) error {
	if d.RetriedAt != 0 {
		c.tx.sql.Wake(TopicMended)
	}
	if f := c.work.Failure; f != nil && f.Arrived(d.ID) {
		return c.mend()
	}
	return nil
}
