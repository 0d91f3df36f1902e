package sqlstore

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	sqlite3 "modernc.org/sqlite/lib"
)

const (
	// probeLife keeps probes, which anyone may send, from being a load.
	probeLife = time.Second
	// failureLife is how long a failure of the disk counts. On a full one, a small probe may fit where an event does not.
	failureLife = 5 * time.Second
)

// health is what the latest writes showed.
type health struct {
	probed, failed atomic.Pointer[finding]
}

type finding struct {
	at  time.Time
	err error
}

func (f *finding) within(life time.Duration) bool { return f != nil && time.Since(f.at) < life }

func (h *health) note(err error) {
	if err != nil && diskFailed(err) {
		h.failed.Store(&finding{time.Now(), err})
	}
}

func diskFailed(err error) bool {
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		return e.Code == "53100" || strings.HasPrefix(e.Code, "58")
	}
	code := sqliteCode(err)
	return code == sqlite3.SQLITE_FULL || code == sqlite3.SQLITE_IOERR || code == sqlite3.SQLITE_CORRUPT
}

// Ready fails while the database cannot write. It tries a real write, at most once a second.
func (db *DB) Ready(ctx context.Context) error {
	if last := db.health.failed.Load(); last.within(failureLife) {
		return last.err
	}
	if db.health.probed.Load().within(probeLife) {
		return nil
	}
	// A write that has begun outlives ctx, and on a server that hangs the answer must not wait for it.
	outcome := make(chan error, 1)
	go func() {
		outcome <- db.Write(ctx, func(tx *Tx) error {
			_, err := tx.Exec(`UPDATE store SET probed_at = $1`, tx.Now().UnixMicro())
			return err
		})
	}()
	select {
	case err := <-outcome:
		if err == nil {
			db.health.probed.Store(&finding{at: time.Now()})
		}
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}
