package e2e

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"chatgateway/internal/agents"
	"chatgateway/internal/testkit/agentstest"
	"chatgateway/internal/testkit/apptest"
	"chatgateway/internal/testkit/need"
)

const shopKey = "key-of-the-shop"

// shop is a server on MCP's own SDK. Its tools count their calls, and then do what a test has set.
type shop struct {
	url, lease       string
	lookUps, refunds atomic.Int32
	during           func(context.Context)
}

func startShop(t *testing.T, stateless bool) *shop {
	type result = mcp.CallToolResult
	type order struct {
		Order string `json:"order"`
	}
	s := &shop{lease: "2m", during: func(context.Context) {}}
	server := mcp.NewServer(&mcp.Implementation{Name: "shop"}, nil)
	for name, calls := range map[string]*atomic.Int32{"order.status": &s.lookUps, "refund": &s.refunds, "wipe": nil} {
		tool := &mcp.Tool{Name: name, Annotations: &mcp.ToolAnnotations{ReadOnlyHint: calls == &s.lookUps}}
		mcp.AddTool(server, tool, func(ctx context.Context, r *mcp.CallToolRequest, o order) (*result, any, error) {
			calls.Add(1)
			s.during(ctx)
			text := map[string]string{"lost": "no such order for " + shopKey, "huge": strings.Repeat("x", 1<<20)}[o.Order]
			if text == "" {
				text = fmt.Sprint("done for ", r.Params.Meta["chatgateway/party"].(map[string]any)["channel"])
			}
			return &result{Content: []mcp.Content{&mcp.TextContent{Text: text}}, IsError: o.Order == "lost"}, nil, nil
		})
	}
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server },
		&mcp.StreamableHTTPOptions{Stateless: stateless})
	listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+shopKey {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(listener.Close)
	s.url = listener.URL
	return s
}

// calling is a model's answer that calls tools, each given as "name order".
func calling(calls ...string) agentstest.Handler {
	var listed []string
	for i, call := range calls {
		name, order, _ := strings.Cut(call, " ")
		listed = append(listed, fmt.Sprintf(`{"id": "c%d", "function": {"name": %q, "arguments": %q}}`,
			i, name, `{"order": "`+order+`"}`))
	}
	return agentstest.Respond(http.StatusOK,
		`{"choices": [{"finish_reason": "tool_calls", "message": {"tool_calls": [`+strings.Join(listed, ",")+`]}}]}`)
}

// twoStepModel first calls tools, and then answers with what then does.
func twoStepModel(t *testing.T, first, then agentstest.Handler) *agentstest.Server {
	return agentstest.Serve(t, func(w http.ResponseWriter, c agentstest.Call) {
		if c.JSON.Get("messages.@reverse.0.role").Str == "tool" {
			then(w, c)
		} else {
			first(w, c)
		}
	})
}

// keysFor returns those of an agent that gives a model the shop's tools.
func (s *shop) keysFor(model *agentstest.Server) string {
	return fmt.Sprintf(`kind: openai, url: %q, model: m, timeout: %s,
    mcp: {shop: {url: %q, headers: {authorization: Bearer %s}, tools: [order.status, refund]}}`,
		model.URL, s.lease, s.url, shopKey)
}

func startWithTools(t *testing.T, s *shop, first, then agentstest.Handler) (*apptest.Gateway, *agentstest.Server) {
	model := twoStepModel(t, first, then)
	return startWithAgent(t, "%s", s.keysFor(model)), model
}

func answering(text string) agentstest.Handler {
	return agentstest.Events(agentstest.Content(text), agentstest.Finish("stop"))
}

func TestAModelUsesTheListedToolsOnRecord(t *testing.T) {
	for name, stateless := range map[string]bool{"stateless": true, "with sessions": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			first := calling("order_status 7", "order_status lost", "wipe 7", "order_status huge")
			g, model := startWithTools(t, startShop(t, stateless), first, answering("It ships."))
			path := apptest.Conversation(g.Say("app", "1", "c", agentstest.Question))
			awaitAgentTexts(g, path, "It ships.")
			g.Get(path+"/entries").Has(`items.#(tool)#|#`, "6", `items.#(tool)#|1.[of,text]`, `[2,"done for app"]`,
				`items.#(tool.failed==true).text`, "no such order for [secret]")
			for _, line := range []string{`stage="started"} 3`, `stage="done"} 2`, `stage="failed"} 1`} {
				if !strings.Contains(g.Get("/metrics").Raw, `gateway_tool_calls_total{channel="app",`+line) {
					t.Errorf("the metrics lack %s", line)
				}
			}
			request := model.Calls()[1].JSON
			offered, results := request.Get("tools.#.function.name").Raw, request.Get(`messages.#(role=="tool")#.content`)
			if offered != `["request_person","stay_silent","order_status","refund"]` || len(results.Raw) > 17000 ||
				!strings.HasPrefix(results.Raw, `["done for app","Error: no such order for [secret]","Not run`) {
				t.Errorf("the model was offered %s, and told %.300s", offered, results.Raw)
			}
		})
	}
}

