package turns_test

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"chatgateway/channels"
	"chatgateway/handoff"
	"chatgateway/internal/agents"
	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/operator/desk"
	"chatgateway/internal/testkit/coretest"
	"chatgateway/internal/testkit/dbtest"
	"chatgateway/internal/turns"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the model test's first seed")
	seeds     = flag.Uint64("seeds", 3, "how many seeds the model test runs")
)

func TestMain(m *testing.M) { dbtest.Main(m) }

const (
	modelLease    = time.Minute
	modelAttempts = 2
)

// thread is what the contract says of one conversation, kept without the product's code.
type thread struct {
	id, state  string
	version    int64
	closed     bool
	unanswered map[string]bool
	// era counts takeovers and closes. Agent text may go out only in the era that it was written in.
	era  int
	turn *modelTurn
	// spoken are the turns whose messages would be unanswered again if nothing of theirs went out.
	spoken []*modelTurn
}

type modelTurn struct {
	id       string
	messages []string
	captured int64
	spent    int
	spoke    bool
	heard    bool
	holder   *modelHolder
}

type modelHolder struct {
	agents.Turn
	thread  *thread
	turn    *modelTurn
	expires time.Time
	fenced  bool
	// ended is the call that ended it, which may be repeated.
	ended string
}

type unsentText struct {
	thread *thread
	turn   *modelTurn
	era    int
}

type model struct {
	*coretest.Core
	rand    *rand.Rand
	threads []*thread
	holders []*modelHolder
	events  []channels.Event
	unsent  map[string]unsentText
	texts   int
	flaky   bool
	seen    map[string]int
}

func TestRandomHistoriesKeepTheFourPromises(t *testing.T) {
	t.Parallel()
	steps := 1200
	if testing.Short() {
		steps = 600
	}
	eachSeed(t, func(t *testing.T, database string, seed uint64) { runModel(t, database, seed, steps) })
}

func runModel(t *testing.T, database string, seed uint64, steps int) {
	m := &model{rand: rand.New(rand.NewPCG(seed, 0)), unsent: map[string]unsentText{}, seen: map[string]int{}, flaky: true}
	m.Core = coretest.New(t, database, func(c *coretest.Core) {
		c.Policy.Limits, c.Policy.TurnTTL, c.Policy.MessagesPerTurn = channels.Limits{}, 1000*time.Hour, 3
		c.Settings.Timeout, c.Settings.MaxAttempts, c.Sender = modelLease, modelAttempts, coretest.Platform{Take: m.receive}
	})
	for range 3 {
		m.threads = append(m.threads, &thread{state: "agent", unanswered: map[string]bool{}})
	}
	actions := []func(){
		m.say,
		m.say,
		m.say,
		m.repeat,
		m.claim,
		m.claim,
		m.claim,
		m.reply,
		m.reply,
		m.renew,
		m.giveUp,
		m.wait,
		m.operate,
		m.operate,
		m.Flush,
	}
	for range steps {
		if m.rand.IntN(150) == 0 {
			m.Restart()
		}
		actions[m.rand.IntN(len(actions))]()
		m.compare()
	}
	t.Logf("seed %d: %v", seed, m.seen)
	for _, outcome := range []string{"deliver", "suppress", "lease_lost", "dead", "expired", "withdrawn"} {
		if m.seen[outcome] == 0 && !testing.Short() {
			t.Errorf("the history never reached %q, so it proves too little", outcome)
		}
	}

	// Promise 4: whatever was decided for delivery, and not withdrawn, goes out.
	m.flaky = false
	m.pass(10 * time.Minute)
	m.Flush()
	if len(m.unsent) > 0 {
		t.Errorf("never sent: %v", slices.Collect(maps.Keys(m.unsent)))
	}
	// Promises 1 and 2: each acknowledged event is one entry.
	if got := m.Count(`entries WHERE role = 'party'`); got != len(m.events) {
		t.Errorf("%d entries for %d events", got, len(m.events))
	}
}

func (m *model) text() string { m.texts++; return fmt.Sprint("text-", m.texts) }

func (m *model) say() {
	i, text := m.rand.IntN(len(m.threads)), m.text()
	th, ev := m.threads[i], coretest.Message(text, fmt.Sprint(i), text)
	receipt, err := m.Admit(ev)
	m.Check(err)
	if receipt.Duplicate || (receipt.Status == channels.Held) != (th.state == "person") {
		m.T.Fatalf("under %s the receipt is %+v", th.state, receipt)
	}
	m.events, th.id, th.closed, th.unanswered[text] = append(m.events, ev), receipt.ConversationID, false, true
}

