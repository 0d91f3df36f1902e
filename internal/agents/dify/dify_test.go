package dify_test

import (
	"context"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"chatgateway/channels"
	"chatgateway/internal/agents"
	"chatgateway/internal/agents/dify"
	. "chatgateway/internal/testkit/agentstest"
)

func connectWith(t *testing.T, s dify.Settings, env agents.Env) agents.Caller {
	t.Helper()
	caller, err := dify.New(s, env)
	if err != nil {
		t.Fatal(err)
	}
	return caller
}

func connect(t *testing.T, url string) agents.Caller {
	return connectWith(
		t,
		dify.Settings{URL: channels.Secret(url), APIKey: Key, Inputs: map[string]string{"tone": "dry"}},
		Env(t),
	)
}

func event(kind, answer string) string {
	return `{"event": "` + kind + `", "task_id": "t1", "conversation_id": "c1", "answer": ` + Quote(answer) + `}`
}

func TestAnswers(t *testing.T) {
	start, end := event("message", "Your parcel"), event("message_end", "")
	flow, paused := event("workflow_started", ""), `{"event": "workflow_paused", "data": {"status": "paused"}}`
	for name, c := range map[string]struct {
		answer Handler
		want   Outcome
	}{
		"an agent app": {
			Events(`{"event": "agent_thought", "thought": "hm"}`, event("agent_message", "H"), event("agent_message", "i"), end),
			Says("Hi"),
		},
		"a new agent app": {
			Events(event("agent_message", "Let me look. H"), event("agent_message", "i"), event("message", "Hi"), end),
			Says("Hi"),
		},
		"an empty closing": {Events(event("agent_message", "Hi"), event("message", ""), end), Says("Hi")},
		"moderated, then closed": {
			Events(event("agent_message", "x"), event("message_replace", "No."), event("message", "x"), end), Says("No."),
		},
		"paused": {
			Events(flow, event("message", "Wait."), paused), Outcome{Texts: []string{"Wait."}, Handoff: true},
		},
		"paused in silence": {
			Events(flow, `{"event": "human_input_required", "data": {}}`, paused), Outcome{Handoff: true},
		},
		"paused after the end": {Events(flow, end, paused), Outcome{Handoff: true}},
		"finished after the end": {
			Events(flow, start, end, `{"event": "workflow_finished", "data": {"status": "succeeded"}}`), Says("Your parcel"),
		},
		"failed after the end": {
			Events(flow, start, end, `{"event": "workflow_finished", "data": {"status": "failed"}}`),
			Outcome{Fails: "ended as failed"},
		},
		"moderated": {Events(start, event("message_replace", "No comment."), end), Says("No comment.")},
		"marker": {
			Events(event("message", "Wait. [[handoff]]"), end), Outcome{Texts: []string{"Wait."}, Handoff: true},
		},
		"blocking": {
			Respond(200, `{"event": "message", "mode": "chat", "answer": "Hi", "metadata": {}}`), Says("Hi"),
		},
		"empty":     {Events(end), Outcome{Fails: "empty answer"}},
		"broke off": {Events(start), Outcome{Fails: "broke off"}},
		"chatflow failed": {
			Events(start, `{"event": "workflow_finished", "data": {"status": "failed"}}`, end),
			Outcome{Fails: "ended as failed"},
		},
		"error event": {
			Events(start, `{"event": "error", "code": "completion_request_error", "message": "`+Question+`"}`),
			Outcome{Fails: "its model failed"},
		},
		"no quota": {
			Respond(400, `{"code": "provider_quota_exceeded"}`), Outcome{Fails: "quota", Permanent: true},
		},
		"required variable": {
			Respond(400, `{"code": "invalid_param", "message": "plan is required in input form"}`),
			Outcome{Fails: "under inputs", Permanent: true},
		},
	} {
		t.Run(name, func(t *testing.T) { Expect(t, connect(t, Serve(t, c.answer).URL), Turn(Question), c.want) })
	}
}

func TestBadAnswers(t *testing.T) { BadAnswers(t, connect) }

func TestConversationIsKept(t *testing.T) {
	server, turn := Dify(t), Turn(Question)
	caller := connect(t, server.URL+"/v1")
	first, _ := Expect(t, caller, turn, Says("dify-1 message 1"))
	turn.State, turn.History = *first.State, []agents.Message{
		Said(channels.RoleParty, "Hello"),
		Said(channels.RoleAgent, "Hi"),
	}
	Expect(t, caller, turn, Says("dify-1 message 2"))
	for path, want := range map[string]string{
		"query": Question, "user": "site:ada", "inputs.channel": "site", "inputs.title": "Late parcel",
		"inputs.party_name": "Ada", "inputs.tone": "dry",
	} {
		if got := server.Calls()[1].JSON.Get(path).Str; got != want {
			t.Errorf("%s is %q, want %q", path, got, want)
		}
	}
}

