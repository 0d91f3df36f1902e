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
	ConversationOpened = "conversation.opened"
	MessageCreated     = "message.created"
	ConversationRated  = "conversation.rated"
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
	Party          *channels.Party  `json:"party,omitempty"`
	// Score and Comment are a rating's, and Operator is who had answered, unless the agent did.
	Score    int    `json:"score,omitempty"`
	Comment  string `json:"comment,omitempty"`
	Operator string `json:"operator,omitempty"`
	// Text and the fields after it are a message's.
	Text        string            `json:"text,omitempty"`
	Attachments []File            `json:"attachments,omitempty"`
	Choices     []channels.Choice `json:"choices,omitempty"`
	Sources     []channels.Source `json:"sources,omitempty"`
	Erased      bool              `json:"erased,omitempty"`
}

// EventBody returns what a subscription is sent. An entry's words are read only now, so that an erasure
// need not find a copy of them. link gives files their addresses.
func (p Cargo) EventBody(link func([]File)) (string, error) {
	if p.event == nil {
		return p.Text, nil
	}
	event := *p.event
	event.Author, event.Erased = &p.Author, p.Facts.Erased
	if event.Type == ConversationRated {
		event.Comment = p.Text
	} else {
		link(p.Facts.Attachments)
		event.Text, event.Attachments = p.Text, p.Facts.Attachments
		event.Choices, event.Sources = p.Facts.Choices, p.Facts.Sources
	}
	body, err := json.Marshal(event)
	return string(body), err
}

// eventOfEntry returns the delivery's event, if that tells of an entry's words.
func (d *Delivery) eventOfEntry() *lifecycleEvent {
	var event lifecycleEvent
	if json.Unmarshal(d.Event, &event) != nil || (event.Type != MessageCreated && event.Type != ConversationRated) {
		return nil
	}
	return &event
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
	if len(c.Policy.Subscriptions[event.Type]) == 0 {
		return nil
	}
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

// forgetReason takes what was erased out of the events that tell of a handoff.
func (c subscribers) forgetReason(e *Entry) error {
	events, err := c.deliveries(`d.seq = $2 AND d.kind = 'event'`, e.Seq)
	if err != nil {
		return err
	}
	for _, d := range events {
		var event lifecycleEvent
		if json.Unmarshal(d.Event, &event) != nil || event.Handoff == nil {
			continue
		}
		event.Handoff.Reason, event.Author = "", &e.Author
		d.Event, err = json.Marshal(event)
		if err := firstError(err, d.save); err != nil {
			return err
		}
	}
	return nil
}
