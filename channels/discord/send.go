package discord

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"github.com/bwmarrin/discordgo"

	"chatgateway/channels"
	"chatgateway/internal/remote"
)

const threadArchiveMinutes = 24 * 60

// Send answers through the interaction while its token lasts, and otherwise as the bot.
func (a *adapter) Send(ctx context.Context, p channels.Part) (channels.Sent, error) {
	r, err := routeOf(p)
	if err != nil {
		return channels.Sent{}, err
	}
	body := compose(p)
	m, err := a.answerInteraction(ctx, r, body)
	if errors.Is(err, errNoInteraction) {
		m, err = a.post(ctx, r, p, body)
	}
	if err != nil {
		return channels.Sent{}, err
	}
	a.sent.Add(m.ID, p.Key)
	return channels.Sent{ID: string(m.ID), MessageID: string(m.ID)}, nil
}

func (a *adapter) post(ctx context.Context, r route, p channels.Part, body outgoing) (message, error) {
	if !a.hasToken() {
		return message{}, channels.Fail(channels.Permanent,
			"only an /ask from the last 15 minutes can be answered without a bot; "+
				"set token and invite the bot to post ordinary messages")
	}
	home, err := a.home(ctx, r)
	if err != nil {
		return message{}, err
	}
	body.Nonce, body.EnforceNonce = p.Key, true
	if r.Starter != "" && home == r.Room && p.Index == 0 {
		body.Reference = &reference{MessageID: r.Starter}
	}
	return asBot[message](ctx, a.rest, raw(http.MethodPost, discordgo.EndpointChannelMessages(string(home)), &body))
}

// home returns the room to answer in, and opens the starter's thread if need be.
// Where the bot cannot open threads, it answers in the channel itself.
func (a *adapter) home(ctx context.Context, r route) (snowflake, error) {
	if r.Starter == "" {
		return r.Room, nil
	}
	if home, known := a.threadHomes.Get(r.Starter); known {
		return home, nil
	}
	_, err := asBot[nothing](ctx, a.rest, func(s *discordgo.Session) error {
		return errorOf(s.MessageThreadStart(string(r.Room), string(r.Starter), r.Title, threadArchiveMinutes))
	})
	home := r.Starter
	switch {
	case err == nil, hasCode(err, discordgo.ErrCodeThreadAlreadyCreatedForThisMessage):
	case !isOutOfReach(err):
		return "", remote.NothingSent(err)
	default:
		// The thread may exist all the same: it outlives its starter, and others can open it.
		if _, err := a.rest.room(ctx, r.Starter); isOutOfReach(err) {
			home = r.Room
		} else if err != nil {
			return "", remote.NothingSent(err)
		}
	}
	a.threadHomes.Add(r.Starter, home)
	return home, nil
}

// Typing opens the thread if need be, so that the party sees where the answer will come.
func (b *bot) Typing(ctx context.Context, encoded []byte) error {
	var r route
	if err := json.Unmarshal(encoded, &r); err != nil || r.showsThinking(time.Now()) {
		return err // an interaction shows "thinking…" instead
	}
	home, err := b.home(ctx, r)
	if err != nil {
		return err
	}
	return errorOf(asBot[nothing](ctx, b.rest, func(s *discordgo.Session) error { return s.ChannelTyping(string(home)) }))
}
