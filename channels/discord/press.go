package discord

import (
	"time"

	"github.com/bwmarrin/discordgo"

	"chatgateway/channels"
)

func (in *interaction) isPress() bool {
	return in.Type == discordgo.InteractionMessageComponent && in.Data.CustomID != ""
}

// press reads the press of a button. Only the core knows whether that is one of the gateway's.
func (r rules) press(in *interaction, now time.Time) invocation {
	here, asker := in.room(), in.Message.Answers.User.ID
	ev := channels.Event{
		ID: string(in.ID), Pressed: in.Data.CustomID, Attended: true, Party: partyOf(in.invoker(), in.Member),
	}
	if shared := !here.isDM() && !here.isThread(); shared && asker != "" && asker != in.invoker().ID {
		v := declined(in, "the button is under the answer to someone else", "These buttons are for someone else.")
		v.foreign = true
		return v
	}
	to := route{Room: here.ID}
	// Where the bot has posted, it can again, and with a nonce. Elsewhere it may have only this token.
	if in.Message.WebhookID != "" {
		to.Token, to.Asked, to.Pressed = in.Token, now, true
	}
	ev.Route = encode(to)
	return invocation{event: ev}
}

// isUnknownButton reports the refusal of a button that is not the gateway's, or no longer.
func (v invocation) isUnknownButton(refusal *channels.Refusal) bool {
	return v.event.Pressed != "" && refusal != nil && refusal.Code == channels.Malformed
}
