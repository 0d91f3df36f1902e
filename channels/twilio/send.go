package twilio

import (
	"context"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf16"

	"chatgateway/channels"
	"chatgateway/internal/lib/httpcall"
)

const (
	// retries asks Twilio to repeat a webhook after any failure. It is not part of what Twilio signs.
	retries = "#rc=3&rp=ct,rt,5xx"
	// orderWait is how long the next message waits for this one's status, without which it might overtake it.
	orderWait = 3 * time.Second
)

// cheapSigns stand in for those of the gateway's own lists, any of which would halve what a segment holds.
var cheapSigns = strings.NewReplacer("→", "->", "• ", "- ", "———", "---", "★", "*", "\u200b", "", "~~", "--")

// listMark begins a line for a file or a link. Within a line the same sign is the writer's, and means something.
var listMark = regexp.MustCompile(`(?m)^[📎→] `)

func (a *adapter) Send(ctx context.Context, p channels.Part) (channels.Sent, error) {
	form := url.Values{"From": {a.From}, "To": {string(p.Route)}}
	if a.isReachable() {
		form.Set("StatusCallback", a.hookURL+"?"+url.Values{tagParameter: {p.Tag}}.Encode()+retries)
	}
	switch {
	case p.Invitation:
		form.Set("ContentSid", a.ReopenTemplate.ContentSID)
	case p.Text != "":
		form.Set("Body", a.words(p.Text))
		form.Set("SmartEncoded", "true") // curly quotes and dashes become plain ones
	}
	for _, file := range p.Attachments {
		if !a.takes(file) {
			return channels.Sent{}, channels.Fail(channels.Permanent, "this file can go only as a link")
		}
		form.Add("MediaUrl", file.URL)
	}
	answer, err := a.call(ctx, a.account()+"/Messages.json", form)
	sent := channels.Sent{ID: answer.Get("sid").Str, MessageID: answer.Get("sid").Str}
	if err == nil && sent.ID == "" {
		err = channels.Fail(channels.Unknown, "Twilio's answer names no message; check api_url")
	}
	if a.isReachable() {
		sent.AwaitReport = orderWait
	}
	return sent, err
}

// isReachable is false for an address that Twilio would refuse a message for.
func (a *adapter) isReachable() bool {
	hook, err := url.Parse(a.hookURL)
	return a.APIURL != twilioAPI || (err == nil && !httpcall.IsLoopback(hook.Hostname()))
}

// takes is true of a picture. The gateway serves any other file without its type, which Twilio would refuse later.
func (a *adapter) takes(file channels.Attachment) bool {
	pictures := []string{"image/jpeg", "image/png"}
	if !a.isWhatsApp() {
		pictures = append(pictures, "image/gif")
	}
	return a.isReachable() && slices.Contains(pictures, file.ContentType)
}

// words returns a text without Markdown, or as it was written if only that fits.
func (a *adapter) words(text string) string {
	rendered := cheapSigns.Replace(listMark.ReplaceAllString(a.markdown.Text(text), ""))
	if a.isWhatsApp() {
		rendered = a.markdown.WhatsApp(text)
	}
	if len(utf16.Encode([]rune(rendered))) > maxText {
		return text
	}
	return rendered
}

var (
	phoneNumber = regexp.MustCompile(`^\+[1-9]\d{6,14}$`)
	// spacing is what people write between the digits of a number.
	spacing = strings.NewReplacer(" ", "", "-", "", "(", "", ")", "", ".", "")
)

// Addressing needs the template on WhatsApp, where nothing else may go to someone who has not written.
func (a *adapter) Addressing() string {
	if a.isWhatsApp() && a.ReopenTemplate.ContentSID == "" {
		return ""
	}
	return "a phone number with + and its country code, such as +15550100123"
}

func (a *adapter) Initiate(_ context.Context, f channels.First) (channels.Recipient, error) {
	to := spacing.Replace(strings.TrimPrefix(f.To, whatsAppPrefix))
	if !phoneNumber.MatchString(to) {
		return channels.Recipient{}, channels.Refuse(channels.Malformed, "to must be %s", a.Addressing())
	}
	if a.isWhatsApp() {
		to = whatsAppPrefix + to
	}
	thread := channels.Thread{Key: to, Title: f.Title}
	return channels.Recipient{Thread: thread, Party: a.party(to), Route: []byte(to), Refs: []string{to}}, nil
}
