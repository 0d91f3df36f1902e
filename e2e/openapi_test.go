package e2e

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/tidwall/gjson"

	"chatgateway/internal/testkit/apptest"
	"chatgateway/internal/testkit/dbtest"
	"chatgateway/internal/testkit/need"
)

func plainRig(t *testing.T, s setup) *rig {
	t.Parallel()
	return newRig(t, dbtest.Chosen(t), s)
}

func TestNoOperatorsRoutePassesOverAParameterOrABody(t *testing.T) {
	r := plainRig(t, setup{pull: true})
	tried := 0
	for pattern, item := range r.Get("/openapi.json").Get("paths").Map() {
		path := regexp.MustCompile(`\{\w+\}`).ReplaceAllString(pattern, "x")
		for method, operation := range item.Map() {
			byOperator := operation.Get("security.0.operator").Exists() || pattern == "/v1/session"
			if !strings.HasPrefix(path, "/v1/") || !byOperator {
				continue
			}
			tried++
			method = strings.ToUpper(method)
			refused := func(query, body, want string) {
				t.Helper()
				got := r.Do(method, path+query, body)
				if got.Status != http.StatusBadRequest || !strings.Contains(got.Text("detail"), want) {
					t.Errorf("%s %s%s %s gave %d %s", method, pattern, query, body, got.Status, got.Raw)
				}
			}
			refused("?stat=x", "", `unknown query parameter "stat"`)
			refused("?a=%zz", "", "cannot be read")
			refused("", `{"stranger": "second"}`, "this route")
			for _, name := range operation.Get(`parameters.#(in=="query")#.name`).Array() {
				refused("?stat=x", "", name.Str)
				refused(fmt.Sprintf("?%[1]s=1&%[1]s=2", name.Str), "", name.Str+" is repeated")
			}
		}
	}
	if tried < 45 {
		t.Errorf("only %d routes were tried", tried)
	}
	r.Post("/v1/sign-in-links", `{"operator": "second"}`).Expect(400, "malformed")
	r.Get("/v1/conversations?state=person;closed=true").Expect(400, "malformed")
	r.Post(r.open("k", "Hello")+"/messages", `{"text": "Private", "note": true, "Note": false}`).Expect(400)
	r.As("").Get("/v1/conversations?stat=x").Expect(401)
}

func TestDocumentedRequestsAndStrangersQueriesStillWork(t *testing.T) {
	r := plainRig(t, setup{pull: true, more: "  site: {kind: widget}"})
	path := r.open("k", "Hello")
	for _, list := range []string{
		"/v1/conversations?state=&channel=&closed=&q=&operator=&drafts=", path + "/entries?after=1", path + "/turns?",
		path + "/takeovers?", "/v1/deliveries?state=&channel=", "/v1/turns?state=dead", "/v1/quarantine?state=&channel=",
		"/v1/inbox?severity_min=&kind=&unread=&archived=", "/v1/bans?", "/v1/channels?", "/v1/channels/app/events?",
		"/v1/saved-replies?",
	} {
		r.Get(list + "&limit=50&cursor=").Expect(200)
	}
	for _, other := range []string{
		"/v1/inbox/count?severity_min=", "/v1/inbox/metrics?kind=&from=&to=", "/v1/queues?channel=",
		"/v1/stats?days=&channel=", "/healthz?a=1&a=2", "/readyz?a=1", "/metrics?a=1", "/widget/site/config?a=1",
	} {
		r.Get(other).Expect(200)
	}
	for _, nothing := range []string{"", "{}", "null", "\n"} {
		r.Post("/v1/sign-in-links", nothing).Expect(201)
	}
	r.Hook("app?utm=1&utm=2", "e", `{"conversation": "k", "text": "Hi"}`).Expect(202)
	r.Post(path+"/ban", `{"party": "stranger"}`).Expect(200)
	r.Do(http.MethodDelete, path+"/ban", `{"party": "stranger"}`).Expect(200)
	r.Get("/v1/bans").Has("items.#", "0")
}

// Every peer of every test checks its calls against the document. This one sees that each kind occurs.
func TestEachKindOfCallIsDescribed(t *testing.T) {
	listener := apptest.NewPeer(t, apptest.Accept)
	r := plainRig(t, setup{agent: apptest.Echo, party: func(c *apptest.Call) { c.Respond(400, "") }, more: fmt.Sprintf(`
subscriptions:
  all: {url: %[1]q, secret: "${SECRET}"}
  talk: {url: %[1]q, secret: "${SECRET}", types: [conversation.opened, message.created]}
notify:
  pager: {kind: webhook, url: %[1]q, secret: "${SECRET}"}`, listener.URL)})
	path := r.open("k", "Hello")
	seen := map[string]bool{}
	note := func(c *apptest.Call) {
		name, _ := apptest.DescribedAs(c.Header, []byte(c.Raw)) // the peer has reported any misfit
		seen[name], seen[c.Text("type")] = true, true
		for _, spoiled := range []string{"{}", `{"stranger": 1,` + c.Raw[1:]} {
			if as, err := apptest.DescribedAs(c.Header, []byte(spoiled)); err == nil {
				t.Errorf("%s passes as a %s", spoiled, as)
			}
		}
	}
	note(r.agent.Next())
	note(r.party.Next())
	for !seen["delivery.failed"] || !seen["handoff.changed"] || !seen["alert"] || !seen["message.created"] {
		note(listener.Next())
	}
	for r.Post(path+"/close", "").Expect(200); !seen["conversation.closed"]; {
		note(listener.Next())
	}
	for name := range r.Get("/openapi.json").Get("x-webhooks").Map() {
		if !seen[name] {
			t.Errorf("no call was a %s", name)
		}
	}
}

