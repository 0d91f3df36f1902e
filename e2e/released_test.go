package e2e

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

	"chatgateway/internal/record/archive"
	"chatgateway/internal/testkit/apptest"
	"chatgateway/internal/testkit/dbtest"
	"chatgateway/internal/testkit/need"
	"chatgateway/internal/testkit/standin/mailtest"
)

const (
	relayHook = "/hooks/mail/relay-secret-of-the-fixture"
	letter    = "From: customer@example.org\r\nTo: help@example.com\r\nMessage-ID: <1@example.org>\r\n" +
		"Subject: Order 42\r\n\r\nStill nothing.\r\n"
)

// released is what a release gave out, and what it answered, for the database that is kept beside it.
type released struct {
	VisitorToken, TurnID, TurnToken, SpentLink string
	Answers                                    map[string]json.RawMessage
	// Format 1 has none of these.
	APIToken, Password, LargeFile string
}

// Nothing in it runs out, so that it reads the same in any year.
func releasedConfig(keys, replyURL, agentURL, more string) string {
	return fmt.Sprintf(`
alert_retention: 0s
knowledge:
  docs: {sites: ["https://%[5]s/"], refresh: 30000d, embeddings: {url: "https://%[5]s/v1", model: m}}
agents:
  faq: {kind: faq, knowledge: [docs]}
  far: {kind: webhook, url: %[4]q, secret: "${SECRET}", max_attempts: 1, turn_ttl: 30000d, recover_within: 30000d}
  bot: {kind: pull, token: "${WORKER_TOKEN}", timeout: 30000d, turn_ttl: 30000d, max_attempts: 1}
channels:
  app: &lasting {%[1]s kind: webhook, agent: bot, secrets: ["${SECRET}"], reply_url: %[2]q, remind_after: 0s,
    replay_window: 30000d, quarantine: {max_age: 30000d}, limits: {chars_per_message: 100}}
  drafts: {<<: *lasting, mode: approve}
  help: {<<: *lasting, agent: faq}
  outage: {<<: *lasting, agent: far}
  site: {%[1]s kind: widget, agent: bot, remind_after: 0s, debounce: 0s}
  rated: {%[1]s kind: widget, remind_after: 0s, ask_rating: true}
  mail: {%[1]s kind: email, address: help@example.com, secrets: [relay-secret-of-the-fixture], remind_after: 0s}
%[3]s`, keys, replyURL, more, agentURL, helpHost)
}

// helpHost is a site and a model of embeddings. It has a name, since a site's pages are stored under its address.
const helpHost = "help.example"

// serveHelp answers for helpHost, which is thus never dialled. It counts the times that its page is read or embedded.
func serveHelp(g *apptest.Gateway) *atomic.Int64 {
	const page = "A refund takes five days."
	var uses atomic.Int64
	help := http.NewServeMux()
	help.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) {
		uses.Add(1)
		_, _ = io.WriteString(w, "<!doctype html><title>Refunds</title><main><h1>Refunds</h1><p>"+page)
	})
	help.HandleFunc("POST /v1/embeddings", func(w http.ResponseWriter, r *http.Request) {
		var data []map[string]any
		for i, text := range gjson.GetBytes(need.Value(io.ReadAll(r.Body)), "input").Array() {
			uses.Add(int64(strings.Count(text.Str, page)))
			vector := []int{1, 9 * strings.Count(text.Str, "refund"), 9 * strings.Count(text.Str, "Mars")}
			data = append(data, map[string]any{"index": i, "embedding": vector})
		}
		_ = json.NewEncoder(w).Encode(map[string]any{"data": data})
	})
	g.Divert(func(r *http.Request, next http.RoundTripper) (*http.Response, error) {
		if r.URL.Host != helpHost {
			return next.RoundTrip(r)
		}
		answer := httptest.NewRecorder()
		help.ServeHTTP(answer, r)
		response := answer.Result()
		response.Request = r
		return response, nil
	})
	return &uses
}

