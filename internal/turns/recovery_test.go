package turns_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"chatgateway/channels"
	"chatgateway/handoff"
	"chatgateway/internal/agents"
	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/alerts"
	"chatgateway/internal/operator/desk"
	"chatgateway/internal/record/views"
	"chatgateway/internal/testkit/coretest"
	"chatgateway/internal/testkit/dbtest"
)

var errRefused = channels.Fail(channels.Temporary, "cannot connect")

// world is a core between an agent that echoes and a platform, either of which may fail.
type world struct {
	*coretest.Core
	agentFails    func(text string) error
	platformFails error
	calls, sends  int
	arrived       []string
}

func (w *world) Call(_ context.Context, turn agents.Turn) (agents.Answer, error) {
	w.calls++
	var texts []string
	for _, m := range turn.Messages {
		texts = append(texts, m.Text)
	}
	text := strings.Join(texts, "+")
	if w.agentFails != nil {
		if err := w.agentFails(text); err != nil {
			return agents.Answer{}, err
		}
	}
	return agents.Answer{Reply: agents.Reply{Messages: []agents.ReplyMessage{agents.Says(text)}}}, nil
}

func (w *world) take(p channels.Part) error {
	if w.sends++; w.platformFails == nil {
		w.arrived = append(w.arrived, p.Text)
	}
	return w.platformFails
}

func always(err error) func(string) error { return func(string) error { return err } }

func inWorld(t *testing.T, adjust func(*coretest.Core), test func(*testing.T, *world)) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, database string) {
		w := &world{}
		w.Core = coretest.New(t, database, func(c *coretest.Core) {
			c.Caller, c.Sender = w, coretest.Platform{Take: w.take}
			if adjust != nil {
				adjust(c)
			}
		})
		test(t, w)
	})
}

// live lets time pass in steps, with all the work that falls due.
func (w *world) live(d time.Duration) {
	step := max(time.Second, d/40)
	for w.Flush(); d > 0; d -= step {
		w.Advance(step)
		w.Flush()
	}
}

// sayEach opens n conversations, a moment apart, and returns their texts.
func (w *world) sayEach(n int) (texts []string) {
	for i := range n {
		texts = append(texts, fmt.Sprint("question ", i))
		w.Say(fmt.Sprint("party ", i), texts[i])
		w.Skip(time.Millisecond)
	}
	return texts
}

func (w *world) expectCount(from string, want int) {
	w.T.Helper()
	if got := w.Count(from); got != want {
		w.T.Fatalf("%d in %s, want %d", got, from, want)
	}
}

func (w *world) expectArrived(want ...string) {
	w.T.Helper()
	if !slices.Equal(w.arrived, want) {
		w.T.Fatalf("these arrived: %q, want %q", w.arrived, want)
	}
}

func (w *world) expectHealth(channel, agent string, causes ...string) {
	w.T.Helper()
	channelList, err := w.Health.Channels(w.T.Context(), w.Owner)
	w.Check(err)
	agentList, err := w.Health.Agents(w.T.Context(), w.Owner)
	w.Check(err)
	var got []string
	for _, problem := range channelList[0].Problems {
		got = append(got, problem.Cause)
	}
	if channelList[0].Health != channel || agentList[0].Health != agent || !slices.Equal(got, causes) {
		w.T.Fatalf("got %+v and %+v, want %s for %q, and %s", channelList, agentList, channel, causes, agent)
	}
}

func (w *world) expectAllMended() {
	w.T.Helper()
	w.expectCount(`conversations WHERE queue <> 'agent'`, 0)
	w.expectCount(`inbox WHERE read_at = 0`, 0)
	w.expectCount(`alerts WHERE ended_at = 0`, 0)
	w.expectHealth("ok", "ok")
}

func (w *world) operate(id string, action handoff.Action) {
	w.T.Helper()
	_, err := w.Desk.Change(w.T.Context(), w.Owner, id, action, desk.HandoffRequest{})
	w.Check(err)
}

func TestAnAgentsOutageHealsByItself(t *testing.T) {
	for name, failure := range map[string]error{
		"no connection": errRefused,
		"503":           &agents.Failure{Reason: "unavailable", Status: http.StatusServiceUnavailable},
		"500 for all":   &agents.Failure{Reason: "broken", Status: http.StatusInternalServerError},
	} {
		t.Run(name, func(t *testing.T) {
			adjust := func(c *coretest.Core) {
				c.Settings.Concurrency, c.Policy.WhileRequested, c.Policy.RemindAfter = 4, "silent", 30*time.Second
			}
			inWorld(t, adjust, func(t *testing.T, w *world) {
				w.agentFails = always(failure)
				questions := w.sayEach(20)
				w.live(80 * time.Second)
				w.expectCount(`conversations WHERE queue = 'requested'`, 20)
				w.expectHealth("degraded", "down", "agent")
				if w.calls > 35 {
					t.Errorf("the agent was called %d times", w.calls)
				}

				w.Restart()
				w.agentFails = nil
				w.live(20 * time.Second)
				w.expectArrived(questions...)
				w.expectAllMended()
				w.expectCount(`turns`, 20)
			})
		})
	}
}