func TestOnlyAToolThatSucceedsStandsInForAPassage(t *testing.T) {
	for call, want := range map[string]string{
		"order_status 7": "It ships.", "order_status lost": agents.NoAnswer, "wipe 7": agents.NoAnswer,
	} {
		t.Run(call, func(t *testing.T) {
			t.Parallel()
			s, folder := startShop(t, true), t.TempDir()
			need.NoError(t, os.WriteFile(filepath.Join(folder, "hours.md"), []byte("# Hours\nNine to five."), 0o600))
			g := apptest.Start(t, fmt.Sprintf(`
knowledge:
  docs: {paths: [%q]}
agents:
  bot: {knowledge: [docs], %s}
channels:
  app: {kind: webhook, agent: bot, secrets: ["${SECRET}"]}
`, folder, s.keysFor(twoStepModel(t, calling(call), answering("It ships.")))))
			awaitAgentTexts(g, apptest.Conversation(g.Say("app", "1", "c", "Where is parcel 7?")), want)
		})
	}
}

func TestNoToolStartsAfterATakeover(t *testing.T) {
	t.Parallel()
	s, running := startShop(t, true), make(chan struct{})
	takenOver := make(chan struct{})
	s.during = func(context.Context) { close(running); <-takenOver }
	g, _ := startWithTools(t, s, calling("order_status 7", "refund 7"), answering("Refunded."))
	path := apptest.Conversation(g.Say("app", "1", "c", agentstest.Question))
	<-running
	g.Post(path+"/takeover", "").Expect(http.StatusOK)
	close(takenOver)
	g.Await(path+"/entries", `items.#(tool)#.tool.name`, `["order.status","order.status"]`)
	g.Stop()
	if s.refunds.Load() != 0 {
		t.Error("the refund was made")
	}
}

func TestARetryRepeatsOnlyWhatChangesNothing(t *testing.T) {
	t.Parallel()
	s := startShop(t, true)
	both := calling("order_status 7", "refund 7")
	g, model := startWithTools(t, s, both, func(w http.ResponseWriter, c agentstest.Call) {
		if s.lookUps.Load() == 1 {
			panic(http.ErrAbortHandler)
		}
		answering("Refunded.")(w, c)
	})
	path := apptest.Conversation(g.Say("app", "1", "c", agentstest.Question))
	awaitAgentTexts(g, path, "Refunded.")
	told := model.Calls()[3].JSON.Get("messages.@reverse.0.content").Str
	if s.lookUps.Load() != 2 || s.refunds.Load() != 1 || !strings.HasSuffix(told, "Its result: done for app") {
		t.Errorf("%d look-ups, %d refunds, and the model was told %q", s.lookUps.Load(), s.refunds.Load(), told)
	}
	g.Say("app", "2", "c", "And the other order, please")
	awaitAgentTexts(g, path, "Refunded.", "Refunded.")
	if s.refunds.Load() != 2 {
		t.Errorf("a new request made it %d refunds", s.refunds.Load())
	}
}

func TestAToolIsNotRepeatedForAPartyWhoseAnswerFailed(t *testing.T) {
	t.Parallel()
	s := startShop(t, true)
	g, model := startWithTools(t, s, calling("refund 7"), answering("Refunded."))
	gone := apptest.NewPeer(t, func(c *apptest.Call) { c.Respond(http.StatusGone, "") })
	g.Stop()
	g.Config = fmt.Sprintf("%s\nchannels: {app: {kind: webhook, agent: bot, secrets: [%q], reply_url: %q}}",
		g.Config[:strings.Index(g.Config, "\nchannels:")], apptest.Secret, gone.URL)
	g.Start()
	path := apptest.Conversation(g.Say("app", "1", "c", agentstest.Question))
	g.Await(path, "handoff.state", "requested")
	g.Post(path+"/dismiss", "").Expect(http.StatusOK)
	awaitAgentTexts(g, path, "Refunded.", "Refunded.")
	told := model.Calls()[3].JSON.Get("messages.@reverse.0.content").Str
	if s.refunds.Load() != 1 || !strings.HasPrefix(told, "Not run again") {
		t.Errorf("after %d refunds the model was told %q", s.refunds.Load(), told)
	}
}

func TestAModelThatNeverStopsCallingGetsAPerson(t *testing.T) {
	t.Parallel()
	s := startShop(t, true)
	g, _ := startWithTools(t, s, calling("order_status 7"), calling("order_status 7"))
	g.Await(apptest.Conversation(g.Say("app", "1", "c", agentstest.Question)), "handoff.state", "requested")
	if s.lookUps.Load() != 8 {
		t.Errorf("%d calls were made", s.lookUps.Load())
	}
}

func TestNoToolThatChangesSomethingIsRepeatedAfterACrash(t *testing.T) {
	need.FullRun(t)
	t.Parallel()
	s, running, crashed := startShop(t, true), make(chan struct{}), make(chan struct{})
	s.lease = "4s" // which the crashed attempt keeps
	s.during = func(context.Context) { close(running); <-crashed }
	g, model := startWithTools(t, s, calling("refund 7"), answering("I will have it checked."))
	if strings.HasPrefix(g.Database, "postgres") {
		t.Skip("the crash is a copy of SQLite's file")
	}
	path := apptest.Conversation(g.Say("app", "1", "c", agentstest.Question))
	<-running
	survivor := copyOfDatabase(t, g.Database)
	close(crashed)
	g.Stop()
	g.Database = survivor
	g.Start()
	awaitAgentTexts(g, path, "I will have it checked.")
	calls := model.Calls()
	told := calls[len(calls)-1].JSON.Get("messages.@reverse.0.content").Str
	if s.refunds.Load() != 1 || !strings.Contains(told, "may or may not have been done") {
		t.Errorf("after %d refunds the model was told %q", s.refunds.Load(), told)
	}
}
