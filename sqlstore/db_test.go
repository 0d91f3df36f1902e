package sqlstore_test

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"chatgateway/internal/testkit/dbtest"
	"chatgateway/internal/testkit/need"
	"chatgateway/sqlstore"
)

func TestMain(m *testing.M) {
	_ = flag.Set("test.parallel", "8") // the parallel tests mostly wait; the command line still decides
	dbtest.Main(m)
}

func open(t *testing.T, database string) *sqlstore.DB {
	return dbtest.Open(t, database, sqlstore.Options{})
}

func insert(tx *sqlstore.Tx, name string) error {
	_, err := tx.Exec(`INSERT INTO pauses (target, resume_at) VALUES ($1, 0)`, name)
	return err
}

func stored(t *testing.T, db *sqlstore.DB) (names []string) {
	t.Helper()
	err := db.Read(t.Context(), func(tx *sqlstore.Tx) (err error) {
		names, err = sqlstore.Query(tx, sqlstore.Column[string], `SELECT target FROM pauses ORDER BY target`)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return names
}

func TestAFailingTransactionLeavesNothingAndSparesItsBatch(t *testing.T) {
	errRefused := errors.New("refused")
	members := map[string]func(*sqlstore.Tx) error{
		"good 1":        func(tx *sqlstore.Tx) error { return insert(tx, "good 1") },
		"good 2":        func(tx *sqlstore.Tx) error { return insert(tx, "good 2") },
		"refuses first": func(*sqlstore.Tx) error { return errRefused },
		"refuses late":  func(tx *sqlstore.Tx) error { return errors.Join(insert(tx, "late"), errRefused) },
		"drops an error": func(tx *sqlstore.Tx) error {
			_ = errors.Join(insert(tx, "twice"), insert(tx, "twice"))
			return nil
		},
		"panics": func(tx *sqlstore.Tx) error { panic(insert(tx, "panic")) },
	}
	dbtest.Each(t, func(t *testing.T, database string) {
		db := open(t, database)
		var writers sync.WaitGroup
		start := sync.OnceFunc(func() {
			for name, member := range members {
				writers.Go(func() {
					if err := db.Write(t.Context(), member); (err == nil) != strings.HasPrefix(name, "good") {
						t.Errorf("%s: %v", name, err)
					}
				})
			}
		})
		// While this one holds SQLite's writer, the others gather into one batch.
		err := db.Write(t.Context(), func(*sqlstore.Tx) error {
			for start(); !db.Shared() && db.Waiting() < len(members); {
				runtime.Gosched()
			}
			return nil
		})
		writers.Wait()
		if got := stored(t, db); err != nil || !slices.Equal(got, []string{"good 1", "good 2"}) {
			t.Errorf("stored %q, %v", got, err)
		}
	})
}

func TestBothEnginesBindAndScanAlike(t *testing.T) {
	type (
		name  string
		count int32
	)
	dbtest.Each(t, func(t *testing.T, database string) {
		err := open(t, database).Read(t.Context(), func(tx *sqlstore.Tx) error {
			var n count
			var literal, text name
			var flag bool
			var bytes []byte
			null := []byte("old")
			err := tx.QueryRow(`SELECT CAST($2 AS BIGINT), 'it''s $1', CAST($1 AS TEXT), 1 = 1, CAST($1 AS TEXT), NULL`,
				name("é"), count(7)).
				Scan(&n, &literal, &text, &flag, &bytes, &null)
			if got := fmt.Sprintln(n, literal, text, flag, string(bytes), null == nil); got != "7 it's $1 é true é true\n" {
				t.Errorf("got %s", got)
			}
			for _, unfit := range []string{`NULL`, `'word'`, `5000000000`, `1, 2`} {
				if tx.QueryRow(`SELECT `+unfit).Scan(&n) == nil {
					t.Errorf("%s became %d", unfit, n)
				}
			}
			return err
		})
		if err != nil {
			t.Error(err)
		}
	})
}

func TestAScriptRunsAndAValueOfAnotherKindIsConverted(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, database string) {
		need.NoError(t, open(t, database).Write(t.Context(), func(tx *sqlstore.Tx) error {
			need.Value(tx.Exec(`CREATE TABLE own (n BIGINT); INSERT INTO own VALUES (1)`))
			var flag bool
			var whole int
			var unsigned uint8
			var fraction float64
			var text string
			var absent *string
			err := tx.QueryRow(`SELECT SUM(n), '12', 7, '1.5', SUM(n), NULL FROM own`).
				Scan(&flag, &whole, &unsigned, &fraction, &text, &absent)
			if got := fmt.Sprintln(flag, whole, unsigned, fraction, text, absent); got != "true 12 7 1.5 1 <nil>\n" {
				t.Errorf("got %s", got)
			}
			return err
		}))
	})
}

