package accounts

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"

	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/stored"
	"chatgateway/sqlstore"
)

// invitationLife is how long an invitation can be used.
const invitationLife = 7 * stored.Day

// ErrNoInvitation says that a link is not, or is no longer, an invitation.
var ErrNoInvitation = errors.New("this invitation has been used, replaced or has expired; ask an owner for a new link")

// Invitation is the digest of a link's secret.
type Invitation string

// InvitationOf returns what is stored of a link's secret.
func InvitationOf(secret string) Invitation { return Invitation(digest(secret)) }

// Reinvite issues a new link. It ends the operator's sessions, password, identities and earlier link.
func (s *Service) Reinvite(ctx context.Context, by Caller, id string) (view Operator, err error) {
	err = s.manage(ctx, by, func(m management) error {
		operator, err := m.changeable(id)
		if err != nil {
			return err
		}
		if err := forgetIdentities(m.tx.SQL(), operator.Life); err != nil {
			return err
		}
		if view, err = m.issueInvitation(operator); err != nil {
			return err
		}
		return record(m.tx, by.ID, id, actionReinvited, "")
	})
	return view, err
}

// issueInvitation puts the secret in the link's fragment, which no proxy logs and no mere GET spends.
func (m management) issueInvitation(operator ledger.Member) (Operator, error) {
	secret := rand.Text()
	err := m.tx.SQL().Queue(`UPDATE operators SET invitation = $2, invited_until = $3, password = '', stamp = $4
		WHERE id = $1`, operator.ID, digest(secret), m.tx.Now().Add(invitationLife), rand.Text())
	if err != nil {
		return Operator{}, err
	}
	view, err := viewOf(m.tx.SQL(), operator)
	view.Invitation = m.PublicURL + "/console#invitation=" + secret
	return view, err
}

// Invited returns whom an invitation is for, and leaves it unspent.
func (s *Service) Invited(ctx context.Context, invitation Invitation) (m ledger.Member, err error) {
	err = s.ledger.DB.Read(ctx, func(tx *sqlstore.Tx) (err error) {
		m, err = s.invited(tx, invitation)
		return err
	})
	return m, err
}

func (s *Service) invited(tx *sqlstore.Tx, invitation Invitation) (m ledger.Member, err error) {
	err = tx.QueryRow(`SELECT id FROM operators WHERE invitation = $1 AND invited_until > $2`,
		string(invitation), stored.TimeOf(tx.Now())).Scan(&m.ID)
	if err == nil {
		m, err = s.ledger.Member(tx, m.ID)
	}
	if errors.Is(err, sql.ErrNoRows) || m.Configured {
		return ledger.Member{}, ErrNoInvitation
	}
	return m, err
}

// Accept spends an invitation on a password.
func (s *Service) Accept(ctx context.Context, invitation Invitation, password string) (Caller, error) {
	m, err := s.Invited(ctx, invitation) // first, so that a stranger cannot have anything hashed
	if err != nil {
		return Caller{}, err
	}
	hash, err := s.hashNew(ctx, m, password)
	if err != nil {
		return Caller{}, err
	}
	err = s.write(ctx, func(tx *ledger.Tx) (err error) {
		if m, err = s.invited(tx.SQL(), invitation); err != nil {
			return err
		}
		m, err = storePassword(tx, m, hash, actionPasswordSet)
		return err
	})
	return Caller{Member: m}, err
}

func spendInvitation(tx *sqlstore.Tx, m ledger.Member) error {
	return tx.Queue(`UPDATE operators SET invitation = '', invited_until = 0 WHERE id = $1 AND life = $2`, m.ID, m.Life)
}
