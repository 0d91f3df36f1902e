package sqlstore

import (
	"database/sql/driver"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// addRow adds a row to an INSERT that is queued, unless a later statement may be about its table.
func (p *pipeline) addRow(query string, args []any) bool {
	head, _, _ := strings.Cut(query, "(")
	table := strings.TrimSpace(strings.TrimPrefix(head, "INSERT INTO"))
	for i, earlier := range slices.Backward(p.queued) {
		if earlier.query == query && earlier.takes(args) {
			p.queued[i].moreRows = append(earlier.moreRows, args)
			return true
		}
		if strings.Contains(earlier.query, table) {
			break
		}
	}
	return false
}

// takes reports whether a row fits the arrays that the call's own would begin.
func (c call) takes(row []any) bool {
	alike := func(a, b any) bool { return arrayOf(a) != "" && arrayOf(a) == arrayOf(b) }
	isInsert := len(c.moreRows) > 0 || !c.awaited && oneRow.MatchString(c.query)
	return isInsert && len(c.moreRows) < maxQueued && slices.EqualFunc(c.args, row, alike)
}

var oneRow = regexp.MustCompile(`VALUES \(([^()]*)\)`)

// asOne returns an INSERT of several rows as one statement, which takes an array for each place.
func (c call) asOne() (query string, arrays []any) {
	if len(c.moreRows) == 0 {
		return c.query, c.args
	}
	rows := append([][]any{c.args}, c.moreRows...)
	var columns []string
	for i := range c.args {
		arrays = append(arrays, columnOf(rows, i))
		columns = append(columns, fmt.Sprintf("unnest($%d::%s) AS given%[1]d", i+1, arrayOf(c.args[i])))
	}
	at := oneRow.FindStringSubmatchIndex(c.query)
	values := strings.ReplaceAll(c.query[at[2]:at[3]], "$", "given")
	// In FROM, unnest would first copy each array into a table of its own.
	given := fmt.Sprintf("SELECT %s FROM (SELECT %s) given", values, strings.Join(columns, ", "))
	return c.query[:at[0]] + given + c.query[at[1]:], arrays
}

// columnOf returns one place of every row, as a slice of its type.
func columnOf(rows [][]any, i int) any {
	switch plain(rows[0][i]).(type) {
	case int64:
		return typedColumn[int64](rows, i)
	case string:
		return typedColumn[string](rows, i)
	case bool:
		return typedColumn[bool](rows, i)
	default:
		return typedColumn[[]byte](rows, i)
	}
}

func typedColumn[T any](rows [][]any, i int) []T {
	column := make([]T, len(rows))
	for n, row := range rows {
		column[n] = plain(row[i]).(T)
	}
	return column
}

func plain(arg any) driver.Value {
	value, _ := driver.DefaultParameterConverter.ConvertValue(arg) // what does not convert fits no column
	return value
}

// arrayOf returns PostgreSQL's type for an array of such values, or "".
func arrayOf(value any) string {
	switch plain(value).(type) {
	case int64:
		return "bigint[]"
	case string:
		return "text[]"
	case bool:
		return "boolean[]"
	case []byte:
		return "bytea[]"
	}
	return ""
}
