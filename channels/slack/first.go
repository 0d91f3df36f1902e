package slack

import (
	"context"
	"encoding/json"
	"net/url"
	"regexp"

	"chatgateway/channels"
)

var memberID = regexp.MustCompile(`^[UW][A-Z0-9]+$`)

func (a *adapter) Addressing() string {
	if a.Token == "" || !a.answersDMs() {
		return ""
	}
	return "a Slack member id, such as U012AB3CD"
}

// Initiate opens the member's DM, which shows them nothing until there is a message.
func (a *adapter) Initiate(ctx context.Context, f channels.First) (channels.Recipient, error) {
	if !memberID.MatchString(f.To) {
		return channels.Recipient{}, channels.Refuse(channels.Malformed, "to must be %s", a.Addressing())
	}
	me, err := a.whoAmI(ctx)
	if err != nil {
		return channels.Recipient{}, err
	}
	opened, err := a.ask(ctx, "conversations.open", url.Values{"users": {f.To}})
	if err != nil {
		return channels.Recipient{}, err
	}
	to := route{Channel: opened.Get("channel.id").String()}
	encoded, err := json.Marshal(to)
	return channels.Recipient{
		Thread: channels.Thread{Key: to.key(me.team), Title: f.Title}, Party: party(f.To, ""),
		Route: encoded, Refs: []string{to.ref()},
	}, err
}
