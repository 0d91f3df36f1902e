package agents_test

import (
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"

	"chatgateway/internal/agents"
	"chatgateway/internal/agents/a2a"
	"chatgateway/internal/agents/agui"
	"chatgateway/internal/agents/dify"
	"chatgateway/internal/agents/flowise"
	"chatgateway/internal/agents/n8n"
	"chatgateway/internal/agents/openai"
	"chatgateway/internal/testkit/agentstest"
)

// canned answers every request without a network.
type canned struct {
	status int
	body   string
}

func (c canned) RoundTrip(*http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: c.status, Body: io.NopCloser(strings.NewReader(c.body))}, nil
}

func FuzzAServiceGivesASoundReplyOrAFailureWithoutItsKey(f *testing.F) {
	const address, key = "http://127.0.0.1/api/v1/prediction/flow", "planted_key"
	for _, body := range []string{
		"data: " + agentstest.Content("Hi [[handoff]]") + "\n\ndata: " + agentstest.Finish("stop"),
		`{"choices": [{"message": {"content": [{"type": "text", "text": "a"}], ` +
			`"tool_calls": [{"function": {"name": "f", "arguments": "{}"}}]}}]}`,
		"data: {\"event\": \"message\", \"answer\": \"a\", \"conversation_id\": \"c\"}\ndata: {\"event\": \"message_end\"}",
		`{"type": "begin"}{"type": "item", "content": "{\"output\": \"a\"}"}{"type": "end"}`,
		`{"text": "a"}`, `{"event": "error", "error": {"code": "` + key + `", "message": "` + key + `"}}`,
	} {
		f.Add(body, uint8(0))
		f.Add(body, uint8(1))
	}
	f.Fuzz(func(t *testing.T, body string, status uint8) {
		statuses := []int{200, 400, 401, 404, 429, 500}
		env := agents.Env{
			HTTP:   &http.Client{Transport: canned{statuses[int(status)%len(statuses)], body}},
			Header: http.Header{},
		}
		check := func(caller agents.Caller, err error) {
			if err != nil {
				t.Fatal(err)
			}
			answer, err := caller.Call(t.Context(), agentstest.Turn("Hello"))
			if failure, ok := errors.AsType[*agents.Failure](
				err,
			); ok && failure.Reason != "" &&
				!strings.Contains(failure.Reason, key) {
				return
			}
			if err != nil || answer.Reply.Check() != nil {
				t.Fatalf("%T gave %+v, %v", caller, answer, err)
			}
		}
		check(openai.New(openai.Settings{URL: address, Model: "m", APIKey: key}, env))
		check(a2a.New(a2a.Settings{URL: address, APIKey: key}, env))
		check(agui.New(agui.Settings{URL: address, APIKey: key}, env))
		check(dify.New(dify.Settings{URL: address, APIKey: key}, env))
		check(flowise.New(flowise.Settings{URL: address, APIKey: key}, env))
		check(n8n.New(n8n.Settings{URL: address, Username: "u", Password: key}, env))
	})
}
