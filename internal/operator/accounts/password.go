package accounts

import (
	"context"
	"crypto/rand"
	"errors"
	"net/netip"
	"strings"
	"unicode/utf8"

	"chatgateway/internal/auth"
	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/stored"
	"chatgateway/sqlstore"
)

const (
	minPassword = 12
	maxPassword = 256

	devicePurpose = "console/device/"
)

// Why a password is refused.
var (
	ErrWrongLogin    = errors.New("the name or the password is wrong; an owner can issue a link to set a new one")
	ErrWrongPassword = errors.New("the current password is wrong; an owner can issue a link to set a new one")
	ErrNoPassword    = errors.New("you have no password; an invited operator sets one by an owner's link")
)

// Attempt is a try at signing in by password.
type Attempt struct {
	// Login is an id or an email.
	Login, Password string
	From            netip.Addr
	// Device is what [Service.Device] gave this browser, if anything.
	Device string
}

// Device returns the proof that a browser has signed in as an operator. It opens nothing,
// but its guesses have an allowance that strangers cannot spend.
func (s *Service) Device(m ledger.Member) string {
	return auth.NewSigner(s.ledger.DB.Secret()).Seal(devicePurpose+m.Life, "known")
}

// SignIn returns whose password this is. It does the same work, and gives the same refusal, for a login of nobody's.
func (s *Service) SignIn(ctx context.Context, a Attempt) (Caller, error) {
	login := auth.Fold(strings.TrimSpace(a.Login))
	var m ledger.Member
	var hash string
	err := s.ledger.DB.Read(ctx, func(tx *sqlstore.Tx) error {
		all, err := s.ledger.Directory(tx)
		if err != nil {
			return err
		}
		m = byLogin(all, login)
		hash, err = passwordOf(tx, m)
		return err
	})
	if err != nil {
		return Caller{}, err
	}
	allowances := []allowance{ofAddress(a.From), ofLogin(login)}
	if _, known := auth.NewSigner(s.ledger.DB.Secret()).Open(devicePurpose+m.Life, a.Device); known {
		allowances = []allowance{ofAcquaintance(m)}
	}
	right, err := s.guess(ctx, a.Password, hash, allowances...)
	if err == nil && !right {
		return Caller{}, ErrWrongLogin
	}
	return Caller{Member: m}, err
}

func byLogin(all ledger.Directory, login string) ledger.Member {
	m, found := all.Find(login)
	if !found {
		m, _ = byEmail(all, login)
	}
	return m
}

// passwordOf returns an operator's hash, or nothing.
func passwordOf(tx *sqlstore.Tx, m ledger.Member) (hash string, err error) {
	err = tx.QueryRow(`SELECT password FROM operators WHERE id = $1 AND life = $2`, m.ID, m.Life).Scan(&hash)
	return hash, stored.Optional(err)
}

// AnyStored reports whether anyone has been invited, and so may want to sign in by password.
func (s *Service) AnyStored(ctx context.Context) (found bool, err error) {
	err = s.ledger.DB.Read(ctx, func(tx *sqlstore.Tx) error {
		return tx.QueryRow(`SELECT EXISTS (SELECT 1 FROM operators)`).Scan(&found)
	})
	return found, err
}

// ChangePassword ends every session of the caller's, and returns them as a new one needs them.
func (s *Service) ChangePassword(ctx context.Context, by Caller, current, next string) (Caller, error) {
	if err := s.confirmPassword(ctx, by.Member, current); err != nil {
		return by, err
	}
	hash, err := s.hashNew(ctx, by.Member, next)
	if err != nil {
		return by, err
	}
	var changed Caller
	err = s.writeAs(ctx, by, func(tx *ledger.Tx, m ledger.Member) (err error) {
		changed.Member, err = storePassword(tx, m, hash, actionPasswordChanged)
		return err
	})
	return changed, err
}

func (s *Service) confirmPassword(ctx context.Context, m ledger.Member, password string) error {
	var hash string
	err := s.ledger.DB.Read(ctx, func(tx *sqlstore.Tx) (err error) {
		hash, err = passwordOf(tx, m)
		return err
	})
	if err != nil {
		return err
	}
	if hash == "" {
		return ErrNoPassword
	}
	right, err := s.guess(ctx, password, hash, ofAcquaintance(m))
	if err == nil && !right {
		return ErrWrongPassword
	}
	return err
}

func (s *Service) hashNew(ctx context.Context, m ledger.Member, password string) (string, error) {
	if length := utf8.RuneCountInString(password); length < minPassword || length > maxPassword {
		return "", malformed("a password has from %d to %d characters; a few unrelated words make a good one",
			minPassword, maxPassword)
	}
	for _, public := range []string{m.ID, m.Name, m.Email} {
		if strings.EqualFold(password, public) {
			return "", malformed("a password cannot be your id, name or email; choose another")
		}
	}
	return s.hasher.hash(ctx, password)
}

func storePassword(tx *ledger.Tx, m ledger.Member, hash, action string) (ledger.Member, error) {
	m.Stamp = rand.Text()
	err := tx.SQL().Queue(`UPDATE operators SET password = $2, stamp = $3 WHERE id = $1`, m.ID, hash, m.Stamp)
	if err != nil {
		return m, err
	}
	if err := spendInvitation(tx.SQL(), m); err != nil {
		return m, err
	}
	return m, record(tx, m.ID, m.ID, action, "")
}
