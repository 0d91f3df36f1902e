package turns_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"chatgateway/channels"
	"chatgateway/handoff"
	"chatgateway/internal/agents"
	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/record/views"
	"chatgateway/internal/testkit/coretest"
	"chatgateway/internal/testkit/dbtest"
)

func texts(messages []agents.Message) (all []string) {
	for _, m := range messages {
		all = append(all, m.Text)
	}
	return all
}

func TestABurstSharesATurnAndALongestWaitForcesOne(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, database string) {
		c := coretest.New(t, database, func(c *coretest.Core) { c.Policy.Debounce = time.Second })
		burst := []string{"hi", "quick question", "where is order 42?"}
		started := map[string]time.Duration{}
		for i := range 14 {
			if i < len(burst) {
				c.Say("pauses", burst[i])
			}
			c.Say("never pauses", "and")
			c.Advance(400 * time.Millisecond)
			for _, turn := range c.Claim(2) {
				started[turn.Conversation.Key] = time.Duration(i+1) * 400 * time.Millisecond
				if got := texts(turn.Messages); turn.Conversation.Key == "pauses" && !slices.Equal(got, burst) {
					t.Errorf("the turn holds %q", got)
				}
			}
		}
		// The first tick after 0.8 s + 1 s of quiet, and after five times the debounce.
		if started["pauses"] != 2*time.Second || started["never pauses"] != 5200*time.Millisecond {
			t.Errorf("turns started at %v", started)
		}
	})
}

func TestTheCostGuardHoldsUntilItsDayHasRoom(t *testing.T) {
	for _, mode := range []string{"answer", "silent"} {
		t.Run(mode, func(t *testing.T) { costGuard(t, mode) })
	}
}

func costGuard(t *testing.T, whileRequested string) {
	dbtest.Each(t, func(t *testing.T, database string) {
		c := coretest.New(
			t,
			database,
			func(c *coretest.Core) { c.Policy.Limits.AgentTurnsPerDay, c.Policy.WhileRequested = 1, whileRequested },
		)
		c.Say("a", "Hello")
		c.Answer("Hi")
		c.Restart()
		held := c.Say("b", "Hello")
		if state := c.Conversation(
			held.ConversationID,
		).Handoff.State; held.Status != channels.Held ||
			state != handoff.Requested {
			t.Fatalf("%+v under %s", held, state)
		}
		if c.Advance(24*time.Hour - time.Second); len(c.Claim(1)) > 0 {
			t.Fatal("a turn started before the day was over")
		}
		if c.Advance(time.Second); c.Answer("Hi").Conversation.Key != "b" {
			t.Fatal("the held message was not answered")
		}
	})
}

func TestTheCostGuardsRequestStillEndsAfterACloseIsUndone(t *testing.T) {
	c := coretest.New(t, dbtest.SQLite(t), func(c *coretest.Core) {
		c.Policy.Limits.AgentTurnsPerDay, c.Policy.WhileRequested = 1, "silent"
	})
	c.Say("a", "Hello")
	c.Answer("Hi")
	id := stored.ParseID[stored.ConversationID](c.Say("b", "Hello").ConversationID)
	c.Check(c.Ledger.Write(t.Context(), func(tx *ledger.Tx) error {
		held, err := tx.Lock(id)
		if err != nil {
			return err
		}
		by := c.Owner.Author()
		return errors.Join(held.Change(ledger.Change{Action: handoff.Close, By: by}), held.Reopen(by))
	}))
	c.Advance(24 * time.Hour)
	if turns := c.Claim(1); len(turns) != 1 {
		t.Fatal("the agent stayed silent past the guard's day")
	}
}

func TestMessagesFromDifferentPlacesAreAnsweredWhereTheyWereWritten(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, database string) {
		var routes []string
		c := coretest.New(t, database, func(c *coretest.Core) {
			c.Sender = coretest.Platform{
				Take: func(p channels.Part) error { routes = append(routes, string(p.Route)); return nil },
			}
		})
		for _, place := range []string{"x", "x", "y"} {
			ev := coretest.Message("", "a", "Hello")
			ev.Place, ev.Route = place, []byte("to "+place)
			_, err := c.Admit(ev)
			c.Check(err)
		}
		first, second := c.Answer("1"), c.Answer("2")
		if c.Flush(); len(first.Messages) != 2 || len(second.Messages) != 1 ||
			!slices.Equal(routes, []string{"to x", "to y"}) {
			t.Errorf("%d and %d messages, answered at %q", len(first.Messages), len(second.Messages), routes)
		}
	})
}

func TestHistoryIsBounded(t *testing.T) {
	c := coretest.New(t, dbtest.SQLite(t), nil)
	var last agents.Turn
	for range 40 {
		c.Say("a", "question")
		last = c.Answer("answer")
	}
	if len(last.History) != 50 || last.History[49].Seq != 78 {
		t.Errorf("%d entries of history, the last %+v", len(last.History), last.History[len(last.History)-1])
	}
}

func TestARowThatCannotBeDecodedIsSetAsideAndStopsNothing(t *testing.T) {
	for name, damage := range map[string]string{
		"turn":         `UPDATE turns SET progress = '{' WHERE id = 1`,
		"conversation": `UPDATE conversations SET work = '[' WHERE id = 1`,
		"entry":        `UPDATE entries SET facts = 'x' WHERE conversation_id = 1`,
	} {
		t.Run(name, func(t *testing.T) {
			dbtest.Each(t, func(t *testing.T, database string) {
				c := coretest.New(t, database, nil)
				damaged := c.Say("damaged", "Hello")
				c.Say("sound", "Hello")
				c.Exec(damage)
				if claimed := c.Claim(5); len(claimed) != 1 || claimed[0].Conversation.Key != "sound" {
					t.Fatalf("claimed %+v", claimed)
				}
				dead, err := c.Views.Turns(t.Context(), c.Owner, views.WorkFilter{State: "dead"}, views.Page{Limit: 5})
				c.Check(err)
				got := c.Conversation(damaged.ConversationID)
				if len(dead.Items) != 1 || dead.Items[0].LastError == nil || got.Handoff.State != handoff.Requested ||
					got.Unanswered != 1 {
					t.Errorf("dead turns %+v in %+v", dead.Items, got)
				}
			})
		})
	}
}

func TestARepairTakesNoDraftForAnAnswer(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, database string) {
		c := coretest.New(t, database, nil)
		id := c.Say("a", "Hello").ConversationID
		_, _, err := c.Desk.Write(t.Context(), c.Owner, id, ledger.Message{Written: ledger.Text("Perhaps"), Draft: true})
		c.Check(err)
		c.Exec(`UPDATE conversations SET work = '['`)
		c.Claim(1)
		if got := c.Conversation(id); got.Handoff.State != handoff.Requested || got.Unanswered != 1 {
			t.Errorf("got %+v", got)
		}
	})
}

func TestARepairLeavesThePersonInChargeAndSaysSo(t *testing.T) {
	c := coretest.New(t, dbtest.SQLite(t), func(c *coretest.Core) { c.Policy.HandbackAfter = time.Hour })
	id := c.Say("a", "Hello").ConversationID
	_, _, err := c.Desk.Write(t.Context(), c.Owner, id, ledger.Message{Written: ledger.Text("Mine")})
	c.Check(err)
	c.Exec(`UPDATE conversations SET work = '['`)
	c.Advance(time.Minute)
	if state := c.Conversation(id).Handoff.State; state != handoff.Person || c.Count("inbox") != 1 {
		t.Errorf("the state is %s, with %d alerts", state, c.Count("inbox"))
	}
}
