package intake_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"chatgateway/channels"
	"chatgateway/intake"
	"chatgateway/internal/ledger"
	"chatgateway/internal/testkit/coretest"
	"chatgateway/internal/testkit/dbtest"
)

// atOnce offers events while the channel is locked, so that they meet in batches, and returns what each got.
func atOnce(c *coretest.Core, events []channels.Event) (receipts []channels.Receipt, errs []error) {
	receipts, errs = make([]channels.Receipt, len(events)), make([]error, len(events))
	var callers, started sync.WaitGroup
	c.Check(c.Ledger.Write(c.T.Context(), func(tx *ledger.Tx) error {
		_, err := tx.LockChannel(coretest.Channel)
		started.Add(len(events))
		for i, ev := range events {
			callers.Go(func() {
				started.Done()
				receipts[i], errs[i] = c.Admit(ev)
			})
		}
		started.Wait()
		return err
	}))
	callers.Wait()
	return receipts, errs
}

func TestEventsOfOneBatchSeeEachOther(t *testing.T) {
	withCore(t, func(p *channels.Policy) { p.Limits.MessagesPerPartyPerDay = 3 }, func(t *testing.T, c *coretest.Core) {
		var events []channels.Event
		for n := range 60 {
			// Five parties each send four messages three times over, into conversations that do not exist yet.
			ev := message(fmt.Sprint(n%20), fmt.Sprint("party", n%5), "Hello")
			ev.MessageID, ev.Twins = ev.ID, []string{"twin" + ev.ID, "twin" + ev.ID}
			events = append(events, ev)
		}
		receipts, errs := atOnce(c, events)
		fresh := 0
		for i, r := range receipts {
			if errs[i] == nil && !r.Duplicate {
				fresh++
			}
		}
		got := fmt.Sprint(fresh, c.Count("entries"), c.Count("conversations"), c.Count("turns"),
			c.Count("parties WHERE messages = 3"), c.Count("quarantine"),
			c.Count(coretest.WaitingCounts+" WHERE waiting = 15"))
		if got != "15 15 5 5 5 5 1" {
			t.Errorf("new receipts, entries, conversations, turns, full parties, refusals and true counts are %s", got)
		}
	})
}

// roundTrips admits events at once, and counts what that took.
func roundTrips(c *coretest.Core, network *dbtest.Proxy, events []channels.Event) (int64, error) {
	before := network.RoundTrips()
	_, errs := atOnce(c, events)
	return network.RoundTrips() - before, errors.Join(errs...)
}

func TestABatchTakesAFewRoundTripsWhateverItsSize(t *testing.T) {
	t.Parallel()
	network := dbtest.NewProxy(t, dbtest.Postgres(t))
	c := coretest.New(t, network.URL, func(c *coretest.Core) { c.Policy.Limits.NewConversationsPerHour = 0 })
	network.Delay(2 * time.Millisecond) // so that a batch is under way while the next gathers
	const count = 128
	for _, round := range []struct{ kind, id, key, text string }{
		{"first", "a", "a", "Hello"},
		{"new", "b", "b", "Hello"},
		{"known", "c", "b", "Hello"},
		{"repeated", "c", "b", "Hello"},
		{"refused", "c", "b", "Other words"},
		{"later", "d", "b", "Hello"},
	} {
		var events []channels.Event
		for n := range count {
			ev := message(fmt.Sprint(round.id, n), fmt.Sprint(round.key, n), round.text)
			ev.MessageID = ev.ID
			events = append(events, ev)
		}
		took, err := roundTrips(c, network, events)
		if round.kind != "refused" {
			c.Check(err)
		}
		// The first prepare the statements.
		if took > count/2 && round.kind != "first" {
			t.Errorf("%d %s events took %d round trips", count, round.kind, took)
		}
	}
	if got := fmt.Sprint(c.Count("quarantine"), c.Count("alerts WHERE count = 128")); got != "128 1" {
		t.Errorf("refusals, and alerts that count them all, are %s", got)
	}
}

func TestABatchThatAsksForPeopleTakesAFewRoundTripsToo(t *testing.T) {
	t.Parallel()
	// Each series has five alerts of its own and one for the flood. Under assign_to, each assignee has a series.
	for role, want := range map[string]string{"": "6 1 0", "owner": "12 2 128"} {
		network := dbtest.NewProxy(t, dbtest.Postgres(t))
		c := coretest.New(t, network.URL, func(c *coretest.Core) {
			c.Policy.Agent, c.Policy.AssignTo, c.Policy.Limits.NewConversationsPerHour = "", role, 0
			c.Policy.Operators = []string{"lead", "second"}
		})
		second := c.Ledger.Operators[0]
		second.ID = "second"
		c.Ledger.Operators = append(c.Ledger.Operators, second)
		network.Delay(2 * time.Millisecond)
		const count = 128
		var took int64
		for _, round := range []string{"which prepares the statements and begins the flood", "measured"} {
			var events []channels.Event
			for n := range count {
				events = append(events, message(fmt.Sprint(round, n), fmt.Sprint(round, n), "Hello"))
			}
			var err error
			took, err = roundTrips(c, network, events)
			c.Check(err)
		}
		if took > count/2 {
			t.Errorf("assign_to %q: %d events took %d round trips", role, count, took)
		}
		got := fmt.Sprint(c.Count("alerts"), c.Count("alerts WHERE count IN (251, 123)"),
			c.Count("conversations WHERE assignee = 'second'"))
		if got != want {
			t.Errorf("assign_to %q: alerts, exact floods and the second's share are %s, want %s", role, got, want)
		}
	}
}

