package dbtest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"chatgateway/internal/testkit/need"

	"github.com/jackc/pgx/v5/pgconn"
)

// PgBouncer starts a pooler before the server, and returns the URL of the database by way of it.
// It has PgBouncer's own defaults but for settings, each a line of its configuration.
func (s *Server) PgBouncer(t testing.TB, settings ...string) string {
	t.Helper()
	program, err := exec.LookPath("pgbouncer")
	if err != nil {
		program, err = exec.LookPath("/usr/sbin/pgbouncer")
	}
	if err != nil {
		need.Missing(t, "no PgBouncer (install pgbouncer)")
	}
	port, err := freePort()
	if err != nil {
		t.Fatal(err)
	}
	config := fmt.Sprintf(`[databases]
postgres = host=127.0.0.1 port=%s user=gateway
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %s
unix_socket_dir =
auth_type = any
admin_users = gateway
`, s.port, port)
	for _, setting := range settings {
		config += setting + "\n"
	}
	path := filepath.Join(s.dir, "pgbouncer-"+port+".ini")
	if err := os.WriteFile(path, []byte(config), 0o644); err != nil {
		t.Fatal(err)
	}
	run := exec.Command(program, path)
	run.SysProcAttr = s.attr
	exited, err := launch(run, "process up")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = run.Process.Kill()
		<-exited
	})
	return localURL(port)
}

// Reconfigure changes a setting of the PgBouncer at database while it runs.
func Reconfigure(t testing.TB, database, setting, value string) {
	t.Helper()
	console, err := pgconn.Connect(t.Context(), strings.Replace(database, "/postgres?", "/pgbouncer?", 1))
	if err == nil {
		defer console.Close(t.Context())
		err = console.Exec(t.Context(), fmt.Sprintf("SET %s = '%s'", setting, value)).Close()
	}
	if err != nil {
		t.Fatal(err)
	}
}
