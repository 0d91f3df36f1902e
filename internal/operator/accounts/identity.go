package accounts

import (
	"context"
	"errors"

	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/stored"
	"chatgateway/sqlstore"
)

// ErrStranger says that a provider vouches for someone who is no operator here.
var ErrStranger = errors.New("no operator has this identity")

// Identity is who a provider of single sign-on says that someone is.
type Identity struct {
	Issuer, Subject string
	// Email is empty unless the provider has verified it.
	Email string
}

// Recognize returns the operator who has an identity. A new one goes to the holder of
// the invitation, if there is one, or else to an operator with its email who has none yet.
func (s *Service) Recognize(ctx context.Context, who Identity, invitation Invitation) (caller Caller, err error) {
	err = s.write(ctx, func(tx *ledger.Tx) error {
		all, err := tx.Directory()
		if err != nil {
			return err
		}
		var life string
		err = tx.SQL().QueryRow(`SELECT life FROM identities WHERE issuer = $1 AND subject = $2`,
			who.Issuer, who.Subject).Scan(&life)
		if stored.Optional(err) != nil {
			return err
		}
		var found bool
		caller.Member, found = all.First(func(m ledger.Member) bool { return life != "" && m.Life == life })
		switch {
		case found && invitation != "":
			return ErrTaken
		case found:
			return nil
		case invitation != "":
			caller.Member, err = s.invited(tx.SQL(), invitation)
		default:
			caller.Member, err = unlinkedByEmail(tx.SQL(), all, who)
		}
		if err != nil {
			return err
		}
		return link(tx, caller.Member, who)
	})
	return caller, err
}

// unlinkedByEmail matches an address only once, since a provider may later give it to someone else.
func unlinkedByEmail(tx *sqlstore.Tx, all ledger.Directory, who Identity) (ledger.Member, error) {
	m, found := byEmail(all, who.Email)
	var linked bool
	err := tx.QueryRow(`SELECT EXISTS (SELECT 1 FROM identities WHERE life = $1 AND issuer = $2)`, m.Life, who.Issuer).
		Scan(&linked)
	if err == nil && (!found || linked) {
		return ledger.Member{}, ErrStranger
	}
	return m, err
}

func link(tx *ledger.Tx, m ledger.Member, who Identity) error {
	err := tx.SQL().Queue(`INSERT INTO identities (issuer, subject, life) VALUES ($1, $2, $3)
		ON CONFLICT (issuer, subject) DO UPDATE SET life = $3`, who.Issuer, who.Subject, m.Life)
	if err != nil {
		return err
	}
	if err := spendInvitation(tx.SQL(), m); err != nil {
		return err
	}
	return record(tx, m.ID, m.ID, actionIdentityLinked, who.Subject+" at "+who.Issuer)
}

func forgetIdentities(tx *sqlstore.Tx, life string) error {
	return tx.Queue(`DELETE FROM identities WHERE life = $1`, life)
}
