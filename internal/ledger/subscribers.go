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

// subscribers are those who hear of a conversation's lifecycle.
type subscribers struct{ *Conversation }

func (c *Conversation) subscribers() subscribers { return subscribers{c} }

func (c subscribers) publishHandoff(e *Entry) error {
	event := lifecycleEvent{
		Type: HandoffChanged, Seq: e.Seq, Action: e.Facts.Action, Author: &e.Author, Handoff: e.Facts.Handoff,
	}
	if err := c.publish(event); err != nil || e.Facts.Action != string(handoff.Close) {
		return err
	}
	event.Type = ConversationClosed
	return c.publish(event)
}

func (c subscribers) publishFailure(d *Delivery) error {
	failed := &failedDelivery{d.ID.String(), d.State, d.Reason}
	return c.publish(lifecycleEvent{Type: DeliveryFailed, Seq: d.Seq, Delivery: failed})
}

// publish queues the event for each subscriber, in the transaction that caused it.
func (c subscribers) publish(event lifecycleEvent) error {
	event.At, event.Channel = c.tx.Now().Std(), c.Channel
	event.Conversation, event.ConversationID = c.Key, c.ID.String()
	for _, id := range c.Policy.Subscriptions[event.Type] {
		body, err := json.Marshal(event)
		if err != nil {
			return err
		}
		d := &Delivery{Seq: event.Seq, Kind: KindEvent, Role: channels.RoleSystem, State: Pending}
		d.Target, d.Event = SubscriptionTarget(id), body
		if err := c.enqueue(d); err != nil {
			return err
		}
	}
	return nil
}

// forgetReason takes an erased reason out of the events that tell of the handoff at seq.
func (c subscribers) forgetReason(seq int64) error {
	events, err := c.deliveries(`d.seq = $2 AND d.kind = 'event'`, seq)
	if err != nil {
		return err
	}
	for _, d := range events {
		var event lifecycleEvent
		if json.Unmarshal(d.Event, &event) != nil || event.Handoff == nil {
			continue
		}
		event.Handoff.Reason = ""
		d.Event, err = json.Marshal(event)
		if err := firstError(err, d.save); err != nil {
			return err
		}
	}
	return nil
}
