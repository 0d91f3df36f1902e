package intake_test

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"chatgateway/channels"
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

func TestABatchTakesAFewRoundTripsWhateverItsSize(t *testing.T) {
	t.Parallel()
	network := dbtest.NewProxy(t, dbtest.Postgres(t))
	c := coretest.New(t, network.URL, func(c *coretest.Core) { c.Policy.Limits.NewConversationsPerHour = 0 })
	network.Delay(2 * time.Millisecond) // so that a batch is under way while the next gathers
	const count = 128
	for round, kind := range []string{"first", "new", "known", "repeated"} {
		var events []channels.Event
		for n := range count {
			ev := message(fmt.Sprint(min(round, 2), "/", n), fmt.Sprint(min(round, 1), "/", n), "Hello")
			ev.MessageID = ev.ID
			events = append(events, ev)
		}
		before := network.RoundTrips()
		_, errs := atOnce(c, events)
		c.Check(errors.Join(errs...))
		if took := network.RoundTrips() - before; took > count/2 && kind != "first" { // which prepares the statements
			t.Errorf("%d %s events took %d round trips", count, kind, took)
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
