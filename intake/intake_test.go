package intake_test

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"chatgateway/channels"
	"chatgateway/handoff"
	"chatgateway/intake"
	"chatgateway/internal/ledger"
	"chatgateway/internal/operator/desk"
	"chatgateway/internal/testkit/coretest"
	"chatgateway/internal/testkit/dbtest"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

func withCore(t *testing.T, adjust func(*channels.Policy), test func(*testing.T, *coretest.Core)) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, database string) {
		test(t, coretest.New(t, database, func(c *coretest.Core) {
			if adjust != nil {
				adjust(&c.Policy)
			}
		}))
	})
}

// expect admits an event and checks its outcome: a status, "duplicate", a refusal's code, or an error's text.
func expect(c *coretest.Core, ev channels.Event, want string) channels.Receipt {
	c.T.Helper()
	receipt, err := c.Admit(ev)
	got := string(receipt.Status)
	if refusal, ok := errors.AsType[*channels.Refusal](err); ok {
		got = string(refusal.Code)
	} else if err != nil {
		got = err.Error()
	} else if receipt.Duplicate {
		got = "duplicate"
	}
	if got != want {
		c.T.Fatalf("event %q: %s, want %s", ev.ID, got, want)
	}
	return receipt
}

var message = coretest.Message

func TestEachLimitHoldsExactlyUnderConcurrencyAndAcrossARestart(t *testing.T) {
	const limit = 7
	for name, tc := range map[string]struct {
		limits channels.Limits
		spread bool
		period time.Duration
	}{
		"events_per_minute":          {channels.Limits{EventsPerMinute: limit}, true, time.Minute},
		"new_conversations_per_hour": {channels.Limits{NewConversationsPerHour: limit}, true, time.Hour},
		"messages_per_party_per_day": {channels.Limits{MessagesPerPartyPerDay: limit}, false, 24 * time.Hour},
		"waiting_per_conversation":   {channels.Limits{WaitingPerConversation: limit}, false, 0},
		"waiting_per_channel":        {channels.Limits{WaitingPerChannel: limit}, true, 0},
	} {
		t.Run(name, func(t *testing.T) {
			withCore(t, func(p *channels.Policy) { p.Limits = tc.limits }, func(t *testing.T, c *coretest.Core) {
				event := func(i int) channels.Event {
					return message(fmt.Sprint(i), map[bool]string{true: fmt.Sprint(i), false: "one"}[tc.spread], "Hello")
				}
				// Two gates stand for two nodes.
				gates := []*intake.Gate{c.Gate, intake.New(c.DB, c.Ledger.Policies)}
				var accepted, winner atomic.Int64
				var senders sync.WaitGroup
				for i := range 40 {
					senders.Go(func() {
						_, err := gates[i%2].Admit(t.Context(), coretest.Channel, event(i))
						if r, refused := errors.AsType[*channels.Refusal](err); err == nil {
							accepted.Add(1)
							winner.Store(int64(i))
						} else if !refused || r.Limit != name || r.LimitValue != limit || r.Actual != limit+1 || r.RetryAfter <= 0 {
							t.Errorf("refused with %#v", err)
						}
					})
				}
				senders.Wait()
				if accepted.Load() != limit || c.Count("entries") != limit || c.Count("conversations") > limit ||
					c.Count("quarantine") != 40-limit {
					t.Fatalf("%d accepted, %d entries, %d in quarantine", accepted.Load(), c.Count("entries"), c.Count("quarantine"))
				}
				c.Restart()
				expect(c, event(int(winner.Load())), "duplicate")
				expect(c, event(100), "rate_limited")
				if c.Advance(tc.period); tc.period == 0 {
					c.Answer("Hi")
				}
				if _, err := c.Admit(event(100)); err != nil || c.Count(`quarantine WHERE state = 'resolved'`) != 1 {
					t.Errorf("with room again: %v, and its refusal is not resolved", err)
				}
			})
		})
	}
}

