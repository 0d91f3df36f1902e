package sqlstore

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"chatgateway/internal/lib/payload"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// wholeCheckSize is the largest file that is read through at each start.
const wholeCheckSize = 32 << 20

var errDamaged = errors.New("its pages do not hold together")

func sqliteCode(err error) int {
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		return e.Code() & 0xff
	}
	return 0
}

func explainSQLite(path string, err error) error {
	code := sqliteCode(err)
	if code == sqlite3.SQLITE_CORRUPT || code == sqlite3.SQLITE_NOTADB || errors.Is(err, errDamaged) {
		const cure = "keep a copy of it and restore a backup with `gateway restore`"
		return fmt.Errorf("%s is damaged or is not a database; %s: %w", path, cure, err)
	}
	return fmt.Errorf("open %s: %w", path, err)
}

// checkAtStart looks for damage without making the start slower as the file grows:
// all through a small one, and down both edges of each table of a large one.
func checkAtStart(ctx context.Context, pool *sql.DB) error {
	var size int64
	const selectSize = `SELECT page_count * page_size FROM pragma_page_count, pragma_page_size`
	if err := pool.QueryRowContext(ctx, selectSize).Scan(&size); err != nil {
		return err
	}
	if size <= wholeCheckSize {
		return runCheck(ctx, pool, "quick_check")
	}
	var probe string
	err := pool.QueryRowContext(ctx, `SELECT COALESCE(group_concat(
			format('SELECT EXISTS (SELECT * FROM "%w" NOT INDEXED);', name) ||
			iif(wr, '', format('SELECT MAX(rowid) FROM "%w";', name)), ''), '')
		FROM pragma_table_list WHERE schema = 'main' AND type = 'table'`).Scan(&probe)
	if err != nil {
		return err
	}
	_, err = pool.ExecContext(ctx, probe)
	return err
}

func runCheck(ctx context.Context, pool *sql.DB, pragma string) error {
	var verdict string
	if err := pool.QueryRowContext(ctx, `PRAGMA `+pragma+`(1)`).Scan(&verdict); err != nil || verdict == "ok" {
		return err
	}
	return fmt.Errorf("%w (%s)", errDamaged, payload.OneLine(verdict))
}

// CheckPages reads an SQLite file through, and fails if a page or an index is
// damaged. On PostgreSQL that is the server's job, and it does nothing.
func (db *DB) CheckPages(ctx context.Context) error {
	e, ok := db.engine.(*sqliteEngine)
	if !ok {
		return nil
	}
	// A used connection would check the text index against an outline that it has kept, and find faults.
	fresh := sql.OpenDB(e.connector)
	defer fresh.Close()
	if err := runCheck(ctx, fresh, "integrity_check"); err != nil {
		return explainSQLite(e.path, err)
	}
	return nil
}
