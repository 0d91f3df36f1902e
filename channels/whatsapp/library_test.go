package whatsapp_test

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"chatgateway/channels"
	"chatgateway/channels/whatsapp"
	"chatgateway/internal/lib/httpcall"
	"chatgateway/internal/testkit/need"
	"chatgateway/internal/testkit/standin/whatsapptest"
)

func newAdapter(t testing.TB, apiURL string) channels.Adapter {
	adapter, err := whatsapp.New(whatsapp.Settings{
		Secrets: []channels.Secret{whatsapptest.Secret}, VerifyToken: "v", Token: whatsapptest.Token, APIURL: apiURL,
		PhoneNumberID: whatsapptest.NumberID, ReopenTemplate: whatsapp.Template{Name: whatsapptest.Template, Language: "en"},
	}, channels.Env{HTTP: httpcall.NewClient()})
	if err != nil {
		t.Fatal(err)
	}
	return adapter
}

func choices(labels ...string) (all []channels.Choice) {
	for i, label := range labels {
		all = append(all, channels.Choice{Label: label, Token: strings.Repeat("t", i+1)})
	}
	return all
}

func file(name, contentType string) []channels.Attachment {
	return []channels.Attachment{{Name: name, ContentType: contentType, Data: []byte("bytes")}}
}

// The library builds each message again from its values, which checks their limits, and reads each webhook.
func TestWhatIsSentAndSignedIsWhatAnotherLibraryMakesOfIt(t *testing.T) {
	if _, err := os.Stat("../../node_modules/whatsapp-api-js"); err != nil {
		need.Missing(t, "no whatsapp-api-js package (run npm ci at the project's root)")
	}
	s := whatsapptest.New(t)
	adapter := newAdapter(t, s.URL)
	for _, p := range []channels.Part{
		{Text: "**Bold** and [a link](https://a.example)"},
		{Invitation: true},
		{Text: "Which?", Choices: choices("Yes", "No")},
		{Text: "Which?", Choices: choices("Same", "Same")},
		{Text: "Which?", Choices: choices("A", "B", "C", strings.Repeat("📦 A long label ", 5))},
		{Text: "Look", Attachments: file("a.png", "image/png")},
		{Text: "Read", Attachments: file("Rechnung für März.pdf", "application/pdf")},
		{Attachments: file("a.ogg", "audio/ogg")},
		{Attachments: file("a.mp4", "video/mp4"), Route: []byte(`{"user": "US.1"}`)},
	} {
		if p.Tag = "a-tag"; p.Route == nil {
			p.Route = []byte(`{"phone": "16505551234"}`)
		}
		if _, err := adapter.Send(t.Context(), p); err != nil {
			t.Fatalf("%+v: %v", p, err)
		}
	}
	type webhook struct{ Body, Signature, Want string }
	input := struct {
		Secret   string
		Sent     []json.RawMessage
		Webhooks []webhook
	}{Secret: whatsapptest.Secret}
	for _, m := range s.Posted() {
		input.Sent = append(input.Sent, json.RawMessage(m.Request.Raw))
	}
	sample, _ := adapter.(channels.Simulator).Simulate(channels.Sample{Conversation: "1", Text: "Hi", At: time.Now()})
	input.Webhooks = []webhook{{string(sample.Body), sample.Header.Get("X-Hub-Signature-256"), "Hi"}}
	for want, body := range map[string][]byte{
		"Grüße 👋": whatsapptest.Webhook("messages", whatsapptest.Ada().Says("Grüße 👋")),
		"failed":  whatsapptest.Webhook("statuses", s.Posted()[0].Status("failed")),
	} {
		signature := whatsapptest.Sign(body).Get("X-Hub-Signature-256")
		input.Webhooks = append(input.Webhooks, webhook{string(body), signature, want})
	}
	encoded, _ := json.Marshal(input)
	node := exec.CommandContext(t.Context(), "node", "testdata/library.mjs")
	node.Stdin = bytes.NewReader(encoded)
	if out, err := node.CombinedOutput(); err != nil || string(out) != "9 messages, 3 webhooks\n" {
		t.Errorf("%v: %s", err, out)
	}
}

func FuzzReceive(f *testing.F) {
	ada := whatsapptest.Ada()
	f.Add(whatsapptest.Webhook("messages", ada.Says("Hi"), ada.Sends(time.Now(), "edit", `{"message": {"type": "edit"}}`)))
	f.Add(whatsapptest.Webhook("message_echoes", whatsapptest.Echo(ada, "Hi")))
	f.Add(whatsapptest.Webhook("statuses", whatsapptest.Message{}.Status("failed")))
	adapter, _ := whatsapp.New(whatsapp.Settings{
		Secrets: []channels.Secret{whatsapptest.Secret}, PhoneNumberID: whatsapptest.NumberID,
	}, channels.Env{})
	f.Fuzz(func(t *testing.T, body []byte) {
		in, err := adapter.Receive(t.Context(), channels.Request{Header: whatsapptest.Sign(body), Body: body})
		for _, ev := range append(in.More, in.Event) {
			if err == nil && ev.Ignore+ev.Malformed+ev.Thread.Key == "" && ev.Report == nil {
				t.Errorf("an event belongs nowhere: %+v", ev)
			}
		}
	})
}
