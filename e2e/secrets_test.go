package e2e

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"chatgateway/internal/app"
	"chatgateway/internal/record/archive"
	"chatgateway/internal/testkit/apptest"
	"chatgateway/internal/testkit/dbtest"
	"chatgateway/internal/testkit/need"
	"chatgateway/internal/testkit/standin/discordtest"
	"chatgateway/internal/testkit/standin/githubtest"
	"chatgateway/internal/testkit/standin/mailtest"
	"chatgateway/internal/testkit/standin/slacktest"
	"chatgateway/internal/testkit/standin/telegramtest"
	"chatgateway/internal/testkit/standin/twiliotest"
	"chatgateway/internal/testkit/standin/whatsapptest"
	"chatgateway/sqlstore"
)

// planted is in every secret that no stand-in dictates.
// Those have the shape of an error code, which is the hardest to keep out.
const planted = "planted_"

// plantedConfig has every kind of channel, agent and target. <NAME> is filled in by the test.
const plantedConfig = `
metrics_token: planted_metrics_token
operators:
  lead: {roles: [owner], token: "<owner>"}
agents:
  faq: {kind: faq}
  pull: {kind: pull, token: planted_worker_token}
  webhook: {kind: webhook, max_attempts: 1, url: "<own>/agent?key=planted_query", secret: "<whsec>",
    headers: {X-Key: planted_header}}
  openai: {kind: openai, max_attempts: 1, url: "<own>/planted_path/v1", model: m, api_key: planted_openai_key,
    mcp: {shop: {url: "<own>/planted_path/mcp", headers: {X-Key: planted_mcp_key}, tools: [status]}}}
  n8n: {kind: n8n, max_attempts: 1, url: "<own>/planted_path/chat", username: u, password: planted_password}
  dify: {kind: dify, max_attempts: 1, url: "<own>/v1", api_key: planted_dify_key}
  flowise: {kind: flowise, max_attempts: 1, url: "<own>/api/v1/prediction/planted_flow"}
  a2a: {kind: a2a, max_attempts: 1, url: "<own>/planted_path/card.json", api_key: planted_a2a_key}
  agui: {kind: agui, max_attempts: 1, url: "<own>/planted_path/runs", api_key: planted_agui_key}
channels:
  a2a: {kind: webhook, agent: a2a, secrets: ["<whsec>"]}
  agui: {kind: webhook, agent: agui, secrets: ["<whsec>"]}
  pull: {kind: webhook, agent: pull, secrets: ["<whsec>"]}
  webhook: {kind: webhook, agent: webhook, secrets: ["<whsec>"]}
  openai: {kind: webhook, agent: openai, secrets: ["<whsec>"]}
  n8n: {kind: webhook, agent: n8n, secrets: ["<whsec>"]}
  dify: {kind: webhook, agent: dify, secrets: ["<whsec>"]}
  flowise: {kind: webhook, agent: flowise, secrets: ["<whsec>"]}
  app: {kind: webhook, agent: faq, verifier: secret-url, secrets: [planted_hook_path],
    reply_url: "<own>/replies/planted_path", reply_secret: "<whsec>"}
  repo: {kind: github, agent: faq, secrets: ["<github secret>"], token: "<github token>", api_url: "<github>",
    write_interval: 0s}
  repo-app: {kind: github, agent: faq, secrets: ["<github secret>"],
    app: {id: <github app>, private_key: "file:<github key>"}, api_url: "<github>", write_interval: 0s}
  guild: {kind: discord, agent: faq, debounce: 0s, application_id: <discord app>, public_key: "<discord key>",
    token: "<discord token>", api_url: "<discord>", limits: {chars_per_message: 20}}
  team: {kind: slack, agent: faq, debounce: 0s, secrets: ["<slack secret>"], token: "<slack token>", api_url: "<slack>"}
  chat: {kind: telegram, agent: faq, debounce: 0s, set_webhook: true, secrets: ["<telegram secret>"],
    token: "<telegram token>", api_url: "<telegram>"}
  wa: {kind: whatsapp, agent: faq, debounce: 0s, secrets: ["<whatsapp secret>"], verify_token: planted_verify_token,
    token: "<whatsapp token>", phone_number_id: "<whatsapp number>", api_url: "<whatsapp>"}
  sms: {kind: twilio, agent: faq, debounce: 0s, account_sid: "<twilio account>", secrets: ["<twilio token>"],
    from: "<twilio number>", api_url: "<twilio>"}
  mail: {kind: email, agent: faq, address: help@example.com, secrets: [planted_relay_secret], smtp: <smtp>,
    imap: <imap>}
  mail-oauth: {kind: email, agent: faq, address: help@example.com, secrets: [planted_relay_secret],
    smtp: <smtp without password>,
    oauth2: {token_url: "<own>/token", client_id: c, client_secret: planted_client_secret,
    refresh_token: planted_refresh_token}}
  site: {kind: widget, agent: faq, debounce: 0s, origins: ["https://www.example.com"],
    secrets: [planted_secret_of_thirty_two_characters]}
notify:
  ntfy: {kind: ntfy, severity_min: info, url: "<own>/ntfy/planted_topic", token: planted_ntfy_token}
  discord: {kind: discord, severity_min: info, url: "<own>/discord/planted_path"}
  slack: {kind: slack, severity_min: info, url: "<own>/slack/planted_path"}
  pager: {kind: webhook, severity_min: info, url: "<own>/pager?key=planted_query", secret: "<whsec>"}
subscriptions:
  crm: {url: "<own with password>/crm/planted_path", secret: "<whsec>"}
`

