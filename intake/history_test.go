package intake_test

import (
	"strings"
	"testing"

	"chatgateway/channels"
	"chatgateway/internal/ledger"
	"chatgateway/internal/testkit/coretest"
)

func quoting(id, text string, earlier ...string) channels.Event {
	ev := message(id, "ada", text)
	for _, text := range earlier {
		ev.History = append(ev.History, channels.Excerpt{Kind: channels.Quote, Text: text})
	}
	return ev
}

func TestWhatIsTypedIntoAQuoteJoinsTheTextOnce(t *testing.T) {
	withCore(t, nil, func(t *testing.T, c *coretest.Core) {
		first := message("1", "ada", "I want a chair.")
		first.Context = []channels.Excerpt{{Kind: channels.Signature, Text: "Ada Lovelace"}}
		expect(c, first, "accepted")
		c.Answer("Please tell us:\n\n1. Which **size** do you need?\n1. And which [colour](https://example.com/c)?")

		const filledIn = "Please tell us:\n1. Which size\ndo you need? Large\n2. And which colour (https://example.com/c)?"
		second := quoting("2", "My answers are below.", filledIn, "I want a chair.\n--\nAda Lovelace")
		expect(c, second, "accepted")
		expectAsked(c, "My answers are below.\n\n> 1. Which size do you need?\nLarge")
		if receipt, err := c.Gate.Admit(t.Context(), coretest.Channel, second); err != nil || !receipt.Duplicate {
			t.Errorf("the same event again gives %+v, %v", receipt, err)
		}

		expect(c, quoting("3", "Thanks", "Noted.", "My answers are below.", filledIn), "accepted")
		expectAsked(c, "Thanks")
	})
}

func TestAQuoteThatIsNotOnRecordIsContextOnce(t *testing.T) {
	withCore(t, nil, func(t *testing.T, c *coretest.Core) {
		id := expect(c, quoting("1", "Why?", "Your order is cancelled."), "accepted").ConversationID
		if m := c.Answer("Sorry.").Messages[0]; m.Text != "Why?" || len(m.Context) != 1 ||
			m.Context[0].Text != "Your order is cancelled." {
			t.Errorf("got %+v", m)
		}

		// A note was never sent, so a match with it must not show.
		written := ledger.Message{Written: ledger.Text("This may be fraud"), Note: true}
		_, _, err := c.Desk.Write(t.Context(), c.Owner, id, written)
		c.Check(err)
		expect(c, quoting("2", "Well?", "This may be fraud", "Why?", "Your order is cancelled."), "accepted")
		if m := c.Answer().Messages[0]; m.Text != "Well?" || len(m.Context) != 1 || m.Context[0].Text != "This may be fraud" {
			t.Errorf("got %+v", m)
		}
	})
}

func TestAQuoteTooLongToCompareIsContext(t *testing.T) {
	withCore(t, nil, func(t *testing.T, c *coretest.Core) {
		c.Say("ada", "Hello")
		c.Answer("Which size do you need?")
		expect(c, quoting("2", "Below", "Which size do you need? Large"+strings.Repeat(".", 256<<10)), "accepted")
		if m := c.Answer().Messages[0]; m.Text != "Below" || !strings.Contains(m.Context[0].Text, "Large") {
			t.Errorf("got %.100v", m)
		}
	})
}

func TestAnswersPastTheLengthLimitStayInTheirQuote(t *testing.T) {
	withCore(t, func(p *channels.Policy) { p.Limits.CharsPerMessage = 20 }, func(t *testing.T, c *coretest.Core) {
		c.Say("ada", "Hello")
		c.Answer("Which size do you need?")
		expect(c, quoting("2", "Below", "Which size do you need? The largest one"), "accepted")
		if m := c.Answer().Messages[0]; m.Text != "Below" || !strings.HasSuffix(m.Context[0].Text, "The largest one") {
			t.Errorf("got %+v", m)
		}
	})
}