func (m *model) repeat() {
	if len(m.events) > 0 {
		if receipt, err := m.Admit(m.events[m.rand.IntN(len(m.events))]); err != nil || !receipt.Duplicate {
			m.T.Fatalf("a repeat gave %+v, %v", receipt, err)
		}
	}
}

func (m *model) claim() {
	for _, turn := range m.Claim(1 + m.rand.IntN(2)) {
		th := m.threads[slices.IndexFunc(m.threads, func(th *thread) bool { return th.id == turn.Conversation.ID })]
		var texts []string
		for _, message := range turn.Messages {
			if texts = append(texts, message.Text); !th.unanswered[message.Text] {
				m.T.Fatalf("%s is answered, yet in %s", message.Text, turn.ID)
			}
		}
		if th.turn == nil {
			th.turn = &modelTurn{id: turn.ID, messages: texts, captured: th.version}
		}
		th.turn.spent++
		if t := th.turn; th.state == "person" || t.holder != nil || t.id != turn.ID || !slices.Equal(t.messages, texts) ||
			t.spent != turn.Attempt {
			m.T.Fatalf("under %s with %+v live, this started: %+v", th.state, t, turn)
		}
		th.turn.holder = &modelHolder{Turn: turn, thread: th, turn: th.turn, expires: m.Now().Add(modelLease)}
		m.holders = append(m.holders, th.turn.holder)
	}
}

// pick returns one of the latest holders, live or not.
func (m *model) pick() (*modelHolder, bool) {
	if len(m.holders) == 0 {
		return nil, false
	}
	h := m.holders[len(m.holders)-1-m.rand.IntN(min(3, len(m.holders)))]
	return h, h.turn.holder == h
}

func (m *model) expect(what string, got, want error) {
	m.T.Helper()
	if !errors.Is(got, want) {
		m.T.Fatalf("%s gave %v, want %v", what, got, want)
	}
}

func (m *model) reply() {
	h, holds := m.pick()
	if h == nil {
		return
	}
	th, text, done := h.thread, m.text(), m.rand.IntN(5) > 0
	reply := agents.Reply{Messages: []agents.ReplyMessage{agents.Says(text)}, Done: &done}
	if m.rand.IntN(6) == 0 {
		reply.Handoff = &agents.HandoffRequest{}
	}
	said, err := m.Lease(h.Turn).Reply(m.T.Context(), reply)
	if !holds && !h.fenced {
		m.seen["lease_lost"]++
		m.expect("a stale reply", err, turns.ErrLeaseLost)
		return
	}
	m.Check(err)
	m.seen[string(said[0].Decision)]++
	if (said[0].Decision == handoff.Deliver) != holds {
		m.T.Fatalf("the decision is %s though holds is %v", said[0].Decision, holds)
	}
	if !holds {
		return
	}
	m.unsent[text] = unsentText{th, h.turn, th.era}
	if !h.turn.spoke {
		h.turn.spoke, th.spoken = true, append(th.spoken, h.turn)
	}
	for _, message := range h.turn.messages {
		delete(th.unanswered, message)
	}
	if reply.Handoff != nil {
		th.request()
	}
	if done {
		th.turn, h.turn.holder = nil, nil
	}
}

func (m *model) renew() {
	h, holds := m.pick()
	if h == nil {
		return
	}
	switch _, err := m.Lease(h.Turn).Renew(m.T.Context(), 0); {
	case holds:
		m.Check(err)
		h.expires = m.Now().Add(modelLease)
	case h.fenced:
		m.expect("a fenced renewal", err, turns.ErrCancelled)
	default:
		m.expect("a stale renewal", err, turns.ErrLeaseLost)
	}
}

func (m *model) giveUp() {
	h, holds := m.pick()
	if h == nil {
		return
	}
	call := "release"
	var err error
	if m.rand.IntN(3) == 0 {
		err = m.Lease(h.Turn).Release(m.T.Context())
	} else {
		call, err = "fail", m.Lease(h.Turn).Fail(m.T.Context(), "no")
	}
	if !holds && !h.fenced && h.ended != call {
		m.expect("a stale "+call, err, turns.ErrLeaseLost)
		return
	}
	if m.Check(err); holds {
		m.endAttempt(h, call)
	}
}

