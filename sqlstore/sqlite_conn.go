package sqlstore

import (
	"context"
	"database/sql"
	"strings"
)

// maxPrepared bounds a connection's held statements, should queries ever be built from input.
const maxPrepared = 512

// sqliteConn holds its prepared statements, which the driver does not.
// Statements take no context: the driver would spend a goroutine on each.
type sqliteConn struct {
	conn     *sql.Conn
	prepared map[string]*sql.Stmt
}

func newSQLiteConn(ctx context.Context, pool *sql.DB) (*sqliteConn, error) {
	conn, err := pool.Conn(ctx)
	if err != nil {
		return nil, err
	}
	return &sqliteConn{conn: conn, prepared: map[string]*sql.Stmt{}}, nil
}

func (c *sqliteConn) prepare(query string) (*sql.Stmt, error) {
	if stmt := c.prepared[query]; stmt != nil {
		return stmt, nil
	}
	if len(c.prepared) >= maxPrepared {
		c.forgetStatements()
	}
	unlocked, _, _ := strings.Cut(query, "FOR UPDATE")
	stmt, err := c.conn.PrepareContext(context.Background(), strings.TrimSpace(unlocked))
	if err == nil {
		c.prepared[query] = stmt
	}
	return stmt, err
}

func (c *sqliteConn) exec(query string, args []any) (sql.Result, error) {
	stmt, err := c.prepare(query)
	if err != nil {
		return nil, err
	}
	return stmt.ExecContext(context.Background(), args...)
}

func (c *sqliteConn) query(query string, args []any) (*sql.Rows, error) {
	stmt, err := c.prepare(query)
	if err != nil {
		return nil, err
	}
	return stmt.QueryContext(context.Background(), args...)
}

// rollback fails only if SQLite has already rolled back by itself.
func (c *sqliteConn) rollback() { _, _ = c.exec(`ROLLBACK`, nil) }

func (c *sqliteConn) forgetStatements() {
	for _, stmt := range c.prepared {
		_ = stmt.Close()
	}
	clear(c.prepared)
}

func (c *sqliteConn) close() error {
	c.forgetStatements()
	return c.conn.Close()
}
