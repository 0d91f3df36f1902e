package e2e

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"chatgateway/internal/testkit/apptest"
	"chatgateway/internal/testkit/dbtest"
	"chatgateway/internal/testkit/need"
	"chatgateway/internal/testkit/standin"
	"chatgateway/internal/testkit/standin/mailtest"
	"chatgateway/internal/testkit/standin/telegramtest"
	"chatgateway/sqlstore"
)

var keepAs = flag.String(
	"keep-format",
	"",
	"write testdata/format-N.* from this code; a released one is never written again",
)

// A feature that adds a table must add a row of it here, or the next release would keep none.
func TestThisCodeCanBeReleasedWithEveryKindOfRow(t *testing.T) {
	t.Parallel()
	name := filepath.Join(t.TempDir(), "next")
	if *keepAs != "" {
		name = "testdata/format-" + *keepAs
	}
	keepDatabase(t, name)
	openReleased(t, name, filepath.Join(t.TempDir(), "gateway.db"))
}

// keepDatabase has a gateway store every kind of row.
func keepDatabase(t *testing.T, name string) {
	party := apptest.NewPeer(t, func(c *apptest.Call) {
		c.Respond(cmp.Or(map[string]int{"failed": 400, "unsent": 503}[c.Text("conversation")], 200), "")
	})
	telegram := telegramtest.New(t)
	down := apptest.NewPeer(t, func(c *apptest.Call) { c.Respond(503, "") })
	sso := newProvider(t)
	config := releasedConfig("", party.URL, down.URL, fmt.Sprintf(`
  chat: {kind: telegram, token: %q, api_url: %q, remind_after: 0s}
notify: {pager: {kind: webhook, url: %[3]q, secret: "${SECRET}"}}
subscriptions: {crm: {url: %[3]q, secret: "${SECRET}", types: [conversation.closed]}}
oidc: {issuer: %q, client_id: %q, client_secret: %q}`,
		telegramtest.Token, telegram.URL, down.URL, sso.Issuer(), sso.ClientID, sso.ClientSecret))
	r := &rig{Gateway: apptest.AtRest(t, filepath.Join(t.TempDir(), "gateway.db"), config)}
	serveHelp(r.Gateway)
	r.Restart()
	say := func(key, text string) string { return apptest.Conversation(r.Say("app", key, key, text).Expect(202)) }

	for key, state := range map[string]string{"answered": "sent", "failed": "failed", "unsent": "pending"} {
		path := say(key, "Where is my zebra?")
		r.nextTurn().say("On its way ✓")
		if r.Await(path+"/entries", "items.1.delivery.state", state); key == "answered" {
			r.Post(path+"/close", "").Expect(200)
		}
	}
	path := say("held", "Help")
	late := r.nextTurn()
	r.Post(path+"/messages", `{"id": "m1", "text": "I have this"}`).Expect(201)
	r.Post(path+"/messages", `{"text": "A note", "note": true}`).Expect(201)
	late.say("Too late")
	say("dead", "Break")
	r.nextTurn().do("fail", `{"error": "it broke"}`).Expect(200)
	r.Post(say("banned", "Spam")+"/ban", "").Expect(200)
	r.Do(http.MethodDelete, say("forgotten", "Forget me"), "").Expect(204)
	r.Say("drafts", "draft", "draft", "Hello").Expect(202)
	r.nextTurn().say("A draft")
	r.Say("app", "long", "long", strings.Repeat("long ", 30)).Expect(422)

	r.Send(http.MethodPost, relayHook, nil, []byte(letter)).Expect(202)
	telegram.Update(7, 7, `"text": "Hello"`)
	r.Await("/v1/conversations?channel=chat", "items.#", "1")
	was := released{
		VisitorToken: r.As("").Post("/widget/site/visitors", "").Text("token"),
		Answers:      map[string]json.RawMessage{},
	}
	header, body := uploadForm(r.As(was.VisitorToken), "1", "", "a.txt", []byte("content"))
	r.Send(http.MethodPost, widgetMessages, header, body).Expect(202)
	running := r.nextTurn()
	was.TurnID, was.TurnToken = running.Text("id"), running.Text("token")
	say("queued", "Anyone?")
	r.Post("/v1/saved-replies", `{"title": "Thanks", "text": "Thank you."}`).Expect(201)
	_, was.SpentLink, _ = strings.Cut(r.Post("/v1/sign-in-links", "").Text("url"), "#link=")
	r.As("").Post("/v1/session", apptest.JSON(map[string]string{"link": was.SpentLink})).Expect(200)
	r.Post("/v1/inbox/alert_1/read", "").Expect(200)
	keepAccounts(ssoRig{r, sso}, &was)
	keepTeamwork(r)
	keepKnowledge(r)
	was.LargeFile = keepRatedVisit(r)
	r.Say("outage", "stalled", "stalled", "Stalled").Expect(202)
	r.Await("/v1/turns?channel=outage", "items.0.state", "dead")
	r.Send(http.MethodPost, relayHook, nil, mailtest.Mail("From: list@example.org",
		"Message-ID: <2@example.org>", "Precedence: bulk", "Held")).Expect(202)
	// So late an edit waits for its message, and is not taken for it.
	telegram.Edit(telegramtest.Encode(t, 999, 7, 7, `"text": "Yet to come", "date": 1`), `"edit_date": 1000000`)
	apptest.Until(t, "the edit is stored", func() bool { return telegram.Unconfirmed() == 0 })
	telegram.Inject(
		standin.Fault{Status: 429, Body: `{"ok": false, "error_code": 429, "parameters": {"retry_after": 3600}}`},
	)
	chat := r.Get("/v1/conversations?channel=chat").Text("items.0.id")
	r.Post("/v1/conversations/"+chat+"/messages", `{"text": "Wait"}`).
		Expect(201)
	r.Await("/v1/deliveries?channel=chat", "items.0.attempts", "1")
	r.Await("/v1/deliveries?channel=chat", "items.0.state", "pending")

	r.Stop()
	expectEveryKindOfRow(t, r.Database)
	r.Gateway = apptest.AtRest(t, r.Database, releasedConfig("suspended: true,", party.URL, down.URL, ""))
	paths := strings.Fields(`conversations conversations?q=zebra turns deliveries quarantine bans inbox saved-replies
		channels/app/events operators account-changes tags contacts held gaps knowledge/docs/answers`)
	for _, id := range r.Get("/v1/contacts").Get("items.#.id").Array() {
		paths = append(paths, "contacts/"+id.Str)
	}
	for _, id := range r.Get("/v1/conversations").Get("items.#.id").Array() {
		paths = append(paths, "conversations/"+id.Str+"/entries", "conversations/"+id.Str+"/takeovers")
	}
	for _, path := range paths {
		was.Answers["/v1/"+path] = json.RawMessage(r.Get("/v1/" + path).Expect(200).Raw)
	}
	r.Stop()
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	need.Value(packer.Write(need.Value(os.ReadFile(r.Database))))
	need.Value(0, packer.Close())
	need.Value(0, os.WriteFile(name+".db.gz", packed.Bytes(), 0o644))
	need.Value(0, os.WriteFile(name+".json", need.Value(json.Marshal(was)), 0o644))
}

