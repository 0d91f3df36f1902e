package twilio

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"chatgateway/channels"
	"chatgateway/internal/content"
	"chatgateway/internal/lib/payload"
)

// tagParameter carries a part's tag in the address of its status callbacks.
const tagParameter = "part"

// maxFiles is how many Twilio puts in one message.
const maxFiles = 10

func (a *adapter) Receive(ctx context.Context, r channels.Request) (channels.Inbound, error) {
	form, _ := url.ParseQuery(string(r.Body)) // what cannot be read is missing from the signature
	if !a.isGenuine(r, form) {
		return channels.Inbound{}, channels.Refuse(channels.BadSignature,
			"%s does not match; the secret is the account's Auth Token, and Twilio must call %s by POST",
			signatureHeader, a.hookURL)
	}
	in := channels.Inbound{Respond: respond}
	switch status := cmp.Or(form.Get("MessageStatus"), form.Get("SmsStatus"), "received"); {
	case form.Get("MessageSid") == "":
		return in, channels.Refuse(channels.Malformed, "the body is not one of Twilio's webhooks for messages")
	case status == "received":
		in.Event = a.messageEvent(form, r.At)
		in.Respond = a.respondAndRemember(in.Event.ID)
		a.readCards(ctx, &in.Event)
	default:
		_, query, _ := strings.Cut(r.Rest, "?")
		parameters, _ := url.ParseQuery(query)
		in.Event = reportEvent(form.Get("MessageSid"), status, form.Get("ErrorCode"), parameters.Get(tagParameter))
	}
	return in, nil
}

// respond says nothing to the sender, who would be sent any plain text. Catching up finds what is not stored.
func respond(_ channels.Receipt, err error) *channels.Response {
	if _, refused := errors.AsType[*channels.Refusal](err); err != nil && !refused {
		return nil
	}
	return &channels.Response{Status: http.StatusOK, ContentType: "text/xml", Body: []byte("<Response/>")}
}

// respondAndRemember keeps catching up from offering a message that is acknowledged.
func (a *adapter) respondAndRemember(sid string) func(channels.Receipt, error) *channels.Response {
	return func(receipt channels.Receipt, err error) *channels.Response {
		acknowledgement := respond(receipt, err)
		if acknowledgement != nil {
			a.stored.Add(sid, struct{}{})
		}
		return acknowledgement
	}
}

// eventOf returns what a webhook and the list of messages both tell.
func (a *adapter) eventOf(sid, from, text string, at time.Time) channels.Event {
	return channels.Event{
		ID: sid, Twins: []string{sid}, MessageID: sid, At: at, Text: text, Consent: a.consentOf(text),
		Thread: channels.Thread{Key: from}, Party: a.party(from), Route: []byte(from),
	}
}

// party is verified only on WhatsApp, since the sender of a text can be forged.
func (a *adapter) party(address string) channels.Party {
	return channels.Party{ID: address, Kind: "user", Verified: a.isWhatsApp()}
}

func (a *adapter) messageEvent(form url.Values, at time.Time) channels.Event {
	ev := a.eventOf(form.Get("MessageSid"), form.Get("From"), cmp.Or(form.Get("Body"), form.Get("ButtonText")), at)
	ev.Party.Name, ev.RepliesTo = form.Get("ProfileName"), form.Get("OriginalRepliedMessageSid")
	if user := form.Get("ExternalUserId"); user != "" { // it stays when their number is hidden
		ev.Names = []string{whatsAppPrefix + strings.TrimPrefix(user, whatsAppPrefix), ev.Thread.Key}
	}
	ev.Refs, ev.SoleParty = append([]string{ev.Thread.Key}, ev.Names...), a.isWhatsApp()
	if form.Has("Latitude") {
		place := content.Location(form.Get("Latitude"), form.Get("Longitude"), form.Get("Label"), form.Get("Address"))
		ev.Text = payload.Join("\n", ev.Text, place)
	}
	if form.Get("Forwarded") == "true" {
		ev.Context = []channels.Excerpt{{Kind: channels.Forward}}
	}
	count, _ := strconv.Atoi(form.Get("NumMedia"))
	for i := range min(count, maxFiles) {
		n := strconv.Itoa(i)
		ev.Attachments = append(ev.Attachments, a.attachmentAt(form.Get("MediaUrl"+n), form.Get("MediaContentType"+n)))
	}
	switch form.Get("OptOutType") {
	case "STOP":
		ev.Consent = channels.OptOut
	case "START":
		ev.Consent = channels.OptIn
	case "HELP":
		ev.Aside = "Twilio has answered it with its help text"
	}
	if to := form.Get("To"); to != a.From {
		ev.Malformed = "it was sent to " + to + ", which is not the channel's from; give each sender its own channel"
	}
	return withSomethingToRead(ev)
}

func withSomethingToRead(ev channels.Event) channels.Event {
	if ev.Text == "" && len(ev.Attachments) == 0 {
		ev.Unreadable = "a message of which Twilio gives neither text nor file"
	}
	return ev
}

// consentOf knows the words on which Twilio itself acts. On WhatsApp it acts on none, and "cancel" is an ordinary wish.
func (a *adapter) consentOf(text string) channels.Consent {
	switch word := strings.ToUpper(strings.TrimSpace(text)); word {
	case "STOP", "STOPALL", "UNSUBSCRIBE":
		return channels.OptOut
	case "START", "UNSTOP":
		return channels.OptIn
	case "CANCEL", "END", "QUIT", "REVOKE", "OPTOUT":
		if !a.isWhatsApp() {
			return channels.OptOut
		}
	case "YES":
		if !a.isWhatsApp() {
			return channels.OptIn
		}
	}
	return ""
}

func reportEvent(sid, status, errorCode, tag string) channels.Event {
	report := &channels.Report{Tag: tag, MessageID: sid, Progress: channels.Taken}
	switch status {
	case "delivered":
		report.Progress = channels.Delivered
	case "read":
		report.Progress = channels.Read
	case "failed", "undelivered", "canceled":
		code, _ := strconv.ParseInt(errorCode, 10, 64)
		report.Progress, report.Failure = channels.Undelivered, failureOf(code, "the message is "+status)
	}
	return channels.Event{Report: report}
}
