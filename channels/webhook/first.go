package webhook

import (
	"cmp"
	"context"

	"chatgateway/channels"
)

// Addressing needs events to name their conversation, or the answer could not find it.
func (a *adapter) Addressing() string {
	if a.ReplyURL == "" || a.Group != groupField {
		return ""
	}
	return "the key of a conversation, as your program names it"
}

func (a *adapter) Initiate(_ context.Context, f channels.First) (channels.Recipient, error) {
	party := channels.Party{ID: cmp.Or(f.Party, f.To), Kind: "user", Verified: true}
	return channels.Recipient{Thread: channels.Thread{Key: f.To, Title: f.Title}, Party: party}, nil
}
