package ledger

import (
	"errors"

	"chatgateway/handoff"
)

// ErrNewMessages says that the party has written since an operator last looked.
var ErrNewMessages = errors.New("the party has written since")

// Expectation is what an operator saw when they decided to act. A nil field is not checked.
type Expectation struct {
	// Version is the handoff's.
	Version *int64 `json:"expected_version"`
	// Seq is the last entry.
	Seq *int64 `json:"expected_seq"`
}

// Expect fails with [handoff.ErrVersionConflict] or [ErrNewMessages] if the conversation has moved on.
func (c *Conversation) Expect(seen Expectation) error {
	if seen.Version != nil && *seen.Version != c.Handoff.Version {
		return handoff.ErrVersionConflict
	}
	if seen.Seq == nil || *seen.Seq >= c.HeadSeq {
		return nil
	}
	var wrote bool
	err := c.tx.sql.QueryRow(`SELECT EXISTS (SELECT 1 FROM entries
		WHERE conversation_id = $1 AND seq > $2 AND kind IN ('message', 'edit') AND role = 'party')`, c.ID, *seen.Seq).
		Scan(&wrote)
	if err == nil && wrote {
		return ErrNewMessages
	}
	return err
}
