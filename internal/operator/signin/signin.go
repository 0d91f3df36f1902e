// Package signin issues the console's sessions and one-time links. Each is a signed pass, which holds on
// any node. It dies when its operator's stamp changes, or the API token that it was made from is revoked.
package signin

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"chatgateway/internal/auth"
	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/operator/accounts"
	"chatgateway/sqlstore"
)

// How long passes last.
const (
	SessionLife = 7 * 24 * time.Hour
	LinkLife    = time.Hour
)

// Sample counts a sign-in, by its way and how it ended.
const Sample = "sign_in"

const (
	purposeSession = "console/session/"
	purposeLink    = "console/link/"
)

// ErrRefused says that a pass is forged, expired or spent, or has outlived its credential.
var ErrRefused = errors.New("the link or session is no longer valid")

// Issuer makes and checks passes.
type Issuer struct {
	ledger    *ledger.Ledger
	publicURL string
}

type pass struct {
	holder  accounts.Caller
	id      string
	expires time.Time
}

// New returns an issuer for a ledger's operators.
func New(l *ledger.Ledger, publicURL string) *Issuer { return &Issuer{l, publicURL} }

// Signer signs what a browser keeps for any node.
func (i *Issuer) Signer() auth.Signer { return auth.NewSigner(i.ledger.DB.Secret()) }

// Count measures a sign-in.
func (i *Issuer) Count(way string, accepted bool) {
	outcome := way + "_refused"
	if accepted {
		outcome = way
	}
	i.ledger.DB.Measure(sqlstore.Sample{Name: Sample, Outcome: outcome})
}

// Link signs one operator in, once.
type Link struct {
	URL       string    `json:"url"`
	ExpiresAt time.Time `json:"expires_at"`
}

// Link returns a new link. The pass is in its fragment, which no proxy logs and no mere GET spends.
func (i *Issuer) Link(holder accounts.Caller, now time.Time) Link {
	expires := now.Add(LinkLife).UTC().Truncate(time.Second)
	return Link{i.publicURL + "/console#link=" + i.seal(purposeLink, holder, expires), expires}
}

// Redeem spends a link's pass and returns whose it was.
func (i *Issuer) Redeem(ctx context.Context, token string, now time.Time) (accounts.Caller, error) {
	p, err := i.open(ctx, purposeLink, token, now)
	if err == nil {
		err = i.Spend(ctx, p.id, p.expires, now)
	}
	if err != nil {
		return accounts.Caller{}, err
	}
	return p.holder, nil
}

// Begin returns the pass of a new session.
func (i *Issuer) Begin(holder accounts.Caller, now time.Time) string {
	return i.seal(purposeSession, holder, now.Add(SessionLife))
}

// Resume returns whose session this is, as they are now.
func (i *Issuer) Resume(ctx context.Context, token string, now time.Time) (accounts.Caller, error) {
	p, err := i.open(ctx, purposeSession, token, now)
	return p.holder, err
}

// End makes a session worthless, with every copy of it. One that is already so is no error.
func (i *Issuer) End(ctx context.Context, token string, now time.Time) error {
	p, err := i.open(ctx, purposeSession, token, now)
	if err == nil {
		err = i.Spend(ctx, p.id, p.expires, now)
	}
	if errors.Is(err, ErrRefused) {
		return nil
	}
	return err
}

// seal puts the stamp under the signature but not in the pass, so a pass helps nobody guess a configured token.
func (i *Issuer) seal(purpose string, holder accounts.Caller, expires time.Time) string {
	claim := fmt.Sprintf("%s.%d.%s", holder.ID, expires.Unix(), rand.Text()[:16])
	if holder.Token != 0 {
		claim += "." + strconv.FormatInt(holder.Token, 10)
	}
	return i.Signer().Seal(purpose+holder.Stamp, claim)
}

// parse reads what a pass claims, and believes none of it.
func parse(token string) (p pass, ok bool) {
	parts := strings.Split(token, ".")
	if len(parts) != 4 && len(parts) != 5 {
		return p, false
	}
	expires, err := strconv.ParseInt(parts[1], 10, 64)
	if err == nil && len(parts) == 5 {
		p.holder.Token, err = strconv.ParseInt(parts[3], 10, 64)
	}
	p.holder.ID, p.expires, p.id = parts[0], time.Unix(expires, 0), parts[2]
	return p, err == nil && auth.IsID(p.holder.ID)
}

func (i *Issuer) open(ctx context.Context, purpose, token string, now time.Time) (pass, error) {
	p, ok := parse(token)
	if !ok || !now.Before(p.expires) {
		return pass{}, ErrRefused
	}
	operator := p.holder.ID
	err := i.ledger.DB.Read(ctx, func(tx *sqlstore.Tx) (err error) {
		if p.holder.Member, err = i.ledger.Member(tx, operator); err != nil {
			return err
		}
		if _, signed := i.Signer().Open(purpose+p.holder.Stamp, token); !signed || p.holder.Stamp == "" {
			return ErrRefused
		}
		return refuseEnded(tx, p)
	})
	switch {
	case errors.Is(err, ErrRefused), errors.Is(err, stored.ErrNotFound):
		return pass{}, ErrRefused
	case err != nil:
		return pass{}, fmt.Errorf("look up a pass of %s: %w", operator, err)
	}
	return p, nil
}

func refuseEnded(tx *sqlstore.Tx, p pass) error {
	var ended bool
	err := tx.QueryRow(`SELECT EXISTS (SELECT 1 FROM spent_passes WHERE id = $1)`, p.id).Scan(&ended)
	if err == nil && !ended && p.holder.Token != 0 {
		ended, err = accounts.Revoked(tx, p.holder.Token)
	}
	if ended {
		return ErrRefused
	}
	return err
}

// Spend uses up something that is good once, until it expires. The second time it returns [ErrRefused].
func (i *Issuer) Spend(ctx context.Context, id string, expires, now time.Time) error {
	var added int64
	err := i.ledger.DB.Write(ctx, func(tx *sqlstore.Tx) (err error) {
		// A day's margin keeps a pass spent for a node whose clock is behind.
		longExpired := now.Add(-24 * time.Hour).UnixMicro()
		if _, err := tx.Exec(`DELETE FROM spent_passes WHERE expires_at < $1`, longExpired); err != nil {
			return err
		}
		added, err = tx.Exec(`INSERT INTO spent_passes (id, expires_at) VALUES ($1, $2) ON CONFLICT (id) DO NOTHING`,
			id, expires.UnixMicro())
		return err
	})
	if err != nil {
		return fmt.Errorf("spend a pass: %w", err)
	}
	if added == 0 {
		return ErrRefused
	}
	return nil
}