func (m *model) endAttempt(h *modelHolder, how string) {
	t := h.turn
	if h.ended, t.holder = how, nil; how == "release" {
		t.spent--
	}
	if t.spoke || t.spent >= modelAttempts {
		m.seen["dead"]++
		h.thread.turn = nil
		h.thread.request()
	}
}

func (m *model) wait() { m.pass(time.Duration(m.rand.IntN(90)) * time.Second) }

func (m *model) pass(d time.Duration) {
	m.Advance(d)
	for _, th := range m.threads {
		if th.turn != nil && th.turn.holder != nil && !m.Now().Before(th.turn.holder.expires) {
			m.seen["expired"]++
			m.endAttempt(th.turn.holder, "expiry")
		}
	}
}

func (th *thread) request() {
	if th.state == "agent" {
		th.state, th.closed = "requested", false
		th.version++
	}
}

func (m *model) operate() {
	th := m.threads[m.rand.IntN(len(m.threads))]
	if th.id == "" {
		return
	}
	back := map[string]handoff.Action{
		"agent": handoff.Takeover, "requested": handoff.Dismiss, "person": handoff.Handback,
	}[th.state]
	action := []handoff.Action{back, back, back, handoff.Close, "reply"}[m.rand.IntN(5)]
	var err error
	if action == "reply" {
		text := m.text()
		_, _, err = m.Desk.Write(m.T.Context(), m.Owner, th.id, ledger.Message{Written: ledger.Text(text)})
		m.unsent[text] = unsentText{thread: th}
	} else {
		_, err = m.Desk.Change(m.T.Context(), m.Owner, th.id, action, desk.HandoffRequest{})
	}
	m.Check(err)

	takes := action == handoff.Takeover || action == "reply"
	if (takes && th.state != "person") || (!takes && !th.closed) {
		th.version++
		if th.state, th.closed = "agent", action == handoff.Close; takes {
			th.state = "person"
		}
		if th.turn != nil && th.turn.holder != nil {
			th.turn.holder.fenced, th.turn.holder = true, nil
		}
		if th.turn = nil; takes || th.closed {
			m.withdraw(th)
		}
	}
	if action == "reply" || action == handoff.Close {
		clear(th.unanswered)
	}
}

func (m *model) withdraw(th *thread) {
	th.era++
	maps.DeleteFunc(m.unsent, func(_ string, u unsentText) bool { return u.thread == th && u.turn != nil })
	for _, t := range th.spoken {
		for i := 0; !t.heard && i < len(t.messages); i++ {
			m.seen["withdrawn"]++
			th.unanswered[t.messages[i]] = true
		}
	}
	th.spoken = nil
}

// receive is the platform. It holds promise 3, and that nothing goes out twice.
func (m *model) receive(p channels.Part) error {
	u, expected := m.unsent[p.Text]
	if !expected || (u.turn != nil && u.era != u.thread.era) {
		m.T.Errorf("%s by the %s was sent again, or after a takeover", p.Text, p.Author.Role)
		return nil
	}
	if m.flaky && m.rand.IntN(4) == 0 {
		return channels.Fail(channels.Temporary, "busy")
	}
	if delete(m.unsent, p.Text); u.turn != nil {
		u.turn.heard = true
	}
	return nil
}

// compare holds the product to the model, and to promise 4.
func (m *model) compare() {
	var waiting int64
	for _, th := range m.threads {
		if th.id == "" {
			continue
		}
		got := m.Conversation(th.id)
		if string(got.Handoff.State) != th.state || got.Handoff.Version != th.version || got.Closed != th.closed ||
			got.Unanswered != int64(len(th.unanswered)) {
			m.T.Fatalf("the product has %+v, the model %+v", got, th)
		}
		live := m.Count(
			fmt.Sprintf(
				`turns WHERE conversation_id = %d AND state IN ('queued', 'running')`,
				stored.ParseID[stored.ConversationID](th.id),
			),
		)
		if stranded := th.state == "agent" && len(th.unanswered) > 0 && live == 0; stranded || live > 1 {
			m.T.Fatalf("%d live turns in %+v", live, th)
		}
		waiting += got.Unanswered
	}
	if m.Count(fmt.Sprintf(coretest.WaitingCounts+` WHERE waiting <> %d`, waiting)) > 0 {
		m.T.Fatalf("the channel's count is not %d", waiting)
	}
}
