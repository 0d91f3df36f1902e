package e2e

import (
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"chatgateway/internal/testkit/apptest"
	"chatgateway/internal/testkit/standin"
	"chatgateway/internal/testkit/standin/discordtest"
	"chatgateway/internal/testkit/standin/githubtest"
	"chatgateway/internal/testkit/standin/mailtest"
	"chatgateway/internal/testkit/standin/slacktest"
	"chatgateway/internal/testkit/standin/telegramtest"
)

// platforms are the kinds that send. The widget, whose visitors read from the gateway, has no send to spoil.
func platforms() map[string]func(*testing.T) platform {
	return map[string]func(*testing.T) platform{
		"webhook": webhookPlatform, "github": githubPlatform, "discord": discordPlatform, "slack": slackPlatform,
		"telegram": telegramPlatform, "slack-socket": slackSocketPlatform,
		"email": emailPlatform, "whatsapp": whatsappPlatform, "twilio": twilioPlatform,
	}
}

func hook(g *apptest.Gateway, header http.Header, body []byte) apptest.Answer {
	g.T.Helper()
	return g.Send(http.MethodPost, "/hooks/it", header, body)
}

// deliver posts an event that must be acknowledged, and returns a way to do so again.
func deliver(g *apptest.Gateway, header http.Header, body []byte) func() {
	again := func() {
		if answer := hook(g, header, body); answer.Status/100 != 2 {
			answer.Expect(http.StatusAccepted)
		}
	}
	again()
	return again
}

func textsOf[T any](items []T, text func(T) string) (texts []string) {
	for _, item := range items {
		texts = append(texts, text(item))
	}
	return texts
}

func webhookPlatform(t *testing.T) platform {
	var faults standin.Faults
	var mu sync.Mutex
	var ids []string
	var replies []gjson.Result
	receiver := httptest.NewServer(faults.Around(func(_ http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		mu.Lock()
		defer mu.Unlock()
		if id := r.Header.Get("Webhook-Id"); err == nil && !slices.Contains(ids, id) {
			ids, replies = append(ids, id), append(replies, gjson.ParseBytes(body))
		}
	}))
	t.Cleanup(receiver.Close)
	taken := func() []gjson.Result { mu.Lock(); defer mu.Unlock(); return slices.Clone(replies) }
	return platform{
		keys: fmt.Sprintf(`secrets: ["${SECRET}"], reply_url: %q`, receiver.URL),
		say: func(g *apptest.Gateway, text string) func() {
			body := `{"conversation": "t", "text": "` + text + `"}`
			return deliver(g, apptest.Signed(rand.Text(), body), []byte(body))
		},
		forge:    func(g *apptest.Gateway) apptest.Answer { return hook(g, apptest.Signed("1", "{}"), []byte("{ }")) },
		shown:    func() []string { return textsOf(taken(), func(r gjson.Result) string { return r.Get("text").Str }) },
		messages: func() []standin.Shown { return shownOfFields(taken()) },
		press: func(g *apptest.Gateway, label string) {
			offer := taken()[slices.IndexFunc(taken(), func(r gjson.Result) bool { return r.Get("choices").Exists() })]
			id := offer.Get(`choices.#(label=="` + label + `").id`).Raw
			g.Hook("it", rand.Text(), `{"conversation": "t", "choice": {"id": `+id+`, "seq": `+offer.Get("seq").Raw+`}}`)
		},
		bold: "**invoice**",
		to:   "t", answerFirst: func(g *apptest.Gateway, text string) { g.Say("it", rand.Text(), "t", text) },
		limit:     func() { faults.Inject(standin.Fault{Status: 429, RetryAfter: "1"}) },
		refuse:    func() { faults.Inject(standin.Fault{Status: 410}) },
		drop:      func() { faults.Inject(standin.Fault{Apply: true}) },
		afterDrop: "sent",
	}
}

func shownOfFields(replies []gjson.Result) (all []standin.Shown) {
	for _, reply := range replies {
		shown := standin.Shown{Text: reply.Get("[text,attachments,sources]").Raw}
		for _, choice := range reply.Get("choices").Array() {
			shown.Buttons = append(shown.Buttons, standin.Button{Label: choice.Get("label").Str, URL: choice.Get("url").Str})
		}
		all = append(all, shown)
	}
	return all
}

