package archive_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"chatgateway/channels"
	"chatgateway/handoff"
	"chatgateway/internal/agents"
	"chatgateway/internal/ledger"
	"chatgateway/internal/operator/desk"
	"chatgateway/internal/record/archive"
	"chatgateway/internal/record/search"
	"chatgateway/internal/record/views"
	"chatgateway/internal/testkit/coretest"
	"chatgateway/internal/testkit/dbtest"
	"chatgateway/internal/testkit/need"
)

const card = "My card is 4111222233334444"

func cardMessage() channels.Event {
	ev := coretest.Message("card", "a", card)
	ev.MessageID, ev.Thread.Title, ev.Metadata = "card", card, []byte(`{"number": "4111222233334444"}`)
	ev.Attachments = []channels.Attachment{
		{Name: "4111222233334444.txt", Data: []byte(card)},
		{Name: "scan", Data: []byte(strings.Repeat(card, ledger.ChunkBytes/8))},
	}
	return ev
}

// pastedCard stores a message that an edit, a quote, a title, a reason, an alert and a subscriber's event repeat.
func pastedCard(t *testing.T, database string) *coretest.Core {
	c := coretest.New(t, database, func(c *coretest.Core) {
		c.Policy.Subscriptions = map[string][]string{ledger.HandoffChanged: {"crm"}}
	})
	edit, quote := cardMessage(), coretest.Message("", "a", "Is that right?")
	edit.Action, edit.Text, edit.Attachments = channels.Edit, card+", sorry", nil
	quote.Context = []channels.Excerpt{{Kind: channels.Quote, Text: card}, {Kind: channels.Signature, Text: "Lovelace"}}
	for _, ev := range []channels.Event{cardMessage(), edit, quote} {
		_, err := c.Admit(ev)
		c.Check(err)
	}
	request := agents.Reply{Handoff: &agents.HandoffRequest{Reason: "They wrote: " + card}}
	_, err := c.Lease(c.Claim(1)[0]).Reply(t.Context(), request)
	c.Check(err)
	_, err = c.Desk.Change(t.Context(), c.Owner, "conv_1", handoff.Takeover, desk.HandoffRequest{})
	c.Check(err)
	c.Check(search.CatchUp(t.Context(), c.DB))
	return c
}

func matches(c *coretest.Core, words string) int {
	filter := views.ConversationFilter{Text: words}
	found, err := c.Views.Conversations(c.T.Context(), c.Owner, filter, views.Page{Limit: 5})
	c.Check(err)
	return len(found.Items)
}

func TestAnErasedMessageIsNowhereAndTheRecordStillVerifies(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, database string) {
		c := pastedCard(t, database)
		if matches(c, "4111222233334444") != 1 {
			t.Fatal("the message is not found before it is erased")
		}
		for range 2 {
			c.Check(c.Desk.Erase(t.Context(), c.Owner, "conv_1", 1))
		}
		c.Advance(0)
		if again, err := c.Admit(cardMessage()); err != nil || !again.Duplicate {
			t.Errorf("a replay got %+v, %v", again, err)
		}
		c.Advance(0)
		if matches(c, "4111222233334444") != 0 || matches(c, "Lovelace") != 1 || c.Count("entries") != 6 {
			t.Errorf("the index or the record is wrong:\n%s", exported(c, "jsonl", archive.Selection{}))
		}
		if found := faults(t, c.DB); found != "" {
			t.Errorf("verify found %s", found)
		}
		digests := c.Count("receipts WHERE seq <= 2 AND digest IS NOT NULL")
		if digests+c.Count("entries WHERE seq <= 2 AND salt IS NOT NULL") > 0 {
			t.Error("a guess at the text can still be confirmed")
		}
		c.Check(search.Recheck(t.Context(), c.DB))
		backup := filepath.Join(t.TempDir(), "all.db")
		_, err := archive.Backup(t.Context(), c.DB, backup, archive.Silent)
		c.Check(err)
		everything, err := os.ReadFile(backup)
		c.Check(err)
		if at := strings.Index(string(everything), "4111222233334444"); at >= 0 {
			t.Errorf("a backup still holds %q", everything[at-80:at+20])
		}
	})
}

func TestErasingFindsANumberInOtherWordsAndRestartsTheTurnThatHasIt(t *testing.T) {
	c := coretest.New(t, dbtest.SQLite(t), nil)
	ev := coretest.Message("1", "a", "Order 5521: I want a refund to my card 4111 2222 3333 4444, thanks")
	ev.Thread.Title = "Order 5521"
	need.Value(c.Admit(ev))
	c.Say("a", "Hello?")
	c.Check(c.Lease(c.Claim(1)[0]).Fail(t.Context(), "cannot charge 4111222233334444"))
	c.Skip(time.Minute)
	running := c.Lease(c.Claim(1)[0])
	request := &agents.HandoffRequest{Reason: "refund to 4111-2222-3333-4444", Summary: "Card 4111222233334444."}
	need.Value(running.Reply(t.Context(), agents.Reply{Handoff: request, Done: new(false)}))

	c.Check(c.Desk.Erase(t.Context(), c.Owner, "conv_1", 1))
	echo := agents.Reply{Messages: []agents.ReplyMessage{agents.Says("Is it 4111222233334444?")}}
	if _, err := running.Reply(t.Context(), echo); err == nil {
		t.Error("the attempt that had the message went on")
	}
	for _, rows := range []string{"entries WHERE text || facts", "turns WHERE progress", "alerts WHERE body"} {
		if c.Count(rows+" LIKE '%4444%'") > 0 {
			t.Errorf("the number is still among the %s", rows)
		}
	}
	if left := c.Conversation("conv_1"); left.Title != "Order 5521" || left.Summary != nil || faults(t, c.DB) != "" {
		t.Errorf("it left %+v", left)
	}
	if said := c.Answer("Yes").Messages; len(said) != 1 || said[0].Text != "Hello?" {
		t.Errorf("the next attempt got %+v", said)
	}
}

func TestVerifyFindsAnyOtherChangeBesideAnErasure(t *testing.T) {
	for change, want := range map[string]string{
		`UPDATE entries SET text = 'forged' WHERE seq = 1`:                                   "edited conv_1 1",
		`UPDATE entries SET author_name = 'Eve' WHERE seq = 2`:                               "edited conv_1 2",
		`UPDATE entries SET text = 'forged' WHERE seq = 3`:                                   "edited conv_1 3",
		`UPDATE entries SET text = '', salt = NULL, facts = '{"erased":true}' WHERE seq = 7`: "edited conv_1 7",
		`UPDATE entries SET salt = NULL WHERE seq = 7`:                                       "edited conv_1 7",
	} {
		c := pastedCard(t, dbtest.SQLite(t))
		c.Check(c.Desk.Erase(t.Context(), c.Owner, "conv_1", 1))
		c.Say("a", "Thanks")
		c.Exec(change)
		if got := faults(t, c.DB); got != want {
			t.Errorf("after %s, verify found %q, want %q", change, got, want)
		}
	}
}
