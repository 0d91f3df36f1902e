package archive_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"chatgateway/channels"
	"chatgateway/handoff"
	"chatgateway/internal/ledger"
	"chatgateway/internal/operator/desk"
	"chatgateway/internal/record/archive"
	"chatgateway/internal/record/search"
	"chatgateway/internal/record/views"
	"chatgateway/internal/testkit/coretest"
	"chatgateway/internal/testkit/dbtest"
	"chatgateway/sqlstore"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

// history stores three conversations. conv_1 has five entries and a person holds it,
// conv_2 is closed, and conv_3 waits for the agent.
func history(t *testing.T, database string) *coretest.Core {
	c := coretest.New(t, database, nil)
	ctx := t.Context()
	first := coretest.Message("e1", "a", "Where is my parcel? \x00\xff")
	first.Attachments = []channels.Attachment{{Name: "label.txt", Data: []byte("tracking")}}
	_, err := c.Admit(first)
	c.Check(err)
	c.Answer("On its way")
	c.Flush()
	c.Say("a", "=HYPERLINK(\"http://example.com\")")
	_, _, err = c.Desk.Write(ctx, c.Owner, "conv_1", ledger.Message{Written: ledger.Text("Let me look")})
	c.Check(err)
	c.Say("b", "Thanks for the zebra")
	c.Answer("Welcome")
	c.Flush()
	_, err = c.Desk.Change(ctx, c.Owner, "conv_2", handoff.Close, desk.HandoffRequest{})
	c.Check(err)
	c.Say("c", "Anyone?")
	c.Check(search.CatchUp(ctx, c.DB))
	return c
}

func faults(t *testing.T, db *sqlstore.DB) string {
	t.Helper()
	report, err := archive.Verify(t.Context(), db, archive.Silent)
	if err != nil {
		t.Fatal(err)
	}
	var found []string
	for _, f := range report.Faults {
		found = append(found, strings.TrimSpace(fmt.Sprint(f.Kind, " ", f.ConversationID, " ", f.Seq)))
	}
	return strings.Join(found, "; ")
}

// rewrite replaces an entry's text and gives it the hash that fits, as a careful forger would.
func rewrite(seq int64) func(*coretest.Core) {
	return func(c *coretest.Core) {
		c.Check(c.DB.Write(c.T.Context(), func(tx *sqlstore.Tx) error {
			var previous, forged []byte
			err := ledger.EachEntry(tx, 1, 0, seq, func(e *ledger.StoredEntry) error {
				e.Text = "forged"
				forged, previous = ledger.Hash(previous, 1, &e.Entry, e.RawFacts), e.Hash
				return nil
			})
			_, err2 := tx.Exec(
				`UPDATE entries SET text = 'forged', hash = $2 WHERE conversation_id = 1 AND seq = $1`,
				seq,
				forged,
			)
			return errors.Join(err, err2)
		}))
	}
}

func run(statements ...string) func(*coretest.Core) {
	return func(c *coretest.Core) {
		for _, statement := range statements {
			c.Exec(statement)
		}
	}
}

func TestVerifyNamesTheFirstBrokenEntryAndRebuildRefuses(t *testing.T) {
	const first = ` WHERE conversation_id = 1 AND seq `
	for name, tamper := range map[string]struct {
		do   func(*coretest.Core)
		want string
	}{
		"text":              {run(`UPDATE entries SET text = 'other'` + first + `>= 2`), "edited conv_1 2"},
		"author":            {run(`UPDATE entries SET author_name = 'other'` + first + `= 1`), "edited conv_1 1"},
		"facts":             {run(`UPDATE entries SET facts = '{'` + first + `= 4`), "edited conv_1 4"},
		"time":              {run(`UPDATE entries SET at = at + 1` + first + `= 5`), "edited conv_1 5"},
		"one deleted":       {run(`DELETE FROM entries` + first + `= 3`), "missing conv_1 3"},
		"the end deleted":   {run(`DELETE FROM entries` + first + `> 3`), "cut off conv_1 4"},
		"one replaced":      {rewrite(2), "forked conv_1 2"},
		"the last replaced": {rewrite(5), "forked conv_1 5"},
		"the head set back": {run(`UPDATE conversations SET head_seq = 3 WHERE id = 1`), "forked conv_1 4"},
		"the head deleted":  {run(`DELETE FROM conversations WHERE id = 2`), "missing conv_2 1"},
		"all of one deleted": {
			run(`DELETE FROM conversations WHERE id = 2`, `DELETE FROM entries WHERE conversation_id = 2`),
			"cut off conv_2 1",
		},
	} {
		t.Run(name, func(t *testing.T) {
			dbtest.Each(t, func(t *testing.T, database string) {
				c := history(t, database)
				tamper.do(c)
				c.Exec(`UPDATE conversations SET version = 9 WHERE id = 3`)
				if got := faults(t, c.DB); strings.Trim(strings.ReplaceAll(got, "stale conv_3 0", ""), "; ") != tamper.want {
					t.Errorf("got %q, want %q", got, tamper.want)
				}
				if _, err := archive.Rebuild(
					t.Context(),
					c.Ledger,
					archive.Silent,
				); !errors.Is(err, archive.ErrBroken) ||
					c.Count(`conversations WHERE version = 9`) != 1 {
					t.Errorf("rebuild gave %v, or changed something", err)
				}
			})
		})
	}
}

