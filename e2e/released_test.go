package e2e

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"chatgateway/internal/record/archive"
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

// released is what a release gave out, and what it answered, for the database that is kept beside it.
type released struct {
	VisitorToken, TurnID, TurnToken, SpentLink string
	Answers                                    map[string]json.RawMessage
}

// Nothing in it runs out, so that it reads the same in any year.
func releasedConfig(keys, replyURL, more string) string {
	return fmt.Sprintf(`
alert_retention: 0s
agents:
  bot: {kind: pull, token: "${WORKER_TOKEN}", timeout: 30000d, turn_ttl: 30000d, max_attempts: 1}
channels:
  app: &lasting {%s kind: webhook, agent: bot, secrets: ["${SECRET}"], reply_url: %q, remind_after: 0s,
    replay_window: 30000d, quarantine: {max_age: 30000d}, limits: {chars_per_message: 100}}
  drafts: {<<: *lasting, mode: approve}
  site: {%[1]s kind: widget, agent: bot, remind_after: 0s, debounce: 0s}
  mail: {%[1]s kind: email, address: help@example.com, secrets: [relay-secret-of-the-fixture], remind_after: 0s}
%[3]s`, keys, replyURL, more)
}

func TestEveryReleasedDatabaseOpensWhole(t *testing.T) {
	if *keepAs != "" {
		keepDatabase(t, "testdata/format-"+*keepAs)
	}
	kept, _ := filepath.Glob("testdata/format-*.db.gz")
	if len(kept) == 0 {
		t.Fatal("no database is kept")
	}
	for _, name := range kept {
		t.Run(filepath.Base(name), func(t *testing.T) {
			dbtest.Each(t, func(t *testing.T, database string) { openReleased(t, strings.TrimSuffix(name, ".db.gz"), database) })
		})
	}
}

func openReleased(t *testing.T, name, database string) {
	var was released
	file := filepath.Join(t.TempDir(), "released.db")
	packed := need.Value(os.ReadFile(name + ".db.gz"))
	unpacked := need.Value(io.ReadAll(need.Value(gzip.NewReader(bytes.NewReader(packed)))))
	need.Value(0, os.WriteFile(file, unpacked, 0o600))
	need.Value(0, json.Unmarshal(need.Value(os.ReadFile(name+".json")), &was))
	report, _, err := archive.Restore(t.Context(), file, database, false, archive.Silent)
	if err != nil || !report.Intact() {
		t.Fatalf("%+v, %v", report, err)
	}

	party := apptest.NewPeer(t, apptest.Accept)
	g := apptest.AtRest(t, database, releasedConfig("suspended: true,", party.URL, ""))
	for path, old := range was.Answers {
		if where := differs(gjson.ParseBytes(old), g.Get(path).Result); where != "" {
			t.Errorf("%s differs at %s", path, where)
		}
	}
	g.Config = releasedConfig("", party.URL, "")
	g.Restart()
	g.Await("/v1/deliveries?channel=chat", "items.0.state", "failed") // its channel is gone, and it has waited too long
	g.Say("app", "answered", "answered", "Where is my zebra?").Expect(200).Has("duplicate", "true")
	g.Say("app", "forgotten", "forgotten", "Forget me").Expect(200).Has("duplicate", "true")
	// Other text stands for a mail that this code reads otherwise than the release did.
	again := func(date string) apptest.Answer {
		return g.Send(http.MethodPost, "/hooks/mail/relay-secret-of-the-fixture", nil,
			mailtest.Mail("From: customer@example.org", "Message-ID: <1@example.org>", "Date: "+date, "Other text"))
	}
	again("6 May 2024 10:30 +0000").Expect(200).Has("duplicate", "true")
	again("6 May 2124 10:30 +0000").Expect(409, "event_conflict")
	g.Say("app", "new", "banned", "Again").Expect(403, "banned")
	g.As("").Post("/v1/session", apptest.JSON(map[string]string{"link": was.SpentLink})).Expect(401)
	link := g.As(was.VisitorToken).Get("/widget/site/messages").Text("items.0.attachments.0.url")
	if got := g.Get(link[strings.Index(link, "/files/"):]).Raw; got != "content" {
		t.Errorf("the visitor's file holds %q", got)
	}
	g.As(was.TurnToken).
		Post("/v1/turns/"+was.TurnID+"/reply", apptest.Messages("At last")).
		Has("messages.0.decision", "deliver")
	g.Post("/v1/quarantine/qua_1/release", "").Expect(200)
	g.Post("/v1/turns/"+g.Get("/v1/turns?state=dead").Text("items.0.id")+"/retry", "").Expect(200)
	g.As(apptest.WorkerToken).
		Post("/v1/agent/claim", `{"max": 9}`).
		Has(`items.#(conversation.key=="queued").messages.0.text`, "Anyone?")
}

// differs returns where now lacks something of old. It may have more. Links to files expire, and are left out.
func differs(old, now gjson.Result) (where string) {
	if !old.IsObject() && !old.IsArray() {
		if old.String() != now.String() && !strings.Contains(old.Str, "/files/") {
			return fmt.Sprintf(": %s, was %s", now.Raw, old.Raw)
		}
		return ""
	}
	old.ForEach(func(key, value gjson.Result) bool {
		if key.Str == "preview" && hasUnsentPreview(old) {
			if role := now.Get("preview.role"); role.Str != "party" {
				where = ".preview.role: " + role.Raw
			}
		} else if where = differs(value, now.Get(gjson.Escape(key.String()))); where != "" {
			where = "." + key.String() + where
		}
		return where == ""
	})
	return where
}

