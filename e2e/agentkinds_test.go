package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"chatgateway/internal/testkit/agentstest"
	"chatgateway/internal/testkit/apptest"
)

// startWithAgent runs a gateway whose channel "app" is answered by the agent with these keys.
func startWithAgent(t *testing.T, keys string, args ...any) *apptest.Gateway {
	t.Helper()
	return apptest.Start(t, `
agents:
  bot: {retry_base: 10ms, `+fmt.Sprintf(keys, args...)+`}
channels:
  app: {kind: webhook, agent: bot, verifier: standard, secrets: ["${SECRET}"], debounce: 0s}
`)
}

func startWithModel(t *testing.T, key string, answer agentstest.Handler) (*apptest.Gateway, *agentstest.Server) {
	t.Helper()
	server := agentstest.OpenAI(t, answer)
	return startWithAgent(t, `kind: openai, url: "%s/v1", model: %s, api_key: %s`, server.URL,
		agentstest.Model, key), server
}

// awaitAgentTexts waits until these are all that the agent has said in a conversation.
func awaitAgentTexts(g *apptest.Gateway, conversation string, texts ...string) {
	g.T.Helper()
	g.Await(conversation+"/entries", `items.#(author.role=="agent")#|#(kind=="message")#.text`,
		apptest.JSON(append([]string{}, texts...)))
}

func TestAgentKindsAnswerAndRequestAPerson(t *testing.T) {
	const answer = "<think>Hard.</think>I will fetch someone. [[handoff]]"
	for kind, keys := range map[string]func(*testing.T) string{
		"openai": func(t *testing.T) string {
			server := agentstest.OpenAI(t, agentstest.Events(agentstest.Content(answer), agentstest.Finish("stop")))
			return fmt.Sprintf("url: %q, model: %s, api_key: %s, tools: false, history: 0, temperature: 0.2", server.URL,
				agentstest.Model, agentstest.Key)
		},
		"n8n": func(t *testing.T) string {
			server := agentstest.N8N(t, agentstest.Respond(200, `[{"output": "`+answer+`"}]`))
			return fmt.Sprintf("url: %q, username: %s, password: %s", server.URL+agentstest.N8NPath, agentstest.N8NUser,
				agentstest.Key)
		},
		"flowise": func(t *testing.T) string {
			server := agentstest.Flowise(t, agentstest.Respond(200, `{"text": "`+answer+`"}`))
			return fmt.Sprintf("url: %q, headers: {authorization: Bearer %s}", server.URL+agentstest.FlowisePath, agentstest.Key)
		},
		"dify": func(t *testing.T) string {
			server := agentstest.Serve(t,
				agentstest.Events(`{"event": "message", "answer": "`+answer+`"}`, `{"event": "message_end"}`))
			return fmt.Sprintf("url: %q, api_key: %s, inputs: {tone: dry}", server.URL, agentstest.Key)
		},
		"a2a": func(t *testing.T) string {
			server := agentstest.Serve(t, agentstest.Respond(200, `{"result": {"parts": [{"text": "`+answer+`"}]}}`))
			return fmt.Sprintf("url: %q", agentstest.Card(t, server.URL))
		},
		"agui": func(t *testing.T) string {
			chunk := `{"type": "TEXT_MESSAGE_CHUNK", "delta": "` + answer + `"}`
			return fmt.Sprintf("url: %q", agentstest.Serve(t, agentstest.Events(chunk, `{"type": "RUN_FINISHED"}`)).URL)
		},
		"faq": func(*testing.T) string { return "lines: {no_match: I will fetch someone.}" },
	} {
		t.Run(kind, func(t *testing.T) {
			g := startWithAgent(t, "kind: %s, %s", kind, keys(t))
			conversation := apptest.Conversation(g.Say("app", "1", "c", agentstest.Question).Expect(202))
			awaitAgentTexts(g, conversation, "I will fetch someone.")
			g.Get(conversation).Has("handoff.state", "requested")
			g.Get(conversation+"/entries").Has(`items.#(decision).decision`, "deliver")
		})
	}
}

func TestFAQAnswersFromItsFile(t *testing.T) {
	file := filepath.Join(t.TempDir(), "faq.md")
	if err := os.WriteFile(file, []byte("## Where is my parcel?\r\nOn its way.\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	g := startWithAgent(t, "kind: faq, file: %q", file)
	conversation := apptest.Conversation(g.Say("app", "1", "c", "where's the parcel").Expect(202))
	awaitAgentTexts(g, conversation, "On its way.")
	g.Get(conversation).Has("handoff.state", "agent")
}

func TestModelStreamThatBreaksOffIsRetriedAndNeverSent(t *testing.T) {
	answers := make(chan agentstest.Handler, 2)
	answers <- agentstest.Events(agentstest.Content("It is not"))
	answers <- agentstest.Events(agentstest.Content("It is not far."), agentstest.Finish("stop"))
	close(answers)
	g, _ := startWithModel(t, agentstest.Key, func(w http.ResponseWriter, c agentstest.Call) { (<-answers)(w, c) })
	awaitAgentTexts(g, apptest.Conversation(g.Say("app", "1", "c", agentstest.Question).Expect(202)), "It is not far.")
}

func TestWrongModelKeyRequestsAPersonAtOnce(t *testing.T) {
	const wrong = "sk-wrong-and-private"
	g, server := startWithModel(t, wrong, nil)
	conversation := apptest.Conversation(g.Say("app", "1", "c", agentstest.Question).Expect(202))
	reason := g.Await(conversation, "handoff.state", "requested").Text("handoff.reason")
	if calls := len(server.Calls()); calls != 1 || !strings.Contains(reason, "api_key") {
		t.Errorf("after %d calls the reason is %q", calls, reason)
	}
	g.Stop()
	if shown := reason + g.Log(); strings.Contains(shown, wrong) || strings.Contains(shown, agentstest.Question) {
		t.Errorf("the key or the message is shown in: %s", shown)
	}
}

func TestTakeoverCancelsAModelCallInFlight(t *testing.T) {
	inFlight := make(chan (<-chan struct{}), 1)
	g, server := startWithModel(t, agentstest.Key, func(w http.ResponseWriter, c agentstest.Call) {
		agentstest.Events(agentstest.Content("Your parcel"))(w, c)
		inFlight <- c.Context().Done()
		<-c.Context().Done()
	})
	conversation := apptest.Conversation(g.Say("app", "1", "c", agentstest.Question).Expect(202))
	hungUp := apptest.Next(t, inFlight)
	g.Post(conversation+"/takeover", "{}").Expect(200)
	apptest.Next(t, hungUp)

	g.Restart() // waits for whatever the call still records
	g.Get(conversation+"/turns").Has("items.#.state", `["cancelled"]`)
	awaitAgentTexts(g, conversation)
	if calls := len(server.Calls()); calls != 1 {
		t.Errorf("the model was called %d times", calls)
	}
}

func TestDifyConversationSurvivesARestart(t *testing.T) {
	g := startWithAgent(t, "kind: dify, url: %q, api_key: %s", agentstest.Dify(t).URL+"/v1", agentstest.Key)
	conversation := apptest.Conversation(g.Say("app", "1", "c", "One").Expect(202))
	awaitAgentTexts(g, conversation, "dify-1 message 1")
	g.Restart()
	g.Say("app", "2", "c", "Two").Expect(202)
	awaitAgentTexts(g, conversation, "dify-1 message 1", "dify-1 message 2")
	awaitAgentTexts(g, apptest.Conversation(g.Say("app", "3", "other", "One").Expect(202)), "dify-2 message 1")
}