func TestMessagesOfAnOutageAreAnsweredInOrder(t *testing.T) {
	inWorld(t, func(c *coretest.Core) { c.Policy.MessagesPerTurn = 2 }, func(_ *testing.T, w *world) {
		w.agentFails = always(errRefused)
		for _, text := range []string{"a", "b", "c"} {
			w.Say("ada", text)
			w.live(30 * time.Second)
		}
		w.agentFails = nil
		w.Say("ada", "d") // before any probe
		w.live(15 * time.Second)
		w.expectArrived("a+b", "c+d")
		w.expectAllMended()
	})
}

func TestRecoveryLeavesAloneWhatPeopleHaveTouched(t *testing.T) {
	inWorld(t, func(c *coretest.Core) { c.Settings.MaxAttempts = 1 }, func(t *testing.T, w *world) {
		w.agentFails = always(errRefused)
		ids := map[string]string{}
		for _, key := range []string{"held", "answered", "closed", "asked", "forgotten"} {
			ids[key] = w.Say(key, key).ConversationID
		}
		w.live(3 * time.Second)
		w.operate(ids["held"], handoff.Takeover)
		w.operate(ids["closed"], handoff.Close)
		_, _, err := w.Desk.Write(t.Context(), w.Owner, ids["answered"], ledger.Message{Written: ledger.Text("by hand")})
		w.Check(err)
		w.operate(ids["answered"], handoff.Handback)
		_, err = w.Admit(
			channels.Event{Action: channels.Ask, Thread: channels.Thread{Key: "asked"}, Party: channels.Party{ID: "asked"}},
		)
		w.Check(err)
		w.Check(w.Gate.Forget(t.Context(), coretest.Channel, ids["forgotten"]))

		w.agentFails = nil
		w.live(10 * time.Second)
		w.expectArrived("by hand", "asked")
		w.expectCount(`stalled_turns`, 0)
		if got := w.Conversation(ids["asked"]).Handoff.State; got != handoff.Requested {
			t.Errorf("the party's own request ended: %s", got)
		}
	})
}

func TestOnlyWhatIsYoungAndUnreachedIsRevived(t *testing.T) {
	for name, tc := range map[string]struct {
		within  time.Duration
		failure error
	}{
		"too old":          {time.Minute, errRefused},
		"switched off":     {0, errRefused},
		"a refusal":        {time.Hour, &agents.Failure{Reason: "no", Permanent: true, Status: http.StatusBadRequest}},
		"a 500 of its own": {time.Hour, &agents.Failure{Reason: "broken", Status: http.StatusInternalServerError}},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(c *coretest.Core) { c.Policy.RecoverWithin = tc.within }, func(t *testing.T, w *world) {
				w.agentFails = always(tc.failure)
				w.Say("ada", "old")
				w.live(2 * time.Minute)
				w.agentFails = nil
				w.Say("bob", "new")
				w.live(10 * time.Second)
				w.expectArrived("new")

				ids, err := w.Views.StrandedTurns(t.Context(), w.Owner, views.WorkFilter{})
				w.Check(err)
				_, err = w.Desk.RetryTurn(t.Context(), w.Owner, ids[0])
				w.Check(err)
				w.Flush()
				w.expectArrived("new", "old")
				w.expectAllMended()
			})
		})
	}
}

func TestAMessageThatTakesTheAgentDownHoldsUpNoOtherAndIsLeftInTheEnd(t *testing.T) {
	inWorld(t, func(c *coretest.Core) { c.Settings.MaxAttempts = 1 }, func(_ *testing.T, w *world) {
		w.agentFails = always(errRefused)
		w.Say("mallory", "poison")
		w.Skip(time.Second)
		questions := w.sayEach(3)
		w.live(5 * time.Second)
		w.agentFails = func(text string) error { return map[string]error{"poison": errRefused}[text] }
		w.live(5 * time.Minute)
		slices.Sort(w.arrived)
		w.expectArrived(questions...)

		for range 3 {
			w.Say("bob", "more")
			w.live(3 * time.Second)
		}
		w.expectCount(`stalled_turns`, 0)
		w.expectCount(`conversations WHERE queue = 'requested'`, 1)
	})
}

func TestAPullAgentGetsWhatDiedWhileItWasAway(t *testing.T) {
	inWorld(t, func(c *coretest.Core) { c.Caller = nil }, func(_ *testing.T, w *world) {
		w.Say("ada", "Hello")
		w.Advance(time.Minute)
		w.expectHealth("degraded", "down", "agent")
		w.Advance(time.Hour)
		w.expectCount(`turns WHERE state = 'dead'`, 1)
		w.Answer("Hi")
		w.Flush()
		w.expectArrived("Hi")
		w.expectAllMended()
	})
}

