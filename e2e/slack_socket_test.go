package e2e

import (
	"fmt"
	"strings"
	"testing"

	"chatgateway/internal/testkit/apptest"
	"chatgateway/internal/testkit/standin/slacktest"
)

// slackLine is how a stand-in's events and presses reach the channel "it": by its hook, or by Socket Mode.
type slackLine struct {
	*slacktest.Server
	socket bool
}

func (l slackLine) keys() string {
	if l.socket {
		return fmt.Sprintf(`token: %s, app_token: %s, api_url: %q`, slacktest.Token, slacktest.AppToken, l.URL)
	}
	return slackKeys(l.Server)
}

// deliver returns once the body is acknowledged, with a way to send it again.
func (l slackLine) deliver(g *apptest.Gateway, body []byte) func() {
	if l.socket {
		return l.Sockets.Deliver(body)
	}
	return deliver(g, l.Sign(body), body)
}

func TestSocketModeReconnectsAndARevokedAppTokenShowsInHealth(t *testing.T) {
	s := slackLine{slacktest.New(t), true}
	r := startPulled(t, "kind: slack, "+s.keys())
	r.Await("/v1/channels", "items.0.connection.up", "true")
	r.Get("/v1/channels").Has("items.0.takes_hook", "false")
	s.Sockets.Drop()
	s.deliver(r.Gateway, slacktest.Event(s.Stamp(slacktest.Message{Channel: "DADA", User: "UADA", Text: "Hello"})))
	r.nextTurn().Has("messages.#.text", `["Hello"]`)

	s.Sockets.Revoke()
	r.Await("/v1/inbox", "items.0.kind", "channel_down")
	health := r.Get("/v1/channels").Has("items.0.health", "down")
	if detail := health.Text("items.0.connection.detail"); !strings.Contains(detail, "app_token with token_revoked") {
		t.Errorf("the connection says %q", detail)
	}
	for _, secret := range []string{slacktest.AppToken, slacktest.TicketPrefix} {
		if strings.Contains(r.Log()+health.Raw, secret) {
			t.Errorf("%s is in the log or the API", secret)
		}
	}
}
