// Package dbtest gives tests real databases of both engines.
package dbtest

import (
	"context"
	"crypto/rand"
	"database/sql"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"sync"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib" // the driver for making schemas

	"chatgateway/internal/testkit/need"
	"chatgateway/sqlstore"
)

// server is the test binary's one PostgreSQL, started on first use.
var server struct {
	once sync.Once
	url  string
	own  *Server
	err  error
}

// Main runs a package's tests and stops the PostgreSQL that they may have started.
func Main(m *testing.M) {
	debug.SetGCPercent(400) // the heaps of tests are small, so the usual pace collects all the time
	m.Run()
	if server.own != nil {
		server.own.remove()
	}
}

// Each runs test in parallel on a fresh database of each engine.
func Each(t *testing.T, test func(t *testing.T, database string)) {
	t.Helper()
	t.Run("sqlite", func(t *testing.T) { t.Parallel(); test(t, SQLite(t)) })
	t.Run("postgres", func(t *testing.T) { t.Parallel(); test(t, Postgres(t)) })
}

// Chosen returns a fresh database for a test that runs on one engine: SQLite, unless GATEWAY_TEST_ENGINE is postgres.
func Chosen(t testing.TB) string {
	if os.Getenv("GATEWAY_TEST_ENGINE") == "postgres" {
		return Postgres(t)
	}
	return SQLite(t)
}

// Open opens a database until the test ends.
func Open(t testing.TB, database string, opts sqlstore.Options) *sqlstore.DB {
	t.Helper()
	db, err := sqlstore.Open(t.Context(), database, opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return db
}

// SQLite returns the path of a database that does not exist yet.
func SQLite(t testing.TB) string { return filepath.Join(t.TempDir(), "data", "gateway.db") }

// Postgres returns the URL of an empty schema: on the server that
// GATEWAY_TEST_POSTGRES names, or else on a private one.
func Postgres(t testing.TB) string {
	t.Helper()
	server.once.Do(func() {
		server.url = os.Getenv("GATEWAY_TEST_POSTGRES")
		if server.url != "" {
			return
		}
		server.own, server.err = startServer()
		if server.err == nil {
			server.url = server.own.URL
		}
	})
	if server.err != nil {
		need.Missing(t, fmt.Sprintf("no PostgreSQL (install its server or set GATEWAY_TEST_POSTGRES): %v", server.err))
	}
	address, err := url.Parse(server.url)
	if err != nil {
		t.Fatal("GATEWAY_TEST_POSTGRES must be a postgres:// URL")
	}
	schema := "test_" + strings.ToLower(rand.Text())
	administer(t, server.url, `CREATE SCHEMA `+schema)
	if server.own == nil { // a private server goes as a whole
		t.Cleanup(func() { administer(t, server.url, `DROP SCHEMA `+schema+` CASCADE`) })
	}
	query := address.Query()
	query.Set("search_path", schema)
	address.RawQuery = query.Encode()
	return address.String()
}

func administer(t testing.TB, database, statement string) {
	t.Helper()
	admin, err := sql.Open("pgx", database)
	if err == nil {
		defer admin.Close()
		_, err = admin.ExecContext(context.Background(), statement)
	}
	if err != nil {
		t.Fatal(err)
	}
}
