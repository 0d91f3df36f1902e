// Package accounts keeps the stored operators and everyone's credentials, and records each change to them.
package accounts

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"log/slog"
	"slices"

	"chatgateway/channels"
	"chatgateway/internal/auth"
	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/stored"
	"chatgateway/sqlstore"
)

// Why a change is refused.
var (
	ErrTaken      = errors.New("another operator has it")
	ErrConfigured = errors.New("this operator is in the configuration; change them there")
	ErrLastOwner  = errors.New("this is the last owner; make someone else an owner first")
	ErrBeyond     = errors.New("an owner of some channels may manage only operators within those channels")
	ErrEnded      = errors.New("your account has changed meanwhile; sign in again")
)

// Settings are what accounts need of a configuration, beside the ledger's rules.
type Settings struct {
	PublicURL string
	// Tokens maps the configured tokens to operators' ids.
	Tokens auth.Tokens[string]
	// Kinds are the kinds of channel on which one can have an account.
	Kinds []string
	// Changed brings this node in line with a change of operators. Other nodes hear [ledger.TopicOperators].
	Changed func(context.Context) error
	Log     *slog.Logger
}

// Service is the accounts of one database.
type Service struct {
	Settings
	ledger *ledger.Ledger
	hasher hasher
}

// New returns the accounts of a ledger's database.
func New(l *ledger.Ledger, settings Settings) *Service { return &Service{settings, l, newHasher()} }

// Caller is an operator who has shown a credential.
type Caller struct {
	ledger.Member
	// Token is the id of the API token by which they came, or 0.
	Token int64
}

// OperatorOf returns a member as the rest of the gateway knows an operator.
func OperatorOf(m ledger.Member) *auth.Operator {
	return &auth.Operator{ID: m.ID, Name: m.Name, Roles: m.Roles, Channels: m.Channels, ReadOnly: m.ReadOnly}
}

// Directory returns every operator.
func (s *Service) Directory(ctx context.Context) (ledger.Directory, error) {
	return s.ledger.ReadDirectory(ctx)
}

// Watch hears of changes to anyone's rights or credentials.
func (s *Service) Watch() *sqlstore.Watcher { return s.ledger.DB.Watch(ledger.TopicOperators) }

// write has changes take turns on every node, so that each is judged by what the last one left.
func (s *Service) write(ctx context.Context, fn func(*ledger.Tx) error) error {
	return s.ledger.Write(ctx, func(tx *ledger.Tx) error {
		if err := tx.SQL().Lock("operators"); err != nil {
			return err
		}
		return fn(tx)
	})
}

// writeAs is [Service.write] for a caller, whom it reads again under the lock.
func (s *Service) writeAs(ctx context.Context, by Caller, fn func(*ledger.Tx, ledger.Member) error) error {
	return s.write(ctx, func(tx *ledger.Tx) error {
		now, err := s.ledger.Member(tx.SQL(), by.ID)
		switch {
		case errors.Is(err, stored.ErrNotFound), err == nil && now.Stamp != by.Stamp:
			return ErrEnded
		case err != nil:
			return err
		}
		return fn(tx, now)
	})
}

// settle fails no request: the change is stored, and the background work repeats what is left undone.
func (s *Service) settle(ctx context.Context) {
	if err := s.Changed(ctx); err != nil && ctx.Err() == nil {
		s.Log.Error("a change of operators is stored, and will be applied again", "error", err)
	}
}

func isOwner(p ledger.Profile) bool { return slices.Contains(p.Roles, auth.RoleOwner) }

// digest is how a random secret is stored. It is too long to be guessed, so it needs no slow hash.
func digest(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

func malformed(format string, args ...any) error {
	return channels.Refuse(channels.Malformed, format, args...)
}
