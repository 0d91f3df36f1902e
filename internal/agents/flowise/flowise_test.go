package flowise_test

import (
	"net/http"
	"strings"
	"testing"

	"chatgateway/channels"
	"chatgateway/internal/agents"
	"chatgateway/internal/agents/flowise"
	. "chatgateway/internal/testkit/agentstest"
)

func connectAs(t *testing.T, url string, key channels.Secret) agents.Caller {
	t.Helper()
	caller, err := flowise.New(flowise.Settings{URL: channels.Secret(url), APIKey: key}, Env(t))
	if err != nil {
		t.Fatal(err)
	}
	return caller
}

func connect(t *testing.T, server string) agents.Caller { return connectAs(t, server+FlowisePath, Key) }

func TestAnswers(t *testing.T) {
	for body, want := range map[string]Outcome{
		`{"text": "<think>hm</think>Hi", "chatId": "conv_1"}`: Says("Hi"),
		`{"text": "Wait. [[handoff]]"}`:                       {Texts: []string{"Wait."}, Handoff: true},
		`{"text": ""}`:                                        {Fails: "empty answer"},
		`{"json": {"a": 1}}`:                                  {Fails: "structured output"},
	} {
		Expect(t, connect(t, Flowise(t, Respond(200, body)).URL), Turn(Question), want)
	}
}

func TestBadAnswers(t *testing.T) { BadAnswers(t, connect) }

func TestRequest(t *testing.T) {
	server := Flowise(t, Respond(200, `{"text": "Hi"}`))
	Expect(t, connect(t, server.URL), Turn("One", "Two"), Says("Hi"))
	for path, want := range map[string]string{
		"chatId": "conv_1", "question": "One\n\nTwo",
		"overrideConfig.vars.channel": "site", "overrideConfig.vars.title": "Late parcel",
		"overrideConfig.vars.party_name": "Ada",
	} {
		if got := server.Calls()[0].JSON.Get(path).Str; got != want {
			t.Errorf("%s is %q, want %q", path, got, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	url := Flowise(t, Respond(500, `{"message": "Error: predictionsServices.buildChatflow - model not found"}`)).URL
	Expect(t, connectAs(t, url+FlowisePath, "wrong"), Turn(Question), Outcome{Fails: "api_key", Permanent: true})
	Expect(
		t,
		connectAs(t, url+"/api/v1/prediction/0000", Key),
		Turn(Question),
		Outcome{Fails: "no such flow", Permanent: true},
	)
	Expect(t, connect(t, url), Turn(Question), Outcome{Fails: "its own log"})
}

func TestURLWithoutFlowIsRefused(t *testing.T) {
	for _, url := range []channels.Secret{"http://flowise.example/", "http://flowise.example/api/v1/prediction/"} {
		if _, err := flowise.New(
			flowise.Settings{URL: url},
			Env(t),
		); err == nil ||
			!strings.Contains(err.Error(), "names no flow") {
			t.Errorf("got %v", err)
		}
	}
}

func TestInnerWorkings(t *testing.T) {
	InnerWorkings(t, func(t *testing.T, text string) agents.Caller {
		return connect(t, Flowise(t, Respond(200, `{"text": `+Quote(text)+`}`)).URL)
	})
}

func TestAFlowThatWaitsForApprovalRequestsAPerson(t *testing.T) {
	const body = `{"text": "Refund it?", "action": {"elements": [{"type": "agentflowv2-approve-button"}]}}`
	want := Outcome{Texts: []string{"Refund it?"}, Handoff: true}
	Expect(t, connect(t, Flowise(t, Respond(200, body)).URL), Turn(Question), want)
}

func TestAPictureGoesAsDataAndADocumentAsItsText(t *testing.T) {
	server := Flowise(t, func(w http.ResponseWriter, c Call) {
		if c.JSON.Get("uploads").Exists() {
			Respond(500, `{"message": "Error: predictionsServices.buildChatflow - Invalid file type"}`)(w, c)
		} else {
			Respond(200, `{"text": "Hi"}`)(w, c)
		}
	})
	Expect(t, connect(t, server.URL), WithFiles(), Says("Hi"))
	const want = `[{"type":"file","name":"screen.png","mime":"image/png",` +
		`"data":"data:image/png;base64,iVBORw0KGgpwaWN0dXJl"},` +
		`{"type":"file:full","name":"order.txt","mime":"text/plain","data":"Read: files order.txt text/plain Order 7"}]`
	if got := server.Calls()[1].JSON.Get("uploads").Raw; got != want {
		t.Errorf("got %s", got)
	}
}
