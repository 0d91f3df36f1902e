package sqlstore_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"chatgateway/internal/testkit/dbtest"
	"chatgateway/internal/testkit/need"
	"chatgateway/sqlstore"
)

func hasty(t *testing.T, database string) *sqlstore.DB {
	return dbtest.Open(t, database, sqlstore.Hasty(sqlstore.Options{}))
}

func put(t *testing.T, db *sqlstore.DB, name string) error {
	return db.Write(t.Context(), func(tx *sqlstore.Tx) error { return insert(tx, name) })
}

func fails(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("got %v, want %q", err, want)
	}
}

// fillPool has n transactions open at once, and so leaves n idle connections.
func fillPool(t *testing.T, db *sqlstore.DB, n int) {
	var begun, ended sync.WaitGroup
	begun.Add(n)
	for range n {
		ended.Go(func() {
			arrive := sync.OnceFunc(begun.Done)
			defer arrive()
			if err := db.Read(t.Context(), func(*sqlstore.Tx) error { arrive(); begun.Wait(); return nil }); err != nil {
				t.Error(err)
			}
		})
	}
	ended.Wait()
}

func TestASilentPoolIsLeftAllAtOnce(t *testing.T) {
	t.Parallel()
	network := dbtest.NewProxy(t, dbtest.Postgres(t))
	db := hasty(t, network.URL)
	fillPool(t, db, 16)
	network.Silence()
	need.NoError(t, put(t, db, "after"))
	need.NoError(t, db.Ready(t.Context()))
}

func TestASilentTransactionFailsAndLetsGoOfItsLocks(t *testing.T) {
	t.Parallel()
	for _, patient := range []bool{false, true} {
		database := dbtest.Postgres(t)
		network := dbtest.NewProxy(t, database)
		db := dbtest.Open(t, network.URL, sqlstore.Hasty(sqlstore.Options{Patient: patient}))
		fails(t, db.Write(t.Context(), func(tx *sqlstore.Tx) error {
			need.NoError(t, insert(tx, "contested"))
			network.Silence()
			return insert(tx, "lost")
		}), "went silent")
		need.NoError(t, put(t, open(t, database), "contested"))
	}
}

func TestANodeLostInTheMiddleOfARoundTripLetsGoOfLocksThatNobodyWaitsFor(t *testing.T) {
	t.Parallel()
	server := dbtest.NewServer(t)
	network := dbtest.NewProxy(t, server.URL)
	fails(t, hasty(t, network.URL).Write(t.Context(), func(tx *sqlstore.Tx) error {
		need.NoError(t, insert(tx, "locked"))
		network.BlockBefore("never arrives")
		return errors.Join(tx.Queue(`SELECT $1::text`, "arrives"), tx.Queue(`SELECT $1::text`, "never arrives"))
	}), "does not answer")
	const writing = `SELECT COUNT(*) = %d FROM pg_stat_activity WHERE backend_xid IS NOT NULL AND state = 'active'`
	server.Await(t, fmt.Sprintf(writing, 1))
	dbtest.Open(t, server.URL, sqlstore.WithAbandoned(time.Second))
	server.Await(t, fmt.Sprintf(writing, 0))
}

func TestABadStatementCostsNoSession(t *testing.T) {
	t.Parallel()
	network := dbtest.NewProxy(t, dbtest.Postgres(t))
	db := open(t, network.URL)
	before := network.Accepted()
	for range 10 {
		fails(t, db.Read(t.Context(), func(tx *sqlstore.Tx) error {
			return tx.QueryRow(`SELECT nothing FROM nowhere`).Scan(new(int))
		}), "SELECT FROM nowhere")
	}
	if opened := network.Accepted() - before; opened > 2 { // the listener's may come late
		t.Errorf("%d sessions were opened", opened)
	}
}

func TestACommitWhoseAnswerIsLostIsNeitherAcknowledgedNorRepeated(t *testing.T) {
	t.Parallel()
	network := dbtest.NewProxy(t, dbtest.Postgres(t))
	db, runs := hasty(t, network.URL), 0
	fails(t, db.Write(t.Context(), func(tx *sqlstore.Tx) error {
		runs++
		tx.Now()
		network.SilenceAfter("once") // a queued write travels with the commit
		return tx.Queue(`INSERT INTO pauses (target, resume_at) VALUES ($1, 0)`, "once")
	}), "went silent")
	if got := stored(t, db); runs != 1 || len(got) != 1 {
		t.Errorf("it ran %d times and stored %q", runs, got)
	}
}

// The server's idle time-out does not cover a session that is stuck sending rows.
func TestANodeFreesTheLocksOfOneThatIsCutOffMidAnswer(t *testing.T) {
	t.Parallel()
	database := dbtest.Postgres(t)
	network := dbtest.NewProxy(t, database)
	lost, other := open(t, network.URL), hasty(t, database)
	locked, ended := make(chan struct{}), make(chan error)
	go func() {
		ended <- lost.Write(t.Context(), func(tx *sqlstore.Tx) error {
			_ = insert(tx, "contested")
			return tx.Each(func(sqlstore.Row) error {
				network.Block()
				close(locked)
				return errors.New("the first row will do")
			}, `SELECT repeat('x', 10000) FROM generate_series(1, 100000)`)
		})
	}()
	<-locked
	need.NoError(t, put(t, other, "contested"))
	need.NoError(t, lost.Close())
	fails(t, <-ended, "closed")
}

