package sqlstore_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"chatgateway/internal/testkit/coretest"
	"chatgateway/internal/testkit/dbtest"
	"chatgateway/internal/testkit/need"
	"chatgateway/sqlstore"
)

const commitWaits = `SELECT EXISTS (SELECT FROM pg_stat_activity WHERE wait_event = 'SyncRep')`

func TestWhatTheStandbyLacksIsNeverAcknowledged(t *testing.T) {
	t.Parallel()
	primary := dbtest.NewServer(t)
	standby, replication := primary.Standby(t)
	db := hasty(t, dbtest.Either(standby.URL, primary.URL))
	need.NoError(t, put(t, db, "safe"))
	replication.Block()

	// PostgreSQL tells the client of a cancelled wait that the commit succeeded.
	patient, outcome := open(t, primary.URL+"&client_min_messages=error"), make(chan error)
	go func() { outcome <- put(t, patient, "doomed") }()
	primary.Await(t, commitWaits)
	primary.Exec(t, `SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE wait_event = 'SyncRep'`)
	fails(t, <-outcome, "no synchronous standby")
	primary.Await(t, `SELECT EXISTS (SELECT FROM pauses WHERE target = 'doomed')`) // the warning comes just before

	// The sender tries again, and the row is there: a duplicate, which writes nothing.
	var found bool
	fails(t, db.Write(t.Context(), func(tx *sqlstore.Tx) error {
		return tx.QueryRow(`SELECT EXISTS (SELECT FROM pauses WHERE target = 'doomed')`).Scan(&found)
	}), "no synchronous standby")

	// Nobody stops the old primary.
	standby.Promote(t)
	if put(t, db, "moved") != nil {
		need.NoError(t, put(t, db, "moved"))
	}
	if got := stored(t, db); !found || !slices.Equal(got, []string{"moved", "safe"}) {
		t.Errorf("found %v; the new primary has %q", found, got)
	}
}

func TestAPromotionUnderLoadLosesAndDoublesNothing(t *testing.T) {
	t.Parallel()
	primary := dbtest.NewServer(t)
	standby, replication := primary.Standby(t)
	unlimited := func(c *coretest.Core) { c.Policy.Limits.EventsPerMinute, c.Policy.Limits.MessagesPerPartyPerDay = 0, 0 }
	database := dbtest.Either(primary.URL, standby.URL)
	nodes := []*coretest.Core{coretest.New(t, database, unlimited), coretest.New(t, database, unlimited)}

	var acknowledged atomic.Int64
	var senders sync.WaitGroup
	var stop atomic.Bool
	defer senders.Wait()
	defer stop.Store(true)
	for sender := range 8 {
		senders.Go(func() {
			for n, attempt := 0, 0; ; attempt++ {
				id := fmt.Sprint(sender, "-", n)
				ctx, cancel := context.WithTimeout(t.Context(), time.Second)
				_, err := nodes[attempt%2].Gate.Admit(ctx, coretest.Channel, coretest.Message(id, fmt.Sprint(sender, n/5), id))
				cancel()
				if err == nil {
					n++
					acknowledged.Add(1)
				} else {
					time.Sleep(10 * time.Millisecond) // a sender's backoff
				}
				if stop.Load() && (err == nil || t.Failed()) {
					return
				}
			}
		})
	}
	flow := func() {
		t.Helper()
		for goal, began := acknowledged.Load()+100, time.Now(); acknowledged.Load() < goal; time.Sleep(time.Millisecond) {
			if time.Since(began) > time.Minute {
				t.Fatal("events are not acknowledged")
			}
		}
	}
	flow()
	replication.Block()
	for range 10 {
		primary.Await(t, `SELECT COUNT(pg_cancel_backend(pid)) > 0 FROM pg_stat_activity WHERE wait_event = 'SyncRep'`)
	}
	primary.Crash()
	standby.Promote(t)
	flow()
	stop.Store(true)
	senders.Wait()
	entries := nodes[0].Count(`entries WHERE kind = 'message'`)
	texts := nodes[0].Count(`(SELECT DISTINCT text FROM entries WHERE kind = 'message') AS texts`)
	if want := int(acknowledged.Load()); entries != want || texts != want {
		t.Errorf("%d were acknowledged; %d are stored, with %d texts", want, entries, texts)
	}
}

func TestConnectionsThatTurnReadOnlyAreLeft(t *testing.T) {
	t.Parallel()
	old, next := dbtest.NewServer(t), dbtest.NewServer(t)
	need.NoError(t, put(t, open(t, next.URL), "on the next"))
	both, single := open(t, dbtest.Either(old.URL, next.URL)), open(t, old.URL)
	fillPool(t, both, 8)
	old.Exec(t, `ALTER SYSTEM SET default_transaction_read_only = on`)
	old.Exec(t, `SELECT pg_reload_conf()`)
	old.Await(t, `SELECT current_setting('transaction_read_only') = 'on'`)
	fails(t, put(t, single, "nowhere"), "name the primary")
	need.NoError(t, put(t, both, "written"))
	if got := stored(t, both); !slices.Equal(got, []string{"on the next", "written"}) {
		t.Errorf("got %q", got)
	}
	next.Crash()
	fails(t, put(t, both, "nowhere"), "no host in the URL takes writes")
}

func TestADeadHostCostsItsTimeOutOnce(t *testing.T) {
	t.Parallel()
	database := dbtest.Postgres(t)
	dead := dbtest.NewProxy(t, database)
	dead.Block()
	// By default, each host is tried in two ways.
	either := strings.Replace(dbtest.Either(dead.URL, database), "sslmode=disable", "sslmode=prefer", 1)
	fillPool(t, open(t, either+"&connect_timeout=1"), 8)
	if tried := dead.Accepted(); tried != 1 {
		t.Errorf("it was tried %d times", tried)
	}
}
