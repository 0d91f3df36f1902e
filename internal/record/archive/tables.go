package archive

import (
	"fmt"
	"slices"
	"strings"

	"chatgateway/sqlstore"
)

// An INSERT ends at either bound.
const (
	insertRows  = 100
	insertBytes = 4 << 20
)

// table is read from the database itself, so that no migration can leave one out of a copy.
type table struct {
	name    string
	columns []string
	// flags marks the columns that PostgreSQL keeps as booleans and SQLite as integers.
	flags []bool
}

// storedTables lists what a copy carries: all but bookkeeping, and what is derived again.
func storedTables(sqlite, postgres *sqlstore.Tx) ([]table, error) {
	names, err := sqlstore.Query(sqlite, sqlstore.Column[string], `SELECT name FROM pragma_table_list
		WHERE schema = 'main' AND type = 'table' AND name NOT LIKE 'sqlite%'
			AND name NOT IN ('schema_versions', 'leases', 'presence', 'previews', 'summaries', 'search_mark')
		ORDER BY name`)
	if err != nil {
		return nil, err
	}
	tables := make([]table, len(names))
	for i, name := range names {
		t := &tables[i]
		t.name = name
		err := postgres.Each(func(row sqlstore.Row) error {
			var column string
			var flag bool
			err := row.Scan(&column, &flag)
			t.columns, t.flags = append(t.columns, quoted(column)), append(t.flags, flag)
			return err
		}, `SELECT column_name, data_type = 'boolean' FROM information_schema.columns
			WHERE table_schema = current_schema() AND table_name = $1 ORDER BY ordinal_position`, name)
		if err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(tables, func(t table) bool { return t.columns == nil }), nil
}

func quoted(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

func (t table) rows(tx *sqlstore.Tx) (n int64, err error) {
	err = tx.QueryRow(`SELECT COUNT(*) FROM ` + quoted(t.name)).Scan(&n)
	return n, err
}

func (t table) copy(from, to *sqlstore.Tx, advance func(int64)) error {
	var values []any
	var size int
	flush := func() error {
		rows := len(values) / len(t.columns)
		if rows == 0 {
			return nil
		}
		_, err := to.Exec(t.insert(rows), values...)
		values, size = nil, 0
		advance(int64(rows))
		return err
	}
	err := from.Each(func(row sqlstore.Row) error {
		cells, targets := make([]any, len(t.columns)), make([]any, len(t.columns))
		for i := range cells {
			targets[i] = &cells[i]
		}
		if err := row.Scan(targets...); err != nil {
			return err
		}
		for i, cell := range cells {
			switch value := cell.(type) {
			case int64:
				if t.flags[i] {
					cells[i] = value != 0
				}
			case string:
				size += len(value)
			case []byte:
				size += len(value)
			}
		}
		values = append(values, cells...)
		if len(values) < insertRows*len(cells) && size < insertBytes {
			return nil
		}
		return flush()
	}, `SELECT `+strings.Join(t.columns, ", ")+` FROM `+quoted(t.name))
	if err == nil {
		err = flush()
	}
	if err != nil {
		return fmt.Errorf("copy %s: %w", t.name, err)
	}
	return nil
}

func (t table) insert(rows int) string {
	tuples, places := make([]string, rows), make([]string, len(t.columns))
	for row := range tuples {
		for column := range places {
			places[column] = fmt.Sprint("$", row*len(places)+column+1)
		}
		tuples[row] = "(" + strings.Join(places, ", ") + ")"
	}
	columns := strings.Join(t.columns, ", ")
	return `INSERT INTO ` + quoted(t.name) + ` (` + columns + `) VALUES ` + strings.Join(tuples, ", ")
}

// lastIDs returns the last id that each table gave out, which may be above any that it still holds.
func lastIDs(tx *sqlstore.Tx, postgres bool) (map[string]int64, error) {
	query := `SELECT t.name, COALESCE(s.seq, 0) FROM sqlite_schema t LEFT JOIN sqlite_sequence s ON s.name = t.name
		WHERE t.type = 'table' AND t.sql LIKE '%AUTOINCREMENT%'`
	if postgres {
		query = `SELECT c.table_name, COALESCE(s.last_value, 0) FROM information_schema.columns c JOIN pg_sequences s
			ON s.schemaname = c.table_schema AND s.sequencename = c.table_name || '_id_seq'
			WHERE c.table_schema = current_schema() AND c.column_name = 'id' AND c.is_identity = 'YES'`
	}
	ids := map[string]int64{}
	err := tx.Each(func(row sqlstore.Row) error {
		var name string
		var last int64
		err := row.Scan(&name, &last)
		ids[name] = last
		return err
	}, query)
	delete(ids, "schema_versions")
	return ids, err
}

// setLastID goes no lower than the table's rows, since PostgreSQL shows 0 to a role that may not read a sequence.
func setLastID(tx *sqlstore.Tx, postgres bool, table string, last int64) error {
	var highest int64
	if err := tx.QueryRow(`SELECT COALESCE(MAX(id), 0) FROM ` + quoted(table)).Scan(&highest); err != nil {
		return err
	}
	last = max(last, highest)
	if postgres {
		// Only a sequence that counts as used shows its value to [lastIDs].
		_, err := tx.Exec(`SELECT setval(pg_get_serial_sequence($1, 'id'), $2, $3)`, table, max(last, 1), last > 0)
		return err
	}
	if _, err := tx.Exec(`DELETE FROM sqlite_sequence WHERE name = $1`, table); err != nil {
		return err
	}
	_, err := tx.Exec(`INSERT INTO sqlite_sequence (name, seq) VALUES ($1, $2)`, table, last)
	return err
}
