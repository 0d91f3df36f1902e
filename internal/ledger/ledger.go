// Package ledger makes every write to conversations, entries, turns, deliveries and alerts.
//
// Locking a conversation gives the only handle that appends an entry, changes the handoff, cancels turns
// or withdraws deliveries, so each rule is written once for intake, turns, outbox and desk. The rules that
// need no database are in package work. The methods of one concern are grouped on a wrapper of the
// conversation, such as [Conversation.Inbound] or [Conversation.Bans].
//
// The lock order is: the channel (intake only), conversations by id, their
// rows, an outage, then tallies. A claim takes its outage first, and so waits for no conversation.
package ledger

import (
	"context"

	"chatgateway/internal/ledger/alerts"
	"chatgateway/internal/ledger/stored"
	"chatgateway/sqlstore"
)

// Ledger is a database with the rules of its channels.
type Ledger struct {
	// DB is for everyone else: it reads any table, and refuses to change the ledger's.
	DB *sqlstore.DB
	Rules

	unguarded *sqlstore.DB
	guard     tableGuard
}

// New returns the ledger of a database. Give others its DB, and not db.
func New(db *sqlstore.DB, rules Rules) *Ledger {
	l := &Ledger{Rules: rules, unguarded: db}
	l.DB = db.Guarded(l.guard.check)
	return l
}

// Tx is a transaction that remembers what it has locked, and saves that at its end.
type Tx struct {
	sql           *sqlstore.Tx
	ledger        *Ledger
	conversations map[stored.ConversationID]*Conversation
	locked        []*Conversation
	tallies       map[string]*tally
	directory     readOnce[Directory]
	away          readOnce[[]string]
	alerts        *alerts.Writer
	holdsChannel  bool
	ahead         readAhead
}

// readOnce is what a transaction reads when it first needs it.
type readOnce[T any] struct {
	value T
	known bool
}

func (r *readOnce[T]) get(read func() (T, error)) (_ T, err error) {
	if !r.known {
		r.value, err = read()
		r.known = err == nil
	}
	return r.value, err
}

func (r *readOnce[T]) forget() { r.known = false }

// Write runs fn under the terms of [sqlstore.DB.Write].
func (l *Ledger) Write(ctx context.Context, fn func(*Tx) error) error {
	return l.unguarded.Write(ctx, func(stx *sqlstore.Tx) error {
		tx := &Tx{sql: stx, ledger: l, conversations: map[stored.ConversationID]*Conversation{}, tallies: map[string]*tally{}}
		if err := fn(tx); err != nil {
			return err
		}
		for _, c := range tx.locked {
			if err := c.save(); err != nil {
				return err
			}
		}
		return tx.saveTallies()
	})
}

// Now returns the transaction's time.
func (tx *Tx) Now() stored.Time { return stored.TimeOf(tx.sql.Now()) }

// firstError returns err, or else the first error of the steps, run in order.
func firstError(err error, steps ...func() error) error {
	for _, step := range steps {
		if err != nil {
			break
		}
		err = step()
	}
	return err
}
