package outbox_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"chatgateway/channels"
	"chatgateway/handoff"
	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/operator/desk"
	"chatgateway/internal/testkit/coretest"
	"chatgateway/internal/testkit/dbtest"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

// recorder is a platform that fails as scripted, one error for each send.
type recorder struct {
	sent   []string
	script []error
}

func (r *recorder) take(p channels.Part) (err error) {
	r.sent = append(r.sent, p.Text)
	if len(r.script) > 0 {
		err, r.script = r.script[0], r.script[1:]
	}
	return err
}

type finder struct {
	coretest.Platform
	found bool
	err   error
}

func (f finder) Find(context.Context, channels.Part) (channels.Sent, bool, error) {
	return channels.Sent{}, f.found, f.err
}

func TestAnUnknownOutcomeIsNeverSentAgainBlindly(t *testing.T) {
	for name, tc := range map[string]struct {
		idempotent bool
		finder     *finder
		sends      int
		state      string
	}{
		"no way to know": {sends: 1, state: "uncertain"},
		"idempotent":     {idempotent: true, sends: 2, state: "sent"},
		"found":          {finder: &finder{found: true}, sends: 1, state: "sent"},
		"absent":         {finder: &finder{}, sends: 2, state: "sent"},
		"look-ups fail":  {finder: &finder{err: errors.New("down")}, sends: 1, state: "uncertain"},
	} {
		for _, crash := range []bool{false, true} {
			t.Run(name+map[bool]string{true: " after a crash"}[crash], func(t *testing.T) {
				dbtest.Each(t, func(t *testing.T, database string) {
					r := &recorder{script: []error{errors.New("the connection broke")}}
					c := coretest.New(t, database, func(c *coretest.Core) {
						platform := coretest.Platform{Take: r.take, Facts: channels.Traits{Idempotent: tc.idempotent}}
						if c.Sender = platform; tc.finder != nil {
							c.Sender = finder{platform, tc.finder.found, tc.finder.err}
						}
					})
					id := c.Say("a", "Hello").ConversationID
					c.Answer("Hi")
					if crash { // the platform took it, and the gateway died before it could say so
						c.Exec(`UPDATE deliveries SET state = 'sending', due_at = due_at + 30000000`)
						r.sent, r.script = []string{"Hi"}, nil
					}
					for i := range 10 {
						if c.Flush(); i < 2 {
							c.Restart()
						}
						c.Advance(6 * time.Minute)
					}
					requested := c.Conversation(id).Handoff.State == handoff.Requested
					if len(r.sent) != tc.sends || c.Count(`deliveries WHERE state = '`+tc.state+`'`) != 1 ||
						requested != (tc.state == "uncertain") {
						t.Errorf("%d sends, requested %v; want %d and %s", len(r.sent), requested, tc.sends, tc.state)
					}
				})
			})
		}
	}
}

func TestAWaitThatThePlatformAsksForIsStored(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, database string) {
		r := &recorder{
			script: []error{&channels.SendError{Outcome: channels.Temporary, RetryAfter: time.Hour, WholeChannel: true}},
		}
		c := coretest.New(t, database, func(c *coretest.Core) { c.Sender = coretest.Platform{Take: r.take} })
		for _, key := range []string{"a", "b"} {
			c.Say(key, "Hello")
			c.Answer(key)
			c.Flush()
		}
		c.Restart()
		c.Advance(time.Hour - time.Second)
		if c.Flush(); len(r.sent) != 1 {
			t.Fatalf("sent %q during the pause", r.sent)
		}
		c.Advance(time.Second)
		if c.Flush(); c.Count(`deliveries WHERE state = 'sent'`) != 2 {
			t.Fatalf("sent %q after it", r.sent)
		}
	})
}

func TestSendsBeyondWhatThePlatformTakesStayQueued(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, database string) {
		r := &recorder{}
		c := coretest.New(t, database, func(c *coretest.Core) {
			c.Sender = coretest.Platform{Take: r.take, Facts: channels.Traits{MaxSends: 2}}
		})
		queue := func(keys ...string) {
			for _, key := range keys {
				c.Say(key, "Hello")
				c.Answer(key)
			}
		}
		queue("a", "b")
		c.Exec(`UPDATE deliveries SET state = 'sending', due_at = due_at + 30000000`) // on another node
		queue("c", "d", "e")
		if c.Flush(); len(r.sent) != 0 || c.Count(`deliveries WHERE state = 'pending'`) != 3 {
			t.Fatalf("sent %q beside two that were under way", r.sent)
		}
		c.Advance(time.Minute)
		if c.Flush(); len(r.sent) != 3 {
			t.Fatalf("sent %q after them", r.sent)
		}
	})
}

func TestRetriesEndAtGiveUpAfter(t *testing.T) {
	c := coretest.New(t, dbtest.SQLite(t), func(c *coretest.Core) {
		c.Policy.GiveUpAfter = time.Hour
		c.Sender = coretest.Platform{Take: func(channels.Part) error { return channels.Fail(channels.Temporary, "down") }}
	})
	c.Say("a", "Hello")
	c.Answer("Hi")
	for range 11 {
		if c.Count(`deliveries WHERE state = 'pending'`) != 1 {
			t.Fatal("it gave up early")
		}
		c.Flush()
		c.Advance(6 * time.Minute)
	}
	if c.Count(`deliveries WHERE state = 'failed'`) != 1 ||
		c.Count(`alerts WHERE kind IN ('channel_down', 'delivery_failed')`) != 2 {
		t.Error("the failure is not on record")
	}
}