func keepAccounts(r ssoRig, was *released) {
	ann := hire(r.Client, `{"id": "ann", "email": "ann@example.com"}`)
	was.APIToken, was.Password = ann.token(), password
	ann.do(http.MethodPut, "/v1/away", "").Expect(204)
	newPerson(r.Client).signIn("nobody", "a wrong guess").Expect(401)
	invitation := secretOf(r.Post("/v1/operators", `{"id": "bob"}`))
	bob := newPerson(r.Client)
	if got := r.outcome(bob, r.visit(bob, verified("b", ""), invitation, nil)); got != "done bob" {
		r.T.Fatalf("single sign-on gave %q", got)
	}
}

// askForHelp returns a conversation in which the look-up's answer has gone out.
func askForHelp(r *rig, thread, party, name, text string) string {
	path := apptest.Conversation(postAs(r.Gateway, "help", thread, party, name, text))
	r.Await(path+"/entries", agentEntry+".delivery.state", "sent")
	return path
}

func keepTeamwork(r *rig) {
	path, other := askForHelp(r, "team", "ada", "Ada", "Refund?"), askForHelp(r, "other", "ada2", "Ada L.", "Refund?")
	r.Post(path+"/takeover", "").Expect(200)
	postAs(r.Gateway, "help", "team", "guest", "Guest", "Me too").Expect(202)
	r.Post(contactOf(r.Client, path)+"/merge", `{"with": "`+contactID(contactOf(r.Client, other))+`"}`).Expect(200)
	r.Do(http.MethodPatch, contactOf(r.Client, path), `{"attributes": {"plan": "pro"}}`).Expect(200)
	r.Do(http.MethodPut, path+"/tags/billing", "").Expect(200)
	r.Post(other+"/assign", `{"operator": "second"}`).Expect(200)
	r.Post(path+"/snooze", apptest.JSON(map[string]time.Time{"until": time.Now().Add(time.Hour)})).Expect(200)
	r.Do(http.MethodPut, path+"/presence", `{}`).Expect(204)
}

func keepKnowledge(r *rig) {
	r.Post("/v1/knowledge/docs/answers", `{"question": "Do you ship to Mars?", "answer": "Not yet."}`).Expect(201)
	awaitEmbeddings(r.Gateway)
	askForHelp(r, "gap", "gap", "", "Do you sell gift cards?")
}

// keepRatedVisit returns a conversation that begins with the large file.
func keepRatedVisit(r *rig) string {
	visitor := r.As(r.As("").Post("/widget/rated/visitors", "").Text("token"))
	header, body := uploadForm(visitor, "1", "See this", "large.txt", []byte(largeFile()))
	path := apptest.Conversation(r.Send(http.MethodPost, "/widget/rated/messages", header, body).Expect(202))
	r.Post(path+"/messages", `{"text": "Seen"}`).Expect(201)
	r.Post(path+"/close", "").Expect(200)
	visitor.Post("/widget/rated/rating", `{"score": 4, "comment": "Quick"}`).Expect(204)
	return path
}

// Only PostgreSQL keeps leases and previews, and a conversation is in forgotten only until its rows are deleted.
func expectEveryKindOfRow(t *testing.T, database string) {
	db := dbtest.Open(t, database, sqlstore.Options{ReadOnly: true})
	defer db.Close()
	var empty []string
	need.Value(0, db.Read(t.Context(), func(tx *sqlstore.Tx) error {
		for _, table := range need.Value(sqlstore.Query(tx, sqlstore.Column[string], `SELECT name FROM pragma_table_list
			WHERE schema = 'main' AND type IN ('table', 'virtual') AND name NOT IN ('leases', 'previews', 'forgotten')`)) {
			if tx.QueryRow(`SELECT 1 FROM `+table).Scan(new(int)) != nil {
				empty = append(empty, table)
			}
		}
		return nil
	}))
	if len(empty) > 0 {
		t.Fatalf("these tables have no row: %s", empty)
	}
}