func TestOurOwnShortageSpendsNoAttempt(t *testing.T) {
	inWorld(t, func(c *coretest.Core) { c.Settings.MaxAttempts = 1 }, func(_ *testing.T, w *world) {
		w.agentFails = always(&channels.SendError{Outcome: channels.Temporary, Reason: "no descriptors", Shortage: true})
		w.Say("ada", "Hello")
		w.live(5 * time.Second)
		w.agentFails = nil
		w.live(time.Second)
		w.expectArrived("Hello")
		w.expectCount(`alerts`, 0)
	})
}

func TestAPlatformsOutageIsProbedAndDrains(t *testing.T) {
	inWorld(t, nil, func(t *testing.T, w *world) {
		w.platformFails = errRefused
		questions := w.sayEach(20)
		w.live(time.Minute)
		w.expectHealth("degraded", "ok", "sending")
		w.expectCount(`alerts WHERE kind = 'channel_down'`, 1)
		if w.sends > 20+30 {
			t.Errorf("%d sends", w.sends)
		}
		w.platformFails = nil
		w.live(time.Minute)
		slices.Sort(w.arrived)
		slices.Sort(questions)
		w.expectArrived(questions...)
		w.expectAllMended()
	})
}

func TestRepliesThatWaitedOutAnOutageFailAndAreMendedByARetry(t *testing.T) {
	inWorld(t, func(c *coretest.Core) { c.Policy.GiveUpAfter = 10 * time.Second }, func(t *testing.T, w *world) {
		w.platformFails = errRefused
		questions := w.sayEach(20)
		w.live(15 * time.Second)
		w.expectCount(`conversations WHERE queue = 'requested'`, 20)
		w.expectHealth("degraded", "ok", "undelivered")

		w.platformFails = nil
		ids, err := w.Views.StoppedDeliveries(t.Context(), w.Owner, views.WorkFilter{})
		w.Check(err)
		for _, id := range ids {
			_, err := w.Desk.RetryAsItWas(t.Context(), w.Owner, id)
			w.Check(err)
			w.Flush()
		}
		w.expectArrived(questions...)
		w.expectAllMended()
	})
}

func TestQueuedTurnsPauseWithTheirChannel(t *testing.T) {
	inWorld(t, nil, func(_ *testing.T, w *world) {
		w.Say("ada", "queued before")
		id := w.Say("bob", "queued during").ConversationID
		w.operate(id, handoff.Takeover)
		w.Policy.Suspended = true
		w.Restart()
		w.operate(id, handoff.Handback)
		w.Advance(48 * time.Hour)
		w.Policy.Suspended = false
		w.Restart()
		w.Advance(59 * time.Minute)
		w.expectCount(`turns WHERE state = 'queued'`, 2)
		w.Flush()
		w.expectArrived("queued before", "queued during")
	})
}

func TestAChangedConfigurationAppliesToHeldConversations(t *testing.T) {
	inWorld(t, func(c *coretest.Core) { c.Policy.RemindAfter = 0 }, func(t *testing.T, w *world) {
		id := w.Say("ada", "Hello").ConversationID
		w.operate(id, handoff.Takeover)
		w.Policy.RemindAfter, w.Policy.HandbackAfter = time.Minute, time.Hour
		w.Restart()
		w.Advance(time.Minute)
		w.expectCount(`alerts WHERE kind = 'party_waiting'`, 1)
		w.Advance(time.Hour)
		w.Flush()
		w.expectArrived("Hello")

		w.operate(id, handoff.Takeover)
		w.Say("ada", "For you only")
		w.Policy.Operators = []string{"successor"}
		w.Restart()
		w.Flush()
		if got := w.Conversation(
			id,
		); got.Handoff.State != handoff.Requested || got.Unanswered != 1 ||
			got.Handoff.Version != 4 {
			t.Errorf("without its holder: %+v", got)
		}
		w.expectCount(`inbox WHERE operator = 'successor'`, 1)
	})
}

func TestWorkForWhatWasRemovedEndsOnRecord(t *testing.T) {
	subscribed := func(c *coretest.Core) {
		c.Policy.Subscriptions = map[string][]string{ledger.HandoffChanged: {"crm"}}
	}
	inWorld(t, subscribed, func(_ *testing.T, w *world) {
		w.operate(w.Say("ada", "Hello").ConversationID, handoff.Close)
		w.Say("bob", "Hello")
		w.Policy.Subscriptions, w.Policy.Agent = nil, ""
		w.Restart()
		w.expectCount(`deliveries WHERE state = 'withdrawn' AND kind = 'event'`, 1)
		w.expectCount(`alerts WHERE subject = 'Events for the subscription crm were dropped'`, 1)
		w.expectCount(`conversations WHERE reason = 'the channel has no agent'`, 1)
	})
}

