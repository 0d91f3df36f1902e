package twilio

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"chatgateway/channels"
)

// Hints names what shows without asking Twilio.
func (a *adapter) Hints() []string {
	hints := []string{"Give Twilio the address as " + a.hookURL + retries + ", so that it tries again after a failure."}
	if !a.isReachable() {
		hints = []string{"Twilio cannot reach " + a.hookURL + ", so messages come a minute late, and no reports " +
			"of delivery. Set public_url to the gateway's public address."}
	}
	if a.isWhatsApp() && a.ReopenTemplate.ContentSID == "" {
		hints = append(hints, "Without reopen_template, a reply is refused 24 hours after the party's last message, "+
			"and nobody can be written to first.")
	}
	return hints
}

// Check tries the credentials, and compares a number's webhook with the channel's.
func (a *adapter) Check(ctx context.Context) ([]string, error) {
	account, err := a.call(ctx, a.account()+".json", nil)
	if err != nil {
		return nil, err
	}
	findings := append([]string{fmt.Sprintf("The token is that of %q.", account.Get("friendly_name").Str)}, a.Hints()...)
	if account.Get("type").Str == "Trial" {
		findings = append(findings, "It is a trial account, which writes only to verified numbers.")
	}
	if !strings.HasPrefix(a.From, "+") { // the account's numbers list no other sender
		return findings, nil
	}
	query := url.Values{"PhoneNumber": {a.From}}
	listed, err := a.call(ctx, a.account()+"/IncomingPhoneNumbers.json?"+query.Encode(), nil)
	number := listed.Get("incoming_phone_numbers.0")
	hook, _, _ := strings.Cut(number.Get("sms_url").Str, "#")
	switch {
	case err != nil:
		return findings, err
	case !number.Exists():
		return findings, fmt.Errorf("the account has no number %s; correct from", a.From)
	case hook != a.hookURL || number.Get("sms_method").Str != http.MethodPost:
		return findings, fmt.Errorf("the number's webhook is not a POST to %s; set that under A message comes in, "+
			"unless a Messaging Service sets it", a.hookURL)
	}
	return findings, nil
}

// Simulate returns a text from the address that the sample names as its conversation.
func (a *adapter) Simulate(s channels.Sample) (channels.Request, error) {
	if a.isWhatsApp() { // Twilio refuses a reply from WhatsApp to a bare number
		s.Conversation = whatsAppPrefix + strings.TrimPrefix(s.Conversation, whatsAppPrefix)
	}
	form := url.Values{
		"MessageSid": {s.ID}, "AccountSid": {a.AccountSID}, "From": {s.Conversation}, "To": {a.From}, "Body": {s.Text},
	}
	if s.Body != nil {
		var err error
		if form, err = url.ParseQuery(strings.TrimSpace(string(s.Body))); err != nil {
			return channels.Request{}, fmt.Errorf("the payload must be a form, as Twilio posts it: %w", err)
		}
	}
	header := http.Header{"Content-Type": {"application/x-www-form-urlencoded"}}
	header.Set(signatureHeader, sign(a.Secrets[0], a.hookURL, form))
	return channels.Request{Header: header, Body: []byte(form.Encode())}, nil
}
