package intake_test

import (
	"testing"
	"time"

	"chatgateway/channels"
	"chatgateway/handoff"
	"chatgateway/internal/testkit/coretest"
	"chatgateway/internal/testkit/dbtest"
)

func TestAHandbackThatComesLateLeavesTheHolderAlone(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, database string) {
		c, lead := coretest.New(t, database, nil), &channels.Operator{ID: "lead"}
		id := c.Say("t", "Help").ConversationID
		admit := func(ev channels.Event, age time.Duration, want handoff.State) {
			t.Helper()
			ev.Thread.Key, ev.Party.ID, ev.Operator, ev.At = "t", "staff", lead, c.Now().Add(-age)
			_, err := c.Admit(ev)
			c.Check(err)
			if got := c.Conversation(id).Handoff.State; got != want {
				t.Errorf("after %q %q from %s ago it is with the %s", ev.Action, ev.Text, age, got)
			}
		}
		admit(channels.Event{Action: channels.Takeover}, 0, handoff.Person)
		admit(channels.Event{Action: channels.Handback}, time.Hour, handoff.Person)
		admit(channels.Event{Text: "Mine"}, 0, handoff.Person)
		admit(channels.Event{Action: channels.Handback}, 5*time.Second, handoff.Person)
		admit(channels.Event{Text: "Earlier", HandbackBy: lead}, 5*time.Second, handoff.Person)
		admit(channels.Event{Text: "Done", HandbackBy: lead}, 0, handoff.Agent)
		admit(channels.Event{Text: "Missed", HandbackBy: lead}, time.Hour, handoff.Agent)
	})
}
