package ledger

import (
	"cmp"
	"errors"
	"fmt"

	"chatgateway/channels"
	"chatgateway/handoff"
	"chatgateway/internal/ledger/stored"
)

// ErrWrongState says that a delivery's state does not allow what was asked.
var ErrWrongState = errors.New("the delivery's state does not allow this")

// Approval qualifies an operator's word to send a delivery, for the first time or again.
type Approval struct {
	// Confirm allows sending fenced text into a conversation that a colleague holds.
	Confirm bool `json:"confirm"`
	Expectation
}

func (d *Delivery) stopped() bool { return d.State == Failed || d.State == Uncertain }
func (d *Delivery) fenced() bool  { return d.Kind == KindReply && d.State == Withdrawn && d.Fenced }

// Approvable reports whether the delivery is a draft or fenced text that nothing has replaced.
func (d *Delivery) Approvable() bool {
	return d.ReplacedBy == 0 && d.Kind == KindReply && (d.State == Draft || d.fenced())
}

// Withdrawable reports whether the delivery is neither on its way nor done with.
func (d *Delivery) Withdrawable() bool {
	return d.Kind != KindMirror && (d.State == Draft || d.State == Pending || d.stopped())
}

// IsForParty reports whether a ban stands in the delivery's way.
func (d *Delivery) IsForParty() bool { return d.Kind != KindEvent && d.Kind != KindMirror }

// Retryable reports whether the delivery has stopped and may go again, or waits at the head of its line.
// It needs d.Conversation.
func (d *Delivery) Retryable() bool {
	if d.State == Pending {
		return d.DueAt != 0
	}
	return d.stopped() && (d.Kind == KindReply || !d.BehindFence())
}

// GoesAsOperators reports whether the delivery is agent text that can now go only as an
// operator's own reply, which takes over. It needs d.Conversation.
func (d *Delivery) GoesAsOperators() bool {
	return d.ReplacedBy == 0 && (d.fenced() || (d.Kind == KindReply && d.stopped() && d.BehindFence()))
}

// IsOperatorsDraft reports a draft that goes as its approver's own reply.
func (d *Delivery) IsOperatorsDraft() bool {
	return d.State == Draft && d.Role == channels.RoleOperator
}

// mayGo refuses to write to the banned, or into a conversation that has moved on.
func (d *Delivery) mayGo(a Approval) error {
	if d.IsForParty() {
		if err := d.Conversation.refuseReply(); err != nil {
			return err
		}
	}
	return d.Conversation.Expect(a.Expectation)
}

// Approve sends a draft or fenced text as a new entry, edited if text is set,
// and returns the delivery that does so. Fenced text, and an operator's draft, go as the
// approver's own reply. A repeat returns the first answer.
func (d *Delivery) Approve(by channels.Author, text string, a Approval) (stored.DeliveryID, error) {
	if d.ReplacedBy != 0 {
		return d.ReplacedBy, nil
	}
	if !d.Approvable() {
		return 0, fmt.Errorf("%w: it is %s, and only a draft or fenced text can be approved", ErrWrongState, d.State)
	}
	if err := d.mayGo(a); err != nil {
		return 0, err
	}
	return d.replace(by, text, a.Confirm)
}

func (d *Delivery) replace(by channels.Author, text string, confirm bool) (stored.DeliveryID, error) {
	c := d.Conversation
	original, err := c.entry(d.Seq)
	if err != nil {
		return 0, err
	}
	e := &Entry{Kind: EntryMessage, Author: by, Text: cmp.Or(text, original.Text)}
	if original.Facts.Erased {
		return 0, fmt.Errorf("%w: its text has been erased", ErrWrongState)
	}
	e.Facts = Facts{Approves: d.Seq, ApprovedBy: by.ID}
	e.Facts.Attachments, e.Facts.Choices, e.Facts.Sources =
		original.Facts.Attachments, original.Facts.Choices, original.Facts.Sources
	var next *Delivery
	if d.State == Draft && !d.IsOperatorsDraft() {
		e.Author = original.Author
		if err = c.append(e); err == nil {
			next = &Delivery{Seq: e.Seq, Kind: KindReply, Role: channels.RoleAgent, State: Pending}
			next.RouteSeq, next.Answers, next.AlsoAnswers, next.Turn = d.RouteSeq, d.Answers, d.AlsoAnswers, d.Turn
			err = c.enqueue(next)
		}
	} else {
		next, err = c.Operator().replies(e, Message{Confirm: confirm}, d.RouteSeq)
	}
	if err == nil && e.Text == original.Text && (d.PartsSent > 0 || d.InDoubt) {
		// The same key lets a receiver that has the part in doubt drop it.
		next.Key, next.PartsSent, next.PlatformIDs, next.Listed = d.Key, d.PartsSent, d.PlatformIDs, d.Listed
		err = next.save()
	}
	if err != nil {
		return 0, err
	}
	d.ReplacedBy = next.ID
	return next.ID, d.end(Withdrawn, fmt.Sprintf("replaced by entry %d", e.Seq))
}

// Withdraw drops a delivery that is not on its way, on record. If that leaves the party without an answer, they wait.
func (d *Delivery) Withdraw(by channels.Author) error {
	if d.State == Withdrawn {
		return nil
	}
	if !d.Withdrawable() {
		return fmt.Errorf("%w: it is %s, and can no longer be withdrawn", ErrWrongState, d.State)
	}
	c, name := d.Conversation, cmp.Or(by.Name, by.ID)
	countedAsAnswer := !d.stopped() && !d.IsOperatorsDraft()
	if err := d.end(Withdrawn, "withdrawn by "+name); err != nil {
		return err
	}
	if err := c.Record(by, "", Facts{Action: "withdraw", DeliveryID: d.ID.String()}); err != nil || !countedAsAnswer {
		return err
	}
	if waits, err := d.leaveUnanswered(); err != nil || !waits || c.Handoff.State == handoff.Person {
		return err
	}
	// The party is not told, since the operator's own reply often follows at once.
	reason := name + " withdrew " + d.description() + ", so the party has no answer"
	return c.Change(Change{Action: handoff.Request, By: System(), Reason: reason, Quiet: true})
}

// Retry sends a failed or uncertain delivery again, from the first part that
// is not known to have arrived, and returns the delivery that does so.
func (d *Delivery) Retry(by channels.Author, a Approval) (stored.DeliveryID, error) {
	if d.ReplacedBy != 0 {
		return d.ReplacedBy, nil
	}
	if !d.Retryable() && !d.GoesAsOperators() {
		return 0, fmt.Errorf("%w: it is %s, and only a failed or uncertain one can be retried", ErrWrongState, d.State)
	}
	if err := d.mayGo(a); err != nil {
		return 0, err
	}
	if d.GoesAsOperators() {
		return d.replace(by, "", a.Confirm)
	}
	if err := d.Conversation.tx.probeSoon(d.Target); err != nil {
		return 0, err
	}
	if d.State == Pending {
		d.dueAt(d.Conversation.tx.Now())
		return d.ID, d.save()
	}
	d.forgetReports()
	d.Failures, d.FailingSince, d.InDoubt, d.EndedAt, d.RetriedAt = 0, 0, false, 0, d.Conversation.tx.Now()
	return d.ID, firstError(d.joinLine(), d.save, d.answerAgain, func() error {
		return d.Conversation.Record(by, "", Facts{Action: "retry", DeliveryID: d.ID.String()})
	})
}
