package sqlstore_test

import (
	"errors"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"chatgateway/channels"
	"chatgateway/handoff"
	"chatgateway/internal/agents"
	"chatgateway/internal/ledger"
	"chatgateway/internal/operator/desk"
	"chatgateway/internal/record/archive"
	"chatgateway/internal/record/views"
	"chatgateway/internal/testkit/coretest"
	"chatgateway/internal/testkit/dbtest"
	"chatgateway/internal/turns"
)

var (
	stride = flag.Int("stride", 7,
		"TestEachCallFailsInTurn fails each commit, and every this-many other calls; 1 for all")
	errInjected = errors.New("injected")
)

// drill takes one conversation from a message, through an answer, a refusal and a
// takeover, back to the agent. Every actor repeats what failed, as a real one would.
type drill struct {
	*coretest.Core
	key  string
	seen []string
}

func (d *drill) again(step func() error) {
	d.T.Helper()
	err := step()
	if errors.Is(err, errInjected) {
		err = step()
	}
	d.Check(err)
}

// pass lets time go by, so that leases run out and retries fall due.
func (d *drill) pass() {
	d.Skip(3 * time.Minute)
	for range 2 {
		d.again(func() error { _, err := d.Turns.Reap(d.T.Context()); return err })
	}
	d.Skip(time.Minute)
}

func (d *drill) claim() (turn agents.Turn) {
	for range 3 {
		claimed, err := d.Turns.Claim(d.T.Context(), coretest.Agent, 1, 0, 0)
		if len(claimed) == 1 {
			return claimed[0]
		} else if !errors.Is(err, errInjected) {
			d.Check(err)
		}
		d.pass()
	}
	d.T.Fatal("the turn never came back")
	return turn
}

func (d *drill) reply(turn agents.Turn, text string) {
	d.again(func() error {
		_, err := d.Lease(turn).Reply(d.T.Context(), agents.Reply{Messages: []agents.ReplyMessage{agents.Says(text)}})
		if errors.Is(err, turns.ErrLeaseLost) {
			d.T.Error("a holder lost its lease")
		}
		return err
	})
}

func (d *drill) send() {
	for range 2 {
		d.again(func() error { _, err := d.Outbox.Flush(d.T.Context()); return err })
		d.Skip(time.Minute)
	}
}

func (d *drill) run() (id string) {
	ctx := d.T.Context()
	say := func(text string) {
		d.again(func() error {
			receipt, err := d.Admit(coretest.Message(d.key+text, d.key, text))
			id = max(id, receipt.ConversationID)
			if errors.As(err, new(*channels.Refusal)) {
				return nil
			}
			return err
		})
	}
	say("first")
	d.reply(d.claim(), "answer")
	d.send()
	say("second")
	say(strings.Repeat("long", 10))
	late := d.claim()
	d.again(func() error {
		_, _, err := d.Desk.Write(ctx, d.Owner, id, ledger.Message{ID: "m", Written: ledger.Text("person")})
		return err
	})
	d.reply(late, "late")
	d.send()
	say("third")
	d.again(func() error {
		_, err := d.Desk.Change(ctx, d.Owner, id, handoff.Handback, desk.HandoffRequest{})
		if errors.Is(err, handoff.ErrNotHolder) { // the first try did it
			return nil
		}
		return err
	})
	d.reply(d.claim(), "last")
	d.send()
	return id
}

func TestEachCallFailsInTurn(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, database string) {
		d := &drill{}
		d.Core = coretest.New(t, database, func(c *coretest.Core) {
			c.Policy.Limits.CharsPerMessage, c.Policy.Quarantine.MaxEvents = 20, 1e6
			c.Sender = coretest.Platform{Take: func(p channels.Part) error { d.seen = append(d.seen, p.Text); return nil }}
		})
		var calls []string
		doomed := -1
		d.DB.Intercept(func(call string) error {
			calls = append(calls, call)
			if len(calls)-1 == doomed {
				return errInjected
			}
			return nil
		})
		d.key = "clean"
		d.run()
		clean, tried := slices.Clone(calls), 0
		for n, call := range clean {
			if call != "committed" && n%*stride != 0 {
				continue
			}
			tried++
			d.key, d.seen, calls, doomed = fmt.Sprint("key", n), nil, nil, n
			id := d.run()
			doomed = -1
			if problem := d.judge(id); problem != "" {
				t.Fatalf("after failing call %d, %.80q: %s", n, call, problem)
			}
		}
		report, err := archive.Verify(t.Context(), dbtest.Open(t, database, readOnly), archive.Silent)
		t.Logf("%d of %d calls failed in turn", tried, len(clean))
		if err != nil || !report.Intact() || len(clean) < 100 {
			t.Errorf("%+v, %v", report, err)
		}
	})
}

// judge wants every text on record once, and every reply seen once or else shown as uncertain.
func (d *drill) judge(id string) string {
	entries, err := d.Views.Entries(d.T.Context(), d.Owner, id, views.EntryFilter{}, views.Page{Limit: 50})
	d.Check(err)
	var texts, sent []string
	for _, e := range entries.Items {
		if e.Kind == ledger.EntryMessage {
			texts = append(texts, e.Text)
		}
		switch {
		case e.Delivery == nil || (e.Text == "late" && e.Decision == handoff.Suppress):
		case e.Delivery.State == ledger.Sent:
			sent = append(sent, e.Text)
		case e.Delivery.State != ledger.Uncertain:
			return fmt.Sprintf("%q is %s", e.Text, e.Delivery.State)
		}
	}
	switch {
	case strings.Join(texts, " ") != "first answer second person late third last" || !slices.Equal(sent, d.seen):
		return fmt.Sprintf("on record %q, sent %q, seen %q", texts, sent, d.seen)
	case d.Conversation(id).Unanswered != 0 || d.Count(`quarantine WHERE conversation_key = '`+d.key+`'`) == 0:
		return "a message is unanswered, or the refusal is lost"
	}
	return ""
}
