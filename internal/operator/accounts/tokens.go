package accounts

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/stored"
	"chatgateway/sqlstore"
)

const (
	// tokenPrefix lets scanners find a leaked token, and spares the store a look-up of any other.
	tokenPrefix = "cgw_"
	idPrefix    = "tok_"
	maxTokens   = 20
	// usedEvery is how exact a token's last use is, so that reading seldom writes.
	usedEvery = time.Hour
	usedWait  = time.Second
)

// Token is a personal API token.
type Token struct {
	ID        string     `json:"id"`
	Name      string     `json:"name"`
	CreatedAt time.Time  `json:"created_at"`
	UsedAt    *time.Time `json:"used_at"`
	// Token is shown once, when it is made.
	Token string `json:"token,omitempty"`
}

type tokenID int64

func (id tokenID) String() string { return idPrefix + strconv.FormatInt(int64(id), 10) }

// Holder returns whose configured or personal token this is.
func (s *Service) Holder(ctx context.Context, token string) (holder Caller, found bool, err error) {
	if id, configured := s.Tokens.Holder(token); configured {
		holder.Member, found = s.ledger.Operators.Find(id)
		return holder, found, nil
	}
	if !strings.HasPrefix(token, tokenPrefix) {
		return holder, false, nil
	}
	var life string
	var usedAt, now stored.Time
	err = s.ledger.DB.Read(ctx, func(tx *sqlstore.Tx) error {
		err := tx.QueryRow(`SELECT id, operator, life, used_at FROM api_tokens WHERE digest = $1`, digest(token)).
			Scan(&holder.Token, &holder.ID, &life, &usedAt)
		if err != nil {
			return stored.Found(err)
		}
		now = stored.TimeOf(tx.Now())
		holder.Member, err = s.ledger.Member(tx, holder.ID)
		return err
	})
	if errors.Is(err, stored.ErrNotFound) {
		return Caller{}, false, nil
	}
	if err != nil || holder.Life != life {
		return Caller{}, false, err
	}
	if now.Sub(usedAt) >= usedEvery {
		s.noteUse(ctx, holder.Token, now)
	}
	return holder, true, nil
}

func (s *Service) noteUse(ctx context.Context, id int64, now stored.Time) {
	ctx, cancel := context.WithTimeout(ctx, usedWait)
	defer cancel()
	_ = s.ledger.DB.Write(ctx, func(tx *sqlstore.Tx) error { // a store that cannot write may still be read
		return tx.Queue(`UPDATE api_tokens SET used_at = $2 WHERE id = $1`, id, now)
	})
}

// Revoked reports whether a token, which a session or a link was made from, is gone.
func Revoked(tx *sqlstore.Tx, token int64) (bool, error) {
	err := tx.QueryRow(`SELECT id FROM api_tokens WHERE id = $1`, token).Scan(&token)
	return errors.Is(err, sql.ErrNoRows), stored.Optional(err)
}

// OwnTokens returns the caller's tokens, newest first.
func (s *Service) OwnTokens(ctx context.Context, by Caller) (list []Token, err error) {
	err = s.ledger.DB.Read(ctx, func(tx *sqlstore.Tx) (err error) {
		list, err = tokensOf(tx, by.Member)
		return err
	})
	return append([]Token{}, list...), err
}

func tokensOf(tx *sqlstore.Tx, m ledger.Member) ([]Token, error) {
	return sqlstore.Query(tx, func(row sqlstore.Row) (t Token, err error) {
		var id tokenID
		var createdAt, usedAt stored.Time
		err = row.Scan(&id, &t.Name, &createdAt, &usedAt)
		t.ID, t.CreatedAt, t.UsedAt = id.String(), createdAt.Std(), timeOrNull(usedAt)
		return t, err
	}, `SELECT id, name, created_at, used_at FROM api_tokens WHERE life = $1 ORDER BY id DESC`, m.Life)
}

// MakeToken returns a new token with the caller's rights, whatever those become.
func (s *Service) MakeToken(ctx context.Context, by Caller, name string) (Token, error) {
	t := Token{Name: oneLine(name), Token: tokenPrefix + rand.Text()}
	if t.Name == "" || utf8.RuneCountInString(t.Name) > maxName {
		return Token{}, malformed("name must say in up to %d characters what the token is for", maxName)
	}
	err := s.writeAs(ctx, by, func(tx *ledger.Tx, m ledger.Member) error {
		have, err := tokensOf(tx.SQL(), m)
		if err != nil {
			return err
		}
		if len(have) >= maxTokens {
			return malformed("an operator may have %d tokens; revoke one first", maxTokens)
		}
		id, err := tx.SQL().Insert(`INSERT INTO api_tokens (digest, operator, life, name, created_at)
			VALUES ($1, $2, $3, $4, $5) RETURNING id`, digest(t.Token), m.ID, m.Life, t.Name, tx.Now())
		if err != nil {
			return err
		}
		t.ID, t.CreatedAt = tokenID(id).String(), tx.Now().Std()
		return record(tx, m.ID, m.ID, actionTokenMade, t.Name)
	})
	return t, err
}

// RevokeToken ends one of the caller's tokens, with the sessions and links made from it.
func (s *Service) RevokeToken(ctx context.Context, by Caller, id string) error {
	number := int64(stored.ParseID[tokenID](id))
	return s.writeAs(ctx, by, func(tx *ledger.Tx, m ledger.Member) error {
		var name string
		err := tx.SQL().QueryRow(`SELECT name FROM api_tokens WHERE id = $1 AND life = $2`, number, m.Life).Scan(&name)
		if err != nil {
			return stored.Found(err)
		}
		if err := tx.SQL().Queue(`DELETE FROM api_tokens WHERE id = $1`, number); err != nil {
			return err
		}
		return record(tx, m.ID, m.ID, actionTokenRevoked, name)
	})
}
