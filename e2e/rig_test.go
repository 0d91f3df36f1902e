package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"chatgateway/internal/testkit/apptest"
	"chatgateway/internal/testkit/dbtest"
)

// rig is a gateway with one webhook channel, "app", between an agent and a receiver of replies.
type rig struct {
	*apptest.Gateway
	agent, party *apptest.Peer
	events       int
}

// setup varies a rig. Keys are YAML flow entries, each followed by a comma.
type setup struct {
	agentKeys, channelKeys, more string
	pull                         bool
	agent, party                 func(*apptest.Call)
}

const noLimits = `limits: {events_per_minute: 0, new_conversations_per_hour: 0, messages_per_party_per_day: 0,
  agent_turns_per_day: 0, agent_turns_per_conversation_per_hour: 0},`

func newRig(t *testing.T, database string, s setup) *rig {
	t.Helper()
	if s.party == nil {
		s.party = apptest.Accept
	}
	r := &rig{agent: apptest.NewPeer(t, s.agent), party: apptest.NewPeer(t, s.party)}
	agent := fmt.Sprintf(`kind: webhook, url: %q, secret: "${SECRET}"`, r.agent.URL)
	if s.pull {
		agent = `kind: pull, token: "${WORKER_TOKEN}"`
	}
	r.Gateway = apptest.StartOn(t, database, fmt.Sprintf(`
agents:
  bot: {%s %s}
channels:
  app: {%s kind: webhook, agent: bot, secrets: ["${SECRET}"], reply_url: %q}
%s`, s.agentKeys, agent, s.channelKeys, r.party.URL, s.more))
	return r
}

// withRig runs a test on both engines.
func withRig(t *testing.T, s setup, test func(*testing.T, *rig)) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, database string) { test(t, newRig(t, database, s)) })
}

// post sends a new message and returns its receipt.
func (r *rig) post(key, text string) apptest.Answer {
	r.T.Helper()
	r.events++
	return r.Say("app", fmt.Sprint("event-", r.events), key, text).Expect(http.StatusAccepted)
}

// untilTaken sends again after a 503, as a platform does, since a busy machine sheds a burst.
func untilTaken(t testing.TB, send func() apptest.Answer) (answer apptest.Answer) {
	t.Helper()
	apptest.Until(t, "the gateway has room for the event", func() bool {
		answer = send()
		return answer.Status != http.StatusServiceUnavailable
	})
	return answer
}

func (r *rig) sayUntilTaken(channel, id, key, text string) apptest.Answer {
	r.T.Helper()
	return untilTaken(r.T, func() apptest.Answer { return r.Say(channel, id, key, text) })
}

// open sends a new message and returns its conversation's path.
func (r *rig) open(key, text string) string {
	r.T.Helper()
	return apptest.Conversation(r.post(key, text))
}

// claim takes one turn as the pull agent.
func (r *rig) claim(body string) claimedTurn {
	r.T.Helper()
	got := r.As(apptest.WorkerToken).Post("/v1/agent/claim", body).Expect(http.StatusOK).Has("items.#", "1")
	got.Result = got.Get("items.0")
	return r.claimed(got)
}

func (r *rig) nextTurn() claimedTurn { r.T.Helper(); return r.claim(`{"wait": "30s"}`) }

func (r *rig) expectNoTurn() {
	r.T.Helper()
	r.As(apptest.WorkerToken).Post("/v1/agent/claim", `{"wait": "0s"}`).Expect(http.StatusOK).Has("items.#", "0")
}

// claimedTurn is a turn with the means to call its routes.
type claimedTurn struct {
	apptest.Answer
	client *apptest.Client
}

func (r *rig) claimed(turn apptest.Answer) claimedTurn {
	return claimedTurn{turn, r.As(turn.Text("token"))}
}

func (h claimedTurn) do(action, body string) apptest.Answer {
	h.client.T.Helper()
	return h.client.Post("/v1/turns/"+h.Text("id")+"/"+action, body)
}

func (h claimedTurn) say(texts ...string) apptest.Answer {
	h.client.T.Helper()
	return h.do("reply", apptest.Messages(texts...)).Expect(http.StatusOK)
}

func (r *rig) alerts(kind string) int {
	return len(r.Get("/v1/inbox").Get(`items.#(kind=="` + kind + `")#`).Array())
}

const (
	agentEntry  = `items.#(author.role=="agent")`
	messageList = "messages.#.text"
)

// thinking takes the next turn and leaves it open. The result answers it, and returns the fence's decision.
func thinking(g *apptest.Gateway, agent *apptest.Peer) (reply func(text string) string) {
	g.T.Helper()
	turn := agent.Next()
	turn.Respond(http.StatusAccepted, "")
	return func(text string) string {
		g.T.Helper()
		return g.As(turn.Text("token")).Post("/v1/turns/"+turn.Text("id")+"/reply", apptest.Messages(text)).Expect(200).
			Text("messages.0.decision")
	}
}
