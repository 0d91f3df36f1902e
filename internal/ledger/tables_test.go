package ledger_test

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"chatgateway/internal/ledger"
	"chatgateway/internal/testkit/dbtest"
	"chatgateway/sqlstore"
)

func TestOthersMayReadTheLedgersTablesAndChangeOnlyTheirOwn(t *testing.T) {
	l := ledger.New(dbtest.Open(t, dbtest.SQLite(t), sqlstore.Options{}), ledger.Rules{})
	for statement, allowed := range map[string]bool{
		`SELECT COUNT(*) FROM turns FOR UPDATE`:                        true,
		`INSERT INTO pauses (target, resume_at) VALUES ('a', 1)`:       true,
		`INSERT OR REPLACE INTO "tallies" (channel) VALUES ('a')`:      false,
		`UPDATE conversations SET version = 1`:                         false,
		"delete\n from Entries":                                        false,
		`INSERT INTO tallies (channel) VALUES ('a') RETURNING waiting`: false,
	} {
		err := l.Write(t.Context(), func(tx *ledger.Tx) error {
			_ = tx.SQL().Each(func(sqlstore.Row) error { return nil }, statement) // dropping the error must not help
			return nil
		})
		direct := l.DB.Write(t.Context(), func(tx *sqlstore.Tx) error {
			_, err := tx.Exec(`DELETE FROM pauses`)
			return errors.Join(err, tx.Each(func(sqlstore.Row) error { return nil }, statement))
		})
		if (err == nil) != allowed || (direct == nil) != allowed {
			t.Errorf("%s: %v, and through its database: %v", statement, err, direct)
		}
	}
}

// The guard would refuse such a statement only once it runs.
func TestNoOtherPackageHasAStatementThatChangesTheLedgersTables(t *testing.T) {
	change := regexp.MustCompile(`(?:INTO|UPDATE|DELETE FROM|TRUNCATE)\s+"?(\w+)`)
	root, read := os.DirFS("../.."), 0
	for _, folder := range []string{"channels", "cmd", "intake", "internal"} {
		err := fs.WalkDir(root, folder, func(name string, _ fs.DirEntry, err error) error {
			exempt := strings.HasPrefix(name, "internal/ledger/") || strings.HasPrefix(name, "internal/tools/")
			if err != nil || exempt || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
				return err
			}
			source, err := fs.ReadFile(root, name)
			for _, match := range change.FindAllStringSubmatch(string(source), -1) {
				read++
				if slices.Contains(ledger.Tables(), match[1]) {
					t.Errorf("%s has %q", name, match[0])
				}
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	if read == 0 {
		t.Error("no statement was found at all")
	}
}