func TestRebuildRestoresWhatIsDerived(t *testing.T) {
	for name, tamper := range map[string]struct{ do, want string }{
		"nothing":  {`DELETE FROM pauses`, ""},
		"holder":   {`UPDATE conversations SET queue = 'agent', operator = '', version = 0 WHERE id = 1`, "stale conv_1 0"},
		"closed":   {`UPDATE conversations SET queue = 'agent' WHERE id = 2`, "stale conv_2 0"},
		"activity": {`UPDATE conversations SET activity_at = 5 WHERE id = 3`, "stale conv_3 0"},
		"words":    {`DELETE FROM search_words WHERE rowid = 8589934593`, "stale conv_2 0"},
		"figures":  {`UPDATE summaries SET needed_person = TRUE WHERE conversation_id = 2`, "stale conv_2 0"},
		"summary":  {`DELETE FROM summaries WHERE conversation_id = 2`, "stale conv_2 0"},
		"tally":    {`UPDATE waiting_counts SET waiting = 40`, "stale  0"},
	} {
		t.Run(name, func(t *testing.T) {
			dbtest.Each(t, func(t *testing.T, database string) {
				c := history(t, database)
				c.Say("d", "Soon forgotten")
				c.Check(search.CatchUp(t.Context(), c.DB))
				c.Check(c.Gate.Forget(t.Context(), coretest.Channel, "conv_4"))
				before := picture(c)
				if c.Exec(tamper.do); faults(t, c.DB) != tamper.want {
					t.Errorf("got %q, want %q", faults(t, c.DB), tamper.want)
				}
				_, err := archive.Rebuild(t.Context(), c.Ledger, archive.Silent)
				if c.Check(err); faults(t, c.DB) != "" || picture(c) != before {
					t.Errorf("still %q\n got %s\nwant %s", faults(t, c.DB), picture(c), before)
				}
			})
		})
	}
}

// picture is what operators would see of [history].
func picture(c *coretest.Core) (seen string) {
	for _, filter := range []views.ConversationFilter{{}, {Text: "zebra"}, {State: "person"}} {
		list, err := c.Views.Conversations(c.T.Context(), c.Owner, filter, views.Page{Limit: 10})
		c.Check(err)
		for _, item := range list.Items {
			seen += fmt.Sprint(item.ID, item.Closed, item.Handoff.State, item.Handoff.Version, " ")
		}
		seen += "| "
	}
	return seen + fmt.Sprint(
		c.Count(`daily_counts WHERE conversations = 4 AND agent_alone = 1`),
		c.Count(coretest.WaitingCounts+` WHERE waiting = 1`),
		c.Count(`entries`),
	)
}

func TestARebuiltHandoffTakesEffect(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, database string) {
		c := history(t, database)
		c.Answer()
		c.Exec(`UPDATE conversations SET queue = 'person', operator = 'nobody' WHERE id = 3`)
		c.Exec(`UPDATE conversations SET queue = 'agent', operator = '' WHERE id = 1`)
		c.Say("a", "The agent must not get this")
		c.Say("c", "The agent must get this")
		_, err := archive.Rebuild(t.Context(), c.Ledger, archive.Silent)
		if c.Check(err); c.Answer().Conversation.ID != "conv_3" || len(c.Claim(1)) > 0 {
			t.Error("the turns do not follow the rebuilt handoffs")
		}
	})
}

func TestForgottenTextLeavesTheFile(t *testing.T) {
	path := dbtest.SQLite(t)
	c := history(t, path)
	c.Say("d", "qqxyzzy "+strings.Repeat("qqplugh ", 2000))
	c.Check(search.CatchUp(t.Context(), c.DB))
	c.Check(c.Gate.Forget(t.Context(), coretest.Channel, "conv_4"))
	c.Advance(time.Hour)
	c.Check(search.Recheck(t.Context(), c.DB))
	c.Check(c.DB.Close())
	file := read(t, path)
	for word, want := range map[string]bool{"xyzzy": false, "plugh": false, "zebra": true} {
		if strings.Contains(file, word) != want {
			t.Errorf("%s in the file: %v", word, !want)
		}
	}
}
