package archive_test

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"chatgateway/internal/agents"
	"chatgateway/internal/record/archive"
	"chatgateway/internal/testkit/coretest"
	"chatgateway/internal/testkit/dbtest"
	"chatgateway/sqlstore"
)

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func fails(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("got %v, want %q", err, want)
	}
}

func TestABackupUnderLoadRestoresToEitherEngine(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, database string) {
		c, ctx := history(t, database), t.Context()
		var acknowledged atomic.Int64
		var stop atomic.Bool
		var load sync.WaitGroup
		load.Go(func() {
			for n := 0; !stop.Load(); n++ {
				if _, err := c.Admit(coretest.Message("", fmt.Sprint("load", n%20), "More")); err != nil {
					t.Error(err)
				}
				acknowledged.Add(1)
			}
		})
		beside := dbtest.Open(t, database, sqlstore.Options{ReadOnly: true, Patient: true})
		backup, before := filepath.Join(t.TempDir(), "backups", "one.db"), acknowledged.Load()
		report, err := archive.Backup(ctx, beside, backup, archive.Silent)
		stop.Store(true)
		if load.Wait(); err != nil || !report.Intact() || report.Entries < before+9 {
			t.Fatalf("%+v, %v", report, err)
		}
		_, err = archive.Backup(ctx, beside, backup, archive.Silent)
		fails(t, err, "replaces nothing")
		files, _ := os.ReadDir(filepath.Dir(backup))
		if info, _ := files[0].Info(); len(files) != 1 || info.Mode().Perm()&0o077 != 0 {
			t.Errorf("the folder holds %v", files)
		}
		late, made := c.Say("late", "After the backup"), read(t, backup)

		dbtest.Each(t, func(t *testing.T, target string) {
			restored, _, err := archive.Restore(t.Context(), backup, target, false, archive.Silent)
			if err != nil || restored.Entries != report.Entries || read(t, backup) != made {
				t.Fatalf("%+v, %v", restored, err)
			}
			again := coretest.New(t, target, nil)
			if receipt, _ := again.Admit(coretest.Message("e1", "a", "Where is my parcel? \x00\xff")); !receipt.Duplicate {
				t.Error("an old event is new")
			}
			if again.Say("new", "Hello").ConversationID == late.ConversationID ||
				again.Conversation("conv_1").Handoff.State != "person" {
				t.Error("an id is reused, or the holder is lost")
			}
		})
	})
}

func TestRestoreKeepsWhatItReplacesAndRefusesWhatIsUnsafe(t *testing.T) {
	path, dir, ctx := dbtest.SQLite(t), t.TempDir(), t.Context()
	c := history(t, path)
	good, bad := filepath.Join(dir, "good.db"), filepath.Join(dir, "bad.db")
	_, err := archive.Backup(ctx, c.DB, good, archive.Silent)
	c.Check(err)
	c.Exec(`UPDATE entries SET text = 'other' WHERE seq = 2`)
	if report, err := archive.Backup(ctx, c.DB, bad, archive.Silent); err != nil || report.Broken != 2 {
		t.Fatalf("%+v, %v", report, err)
	}
	restore := func(from string) (kept string, err error) {
		_, kept, err = archive.Restore(ctx, from, path, false, archive.Silent)
		return kept, err
	}
	text, foreign := filepath.Join(dir, "notes.txt"), filepath.Join(dir, "foreign.db")
	c.Check(os.WriteFile(text, []byte("no database"), 0o600))
	other, err := sql.Open("sqlite", foreign)
	c.Check(err)
	_, err = other.ExecContext(ctx, `CREATE TABLE orders (id)`)
	c.Check(errors.Join(err, other.Close()))
	for from, want := range map[string]string{
		good: "another gateway", bad: "no such file", bad + ".unverified": "is broken", path: "-wal",
		dir: "is a folder", text: text + " is damaged", foreign: "another program's",
	} {
		_, err = restore(from)
		fails(t, err, want)
	}
	c.Check(c.DB.Close())
	c.Check(os.WriteFile(path, []byte("ruined"), 0))
	kept, err := restore(good)
	c.Check(err)
	if c.Restart(); read(t, kept) != "ruined" || faults(t, c.DB) != "" || c.Count(`entries`) != 9 {
		t.Error("the old file is lost, or the new one is wrong")
	}
	c.Check(c.DB.Close())
	c.Check(os.Remove(path))
	_, err = sqlstore.Open(ctx, path, sqlstore.Options{})
	fails(t, err, "restore again")
	_, err = restore(good)
	c.Check(err)
}

