package e2e

import (
	"flag"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"chatgateway/internal/testkit/apptest"
)

func TestSlowFlakyAndAbsentAgents(t *testing.T) {
	script := func(c *apptest.Call) {
		if c.Text("conversation.key") == "flaky" && c.Text("attempt") != "3" {
			c.Respond(http.StatusServiceUnavailable, "")
		} else if c.Text("conversation.key") == "flaky" {
			c.Reply("third time")
		}
	}
	withRig(t, setup{agent: script, agentKeys: "timeout: 1500ms, retry_base: 10ms,"}, func(t *testing.T, r *rig) {
		r.post("slow", "Hello")
		slow := r.agent.Next()
		r.claimed(slow.Answer).do("renew", `{"lease": "5m"}`).Expect(200)
		flaky, absent := r.open("flaky", "Hello"), r.open("absent", "Hello")

		r.party.Next().Has("conversation", "flaky", "text", "third time")
		r.Get(flaky+"/turns").Has("items.#", "1", "items.0.attempts", "3")
		reason := r.Await(absent, "handoff.state", "requested").Text("handoff.reason")
		if !strings.Contains(reason, "attempt 3 of 3") || !strings.Contains(reason, "lease ran out") {
			t.Errorf("the reason is %q", reason)
		}
		r.Get("/v1/turns?state=dead").
			Has("items.#", "1", "items.0.attempts", "3", "items.0.reclaims", "3", "items.0.stranded", "true")

		slow.Reply("at last") // three of its first leases later
		r.party.Next().Has("conversation", "slow", "text", "at last")
	})
}

func TestBadAnswersFailTheAttemptWithAReason(t *testing.T) {
	withRig(t, setup{agentKeys: "max_attempts: 1,"}, func(t *testing.T, r *rig) {
		for want, answer := range map[string]struct {
			status int
			body   string
		}{
			"HTML": {200, "<html>Sign in</html>"}, "over 16777216 bytes": {200, strings.Repeat("x", 17<<20)},
			"not valid JSON": {200, `{"messages": [`}, `unknown field "output"`: {200, `{"output": "Hi"}`},
			"redirects are not followed": {302, ""}, "no body": {200, ""},
			`unknown field "text"`: {200, `{"text": "Hi", "done": true}`},
		} {
			path := r.open(want, "Hello")
			r.agent.Next().Respond(answer.status, answer.body)
			got := r.Await(path, "handoff.state", "requested").Has("unanswered", "1").Text("handoff.reason")
			if !strings.Contains(got, want) {
				t.Errorf("the reason %q lacks %q", got, want)
			}
		}
	})
}

func TestAStaleHolderChangesNothingButMayRepeatItself(t *testing.T) {
	withRig(t, setup{pull: true, agentKeys: "retry_base: 1ms, max_attempts: 5,"}, func(t *testing.T, r *rig) {
		path := r.open("t-1", "Hello")
		expired := r.claim(`{"lease": "20ms"}`)
		released := r.nextTurn()
		released.Has("attempt", "2", "epoch", "2", "id", expired.Text("id"))
		released.do("release", "").Expect(200)
		failed := r.nextTurn()
		failed.Has("attempt", "2", "epoch", "3").Expect(200)
		failed.do("fail", `{"error": "out of memory"}`).Expect(200)
		last := r.nextTurn()

		for _, stale := range []claimedTurn{expired, released, failed} {
			stale.do("reply", apptest.Messages("stale")).Expect(409, "lease_lost")
			stale.do("renew", "").Expect(409, "lease_lost")
		}
		expired.do("release", "").Expect(409, "lease_lost")
		released.do("release", "").Expect(200)
		failed.do("fail", "").Expect(200)
		r.Post("/v1/turns/"+last.Text("id")+"/reply", "{}").Expect(401, "unauthorized")

		until := last.do("renew", `{"lease": "10m"}`).Expect(200).Text("expires_at")
		last.do("renew", `{"lease": "1s"}`).Has("expires_at", until)
		last.say("Hi").Has("messages.0.decision", "deliver")
		last.say("Hi").Has("messages.0.decision", "deliver")
		last.do("reply", apptest.Messages("And more")).Expect(409, "lease_lost")
		r.Get(path+"/entries").Has("items.#.text", `["Hello","Hi"]`)
		r.Get(path+"/turns").
			Has("items.0.history.#.ending", `["expired","released","failed","finished"]`, "items.0.last_error", "out of memory")
	})
}

func TestADeadTurnLetsLaterOnesGoOnAndCanBeRetried(t *testing.T) {
	withRig(t, setup{pull: true, agentKeys: "max_attempts: 1,"}, func(t *testing.T, r *rig) {
		path := r.open("t-1", "poison")
		dead := r.nextTurn()
		r.post("t-1", "later")
		dead.do("fail", `{"error": "cannot parse"}`).Expect(200)
		later := r.nextTurn()
		later.Has(messageList, `["later"]`, "history.0.text", "poison", "conversation.handoff.state", "requested")
		later.say("ok")

		retry := "/v1/turns/" + dead.Text("id") + "/retry"
		r.Post(retry, "").Expect(200).Has("state", "queued")
		r.Post(retry, "").Expect(409, "not_retryable")
		again := r.nextTurn()
		again.Has(messageList, `["poison"]`).Expect(200)
		again.do("fail", "").Expect(200)
		r.Post(path+"/takeover", "").Expect(200)
		r.Post(retry, "").Expect(409, "not_retryable")
		if got := r.alerts("turn_dead"); got != 1 {
			t.Errorf("two dead turns made %d alerts, want them folded into 1", got)
		}
	})
}