func TestBatchesThatOverlapOnADistantDatabaseStayExact(t *testing.T) {
	t.Parallel()
	network := dbtest.NewProxy(t, dbtest.Postgres(t))
	c := coretest.New(t, network.URL, func(c *coretest.Core) { c.Policy.Limits.MessagesPerPartyPerDay = 10 })
	c.Exec(`ALTER TABLE entries ADD CHECK (text <> 'Unstorable')`)
	c.Exec(`CREATE TABLE followers (pid integer)`)
	c.Exec(`CREATE FUNCTION look_behind() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(0.01);
		INSERT INTO followers SELECT pid FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY (pg_blocking_pids(pid));
		RETURN NEW; END'`)
	c.Exec(`CREATE TRIGGER at_commit AFTER UPDATE ON channels FOR EACH ROW EXECUTE FUNCTION look_behind()`)
	network.Delay(30 * time.Millisecond)

	// Each of twelve messages is sent by four callers, who start at different ones.
	var callers sync.WaitGroup
	var fresh, failed atomic.Int64
	for caller := range 4 {
		callers.Go(func() {
			for n := range 12 {
				ev := message(fmt.Sprint((n+2*caller)%12), "one", "Hello")
				if caller == 0 && n == 2 {
					ev = message("bad", "other", "Unstorable")
				}
				receipt, err := c.Admit(ev)
				if _, refused := errors.AsType[*channels.Refusal](err); err != nil && !refused {
					failed.Add(1)
				} else if err == nil && !receipt.Duplicate {
					fresh.Add(1)
				}
			}
		})
	}
	callers.Wait()
	got := fmt.Sprint(fresh.Load(), failed.Load(), c.Count("entries"), c.Count("quarantine"))
	if got != "10 1 10 2" {
		t.Errorf("new receipts, failures, entries and refusals are %s", got)
	}
	if c.Count("followers") == 0 {
		t.Error("no batch was waiting for the lock while another committed")
	}
}

// onLocking has the core's gate call do whenever a batch asks for the channel's lock.
func onLocking(c *coretest.Core, do func()) {
	watched := c.DB.Guarded(func(statement string) error {
		if strings.Contains(statement, "pg_advisory_xact_lock") {
			do()
		}
		return nil
	})
	c.Gate = intake.NewOn(ledger.New(watched, c.Ledger.Rules))
}

func TestNoBatchOvertakesOneThatFailedAtItsCommit(t *testing.T) {
	t.Parallel()
	network := dbtest.NewProxy(t, dbtest.Postgres(t))
	c := coretest.New(t, network.URL, nil)
	c.Exec(`ALTER TABLE entries ADD CHECK (text <> 'Unstorable')`)
	network.Delay(30 * time.Millisecond)

	// A batch's opening makes the next senders come, so each batch has others behind it.
	texts := make(chan []string, 4)
	texts <- nil // the lane learns the distance
	texts <- []string{"1", "Unstorable", "1"}
	texts <- []string{"2", "2"}
	texts <- []string{"3", "3"}
	close(texts)
	var callers sync.WaitGroup
	var ids atomic.Int64
	onLocking(c, func() {
		for _, text := range <-texts {
			callers.Go(func() { _, _ = c.Admit(message(fmt.Sprint(ids.Add(1)), "one", text)) })
		}
	})
	c.Say("one", "Hello")
	c.Say("one", "0")
	callers.Wait()
	stored := c.Count(`entries WHERE LENGTH(text) = 1`)
	overtaken := c.Count(`entries a, entries b WHERE LENGTH(a.text || b.text) = 2 AND a.seq < b.seq AND a.text > b.text`)
	if stored != 7 || overtaken > 0 {
		t.Errorf("%d of 7 are stored, and %d pairs are out of order", stored, overtaken)
	}
}

func TestAnEventIsNotStoredIfItsCallerLeftDuringTheWaitForTheLock(t *testing.T) {
	t.Parallel()
	c := coretest.New(t, dbtest.Postgres(t), nil)
	ctx, leave := context.WithCancel(t.Context())
	onLocking(c, leave)
	if _, err := c.Gate.Admit(ctx, coretest.Channel, message("gone", "one", "Hello")); !errors.Is(err, context.Canceled) {
		t.Errorf("the caller got %v", err)
	}
	if seq := c.Say("one", "The next").Seq; seq != 1 {
		t.Errorf("the next event is entry %d", seq)
	}
}