func TestLongWorkIsNotTakenForSilence(t *testing.T) {
	t.Parallel()
	database := dbtest.Postgres(t)
	need.NoError(t, open(t, database).Close())
	var nodes sync.WaitGroup
	for range 2 {
		nodes.Go(func() {
			db, err := sqlstore.Open(t.Context(), database, sqlstore.Hasty(sqlstore.WithMigrations(`SELECT pg_sleep(1.2)`)))
			if err != nil {
				t.Error(err)
				return
			}
			defer db.Close()
			err = db.Read(t.Context(), func(tx *sqlstore.Tx) error {
				return tx.QueryRow(`SELECT pg_sleep(0.6)::text`).Scan(new(string))
			})
			if err != nil {
				t.Error(err)
			}
		})
	}
	nodes.Wait()
}

func TestAStartThatFallsSilentFailsAndHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	for _, moment := range []string{"pg_backend_pid", "to_regclass", "pg_advisory_xact_lock", "CREATE TABLE store"} {
		database := dbtest.Postgres(t)
		network := dbtest.NewProxy(t, database)
		network.SilenceAfter(moment)
		_, err := sqlstore.Open(t.Context(), network.URL, sqlstore.Hasty(sqlstore.Options{}))
		fails(t, err, "went silent")
		need.NoError(t, put(t, open(t, database), moment))
	}
}

func TestASilentListenerListensAgain(t *testing.T) {
	t.Parallel()
	database := dbtest.Postgres(t)
	network := dbtest.NewProxy(t, database)
	db, other := hasty(t, network.URL), open(t, database)
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	for _, topic := range []string{"before", "after"} {
		watcher := db.Watch(topic)
		defer watcher.Close()
		need.NoError(t, other.Write(ctx, func(tx *sqlstore.Tx) error { tx.Wake(topic); return nil }))
		if !watcher.Woken(ctx) {
			t.Fatalf("no wake-up came %s the silence", topic)
		}
		network.Silence()
	}
}

func TestWhenNothingAnswersEveryWaitEnds(t *testing.T) {
	t.Parallel()
	network := dbtest.NewProxy(t, dbtest.Postgres(t))
	db := hasty(t, network.URL+"&connect_timeout=1")
	fails(t, db.Write(t.Context(), func(tx *sqlstore.Tx) error {
		network.Block()
		return insert(tx, "lost")
	}), "nor on a new connection")
	network.Unblock()
	need.NoError(t, put(t, db, "back"))
	network.Block()
	need.NoError(t, db.Close())
}

func TestALeaseSurvivesASilence(t *testing.T) {
	t.Parallel()
	database := dbtest.Postgres(t)
	network := dbtest.NewProxy(t, database)
	db, other := hasty(t, network.URL), open(t, database)
	expiry := func() (at int64) {
		need.NoError(t, other.Read(t.Context(), func(tx *sqlstore.Tx) error {
			return tx.QueryRow(`SELECT COALESCE(MAX(expires_at), 0) FROM leases`).Scan(&at)
		}))
		return at
	}
	ctx, leave := context.WithCancel(t.Context())
	db.Hold(ctx, "job", func(term context.Context) {
		defer leave()
		network.Silence()
		for first := expiry(); expiry() == first && term.Err() == nil; {
			time.Sleep(20 * time.Millisecond)
		}
		if term.Err() != nil {
			t.Error("the lease was lost")
		}
		network.Silence()
	})
	if expiry() != 0 {
		t.Error("the lease was not given back")
	}
}

func TestReadyNoticesAStuckWorker(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, database string) {
		db := hasty(t, database)
		need.NoError(t, db.Read(t.Context(), func(*sqlstore.Tx) error {
			for began := time.Now(); time.Since(began) < 4*time.Second; time.Sleep(20 * time.Millisecond) {
				if err := db.Ready(t.Context()); err != nil {
					fails(t, err, "stuck")
					return nil
				}
			}
			t.Error("the database stayed ready")
			return nil
		}))
		need.NoError(t, db.Ready(t.Context()))
	})
}

func TestATransactionDoesNotWaitForItsTurnForEver(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, database string) {
		if sqlstore.IsPostgres(database) {
			database += "&pool_max_conns=2"
		}
		db := dbtest.Open(t, database, sqlstore.WithTurn(500*time.Millisecond))
		var nest func(*sqlstore.Tx) error
		nest = func(*sqlstore.Tx) error { return db.Read(t.Context(), nest) }
		fails(t, nest(nil), "too busy")
		nest = func(*sqlstore.Tx) error { return db.Write(t.Context(), nest) }
		fails(t, nest(nil), "too busy")
	})
}

func TestAnIdleSessionIsNotTakenForSilentAfterASlowWrite(t *testing.T) {
	t.Parallel()
	db := hasty(t, dbtest.Postgres(t))
	db.StarveWrites()
	need.NoError(t, db.Write(t.Context(), func(tx *sqlstore.Tx) error {
		need.NoError(t, insert(tx, "before"))
		time.Sleep(time.Second) // five times what the watchdog allows a wait
		return insert(tx, "after")
	}))
}
