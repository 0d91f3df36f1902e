package slack

import (
	"fmt"
	"testing"
	"time"

	"chatgateway/channels"
	"chatgateway/handoff"
	"chatgateway/internal/agents"
	"chatgateway/internal/lib/httpcall"
	"chatgateway/internal/lib/payload"
	"chatgateway/internal/listeners"
	"chatgateway/internal/operator/desk"
	"chatgateway/internal/testkit/coretest"
	"chatgateway/internal/testkit/dbtest"
	"chatgateway/internal/testkit/standin/slacktest"
)

// rig is an adapter between the real core and the stand-in. Its tests run each round of catching up themselves.
type rig struct {
	*coretest.Core
	t       *testing.T
	slack   *slacktest.Server
	adapter *adapter
	watch   []string
}

func newRig(t *testing.T, watch ...string) *rig {
	r := &rig{Core: coretest.New(t, dbtest.SQLite(t), nil), t: t, slack: slacktest.New(t), watch: watch}
	r.restart()
	return r
}

func (r *rig) restart() {
	a, err := New(
		Settings{Secrets: []channels.Secret{slacktest.Secret}, Token: slacktest.Token, APIURL: r.slack.URL, Watch: r.watch},
		channels.Env{HTTP: httpcall.NewClient(), Operators: map[string]channels.Operator{"ULEAD": {ID: "lead"}}},
	)
	r.Check(err)
	r.adapter = a.(*adapter)
	r.Sender = a
	r.Restart()
	runner := listeners.Runner{Ledger: r.Ledger, Gate: r.Gate, Channel: coretest.Channel}
	r.adapter.SetHost(runner.Host())
}

func (r *rig) change(conversation string, action handoff.Action) {
	r.t.Helper()
	_, err := r.Desk.Change(r.t.Context(), r.Owner, conversation, action, desk.HandoffRequest{})
	r.Check(err)
}

func (r *rig) tryRound(now time.Time) ([]string, error) {
	return r.adapter.catchUp(r.t.Context(), r.adapter.host, r.adapter.ask, now)
}

func (r *rig) round() []string {
	r.t.Helper()
	remarks, err := r.tryRound(time.Now())
	r.Check(err)
	return remarks
}

// write puts a message on Slack, whose event is lost unless it is delivered.
func (r *rig) write(room, thread, user, text string) slacktest.Message {
	return r.slack.Write(slacktest.Message{Channel: room, Thread: thread, User: user, Text: text})
}

func (r *rig) deliver(m slacktest.Message) channels.Receipt { return r.deliverBody(slacktest.Event(m)) }

func (r *rig) deliverBody(body []byte) channels.Receipt {
	in, err := r.adapter.Receive(r.t.Context(), channels.Request{Header: r.slack.Sign(body), Body: body, At: time.Now()})
	r.Check(err)
	receipt, err := r.Admit(in.Event)
	in.Respond(receipt, err)
	return receipt
}

// wantTurns takes the waiting turns, and compares their messages.
func (r *rig) wantTurns(want ...string) {
	r.t.Helper()
	got := map[string]int{}
	for _, turn := range r.Claim(100) {
		var texts []string
		for _, m := range turn.Messages {
			texts = append(texts, m.Text)
		}
		got[payload.Join("+", texts...)]++
		_, err := r.Lease(turn).Reply(r.t.Context(), agents.Reply{})
		r.Check(err)
	}
	wanted := map[string]int{}
	for _, texts := range want {
		wanted[texts]++
	}
	if fmt.Sprint(got) != fmt.Sprint(wanted) {
		r.t.Errorf("the agent is asked %v, want %v", got, wanted)
	}
}
