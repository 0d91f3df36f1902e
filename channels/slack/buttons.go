package slack

import (
	"cmp"
	"net/url"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"chatgateway/channels"
	"chatgateway/internal/lib/payload"
)

// choicePrefix begins the action_id of each of the gateway's buttons.
const choicePrefix = "choice-"

type button struct {
	Type   string     `json:"type"`
	Action string     `json:"action_id"`
	Text   textObject `json:"text"`
	Value  string     `json:"value,omitempty"`
	URL    string     `json:"url,omitempty"`
}

func buttonsOf(choices []channels.Choice) (buttons []button) {
	for i, choice := range choices {
		buttons = append(buttons, button{
			Type: "button", Action: choicePrefix + strconv.Itoa(i),
			Text: textObject{Type: "plain_text", Text: choice.Label}, Value: choice.Token, URL: choice.URL,
		})
	}
	return buttons
}

// jsonOf returns a request's JSON, which for an interaction is a field of a form.
func jsonOf(body []byte) (gjson.Result, error) {
	text := payload.UTF8(body)
	if !payload.LooksLikeJSON(text) {
		if form, err := url.ParseQuery(text); err == nil && form.Has("payload") {
			text = payload.Clean(form.Get("payload"))
		}
	}
	return payload.JSON(text)
}

// press reads an interaction of the type block_actions.
func (a *adapter) press(body gjson.Result) channels.Event {
	field := func(path string) string { return body.Get(path).String() }
	user, token := field("user.id"), field("actions.0.value")
	offer := message{
		room:   cmp.Or(field("container.channel_id"), field("channel.id")),
		ts:     field("container.message_ts"),
		thread: cmp.Or(field("container.thread_ts"), field("message.thread_ts")),
	}
	offer.direct = isDM(offer.room)
	if offer.thread == offer.ts {
		offer.thread = ""
	}
	switch {
	case !strings.HasPrefix(field("actions.0.action_id"), choicePrefix):
		return channels.Event{Ignore: "it is no button of the gateway's"}
	case token == "":
		return channels.Event{Ignore: "the button only leads to a link"}
	case user == "":
		return channels.Event{Ignore: "the press has no user"}
	case body.Get("user.is_bot").Bool(), user == slackbot, user == field("message.user"):
		return channels.Event{Ignore: "a bot pressed it"}
	case offer.direct && !a.answersDMs():
		return channels.Event{Ignore: "dms is off"}
	}
	// A press has no id of its own.
	at := field("actions.0.action_ts")
	return channels.Event{
		ID: user + ":" + at, Scope: "press/" + token, At: parseStamp(at).time(),
		Party: party(user, ""), Pressed: token, Beside: offer.beside(), Room: a.inRoom(offer, content{}),
	}
}
