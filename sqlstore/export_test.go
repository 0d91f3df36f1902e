package sqlstore

import (
	"maps"
	"slices"
)

// Statements returns what an idle SQLite database has run since it was opened.
func (db *DB) Statements() []string {
	e := db.engine.(*sqliteEngine)
	statements := slices.Collect(maps.Keys(e.writer.prepared))
	for range sqliteReaders {
		reader := <-e.readers
		statements = slices.AppendSeq(statements, maps.Keys(reader.prepared))
		e.readers <- reader
	}
	slices.Sort(statements)
	return slices.Compact(statements)
}

// Waiting returns how many transactions wait for SQLite's writer.
func (db *DB) Waiting() int { return len(db.engine.(*sqliteEngine).jobs) }