func githubPlatform(t *testing.T) platform {
	hub := githubtest.New(t)
	thread := hub.Open(githubtest.Issue, githubtest.Visitor(), "Help", "")
	send := func(g *apptest.Gateway, c *githubtest.Comment) func() {
		d := c.Created()
		return deliver(g, d.Header(), d.Body)
	}
	return platform{
		keys: fmt.Sprintf(`secrets: [%q], token: %s, api_url: %q, write_interval: 0s`, githubtest.Secret,
			githubtest.Token, hub.URL),
		account: fmt.Sprint("github: ", githubtest.Owner().ID),
		say: func(g *apptest.Gateway, text string) func() {
			return send(g, thread.Comment(githubtest.Visitor(), text))
		},
		forge: func(g *apptest.Gateway) apptest.Answer {
			d := thread.Opened()
			return hook(g, d.Header(), append(d.Body, ' '))
		},
		operatorSays: func(g *apptest.Gateway, text string) { send(g, thread.Comment(githubtest.Owner(), text)) },
		echo:         func(g *apptest.Gateway) { send(g, hub.Posted()[0]) },
		shown:        func() []string { return textsOf(hub.Posted(), (*githubtest.Comment).Text) },
		messages:     hub.Shown, bold: "**invoice**",
		limit: func() {
			hub.Script(githubtest.Fault{Method: "POST", Status: 429, Header: http.Header{"Retry-After": {"1"}}})
		},
		refuse:    func() { hub.Script(githubtest.Fault{Method: "POST", Status: 410}) },
		drop:      func() { hub.Script(githubtest.Fault{Method: "POST", Accept: true}) },
		afterDrop: "sent",
	}
}

func discordPlatform(t *testing.T) platform {
	discord := discordtest.New(t, discordtest.Options{PostWindow: time.Second})
	dm := discord.DM()
	spoil := func(f discordtest.Fault) func() {
		f.Method, f.Path = http.MethodPost, "/messages"
		return func() { discord.Inject(f) }
	}
	return platform{
		keys: fmt.Sprintf(`application_id: %s, api_url: %q, token: %s, public_key: '%s'`, discordtest.ApplicationID,
			discord.URL, discordtest.Token, discord.PublicKey),
		ready: discord.AwaitConnected,
		say: func(_ *apptest.Gateway, text string) func() {
			m := discord.Say(dm, discordAda(), text)
			return func() { discord.Repeat(m) }
		},
		forge: func(g *apptest.Gateway) apptest.Answer {
			return hook(g, discord.Sign([]byte("{}"), time.Now()), []byte(`{"type": 1}`))
		},
		shown:    func() []string { return discord.BotTexts(dm) },
		messages: func() []standin.Shown { return discord.Shown(dm) },
		press:    func(_ *apptest.Gateway, label string) { discord.Press(dm, discordAda(), label) },
		uploads:  true, bold: "**invoice**",
		to: discordAda().ID, answerFirst: func(_ *apptest.Gateway, text string) { discord.Say(dm, discordAda(), text) },
		limit:     spoil(discordtest.Fault{Status: 429, Body: `{"retry_after": 0.5, "global": false}`}),
		refuse:    spoil(discordtest.Fault{Status: 403, Body: `{"code": 50007}`}),
		drop:      spoil(discordtest.Fault{Apply: true, Drop: true}),
		afterDrop: "sent",
	}
}

func slackKeys(s *slacktest.Server) string {
	return fmt.Sprintf(`secrets: [%s], token: %s, api_url: %q`, slacktest.Secret, slacktest.Token, s.URL)
}

func slackPlatform(t *testing.T) platform { return slackPlatformOn(slackLine{slacktest.New(t), false}) }

func slackSocketPlatform(t *testing.T) platform {
	s := slackLine{slacktest.New(t), true}
	p := slackPlatformOn(s)
	p.ready = func() { s.Sockets.AwaitOpened(1) }
	return p
}

func slackPlatformOn(s slackLine) platform {
	s.SetScopes("chat:write files:write files:read channels:history im:write im:history")
	thread := s.Stamp(slacktest.Message{}).TS
	send := func(g *apptest.Gateway, m slacktest.Message) func() { return s.deliver(g, slacktest.Event(m)) }
	in := func(user, text string) slacktest.Message {
		return s.Stamp(slacktest.Message{Channel: slacktest.Room, Thread: thread, Parent: "UADA", User: user, Text: text})
	}
	return platform{
		keys: s.keys(), account: "slack: ULEAD", to: "UADA",
		answerFirst: func(g *apptest.Gateway, text string) {
			send(g, s.Stamp(slacktest.Message{Channel: "DUADA", User: "UADA", Text: text}))
		},
		say: func(g *apptest.Gateway, text string) func() { return send(g, in("UADA", "<@UBOT> "+text)) },
		forge: func(g *apptest.Gateway) apptest.Answer {
			return hook(g, s.Sign([]byte("{}")), slacktest.Event(in("UADA", "<@UBOT>")))
		},
		operatorSays: func(g *apptest.Gateway, text string) { send(g, in("ULEAD", text)) },
		echo:         func(g *apptest.Gateway) { send(g, s.Posted()[0]) },
		shown:        func() []string { return textsOf(s.Posted(), func(m slacktest.Message) string { return m.Text }) },
		messages:     s.Shown, uploads: true, bold: " *invoice*.",
		press:  func(g *apptest.Gateway, label string) { s.deliver(g, s.Press("UADA", label)) },
		limit:  func() { s.Inject(standin.Fault{Status: 429, RetryAfter: "1"}) },
		refuse: func() { s.Inject(standin.Fault{Status: 200, Body: `{"ok": false, "error": "is_archived"}`}) },
		drop: func() {
			s.Inject(standin.Fault{Apply: true, Status: 200, Body: `{"ok": false, "error": "internal_error"}`})
		},
		afterDrop: "sent",
	}
}

