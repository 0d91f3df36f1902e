package whatsapp

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"chatgateway/channels"
)

// Hints names what shows without asking WhatsApp.
func (a *adapter) Hints() (hints []string) {
	if !strings.HasPrefix(a.hookURL, "https://") {
		hints = append(hints, "Meta calls only public https addresses. Set public_url to the gateway's.")
	}
	if a.Token != "" && !a.invites() {
		hints = append(hints, "Without reopen_template, a reply is refused 24 hours after the party's last message, "+
			"and nobody can be written to first.")
	}
	return hints
}

// Check tries the token on the number.
func (a *adapter) Check(ctx context.Context) ([]string, error) {
	if a.Token == "" {
		return append(a.Hints(), "No token is set, so replies are recorded only and files cannot be opened."), nil
	}
	const fields = "?fields=display_phone_number,verified_name,webhook_configuration"
	number, err := a.call(ctx, a.PhoneNumberID+fields, "", nil)
	if err != nil {
		return a.Hints(), fmt.Errorf("%w; phone_number_id is the id under API Setup, and not the number itself", err)
	}
	findings := []string{fmt.Sprintf("The token can use the number %s of %q.",
		number.Get("display_phone_number").Str, number.Get("verified_name").Str)}
	// The narrowest of these that is set gets the number's webhooks.
	hooks := number.Get("webhook_configuration.[phone_number,whatsapp_business_account,application]").Array()
	switch {
	case len(hooks) == 0:
		findings = append(findings, "Meta names no webhook for the number. Register "+a.hookURL+" for the field messages.")
	case hooks[0].Str != a.hookURL:
		err = fmt.Errorf("the number's webhook is not %s; register that under the app's Configuration", a.hookURL)
	}
	return append(findings, a.Hints()...), err
}

// Simulate returns a text from the phone number that the sample names as its conversation.
func (a *adapter) Simulate(s channels.Sample) (channels.Request, error) {
	if s.Body == nil {
		type object = map[string]any
		from := strings.TrimPrefix(s.Conversation, "+")
		value := object{
			"messaging_product": product, "metadata": object{"phone_number_id": a.PhoneNumberID},
			"contacts": []object{{"wa_id": from, "profile": object{"name": "Test"}}},
			"messages": []object{{
				"id": s.ID, "from": from, "timestamp": strconv.FormatInt(s.At.Unix(), 10),
				"type": "text", "text": object{"body": s.Text},
			}},
		}
		entry := object{"changes": []object{{"field": "messages", "value": value}}}
		s.Body, _ = json.Marshal(object{"object": "whatsapp_business_account", "entry": []object{entry}}) // of strings
	}
	signed := a.scheme.Sign(s.ID, s.Body, s.At)
	return channels.Request{Header: signed.Header, Body: signed.Body}, nil
}