// hasUnsentPreview picks the conversations whose preview format 1's release took from a reply that never arrived.
func hasUnsentPreview(conversation gjson.Result) bool {
	return slices.Contains([]string{"7", "draft", "unsent", "failed"}, conversation.Get("key").Str)
}

// keepDatabase has a gateway store every kind of row.
func keepDatabase(t *testing.T, name string) {
	party := apptest.NewPeer(t, func(c *apptest.Call) {
		c.Respond(map[string]int{"answered": 200, "held": 200, "failed": 400, "unsent": 503}[c.Text("conversation")], "")
	})
	telegram := telegramtest.New(t)
	down := apptest.NewPeer(t, func(c *apptest.Call) { c.Respond(503, "") })
	r := &rig{
		Gateway: apptest.Start(
			t,
			releasedConfig("", party.URL, fmt.Sprintf(`  chat: {kind: telegram, token: %q, api_url: %q, remind_after: 0s}
notify: {pager: {kind: webhook, url: %[3]q, secret: "${SECRET}"}}
subscriptions: {crm: {url: %[3]q, secret: "${SECRET}", types: [conversation.closed]}}`,
				telegramtest.Token, telegram.URL, down.URL)),
		),
	}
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

	const letter = "From: customer@example.org\r\nTo: help@example.com\r\nMessage-ID: <1@example.org>\r\n" +
		"Subject: Order 42\r\n\r\nStill nothing.\r\n"
	r.Send(http.MethodPost, "/hooks/mail/relay-secret-of-the-fixture", nil, []byte(letter)).Expect(202)
	telegram.Update(7, 7, `"text": "Hello"`)
	r.Await("/v1/conversations?channel=chat", "items.#", "1")
	const upload = "--b\r\nContent-Disposition: form-data; name=id\r\n\r\n1\r\n" +
		"--b\r\nContent-Disposition: form-data; name=file; filename=a.txt\r\n\r\ncontent\r\n--b--\r\n"
	was := released{
		VisitorToken: r.As("").Post("/widget/site/visitors", "").Text("token"),
		Answers:      map[string]json.RawMessage{},
	}
	r.Send(
		http.MethodPost,
		"/widget/site/messages",
		http.Header{
			"Authorization": {"Bearer " + was.VisitorToken},
			"Content-Type":  {"multipart/form-data; boundary=b"},
		},
		[]byte(upload),
	).Expect(202)
	running := r.nextTurn()
	was.TurnID, was.TurnToken = running.Text("id"), running.Text("token")
	say("queued", "Anyone?")
	r.Post("/v1/saved-replies", `{"title": "Thanks", "text": "Thank you."}`).Expect(201)
	_, was.SpentLink, _ = strings.Cut(r.Post("/v1/sign-in-links", "").Text("url"), "#link=")
	r.As("").Post("/v1/session", apptest.JSON(map[string]string{"link": was.SpentLink})).Expect(200)
	r.Post("/v1/inbox/alert_1/read", "").Expect(200)
	telegram.Inject(
		standin.Fault{Status: 429, Body: `{"ok": false, "error_code": 429, "parameters": {"retry_after": 3600}}`},
	)
	chat := r.Get("/v1/conversations?channel=chat").Text("items.0.id")
	r.Post("/v1/conversations/"+chat+"/messages", `{"text": "Wait"}`).
		Expect(201)
	r.Await("/v1/deliveries?channel=chat", "items.0.attempts", "1")
	r.Await("/v1/deliveries?channel=chat", "items.0.state", "pending")

	r.Config = releasedConfig("suspended: true,", party.URL, "")
	r.Restart()
	paths := strings.Fields(
		"conversations conversations?q=zebra turns deliveries quarantine bans inbox saved-replies channels/app/events",
	)
	for _, id := range r.Get("/v1/conversations").Get("items.#.id").Array() {
		paths = append(paths, "conversations/"+id.Str+"/entries", "conversations/"+id.Str+"/takeovers")
	}
	for _, path := range paths {
		was.Answers["/v1/"+path] = json.RawMessage(r.Get("/v1/" + path).Expect(200).Raw)
	}
	r.Stop()
	expectEveryKindOfRow(t, r.Database)
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	need.Value(packer.Write(need.Value(os.ReadFile(r.Database))))
	need.Value(0, packer.Close())
	need.Value(0, os.WriteFile(name+".db.gz", packed.Bytes(), 0o644))
	need.Value(0, os.WriteFile(name+".json", need.Value(json.Marshal(was)), 0o644))
}

// Only PostgreSQL keeps leases, and those are gone at a stop.
func expectEveryKindOfRow(t *testing.T, database string) {
	db := dbtest.Open(t, database, sqlstore.Options{ReadOnly: true})
	defer db.Close()
	need.Value(0, db.Read(t.Context(), func(tx *sqlstore.Tx) error {
		for _, table := range need.Value(sqlstore.Query(tx, sqlstore.Column[string], `SELECT name FROM pragma_table_list
			WHERE schema = 'main' AND type IN ('table', 'virtual') AND name <> 'leases'`)) {
			if tx.QueryRow(`SELECT 1 FROM `+table).Scan(new(int)) != nil {
				t.Fatalf("%s has no row", table)
			}
		}
		return nil
	}))
}
