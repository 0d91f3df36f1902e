package ledger

import (
	"encoding/hex"
	"fmt"
	"slices"

	"chatgateway/channels"
	"chatgateway/handoff"
	"chatgateway/internal/ledger/alerts"
	"chatgateway/internal/ledger/stored"
)

// Decided returns the decision that stands on one of the turn's messages, if there is one.
func (t *Turn) Decided(id string) (handoff.Decision, bool) {
	i := slices.IndexFunc(t.Said, func(s Said) bool { return s.ID == id })
	if i < 0 {
		return "", false
	}
	return t.Said[i].Decision, true
}

// Say puts one message of the turn's agent through the fence. Whatever the
// decision, the text is kept.
func (t *Turn) Say(id string, w Written) (handoff.Decision, error) {
	if decision, repeat := t.Decided(id); repeat {
		return decision, nil
	}
	c := t.Conversation
	decision := handoff.Suppress
	if t.State == Running {
		decision = c.Handoff.Decide(t.Version, c.Policy.Mode == "approve")
	}
	e, err := c.entryOf(EntryMessage, t.author(), w)
	if err != nil {
		return "", err
	}
	e.Facts.Decision, e.Facts.TurnID = decision, t.ID.String()
	if err := c.append(e); err != nil {
		return "", err
	}
	t.Said = append(t.Said, Said{id, decision})
	c.measure(SampleDecision, string(decision), 0)

	d := &Delivery{Seq: e.Seq, Kind: KindReply, Role: channels.RoleAgent, State: Pending}
	d.RouteSeq, d.Answers, d.Turn = t.Messages.Last, t.Messages, t.ID
	switch decision {
	case handoff.Suppress:
		d.State, d.Fenced, d.Reason = Withdrawn, true, "suppressed: the handoff changed while the agent was working"
	case handoff.Draft:
		d.State = Draft
		err = firstError(t.markAnswered(), c.alertOfDraft)
	case handoff.Deliver:
		err = t.markAnswered()
	}
	return decision, firstError(err, func() error { return c.enqueue(d) }, t.save)
}

func (c *Conversation) alertOfDraft() error {
	return c.alert(alerts.Alert{
		Kind: alerts.DraftWaiting, Severity: alerts.Warning, Fold: c.ID.String(), Subject: "A draft waits for approval",
	})
}

// Noted is what an agent is told of a note, which the fence does not judge.
const Noted handoff.Decision = "note"

// noteDigest covers the text too, because a later attempt may use an id again for other words.
func noteDigest(id, text string) string { return hex.EncodeToString(stored.Key(id, text)) }

// HasNote reports whether the turn has kept this note.
func (t *Turn) HasNote(id, text string) bool { return slices.Contains(t.Notes, noteDigest(id, text)) }

// Note keeps something of the turn's agent for operators, also after a takeover. It answers nothing.
func (t *Turn) Note(id string, w Written) error { return t.note(id, w, false) }

// summaryID is the id of a turn's summary among its notes.
const summaryID = "\x00summary"

// Summarise keeps the note that whoever takes over reads first.
func (t *Turn) Summarise(text string) error { return t.note(summaryID, Text(text), true) }

func (t *Turn) note(id string, w Written, summary bool) error {
	if t.HasNote(id, w.Text) {
		return nil
	}
	c := t.Conversation
	e, err := c.entryOf(EntryNote, t.author(), w)
	if err != nil {
		return err
	}
	e.Facts.TurnID, e.Facts.Summary = t.ID.String(), summary
	if err := c.append(e); err != nil {
		return err
	}
	if summary && (t.State == Running || c.Handoff.State != handoff.Agent) {
		c.work.Summary = e.Seq
	}
	t.Notes = append(t.Notes, noteDigest(id, w.Text))
	return t.save()
}

// NameUnknownFields adds to the turn's unknown fields, until it has most.
func (t *Turn) NameUnknownFields(names []string, most int) error {
	before := len(t.UnknownFields)
	for _, name := range names {
		if len(t.UnknownFields) < most && !slices.Contains(t.UnknownFields, name) {
			t.UnknownFields = append(t.UnknownFields, name)
		}
	}
	if len(t.UnknownFields) == before {
		return nil
	}
	return t.save()
}

func (t *Turn) author() channels.Author {
	return channels.Author{Role: channels.RoleAgent, ID: t.Agent, Name: t.Agent}
}

// RequestPerson is the agent's own request for a person.
func (t *Turn) RequestPerson(reason, summary string) error {
	return t.Conversation.Change(Change{Action: handoff.Request, By: t.author(), Reason: reason, summary: summary})
}

// RetryObstacle says why [Turn.Retry] would be refused, if it would. It needs t.Conversation and its Policy.
func (t *Turn) RetryObstacle() string {
	switch c := t.Conversation; {
	case t.State != Dead:
		return fmt.Sprintf("the turn is %s, and only a dead one can be", t.State)
	case c.recovery().retryObstacle() != "":
		return c.recovery().retryObstacle() + "; hand it back or dismiss the request instead"
	case len(c.work.Parked) == 0 && (c.work.Turn != 0 || len(c.work.Open) == 0):
		return "its messages are answered or in another turn"
	case c.Policy.Agent == "":
		return "the channel has no agent"
	}
	return ""
}

// Retry gives the agent what a dead turn left unanswered, and returns the
// conversation's live turn: a new one, unless another was under way.
func (t *Turn) Retry(by channels.Author) (stored.TurnID, error) {
	c := t.Conversation
	if obstacle := t.RetryObstacle(); obstacle != "" {
		return 0, fmt.Errorf("%w: %s", ErrNotRetryable, obstacle)
	}
	c.work.ResetLoopGuard()
	c.work.AllowRetry()
	if err := c.tx.probeSoon(AgentTarget(c.Policy.Agent)); err != nil {
		return 0, err
	}
	err := firstError(c.Record(by, "", Facts{Action: "retry", TurnID: t.ID.String()}), c.resume)
	if err == nil && c.work.Turn == 0 {
		err = fmt.Errorf("%w: the channel has used up agent_turns_per_day", ErrNotRetryable)
	}
	return c.work.Turn, err
}
