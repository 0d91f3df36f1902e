package agents_test

import (
	"errors"
	"io"
	"net/http"
	"regexp"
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

// canned answers every request without a network. An A2A task that is asked for again has failed.
type canned struct {
	status     int
	body, card string
}

func (c canned) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.Method == http.MethodGet {
		c.status, c.body = http.StatusOK, c.card
	} else if sent, _ := io.ReadAll(r.Body); regexp.MustCompile(`"(tasks/get|GetTask)"`).Match(sent) {
		c.body = `{"result": {"id": "t", "status": {"state": "failed"}}}`
	}
	return &http.Response{StatusCode: c.status, Body: io.NopCloser(strings.NewReader(c.body))}, nil
}

func FuzzAServiceGivesASoundReplyOrAFailureWithoutItsKey(f *testing.F) {
	const address, key = "http://127.0.0.1/api/v1/prediction/flow", "planted_key"
	const olderCard = `{"url": "/", "capabilities": {"streaming": true}}`
	const card = `{"supportedInterfaces": [{"url": "/", "protocolBinding": "JSONRPC", "protocolVersion": "1.0"}]}`
	for _, body := range []string{
		"data: " + agentstest.Content("Hi [[handoff]]") + "\n\ndata: " + agentstest.Finish("stop"),
		`{"choices": [{"message": {"content": [{"type": "text", "text": "a"}], ` +
			`"tool_calls": [{"function": {"name": "f", "arguments": "{}"}}]}}]}`,
		"data: {\"event\": \"message\", \"answer\": \"a\", \"conversation_id\": \"c\"}\ndata: {\"event\": \"message_end\"}",
		`{"type": "begin"}{"type": "item", "content": "{\"output\": \"a\"}"}{"type": "end"}`,
		`{"text": "a"}`, `{"event": "error", "error": {"code": "` + key + `", "message": "` + key + `"}}`,
		`{"result": {"message": {"parts": [{"text": "a"}, {"raw": "YQ==", "filename": "a.txt"}, {"data": {"a": 1}}]}}}`,
		`data: {"result": {"taskId": "t", "append": true, "artifact": {"artifactId": "a", "parts": [{"text": "a"}]}}}` +
			"\n\n" + `data: {"result": {"taskId": "t", "status": {"state": "input-required"}}}`,
		`{"type": "TEXT_MESSAGE_CHUNK", "messageId": "m", "delta": "a"}{"type": "TOOL_CALL_CHUNK", "toolCallId": "c", ` +
			`"toolCallName": "offer_choices", "delta": "{\"choices\": [\"a\"]}"}{"type": "RUN_FINISHED"}`,
		`{"type": "RUN_FINISHED", "outcome": {"type": "interrupt", "interrupts": [{"id": "i", "message": "Sure?", ` +
			`"responseSchema": {"type": "object", "properties": {"approved": {"type": "boolean"}}}}]}}`,
	} {
		f.Add(body, olderCard, uint8(0))
		f.Add(body, card, uint8(0))
		f.Add(body, card, uint8(1))
	}
	f.Fuzz(func(t *testing.T, body, card string, status uint8) {
		statuses := []int{200, 400, 401, 404, 429, 500}
		env := agents.Env{
			HTTP:   &http.Client{Transport: canned{statuses[int(status)%len(statuses)], body, card}},
			Header: http.Header{},
		}
		check := func(caller agents.Caller, err error) {
			if err != nil {
				t.Fatal(err)
			}
			answer, err := caller.Call(t.Context(), agentstest.Turn("Hello"))
			failure, failed := errors.AsType[*agents.Failure](err)
			if failed && failure.Reason != "" && !strings.Contains(failure.Reason, key) {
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