func TestTheSameBodyIsTheSameEventWithinTheReplayWindow(t *testing.T) {
	withCore(t, nil, func(t *testing.T, c *coretest.Core) {
		replay := func(id string) channels.Event {
			ev := message(id, "a", "Hello")
			ev.BodyDigest = []byte("digest")
			return ev
		}
		expect(c, replay("first"), "accepted")
		c.Advance(72*time.Hour - time.Second)
		if got := expect(c, replay("second"), "duplicate"); got.EventID != "first" || got.Seq != 1 {
			t.Errorf("got %+v, want the first receipt", got)
		}
		c.Advance(time.Second)
		expect(c, replay("first"), "duplicate")
		expect(c, replay("third"), "accepted")
		expect(c, replay("fourth"), "duplicate")
	})
}

func TestIdsTwinsScopesAndConflicts(t *testing.T) {
	withCore(t, nil, func(_ *testing.T, c *coretest.Core) {
		with := func(ev channels.Event, change func(*channels.Event)) channels.Event { change(&ev); return ev }
		first := with(message("1", "a", "Hello"), func(ev *channels.Event) { ev.Twins = []string{"ts-1"} })
		expect(c, first, "accepted")
		expect(c, with(first, func(ev *channels.Event) { ev.ID, ev.Text = "2", "<@bot> Hello" }), "duplicate")
		expect(c, message("1", "a", "Other"), "event_conflict")
		expect(c, with(first, func(ev *channels.Event) { ev.Party.Kind = "bot" }), "event_conflict")
		expect(c, with(message("1", "b", "Other"), func(ev *channels.Event) { ev.Scope = "b" }), "accepted")
		expect(c, message("", "a", "No id"), "accepted")
		expect(c, message("", "a", "No id"), "accepted")
		expect(c, message("3", strings.Repeat("k", 1001), "Hello"), "malformed")
	})
}

func TestChecksRunInOrderAndOperatorsSkipBansAndLimits(t *testing.T) {
	withCore(
		t,
		func(p *channels.Policy) { p.Limits.EventsPerMinute, p.Limits.CharsPerMessage = 1, 5 },
		func(t *testing.T, c *coretest.Core) {
			id := expect(c, message("1", "a", "héllö"), "accepted").ConversationID
			expect(c, message("1", "a", "héllö!"), "too_long")
			expect(c, message("1", "a", "other"), "event_conflict")
			_, err := c.Desk.Ban(t.Context(), c.Owner, id, desk.BanRequest{})
			c.Check(err)
			expect(c, message("1", "a", "héllö!"), "banned")

			staff := message("2", "a", "I will take this one")
			staff.Party.ID, staff.Operator = "staff", &channels.Operator{ID: "github:1"}
			expect(c, staff, "held")
			if h := c.Conversation(id).Handoff; h.State != handoff.Person || *h.Operator != "github:1" {
				t.Errorf("the handoff is %+v", h)
			}
			staff.ID, staff.Thread.Key = "3", "their own"
			expect(c, staff, "too_long")

			c.Policy.Suspended = true
			c.Restart()
			expect(c, message("1", "a", "héllö!"), "suspended")
			expect(c, staff, "suspended")
			staff.Thread.Key = "a"
			expect(c, staff, "held")
		},
	)
}

func TestAFailedStoreAcknowledgesNothingAndSpoilsNoOtherEvent(t *testing.T) {
	withCore(t, nil, func(t *testing.T, c *coretest.Core) {
		// The receipt is the last thing written, so everything before it must be undone.
		c.Exec(`CREATE UNIQUE INDEX fault ON receipts (channel) WHERE event_id IN ('A', 'C')`)
		expect(c, message("A", "a", "A"), "accepted")
		var senders sync.WaitGroup
		for _, id := range strings.Split("BCDEFGH", "") {
			senders.Go(func() {
				if _, err := c.Admit(message(id, "a", id)); (err != nil) != (id == "C") {
					t.Errorf("%s: %v", id, err)
				}
			})
		}
		senders.Wait()
		c.Exec(`DROP INDEX fault`)
		if got := expect(c, message("C", "a", "C"), "accepted"); got.Seq != 8 || c.Count("entries") != 8 {
			t.Errorf("C is entry %d of %d", got.Seq, c.Count("entries"))
		}
	})
}

