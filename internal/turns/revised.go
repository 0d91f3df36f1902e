package turns

import (
	"slices"

	"chatgateway/internal/ledger"
	"chatgateway/internal/record/views"
	"chatgateway/sqlstore"
)

// asTheyStand gives each message its latest text, and leaves out those that were deleted or erased.
// An edit among them has called on the agent, and stands for its message.
func asTheyStand(tx *sqlstore.Tx, c *ledger.Conversation, entries []views.Entry) (standing []views.Entry, err error) {
	for _, e := range entries {
		if c.Revisions().Any() && e.Kind != ledger.EntryHandoff {
			e, err = revised(tx, c, e)
			if err != nil {
				return nil, err
			}
		}
		if e.Kind == ledger.EntryHandoff || (e.Kind != ledger.EntryDeletion && !e.Erased) {
			standing = append(standing, e)
		}
	}
	return standing, nil
}

func revised(tx *sqlstore.Tx, c *ledger.Conversation, e views.Entry) (views.Entry, error) {
	if e.Kind == ledger.EntryEdit {
		originals, err := views.EntriesBetween(tx, c.ID, e.Of-1, e.Of)
		if err != nil || len(originals) == 0 {
			return e, err
		}
		e = originals[0]
	}
	latest, err := ledger.LatestRevision(tx, c.ID, e.Seq)
	switch {
	case err != nil || latest == nil:
	case latest.Kind == ledger.EntryDeletion:
		e.Kind = ledger.EntryDeletion
	default:
		e.Text, e.Erased, e.EditedAt = latest.Text, latest.Facts.Erased, latest.At.Std()
		e.Choice = nil // the number that chose it is gone
	}
	return e, err
}

// without leaves out of the history a message that the turn itself holds, as it does if an edit called on the agent.
func without(history, asks []views.Entry) []views.Entry {
	return slices.DeleteFunc(history, func(e views.Entry) bool {
		return slices.ContainsFunc(asks, func(ask views.Entry) bool { return ask.Seq == e.Seq })
	})
}
