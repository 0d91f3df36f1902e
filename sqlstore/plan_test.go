package sqlstore_test

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"chatgateway/channels"
	"chatgateway/handoff"
	"chatgateway/internal/agents"
	"chatgateway/internal/ledger"
	"chatgateway/internal/operator/desk"
	"chatgateway/internal/record/views"
	"chatgateway/internal/testkit/coretest"
	"chatgateway/internal/testkit/dbtest"
	"chatgateway/internal/testkit/need"
	"chatgateway/sqlstore"
)

// costly matches a step that reads or sorts a whole table or index. store and
// channels are exempt: they have one row, and one for each channel.
func costly(step string) bool {
	small := regexp.MustCompile(`^SCAN (CONSTANT ROW|store|channels|operators)\b`)
	return (strings.HasPrefix(step, "SCAN ") && !small.MatchString(step)) || strings.Contains(step, "TEMP B-TREE") ||
		strings.Contains(step, "AUTOMATIC")
}

// hotStatements are not listed here but caught as the core runs them, so a new one cannot be forgotten.
func hotStatements(t *testing.T) (*coretest.Core, []string) {
	c := coretest.New(t, dbtest.SQLite(t), func(c *coretest.Core) {
		c.Policy.Debounce, c.Policy.Limits.CharsPerMessage, c.Policy.Retention = time.Second, 20, time.Hour
	})
	ctx, page := t.Context(), views.Page{Limit: 10}
	ev := coretest.Message("1", "a", "Hello")
	ev.BodyDigest, ev.Refs, ev.Names, ev.Cursor = []byte("x"), []string{"r"}, []string{"n"}, channels.Cursor{
		Name: "at", Value: "1",
	}
	_, _ = c.Admit(coretest.Message("1", "a", strings.Repeat("long", 10)))
	for range 2 {
		_, err := c.Admit(ev)
		c.Check(err)
	}
	id := c.Say("a", "More").ConversationID
	c.Advance(time.Minute)
	c.Check(c.Lease(c.Claim(5)[0]).Fail(ctx, "no"))
	c.Advance(time.Minute)
	c.Answer("one", "two")
	c.Flush()
	c.Say("a", "Again")
	c.Advance(time.Minute)
	c.Answer("unsent")
	_, _, err := c.Desk.Write(ctx, c.Owner, id, ledger.Message{ID: "m", Written: ledger.Text("Mine")})
	c.Check(err)
	_, err = c.Desk.Change(ctx, c.Owner, id, handoff.Handback, desk.HandoffRequest{})
	c.Check(err)
	c.Say("b", "Nobody answers")
	c.Advance(2 * time.Hour)
	for _, list := range []func() error{
		func() error {
			_, err := c.Views.Conversations(ctx, c.Owner, views.ConversationFilter{}, page)
			return err
		},
		func() error { _, err := c.Views.Entries(ctx, c.Owner, id, views.EntryFilter{}, page); return err },
		func() error {
			_, err := c.Views.ConversationTurns(ctx, c.Owner, id, views.TurnFilter{}, page)
			return err
		},
		func() error { _, err := c.Views.Turns(ctx, c.Owner, views.WorkFilter{State: "dead"}, page); return err },
		func() error {
			_, err := c.Views.Deliveries(ctx, c.Owner, views.WorkFilter{State: "failed"}, page)
			return err
		},
		func() error { _, err := c.Views.Events(ctx, c.Owner, coretest.Channel, page); return err },
		func() error { _, err := c.Health.Channels(ctx, c.Owner); return err },
		func() error {
			ev := coretest.Message("held", "list", "News")
			ev.Aside, ev.Doubtful = "it is list mail", true
			receipt, _ := c.Admit(ev)
			if _, err := c.Views.Held(ctx, c.Owner, "", page); err != nil {
				return err
			}
			_, err := c.Desk.ReleaseHeld(ctx, c.Owner, receipt.ConversationID)
			return err
		},
		func() error { c.Flush(); return c.Gate.Sweep(ctx) },
	} {
		c.Check(list())
	}

	statements := slices.DeleteFunc(c.DB.Statements(),
		regexp.MustCompile(`^(PRAGMA|BEGIN|COMMIT|ROLLBACK)|sqlite_sequence`).MatchString)
	if len(statements) < 60 {
		t.Fatalf("only %d statements were caught", len(statements))
	}
	return c, statements
}

func TestNoHotQueryScansATable(t *testing.T) {
	c, statements := hotStatements(t)
	for _, statement := range statements {
		if steps := plan(c, statement); slices.ContainsFunc(steps, costly) {
			t.Errorf("%s\n\t%s", statement, strings.Join(steps, "\n\t"))
		} else if testing.Verbose() && len(steps) > 0 {
			t.Log(strings.Join(steps, "; "))
		}
	}
	if steps := plan(c, `SELECT seq FROM entries WHERE text = $1`); !slices.ContainsFunc(steps, costly) {
		t.Errorf("a plain scan passes: %v", steps)
	}
}