func TestQuarantineIsBoundedAndTheBannedCannotFillIt(t *testing.T) {
	withCore(
		t,
		func(p *channels.Policy) { p.Limits.CharsPerMessage, p.Quarantine.MaxEvents = 5, 10 },
		func(t *testing.T, c *coretest.Core) {
			_, err := c.Desk.Ban(t.Context(), c.Owner, c.Say("troll", "Spam").ConversationID, desk.BanRequest{})
			c.Check(err)
			for range 20 {
				expect(c, message("", "troll", "Spam"), "banned")
			}
			for range 9 {
				expect(c, message("", "a", "too long"), "too_long")
			}
			cursor := message("", "a", "too long")
			cursor.Cursor = channels.Cursor{Name: "at", Value: "1"}
			expect(c, cursor, intake.ErrQuarantineFull.Error())
			if c.Count("channel_values") != 0 || c.Count(`alerts WHERE severity = 'critical'`) != 1 || c.Count("alerts") != 2 {
				t.Error("a full quarantine must move no cursor, and raise one more alert")
			}
			visitor := message("", "a", "too long")
			visitor.Attended = true
			expect(c, visitor, "too_long")

			c.Advance(c.Policy.Quarantine.MaxAge)
			c.Check(c.Gate.Sweep(t.Context()))
			if expect(c, cursor, "too_long"); c.Count("quarantine") != 1 || c.Count("channel_values") != 1 {
				t.Error("old refusals must make room")
			}
		},
	)
}

func TestRetentionSparesOpenWorkAndReceiptsOutliveIt(t *testing.T) {
	withCore(
		t,
		func(p *channels.Policy) { p.Retention, p.TurnTTL = time.Hour, 10_000*time.Hour },
		func(t *testing.T, c *coretest.Core) {
			done := message("1", "done", "Hello")
			expect(c, done, "accepted")
			c.Answer()
			c.Say("unsent", "Hello")
			c.Answer("Hi")
			c.Say("unanswered", "Hello")
			_, err := c.Desk.Change(
				t.Context(),
				c.Owner,
				c.Say("held", "Hello").ConversationID,
				handoff.Takeover,
				desk.HandoffRequest{},
			)
			c.Check(err)

			c.Advance(7*24*time.Hour - time.Second)
			c.Check(c.Gate.Sweep(t.Context()))
			if expect(
				c,
				done,
				"duplicate",
			); c.Count("conversations") != 3 || c.Count(`conversations WHERE key = 'done'`) != 0 ||
				c.Count("parties") != 0 {
				t.Errorf("%d conversations are left", c.Count("conversations"))
			}
			c.Advance(time.Second)
			c.Check(c.Gate.Sweep(t.Context()))
			expect(c, done, "accepted")
		},
	)
}

func TestAThreadThatTheGatewayIsNoPartOfIsNeverQuarantined(t *testing.T) {
	withCore(t, func(p *channels.Policy) { p.Suspended = true }, func(_ *testing.T, c *coretest.Core) {
		chatter, closed := message("1", "a", "Hello"), message("2", "a", "")
		chatter.KnownOnly, closed.Action = true, channels.Close
		expect(c, chatter, "ignored")
		expect(c, closed, "ignored")
	})
}

func TestAConversationBegunByARequestForAPersonCanBeAnswered(t *testing.T) {
	var route string
	c := coretest.New(t, dbtest.SQLite(t), func(c *coretest.Core) {
		c.Sender = coretest.Platform{Take: func(p channels.Part) error { route = string(p.Route); return nil }}
	})
	ask := message("1", "a", "")
	ask.Action, ask.Route = channels.Ask, []byte("here")
	written := ledger.Message{Written: ledger.Text("Hi")}
	_, _, err := c.Desk.Write(t.Context(), c.Owner, expect(c, ask, "accepted").ConversationID, written)
	c.Check(err)
	if c.Flush(); route != "here" {
		t.Errorf("the reply went to %q", route)
	}
}
