package main

import (
	"database/sql"
	"errors"
	"os"
	"time"

	"github.com/tidwall/gjson"
)

// sink stores a verified body durably.
type sink func(id string, body []byte) error

// floor appends to a file, and syncs once for all that were waiting. Nothing durable can do less.
func floor() (sink, error) {
	file, err := os.OpenFile("events.log", os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	type record struct {
		body   []byte
		synced chan error
	}
	waiting := make(chan record, 4*connections)
	go func() {
		var buffer []byte
		for first := range waiting {
			group := []record{first}
			for len(waiting) > 0 {
				group = append(group, <-waiting)
			}
			buffer = buffer[:0]
			for _, r := range group {
				buffer = append(append(buffer, r.body...), '\n')
			}
			_, err := file.Write(buffer)
			err = errors.Join(err, syncData(file))
			for _, r := range group {
				r.synced <- err
			}
		}
	}()
	return func(_ string, body []byte) error {
		r := record{body, make(chan error, 1)}
		waiting <- r
		return <-r.synced
	}, nil
}

// obvious is the design that comes to mind first, with the indexes that it needs:
// the same SQLite, one transaction a request, and limits by COUNT(*).
func obvious() (sink, error) {
	db, err := sql.Open("sqlite", "file:obvious.db?_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_txlock=immediate")
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	_, err = db.Exec(`
		CREATE TABLE conversations (key TEXT PRIMARY KEY, head INTEGER, activity_at INTEGER);
		CREATE INDEX by_activity ON conversations (activity_at);
		CREATE TABLE events (id TEXT PRIMARY KEY, conversation TEXT, seq INTEGER, party TEXT, text TEXT, at INTEGER);
		CREATE INDEX by_conversation ON events (conversation, seq);
		CREATE INDEX by_time ON events (at);
		CREATE INDEX by_party ON events (party, at);
		CREATE TABLE turns (conversation TEXT PRIMARY KEY, due_at INTEGER);
		CREATE INDEX by_due ON turns (due_at)`)
	return func(id string, body []byte) error {
		fields, now := gjson.GetManyBytes(body, "conversation", "party.id", "text"), time.Now().UnixMicro()
		conversation, party := fields[0].Str, fields[1].Str
		tx, err := db.Begin()
		if err != nil {
			return err
		}
		defer func() { _ = tx.Rollback() }()
		var seen, recent, written, seq int64
		minuteAgo, dayAgo := now-time.Minute.Microseconds(), now-24*time.Hour.Microseconds()
		err = errors.Join(
			tx.QueryRow(`SELECT COUNT(*) FROM events WHERE id = ?`, id).Scan(&seen),
			tx.QueryRow(`SELECT COUNT(*) FROM events WHERE at > ?`, minuteAgo).Scan(&recent),
			tx.QueryRow(`SELECT COUNT(*) FROM events WHERE party = ? AND at > ?`, party, dayAgo).Scan(&written),
			tx.QueryRow(`INSERT INTO conversations VALUES (?, 1, ?)
				ON CONFLICT DO UPDATE SET head = head + 1, activity_at = excluded.activity_at
				RETURNING head`, conversation, now).Scan(&seq))
		const insertEvent = `INSERT INTO events VALUES (?, ?, ?, ?, ?, ?)`
		_, eventErr := tx.Exec(insertEvent, id, conversation, seq, party, fields[2].Str, now)
		_, turnErr := tx.Exec(`INSERT OR IGNORE INTO turns VALUES (?, ?)`, conversation, now)
		return errors.Join(err, eventErr, turnErr, tx.Commit())
	}, err
}

// bareInsert makes one INSERT an event on PostgreSQL, with a session for every connection.
func bareInsert(database string) (sink, error) {
	db, err := sql.Open("pgx", database)
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	_, err = db.Exec(`CREATE TABLE events (id TEXT PRIMARY KEY, body BYTEA)`)
	return func(id string, body []byte) error {
		_, err := db.Exec(`INSERT INTO events VALUES ($1, $2)`, id, body)
		return err
	}, err
}