func TestWatchersWakeAfterTheCommitAndAcrossNodes(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, database string) {
		writer := open(t, database)
		reader := writer
		if writer.Shared() {
			reader = open(t, database)
		}
		watcher := reader.Watch("topic")
		defer watcher.Close()
		go func() {
			_ = writer.Write(t.Context(), func(tx *sqlstore.Tx) error { tx.Wake("topic"); return insert(tx, "row") })
		}()
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		for seen := false; !seen; seen = len(stored(t, reader)) == 1 {
			if !watcher.Wait(ctx, sqlstore.Forever) {
				t.Fatal("no wake-up came")
			}
		}
	})
}

func TestNodesThatStartTogetherMigrateOnceAndShareALease(t *testing.T) {
	database := dbtest.Postgres(t)
	nodes := make([]*sqlstore.DB, 3)
	var all sync.WaitGroup
	for i := range nodes {
		all.Go(func() {
			var err error
			nodes[i], err = sqlstore.Open(t.Context(), database, sqlstore.Options{})
			if err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	if t.Failed() {
		return
	}
	var held sync.Mutex
	for _, db := range nodes {
		defer db.Close()
		if !bytes.Equal(db.Secret(), nodes[0].Secret()) {
			t.Error("the nodes have different secrets")
		}
		all.Go(func() {
			ctx, leave := context.WithCancel(t.Context())
			db.Hold(ctx, "job", func(context.Context) {
				if !held.TryLock() {
					t.Error("two nodes hold the lease")
				} else {
					defer held.Unlock()
				}
				stored(t, db)
				leave()
			})
		})
	}
	all.Wait() // each node got its turn
}

func TestANewerDatabaseIsRefusedUntouched(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, database string) {
		db := open(t, database)
		err := db.Write(t.Context(), func(tx *sqlstore.Tx) error {
			_, err := tx.Exec(`INSERT INTO schema_versions (version_id, is_applied) VALUES (999, TRUE)`)
			return err
		})
		if err := errors.Join(err, db.Close()); err != nil {
			t.Fatal(err)
		}
		before, _ := os.ReadFile(database)
		_, err = sqlstore.Open(t.Context(), database, sqlstore.Options{})
		if after, _ := os.ReadFile(database); err == nil || !strings.Contains(err.Error(), "newer gateway") ||
			!bytes.Equal(before, after) {
			t.Errorf("got %v", err)
		}
	})
}

func TestSQLiteIsDurablePrivateAndServedOnce(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new folder #1?", "100% gateway.db")
	if runtime.GOOS == "windows" {
		t.Skip("file modes are Unix's")
	}
	db := open(t, path)
	err := db.Write(t.Context(), func(tx *sqlstore.Tx) error {
		var mode string
		var sync int
		err := errors.Join(tx.QueryRow(`PRAGMA journal_mode`).Scan(&mode), tx.QueryRow(`PRAGMA synchronous`).Scan(&sync))
		if mode != "wal" || sync != 2 {
			t.Errorf("journal_mode %s, synchronous %d", mode, sync)
		}
		return errors.Join(err, insert(tx, "kept"))
	})
	for name, want := range map[string]os.FileMode{filepath.Dir(path): 0o700, path: 0o600, path + "-wal": 0o600} {
		if info, statErr := os.Stat(name); err != nil || statErr != nil || info.Mode().Perm() != want {
			t.Fatalf("%s: %v, %v, %v", name, info, statErr, err)
		}
	}
	refused := func(want string) {
		t.Helper()
		if _, err := sqlstore.Open(t.Context(), path, sqlstore.Options{}); err == nil ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	refused("another gateway")
	_ = db.Close()
	if !errors.Is(db.Write(t.Context(), nil), sqlstore.ErrClosed) {
		t.Error("a closed database takes writes")
	}
	_ = os.Chmod(path, 0o666)
	refused("chmod 600")
	_ = errors.Join(os.Chmod(path, 0o600), os.WriteFile(path, bytes.Repeat([]byte("junk"), 2000), 0))
	refused("restore a backup")
}

func TestAWrongURLDoesNotShowItsPassword(t *testing.T) {
	_, err := sqlstore.Open(t.Context(), "postgres://user:hunter2@127.0.0.1:port/db", sqlstore.Options{})
	if err == nil || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v", err)
	}
}

func ExampleDB_Write() {
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	ctx := context.Background()
	db, err := sqlstore.Open(ctx, filepath.Join(dir, "gateway.db"), sqlstore.Options{})
	if err != nil {
		panic(err)
	}
	defer db.Close()

	var conversations int
	err = db.Write(ctx, func(tx *sqlstore.Tx) error {
		return tx.QueryRow(`SELECT COUNT(*) FROM conversations WHERE channel = $1`, "app").Scan(&conversations)
	})
	fmt.Println(conversations, err)
	// Output: 0 <nil>
}