func TestATurnThatHasSpokenIsNeverRetriedByItself(t *testing.T) {
	withRig(t, setup{pull: true}, func(t *testing.T, r *rig) {
		path := r.open("t-1", "Hello")
		turn := r.nextTurn()
		turn.do("reply", `{"messages": [{"text": "One moment"}], "done": false}`).Expect(200)
		turn.do("fail", "").Expect(200)
		r.Get(path+"/turns").Has("items.#.state", `["dead"]`)
		r.Get(path).Has("handoff.state", "requested")
	})
}

func TestATurnThatNobodyTakesDiesAtItsTTL(t *testing.T) {
	withRig(t, setup{pull: true, agentKeys: "turn_ttl: 100ms,"}, func(t *testing.T, r *rig) {
		got := r.Await(r.open("t-1", "Hello"), "handoff.state", "requested").Has("unanswered", "1").Text("handoff.reason")
		if !strings.Contains(got, "turn_ttl") {
			t.Errorf("the reason is %q", got)
		}
	})
}

func TestAMessageDuringATurnMakesTheNext(t *testing.T) {
	withRig(t, setup{pull: true, channelKeys: "messages_per_turn: 2,"}, func(t *testing.T, r *rig) {
		r.post("t-1", "A")
		first := r.nextTurn()
		for _, text := range []string{"B", "C", "D"} {
			r.post("t-1", text)
		}
		r.expectNoTurn()
		first.say("a")
		second := r.nextTurn()
		second.Has(messageList, `["B","C"]`, "history.#.text", `["A","a"]`)
		second.say()
		r.nextTurn().Has(messageList, `["D"]`)
	})
}

func TestARetrysDueTimeAndABurstSurviveARestart(t *testing.T) {
	withRig(t, setup{
		pull: true, agentKeys: "retry_base: 1m,", channelKeys: "debounce: 1h, messages_per_turn: 2,",
	}, func(t *testing.T, r *rig) {
		path := r.open("t-1", "hi")
		r.Restart()
		r.expectNoTurn()
		r.post("t-1", "quick question")
		turn := r.nextTurn()
		turn.Has(messageList, `["hi","quick question"]`)
		turn.do("fail", "").Expect(200)
		due := r.Get(path + "/turns").Text("items.0.due_at")
		r.Restart()
		r.Get(path+"/turns").Has("items.0.due_at", due, "items.0.state", "queued")
	})
}

func TestShutdownReleasesACallWithoutSpendingAnAttempt(t *testing.T) {
	withRig(t, setup{agentKeys: "max_attempts: 1,"}, func(t *testing.T, r *rig) {
		r.post("t-1", "Hello")
		r.agent.Next()
		r.Restart()
		again := r.agent.Next()
		again.Has("attempt", "1", "epoch", "2")
		again.Reply("Hi")
		r.party.Next().Has("text", "Hi")
	})
}

func TestConcurrencyIsBoundedAndFairAcrossChannels(t *testing.T) {
	quiet := `  quiet: {kind: webhook, agent: bot, secrets: ["${SECRET}"]}`
	withRig(t, setup{agentKeys: "concurrency: 1,", more: quiet}, func(t *testing.T, r *rig) {
		for i := range 10 {
			r.post(fmt.Sprint("busy-", i), "Hello")
		}
		r.Say("quiet", "q", "q", "Hello").Expect(202)
		var order []string
		for range 11 {
			call := r.agent.Next()
			r.Get("/v1/turns?state=running").Has("items.#", "1")
			order = append(order, call.Text("conversation.channel"))
			call.Reply()
		}
		if at := slices.Index(order, "quiet"); at > 2 {
			t.Errorf("the quiet channel waited behind the busy one: %v", order)
		}
	})
}

var turnCount = flag.Int("turns", 500, "how many turns twenty workers share")

func TestTwentyWorkersAnswerEachTurnOnceAndInOrder(t *testing.T) {
	const rounds = 20
	conversations := *turnCount / rounds
	withRig(t, setup{pull: true, channelKeys: noLimits + "messages_per_turn: 1,"}, func(t *testing.T, r *rig) {
		var all sync.WaitGroup
		for lane := range 25 {
			all.Go(func() {
				for round := range rounds {
					for c := lane; c < conversations; c += 25 {
						r.sayUntilTaken("app", fmt.Sprint(c, "/", round), fmt.Sprint(c), fmt.Sprint(round)).
							Has("status", "accepted")
					}
				}
			})
		}
		var done atomic.Int64
		for range 20 {
			all.Go(func() {
				for int(done.Load()) < conversations*rounds && !t.Failed() {
					got := r.As(apptest.WorkerToken).Post("/v1/agent/claim", `{"max": 3, "wait": "200ms"}`).Expect(200)
					for _, turn := range got.Get("items").Array() {
						got.Result = turn
						r.claimed(got).say(turn.Get("messages.0.text").String())
						done.Add(1)
					}
				}
			})
		}
		all.Wait()
		answered := map[string]int{}
		for range conversations * rounds {
			call := r.party.Next()
			key := call.Text("conversation")
			call.Has("text", fmt.Sprint(answered[key]))
			answered[key]++
		}
		r.Await("/v1/channels", "items.0.unsent", "0").Has("items.0.waiting", "0")
		if len(r.party.Calls) > 0 || int(done.Load()) != conversations*rounds {
			t.Errorf("%d turns, and %d replies too many", done.Load(), len(r.party.Calls))
		}
	})
}
