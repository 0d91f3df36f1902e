package app

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"time"

	"chatgateway/internal/auth"
	"chatgateway/internal/config"
	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/stored"
	"chatgateway/sqlstore"
)

// configuredOperators returns the configuration's part of the directory.
func configuredOperators(cfg *config.Config) (all ledger.Directory) {
	for _, id := range slices.Sorted(maps.Keys(cfg.Operators)) {
		o := cfg.Operators[id]
		m := ledger.Member{ID: id, Configured: true, Stamp: stampOf(o)}
		m.Life = hex.EncodeToString(stored.Key(id, m.Stamp))
		m.Profile = ledger.Profile{
			Name: o.Name, Email: o.Email, Roles: o.Roles, Channels: o.Channels, ReadOnly: o.ReadOnly, Accounts: o.Accounts,
		}
		all = append(all, m)
	}
	return all
}

// stampOf changes with either of a configured operator's ways in.
func stampOf(o *config.Operator) string {
	if o.Token == "" {
		return o.Email
	}
	digest := sha256.Sum256([]byte(o.Token))
	return string(digest[:]) + o.Email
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
			o := &auth.Operator{ID: m.ID, Name: m.Name, Channels: m.Channels, ReadOnly: m.ReadOnly}
			known.Add(id, m.Accounts[c.Kind], o)
		}
		c.Roster.Set(known)
	}
	return nil
}

// followOperators takes up the changes that other nodes make.
func (w *wiring) followOperators(ctx context.Context) (time.Duration, error) {
	return sqlstore.Forever, w.tellAdapters(ctx)
}