func TestACopyKeepsIDsTokensAndHashes(t *testing.T) {
	target, ctx := dbtest.Postgres(t), t.Context()
	c := history(t, dbtest.SQLite(t))
	c.Say("d", "Soon forgotten")
	running := c.Claim(1)[0]
	c.Check(c.Gate.Forget(ctx, coretest.Channel, "conv_4"))
	before, lines := picture(c), exported(c, "jsonl", archive.Selection{})
	if report, err := archive.Copy(
		ctx,
		c.DB,
		target,
		archive.Silent,
	); err != nil || !report.Intact() ||
		report.Entries != 9 {
		t.Fatalf("%+v, %v", report, err)
	}
	_, err := archive.Copy(ctx, c.DB, target, archive.Silent)
	fails(t, err, "not empty")

	moved := coretest.New(t, target, nil)
	if picture(moved) != before || exported(moved, "jsonl", archive.Selection{}) != lines ||
		moved.Count(`files WHERE data = 'tracking'`) != 1 {
		t.Errorf("got %s\nwant %s", picture(moved), before)
	}
	reply := agents.Reply{Messages: []agents.ReplyMessage{agents.Says("From the other side")}}
	_, err = moved.Lease(running).Reply(ctx, reply)
	moved.Check(err)
	if id := moved.Say("e", "Hello").ConversationID; id != "conv_5" {
		t.Errorf("the next conversation is %s", id)
	}

	back := dbtest.SQLite(t)
	moved.Exec(`INSERT INTO leases VALUES ('sweep', 'node', 9000000000000000)`)
	_, err = archive.Copy(ctx, moved.DB, back, archive.Silent)
	fails(t, err, "stop every one")
	moved.Exec(`DELETE FROM leases`)
	_, err = archive.Copy(ctx, moved.DB, back, archive.Silent)
	moved.Check(err)
	if home := coretest.New(
		t,
		back,
		nil,
	); exported(
		home,
		"jsonl",
		archive.Selection{},
	) != exported(
		moved,
		"jsonl",
		archive.Selection{},
	) {
		t.Error("the copy back differs")
	}
}

func TestASecondRestoreReusesNoID(t *testing.T) {
	path, backup := dbtest.SQLite(t), filepath.Join(t.TempDir(), "one.db")
	c := history(t, path)
	_, err := archive.Backup(t.Context(), c.DB, backup, archive.Silent)
	c.Check(err)
	restoreAndOpen := func() string {
		c.Check(c.DB.Close())
		_, _, err := archive.Restore(t.Context(), backup, path, false, archive.Silent)
		c.Check(err)
		c.Restart()
		return c.Say("new", "Hello").ConversationID
	}
	if first, second := restoreAndOpen(), restoreAndOpen(); first == second {
		t.Errorf("%s was given out twice", first)
	}
}

func TestRestoresToEmptyDatabasesRepeatNoID(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, source string) {
		c, dir := history(t, source), t.TempDir()
		older, newer := filepath.Join(dir, "older.db"), filepath.Join(dir, "newer.db")
		for _, backup := range []string{older, newer} {
			_, err := archive.Backup(t.Context(), c.DB, backup, archive.Silent)
			c.Check(err)
		}
		given := map[string]bool{}
		for _, backup := range []string{newer, newer, older} {
			target := dbtest.SQLite(t)
			if c.DB.Shared() {
				target = dbtest.Postgres(t)
			}
			_, _, err := archive.Restore(t.Context(), backup, target, false, archive.Silent)
			c.Check(err)
			restored := coretest.New(t, target, nil)
			for n := range 20 {
				given[restored.Say(fmt.Sprint("new", n), "Hello").ConversationID] = true
			}
		}
		if len(given) != 60 {
			t.Errorf("60 conversations got %d ids", len(given))
		}
	})
}

func TestALaterRestoreElsewhereGoesPastADaysIDs(t *testing.T) {
	c := history(t, dbtest.SQLite(t))
	restoreAfter := func(age time.Duration) (lastID int) {
		backup, target := filepath.Join(t.TempDir(), "one.db"), dbtest.SQLite(t)
		_, err := archive.Backup(t.Context(), c.DB, backup, archive.Silent)
		c.Check(err)
		aged := coretest.New(t, backup, nil)
		aged.Exec(fmt.Sprint(`UPDATE store SET probed_at = `, time.Now().Add(-age).UnixMicro()))
		aged.Exec(`UPDATE entries SET at = 1`)
		c.Check(aged.DB.Close())
		_, _, err = archive.Restore(t.Context(), backup, target, true, archive.Silent)
		c.Check(err)
		_, err = fmt.Sscanf(coretest.New(t, target, nil).Say("new", "Hello").ConversationID, "conv_%d", &lastID)
		c.Check(err)
		return lastID
	}
	if first, second := restoreAfter(time.Hour), restoreAfter(25*time.Hour); second-first < 99_000 {
		t.Errorf("a day apart, they go on from %d and %d", first, second)
	}
}

func TestIDsOutliveAnIdleStayOnPostgreSQL(t *testing.T) {
	c := history(t, dbtest.SQLite(t))
	c.Say("d", "Soon forgotten")
	c.Check(c.Gate.Forget(t.Context(), coretest.Channel, "conv_4"))
	for _, target := range []string{dbtest.Postgres(t), dbtest.SQLite(t), dbtest.Postgres(t)} {
		_, err := archive.Copy(t.Context(), c.DB, target, archive.Silent)
		c.Check(err)
		c = coretest.New(t, target, nil)
	}
	if id := c.Say("e", "Hello").ConversationID; id != "conv_5" {
		t.Errorf("got %s", id)
	}
}
