package agents_test

import (
	"errors"
	"strings"
	"testing"

	standard "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"chatgateway/channels"
	"chatgateway/internal/agents"
	. "chatgateway/internal/testkit/agentstest"
)

const secret = "whsec_MDEyMzQ1Njc4OWFiY2RlZjAxMjM0NTY3"

func webhook(t *testing.T, server *Server) agents.Caller {
	t.Helper()
	caller, err := agents.NewWebhook(
		agents.WebhookSettings{URL: channels.Secret(server.URL + "/" + Key), Secret: secret},
		Env(t),
	)
	if err != nil {
		t.Fatal(err)
	}
	return caller
}

func TestWebhookSignsEachAttemptUnderItsOwnID(t *testing.T) {
	server, turn := Serve(t, Respond(200, `{"messages": [{"text": "Hi"}]}`)), Turn(Question)
	for turn.Epoch = 1; turn.Epoch <= 2; turn.Epoch++ {
		Expect(t, webhook(t, server), turn, Says("Hi"))
	}
	verifier, _ := standard.NewWebhook(secret)
	calls := server.Calls()
	for _, call := range calls {
		if err := verifier.Verify([]byte(call.JSON.Raw), call.Header); err != nil || call.Header.Get("X-Tenant") != "acme" {
			t.Errorf("%v with headers %v", err, call.Header)
		}
	}
	if calls[0].Header.Get("Webhook-Id") == calls[1].Header.Get("Webhook-Id") {
		t.Error("two attempts share an id")
	}
}

func TestWebhookAnswers(t *testing.T) {
	for name, c := range map[string]struct {
		answer Handler
		want   Outcome
	}{
		"silence":    {Respond(204, ""), Outcome{}},
		"no body":    {Respond(200, ""), Outcome{Fails: "no body"}},
		"HTML":       {Respond(200, "<html>"), Outcome{Fails: "HTML"}},
		"other JSON": {Respond(200, `{"output": "`+Question+`"}`), Outcome{Fails: "not a reply"}},
		"huge":       {Respond(200, strings.Repeat(" ", agents.MaxReplyBody+1)), Outcome{Fails: "over 16777216 bytes"}},
		"redirect":   {Respond(302, ""), Outcome{Fails: "final address"}},
		"error":      {Respond(500, Question), Outcome{Fails: "500"}},
	} {
		t.Run(name, func(t *testing.T) { Expect(t, webhook(t, Serve(t, c.answer)), Turn(Question), c.want) })
	}
	if answer, err := webhook(
		t,
		Serve(t, Respond(202, "")),
	).Call(t.Context(), Turn(Question)); err != nil ||
		!answer.Later {
		t.Errorf("202 gave %+v, %v", answer, err)
	}
}

func TestWebhookRefusesAMalformedSecret(t *testing.T) {
	_, err := agents.NewWebhook(agents.WebhookSettings{URL: "http://agent.example", Secret: "not base64!"}, Env(t))
	if fault, ok := errors.AsType[*channels.SettingError](err); !ok || fault.Key != "secret" {
		t.Errorf("got %v", err)
	}
}
