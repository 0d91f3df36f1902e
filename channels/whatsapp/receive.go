package whatsapp

import (
	"context"
	"crypto/subtle"
	"errors"
	"net/http"
	"net/url"
	"time"

	"github.com/tidwall/gjson"

	"chatgateway/channels"
	"chatgateway/internal/lib/payload"
	"chatgateway/webhooks"
)

// Handshake answers Meta's test of the address.
func (a *adapter) Handshake(query url.Values) (*channels.Response, error) {
	known := subtle.ConstantTimeCompare([]byte(query.Get("hub.verify_token")), []byte(a.VerifyToken)) == 1
	if !known || query.Get("hub.mode") != "subscribe" {
		return nil, channels.Refuse(channels.BadSignature, "hub.verify_token must be the channel's verify_token")
	}
	challenge := []byte(query.Get("hub.challenge"))
	return &channels.Response{Status: http.StatusOK, ContentType: "text/plain; charset=utf-8", Body: challenge}, nil
}

func (a *adapter) Receive(ctx context.Context, r channels.Request) (channels.Inbound, error) {
	if _, err := a.scheme.Verify(webhooks.Request{Header: r.Header, Body: r.Body}, r.At); err != nil {
		return channels.Inbound{}, channels.Refuse(channels.BadSignature, "%v; the secret is the app's App Secret", err)
	}
	in := channels.Inbound{Respond: respond}
	body, err := payload.JSON(payload.UTF8(r.Body))
	if err != nil || !body.Get("entry").IsArray() {
		return in, channels.Refuse(channels.Malformed, "the body is not a webhook of the WhatsApp Cloud API")
	}
	var events []channels.Event
	for _, entry := range body.Get("entry").Array() {
		for _, change := range entry.Get("changes").Array() {
			events = append(events, a.eventsOf(change)...)
		}
	}
	if len(events) == 0 {
		events = append(events, channels.Event{Ignore: "it has no message and no status"})
	}
	a.keepMedia(ctx, events)
	in.Event, in.More = events[0], events[1:]
	return in, nil
}

// respond acknowledges what is stored, in quarantine too. Meta repeats all else for a week, which helps with a limit.
func respond(receipt channels.Receipt, err error) *channels.Response {
	refusal, refused := errors.AsType[*channels.Refusal](err)
	if err == nil || (refused && refusal.Code != channels.RateLimited) {
		return channels.Acknowledge(receipt, refusal)
	}
	return nil
}

func (a *adapter) eventsOf(change gjson.Result) (events []channels.Event) {
	value := change.Get("value")
	switch number := value.Get("metadata.phone_number_id").String(); {
	case number == "":
		return []channels.Event{{Ignore: "the field " + change.Get("field").Str + " is about no number"}}
	case number != a.PhoneNumberID:
		return []channels.Event{{Ignore: "it is for the number with the id " + number + ", which is not phone_number_id"}}
	}
	for _, update := range value.Get("user_id_update").Array() {
		was := person{Phone: update.Get("wa_id").String(), User: update.Get("user_id.previous").Str}
		events = append(events, moved(was, person{Phone: was.Phone, User: update.Get("user_id.current").Str}))
	}
	for _, m := range value.Get("messages").Array() {
		events = append(events, messageEvent(m, value.Get("contacts")))
	}
	for _, m := range value.Get("message_echoes").Array() {
		events = append(events, a.echoEvent(m))
	}
	for _, status := range value.Get("statuses").Array() {
		events = append(events, a.reportEvent(status))
	}
	for _, failure := range value.Get("errors").Array() {
		// A person should see it, since it may stand for a message that WhatsApp could not hand over.
		events = append(events, channels.Event{Text: failure.Raw, Malformed: a.failureOf(failure).Reason})
	}
	return events
}

func (a *adapter) reportEvent(status gjson.Result) channels.Event {
	progress, known := map[string]channels.Progress{
		"sent": channels.Taken, "delivered": channels.Delivered, "read": channels.Read, "played": channels.Read,
		"failed": channels.Undelivered,
	}[status.Get("status").Str]
	if !known {
		return channels.Event{Ignore: "the status " + status.Get("status").Str + " says nothing of a delivery"}
	}
	report := &channels.Report{
		Tag: status.Get("biz_opaque_callback_data").Str, MessageID: status.Get("id").Str, Progress: progress,
		At: timeOf(status),
	}
	if refusal := status.Get("errors.0"); refusal.Exists() {
		report.Failure = a.failureOf(refusal)
	}
	// WhatsApp may know a number otherwise than it was written, and answers will come under these ids.
	recipient := person{Phone: status.Get("recipient_id").String(), User: status.Get("recipient_user_id").Str}
	return channels.Event{Report: report, Names: recipient.ids()}
}

func timeOf(item gjson.Result) time.Time {
	if seconds := item.Get("timestamp").Int(); seconds > 0 {
		return time.Unix(seconds, 0)
	}
	return time.Time{}
}
