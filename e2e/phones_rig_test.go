package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"testing"

	"chatgateway/internal/testkit/apptest"
	"chatgateway/internal/testkit/dbtest"
	"chatgateway/internal/testkit/standin"
	"chatgateway/internal/testkit/standin/twiliotest"
	"chatgateway/internal/testkit/standin/whatsapptest"
)

const reopenTemplate = `, reopen_template: {name: ` + whatsapptest.Template + `, language: en}`

func shownTexts(shown func() []standin.Shown) func() []string {
	return func() []string { return textsOf(shown(), func(m standin.Shown) string { return m.Text }) }
}

// postWhatsApp posts one webhook with the items of a list.
func postWhatsApp(g *apptest.Gateway, list string, items ...string) (again func()) {
	body := whatsapptest.Webhook(list, items...)
	return deliver(g, whatsapptest.Sign(body), body)
}

func postTwilio(g *apptest.Gateway, s *twiliotest.Server, form url.Values) (again func()) {
	return deliver(g, s.Sign(g.URL+"/hooks/it", form), []byte(form.Encode()))
}

func whatsappPlatform(t *testing.T) platform {
	s, ada := whatsapptest.New(t), whatsapptest.Ada()
	spoil := func(code int) func() {
		return func() { s.Inject(standin.Fault{Status: http.StatusBadRequest, Body: whatsapptest.Refusal(code, "No")}) }
	}
	return platform{
		keys: s.Keys(), account: "whatsapp: " + whatsapptest.Number,
		say: func(g *apptest.Gateway, text string) func() {
			s.ReportTo(g.URL + "/hooks/it")
			return postWhatsApp(g, "messages", ada.Says(text))
		},
		forge: func(g *apptest.Gateway) apptest.Answer {
			return hook(g, whatsapptest.Sign([]byte("{}")), whatsapptest.Webhook("messages", ada.Says("Hello")))
		},
		operatorSays: func(g *apptest.Gateway, text string) {
			postWhatsApp(g, "message_echoes", whatsapptest.Echo(ada, text))
		},
		press: func(g *apptest.Gateway, label string) { postWhatsApp(g, "messages", s.Press(ada, label)) },
		shown: shownTexts(s.Shown), messages: s.Shown, uploads: true, linksAsText: true, bold: " *invoice*.",
		limit: spoil(130429), refuse: spoil(131026), drop: func() { s.Inject(standin.Fault{Apply: true}) },
		afterDrop: "sent",
	}
}

func twilioPlatform(t *testing.T) platform {
	s := twiliotest.New(t)
	say := func(g *apptest.Gateway, text string) func() {
		return postTwilio(g, s, s.Receive(twiliotest.Ada, twiliotest.Number, text, false))
	}
	return platform{
		keys: s.Keys(twiliotest.Number), say: say, shown: shownTexts(s.Shown), messages: s.Shown, bold: "your invoice.",
		forge: func(g *apptest.Gateway) apptest.Answer {
			form := s.Receive(twiliotest.Ada, twiliotest.Number, "Hello", false)
			return hook(g, s.Sign("https://elsewhere.example/hooks/it", form), []byte(form.Encode()))
		},
		to: "+1 (650) 555-1234", answerFirst: func(g *apptest.Gateway, text string) { say(g, text) },
		limit:  func() { s.Inject(standin.Fault{Status: 429, Body: `{"code": 20429, "message": "Too Many Requests"}`}) },
		refuse: func() { s.Inject(standin.Fault{Status: 400, Body: `{"code": 21408, "message": "No permission"}`}) },
		drop:   func() { s.Inject(standin.Fault{Apply: true}) }, afterDrop: "sent",
	}
}

// onPhone runs a test on both engines, with a channel "it" of which start gives the keys and the stand-in.
func onPhone[S any](t *testing.T, start func(*testing.T) (keys string, s S), test func(*testing.T, subject, S)) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, database string) {
		keys, s := start(t)
		g := apptest.StartOn(t, database, fmt.Sprintf(`
agents:
  bot: {kind: pull, token: "${WORKER_TOKEN}"}
channels:
  it: {agent: bot, debounce: 0s, %s}`, keys))
		test(t, subject{rig: &rig{Gateway: g}}, s)
	})
}

func whatsappWith(keys string) func(*testing.T) (string, *whatsapptest.Server) {
	return func(t *testing.T) (string, *whatsapptest.Server) {
		s := whatsapptest.New(t)
		return "kind: whatsapp, " + s.Keys() + keys, s
	}
}

func twilioFrom(sender, keys string) func(*testing.T) (string, *twiliotest.Server) {
	return func(t *testing.T) (string, *twiliotest.Server) {
		s := twiliotest.New(t)
		return "kind: twilio, " + s.Keys(sender) + keys, s
	}
}

// awaitReplies waits for the states of the conversation's replies, oldest first.
func (s subject) awaitReplies(states ...string) apptest.Answer {
	s.T.Helper()
	return s.Await(s.thread()+"/entries", `items.#(kind=="message")#.delivery.state`, apptest.JSON(states))
}