func telegramKeys(s *telegramtest.Server) string {
	return fmt.Sprintf(`token: %q, api_url: %q`, telegramtest.Token, s.URL)
}

func telegramPlatform(t *testing.T) platform {
	s := telegramtest.New(t)
	from := func(g *apptest.Gateway, user int64, text string) func() {
		return deliver(g, telegramtest.Header(), s.Update(-7, user, `"text": "`+text+`"`))
	}
	return platform{
		keys: telegramKeys(s) + ", respond: all, secrets: [" + telegramtest.Secret + "]", account: "telegram: 2",
		say:          func(g *apptest.Gateway, text string) func() { return from(g, 1, text) },
		forge:        func(g *apptest.Gateway) apptest.Answer { return hook(g, nil, s.Update(1, 1, `"text": "Hello"`)) },
		operatorSays: func(g *apptest.Gateway, text string) { from(g, 2, text) },
		shown:        func() []string { return textsOf(s.Posted(), func(c telegramtest.Call) string { return c.Text }) },
		messages: func() (shown []standin.Shown) {
			for _, c := range s.Posted() {
				shown = append(shown, standin.Shown{Text: c.Source, Files: c.Files, Buttons: c.Buttons})
			}
			return shown
		},
		uploads: true, bold: "<b>invoice</b>", to: "1",
		answerFirst: func(g *apptest.Gateway, text string) {
			deliver(g, telegramtest.Header(), s.Update(1, 1, `"text": "`+text+`"`))
		},
		press: func(g *apptest.Gateway, label string) { hook(g, telegramtest.Header(), s.Press(1, label)).Expect(200) },
		limit: func() {
			s.Inject(standin.Fault{Status: 429, Body: `{"ok": false, "error_code": 429, "parameters": {"retry_after": 1}}`})
		},
		refuse: func() {
			s.Inject(standin.Fault{Status: 400, Body: `{"ok": false, "error_code": 400, "description": "chat not found"}`})
		},
		drop:      func() { s.Inject(standin.Fault{Apply: true}) },
		afterDrop: "uncertain",
	}
}

func emailPlatform(t *testing.T) platform {
	smtp, imap := mailtest.NewSMTP(t, mailtest.Options{}), mailtest.NewIMAP(t, mailtest.Options{})
	inThread := func(from, text string) []byte {
		return mailtest.Mail(from, "To: ann@example.org", "Message-ID: <"+rand.Text()+"@example.org>",
			"References: <root@example.org>", text)
	}
	relay := func(g *apptest.Gateway, secret string, raw []byte) apptest.Answer {
		return g.Send(http.MethodPost, "/hooks/it/"+secret, nil, raw)
	}
	file := func(g *apptest.Gateway, folder string, raw []byte) {
		g.Await("/v1/channels", "items.0.connection.up", "true") // what is there before is never read
		imap.Put(folder, raw)
	}
	return platform{
		keys: fmt.Sprintf("address: %s, secrets: [%s], smtp: %s, imap: %s", mailtest.Address, mailSecret, smtp.Keys(),
			imap.Keys()),
		account: "email: lead@example.com", to: "Ann <ann@example.org>",
		answerFirst: func(g *apptest.Gateway, text string) {
			first := smtp.Taken()[0]
			wantMailHeaders(t, first, "Subject", "Your order", "In-Reply-To", "")
			relay(g, mailSecret, mailtest.Mail(mailAnn, "In-Reply-To: "+first.Header.Get("Message-ID"), text))
		},
		say: func(g *apptest.Gateway, text string) func() {
			raw := inThread(mailAnn, text)
			file(g, mailtest.Inbox, raw)
			return func() { relay(g, mailSecret, raw) }
		},
		forge: func(g *apptest.Gateway) apptest.Answer {
			return relay(g, "not-the-secret-at-all", inThread(mailAnn, "Hello"))
		},
		operatorSays: func(g *apptest.Gateway, text string) {
			file(g, mailtest.Sent, inThread("From: lead@example.com", text))
		},
		echo: func(g *apptest.Gateway) {
			file(g, mailtest.Sent, smtp.Taken()[0].Raw)
			file(g, mailtest.Inbox, smtp.Taken()[0].Raw)
		},
		shown: func() []string {
			return textsOf(smtp.Taken(), func(m mailtest.Submission) string { return m.Text })
		},
		messages: smtp.Shown, uploads: true, bold: "your invoice.",
		limit:     func() { smtp.Script(mailtest.Response{AtRecipient: 451, Text: "slow down"}) },
		refuse:    func() { smtp.Script(mailtest.Response{AtRecipient: 550}) },
		drop:      func() { smtp.Script(mailtest.Response{Drop: true}) },
		afterDrop: "uncertain",
	}
}
