package archive

import (
	"context"
	"errors"
	"fmt"

	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/record/search"
	"chatgateway/sqlstore"
)

// ErrBroken says that a conversation's record is broken, so that nothing can be derived from it.
var ErrBroken = errors.New("the log is broken, so nothing was changed; " +
	"restore a backup, or forget the conversations named above")

// Rebuild derives handoffs, counts, the search index and the overview from the
// record again. It returns what was wrong before. No gateway may be running.
func Rebuild(ctx context.Context, l *ledger.Ledger, progress Progress) (*Report, error) {
	if err := l.DB.Read(ctx, requireStopped); err != nil {
		return nil, err
	}
	mismatched := map[stored.ConversationID]ledger.Derived{}
	found, err := verify(ctx, l.DB, progress, func(id stored.ConversationID, d ledger.Derived) { mismatched[id] = d })
	if err != nil {
		return nil, err
	}
	if found.Broken > 0 {
		return found, ErrBroken
	}
	advance := progress("Restoring handoffs", int64(len(mismatched)))
	for id, derived := range mismatched {
		err := l.Write(ctx, func(tx *ledger.Tx) error {
			c, err := tx.Lock(id)
			if err != nil {
				return err
			}
			return c.Audit().Restore(derived)
		})
		advance(1)
		if err != nil {
			return found, fmt.Errorf("restore the handoff of %s: %w", id, err)
		}
	}
	err = l.Write(ctx, func(tx *ledger.Tx) error {
		drift, err := tallyDrift(tx.SQL())
		if err != nil {
			return err
		}
		for channel, off := range drift {
			tx.CorrectWaiting(channel, off)
		}
		return search.Reset(tx.SQL(), l.DB.Shared())
	})
	if err != nil {
		return found, fmt.Errorf("correct the counts and empty the search index: %w", err)
	}
	return found, reindex(ctx, l.DB, progress)
}

// reindex may be interrupted: a serving gateway goes on with it.
func reindex(ctx context.Context, db *sqlstore.DB, progress Progress) error {
	total, err := countConversations(ctx, db)
	if err != nil {
		return err
	}
	return search.Fill(ctx, db, progress("Indexing", total))
}
