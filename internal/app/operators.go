package app

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"maps"
	"slices"
	"time"

	"chatgateway/internal/auth"
	"chatgateway/internal/config"
	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/operator/accounts"
	"chatgateway/internal/operator/sso"
	"chatgateway/sqlstore"
)

// configuredOperators returns the configuration's part of the directory.
func configuredOperators(cfg *config.Config) (all ledger.Directory) {
	for _, id := range slices.Sorted(maps.Keys(cfg.Operators)) {
		o := cfg.Operators[id]
		m := ledger.Member{ID: id, Configured: true, Stamp: stampOf(o, cfg.OIDC != nil)}
		m.Life = hex.EncodeToString(stored.Key(id, m.Stamp))
		m.Profile = ledger.Profile{
			Name: o.Name, Email: o.Email, Roles: o.Roles, Channels: o.Channels, ReadOnly: o.ReadOnly, Accounts: o.Accounts,
		}
		all = append(all, m)
	}
	return all
}

// stampOf changes with either of a configured operator's ways in.
func stampOf(o *config.Operator, singleSignOn bool) string {
	email := ""
	if singleSignOn {
		email = auth.Fold(o.Email)
	}
	if o.Token == "" {
		return email
	}
	digest := sha256.Sum256([]byte(o.Token))
	return string(digest[:]) + email
}

// tellAdapters gives each channel's adapter the operators' accounts as they are now.
func (w *wiring) tellAdapters(ctx context.Context) error {
	w.telling.Lock() // so that an older reading cannot replace a newer one
	defer w.telling.Unlock()
	all, err := w.ledger.ReadDirectory(ctx)
	if err != nil {
		return err
	}
	for id, c := range w.cfg.Channels {
		known := auth.NewAccounts()
		for _, m := range all {
			known.Add(id, m.Accounts[c.Kind], accounts.OperatorOf(m))
		}
		c.Roster.Set(known)
	}
	return nil
}

// followOperators takes up the changes that other nodes make.
func (w *wiring) followOperators(ctx context.Context) (time.Duration, error) {
	return sqlstore.Forever, w.tellAdapters(ctx)
}

func (w *wiring) accountSettings() accounts.Settings {
	tokens := auth.Tokens[string]{}
	for id, o := range w.cfg.Operators {
		tokens.Add(o.Token, id)
	}
	changed := func(ctx context.Context) error { return errors.Join(w.tellAdapters(ctx), w.ledger.Reconcile(ctx)) }
	return accounts.Settings{PublicURL: w.cfg.PublicURL, Tokens: tokens, Kinds: w.cfg.Kinds, Changed: changed, Log: w.log}
}

func (w *wiring) provider() *sso.Provider {
	if w.cfg.OIDC == nil {
		return nil
	}
	return sso.New(*w.cfg.OIDC, w.cfg.PublicURL, w.client)
}

// StoredOperators reads them for a command beside the gateway, which may never have run.
func StoredOperators(ctx context.Context, cfg *config.Config) (kept ledger.Directory, err error) {
	db, err := openUsed(ctx, string(cfg.Database))
	if db == nil {
		return nil, err
	}
	err = db.Read(ctx, func(tx *sqlstore.Tx) (err error) {
		kept, err = ledger.StoredOperators(tx)
		return err
	})
	return kept, errors.Join(err, db.Close())
}
