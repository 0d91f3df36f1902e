//go:build unix

package main

import (
	"database/sql"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"chatgateway/internal/testkit/apptest"
	"chatgateway/internal/testkit/dbtest"
)

func (f folder) tamper(statement string) {
	db, err := sql.Open("sqlite", filepath.Join(f.dir, "data", "gateway.db"))
	if err == nil {
		defer db.Close()
		_, err = db.Exec(statement)
	}
	if err != nil {
		f.t.Fatal(err)
	}
}

func answered(t *testing.T) (folder, *server) {
	f := newFolder(t, between(apptest.NewPeer(t, apptest.Echo), apptest.NewPeer(t, apptest.Accept)))
	f.expect(1, "there is no database at", "verify")
	f.expect(1, "there is no database at", "rebuild")
	s := f.serve()
	s.Await(apptest.Conversation(s.Say("app", "e1", "k", "=Hello"))+"/entries", "items.1.delivery.state", "sent")
	return f, s
}

func TestFromDamageBackToAWholeRecord(t *testing.T) {
	f, s := answered(t)
	f.expect(0, "Verified 2 entries in 1 conversations.", "verify")
	f.expect(0, "Wrote and verified good.db", "backup", "good.db")
	f.expect(0, "Wrote and verified backups/gateway-2", "backup", "--to", "backups/")
	f.expect(0, `"broken":0`, "verify", "--database", "good.db", "--json")
	f.expect(0, `"text":"re: =Hello"`, "export")
	f.expect(0, "", "export", "-o", "log.csv")
	if !strings.Contains(f.read("log.csv"), ",'=Hello,") {
		t.Errorf("got %s", f.read("log.csv"))
	}
	f.expect(0, "No entry matches", "export", "--channel", "ap")
	f.expect(1, "use jsonl or csv", "export", "--format", "xml")
	f.expect(1, "another gateway is using", "rebuild")
	f.expect(1, "another gateway is using", "restore", "good.db")
	s.stop(syscall.SIGKILL)

	f.tamper(`UPDATE conversations SET queue = 'closed'`)
	f.expect(1, "run `gateway rebuild`", "verify")
	f.expect(0, "mended 1 faults", "rebuild")
	f.expect(0, "Verified", "verify")

	f.tamper(`UPDATE entries SET text = 'Other' WHERE seq = 2`)
	f.expect(1, "conv_1, entry 2: edited", "verify")
	f.expect(1, "nothing was changed", "rebuild")
	f.expect(1, "kept as bad.db.unverified", "backup", "bad.db")

	if err := os.Truncate(filepath.Join(f.dir, "data", "gateway.db"), 10_000); err != nil {
		t.Fatal(err)
	}
	f.expect(1, "restore a backup with `gateway restore`", "serve")
	f.expect(0, "The database that was there is now", "restore", "good.db")
	s = f.serve()
	s.Say("app", "e1", "k", "=Hello").Expect(200).Has("duplicate", "true")
	s.Get("/v1/conversations/conv_1/entries").Has("items.1.text", "re: =Hello")
}

func TestCopyMovesAStoreToPostgreSQL(t *testing.T) {
	target := dbtest.Postgres(t)
	f, s := answered(t)
	f.expect(1, "another gateway is using", "copy", "--to", target)
	before := s.Get("/v1/conversations/conv_1/entries").Raw
	s.stop(syscall.SIGTERM)
	f.expect(0, "Copied and verified 2 entries", "copy", "--to", target)
	f.expect(1, "the target is not empty", "copy", "--to", target)

	f.write(usualConfig, f.read(usualConfig)+"\ndatabase: "+target)
	s = f.serve()
	s.Get("/v1/conversations/conv_1/entries").Has("@this", before)
	s.Get("/v1/conversations?q=hello").Has("items.#.id", `["conv_1"]`)
	s.Say("app", "e1", "k", "=Hello").Expect(200)
	s.Await(apptest.Conversation(s.Say("app", "e2", "k", "More"))+"/entries", "items.3.delivery.state", "sent")
	f.expect(0, "Wrote and verified", "backup")
	f.expect(1, "stop every one", "rebuild")
}

func TestAWrongFolderOrAddressLeavesNothingBehind(t *testing.T) {
	f := newFolder(t, "")
	for _, args := range [][]string{{"verify"}, {"restore", "one.db"}, {"conversations"}, {"health"}} {
		f.expect(1, "pass --config", args...)
	}
	const mistyped = "postgress://me:hunter2@db/gateway"
	said := f.expect(1, "postgres://USER", "restore", "one.db", "--database", mistyped) +
		f.expect(1, "postgres://USER", "verify", "--database", "host=db password=hunter2") +
		f.expect(1, "postgres://USER", "copy", "--to", mistyped) + f.expect(1, "--database", "backup", mistyped)
	if left, _ := os.ReadDir(f.dir); len(left) > 0 || strings.Contains(said, "hunter2") {
		t.Errorf("it left %v and said %s", left, said)
	}
}
