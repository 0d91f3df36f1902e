package intake

import (
	"chatgateway/channels"
	"chatgateway/internal/ledger"
)

const lateHandback = "the conversation has gone on since this handback was written"

// handBackAfter does the handback that came with a message, and returns the reason for the message's receipt.
func handBackAfter(c *ledger.Conversation, ev *channels.Event, reason string) (string, error) {
	handback := channels.Event{Action: channels.Handback, Operator: ev.HandbackBy}
	if whyNot, err := change(c, &handback, 0); whyNot != "" || err != nil {
		return reason, err
	}
	return ev.Aside, nil
}
