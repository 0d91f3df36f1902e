package accounts

import (
	"context"
	"slices"

	"chatgateway/internal/ledger"
	"chatgateway/sqlstore"
)

// DropOrphans deletes the credentials of those who have left the configuration, or whose token or
// email there has changed. They no longer work, and must not again if that is undone.
func (s *Service) DropOrphans(ctx context.Context) error {
	var orphans []string
	err := s.ledger.DB.Read(ctx, func(tx *sqlstore.Tx) (err error) {
		orphans, err = sqlstore.Query(tx, sqlstore.Column[string],
			`SELECT life FROM api_tokens UNION SELECT life FROM identities EXCEPT SELECT life FROM operators`)
		return err
	})
	for _, m := range s.ledger.Operators {
		orphans = slices.DeleteFunc(orphans, func(life string) bool { return life == m.Life })
	}
	if err != nil || len(orphans) == 0 {
		return err
	}
	return s.write(ctx, func(tx *ledger.Tx) error {
		for _, life := range orphans {
			if err := forgetCredentials(tx.SQL(), life); err != nil {
				return err
			}
		}
		return nil
	})
}

func forgetCredentials(tx *sqlstore.Tx, life string) error {
	if err := tx.Queue(`DELETE FROM api_tokens WHERE life = $1`, life); err != nil {
		return err
	}
	return forgetIdentities(tx, life)
}
