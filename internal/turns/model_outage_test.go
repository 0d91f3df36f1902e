package turns_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"
	"time"

	"chatgateway/channels"
	"chatgateway/handoff"
	"chatgateway/internal/agents"
	"chatgateway/internal/auth"
	"chatgateway/internal/operator/desk"
	"chatgateway/internal/testkit/coretest"
	"chatgateway/internal/testkit/dbtest"
)

// outageThread is what the outside has seen of one conversation.
type outageThread struct {
	id string
	// open are the messages that have had neither an answer nor a person's reply or close.
	open map[string]bool
	// era counts takeovers and closes.
	era  int
	held bool
	// touched says that a person, the configuration or three relapses gave it a reason to stay with people.
	touched bool
	// relapses counts the calls that failed though the agent had worked since its last, at lastCall successes.
	relapses, lastCall int
}

// outageModel is an agent, a platform, operators and an owner, who all act at random.
type outageModel struct {
	*coretest.Core
	rand     *rand.Rand
	threads  []*outageThread
	threadOf map[string]*outageThread
	// writtenIn holds the era in which the agent began each reply.
	writtenIn                 map[string]int
	agentFault, platformFault error
	calm                      bool
	seen                      map[string]int
}

func TestRandomOutagesAndConfigurationsLeaveNoWork(t *testing.T) {
	t.Parallel()
	eachSeed(t, func(t *testing.T, database string, seed uint64) {
		m := &outageModel{
			rand: rand.New(rand.NewPCG(seed, 1)), threadOf: map[string]*outageThread{},
			writtenIn: map[string]int{}, seen: map[string]int{},
		}
		m.Core = coretest.New(t, database, func(c *coretest.Core) {
			c.Policy.Limits, c.Policy.MessagesPerTurn, c.Settings.MaxAttempts = channels.Limits{}, 3, 2
			c.Policy.WhileRequested = []string{"answer", "silent"}[seed%2]
			c.Caller, c.Sender = m, coretest.Platform{Take: m.receive}
		})
		for range 3 {
			m.storm(100)
			m.calmDown()
		}
		t.Logf("seed %d: %v", seed, m.seen)
		if m.seen["stalled"] == 0 || m.seen["answered"] == 0 {
			t.Error("no turn stalled, or none was answered, so the history proves too little")
		}
	})
}

// eachSeed gives PostgreSQL every third seed, since a history takes several times as long there.
func eachSeed(t *testing.T, test func(t *testing.T, database string, seed uint64)) {
	count := *seeds
	if testing.Short() {
		count = 1
	}
	for i := range count {
		seed := *firstSeed + i
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			if i%3 == 0 {
				dbtest.Each(t, func(t *testing.T, database string) { test(t, database, seed) })
			} else {
				test(t, dbtest.SQLite(t), seed)
			}
		})
	}
}

func (m *outageModel) storm(steps int) {
	m.calm = false
	actions := []func(){
		m.say, m.say, m.say, m.say, m.Flush, m.Flush, m.Flush, m.wait, m.wait, m.wait,
		m.operate, m.changeAgent, m.changePlatform, m.reconfigure,
	}
	for range steps {
		actions[m.rand.IntN(len(actions))]()
	}
}

func (m *outageModel) say() {
	i := max(0, len(m.threads)-m.rand.IntN(5))
	text := fmt.Sprint("m", len(m.threadOf))
	receipt, err := m.Admit(coretest.Message(text, fmt.Sprint(i), text))
	if m.Policy.Suspended && err != nil {
		return
	}
	m.Check(err)
	if i == len(m.threads) {
		m.threads = append(m.threads, &outageThread{id: receipt.ConversationID, open: map[string]bool{}})
	}
	th := m.threads[i]
	th.open[text], m.threadOf[text] = true, th
	th.touched = th.touched || m.Policy.Agent == ""
}

func (m *outageModel) wait() {
	m.Advance([]time.Duration{time.Second, 20 * time.Second, 20 * time.Second, 20 * time.Minute}[m.rand.IntN(4)])
	m.Flush()
	m.seen["stalled"] += m.Count(`stalled_turns`)
}

func (m *outageModel) changeAgent() {
	unavailable := &agents.Failure{Reason: "unavailable", Status: http.StatusServiceUnavailable}
	m.agentFault = []error{nil, errRefused, unavailable}[m.rand.IntN(3)]
}

func (m *outageModel) changePlatform() { m.platformFault = []error{nil, errRefused}[m.rand.IntN(2)] }