func TestEveryReleasedDatabaseOpensWhole(t *testing.T) {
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

	party, agent := apptest.NewPeer(t, apptest.Accept), apptest.NewPeer(t, apptest.Echo)
	g := apptest.AtRest(t, database, releasedConfig("suspended: true,", party.URL, agent.URL, ""))
	helpUses := serveHelp(g)
	for path, old := range was.Answers {
		if where := differs(gjson.ParseBytes(old), g.Get(path).Result); where != "" {
			t.Errorf("%s differs at %s", path, where)
		}
	}
	g.Config = releasedConfig("", party.URL, agent.URL, "")
	g.Restart()
	g.Say("app", "answered", "answered", "Where is my zebra?").Expect(200).Has("duplicate", "true")
	g.Say("app", "forgotten", "forgotten", "Forget me").Expect(200).Has("duplicate", "true")
	g.Send(http.MethodPost, relayHook, nil, []byte(letter)).Expect(200).Has("duplicate", "true")
	g.Say("app", "new", "banned", "Again").Expect(403, "banned")
	g.As("").Post("/v1/session", apptest.JSON(map[string]string{"link": was.SpentLink})).Expect(401)
	if got := firstFile(g, g.As(was.VisitorToken).Get(widgetMessages)); got != "content" {
		t.Errorf("the visitor's file holds %q", got)
	}
	g.As(was.TurnToken).
		Post("/v1/turns/"+was.TurnID+"/reply", apptest.Messages("At last")).
		Has("messages.0.decision", "deliver")
	g.Post("/v1/quarantine/qua_1/release", "").Expect(200)
	g.Post("/v1/turns/"+g.Get("/v1/turns?state=dead&channel=app").Text("items.0.id")+"/retry", "").Expect(200)
	g.As(apptest.WorkerToken).
		Post("/v1/agent/claim", `{"max": 9}`).
		Has(`items.#(conversation.key=="queued").messages.0.text`, "Anyone?")
	if filepath.Base(name) == "format-1" {
		expectOfFormat1(g)
		return
	}
	expectOfLaterFormats(g, was)
	if n := helpUses.Load(); n > 0 {
		t.Errorf("the stored page was read or embedded %d times more", n)
	}
}

func expectOfFormat1(g *apptest.Gateway) {
	g.Await("/v1/deliveries?channel=chat", "items.0.state", "failed") // its channel is gone, and it has waited too long
	// Other text stands for a mail that this code reads otherwise than the release did.
	again := func(date string) apptest.Answer {
		return g.Send(http.MethodPost, relayHook, nil,
			mailtest.Mail("From: customer@example.org", "Message-ID: <1@example.org>", "Date: "+date, "Other text"))
	}
	again("6 May 2024 10:30 +0000").Expect(200).Has("duplicate", "true")
	again("6 May 2124 10:30 +0000").Expect(409, "event_conflict")
}

func expectOfLaterFormats(g *apptest.Gateway, was released) {
	g.As(was.APIToken).Get("/v1/session").Has("operator.id", "ann")
	newPerson(g.Client).signIn("ann", was.Password).Expect(200)
	if got := firstFile(g, g.Get(was.LargeFile+"/entries")); got != largeFile() {
		g.T.Errorf("the large file has changed, and has %d bytes", len(got))
	}
	g.Await("/v1/deliveries?channel=outage", "items.0.text", "re: Stalled")
	awaitEmbeddings(g)
	g.Get("/v1/knowledge/docs/search?q=refund").Has("items.0.text", "A refund takes five days.")
}

// firstFile downloads what is attached to the first of a list's messages.
func firstFile(g *apptest.Gateway, messages apptest.Answer) string {
	link := messages.Text("items.0.attachments.0.url")
	return g.Get(link[strings.Index(link, "/files/"):]).Raw
}

// largeFile is stored in chunks.
func largeFile() string { return strings.Repeat("large file ", 60_000) }

func awaitEmbeddings(g *apptest.Gateway) {
	g.T.Helper()
	g.Await("/v1/knowledge", "items.0.embeddings.passages", "1")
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
