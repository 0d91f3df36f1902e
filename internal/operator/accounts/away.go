package accounts

import (
	"context"

	"chatgateway/internal/ledger"
)

// SetAway says whether the caller takes a share of the requests.
func (s *Service) SetAway(ctx context.Context, by Caller, away bool) error {
	action := actionBack
	if away {
		action = actionAway
	}
	return s.writeAs(ctx, by, func(tx *ledger.Tx, me ledger.Member) error {
		changed, err := tx.SetAway(me.ID, away)
		if err != nil || !changed {
			return err
		}
		return record(tx, me.ID, me.ID, action, "")
	})
}
