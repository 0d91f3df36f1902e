package accounts

import (
	"context"
	"time"

	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/operator/desk"
	"chatgateway/sqlstore"
)

// Operator is an account as the API shows it.
type Operator struct {
	ledger.Member
	HasPassword bool `json:"has_password"`
	// HasIdentity says that a provider of single sign-on has vouched for them.
	HasIdentity bool `json:"has_identity"`
	// HidesStored says that a stored operator has the id of this configured one.
	HidesStored  bool       `json:"hides_stored"`
	InvitedUntil *time.Time `json:"invited_until"`
	// Invitation is shown once, when it is issued.
	Invitation string `json:"invitation,omitempty"`
}

// List returns every operator, to an owner.
func (s *Service) List(ctx context.Context, by Caller) (list []Operator, err error) {
	if !isOwner(by.Profile) {
		return nil, desk.ErrOwnerOnly
	}
	err = s.ledger.DB.Read(ctx, func(tx *sqlstore.Tx) error {
		all, err := s.ledger.Directory(tx)
		list = make([]Operator, len(all))
		for i, m := range all {
			if list[i], err = viewOf(tx, m); err != nil {
				break
			}
		}
		return err
	})
	return list, err
}

// Own returns the caller's account.
func (s *Service) Own(ctx context.Context, by Caller) (view Operator, err error) {
	err = s.ledger.DB.Read(ctx, func(tx *sqlstore.Tx) (err error) {
		view, err = viewOf(tx, by.Member)
		return err
	})
	return view, err
}

func viewOf(tx *sqlstore.Tx, m ledger.Member) (Operator, error) {
	view := Operator{Member: m}
	view.Roles = append([]string{}, m.Roles...)
	if m.Accounts == nil {
		view.Accounts = map[string]string{}
	}
	var invitedUntil stored.Time
	err := tx.QueryRow(`SELECT
		EXISTS (SELECT 1 FROM operators WHERE id = $1 AND life = $2 AND password <> ''),
		EXISTS (SELECT 1 FROM identities WHERE life = $2),
		EXISTS (SELECT 1 FROM operators WHERE id = $1 AND life <> $2),
		COALESCE((SELECT invited_until FROM operators WHERE id = $1 AND life = $2), 0)`, m.ID, m.Life).
		Scan(&view.HasPassword, &view.HasIdentity, &view.HidesStored, &invitedUntil)
	view.InvitedUntil = timeOrNull(invitedUntil)
	return view, err
}

func timeOrNull(t stored.Time) *time.Time {
	if t == 0 {
		return nil
	}
	return new(t.Std())
}