// echo answers a request with its credentials, first the one most likely to be a secret, then all of it.
type echo func(w http.ResponseWriter, credential, request string)

func echoJSON(status int) echo {
	return func(w http.ResponseWriter, credential, request string) {
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Location", "/"+credential)
		w.WriteHeader(status)
		_, _ = fmt.Fprintf(w,
			`{"ok": false, "error": %[1]s, "needed": %[1]s, "type": %[1]s, "message": %[2]s, "description": %[2]s,
			"error_description": %[2]s, "code": 1, "errors": [{"message": %[2]s}]}`, apptest.JSON(credential),
			apptest.JSON(credential+" "+request))
	}
}

// echoRaw is a server that does not speak HTTP.
func echoRaw(w http.ResponseWriter, credential, request string) {
	if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
		_, _ = io.WriteString(conn, credential+" "+request)
		_ = conn.Close()
	}
}

func TestNoSecretShowsWhateverOthersAnswer(t *testing.T) {
	need.FullRun(t)
	t.Parallel()
	for name, fail := range map[string]echo{
		"success": nil, "200": echoJSON(200), "302": echoJSON(302), "400": echoJSON(400), "401": echoJSON(401),
		"500": echoJSON(500), "not HTTP": echoRaw,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := plant(t, fail)
			p.Gateway = apptest.Start(t, p.config)
			p.converse()
			p.awaitCalls()
			p.misbehave()
			p.readEverything()
			p.Stop()
			p.search("the log", p.Log())
			db := dbtest.Open(t, p.Database, sqlstore.Options{ReadOnly: true})
			for _, format := range []string{"jsonl", "csv"} {
				var out bytes.Buffer
				if n, err := archive.Export(t.Context(), db, &out, format, archive.Selection{}, archive.Silent); err != nil ||
					n == 0 {
					t.Fatalf("exported %d entries: %v", n, err)
				}
				p.search("the export as "+format, out.String())
			}
		})
	}
	t.Run("configuration", func(t *testing.T) {
		t.Parallel()
		plant(t, nil).spoilConfig()
	})
}

// plot is a gateway whose every credential is known, and the servers around it.
type plot struct {
	*apptest.Gateway
	t      *testing.T
	fail   echo
	config string

	github   *githubtest.Server
	discord  *discordtest.Server
	slack    *slacktest.Server
	telegram *telegramtest.Server
	twilio   *twiliotest.Server

	mu      sync.Mutex
	secrets []string
	called  []string
}

