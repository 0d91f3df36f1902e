package accounts

import (
	"context"
	"fmt"
	"net/netip"
	"time"

	"chatgateway/channels"
	"chatgateway/internal/auth"
	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/stored"
	"chatgateway/sqlstore"
)

// allowance is a number of wrong passwords, of which one comes back after each interval. All nodes share it.
type allowance struct {
	key   []byte
	burst int
	every time.Duration
}

func ofAddress(from netip.Addr) allowance {
	return allowance{stored.Key("address", auth.Network(from).String()), 30, 20 * time.Second}
}

// ofLogin goes by what was typed, so that it behaves alike whether or not that names anyone.
func ofLogin(login string) allowance { return allowance{stored.Key("login", login), 10, time.Minute} }

// ofAcquaintance is for the operator's own browsers and sessions, and so out of a stranger's reach.
func ofAcquaintance(m ledger.Member) allowance {
	return allowance{stored.Key("acquaintance", m.Life), 10, time.Minute}
}

// take returns when the allowance is whole after one more guess, and how long that guess must wait first.
func (a allowance) take(wholeAt, now stored.Time) (next stored.Time, wait time.Duration) {
	next = max(wholeAt, now).Add(a.every)
	return next, next.Sub(now) - time.Duration(a.burst)*a.every
}

// guess checks a password. It pays first, so that guesses sent at once cannot share one allowance.
func (s *Service) guess(ctx context.Context, password, hash string, allowances ...allowance) (bool, error) {
	if err := s.ledger.DB.Write(ctx, func(tx *sqlstore.Tx) error { return charge(tx, allowances) }); err != nil {
		return false, err
	}
	right, err := s.hasher.matches(ctx, password, hash)
	if err == nil && !right {
		return false, nil
	}
	if err := s.ledger.DB.Write(ctx, func(tx *sqlstore.Tx) error { return refund(tx, allowances) }); err != nil {
		return false, err
	}
	return right, err
}

func charge(tx *sqlstore.Tx, allowances []allowance) error {
	if err := tx.Lock("password-guesses"); err != nil {
		return err
	}
	now, next := stored.TimeOf(tx.Now()), make([]stored.Time, len(allowances))
	var longest time.Duration
	for i, a := range allowances {
		var wholeAt stored.Time
		err := tx.QueryRow(`SELECT whole_at FROM password_guesses WHERE key = $1`, a.key).Scan(&wholeAt)
		if stored.Optional(err) != nil {
			return err
		}
		var wait time.Duration
		next[i], wait = a.take(wholeAt, now)
		longest = max(longest, wait)
	}
	if longest > 0 {
		return tooManyGuesses(longest)
	}
	for i, a := range allowances {
		err := tx.Queue(`INSERT INTO password_guesses (key, whole_at) VALUES ($1, $2)
			ON CONFLICT (key) DO UPDATE SET whole_at = $2`, a.key, next[i])
		if err != nil {
			return err
		}
	}
	return tx.Queue(`DELETE FROM password_guesses WHERE whole_at < $1`, now)
}

func refund(tx *sqlstore.Tx, allowances []allowance) error {
	err := tx.Lock("password-guesses")
	for _, a := range allowances {
		if err != nil {
			break
		}
		err = tx.Queue(`UPDATE password_guesses SET whole_at = whole_at - $2 WHERE key = $1`, a.key, a.every.Microseconds())
	}
	return err
}

func tooManyGuesses(wait time.Duration) error {
	return &channels.Refusal{
		Code: channels.RateLimited, Limit: "wrong_passwords", RetryAfter: wait,
		Detail: fmt.Sprintf("there have been too many wrong passwords; try again in %d s", wait/time.Second+1),
	}
}
