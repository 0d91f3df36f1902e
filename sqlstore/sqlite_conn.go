package sqlstore

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
)

// maxPrepared bounds a connection's prepared statements, should queries ever be built from input.
const maxPrepared = 512

// sqliteConn calls the driver directly: one goroutine uses it at a time, and the
// locks and copies of database/sql would cost intake about a fourteenth of its rate.
// Statements take no context, since the driver would spend a goroutine on each.
type sqliteConn struct {
	conn     driver.Conn
	prepared map[string]*statement
}

type statement struct {
	driver.Stmt
	// order says which argument each place takes. bound is kept to spare an allocation.
	order []int
	bound []driver.NamedValue
}

func newSQLiteConn(ctx context.Context, connector driver.Connector) (*sqliteConn, error) {
	conn, err := connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return &sqliteConn{conn: conn, prepared: map[string]*statement{}}, nil
}

var literalOrPlace = regexp.MustCompile(`'[^']*'|\$\d+`)

func (c *sqliteConn) prepare(query string) (s *statement, err error) {
	if s := c.prepared[query]; s != nil {
		return s, nil
	}
	if len(c.prepared) >= maxPrepared {
		c.forgetStatements()
	}
	s = &statement{}
	unlocked, _, _ := strings.Cut(query, "FOR UPDATE")
	// The driver would look up the name of a numbered place at every call.
	unnumbered := literalOrPlace.ReplaceAllStringFunc(strings.TrimSpace(unlocked), func(match string) string {
		n, err := strconv.Atoi(match[1:])
		if err != nil {
			return match
		}
		s.order, s.bound = append(s.order, n-1), append(s.bound, driver.NamedValue{Ordinal: len(s.bound) + 1})
		return "?"
	})
	s.Stmt, err = c.conn.Prepare(unnumbered)
	if err == nil {
		c.prepared[query] = s
	}
	return s, err
}

func (c *sqliteConn) bind(query string, args []any) (*statement, error) {
	s, err := c.prepare(query)
	if err != nil {
		return s, err
	}
	for i, n := range s.order {
		if n < 0 || n >= len(args) {
			return nil, fmt.Errorf("no argument is given for $%d", n+1)
		}
		s.bound[i].Value, err = driver.DefaultParameterConverter.ConvertValue(args[n])
		if err != nil {
			return s, err
		}
	}
	return s, nil
}

// release lets go of the arguments, which may be large.
func (s *statement) release() {
	for i := range s.bound {
		s.bound[i].Value = nil
	}
}

func (c *sqliteConn) exec(query string, args []any) (driver.Result, error) {
	s, err := c.bind(query, args)
	if err != nil {
		return nil, err
	}
	defer s.release()
	return s.Stmt.(driver.StmtExecContext).ExecContext(context.Background(), s.bound)
}

func (c *sqliteConn) queue(query string, args []any) error {
	_, err := c.exec(query, args)
	return err
}

func (c *sqliteConn) query(query string, args []any) (rows, error) {
	s, err := c.bind(query, args)
	if err != nil {
		return nil, err
	}
	defer s.release()
	found, err := s.Stmt.(driver.StmtQueryContext).QueryContext(context.Background(), s.bound)
	if err != nil {
		return nil, err
	}
	return &sqliteRows{Rows: found, values: make([]driver.Value, len(found.Columns()))}, nil
}

// rollback fails only if SQLite has already rolled back by itself.
func (c *sqliteConn) rollback() { _, _ = c.exec(`ROLLBACK`, nil) }

func (c *sqliteConn) forgetStatements() {
	for _, s := range c.prepared {
		_ = s.Close()
	}
	clear(c.prepared)
}

func (c *sqliteConn) close() error {
	c.forgetStatements()
	return c.conn.Close()
}

type sqliteRows struct {
	driver.Rows
	values []driver.Value
	err    error
}

func (r *sqliteRows) Next() bool {
	r.err = r.Rows.Next(r.values)
	return r.err == nil
}

func (r *sqliteRows) Err() error {
	if errors.Is(r.err, io.EOF) {
		return nil
	}
	return r.err
}

func (r *sqliteRows) Scan(dest ...any) error {
	if len(dest) != len(r.values) {
		return fmt.Errorf("the row has %d columns, not %d", len(r.values), len(dest))
	}
	for i, value := range r.values {
		if err := assign(dest[i], value); err != nil {
			return fmt.Errorf("column %s: %w", r.Columns()[i], err)
		}
	}
	return nil
}