func plant(t *testing.T, fail echo) *plot {
	p := &plot{
		t: t, fail: fail, github: githubtest.New(t), discord: discordtest.New(t, discordtest.Options{}),
		slack: slacktest.New(t), telegram: telegramtest.New(t), twilio: twiliotest.New(t),
	}
	smtp, imap := mailtest.NewSMTP(t, mailtest.Options{}), mailtest.NewIMAP(t, mailtest.Options{})
	imapKeys := imap.Keys()
	if fail != nil {
		smtp.Script(mailtest.Response{AtEnd: 554, Text: mailtest.Password})
		imapKeys = strings.Replace(imapKeys, mailtest.Password, "planted_wrong_password", 1)
	}
	keyFile := filepath.Join(t.TempDir(), "app.pem")
	if err := os.WriteFile(keyFile, []byte(p.github.AppKey()), 0o600); err != nil {
		t.Fatal(err)
	}
	_, telegramKey, _ := strings.Cut(telegramtest.Token, ":")
	p.keep(planted, apptest.OwnerToken, strings.TrimPrefix(apptest.Secret, "whsec_"), githubtest.Secret, githubtest.Token,
		strings.Split(p.github.AppKey(), "\n")[2],
		discordtest.Token, "interaction-token-", slacktest.Secret, slacktest.Token, telegramtest.Secret, telegramKey,
		mailtest.Password, mailtest.AccessToken, whatsapptest.Secret, whatsapptest.Token, twiliotest.Token)
	own := p.front(http.HandlerFunc(succeed))
	p.config = strings.NewReplacer(
		"<owner>", apptest.OwnerToken, "<whsec>", apptest.Secret, "<own>", own,
		"<own with password>", strings.Replace(own, "//", "//u:planted_password@", 1),
		"<github>", p.frontOf(p.github.URL), "<github secret>", githubtest.Secret, "<github token>", githubtest.Token,
		"<github app>", fmt.Sprint(githubtest.AppID), "<github key>", filepath.ToSlash(keyFile),
		"<discord>", p.frontOf(p.discord.URL), "<discord app>", discordtest.ApplicationID,
		"<discord key>", p.discord.PublicKey, "<discord token>", discordtest.Token,
		"<slack>", p.frontOf(p.slack.URL), "<slack secret>", slacktest.Secret, "<slack token>", slacktest.Token,
		"<telegram>", p.frontOf(p.telegram.URL), "<telegram secret>", telegramtest.Secret,
		"<telegram token>", telegramtest.Token,
		"<whatsapp>", p.frontOf(whatsapptest.New(t).URL), "<whatsapp secret>", whatsapptest.Secret,
		"<whatsapp token>", whatsapptest.Token, "<whatsapp number>", whatsapptest.NumberID,
		"<twilio>", p.frontOf(p.twilio.URL), "<twilio account>", twiliotest.Account, "<twilio token>", twiliotest.Token,
		"<twilio number>", twiliotest.Number,
		"<smtp>", smtp.Keys(), "<imap>", imapKeys,
		"<smtp without password>", strings.Replace(smtp.Keys(), ", password: "+mailtest.Password, "", 1),
	).Replace(plantedConfig)
	return p
}

// succeed gives an answer that each kind of agent, and the OAuth client, finds its own part of.
func succeed(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	_, _ = fmt.Fprintf(w, `{"messages": [{"text": "Fine"}], "choices": [{"message": {"content": "Fine"}}], "text": "Fine",
		"event": "message", "answer": "Fine", "mode": "chat", "metadata": {}, "access_token": %q, "url": "/rpc",
		"result": {"parts": [{"text": "Fine"}]}, "type": "TEXT_MESSAGE_CHUNK", "delta": "Fine"}`, mailtest.AccessToken)
	if strings.HasSuffix(r.URL.Path, "/runs") {
		_, _ = io.WriteString(w, `{"type": "RUN_FINISHED"}`)
	}
}

func (p *plot) frontOf(standIn string) string {
	target, err := url.Parse(standIn)
	if err != nil {
		p.t.Fatal(err)
	}
	return p.front(&httputil.ReverseProxy{
		Rewrite:  func(r *httputil.ProxyRequest) { r.SetURL(target) },
		ErrorLog: slog.NewLogLogger(slog.DiscardHandler, slog.LevelError),
	})
}

// front serves next, or the plot's echo. It learns the credentials that the gateway derives from its own.
func (p *plot) front(next http.Handler) string {
	inRequest := regexp.MustCompile(planted + `[a-z_]+|interaction-token-\w+|` + telegramtest.Token)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		request, _ := httputil.DumpRequest(r, true)
		_, credential, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		p.keep(credential)
		if decoded, err := base64.StdEncoding.DecodeString(credential); err == nil &&
			strings.Contains(string(decoded), planted) {
			credential = inRequest.FindString(string(decoded))
		}
		if p.fail == nil {
			next.ServeHTTP(w, r)
		} else {
			p.fail(w, cmp.Or(credential, inRequest.FindString(string(request))), string(request))
		}
		p.mu.Lock()
		defer p.mu.Unlock()
		p.called = append(p.called, strings.Split(r.URL.Path, "/")[1])
	}))
	p.t.Cleanup(server.Close)
	return server.URL
}

func (p *plot) keep(secrets ...string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, secret := range secrets {
		// The start is enough, and finds a secret in a quotation that was cut short.
		secret = secret[:min(len(secret), 24)]
		if secret != "" && !slices.Contains(p.secrets, secret) {
			p.secrets = append(p.secrets, secret)
		}
	}
}