// PostgreSQL keeps the plan that it made for empty tables until it next analyses them. Among
// indexes that begin alike it then picks by chance, and a first burst costs its square.
func TestPostgresPicksTheSameIndexesBeforeItHasStatistics(t *testing.T) {
	database := dbtest.Postgres(t)
	dbtest.Open(t, database, sqlstore.Options{})
	conn, err := pgx.Connect(t.Context(), database)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(t.Context())
	c, statements := hotStatements(t)
	namedIndex := regexp.MustCompile(`INDEX ([a-z_]+) `)
	smallScan := regexp.MustCompile(`Seq Scan on (store|channels|operators)\b`)
	for _, statement := range statements {
		steps, err := genericPlan(t.Context(), conn, statement)
		if err != nil {
			t.Fatalf("%s: %v", statement, err)
		}
		steps = smallScan.ReplaceAllString(steps, "")
		wasteful := strings.Contains(steps, "Seq Scan") || strings.Contains(steps, "Sort") ||
			(strings.Contains(statement, "MIN(") && !strings.Contains(statement, "COUNT(") &&
				strings.Contains(steps, "Aggregate"))
		for _, index := range namedIndex.FindAllStringSubmatch(strings.Join(plan(c, statement), "\n"), -1) {
			// Quarantine is bounded, so any of its indexes will do.
			wasteful = wasteful || (!strings.HasPrefix(index[1], "quarantine") && !strings.Contains(steps, " "+index[1]+" "))
		}
		if wasteful {
			t.Errorf("%s\n%s\nSQLite: %s", statement, steps, plan(c, statement))
		}
	}
}

// A batch's statements are PostgreSQL's own, and are made as it runs.
func TestABatchOnPostgresScansNoTable(t *testing.T) {
	database := dbtest.Postgres(t)
	c := coretest.New(t, database, nil)
	var caught sync.Map
	c.DB.Intercept(func(call string) error {
		if strings.Contains(call, "unnest") {
			caught.Store(call, true)
		}
		return nil
	})
	var callers sync.WaitGroup
	for n := range 40 {
		ev := coretest.Message(strconv.Itoa(n), strconv.Itoa(n), "Hello")
		ev.MessageID, ev.Refs = ev.ID, []string{"r", "s"}
		callers.Go(func() { _, _ = c.Admit(ev) })
	}
	callers.Wait()
	for _, turn := range c.Claim(2) {
		said := []agents.ReplyMessage{{Content: channels.Content{Text: "Hi"}}}
		need.Value(c.Lease(turn).Reply(t.Context(), agents.Reply{Messages: said}))
	}
	c.Flush()
	conn := need.Value(pgx.Connect(t.Context(), database))
	defer conn.Close(t.Context())
	count := 0
	for statement := range caught.Range {
		count++
		if steps := need.Value(genericPlan(t.Context(), conn, statement.(string))); strings.Contains(steps, "Seq Scan") {
			t.Errorf("%s\n%s", statement, steps)
		}
	}
	if count < 7 {
		t.Errorf("only %d statements were caught", count)
	}
}

func genericPlan(ctx context.Context, conn *pgx.Conn, statement string) (string, error) {
	described, err := conn.PgConn().Prepare(ctx, "hot", statement, nil)
	if err != nil {
		return "", err
	}
	args := ""
	if n := len(described.ParamOIDs); n > 0 {
		args = "(NULL" + strings.Repeat(", NULL", n-1) + ")"
	}
	results, err := conn.PgConn().Exec(ctx,
		`SET plan_cache_mode = force_generic_plan; EXPLAIN (COSTS OFF) EXECUTE hot`+args+`; DEALLOCATE hot`).ReadAll()
	if err != nil {
		return "", err
	}
	var steps strings.Builder
	for _, row := range results[1].Rows {
		steps.WriteString(string(row[0]) + " \n")
	}
	return steps.String(), nil
}

func plan(c *coretest.Core, statement string) (steps []string) {
	c.Check(c.DB.Write(c.T.Context(), func(tx *sqlstore.Tx) (err error) {
		steps, err = sqlstore.Query(tx, func(row sqlstore.Row) (step string, err error) {
			var ignored int
			err = row.Scan(&ignored, &ignored, &ignored, &step)
			return step, err
		}, `EXPLAIN QUERY PLAN `+statement, slices.Repeat([]any{1}, 20)...)
		return err
	}))
	return steps
}
