package intake_test

import (
	"slices"
	"testing"
	"time"

	"chatgateway/channels"
	"chatgateway/internal/agents"
	"chatgateway/internal/testkit/coretest"
	"chatgateway/internal/testkit/need"
)

func posted(id, text string) channels.Event {
	ev := message(id, "ada", text)
	ev.MessageID = id
	return ev
}

// edited is an edit that does not call on the agent, made so many seconds after the epoch.
func edited(id, text string, at int64) channels.Event {
	ev := posted(id, text)
	ev.Action, ev.At, ev.Aside = channels.Edit, time.Unix(at, 0), "it does not call on the bot"
	return ev
}

func calling(ev channels.Event) channels.Event {
	ev.Aside = ""
	return ev
}

func deleted(id string) channels.Event { return channels.Event{Action: channels.Delete, MessageID: id} }

func expectTexts(c *coretest.Core, messages []agents.Message, want ...string) {
	c.T.Helper()
	var got []string
	for _, m := range messages {
		got = append(got, m.Text)
	}
	if !slices.Equal(got, want) {
		c.T.Errorf("the agent sees %q, want %q", got, want)
	}
}

func TestAnAgentSeesTheLatestTextAndNothingOfADeletedMessage(t *testing.T) {
	withCore(t, nil, func(_ *testing.T, c *coretest.Core) {
		expect(c, posted("1", "Order 6"), "accepted")
		expect(c, posted("2", "My password is x"), "accepted")
		expect(c, edited("1", "Order 8", 20), "held")
		expect(c, edited("1", "Order 8", 20), "ignored")
		expect(c, edited("1", "Order 7", 10), "ignored")
		expect(c, deleted("2"), "held")
		expect(c, deleted("2"), "ignored")
		expect(c, edited("2", "Back", 30), "ignored")
		expect(c, deleted("unknown"), "ignored")
		expect(c, edited("unknown", "Hm", 1), "ignored")
		if listed := need.Value(c.Views.Conversation(c.T.Context(), c.Owner, "conv_1")); listed.Preview.Text != "" {
			c.T.Errorf("the list shows %q", listed.Preview.Text)
		}
		expectTexts(c, c.Answer("Sent").Messages, "Order 8")

		expect(c, calling(edited("1", "Order 9", 40)), "held")
		expectNoTurn(c)
		expect(c, posted("3", "And?"), "accepted")
		expectTexts(c, c.Answer("Soon").History, "Order 9", "Sent")
		if n := c.Count("entries WHERE kind IN ('edit', 'deletion') AND of_seq > 0"); n != 3 {
			c.T.Errorf("%d changes are on record, want 3", n)
		}
	})
}

func TestAnEditOrADeletionThatOvertakesItsMessageWaitsForIt(t *testing.T) {
	withCore(t, nil, func(t *testing.T, c *coretest.Core) {
		expect(c, edited("1", "Order 8", 20), "ignored")
		expect(c, edited("1", "Order 8", 20), "ignored")
		expect(c, edited("1", "Order 7", 10), "ignored")
		expect(c, deleted("2"), "ignored")
		expect(c, edited("never", "Hm", 1), "ignored")
		expect(c, posted("1", "Order 6"), "accepted")
		expect(c, posted("2", "My password is x"), "accepted")
		expectTexts(c, c.Answer("Sent").Messages, "Order 8")
		if changes, left := c.Count("entries WHERE of_seq > 0"), c.Count("early_revisions"); changes != 2 || left != 1 {
			t.Errorf("%d changes are on record, and %d wait", changes, left)
		}
		c.Advance(time.Hour)
		c.Check(c.Gate.Sweep(t.Context()))
		if c.Count("early_revisions") != 0 {
			t.Error("the words of a message that never came are kept")
		}
	})
}

func TestAnEditDoesNotBringErasedWordsBack(t *testing.T) {
	withCore(t, nil, func(t *testing.T, c *coretest.Core) {
		id := expect(c, posted("1", "My card is 4111"), "accepted").ConversationID
		c.Check(c.Desk.Erase(t.Context(), c.Owner, id, 1))
		expect(c, edited("1", "My card is 4111!", 20), "ignored")
		expect(c, deleted("1"), "held")
	})
}

func TestATurnOfDeletedMessagesEndsWithoutItsAgent(t *testing.T) {
	withCore(t, nil, func(t *testing.T, c *coretest.Core) {
		id := expect(c, posted("1", "Oops"), "accepted").ConversationID
		expect(c, deleted("1"), "held")
		expectNoTurn(c)
		if left := c.Conversation(id).Unanswered; left != 0 || c.Count("turns WHERE state = 'done'") != 1 {
			t.Errorf("%d messages are unanswered", left)
		}
	})
}

func TestAnEditStartsATurnOnlyIfItMakesAMessageOurs(t *testing.T) {
	withCore(t, nil, func(_ *testing.T, c *coretest.Core) {
		aside := posted("1", "Anyone?")
		aside.Aside = "it does not mention the bot"
		expect(c, aside, "held")
		expect(c, calling(edited("1", "@bot Anyone?", 1)), "accepted")
		turn := c.Answer("Me")
		expectTexts(c, turn.Messages, "@bot Anyone?")
		expectTexts(c, turn.History)
		expect(c, calling(edited("1", "@bot Anyone here?", 2)), "held")
		expectNoTurn(c)

		// The edit overtakes its message.
		expect(c, edited("2", "Second!", 2), "ignored")
		expect(c, calling(edited("2", "@bot Second", 3)), "accepted")
		if late, err := c.Admit(posted("2", "Second")); err != nil || !late.Duplicate {
			c.T.Errorf("the message itself got %+v, %v", late, err)
		}
		expectTexts(c, c.Answer("Yes").Messages, "@bot Second")
	})
}

func TestAMessageStoredWithoutItsIDIsFoundByItsReceipt(t *testing.T) {
	withCore(t, nil, func(_ *testing.T, c *coretest.Core) {
		id := expect(c, message("1", "ada", "Old"), "accepted").ConversationID
		expect(c, calling(edited("1", "New", 1)), "held")
		expect(c, posted("2", "More"), "accepted")
		expectTexts(c, c.Answer().Messages, "New", "More")
		c.Check(c.Gate.Forget(c.T.Context(), coretest.Channel, id))
		if again, err := c.Admit(calling(edited("1", "Newer", 2))); err != nil || !again.Duplicate {
			c.T.Errorf("the edit of a forgotten message got %+v, %v", again, err)
		}
		if c.Count("message_ids") != 0 {
			c.T.Error("a forgotten conversation's ids are left")
		}
	})
}