func (p *plot) search(where, text string) {
	p.t.Helper()
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, secret := range p.secrets {
		if at := strings.Index(text, secret); at >= 0 {
			p.t.Errorf("%s shows %q: …%s…", where, secret, text[max(0, at-150):min(len(text), at+80)])
		}
	}
}

// call makes a request, and searches the answer.
func (p *plot) call(method, path string, header http.Header, body string) apptest.Answer {
	p.t.Helper()
	answer := p.Send(method, path, header, []byte(body))
	p.search("the answer to "+method+" "+path, fmt.Sprint(answer.Header, answer.Raw))
	return answer
}

func (p *plot) hook(path string, header http.Header, body []byte) apptest.Answer {
	p.t.Helper()
	return p.call(http.MethodPost, "/hooks/"+path, header, string(body))
}

func (p *plot) useCommand(body []byte) apptest.Answer {
	p.t.Helper()
	return p.hook("guild", p.discord.Sign(body, time.Now()), body)
}

func bearerHeader(token string) http.Header { return http.Header{"Authorization": {"Bearer " + token}} }

func agentChannels() []string { return strings.Fields("webhook openai n8n dify flowise a2a agui pull") }

// converse brings a message to every channel, and a takeover for the subscriber.
func (p *plot) converse() {
	text := whatsapptest.Webhook("messages", whatsapptest.Ada().Says("Hello"))
	p.hook("wa", whatsapptest.Sign(text), text).Expect(200)
	form := p.twilio.Receive(twiliotest.Ada, twiliotest.Number, "Hello", false)
	p.hook("sms", p.twilio.Sign(p.URL+"/hooks/sms", form), []byte(form.Encode())).Expect(200)
	const hello = `{"conversation": "c", "text": "Hello"}`
	for _, channel := range agentChannels() {
		p.hook(channel, apptest.Signed("1", hello), []byte(hello)).Expect(202)
	}
	turn := p.call(http.MethodPost, "/v1/agent/claim", bearerHeader("planted_worker_token"), `{"wait": "30s"}`).Expect(200)
	p.keep(turn.Text("items.0.token"))
	p.call(http.MethodPost, "/v1/turns/"+turn.Text("items.0.id")+"/reply", bearerHeader(turn.Text("items.0.token")),
		`{"handoff": {}}`).Expect(200)

	p.hook("app/planted_hook_path", nil, []byte(hello)).Expect(202)
	for _, channel := range []string{"repo", "repo-app"} {
		opened := p.github.Open(githubtest.Issue, githubtest.Visitor(), "Hello", "").Opened()
		p.hook(channel, opened.Header(), opened.Body).Expect(202)
	}
	ask := p.discord.Use(p.discord.DM(), discordAda(), "ask", "Hello")
	p.discord.Responded(ask, []byte(p.useCommand(ask.Body).Expect(200).Raw))
	mention := slacktest.Event(p.slack.Stamp(slacktest.Message{
		Type: "app_mention", Channel: slacktest.Room, User: "UADA", Text: "<@UBOT> Hello",
	}))
	p.hook("team", p.slack.Sign(mention), mention).Expect(200)
	p.hook("chat", telegramtest.Header(), p.telegram.Update(1, 1, `"caption": "Hello", "photo": [{"file_id": "large"}]`)).
		Expect(200)
	for _, channel := range []string{"mail", "mail-oauth"} {
		p.hook(channel+"/planted_relay_secret", nil, mailtest.Mail(mailAnn, "Hello")).Expect(202)
	}
	visitor := p.call(http.MethodPost, "/widget/site/visitors", nil, "").Expect(201).Text("token")
	p.call(http.MethodPost, "/widget/site/messages", bearerHeader(visitor), `{"id": "1", "text": "Hello"}`).Expect(202)
	p.call(http.MethodGet, "/widget/site/messages", bearerHeader(visitor), "").Expect(200)
	p.keep(visitor[strings.LastIndex(visitor, ".")+1:])
}

// awaitCalls returns once every agent, platform and target has been called, with the outcome that the plot intends.
func (p *plot) awaitCalls() {
	turnEnd := "done"
	if p.fail != nil {
		turnEnd = "dead"
	}
	for _, channel := range agentChannels()[:7] {
		p.Await("/v1/turns?channel="+channel, "items.0.state", turnEnd)
	}
	for channel := range strings.FieldsSeq("app repo repo-app guild team chat mail mail-oauth wa sms") {
		apptest.Until(p.t, "a reply on "+channel+" has been tried", func() bool {
			reply := p.Get("/v1/deliveries?channel=" + channel).Get(`items.#(kind=="reply")`)
			return reply.Get("state").Str == "sent" || p.fail != nil && reply.Get("last_error").Str != ""
		})
	}
	for _, target := range []string{"ntfy", "discord", "slack", "pager", "crm"} {
		apptest.Until(p.t, target+" has been called", func() bool {
			p.mu.Lock()
			defer p.mu.Unlock()
			return slices.Contains(p.called, target)
		})
	}
}

