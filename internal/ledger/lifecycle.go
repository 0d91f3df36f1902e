package ledger

import (
	"encoding/json"
	"time"

	"chatgateway/channels"
	"chatgateway/handoff"
)

// The types of lifecycle event.
const (
	HandoffChanged     = "handoff.changed"
	ConversationClosed = "conversation.closed"
	DeliveryFailed     = "delivery.failed"
)

// lifecycleEvent is the body that a subscription receives.
type lifecycleEvent struct {
	Type           string           `json:"type"`
	At             time.Time        `json:"at"`
	Channel        string           `json:"channel"`
	Conversation   string           `json:"conversation"`
	ConversationID string           `json:"conversation_id"`
	Seq            int64            `json:"seq"`
	Action         string           `json:"action,omitempty"`
	Author         *channels.Author `json:"author,omitempty"`
	Handoff        *HandoffChange   `json:"handoff,omitempty"`
	Delivery       *failedDelivery  `json:"delivery,omitempty"`
}

type failedDelivery struct {
	ID    string        `json:"id"`
	State DeliveryState `json:"state"`
	Error string        `json:"error"`
}

func (c *Conversation) publishHandoff(e *Entry) error {
	event := lifecycleEvent{Type: HandoffChanged, Seq: e.Seq, Action: e.Facts.Action, Author: &e.Author, Handoff: e.Facts.Handoff}
	if err := c.publish(event); err != nil || e.Facts.Action != string(handoff.Close) {
		return err
	}
	event.Type = ConversationClosed
	return c.publish(event)
}

func (c *Conversation) publishFailure(d *Delivery) error {
	return c.publish(lifecycleEvent{Type: DeliveryFailed, Seq: d.Seq, Delivery: &failedDelivery{d.ID.String(), d.State, d.Reason}})
}

// publish queues the event for each subscriber, in the transaction that caused it.
func (c *Conversation) publish(event lifecycleEvent) error {
	event.At, event.Channel, event.Conversation, event.ConversationID = c.tx.Now().Std(), c.Channel, c.Key, c.ID.String()
	for _, id := range c.Policy.Subscriptions[event.Type] {
		d := &Delivery{Seq: event.Seq, Target: SubscriptionTarget(id), Kind: KindEvent, Role: channels.RoleSystem, State: Pending}
		var err error
		if d.Event, err = json.Marshal(event); err == nil {
			err = c.enqueue(d)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
