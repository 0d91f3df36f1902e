package twilio

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"chatgateway/channels"
	"chatgateway/internal/lib/httpcall"
	"chatgateway/internal/testkit/standin/twiliotest"
)

func newAdapter(t testing.TB, apiURL, hookURL string) *adapter {
	settings := Settings{
		AccountSID: twiliotest.Account, Secrets: []channels.Secret{twiliotest.Token}, From: twiliotest.Number, APIURL: apiURL,
	}
	a, err := New(settings, channels.Env{HTTP: httpcall.NewClient(), HookURL: hookURL})
	if err != nil {
		t.Fatal(err)
	}
	return a.(*adapter)
}

func TestCheckComparesTheNumbersWebhookAndNamesAWrongToken(t *testing.T) {
	s := twiliotest.New(t)
	if _, err := newAdapter(t, s.URL, "https://chat.example.com/hooks/it").Check(t.Context()); err != nil {
		t.Error(err)
	}
	a := newAdapter(t, s.URL, "https://other.example.com/hooks/it")
	if _, err := a.Check(t.Context()); err == nil || !strings.Contains(err.Error(), "A message comes in") {
		t.Errorf("another webhook gives %v", err)
	}
	a.Secrets = []channels.Secret{"wrong"}
	if _, err := a.Check(t.Context()); err == nil || !strings.Contains(err.Error(), "Auth Token") {
		t.Errorf("a wrong token gives %v", err)
	}
}

func TestATestEventIsSignedAsTwilioSigns(t *testing.T) {
	const hook = "https://chat.example.com/hooks/it"
	sample, err := newAdapter(t, "", hook).Simulate(channels.Sample{ID: "1", Conversation: "+15550199", Text: "Grüße"})
	form, _ := url.ParseQuery(string(sample.Body))
	want := twiliotest.New(t).Sign(hook, form).Get(signatureHeader)
	if err != nil || sample.Header.Get(signatureHeader) != want {
		t.Errorf("it is signed %v, %v", sample.Header, err)
	}
}

func TestATestEventOnWhatsAppComesFromAnAddressThere(t *testing.T) {
	a := newAdapter(t, "", "")
	a.From = twiliotest.WhatsApp
	for _, given := range []string{"+15550199", "whatsapp:+15550199"} {
		sample, _ := a.Simulate(channels.Sample{ID: "1", Conversation: given})
		if form, _ := url.ParseQuery(string(sample.Body)); form.Get("From") != "whatsapp:+15550199" {
			t.Errorf("%s becomes %s", given, form.Get("From"))
		}
	}
}

func TestAnArrowWithinALineKeepsItsMeaning(t *testing.T) {
	got := newAdapter(t, "", "").words("Open Settings → Billing\n\n📎 a.pdf\n→ Help")
	if got != "Open Settings -> Billing\n\na.pdf\nHelp" {
		t.Errorf("the text is %q", got)
	}
}

func TestCatchingUpOffersOnlyWhatNoWebhookHasStored(t *testing.T) {
	const hook = "https://chat.example.com/hooks/it"
	var offered []string
	host := channels.Host{Admit: func(_ context.Context, ev channels.Event) (channels.Receipt, error) {
		offered = append(offered, ev.Text)
		return channels.Receipt{}, nil
	}}
	s := twiliotest.New(t)
	a := newAdapter(t, s.URL, hook)
	for text, outcome := range map[string]error{
		"Taken": nil, "Refused": channels.Refuse(channels.TooLong, "too long"), "Lost": errors.New("the disk is full"),
	} {
		form := s.Receive(twiliotest.Ada, twiliotest.Number, text, false)
		in, _ := a.Receive(t.Context(), channels.Request{Header: s.Sign(hook, form), Body: []byte(form.Encode())})
		in.Respond(channels.Receipt{}, outcome)
	}
	now := time.Now()
	for range 2 {
		if err := a.readMessages(t.Context(), host, now.Add(-time.Hour), now.Add(roundPause)); err != nil {
			t.Fatal(err)
		}
	}
	if !slices.Equal(offered, []string{"Lost"}) {
		t.Errorf("it offers %q", offered)
	}
}

func TestAFileElsewhereIsNeverFetched(t *testing.T) {
	a := newAdapter(t, "", "")
	for _, address := range []string{"https://api.twilio.com.example/a", "https://api.twilio.com@example.org/a", ""} {
		if file := a.attachmentAt(address, "image/png"); file.Ref != "" || file.Error == "" {
			t.Errorf("%s becomes %+v", address, file)
		}
	}
}

func FuzzReceive(f *testing.F) {
	f.Add("MessageSid=SM1&From=%2B1&To=%2B15550100000&Body=Hi&NumMedia=99&Latitude=1", "FN:A\r\n B\r\nitem1.TEL;x:1")
	f.Add("MessageSid=SM1&MessageStatus=failed&ErrorCode=x", ".;:")
	a := newAdapter(f, "", "")
	f.Fuzz(func(t *testing.T, body, card string) {
		form, _ := url.ParseQuery(body)
		header := http.Header{signatureHeader: {sign(twiliotest.Token, "", form)}}
		request := channels.Request{Header: header, Body: []byte(body)}
		if in, _ := a.Receive(t.Context(), request); in.Respond == nil || len(in.Event.Attachments) > maxFiles {
			t.Errorf("a signed request gives %+v", in)
		}
		if text := cardText([]byte(card)); strings.Contains(text, "\r") {
			t.Errorf("a card reads %q", text)
		}
	})
}
