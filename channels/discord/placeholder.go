package discord

import (
	"context"
	"errors"
	"net/http"
	"time"

	"chatgateway/internal/remote"

	"github.com/bwmarrin/discordgo"

	"chatgateway/channels"
)

// noAnswer must suit a draft, a takeover, silence and a dead turn alike.
const noAnswer = "Your message was received. There is no answer for now; if one follows, it will appear here."

var errNoInteraction = errors.New("there is no interaction left to answer through")

// answerInteraction replaces "thinking…" if that still shows, and otherwise follows up.
func (a *adapter) answerInteraction(ctx context.Context, r route, body outgoing) (message, error) {
	thinking, err := a.stillThinking(ctx, r)
	if err != nil {
		return message{}, err
	}
	do := raw(http.MethodPost, discordgo.EndpointFollowupMessage(a.settings.ApplicationID, r.Token)+"?wait=true", &body)
	if thinking {
		do = raw(http.MethodPatch, a.originalEndpoint(r), &body)
	}
	m, err := asInteraction[message](ctx, a.rest, r.Token, do)
	if err == nil {
		a.answered.Add(r.Token, true)
	}
	return m, interactionFailure(err, r)
}

// Settle replaces "thinking…", and leaves anything else alone.
func (a *adapter) Settle(ctx context.Context, p channels.Part) error {
	r, err := routeOf(p)
	if err != nil {
		return err
	}
	thinking, err := a.stillThinking(ctx, r)
	if thinking {
		replace := raw(http.MethodPatch, a.originalEndpoint(r), new(quiet(noAnswer)))
		_, err = asInteraction[nothing](ctx, a.rest, r.Token, replace)
		err = interactionFailure(err, r)
	}
	if errors.Is(err, errNoInteraction) {
		return nil
	}
	return err
}

// stillThinking asks Discord, since another gateway or an earlier run may have answered.
func (a *adapter) stillThinking(ctx context.Context, r route) (bool, error) {
	if answered, _ := a.answered.Get(r.Token); (answered || r.Pressed) && r.tokenWorks(time.Now()) {
		return false, nil
	}
	m, err := a.original(ctx, r)
	if remote.IsPermanent(err) {
		return false, nil // someone deleted it
	}
	return err == nil && m.isPlaceholder(), err
}

func (m *message) isPlaceholder() bool {
	return m.Flags&discordgo.MessageFlagsLoading != 0 || (m.Content == "" && len(m.Attachments) == 0)
}

// original returns the interaction's first response.
func (a *adapter) original(ctx context.Context, r route) (message, error) {
	if !r.showsThinking(time.Now()) {
		return message{}, errNoInteraction
	}
	m, err := asInteraction[message](ctx, a.rest, r.Token, raw(http.MethodGet, a.originalEndpoint(r), nil))
	err = interactionFailure(err, r)
	if errors.Is(err, errNoInteraction) {
		return m, err
	}
	return m, remote.NothingSent(err)
}

func (a *adapter) originalEndpoint(r route) string {
	return discordgo.EndpointInteractionResponseActions(a.settings.ApplicationID, r.Token)
}

// interactionFailure tells a token that is spent from one that Discord does not know yet.
func interactionFailure(err error, r route) error {
	unknown := hasCode(err, discordgo.ErrCodeUnknownWebhook, discordgo.ErrCodeUnknownInteraction)
	switch {
	case (unknown || hasCode(err, discordgo.ErrCodeUnknownMessage)) && time.Since(r.Asked) < responseGrace:
		return channels.Fail(channels.Temporary, "Discord has not yet taken the response to the command")
	case unknown, hasCode(err, codeFollowUpCap), hasStatus(err, http.StatusUnauthorized),
		hasCode(err, discordgo.ErrCodeInvalidWebhookTokenProvided):
		return errNoInteraction
	}
	return err
}