func TestLongTextGoesInPartsUntilATakeover(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, database string) {
		var sent, keys []string
		var c *coretest.Core
		c = coretest.New(t, database, func(core *coretest.Core) {
			core.Sender = coretest.Platform{Facts: channels.Traits{MaxText: 10}, Take: func(p channels.Part) error {
				if sent, keys = append(sent, p.Text), append(keys, p.Key); p.Text == "delta six" {
					_, _, err := c.Desk.Write(t.Context(), c.Owner, p.ConversationID, ledger.Message{Written: ledger.Text("person")})
					return err
				}
				return nil
			}}
		})
		c.Say("a", "Hello")
		c.Answer("alpha one\nbravo two\ncharlie", "delta six\necho seven")
		c.Flush()
		if got := strings.Join(sent, "|"); got != "alpha one|bravo two|charlie|delta six|person" {
			t.Errorf("sent %s", got)
		}
		if slices.Sort(keys); len(slices.Compact(keys)) != len(sent) {
			t.Errorf("keys repeat: %v", keys)
		}
	})
}

func TestTextWithdrawnAfterAHandbackIsAnsweredAgain(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, database string) {
		var c *coretest.Core
		c = coretest.New(t, database, func(core *coretest.Core) {
			core.Sender = coretest.Platform{Take: func(p channels.Part) error {
				for _, action := range []handoff.Action{handoff.Takeover, handoff.Handback} {
					_, err := c.Desk.Change(t.Context(), c.Owner, p.ConversationID, action, desk.HandoffRequest{})
					c.Check(err)
				}
				return channels.Fail(channels.Temporary, "busy")
			}}
		})
		c.Say("a", "Hello")
		c.Answer("Hi")
		c.Flush()
		if again := c.Answer(); again.Messages[0].Text != "Hello" || c.Count(`deliveries WHERE state = 'withdrawn'`) != 1 {
			t.Errorf("the next turn is %+v", again)
		}
	})
}

type settler struct {
	coretest.Platform
	settled *[]string
}

func (s settler) Settle(_ context.Context, p channels.Part) error {
	*s.settled = append(*s.settled, string(p.Route))
	return nil
}

func TestAPlaceholderIsSettledWhenItsTurnEndsOrTakesTooLong(t *testing.T) {
	var settled []string
	c := coretest.New(t, dbtest.SQLite(t), func(c *coretest.Core) { c.Sender = settler{settled: &settled} })
	for _, key := range []string{"silent", "slow"} {
		ev := coretest.Message("", key, "Hello")
		ev.Placeholder, ev.Route = true, []byte(key)
		_, err := c.Admit(ev)
		c.Check(err)
	}
	c.Answer()
	c.Advance(13 * time.Minute)
	if c.Flush(); !slices.Equal(settled, []string{"silent"}) {
		t.Errorf("settled %q", settled)
	}
	c.Advance(time.Minute)
	if c.Flush(); !slices.Equal(settled, []string{"silent", "slow"}) {
		t.Errorf("settled %q", settled)
	}
}

func TestARefusalAfterAnUnknownOutcomeIsUncertain(t *testing.T) {
	outcomes := []channels.Outcome{channels.Unknown, channels.Permanent}
	take := func(channels.Part) (err error) {
		err, outcomes = channels.Fail(outcomes[0], "no"), outcomes[1:]
		return err
	}
	c := coretest.New(t, dbtest.SQLite(t), func(c *coretest.Core) {
		c.Sender = coretest.Platform{Take: take, Facts: channels.Traits{Idempotent: true}}
	})
	c.Say("ada", "Hello")
	c.Answer("Hi")
	c.Flush()
	c.Advance(time.Minute)
	if c.Flush(); c.Count(`deliveries WHERE state = 'uncertain'`) != 1 {
		t.Error("it is said not to have arrived")
	}
}

func TestARetryAfterATakeoverSendsOnlyTheRest(t *testing.T) {
	var arrived []string
	refuse := true
	take := func(p channels.Part) error {
		if refuse && p.Index == 1 {
			return channels.Fail(channels.Permanent, "no")
		}
		arrived = append(arrived, p.Text)
		return nil
	}
	c := coretest.New(t, dbtest.SQLite(t), func(c *coretest.Core) {
		c.Sender = coretest.Platform{Take: take, Facts: channels.Traits{MaxText: 40}}
	})
	id := c.Say("ada", "Hello").ConversationID
	parts := []string{strings.Repeat("a", 30), strings.Repeat("b", 30), strings.Repeat("c", 30)}
	c.Answer(strings.Join(parts, "\n\n"))
	c.Flush()
	_, err := c.Desk.Change(t.Context(), c.Owner, id, handoff.Takeover, desk.HandoffRequest{})
	c.Check(err)
	refuse = false
	_, err = c.Desk.RetryDelivery(t.Context(), c.Owner, stored.DeliveryID(1).String(), ledger.Approval{})
	c.Check(err)
	if c.Flush(); !slices.Equal(arrived, parts) {
		t.Errorf("these arrived: %q", arrived)
	}
}
