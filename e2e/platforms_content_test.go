package e2e

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"chatgateway/internal/testkit/apptest"
	"chatgateway/internal/testkit/standin"
)

// whole waits until the agent's reply is sent, and returns all that the party sees as one message.
func (s subject) whole() (all standin.Shown) {
	s.T.Helper()
	s.Await(s.thread()+"/entries", `items.#(delivery.state=="sent")#|#`, "1")
	for _, m := range s.messages() {
		all.Text += m.Text + "\n"
		all.Files, all.Buttons = append(all.Files, m.Files...), append(all.Buttons, m.Buttons...)
	}
	return all
}

// choose picks the first choice of [invoiceReply] in the platform's own way.
func (s subject) choose() {
	if s.press != nil {
		s.press(s.Gateway, "I have paid")
	} else {
		s.say(s.Gateway, "1")
	}
}

var fileLink = regexp.MustCompile(`http://127\.0\.0\.1:\d+(/[^\s>|")]+)`)

// wantInvoice checks that everything in [invoiceReply] has arrived, in the form that the platform has for it.
func (s subject) wantInvoice(t *testing.T) {
	t.Helper()
	got := s.whole()
	words := []string{s.bold, "Billing", "https://shop.example/billing"}
	buttons := []standin.Button{{Label: "I have paid"}, {Label: "Remind me later"}}
	if s.press == nil {
		words, buttons = append(words, "1. I have paid", "2. Remind me later", "https://shop.example/pay"), nil
	} else if s.linksAsText {
		words = append(words, "https://shop.example/pay")
	} else {
		buttons = append(buttons, standin.Button{Label: "Pay now", URL: "https://shop.example/pay"})
	}
	if !slices.Equal(got.Buttons, buttons) {
		t.Errorf("the buttons are %+v", got.Buttons)
	}
	for _, word := range words {
		if !strings.Contains(got.Text, word) {
			t.Errorf("%q is missing in %q", word, got.Text)
		}
	}
	switch link := fileLink.FindStringSubmatch(got.Text); {
	case s.uploads && len(got.Files) == 1 && link == nil:
		if file := got.Files[0]; file.Name != "invoice.pdf" || string(file.Data) != invoiceBytes {
			t.Errorf("the file is %+v", file)
		}
	case s.uploads || link == nil || s.As("").Get(link[1]).Raw != invoiceBytes:
		t.Errorf("the file did not arrive in its form: %+v", got)
	}
}

func TestEveryChannelKindTakesFilesChoicesSourcesAndMarkdown(t *testing.T) {
	t.Parallel()
	onEveryPlatform(t, map[string]func(*testing.T, subject){
		"all of a reply arrives, and a choice reaches the agent once": func(t *testing.T, s subject) {
			turn := s.ask("My invoice?")
			s.limit()
			turn.do("reply", invoiceReply).Expect(http.StatusOK)
			s.wantInvoice(t)
			s.choose()
			turn = s.nextTurn()
			turn.Has(messageList, `["I have paid"]`, "messages.0.choice.id", "paid")
			turn.say()
			if s.press != nil {
				s.choose()
			}
			s.ask("Thanks").Has("messages.#", "1", `history.#(choice)#.text`, `["I have paid"]`)
		},
		"a choice after a takeover reaches the person": func(_ *testing.T, s subject) {
			s.ask("My invoice?").do("reply", invoiceReply).Expect(http.StatusOK)
			s.whole()
			s.Post(s.thread()+"/takeover", "").Expect(http.StatusOK)
			s.choose()
			s.Await(s.thread()+"/entries", "items.@reverse.0.choice.id", "paid")
			s.Get(s.thread()).Has("waiting", "true")
			s.expectNoTurn()
		},
		"a fenced reply sends no part, and all of it once approved": func(t *testing.T, s subject) {
			turn := s.ask("My invoice?")
			s.Post(s.thread()+"/takeover", "").Expect(http.StatusOK)
			turn.do("reply", invoiceReply).Has("messages.0.decision", "suppress")
			delivery := s.Get(s.thread() + "/entries").Text(agentEntry + ".delivery.id")
			s.Post("/v1/deliveries/"+delivery+"/approve", `{"text": "Here is your **invoice**. Sorry!"}`)
			apptest.Until(t, "the reply shows", func() bool { return len(s.shown()) > 0 })
			s.wantInvoice(t)
		},
	})
}