func (m *outageModel) reconfigure() {
	m.Policy.Suspended, m.Policy.Agent = false, coretest.Agent
	switch m.rand.IntN(6) {
	case 0:
		m.Policy.Suspended = true
	case 1:
		m.Policy.Agent = ""
		for _, th := range m.threads {
			th.touched = th.touched || len(th.open) > 0
		}
	case 2:
		m.Owner = &auth.Operator{ID: m.Owner.ID + "+", Roles: m.Owner.Roles}
		m.Policy.Operators = []string{m.Owner.ID}
		for _, th := range m.threads {
			th.held = false
		}
	case 3:
		m.Policy.RemindAfter = time.Duration(m.rand.IntN(3)) * time.Minute
	}
	m.Restart()
}

func (m *outageModel) operate() {
	if len(m.threads) > 0 {
		m.operateOn(m.threads[max(0, len(m.threads)-1-m.rand.IntN(5))])
	}
}

func (m *outageModel) operateOn(th *outageThread) {
	action := handoff.Takeover
	if th.held {
		action = []handoff.Action{handoff.Handback, handoff.Handback, handoff.Close}[m.rand.IntN(3)]
	}
	_, err := m.Desk.Change(m.T.Context(), m.Owner, th.id, action, desk.HandoffRequest{})
	m.Check(err)
	th.held = action == handoff.Takeover
	th.touched = th.held || m.Policy.Agent == ""
	if action != handoff.Handback {
		th.era++
	}
	if action == handoff.Close {
		clear(th.open)
	}
}

// Call is the agent. Now and then a person takes over while it thinks.
func (m *outageModel) Call(_ context.Context, turn agents.Turn) (agents.Answer, error) {
	var texts []string
	for _, message := range turn.Messages {
		texts = append(texts, message.Text)
	}
	th, reply := m.threadOf[texts[0]], fmt.Sprint(len(m.writtenIn), " ", strings.Join(texts, " "))
	m.writtenIn[reply] = th.era
	if m.Policy.Suspended {
		m.T.Errorf("the agent was called for %q on a suspended channel", texts)
	}
	if !m.calm && !th.held && m.rand.IntN(20) == 0 {
		m.operateOn(th)
	}
	if m.agentFault == nil {
		m.seen["successes"]++
		th.relapses = 0
	} else if th.lastCall < m.seen["successes"] {
		th.relapses++
	}
	th.lastCall, th.touched = m.seen["successes"], th.touched || th.relapses >= 3
	return agents.Answer{Reply: agents.Reply{Messages: []agents.ReplyMessage{agents.Says(reply)}}}, m.agentFault
}

// receive is the platform. Answers must come once, in order, and never over a person.
func (m *outageModel) receive(p channels.Part) error {
	texts := strings.Fields(p.Text)[1:]
	th := m.threadOf[texts[0]]
	if th.held || th.era != m.writtenIn[p.Text] {
		m.T.Errorf("the answer to %q was sent after a takeover", texts)
	}
	if m.platformFault != nil {
		return m.platformFault
	}
	for _, text := range texts {
		if !th.open[text] {
			m.T.Errorf("%s was answered again, or after a close", text)
		}
		delete(th.open, text)
		m.seen["answered"]++
	}
	for waiting := range th.open {
		if !th.touched && serial(waiting) < serial(texts[0]) {
			m.T.Errorf("%s was answered before %s", texts[0], waiting)
		}
	}
	return nil
}

func serial(text string) (n int) {
	_, _ = fmt.Sscanf(text, "m%d", &n)
	return n
}

// calmDown ends every fault and then only waits. Nobody lends a hand.
func (m *outageModel) calmDown() {
	m.calm, m.agentFault, m.platformFault = true, nil, nil
	m.Policy.Suspended, m.Policy.Agent = false, coretest.Agent
	m.Restart()
	for range 12 {
		m.Advance(time.Minute)
		m.Flush()
	}
	for _, left := range []string{
		`turns WHERE state IN ('queued', 'running')`, `stalled_turns`, `deliveries WHERE state IN ('pending', 'sending')`,
	} {
		if n := m.Count(left); n > 0 {
			m.T.Fatalf("%d are left in %s", n, left)
		}
	}
	for _, th := range m.threads {
		got := m.Conversation(th.id)
		withPeople := got.Handoff.State != handoff.Agent
		switch {
		case got.Unanswered != int64(len(th.open)):
			m.T.Fatalf("%v are unanswered in %+v", th.open, got)
		case len(th.open) > 0 && !withPeople, (got.Handoff.State == handoff.Person) != th.held:
			m.T.Fatalf("nobody has %v: %+v", th.open, got)
		case withPeople && !th.touched:
			m.T.Fatalf("a failure that is over still asks for a person: %+v", got)
		}
	}
}
