package discord

import (
	"cmp"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/bwmarrin/discordgo"

	"chatgateway/channels"
)

// patience leaves a third of Discord's 3 seconds for the way there and back.
const patience = 2 * time.Second

// response is the first answer to an interaction.
type response struct {
	Type discordgo.InteractionResponseType `json:"type"`
	Data *outgoing                         `json:"data,omitempty"`
}

// ephemeral is a response that only the invoker sees.
func ephemeral(text string) response {
	body := quiet(text)
	body.Flags = discordgo.MessageFlagsEphemeral
	return response{discordgo.InteractionResponseChannelMessageWithSource, &body}
}

// invocation is an interaction, understood.
type invocation struct {
	event channels.Event
	// ready is the response of one that needs nothing stored.
	ready *response
	// foreign marks what some other program may be there to answer.
	foreign bool
}

func declined(in *interaction, reason, words string) invocation {
	return invocation{event: channels.Event{ID: string(in.ID), Ignore: reason}, ready: new(ephemeral(words))}
}

// room returns where the command was used.
func (in *interaction) room() room {
	r := in.Channel
	r.ID, r.GuildID = cmp.Or(in.ChannelID, r.ID), in.GuildID
	if r.GuildID == "" && !r.isDM() { // a command names its guild wherever it has one
		r.Type = discordgo.ChannelTypeDM
	}
	return r
}

func (in *interaction) invoker() user {
	if in.Member != nil {
		return in.Member.User
	}
	return in.User
}

// text returns the command's one option. It goes by position, so that a command
// registered elsewhere may call it something else.
func (in *interaction) text() (text string) {
	for _, option := range in.Data.Options {
		if json.Unmarshal(option.Value, &text) == nil {
			break
		}
	}
	return strings.TrimSpace(text)
}

func (in *interaction) complete() bool {
	if in.Type == discordgo.InteractionPing {
		return true
	}
	return in.ID != "" && in.Token != "" && in.invoker().ID != "" && in.room().ID != ""
}

func actionOf(in *interaction) (action channels.Action, ours bool) {
	ours = in.Type == discordgo.InteractionApplicationCommand
	switch in.Data.Name {
	case commandAsk:
		return channels.Say, ours
	case commandHuman:
		return channels.Ask, ours
	case commandTakeover:
		return channels.Takeover, ours
	case commandHandback:
		return channels.Handback, ours
	}
	return "", false
}

func (r rules) invoke(in *interaction, now time.Time) invocation {
	action, ours := actionOf(in)
	switch place := r.inRoom(in.room()); {
	case in.Type == discordgo.InteractionPing:
		pong := &response{Type: discordgo.InteractionResponsePong}
		return invocation{event: channels.Event{ID: string(in.ID), Ignore: "ping"}, ready: pong}
	case place != nil && (ours || in.isPress()):
		return invokeInRoom(in, place, action)
	case in.isPress() && r.serves(in.GuildID):
		return r.press(in, now)
	case !ours:
		v := declined(in, "not one of the gateway's commands", "This command is not available.")
		v.foreign = true
		return v
	case !r.serves(in.GuildID) && in.GuildID == "":
		return declined(in, "dms is false", "This bot does not answer in direct messages. Ask in its server instead.")
	case !r.serves(in.GuildID):
		return declined(in, "the server "+string(in.GuildID)+" is not in guilds", "This bot is not set up for this server.")
	}

	here := in.room()
	ev := channels.Event{
		Action: action, ID: string(in.ID), Attended: true,
		Party: partyOf(in.invoker(), in.Member), Thread: threadOf(here, r.application),
	}
	shared := !here.isDM() && !here.isThread()
	if action == channels.Takeover || action == channels.Handback {
		return r.invokeHandoff(in, ev, shared)
	}
	if shared {
		ev.Thread.Key += ":" + ev.Party.ID
	}
	dropOwnOpener(&ev)
	ev.Text = in.text()
	if action == channels.Say {
		if ev.Text == "" {
			return declined(in, "/ask came without a question", "Write your question after /ask.")
		}
		ev.Place, ev.Placeholder = string(in.ID), true
		ev.Route = encode(route{Room: here.ID, Token: in.Token, Asked: now})
		ev.Metadata = encode(messageFacts{Command: commandAsk, Locale: in.Locale})
	}
	return invocation{event: ev}
}

func (r rules) invokeHandoff(in *interaction, ev channels.Event, shared bool) invocation {
	ev.Operator = r.operator(in.invoker(), in.Member)
	switch whose := in.text(); {
	case ev.Operator == nil:
		return declined(in, "the user "+ev.Party.ID+" is not an operator",
			"Only operators can do that. To ask for a person, use /human.")
	case shared && whose == "":
		return declined(in, "/"+in.Data.Name+" named no conversation",
			"Use this in a thread, or name the user whose conversation in this channel you mean.")
	case shared:
		ev.Thread.Key += ":" + whose
	}
	dropOwnOpener(&ev)
	// With nobody else to be its party, a new conversation would be the operator's own.
	ev.KnownOnly = ev.Thread.Opener == nil
	return invocation{event: ev}
}

// respond returns the response for an outcome, or false if the event may not be stored.
func (v invocation) respond(receipt channels.Receipt, err error) (response, bool) {
	refusal, refused := errors.AsType[*channels.Refusal](err)
	switch {
	case v.ready != nil:
		return *v.ready, true
	case v.isUnknownButton(refusal):
		return ephemeral("That button no longer works. Write a message instead."), true
	case refused:
		return ephemeral(refusalWords(refusal)), true
	case err != nil:
		return response{}, false
	case v.event.Pressed != "":
		return response{Type: discordgo.InteractionResponseDeferredMessageUpdate}, true
	case v.event.Room != nil && receipt.Status == channels.Ignored && receipt.ConversationID != "":
		return ephemeral(receipt.Reason), true
	case v.event.Action == channels.Say && receipt.Status == channels.Accepted:
		return response{Type: discordgo.InteractionResponseDeferredChannelMessageWithSource}, true
	}
	return ephemeral(receiptWords(v.event.Action, receipt.Status)), true
}

func receiptWords(action channels.Action, status channels.Status) string {
	done := status == channels.Accepted
	switch {
	case status == channels.Ignored:
		return "The bot has no conversation here."
	case action == channels.Say:
		return "Your message was received, and waits for a person."
	case action == channels.Ask && done:
		return "A person has been asked to join."
	case action == channels.Ask:
		return "A person is already looking after this conversation."
	case action == channels.Takeover:
		return "You hold this conversation. The bot is silent here until /handback."
	case done:
		return "The bot answers here again."
	}
	return "Nobody holds this conversation, so there is nothing to hand back."
}

// refusalWords are for the party; a refusal's own detail is for whoever runs the gateway.
func refusalWords(r *channels.Refusal) string {
	switch r.Code {
	case channels.RateLimited:
		return "That was not sent: there are too many messages just now. Try again later."
	case channels.TooLong, channels.TooLarge:
		return "That was not sent: it is too long. Try a shorter message."
	case channels.Suspended:
		return "That was not sent: this bot is paused. Try again later."
	}
	return "That was not sent: this bot cannot take your message."
}
