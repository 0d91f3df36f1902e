package archive

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/record/search"
	"chatgateway/sqlstore"
)

// maxListed bounds the faults of each sort that a report lists.
const maxListed = 50

// Report is what [Verify] found.
type Report struct {
	Conversations int64 `json:"conversations"`
	Entries       int64 `json:"entries"`
	// Broken counts the faults in records, and Stale those in derived state. Faults lists the first of each.
	Broken int      `json:"broken"`
	Stale  int      `json:"stale"`
	Faults []*Fault `json:"faults"`
}

// Intact reports whether nothing is wrong.
func (r *Report) Intact() bool { return r.Broken+r.Stale == 0 }

func (r *Report) add(f *Fault) {
	found := &r.Broken
	if f.Kind == Stale {
		found = &r.Stale
	}
	*found++
	if *found <= maxListed {
		r.Faults = append(r.Faults, f)
	}
}

// Verify checks the file's pages, each conversation's chain against its head,
// and derived state against the record. A gateway may serve meanwhile.
func Verify(ctx context.Context, db *sqlstore.DB, progress Progress) (*Report, error) {
	return verify(ctx, db, progress, func(stored.ConversationID, ledger.Derived) {})
}

// mismatchFunc hears of a conversation whose row disagrees with its intact record, and what the record gives.
type mismatchFunc func(stored.ConversationID, ledger.Derived)

func verify(ctx context.Context, db *sqlstore.DB, progress Progress, onMismatch mismatchFunc) (*Report, error) {
	progress("Checking pages", -1)
	if err := db.CheckPages(ctx); err != nil {
		return nil, err
	}
	total, err := countConversations(ctx, db)
	if err != nil {
		return nil, err
	}
	r, advance := &Report{Faults: []*Fault{}}, progress("Verifying", total)
	err = walk(ctx, db, 0, func(tx *sqlstore.Tx, c *ledger.Conversation) error {
		advance(1)
		return r.check(tx, c, onMismatch)
	})
	if err != nil {
		return r, err
	}
	if err := db.Read(ctx, r.checkOrphans); err != nil {
		return r, fmt.Errorf("look for entries and receipts without a conversation: %w", err)
	}
	if err := db.Read(ctx, r.checkTallies); err != nil {
		return r, fmt.Errorf("check the counts of unanswered messages: %w", err)
	}
	return r, nil
}

func (r *Report) check(tx *sqlstore.Tx, c *ledger.Conversation, onMismatch mismatchFunc) error {
	r.Conversations++
	index, err := search.StartAudit(tx, c)
	if err != nil {
		return err
	}
	links, derived := chain{head: c}, c.Audit().EmptyTranscript()
	err = ledger.EachEntry(tx, c.ID, math.MinInt64, math.MaxInt64, func(e *ledger.StoredEntry) error {
		if fault := links.next(e); fault != nil {
			return fault
		}
		r.Entries, derived = r.Entries+1, derived.After(&e.Entry)
		index.Observe(e)
		return nil
	})
	fault, _ := errors.AsType[*Fault](err)
	if err == nil {
		fault = links.end()
	} else if fault == nil {
		return err
	}
	if fault != nil {
		r.add(fault)
		return nil
	}
	if h := derived.Handoff; !c.Audit().MatchesTranscript(derived) {
		onMismatch(c.ID, derived)
		const detail = "its row does not match its log, by which the handoff is %s at version %d"
		r.add(links.fault(Stale, 0, detail, h.State, h.Version))
	}
	if !index.MatchesTranscript() {
		r.add(links.fault(Stale, 0, "its part of the search index or of the overview does not match its log"))
	}
	return nil
}

// checkOrphans finds what no head leads to: entries without a conversation, and
// receipts of entries that went together with their head.
func (r *Report) checkOrphans(tx *sqlstore.Tx) error {
	note := func(kind, detail string) func(sqlstore.Row) error {
		return func(row sqlstore.Row) error {
			var id stored.ConversationID
			var seq int64
			err := row.Scan(&id, &seq)
			listed := func(f *Fault) bool { return f.ConversationID == id.String() && f.Kind != Stale }
			if !slices.ContainsFunc(r.Faults, listed) {
				r.add(&Fault{kind, id.String(), seq, detail})
			}
			return err
		}
	}
	err := tx.Each(note(Missing, "the conversation that it belongs to is gone"), `SELECT e.conversation_id, e.first
		FROM (SELECT conversation_id, MIN(seq) AS first FROM entries GROUP BY conversation_id) e
		WHERE NOT EXISTS (SELECT 1 FROM conversations c WHERE c.id = e.conversation_id)
			AND e.conversation_id NOT IN (SELECT conversation_id FROM forgotten) ORDER BY 1`)
	if err != nil {
		return err
	}
	noteCutOff := note(CutOff, "it was acknowledged, and is gone without having been forgotten")
	return tx.Each(noteCutOff, `SELECT r.conversation_id, MIN(r.seq)
		FROM receipts r LEFT JOIN conversations c ON c.id = r.conversation_id
		WHERE r.expires_at = 0 AND r.seq > COALESCE(c.head_seq, 0)
			AND r.conversation_id NOT IN (SELECT conversation_id FROM forgotten) GROUP BY r.conversation_id ORDER BY 1`)
}

func (r *Report) checkTallies(tx *sqlstore.Tx) error {
	drift, err := tallyDrift(tx)
	for _, channel := range slices.Sorted(maps.Keys(drift)) {
		detail := fmt.Sprintf("the count of unanswered messages on %q is off by %d", channel, drift[channel])
		r.add(&Fault{Kind: Stale, Detail: detail})
	}
	return err
}

// tallyDrift returns what must be added to each channel's count of unanswered messages to make it true.
func tallyDrift(tx *sqlstore.Tx) (map[string]int64, error) {
	drift := map[string]int64{}
	err := tx.Each(func(row sqlstore.Row) error {
		c, err := ledger.ScanConversation(row)
		if err == nil {
			drift[c.Channel] += c.Unanswered()
		}
		return err
	}, `SELECT `+ledger.ConversationColumns+` FROM conversations c`)
	if err != nil {
		return nil, err
	}
	err = tx.Each(func(row sqlstore.Row) error {
		var channel string
		var waiting int64
		err := row.Scan(&channel, &waiting)
		drift[channel] -= waiting
		return err
	}, `SELECT channel, waiting FROM waiting_counts`)
	maps.DeleteFunc(drift, func(_ string, off int64) bool { return off == 0 })
	return drift, err
}
