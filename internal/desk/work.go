package desk

import (
	"context"

	"chatgateway/internal/auth"
	"chatgateway/internal/ledger"
	"chatgateway/internal/payload"
	"chatgateway/internal/views"
)

// DeliveryRequest qualifies an approval or a retry.
type DeliveryRequest struct {
	// Text, on an approval, replaces the agent's.
	Text *string `json:"text"`
	// Confirm allows sending fenced text into a conversation that a colleague holds.
	Confirm bool `json:"confirm"`
}

// inDelivery runs fn under the delivery's lock, and returns the delivery that it names.
func (d *Desk) inDelivery(ctx context.Context, o *auth.Operator, id string, fn func(*ledger.Delivery) (ledger.DeliveryID, error)) (view views.Delivery, err error) {
	err = d.Ledger.Write(ctx, func(tx *ledger.Tx) error {
		delivery, err := tx.LockDelivery(ledger.ParseID[ledger.DeliveryID](id))
		if err != nil {
			return err
		}
		if !o.May(delivery.Channel) {
			return ledger.ErrNotFound
		}
		result, err := fn(delivery)
		if err == nil {
			view, err = views.ReadDelivery(tx.Tx, result)
		}
		return err
	})
	return view, err
}

// Approve sends a draft or fenced text, and returns the delivery that does so.
func (d *Desk) Approve(ctx context.Context, o *auth.Operator, id string, r DeliveryRequest) (views.Delivery, error) {
	var text string
	if r.Text != nil {
		text = payload.Clean(*r.Text)
		if err := checkText(text); err != nil {
			return views.Delivery{}, err
		}
	}
	return d.inDelivery(ctx, o, id, func(delivery *ledger.Delivery) (ledger.DeliveryID, error) {
		return delivery.Approve(o.Author(), text, r.Confirm)
	})
}

// Withdraw drops a delivery that is not on its way.
func (d *Desk) Withdraw(ctx context.Context, o *auth.Operator, id string) (views.Delivery, error) {
	return d.inDelivery(ctx, o, id, func(delivery *ledger.Delivery) (ledger.DeliveryID, error) {
		return delivery.ID, delivery.Withdraw(o.Author())
	})
}

// RetryDelivery sends a failed or uncertain delivery again, and returns the delivery that does so.
func (d *Desk) RetryDelivery(ctx context.Context, o *auth.Operator, id string, confirm bool) (views.Delivery, error) {
	return d.inDelivery(ctx, o, id, func(delivery *ledger.Delivery) (ledger.DeliveryID, error) {
		return delivery.Retry(o.Author(), confirm)
	})
}

// RetryTurn gives the agent what a dead turn left, and returns the conversation's live turn.
func (d *Desk) RetryTurn(ctx context.Context, o *auth.Operator, id string) (view views.Turn, err error) {
	err = d.Ledger.Write(ctx, func(tx *ledger.Tx) error {
		t, err := tx.LockTurn(ledger.ParseID[ledger.TurnID](id))
		if err != nil {
			return err
		}
		if !o.May(t.Channel) {
			return ledger.ErrNotFound
		}
		live, err := t.Retry(o.Author())
		if err != nil {
			return err
		}
		if t, err = tx.LockTurn(live); err == nil {
			view = views.TurnOf(t)
		}
		return err
	})
	return view, err
}