func TestEachDescribedFieldOfAHookReachesTheAgent(t *testing.T) {
	r := plainRig(t, setup{pull: true, more: `  bare: {kind: webhook, agent: bot, verifier: secret-url,
    secrets: [a-secret-in-the-address]}`})
	document := r.Get("/openapi.json")
	loaded, err := openapi3.NewLoader().LoadFromData([]byte(document.Raw))
	if err != nil {
		t.Fatal(err)
	}
	post := func(name, contentType string, encode func(example gjson.Result) string) claimedTurn {
		example := document.Get("components.schemas." + name + ".example")
		if err := loaded.Components.Schemas[name].Value.VisitJSON(example.Value()); err != nil {
			t.Error(err)
		}
		header := http.Header{"Content-Type": {contentType}}
		r.Send(http.MethodPost, "/hooks/bare/a-secret-in-the-address", header, []byte(encode(example))).
			Expect(202).Has("event_id", example.Get("id").Str)
		turn := r.nextTurn()
		turn.Has("conversation.key", example.Get("conversation").Str, "messages.0.text", example.Get("text").Str,
			"conversation.title", example.Get("title").Str, "conversation.url", example.Get("url").Str)
		return turn
	}
	post("WebhookEvent", "application/json", func(example gjson.Result) string { return example.Raw }).Has(
		"conversation.party.id", "42", "conversation.party.name", "Ada", "conversation.party.kind", "customer",
		"conversation.metadata.plan", "gold")
	post("HookForm", "application/x-www-form-urlencoded", func(example gjson.Result) string {
		form := url.Values{}
		for name, value := range example.Map() {
			form.Set(name, value.Str)
		}
		return form.Encode()
	})
}

func TestTheDocumentPassesRedoclysRecommendedRules(t *testing.T) {
	need.FullRun(t)
	redocly, err := exec.LookPath("../node_modules/.bin/redocly")
	if err != nil && os.Getenv("GATEWAY_TEST_ALL") == "" {
		t.Skip("Redocly is not installed; run npm ci")
	} else if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "openapi.json")
	if err := os.WriteFile(path, []byte(plainRig(t, setup{}).Get("/openapi.json").Raw), 0o600); err != nil {
		t.Fatal(err)
	}
	// The strict set is the recommended one, with its warnings as errors.
	lint := exec.CommandContext(t.Context(), redocly, "lint", "--extends=recommended-strict", "--format=stylish", path)
	lint.Env = append(os.Environ(), "REDOCLY_TELEMETRY=off", "REDOCLY_SUPPRESS_UPDATE_NOTICE=true")
	if out, err := lint.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

// usingTheClient is what a user of the generated client would write.
const usingTheClient = `import { Api } from "./Api.ts";
const api = new Api().v1;
const list = await api.listConversations({ state: "requested" });
for (const c of list.data.items) await api.writeMessage(c.id, { text: "Hi", draft: true });
// @ts-expect-error This shows that the types say something.
await api.listConversations({ state: "asleep" });
`

func TestTheDocumentYieldsATypeScriptClientThatCompiles(t *testing.T) {
	need.FullRun(t)
	modules, _ := filepath.Abs("../node_modules")
	if _, err := os.Stat(filepath.Join(modules, "swagger-typescript-api")); err != nil {
		need.Missing(t, "no swagger-typescript-api package (run npm ci at the project's root)")
	}
	dir, document := t.TempDir(), plainRig(t, setup{}).Get("/openapi.json").Raw
	err := errors.Join(
		os.Symlink(modules, filepath.Join(dir, "node_modules")),
		os.WriteFile(filepath.Join(dir, "openapi.json"), []byte(document), 0o600),
		os.WriteFile(filepath.Join(dir, "use.mts"), []byte(usingTheClient), 0o600))
	if err != nil {
		t.Fatal(err)
	}
	run := func(line string) {
		words := strings.Fields(line)
		command := exec.CommandContext(t.Context(), filepath.Join(modules, ".bin", words[0]), words[1:]...)
		command.Dir = dir
		if out, err := command.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%.2000s", line, err, out)
		}
	}
	run("swagger-typescript-api generate --path openapi.json")
	client, err := os.ReadFile(filepath.Join(dir, "Api.ts"))
	client = bytes.ReplaceAll(client, []byte("@ts-nocheck"), nil) // with which anything would compile
	if err := errors.Join(err, os.WriteFile(filepath.Join(dir, "Api.ts"), client, 0o600)); err != nil {
		t.Fatal(err)
	}
	run("tsc --noEmit --strict --skipLibCheck --allowImportingTsExtensions --module preserve use.mts")
}
