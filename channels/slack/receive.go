package slack

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"chatgateway/channels"
	"chatgateway/internal/payload"
	"chatgateway/webhooks"
)

// patience keeps the answer inside the 3 s that Slack waits.
const patience = 2500 * time.Millisecond

func (a *adapter) Receive(_ context.Context, r channels.Request) (channels.Inbound, error) {
	if _, err := a.scheme.Verify(webhooks.Request{Header: r.Header, Body: r.Body}, r.At); err != nil {
		return channels.Inbound{}, channels.Refuse(channels.BadSignature, "%v", err)
	}
	in := channels.Inbound{Patience: patience, Respond: respond}
	body, err := payload.JSON(payload.Text(r.Body))
	if err != nil {
		return in, channels.Refuse(channels.Malformed, "%v; this address takes the Events API only", err)
	}
	switch kind := body.Get("type").String(); kind {
	case "event_callback":
		in.Event = a.event(body)
	case "url_verification":
		in.Event.Ignore = kind
		in.Respond = func(channels.Receipt, error) *channels.Response {
			answer, _ := json.Marshal(map[string]string{"challenge": body.Get("challenge").String()}) // strings always marshal
			return &channels.Response{Status: http.StatusOK, JSON: answer}
		}
	case "app_rate_limited":
		in.Event.Ignore = "Slack is dropping events, because the workspace sent the app over 30,000 in an hour; subscribe to fewer"
		a.log.Warn(in.Event.Ignore)
	default:
		in.Event.Ignore = "a Slack request of type " + kind + " is not a message"
	}
	return in, nil
}

// respond acknowledges what is stored, in quarantine too, since Slack switches
// off an app that keeps failing. Only a rate limit is worth Slack's retries.
func respond(receipt channels.Receipt, err error) *channels.Response {
	if refusal, refused := errors.AsType[*channels.Refusal](err); refused && refusal.Code != channels.RateLimited {
		return channels.Acknowledge(receipt, refusal)
	} else if err == nil {
		return channels.Acknowledge(receipt, nil)
	}
	return nil
}

func (a *adapter) event(body gjson.Result) channels.Event {
	e := body.Get("event")
	ev := channels.Event{ID: body.Get("event_id").String()}
	kind, subtype := e.Get("type").String(), e.Get("subtype").String()
	user, room, ts, thread := e.Get("user").String(), e.Get("channel").String(), e.Get("ts").String(), e.Get("thread_ts").String()
	self := body.Get(`authorizations.#(is_bot==true).user_id`).String()
	text := e.Get("text").String()
	direct := e.Get("channel_type").String() == "im"
	mentioned := kind == "app_mention" || strings.Contains(text, "<@"+self+">") || strings.Contains(text, "<@"+self+"|")
	watched := direct || slices.Contains(a.Watch, room)

	switch {
	case kind != "message" && kind != "app_mention":
		ev.Ignore = "a Slack event of type " + kind + " is not a message"
	case e.Get("bot_id").String() != "" || (user != "" && user == self):
		ev.Ignore = "a bot wrote it"
	case !slices.Contains([]string{"", "file_share", "thread_broadcast", "me_message"}, subtype):
		ev.Ignore = "a message of subtype " + subtype + " is no new text from a person"
	case user == "" || room == "" || ts == "":
		ev.Ignore = "it has no author, channel or ts"
	case direct && a.DMs != nil && !*a.DMs:
		ev.Ignore = "dms is off"
	case !mentioned && !watched && thread == "":
		ev.Ignore = "it does not mention the bot"
	}
	if ev.Ignore != "" {
		return ev
	}

	to := route{Channel: room, Thread: cmp.Or(thread, ts)}
	base := body.Get("team_id").String() + ":" + room
	ev.Thread.Key = base + ":" + to.Thread
	if direct {
		to.Thread, ev.Thread.Key, ev.Place = thread, base, thread
	}
	// One mention comes as two events with different ids.
	ev.Twins, ev.KnownOnly = []string{base + ":" + ts}, !mentioned && !watched
	ev.Route, _ = json.Marshal(to) // strings always marshal
	ev.Text, ev.Attachments = fromMrkdwn(text+shared(e), self), attachments(e.Get("files"))
	ev.Party = party(user, cmp.Or(e.Get("user_profile.display_name").String(), e.Get("user_profile.real_name").String()))
	if opener := e.Get("parent_user_id").String(); opener != "" && opener != user && !direct {
		ev.Thread.Opener = new(party(opener, ""))
	}
	if thread == "" && !direct {
		title, _, _ := strings.Cut(ev.Text, "\n")
		ev.Thread.Title = payload.Clip(title, 80)
	}
	if operator, ok := a.operators[user]; ok && !mentioned {
		ev.Operator = &operator
	}
	return ev
}

// shared quotes the messages that were forwarded with this one, which may have no text of its own.
func shared(e gjson.Result) string {
	var quotes strings.Builder
	for _, text := range e.Get(`attachments.#(is_share==true)#.text`).Array() {
		quotes.WriteString("\n\n> " + strings.ReplaceAll(text.String(), "\n", "\n> "))
	}
	return quotes.String()
}

func party(id, name string) channels.Party {
	return channels.Party{ID: id, Name: name, Kind: "user", Verified: true}
}

func attachments(files gjson.Result) (all []channels.Attachment) {
	for _, file := range files.Array() {
		a := channels.Attachment{
			Name: cmp.Or(file.Get("name").String(), "file"), ContentType: file.Get("mimetype").String(), Size: file.Get("size").Int(),
		}
		switch a.Ref = file.Get("url_private").String(); {
		case a.Ref == "" || file.Get("is_external").Bool():
			a.Ref, a.Error = "", "Slack does not give this file out"
		case a.Size > maxFile:
			a.Ref, a.Error = "", "the file is over 25 MiB"
		}
		all = append(all, a)
	}
	return all
}
