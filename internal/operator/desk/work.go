package desk

import (
	"cmp"
	"context"
	"fmt"

	"chatgateway/channels"
	"chatgateway/internal/auth"
	"chatgateway/internal/content"
	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/record/views"
)

// DeliveryRequest qualifies an approval.
type DeliveryRequest struct {
	// Text replaces the agent's.
	Text *string `json:"text"`
	ledger.Approval
}

// inDelivery runs fn under the delivery's lock, and returns the delivery that it names.
func (d *Desk) inDelivery(
	ctx context.Context, o *auth.Operator, id string, fn func(*ledger.Delivery) (stored.DeliveryID, error),
) (view views.Delivery, err error) {
	err = d.Ledger.Write(ctx, func(tx *ledger.Tx) error {
		delivery, err := tx.LockDelivery(stored.ParseID[stored.DeliveryID](id))
		if err != nil {
			return err
		}
		if !o.May(delivery.Channel) {
			return stored.ErrNotFound
		}
		result, err := fn(delivery)
		if err != nil {
			return err
		}
		view, err = d.Views.Delivery(tx.SQL(), delivery.Conversation, result)
		return err
	})
	return view, err
}

// Approve sends a draft or fenced text, and returns the delivery that does so.
func (d *Desk) Approve(ctx context.Context, o *auth.Operator, id string, r DeliveryRequest) (views.Delivery, error) {
	var text string
	if r.Text != nil {
		edited, err := content.Check(channels.Content{Text: *r.Text}, false)
		if err := cmp.Or(err, checkLength(edited.Text)); err != nil {
			return views.Delivery{}, err
		}
		text = edited.Text
	}
	return d.inDelivery(ctx, o, id, func(delivery *ledger.Delivery) (stored.DeliveryID, error) {
		return delivery.Approve(o.Author(), text, r.Approval)
	})
}

// Withdraw drops a delivery that is not on its way.
func (d *Desk) Withdraw(ctx context.Context, o *auth.Operator, id string) (views.Delivery, error) {
	return d.inDelivery(ctx, o, id, func(delivery *ledger.Delivery) (stored.DeliveryID, error) {
		return delivery.ID, delivery.Withdraw(o.Author())
	})
}

// RetryDelivery sends a failed or uncertain delivery again, and returns the delivery that does so.
func (d *Desk) RetryDelivery(
	ctx context.Context, o *auth.Operator, id string, a ledger.Approval,
) (views.Delivery, error) {
	return d.inDelivery(ctx, o, id, func(delivery *ledger.Delivery) (stored.DeliveryID, error) {
		return delivery.Retry(o.Author(), a)
	})
}

// RetryAsItWas is [Desk.RetryDelivery] for one of many, which must take no conversation over unseen.
func (d *Desk) RetryAsItWas(ctx context.Context, o *auth.Operator, id string) (views.Delivery, error) {
	return d.inDelivery(ctx, o, id, func(delivery *ledger.Delivery) (stored.DeliveryID, error) {
		if delivery.GoesAsOperators() {
			const why = "a person has taken over or closed since, so it can only go as your own reply"
			return 0, fmt.Errorf("%w: %s", ledger.ErrWrongState, why)
		}
		return delivery.Retry(o.Author(), ledger.Approval{})
	})
}

// RetryTurn gives the agent what a dead turn left, and returns the conversation's live turn.
func (d *Desk) RetryTurn(ctx context.Context, o *auth.Operator, id string) (view views.Turn, err error) {
	err = d.Ledger.Write(ctx, func(tx *ledger.Tx) error {
		t, err := tx.LockTurn(stored.ParseID[stored.TurnID](id))
		if err != nil {
			return err
		}
		if !o.May(t.Channel) {
			return stored.ErrNotFound
		}
		live, err := t.Retry(o.Author())
		if err != nil {
			return err
		}
		t, err = tx.LockTurn(live)
		if err != nil {
			return err
		}
		view, err = d.Views.TurnOf(tx.SQL(), t)
		return err
	})
	return view, err
}
