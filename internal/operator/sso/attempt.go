package sso

import (
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"strconv"
	"strings"
	"time"

	"golang.org/x/oauth2"

	"chatgateway/internal/auth"
	"chatgateway/internal/operator/accounts"
)

// AttemptLife is how long someone may take at the provider.
const AttemptLife = 10 * time.Minute

const attemptPurpose = "console/sso"

// ErrNoAttempt says that this browser began no such attempt, or too long ago.
var ErrNoAttempt = errors.New("this browser has no such attempt at single sign-on under way")

// Attempt is one visit to the provider. The browser keeps it, sealed, so that any node can end it.
type Attempt struct {
	State   string
	Expires time.Time
	// Invitation is set if an invited person came by their link.
	Invitation      accounts.Invitation
	nonce, verifier string
}

// NewAttempt returns a fresh attempt. The invitation may be empty.
func NewAttempt(invitation accounts.Invitation, now time.Time) Attempt {
	return Attempt{rand.Text(), now.Add(AttemptLife), invitation, rand.Text(), oauth2.GenerateVerifier()}
}

// Seal returns the attempt as a cookie's value.
func (a Attempt) Seal(signer auth.Signer) string {
	fields := []string{a.State, strconv.FormatInt(a.Expires.Unix(), 10), string(a.Invitation), a.nonce, a.verifier}
	return signer.Seal(attemptPurpose, strings.Join(fields, "."))
}

// OpenAttempt returns the attempt in a cookie, if the provider's state is its own.
func OpenAttempt(signer auth.Signer, cookie, state string, now time.Time) (Attempt, error) {
	claim, _ := signer.Open(attemptPurpose, cookie)
	fields := strings.Split(claim, ".")
	if len(fields) != 5 || subtle.ConstantTimeCompare([]byte(fields[0]), []byte(state)) != 1 {
		return Attempt{}, ErrNoAttempt
	}
	expires, err := strconv.ParseInt(fields[1], 10, 64)
	if err != nil || now.Unix() >= expires {
		return Attempt{}, ErrNoAttempt
	}
	return Attempt{state, time.Unix(expires, 0), accounts.Invitation(fields[2]), fields[3], fields[4]}, nil
}
