package intake_test

import (
	"testing"
	"time"

	"chatgateway/channels"
	"chatgateway/handoff"
	"chatgateway/internal/testkit/coretest"
)

func closeEvent(id, key, by string) channels.Event {
	return channels.Event{Action: channels.Close, ID: id, Thread: channels.Thread{Key: key},
		Party: channels.Party{ID: by}}
}

func staffMessage(id, key string) channels.Event {
	ev := message(id, key, "Fixed.")
	ev.Party, ev.Operator = channels.Party{ID: "sam"}, &channels.Operator{ID: "github:sam", Name: "Sam"}
	return ev
}

func stamped(ev channels.Event, second int64) channels.Event {
	ev.At = time.Unix(1_700_000_000+second, 0)
	return ev
}

func expectState(c *coretest.Core, id string, state handoff.State, closed bool) {
	c.T.Helper()
	if view := c.Conversation(id); view.Handoff.State != state || view.Closed != closed {
		c.T.Fatalf("got %s and closed %v, want %s and %v", view.Handoff.State, view.Closed, state, closed)
	}
}

func TestAGuessedCloseEndsOnlyAFinishedConversation(t *testing.T) {
	withCore(t, nil, func(_ *testing.T, c *coretest.Core) {
		guess := func(id, want string) {
			c.T.Helper()
			ev := closeEvent(id, "ada", "platform")
			ev.Doubtful = true
			expect(c, ev, want)
		}
		id := c.Say("ada", "Help").ConversationID
		guess("unanswered", "held")
		c.Answer("Hello")
		guess("unsent", "held")
		c.Flush()
		guess("finished", "accepted")
		expectState(c, id, handoff.Agent, true)

		expect(c, staffMessage("1", "ada"), "held")
		guess("taken over", "held")
		expectState(c, id, handoff.Person, false)
	})
}

func TestClosingWordsLeaveAConversationClosed(t *testing.T) {
	withCore(t, nil, func(_ *testing.T, c *coretest.Core) {
		id := expect(c, stamped(message("1", "ada", "Help"), 0), "accepted").ConversationID
		expect(c, stamped(closeEvent("2", "ada", "sam"), 61), "accepted")
		if receipt := expect(c, stamped(staffMessage("3", "ada"), 60), "held"); receipt.Seq == 0 {
			c.T.Fatal("the words were not stored")
		}
		expectState(c, id, handoff.Agent, true)

		expect(c, stamped(message("4", "ada", "Wait"), 61), "accepted")
		expectState(c, id, handoff.Agent, false)
		expect(c, stamped(closeEvent("5", "ada", "sam"), 120), "accepted")
		expect(c, stamped(staffMessage("6", "ada"), 180), "held")
		expectState(c, id, handoff.Person, false)
	})
}

func TestACloseThatWasOvertakenEndsNothing(t *testing.T) {
	withCore(t, nil, func(_ *testing.T, c *coretest.Core) {
		id := c.Say("ada", "Help").ConversationID
		expect(c, stamped(staffMessage("1", "ada"), 600), "held")
		expect(c, stamped(closeEvent("2", "ada", "ada"), 60), "held")
		expectState(c, id, handoff.Person, false)
	})
}
