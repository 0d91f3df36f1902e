package sqlstore_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"chatgateway/internal/testkit/coretest"
	"chatgateway/internal/testkit/dbtest"
	"chatgateway/internal/testkit/need"
	"chatgateway/sqlstore"
)

// crowdOn has the nodes admit 30 messages at once, each after a read that keeps a connection busy.
func crowdOn(t *testing.T, nodes []*coretest.Core, round string) {
	var all sync.WaitGroup
	for n := range 30 {
		all.Go(func() {
			node := nodes[n%len(nodes)]
			err := nap(t, node.DB, 0.05)
			if err == nil {
				_, err = node.Admit(coretest.Message(fmt.Sprint(round, n), fmt.Sprint(n%6), "Hello"))
			}
			if err != nil {
				t.Errorf("%s: %v", round, err)
			}
		})
	}
	all.Wait()
}

func nap(t *testing.T, db *sqlstore.DB, seconds float64) error {
	return db.Read(t.Context(), func(tx *sqlstore.Tx) error {
		return tx.QueryRow(fmt.Sprintf(`SELECT pg_sleep(%f)::text`, seconds)).Scan(new(string))
	})
}

func TestTwoAndThreeNodesWorkBehindPgBouncersDefaults(t *testing.T) {
	t.Parallel()
	for mode, other := range map[string]string{"session": "transaction", "transaction": "session"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			database := dbtest.NewServer(t).PgBouncer(t, "pool_mode = "+mode)
			nodes := []*coretest.Core{coretest.New(t, database, nil), coretest.New(t, database, nil)}
			crowdOn(t, nodes, "two nodes")
			nodes = append(nodes, coretest.New(t, database, nil))
			crowdOn(t, nodes, "three nodes")
			dbtest.Reconfigure(t, database, "pool_mode", other)
			crowdOn(t, nodes, "the other mode")
			nodes[0].Answer("Hello")
			nodes[1].Flush()
			if entries := nodes[2].Count(`entries WHERE kind = 'message'`); entries != 91 {
				t.Errorf("%d messages are stored", entries)
			}
		})
	}
}

func TestWhatPgBouncerCannotDoComesWithItsCure(t *testing.T) {
	t.Parallel()
	server := dbtest.NewServer(t)
	opening := func(database string) error {
		db, err := sqlstore.Open(t.Context(), database, sqlstore.Hasty(sqlstore.Options{}))
		if err == nil {
			_ = db.Close()
		}
		return err
	}
	small := server.PgBouncer(t, "default_pool_size = 4")
	fails(t, opening(small+"&search_path=gateway"), "ALTER ROLE")
	fails(t, opening(small+"&pool_max_conns=many"), "from 2 to 1000")
	first := hasty(t, small)
	need.NoError(t, nap(t, first, 0.5)) // the server knows the session by another process id than the pooler gave
	fillPool(t, first, 3)
	server.Await(t, `SELECT COUNT(*) = 4 FROM pg_stat_activity WHERE application_name LIKE '% serve:%'`)
	fails(t, opening(small), "default_pool_size")

	// Others fill the pool of a node that is running.
	tiny := server.PgBouncer(t, "pool_mode = transaction", "default_pool_size = 1")
	running, other := hasty(t, tiny), dbtest.Open(t, tiny, sqlstore.Options{Patient: true})
	need.NoError(t, other.Read(t.Context(), func(tx *sqlstore.Tx) error {
		tx.Now() // which begins it
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		fails(t, running.Write(ctx, func(tx *sqlstore.Tx) error { return insert(tx, "crowded out") }), "default_pool_size")
		return nil
	}))
	need.NoError(t, put(t, running, "there is room again"))

	// A pooler loses a prepared statement long after the start.
	db := open(t, server.URL)
	fails(t, db.Write(t.Context(), func(tx *sqlstore.Tx) error {
		need.NoError(t, insert(tx, "prepared here too"))
		_, _ = tx.Exec(`DEALLOCATE ALL`)
		return insert(tx, "lost")
	}), "cache_describe")
}

func TestADatabaseMustBelongToItsUser(t *testing.T) {
	t.Parallel()
	server := dbtest.NewServer(t)
	server.Exec(t, `CREATE USER app`)
	server.Exec(t, `CREATE DATABASE unowned`)
	server.Exec(t, `CREATE DATABASE owned OWNER app`)
	named := func(name string) string {
		return strings.NewReplacer("gateway@", "app@", "/postgres?", "/"+name+"?").Replace(server.URL)
	}
	for name, cure := range map[string]string{"unowned": "OWNER TO", "absent": "CREATE DATABASE"} {
		_, err := sqlstore.Open(t.Context(), named(name), sqlstore.Options{})
		fails(t, err, cure)
	}

	// An owner needs no further right, to wait for a standby or to end its own silent session.
	server.Standby(t)
	network := dbtest.NewProxy(t, named("owned"))
	db := hasty(t, network.URL)
	fails(t, db.Write(t.Context(), func(tx *sqlstore.Tx) error {
		tx.Now() // which begins it
		network.Silence()
		return insert(tx, "lost")
	}), "went silent")
	need.NoError(t, put(t, db, "mine"))
}
