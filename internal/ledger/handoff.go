package ledger

import (
	"chatgateway/channels"
	"chatgateway/handoff"
	"chatgateway/internal/ledger/work"
	"chatgateway/internal/lib/payload"
)

const maxReason = 1000

// Change asks for a change of handoff.
type Change struct {
	Action          handoff.Action
	By              channels.Author
	Reason          string
	Confirm         bool
	ExpectedVersion *int64
	// ExpectedSeq, if set, is the last entry that its author has seen.
	ExpectedSeq *int64
	// PassOver has a handback or dismissal leave what is unanswered, on record.
	PassOver bool
	// Receipt is the number of the event that asked for it, if one did.
	Receipt int64
	// Route is that event's, for a conversation that no message has given one.
	Route []byte
	// Quiet sends the party no notice.
	Quiet bool

	// vacates lets a request end a takeover whose holder has gone.
	vacates bool
	// note says why the gateway makes a change other than a request.
	note string
	// summary goes into the alert of a request.
	summary string
	cause   work.Cause
}

// Change applies a handoff action with everything that follows from it.
// A repeat changes nothing; a refusal is one of package handoff's errors, or [ErrNewMessages].
func (c *Conversation) Change(ch Change) error {
	before, from := c.Handoff, c.Handoff
	if ch.vacates {
		from.State = handoff.Agent
	}
	ch.Reason = payload.Clip(ch.Reason, maxReason)
	after, err := from.Apply(handoff.Command{
		Action: ch.Action, Operator: ch.By.ID, Reason: ch.Reason,
		Confirm: ch.Confirm, ExpectedVersion: ch.ExpectedVersion,
	}, c.tx.Now().Std())
	switch repeat := after.Version == before.Version; {
	case err != nil:
		return err
	case repeat && ch.Action == handoff.Request:
		return c.requestAgain(ch)
	case repeat:
		return nil
	}
	if err := c.Expect(Expectation{Seq: ch.ExpectedSeq}); err != nil {
		return err
	}
	c.Handoff = after
	return c.applyEffects(ch, before)
}

func (c *Conversation) requestAgain(ch Change) error {
	if ch.By.Role == channels.RoleParty {
		if err := c.Snooze().endForParty(); err != nil {
			return err
		}
	}
	return c.recovery().alsoRequested(ch)
}

// applyEffects does what a change entails: it fences the agent, goes on record, and tells everyone.
func (c *Conversation) applyEffects(ch Change, before handoff.Handoff) error {
	if ch.Action != handoff.Request {
		if err := c.recovery().endStall(); err != nil {
			return err
		}
	}
	c.Snooze().clear()
	causeBefore := c.work.Cause
	c.work.Request = work.Request{Cause: ch.cause}
	c.measure(SampleHandoff, string(ch.Action), 0)
	passOver := ch.passesOver(c.Handoff, c.Policy)
	if err := c.fence().raiseFor(ch.Action, passOver); err != nil {
		return err
	}
	e := ch.entry(before, c.Handoff)
	if c.work.RouteSeq == 0 {
		e.route = ch.Route
	}
	ended := work.NewBeforeClose(before, &c.work.Backlog)
	if passOver {
		e.Facts.PassedOver = c.Unanswered()
		c.backlog().markHandled()
	}
	c.work.HolderOwes = c.Handoff.State == handoff.Person && (before.State == handoff.Requested || c.work.HolderOwes)
	if ch.Action == handoff.Close {
		ended.Cause = causeBefore
		c.work.BeforeClose = ended
	}
	return firstError(c.append(e),
		func() error { return c.subscribers().publishHandoff(e) },
		func() error { return c.tellParty(ch, before) },
		func() error { return c.afterChange(ch, e.Seq) })
}

// passesOver reports whether the change leaves what is unanswered.
func (ch Change) passesOver(after handoff.Handoff, p *channels.Policy) bool {
	// With no agent to resume, a dismissal could only request a person again.
	nobodyResumes := ch.Action == handoff.Dismiss && p.Agent == ""
	return ch.Action == handoff.Close || nobodyResumes || (ch.PassOver && after.State == handoff.Agent)
}

func (ch Change) entry(before, after handoff.Handoff) *Entry {
	change := &HandoffChange{
		State: after.State, Version: after.Version, Operator: after.Operator, Reason: after.Reason,
		From: before.State, FromOperator: before.Operator,
	}
	e := &Entry{Kind: EntryHandoff, Author: ch.By, Text: ch.note, receipt: ch.Receipt}
	e.Facts = Facts{Action: string(ch.Action), Handoff: change}
	if ch.Action == handoff.Request {
		e.Text = after.Reason
	}
	return e
}

func (c *Conversation) afterChange(ch Change, seq int64) error {
	c.work.Reminders = work.Reminders{}
	if ch.Action == handoff.Request {
		return c.Assignment().summon(requestAlert(payload.Join("\n\n", c.Handoff.Reason, ch.summary)))
	}
	if c.Handoff.State == handoff.Agent {
		c.work.Summary = 0
	}
	c.work.Holder = work.Holder{}
	if ch.Action == handoff.Takeover {
		c.work.Holder = work.Holder{HolderAt: c.tx.Now(), HolderName: ch.By.Name}
	}
	if ch.By.Role == channels.RoleOperator {
		c.work.ResetLoopGuard()
	}
	if ch.Action == handoff.Handback || ch.Action == handoff.Dismiss {
		return c.resume()
	}
	if ch.Action == handoff.Close {
		return c.Ratings().ask(seq)
	}
	return nil
}

// resume gives the agent everything that is unanswered.
func (c *Conversation) resume() error {
	c.backlog().set(c.work.Open.With(c.work.Parked...), nil)
	return firstError(c.recovery().endStall(), c.scheduler().schedule)
}

// seekPerson makes the gateway's own request, unless a person is here already.
func (c *Conversation) seekPerson(request Change) error {
	if c.Handoff.State == handoff.Person {
		return nil
	}
	request.Action, request.By = handoff.Request, System()
	return c.Change(request)
}
