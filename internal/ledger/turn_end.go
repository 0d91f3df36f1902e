package ledger

import "chatgateway/internal/ledger/alerts"

// end moves the turn to a final state, which makes room for the next.
func (t *Turn) end(state TurnState) error {
	c := t.Conversation
	if t.State == Running && state != Done {
		c.tx.sql.Wake(TopicCancelled(t.ID))
	}
	t.State, t.EndedAt = state, c.tx.Now()
	if !t.Probing || state != Dead { // its death has been counted
		c.measure(SampleTurn, string(state), t.CreatedAt)
	}
	if c.work.Turn == t.ID {
		c.work.Turn = 0
	}
	return t.save()
}

// cancel ends the turn. Its messages stay unanswered, unless it has spoken.
func (t *Turn) cancel() error {
	t.EndAttempt(Fenced, "")
	return t.end(Cancelled)
}

// Finish ends a turn that has dealt with its messages, by a reply or by silence.
func (t *Turn) Finish() error {
	t.EndAttempt(Finished, "")
	var err error
	if len(t.Said) == 0 {
		err = t.markAnswered()
	}
	c := t.Conversation
	if c.work.Failure != nil || c.work.Stall.Since != 0 {
		c.tx.sql.Wake(TopicMended)
	}
	end := func() error { return t.end(Done) }
	return firstError(err, end, c.recovery().endStall, c.recovery().mend, c.scheduler().schedule)
}

func (t *Turn) markAnswered() error {
	c := t.Conversation
	open, err := c.backlog().openWithout(t.Messages)
	c.backlog().set(open, c.work.Parked)
	return err
}

// Expire kills a turn that has reached its deadline, unless its channel is suspended.
func (t *Turn) Expire() error {
	c := t.Conversation
	if c.Policy.Suspended && t.State == Queued && c.tx.ledger.Policies[c.Channel] != nil {
		return t.liveUntil(never)
	}
	reason := "no answer came within turn_ttl (" + c.Policy.TurnTTL.String() + ")"
	switch {
	case !t.started():
		return t.Stall(reason + "; the agent never took the turn")
	case t.LastError != "":
		reason += "; the last error: " + t.LastError
	}
	if t.Unreached {
		return t.Stall(reason)
	}
	return t.Kill(reason)
}

// Kill gives the turn up and requests a person. Its messages are parked, so
// that one which breaks the agent does not take later turns down with it.
func (t *Turn) Kill(reason string) error {
	c := t.Conversation
	if !t.started() {
		c.backlog().set(nil, c.work.Parked.With(c.work.Open...))
	} else if c.work.Open.Has(t.Messages.Last) {
		open, err := c.backlog().openWithout(t.Messages)
		if err != nil {
			return err
		}
		c.backlog().set(open, c.work.Parked.With(t.Messages))
	}
	t.Probing = false
	return firstError(c.recovery().endStall(), func() error { return t.endDead(reason) }, c.scheduler().schedule)
}

func (t *Turn) endDead(reason string) error {
	c := t.Conversation
	t.EndAttempt(GaveUp, reason)
	err := firstError(t.end(Dead), t.seekPerson)
	if err != nil || t.Probing {
		return err
	}
	return c.countAlert(deadTurnAlert(c.Channel, t.LastError))
}

// seekPerson requests a person. After half an answer, which no retry can mend, the request does not end by itself.
func (t *Turn) seekPerson() error {
	reason := "the agent did not answer: " + t.LastError
	if len(t.Said) > 0 {
		return t.Conversation.seekPerson(Change{Reason: reason})
	}
	return t.Conversation.recovery().seekPersonFor(reason, 0)
}

func deadTurnAlert(channel, reason string) alerts.Alert {
	subject := "The agent gave no answer on " + channel
	return alerts.Alert{Kind: alerts.TurnDead, Severity: alerts.Warning, Subject: subject, Body: reason, Fold: "all"}
}