func TestAnAgentThatWasDownMayComeBackAsAPullAgent(t *testing.T) {
	inWorld(t, func(c *coretest.Core) { c.Settings.MaxAttempts = 1 }, func(_ *testing.T, w *world) {
		w.agentFails = always(errRefused)
		questions := w.sayEach(4)
		w.live(5 * time.Second)
		w.Caller = nil
		w.Restart()
		w.Skip(2 * time.Second)
		for _, text := range questions {
			w.Answer(text)
			w.Flush()
		}
		w.expectArrived(questions...)
		w.expectAllMended()
	})
}

func TestRetryingAllDuringAnOutageMakesOneCall(t *testing.T) {
	inWorld(t, func(c *coretest.Core) { c.Settings.MaxAttempts = 1 }, func(t *testing.T, w *world) {
		w.agentFails = always(errRefused)
		w.sayEach(6)
		w.Flush()
		w.Skip(10 * time.Minute)
		w.Flush()
		w.calls = 0
		ids, err := w.Views.StrandedTurns(t.Context(), w.Owner, views.WorkFilter{})
		w.Check(err)
		for _, id := range ids {
			_, err := w.Desk.RetryTurn(t.Context(), w.Owner, id)
			w.Check(err)
			w.Flush()
		}
		w.live(time.Second)
		if w.calls != 1 {
			t.Errorf("%d retries made %d calls", len(ids), w.calls)
		}
	})
}

func TestNoReplyWaitsOutABackoffAfterAnOutage(t *testing.T) {
	inWorld(t, nil, func(_ *testing.T, w *world) {
		w.platformFails = errRefused
		w.sayEach(3)
		w.live(20 * time.Minute)
		w.platformFails = nil
		w.Skip(30 * time.Second)
		w.Flush()
		w.expectCount(`deliveries WHERE state = 'sent'`, 3)
		w.expectAllMended()
	})
}

func TestAnOutageFromBeforeALongPauseFailsNoReplyUntried(t *testing.T) {
	inWorld(t, nil, func(_ *testing.T, w *world) {
		w.platformFails = errRefused
		w.sayEach(4)
		w.Flush()
		w.Skip(2 * w.Policy.GiveUpAfter) // suspended, or stopped
		w.platformFails = nil
		w.Flush()
		w.expectCount(`deliveries WHERE state = 'sent'`, 4)
		w.expectAllMended()
	})
}

func TestARemovedSubscriptionsFailuresEndWithIt(t *testing.T) {
	subscribed := func(c *coretest.Core) {
		c.Policy.Subscriptions = map[string][]string{ledger.HandoffChanged: {"crm"}}
	}
	inWorld(t, subscribed, func(t *testing.T, w *world) {
		w.operate(w.Say("ada", "Hello").ConversationID, handoff.Close)
		w.Check(w.Ledger.Write(t.Context(), func(tx *ledger.Tx) error {
			due, err := tx.DueDeliveries(ledger.SubscriptionTarget("crm"), 1)
			if err != nil {
				return err
			}
			return due[0].GiveUp("404")
		}))
		w.expectHealth("degraded", "ok", "undelivered")
		w.Policy.Subscriptions = nil
		w.Restart()
		w.expectHealth("ok", "ok")
		w.expectCount(`alerts WHERE ended_at = 0`, 1)
		w.expectCount(`alerts WHERE ended_at = 0 AND subject LIKE '%dropped'`, 1)
	})
}

func TestAlertsOfRefusalsAndOfARemovedChannelEndWithTheirCause(t *testing.T) {
	inWorld(t, func(c *coretest.Core) { c.Policy.Limits.CharsPerMessage = 3 }, func(t *testing.T, w *world) {
		removed := alerts.Alert{Kind: alerts.ChannelDown, Severity: alerts.Warning, Fold: alerts.FoldRemoved}
		w.Check(
			w.Ledger.Write(t.Context(), func(tx *ledger.Tx) error { return tx.Alerts().Raise(coretest.Channel, removed) }),
		)
		for _, text := range []string{"first", "second"} {
			_, _ = w.Admit(coretest.Message(text, "ada", text))
		}
		ids, err := w.Views.OpenRefusals(t.Context(), w.Owner, views.WorkFilter{})
		w.Check(err)
		for _, id := range ids {
			w.Flush()
			w.expectCount(`alerts WHERE ended_at = 0`, 1)
			_, err := w.Desk.Release(t.Context(), w.Owner, id)
			w.Check(err)
		}
		w.Flush()
		w.expectArrived("first", "second")
		w.expectAllMended()
	})
}
