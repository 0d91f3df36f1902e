package sqlstore_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"chatgateway/internal/testkit/dbtest"
	"chatgateway/internal/testkit/need"
	"chatgateway/sqlstore"
)

const addPause = `INSERT INTO pauses (target, resume_at) VALUES ($1, $2)`

func resumeAt(tx *sqlstore.Tx, name string) (at int64, err error) {
	err = tx.QueryRow(`SELECT resume_at FROM pauses WHERE target = $1`, name).Scan(&at)
	return at, err
}

func TestQueuedStatementsKeepTheirOrderWhereItMatters(t *testing.T) {
	for layout, afterTable := range map[string]string{"one line": " (", "two lines": "\n\t(", "no space": "("} {
		t.Run(layout, func(t *testing.T) { keepsOrder(t, strings.Replace(addPause, " (", afterTable, 1)) })
	}
}

func keepsOrder(t *testing.T, add string) {
	dbtest.Each(t, func(t *testing.T, database string) {
		var got []int64
		need.NoError(t, open(t, database).Write(t.Context(), func(tx *sqlstore.Tx) (err error) {
			for _, name := range []string{"a", "b", "double", "c", "d", "double", "e"} {
				if name == "double" {
					need.NoError(t, tx.Queue(`UPDATE pauses SET resume_at = resume_at * 2`))
				} else {
					need.NoError(t, tx.QueueRow(add, name, 1))
				}
			}
			got, err = sqlstore.Query(tx, sqlstore.Column[int64], `SELECT resume_at FROM pauses ORDER BY target`)
			return err
		}))
		if !slices.Equal(got, []int64{4, 4, 2, 2, 1}) {
			t.Errorf("the rows are %v", got)
		}
	})
}

func TestAQueuedStatementThatFailsIsNamedAndNothingIsStored(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, database string) {
		db := open(t, database)
		for _, second := range [][]any{{"a", 1}, {"b", nil}, {"b", struct{}{}}} {
			err := db.Write(t.Context(), func(tx *sqlstore.Tx) error {
				tx.Now()
				_, _ = tx.QueueRow(addPause, "a", 1), tx.QueueRow(addPause, second...)
				return nil
			})
			if fails(t, err, "INSERT INTO pauses"); !sqlstore.StatementFailed(err) || len(stored(t, db)) > 0 {
				t.Errorf("%v gave %v, and %q is stored", second, err, stored(t, db))
			}
		}
		need.NoError(t, put(t, db, "the session still works"))
	})
}

func TestTasksTogetherEachGetTheirOwnRows(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, database string) {
		db, numbers := open(t, database), []int64{3, 0, 5, 1, 4}
		need.NoError(t, db.Write(t.Context(), func(tx *sqlstore.Tx) error {
			// Each has another number of steps, with writes of both kinds between them.
			sums, err := sqlstore.AllTogether(tx, numbers, func(n int64) (sum int64, err error) {
				for step := range n {
					name := fmt.Sprint(n, "/", step)
					if step%2 == 0 {
						need.NoError(t, tx.QueueRow(addPause, name, n))
					} else {
						need.Value(tx.Exec(addPause, name, n))
					}
					sum += need.Value(resumeAt(tx, name))
				}
				return sum, nil
			})
			if !slices.Equal(sums, []int64{9, 0, 25, 1, 16}) {
				t.Errorf("the sums are %v", sums)
			}
			return err
		}))
		fails(t, db.Write(t.Context(), func(tx *sqlstore.Tx) error {
			return tx.Together(
				func() error { return insert(tx, "before") },
				func() error { panic(insert(tx, "panics")) },
				func() error { return insert(tx, "after") })
		}), "panic")
		if got := stored(t, db); len(got) != 13 {
			t.Errorf("%q is stored", got)
		}
	})
}

func TestEachOfLooksEveryKeyUpInOrder(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, database string) {
		var got []string
		need.NoError(t, open(t, database).Write(t.Context(), func(tx *sqlstore.Tx) error {
			for i, name := range []string{"a", `"b,{c}`, "NULL", "late"} {
				need.NoError(t, tx.QueueRow(addPause, name, i))
			}
			return sqlstore.EachOf(tx, []string{"NULL", "absent", "late", `"b,{c}`, "a"}, func(row sqlstore.Row) error {
				got = append(got, need.Value(sqlstore.Column[string](row)))
				return nil
			}, `SELECT target FROM pauses WHERE target = $1 AND resume_at < $2 FOR UPDATE`, 3)
		}))
		if strings.Join(got, " ") != `NULL "b,{c} a` {
			t.Errorf("it found %q", got)
		}
	})
}

func TestAUsedIDIsNeverGivenAgain(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, database string) {
		db, last := open(t, database), int64(0)
		for range 2 {
			need.NoError(t, db.Write(t.Context(), func(tx *sqlstore.Tx) error {
				for _, id := range need.Value(tx.NextIDs("blobs", 3)) {
					if id <= last {
						t.Errorf("%d follows %d", id, last)
					}
					last = id
					need.NoError(t, tx.QueueRow(`INSERT INTO blobs (id, size, drop_at) VALUES ($1, 0, 0)`, id))
				}
				return tx.Queue(`DELETE FROM blobs`)
			}))
		}
	})
}
