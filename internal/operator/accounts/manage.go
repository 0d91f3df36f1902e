package accounts

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"

	"chatgateway/internal/auth"
	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/operator/desk"
)

const maxOperators = 500

// Newcomer is whom an owner invites.
type Newcomer struct {
	ID string `json:"id"`
	Patch
}

// management is an owner's transaction.
type management struct {
	*Service
	tx    *ledger.Tx
	owner ledger.Member
	// all is everyone as they were at its start, and kept the stored ones.
	all, kept ledger.Directory
}

func (s *Service) manage(ctx context.Context, by Caller, fn func(management) error) error {
	err := s.writeAs(ctx, by, func(tx *ledger.Tx, owner ledger.Member) (err error) {
		if !isOwner(owner.Profile) || owner.ReadOnly {
			return desk.ErrOwnerOnly
		}
		m := management{Service: s, tx: tx, owner: owner}
		if m.all, err = tx.Directory(); err != nil {
			return err
		}
		if m.kept, err = ledger.StoredOperators(tx.SQL()); err != nil {
			return err
		}
		return fn(m)
	})
	if err == nil {
		s.settle(ctx)
	}
	return err
}

// changeable returns a stored operator whom the owner may change.
func (m management) changeable(id string) (ledger.Member, error) {
	operator, known := m.all.Find(id)
	switch {
	case !known:
		return operator, stored.ErrNotFound
	case operator.Configured:
		return operator, ErrConfigured
	case !reaches(m.owner.Profile, operator.Profile):
		return operator, ErrBeyond
	}
	return operator, nil
}

// save checks a profile and stores it.
func (m management) save(operator ledger.Member, was ledger.Profile) error {
	if err := m.check(operator.Profile, was); err != nil {
		return err
	}
	if !reaches(m.owner.Profile, operator.Profile) {
		return ErrBeyond
	}
	if err := checkUnique(operator, m.all); err != nil {
		return err
	}
	profile, err := json.Marshal(operator.Profile)
	if err != nil {
		return err
	}
	return m.tx.SQL().Queue(`INSERT INTO operators (id, profile, life, stamp) VALUES ($1, $2, $3, $4)
		ON CONFLICT (id) DO UPDATE SET profile = $2`, operator.ID, string(profile), operator.Life, operator.Stamp)
}

// Invite stores a new operator, and returns them with their invitation.
func (s *Service) Invite(ctx context.Context, by Caller, n Newcomer) (view Operator, err error) {
	err = s.manage(ctx, by, func(m management) error {
		switch _, taken := m.all.Find(n.ID); {
		case !auth.IsID(n.ID):
			return malformed("an id is %s", auth.IDRule)
		case taken:
			return fmt.Errorf("choose another id, since %w", ErrTaken)
		case len(m.kept) >= maxOperators:
			return malformed("there may be %d stored operators; remove one first", maxOperators)
		}
		operator := n.appliedTo(ledger.Member{ID: n.ID, Life: rand.Text(), Stamp: rand.Text()})
		if err := m.save(operator, ledger.Profile{}); err != nil {
			return err
		}
		// The id may have been a configured operator's.
		if err := m.tx.ForgetOperator(n.ID); err != nil {
			return err
		}
		if view, err = m.issueInvitation(operator); err != nil {
			return err
		}
		return record(m.tx, by.ID, n.ID, actionInvited, summary(operator.Profile))
	})
	return view, err
}

// Change changes a stored operator.
func (s *Service) Change(ctx context.Context, by Caller, id string, patch Patch) (view Operator, err error) {
	err = s.manage(ctx, by, func(m management) error {
		was, err := m.changeable(id)
		if err != nil {
			return err
		}
		next := patch.appliedTo(was)
		if err := keepsAnOwner(m.all, was, next); err != nil {
			return err
		}
		if err := m.save(next, was.Profile); err != nil {
			return err
		}
		if auth.Fold(next.Email) != auth.Fold(was.Email) {
			if err := forgetIdentities(m.tx.SQL(), was.Life); err != nil {
				return err
			}
		}
		if view, err = viewOf(m.tx.SQL(), next); err != nil {
			return err
		}
		if changed := differences(was.Profile, next.Profile); changed != "" {
			return record(m.tx, by.ID, id, actionChanged, changed)
		}
		return nil
	})
	return view, err
}

// Remove deletes a stored operator, also one whose id the configuration has taken.
func (s *Service) Remove(ctx context.Context, by Caller, id string) error {
	return s.manage(ctx, by, func(m management) error {
		_, configured := s.ledger.Operators.Find(id)
		if hidden, kept := m.kept.Find(id); kept && configured && reaches(m.owner.Profile, hidden.Profile) {
			return m.delete(hidden)
		}
		operator, err := m.changeable(id)
		if err != nil {
			return err
		}
		if err := keepsAnOwner(m.all, operator, ledger.Member{}); err != nil {
			return err
		}
		if err := m.tx.ForgetOperator(id); err != nil {
			return err
		}
		return m.delete(operator)
	})
}

func (m management) delete(operator ledger.Member) error {
	if err := m.tx.SQL().Queue(`DELETE FROM operators WHERE id = $1`, operator.ID); err != nil {
		return err
	}
	if err := forgetCredentials(m.tx.SQL(), operator.Life); err != nil {
		return err
	}
	return record(m.tx, m.owner.ID, operator.ID, actionRemoved, "name: "+operator.Name)
}
