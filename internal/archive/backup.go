package archive

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"chatgateway/sqlstore"
)

// A backup's next ids lie this far ahead, so that a restore gives out none that was used after it.
// Conversations have less room, since their ids share 63 bits with a seq in the search index.
const (
	idGap           = 10_000_000
	conversationGap = 1_000_000
)

// Backup writes a database, as it is at one moment, to a new SQLite file, and
// verifies that. A gateway may serve meanwhile. A file with faults is kept under another name.
func Backup(ctx context.Context, db *sqlstore.DB, path string, progress Progress) (*Report, error) {
	if _, err := os.Lstat(path); err == nil {
		return nil, fmt.Errorf("%s exists, and a backup replaces nothing; name a new file", path)
	}
	return staged(path, func(draft string) (*Report, error) {
		if !db.Shared() {
			progress("Copying", -1)
			if err := db.Snapshot(ctx, draft); err != nil {
				return nil, fmt.Errorf("write the backup: %w", err)
			}
		}
		report, err := within(ctx, draft, func(backup *sqlstore.DB) (*Report, error) {
			if db.Shared() {
				if err := transfer(ctx, db, backup, progress); err != nil {
					return nil, err
				}
				if err := reindex(ctx, backup, progress); err != nil {
					return nil, err
				}
			}
			if err := backup.Write(ctx, skipIDs); err != nil {
				return nil, err
			}
			return Verify(ctx, backup, progress)
		})
		if err != nil {
			return nil, err
		}
		if !report.Sound() {
			path += ".unverified"
		}
		return report, errors.Join(os.Rename(draft, path), syncFolder(path))
	})
}

func skipIDs(tx *sqlstore.Tx) error {
	return moveIDs(tx, func(table string, last int64) int64 {
		if table == "conversations" {
			return last + conversationGap
		}
		return last + idGap
	})
}

func moveIDs(tx *sqlstore.Tx, to func(table string, last int64) int64) error {
	ids, err := lastIDs(tx, false)
	for table, last := range ids {
		if err == nil {
			err = setLastID(tx, false, table, to(table, last))
		}
	}
	return err
}

// Restore makes a backup the database, and leaves the backup as it is. An SQLite
// file that was there is kept under the name that it returns; PostgreSQL must be empty.
// A backup whose log is broken is refused, unless anyway is set.
func Restore(ctx context.Context, backup, database string, anyway bool, progress Progress) (report *Report, kept string, err error) {
	beside := database
	if sqlstore.IsPostgres(database) {
		beside = filepath.Join(os.TempDir(), "gateway")
	} else if target, err := filepath.EvalSymlinks(database); err == nil {
		beside = target // a rename cannot leave its disk
	}
	report, err = staged(beside, func(draft string) (*Report, error) {
		if err := copyBackup(backup, draft, progress); err != nil {
			return nil, err
		}
		// Opening it migrates an older format.
		report, err := within(ctx, draft, func(db *sqlstore.DB) (*Report, error) {
			report, err := Verify(ctx, db, progress)
			switch {
			case err != nil:
				return nil, err
			case report.Broken > 0 && !anyway:
				return report, errors.New("the backup's log is broken, so nothing was changed; choose another, or pass --anyway")
			case sqlstore.IsPostgres(database):
				return Copy(ctx, db, database, progress)
			}
			return report, outnumber(ctx, db, database)
		})
		if err != nil {
			return report, errors.New(strings.ReplaceAll(err.Error(), draft, backup)) // the draft is about to go
		}
		if !sqlstore.IsPostgres(database) {
			if kept, err = sqlstore.Replace(database, draft, time.Now()); err == nil {
				err = syncFolder(database)
			}
		}
		return report, err
	})
	return report, kept, err
}

// outnumber has db give out no id that the SQLite file at replaced has, which may itself have come from a backup.
func outnumber(ctx context.Context, db *sqlstore.DB, replaced string) error {
	var used map[string]int64
	if old, err := sqlstore.Open(ctx, replaced, sqlstore.Options{ReadOnly: true}); err == nil {
		// What is absent or damaged must not stop a restore.
		_ = old.Read(ctx, func(tx *sqlstore.Tx) (err error) {
			used, err = lastIDs(tx, false)
			return err
		})
		_ = old.Close()
	}
	return db.Write(ctx, func(tx *sqlstore.Tx) error {
		return moveIDs(tx, func(table string, last int64) int64 { return max(last, used[table]) })
	})
}

// staged gives job a file name in a private folder beside path, so that half a file never has the real name.
func staged(path string, job func(draft string) (*Report, error)) (*Report, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(filepath.Dir(path), filepath.Base(path)+".partial-")
	if err != nil {
		return nil, err
	}
	report, err := job(filepath.Join(dir, "copy.db"))
	return report, errors.Join(err, os.RemoveAll(dir))
}

func copyBackup(from, to string, progress Progress) error {
	if info, err := os.Stat(from); err == nil && info.IsDir() {
		return fmt.Errorf("%s is a folder; name a file that `gateway backup` wrote", from)
	}
	if info, err := os.Stat(from + "-wal"); err == nil && info.Size() > 0 {
		return fmt.Errorf("%s is in use or was not closed, so part of it is in %[1]s-wal; make a whole file of it with: gateway backup --database %[1]s NEW", from)
	}
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.OpenFile(to, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	progress("Reading the backup", -1)
	size, err := io.Copy(target, source)
	if err == nil && size == 0 {
		err = fmt.Errorf("%s is empty; name a file that `gateway backup` wrote", from)
	}
	if err == nil {
		err = target.Sync()
	}
	return errors.Join(err, target.Close())
}

// syncFolder makes a rename durable where the system allows it.
func syncFolder(of string) error {
	dir, err := os.Open(filepath.Dir(of))
	if err != nil {
		return err
	}
	_ = dir.Sync() // Windows has no such call
	return dir.Close()
}