// misbehave sends secrets where they do not belong, and events that end in quarantine.
func (p *plot) misbehave() {
	p.hook("app/planted_hook_pat", nil, []byte("{}")).Expect(401)
	p.hook("app/planted_hook_path", nil, []byte("{")).Expect(400)
	p.hook("absent/planted_hook_path", nil, []byte("{}")).Expect(404)
	p.hook("pull", http.Header{
		"Webhook-Id": {rand.Text()}, "Webhook-Timestamp": {apptest.Secret}, "Webhook-Signature": {apptest.Secret},
	}, []byte("{}")).Expect(401)
	p.hook("chat", http.Header{"X-Telegram-Bot-Api-Secret-Token": {telegramtest.Token}}, []byte("{}")).Expect(401)
	p.useCommand(p.discord.Use(p.discord.DM(), discordAda(), "ask", strings.Repeat("long ", 10)).Body).Expect(200)
	p.useCommand([]byte(`{"type": 2, "token": "interaction-token-of-a-fragment"}`)).Expect(400)
	p.call(http.MethodGet, "/v1/conversations", bearerHeader("planted_metrics_token"), "").Expect(401)
	p.call(http.MethodGet, "/files/planted_link", nil, "").Expect(404)
	p.call(http.MethodPost, "/v1/session", nil, `{"token": "planted_worker_token"}`).Expect(401)
	p.call(http.MethodPost, "/v1/session", nil, `{"token": planted_worker_token}`).Expect(400)
	p.call(http.MethodPost, "/widget/site/visitors", nil, `{"identity": "planted_secret_of_thirty_two_characters"}`).
		Expect(401)
}

// readEverything reads each route of /openapi.json that needs no id, and all that hangs on the ids found there.
func (p *plot) readEverything() {
	get := func(path string) apptest.Answer {
		return p.call(http.MethodGet, path, bearerHeader(apptest.OwnerToken), "")
	}
	routes := get("/openapi.json").Get("paths").Map()
	for path, route := range routes {
		if !route.Get("get").Exists() || strings.Contains(path, "{") || strings.HasSuffix(path, "/stream") {
			continue
		}
		ids := get(path).Get("items.#.id").Array()
		for child, route := range routes {
			rest, below := strings.CutPrefix(child, path+"/{id}")
			for i := 0; below && route.Get("get").Exists() && i < len(ids); i++ {
				for _, link := range get(path + "/" + ids[i].Str + rest).Expect(200).
					Get("items.#.attachments|@flatten|#.url").Array() {
					get(strings.TrimPrefix(link.Str, p.URL))
				}
			}
		}
	}
	get("/v1/quarantine").Has("items.#", "2")
	p.call(http.MethodGet, "/metrics", bearerHeader("planted_metrics_token"), "").Expect(200)
}

// spoilConfig makes each usual slip at each secret of the file in turn.
func (p *plot) spoilConfig() {
	loader, faults := app.NewLoader(slog.New(slog.DiscardHandler)), 0
	for _, at := range regexp.MustCompile(`(\w+): (\[?"?)([^\s",\]}]+)("?\]?)`).FindAllStringSubmatchIndex(p.config, -1) {
		key, value := p.config[at[2]:at[3]], p.config[at[6]:at[7]]
		if !slices.ContainsFunc(p.secrets, func(secret string) bool { return strings.Contains(value, secret) }) {
			continue
		}
		for _, slip := range []string{
			`%s:%s`, `%sx: %q`, `%s: "%s`, `%s: [[%q]]`, `%s: "%%zz %s\n!"`, `%s: a, %q`, `%s: *%s`,
		} {
			spoiled := p.config[:at[0]] + fmt.Sprintf(slip, key, value) + p.config[at[1]:]
			if _, err := loader.Parse("gateway.yaml", []byte(spoiled)); err != nil {
				faults++
				p.search("the fault of "+key+" as "+slip, err.Error())
			}
		}
	}
	if faults < 200 {
		p.t.Errorf("only %d spoiled files were refused", faults)
	}
}
