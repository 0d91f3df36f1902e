package telegram

import (
	"context"
	"strconv"

	"chatgateway/channels"
)

func (a *adapter) Addressing() string {
	if a.Token == "" {
		return ""
	}
	return "the numeric id of a Telegram user who has started the bot"
}

func (a *adapter) Initiate(_ context.Context, f channels.First) (channels.Recipient, error) {
	user, err := strconv.ParseInt(f.To, 10, 64)
	if err != nil || user <= 0 {
		return channels.Recipient{}, channels.Refuse(channels.Malformed, "to must be %s", a.Addressing())
	}
	to := route{Chat: user}
	return channels.Recipient{
		Thread: channels.Thread{Key: to.key(), Title: f.Title}, Route: to.encode(), Refs: []string{to.key()},
		Party: channels.Party{ID: to.key(), Kind: "user", Verified: true},
	}, nil
}
