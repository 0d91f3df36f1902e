package ledger_test

import (
	"fmt"
	"testing"
	"time"

	"chatgateway/channels"
	"chatgateway/handoff"
	"chatgateway/internal/ledger"
	"chatgateway/internal/operator/desk"
	"chatgateway/internal/testkit/coretest"
	"chatgateway/internal/testkit/dbtest"
)

func wantCount(c *coretest.Core, want int, from string) {
	c.T.Helper()
	if got := c.Count(from); got != want {
		c.T.Fatalf("%d rows in %s, want %d", got, from, want)
	}
}

func TestEveryoneIsToldIfTheAssigneeDoesNotCome(t *testing.T) {
	t.Parallel()
	for _, remindAfter := range []time.Duration{15 * time.Minute, 0} {
		c := coretest.New(t, dbtest.SQLite(t), func(c *coretest.Core) {
			c.Policy.Agent, c.Policy.AssignTo, c.Policy.RemindAfter = "", "owner", remindAfter
			c.Policy.Operators = []string{"lead", "second"}
		})
		c.Say("a", "Help")
		c.Advance(14 * time.Minute)
		wantCount(c, 1, `inbox WHERE operator = 'lead'`)
		wantCount(c, 0, `inbox WHERE operator = 'second'`)
		c.Advance(time.Minute)
		wantCount(c, 1, `inbox WHERE operator = 'second'`)
	}
}

func TestASnoozedConversationKeepsItsHolderAndComesBackOnTime(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, database string) {
		c := coretest.New(t, database, func(c *coretest.Core) {
			c.Policy.HandbackAfter, c.Policy.Retention = time.Hour, time.Hour
		})
		id := c.Say("a", "Hello").ConversationID
		_, err := c.Desk.Change(t.Context(), c.Owner, id, handoff.Takeover, desk.HandoffRequest{})
		c.Check(err)
		_, err = c.Desk.Snooze(t.Context(), c.Owner, id, new(c.Now().Add(72*time.Hour)), ledger.Expectation{})
		c.Check(err)

		automatic := coretest.Message("", "a", "I am on holiday")
		automatic.Aside = "it is automatic"
		_, err = c.Admit(automatic)
		c.Check(err)
		c.Advance(71 * time.Hour)
		c.Restart()
		wantCount(c, 0, `alerts`)

		c.Advance(time.Hour)
		if view := c.Conversation(id); view.SnoozedUntil != nil || view.Handoff.State != handoff.Person {
			t.Fatalf("after its time it is %+v", view)
		}
		wantCount(c, 1, `alerts WHERE kind = 'snooze_ended'`)
		c.Advance(15 * time.Minute)
		wantCount(c, 1, `alerts WHERE kind = 'party_waiting'`)
	})
}

func TestABareNumberIsARatingOnlyFromThePartyOnceAndWithinAWeek(t *testing.T) {
	t.Parallel()
	c := coretest.New(t, dbtest.SQLite(t), func(c *coretest.Core) { c.Policy.AskRating = true })
	for key, test := range map[string]struct {
		from   string
		after  time.Duration
		texts  []string
		closed bool
	}{
		"a score":     {texts: []string{"5"}, closed: true},
		"no score":    {texts: []string{"6"}},
		"a second":    {texts: []string{"5", "2"}},
		"too late":    {texts: []string{"5"}, after: 8 * 24 * time.Hour},
		"a bystander": {texts: []string{"5"}, from: "other"},
	} {
		id := c.Say(key, "Hello").ConversationID
		_, err := c.Desk.Change(t.Context(), c.Owner, id, handoff.Close, desk.HandoffRequest{})
		c.Check(err)
		c.Flush()
		c.Skip(test.after)
		for _, text := range test.texts {
			ev := coretest.Message("", key, text)
			if test.from != "" {
				ev.Party = channels.Party{ID: test.from}
			}
			_, err := c.Admit(ev)
			c.Check(err)
		}
		if view := c.Conversation(id); view.Closed != test.closed || (view.Unanswered == 0) != test.closed {
			t.Errorf("%s: closed is %v, with %d unanswered", key, view.Closed, view.Unanswered)
		}
	}
}

func TestEachSnoozeThatEndsHasItsOwnAlertAndOneEndedByHandIsNotForgotten(t *testing.T) {
	t.Parallel()
	c := coretest.New(t, dbtest.SQLite(t), func(c *coretest.Core) {
		c.Policy.Agent, c.Policy.AssignTo, c.Policy.RemindAfter = "", "owner", 0
		c.Policy.Operators = []string{"lead", "second"}
	})
	snooze := func(id string, until *time.Time) {
		_, err := c.Desk.Snooze(t.Context(), c.Owner, id, until, ledger.Expectation{})
		c.Check(err)
	}
	tomorrow := c.Now().Add(24 * time.Hour)
	for i := range 9 {
		snooze(c.Say(fmt.Sprint("party-", i), "Help").ConversationID, &tomorrow)
	}
	snooze("conv_1", nil)
	c.Advance(15 * time.Minute)
	wantCount(c, 1, `inbox WHERE operator = 'second'`)
	c.Advance(tomorrow.Sub(c.Now()))
	wantCount(c, 8, `alerts WHERE kind = 'snooze_ended' AND conversation_id > 0`)
}