func TestForgottenConversationStartsAgainWithARecap(t *testing.T) {
	server, turn := Dify(t), Turn(Question)
	turn.State, turn.History = "deleted", []agents.Message{
		Said(channels.RoleParty, "I ordered a lamp"),
		Said(channels.RoleAgent, "Hi"),
	}
	reply, _ := Expect(t, connect(t, server.URL), turn, Says("dify-1 message 1"))
	if query := server.Calls()[1].JSON.Get(
		"query",
	).Str; *reply.State != "dify-1" ||
		!strings.Contains(query, "I ordered a lamp") {
		t.Errorf("state %q after the query %q", *reply.State, query)
	}
}

func TestWrongSettingsFailAtOnce(t *testing.T) {
	url, turn := Dify(t).URL, Turn(Question)
	turn.State = "dify-1"
	Expect(t, connect(t, url+"/app"), turn, Outcome{Fails: "url must be", Permanent: true})
	Expect(
		t,
		connectWith(t, dify.Settings{URL: channels.Secret(url), APIKey: "wrong"}, Env(t)),
		turn,
		Outcome{Fails: "api_key", Permanent: true},
	)
}

// cancelling is a transport that cancels the call once the first bytes of its answer are read.
type cancelling struct {
	http.RoundTripper
	cancel func()
}

type cancellingBody struct {
	io.ReadCloser
	cancel func()
}

func (c cancelling) RoundTrip(r *http.Request) (*http.Response, error) {
	resp, err := c.RoundTripper.RoundTrip(r)
	if err == nil {
		resp.Body = cancellingBody{resp.Body, c.cancel}
	}
	return resp, err
}

func (b cancellingBody) Read(p []byte) (int, error) {
	defer b.cancel()
	return b.ReadCloser.Read(p)
}

func TestCancelledCallStopsItsTask(t *testing.T) {
	server := Serve(t, func(w http.ResponseWriter, c Call) {
		if c.URL.Path == "/v1/chat-messages" {
			Events(event("message", "Your"))(w, c)
			<-c.Context().Done()
		}
	})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	env := Env(t)
	env.HTTP = &http.Client{Transport: cancelling{env.HTTP.Transport, cancel}}
	_, err := connectWith(t, dify.Settings{URL: channels.Secret(server.URL), APIKey: Key}, env).Call(ctx, Turn(Question))
	calls := server.Calls()
	if last := calls[len(calls)-1]; err == nil || last.URL.Path != "/v1/chat-messages/t1/stop" ||
		last.JSON.Get("user").Str != "site:ada" {
		t.Errorf("got %v, and last called %s with %s", err, last.URL.Path, last.JSON.Raw)
	}
}

func TestInnerWorkings(t *testing.T) {
	InnerWorkings(t, func(t *testing.T, text string) agents.Caller {
		return connect(t, Serve(t, Events(event("message", text), event("message_end", ""))).URL)
	})
}

func TestASignedInUsersFactsAreInputs(t *testing.T) {
	server := Dify(t)
	Expect(t, connect(t, server.URL), SignedIn(), Says("dify-1 message 1"))
	inputs := server.Calls()[0].JSON.Get("inputs")
	if inputs.Get("party_email").Str != "ada@example.com" || !strings.Contains(inputs.Get("metadata").Str, `"plan"`) {
		t.Errorf("the inputs are %s", inputs.Raw)
	}
}

func TestFilesAreUploadedForTheSameUserAndTheAnswerIsPreviewed(t *testing.T) {
	server, turn := Dify(t), WithFiles()
	previewed, shown := Previewed()
	turn.Gateway.Show = previewed.Gateway.Show
	Expect(t, connect(t, server.URL), turn, Says("dify-1 message 1"))
	const want = `[{"type":"image","transfer_method":"local_file","upload_file_id":"site:ada/screen.png"},` +
		`{"type":"document","transfer_method":"local_file","upload_file_id":"site:ada/order.txt"}]`
	calls := server.Calls()
	if got := calls[2].JSON.Get("files").Raw; got != want || calls[0].Files[0] != "file screen.png image/png "+PNG {
		t.Errorf("the message names %s, after %q", got, calls[0].Files)
	}
	if !slices.Equal(*shown, []string{"dify-1", "dify-1 message 1"}) {
		t.Errorf("it showed %q", *shown)
	}
}

func TestAnAppThatTakesNoFilesIsAskedWithoutThem(t *testing.T) {
	server := Serve(t, func(w http.ResponseWriter, c Call) {
		switch {
		case c.Files != nil:
			Respond(201, `{"id": "f"}`)(w, c)
		case c.JSON.Get("files").Exists():
			Respond(400, `{"code": "invalid_param", "message": "File validation failed"}`)(w, c)
		default:
			Events(event("message", "Hi"), event("message_end", ""))(w, c)
		}
	})
	Expect(t, connect(t, server.URL), WithFiles(), Says("Hi"))
}
