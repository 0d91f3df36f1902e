package ledger

import (
	"cmp"
	"errors"
	"fmt"

	"chatgateway/channels"
)

// ErrWrongState says that a delivery's state does not allow what was asked.
var ErrWrongState = errors.New("the delivery's state does not allow this")

// Approve sends a draft or fenced text as a new entry, edited if text is set,
// and returns the delivery that does so. Fenced text goes as the operator's own
// reply. A repeat returns the first answer.
func (d *Delivery) Approve(by channels.Author, text string, confirm bool) (DeliveryID, error) {
	if d.ReplacedBy != 0 {
		return d.ReplacedBy, nil
	}
	if d.Kind != KindReply || (d.State != Draft && (d.State != Withdrawn || !d.Fenced)) {
		return 0, fmt.Errorf("%w: it is %s, and only a draft or fenced text can be approved", ErrWrongState, d.State)
	}
	return d.replace(by, text, confirm)
}

func (d *Delivery) replace(by channels.Author, text string, confirm bool) (DeliveryID, error) {
	c := d.Conversation
	original, err := d.Content()
	if err != nil {
		return 0, err
	}
	e := &Entry{Kind: EntryMessage, Author: by, Text: cmp.Or(text, original.Text), Facts: Facts{Approves: d.Seq, ApprovedBy: by.ID}}
	var next *Delivery
	if d.State == Draft {
		e.Author = original.Author
		if err = c.append(e); err == nil {
			next = &Delivery{Seq: e.Seq, Kind: KindReply, Role: channels.RoleAgent, State: Pending}
			next.RouteSeq, next.Answers, next.Turn = d.RouteSeq, d.Answers, d.Turn
			err = c.enqueue(next)
		}
	} else {
		next, err = c.operatorReplies(e, Change{Confirm: confirm}, d.RouteSeq)
	}
	if err != nil {
		return 0, err
	}
	d.ReplacedBy = next.ID
	return next.ID, d.end(Withdrawn, fmt.Sprintf("replaced by entry %d", e.Seq))
}

// Withdraw drops a delivery that is not on its way, on record.
func (d *Delivery) Withdraw(by channels.Author) error {
	switch d.State {
	case Withdrawn:
		return nil
	case Draft, Pending, Failed, Uncertain:
		return firstError(d.end(Withdrawn, "withdrawn by "+by.ID), func() error {
			return d.Conversation.Record(by, "", Facts{Action: "withdraw", DeliveryID: d.ID.String()})
		})
	}
	return fmt.Errorf("%w: it is %s, and can no longer be withdrawn", ErrWrongState, d.State)
}

// Retry sends a failed or uncertain delivery again, from the first part that
// is not known to have arrived, and returns the delivery that does so.
func (d *Delivery) Retry(by channels.Author, confirm bool) (DeliveryID, error) {
	stopped := d.State == Failed || d.State == Uncertain
	switch {
	case d.ReplacedBy != 0:
		return d.ReplacedBy, nil
	case d.Kind == KindReply && (stopped && d.Barred() || d.State == Withdrawn && d.Fenced):
		return d.replace(by, "", confirm)
	case d.State == Pending && d.DueAt != 0:
		d.dueAt(d.Conversation.tx.Now())
		return d.ID, d.save()
	case !stopped || d.Barred():
		return 0, fmt.Errorf("%w: it is %s, and only a failed or uncertain one can be retried", ErrWrongState, d.State)
	}
	d.Failures, d.FailingSince, d.InDoubt, d.EndedAt = 0, 0, false, 0
	return d.ID, firstError(d.join(), d.save, func() error {
		return d.Conversation.Record(by, "", Facts{Action: "retry", DeliveryID: d.ID.String()})
	})
}
