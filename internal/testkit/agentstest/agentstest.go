// Package agentstest holds what the tests of agent kinds share: a sample turn,
// and stand-ins that enforce each service's documented rules.
package agentstest

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"chatgateway/channels"
	"chatgateway/internal/agents"
	"chatgateway/internal/lib/httpcall"
)

// Key is the credential that every stand-in demands, and Question the sample
// turn's text. No error may repeat either.
const (
	Key      = "key-7f3a9c-private"
	Question = "Where is parcel 4711?"
)

// Env returns an environment that adds the header X-Tenant.
func Env(t *testing.T) agents.Env {
	client := httpcall.NewClient()
	t.Cleanup(client.CloseIdleConnections)
	return agents.Env{HTTP: client, Header: http.Header{"X-Tenant": {"acme"}}}
}

// Said returns a message by Ada the party, Olga the operator, or the agent.
func Said(role channels.Role, text string) agents.Message {
	names := map[channels.Role]string{channels.RoleParty: "Ada", channels.RoleOperator: "Olga"}
	return agents.Message{
		Seq:    1,
		Kind:   "message",
		Text:   text,
		Author: channels.Author{Role: role, ID: strings.ToLower(names[role]), Name: names[role]},
	}
}

// Turn returns a turn in which Ada says each of texts.
func Turn(texts ...string) agents.Turn {
	turn := agents.Turn{ID: "turn_1", Epoch: 1, Conversation: agents.Conversation{
		ID: "conv_1", Channel: "site", Kind: "widget", Title: "Late parcel",
		Party: channels.Party{ID: "ada", Name: "Ada"}, Handoff: agents.Handoff{State: "agent"},
	}}
	for _, text := range texts {
		turn.Messages = append(turn.Messages, Said(channels.RoleParty, text))
	}
	return turn
}

// Outcome is what a call should come to: texts and a handoff, or a failure that holds Fails.
type Outcome struct {
	Texts     []string
	Handoff   bool
	Fails     string
	Permanent bool
}

// Says is the outcome of a plain answer.
func Says(texts ...string) Outcome { return Outcome{Texts: texts} }

// Expect makes one call and checks what came of it.
func Expect(t *testing.T, caller agents.Caller, turn agents.Turn, want Outcome) (agents.Reply, agents.Failure) {
	t.Helper()
	answer, err := caller.Call(t.Context(), turn)
	if err != nil {
		failure, ok := errors.AsType[*agents.Failure](err)
		if !ok {
			failure = agents.Fail("%v", err)
		}
		if want.Fails == "" || !strings.Contains(failure.Reason, want.Fails) || failure.Permanent != want.Permanent {
			t.Fatalf("failed with %+v, want %+v", *failure, want)
		}
		if strings.Contains(err.Error(), Key) || strings.Contains(err.Error(), "4711?") {
			t.Fatalf("the error holds a secret or message text: %v", err)
		}
		return agents.Reply{}, *failure
	}
	var texts []string
	for _, m := range answer.Reply.Messages {
		texts = append(texts, m.Text)
	}
	if handoff := answer.Reply.Handoff != nil; want.Fails != "" || !slices.Equal(texts, want.Texts) ||
		handoff != want.Handoff {
		t.Fatalf("said %.300q with handoff %v, want %+v", texts, handoff, want)
	}
	if err := answer.Reply.Check(); err != nil {
		t.Fatal(err)
	}
	return answer.Reply, agents.Failure{}
}

// Call is a request that a stand-in received.
type Call struct {
	*http.Request
	// JSON is the body, or a form's fields. Files are the form's, as "field name type content".
	JSON  gjson.Result
	Files []string
}

// Handler answers a call.
type Handler func(http.ResponseWriter, Call)

// Server is a stand-in that remembers its calls.
type Server struct {
	URL   string
	mu    sync.Mutex
	calls []Call
}

// Serve starts a stand-in that takes posts of JSON, and forms.
func Serve(t *testing.T, handle Handler) *Server {
	s := &Server{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, files := readForm(r)
		if body == nil && r.Header.Get("Content-Type") == "application/json" {
			body, _ = io.ReadAll(r.Body)
		}
		if r.Method != http.MethodPost || !json.Valid(body) {
			http.Error(w, "post JSON", http.StatusBadRequest)
			return
		}
		call := Call{r, gjson.ParseBytes(body), files}
		s.mu.Lock()
		s.calls = append(s.calls, call)
		s.mu.Unlock()
		handle(w, call)
	}))
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// Calls returns the calls so far.
func (s *Server) Calls() []Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.calls)
}

// Respond answers with a fixed status and body.
func Respond(status int, body string) Handler {
	return func(w http.ResponseWriter, _ Call) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

// Events answers with server-sent events.
func Events(data ...string) Handler {
	return func(w http.ResponseWriter, _ Call) {
		w.Header().Set("Content-Type", "text/event-stream")
		for _, event := range data {
			fmt.Fprintf(w, "data: %s\n\n", event)
			_ = http.NewResponseController(w).Flush()
		}
	}
}

// Quote returns text as a JSON string.
func Quote(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}
