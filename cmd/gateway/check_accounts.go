package main

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"chatgateway/internal/app"
	"chatgateway/internal/auth"
	"chatgateway/internal/config"
	"chatgateway/internal/ledger"
	"chatgateway/internal/lib/httpcall"
	"chatgateway/internal/operator/sso"
)

// storedTimeout is short, since a configuration is often checked where its database cannot be reached.
const storedTimeout = 3 * time.Second

// storedOperators returns none, and why, if the database cannot be read.
func storedOperators(cmd *cobra.Command, cfg *config.Config) (ledger.Directory, error) {
	ctx, cancel := context.WithTimeout(cmd.Context(), storedTimeout)
	defer cancel()
	return app.StoredOperators(ctx, cfg)
}

func describeAccounts(cmd *cobra.Command, cfg *config.Config, stored ledger.Directory, unread error) {
	if unread != nil {
		say(cmd, "\nThe stored operators are not checked, since the database could not be read: %v", unread)
	}
	for _, m := range stored {
		for _, clash := range clashes(cfg, m) {
			say(cmd, "\nThe stored operator %s %s", m.ID, clash)
		}
	}
	if cfg.OIDC != nil {
		say(cmd, "\nSingle sign-on returns to %s%s; register that with the provider.", cfg.PublicURL, sso.CallbackPath)
	}
}

// clashes words what the configuration has taken from a stored operator.
func clashes(cfg *config.Config, m ledger.Member) (found []string) {
	if cfg.Operators[m.ID] != nil {
		return []string{"is also configured, and the configuration wins. " +
			"Remove the stored one on the console's Team page, or it returns when the configured one goes."}
	}
	for id, o := range cfg.Operators {
		if o.Email != "" && auth.Fold(o.Email) == auth.Fold(m.Email) {
			found = append(found, "has the email of "+id+", and the configuration wins. Give each their own.")
		}
		for kind, account := range o.Accounts {
			if m.HasAccount(kind, account) {
				found = append(found, "has the "+kind+" account of "+id+", and the configuration wins. Give each their own.")
			}
		}
	}
	for _, channel := range m.Channels {
		if cfg.Channels[channel] == nil {
			found = append(found, "has the channel "+channel+", which is not configured.")
		}
	}
	slices.Sort(found)
	return found
}

// rolesOn returns the roles of the operators who could answer on a channel, and whether it has any such operator.
func rolesOn(cfg *config.Config, stored ledger.Directory, channel string) (roles []string, anyone bool) {
	for _, o := range cfg.Operators {
		if o.May(channel) && !o.ReadOnly {
			roles, anyone = append(roles, o.Roles...), true
		}
	}
	for _, m := range stored {
		if cfg.Operators[m.ID] == nil && m.May(channel) && !m.ReadOnly {
			roles, anyone = append(roles, m.Roles...), true
		}
	}
	return roles, anyone
}

func tryProvider(cmd *cobra.Command, cfg *config.Config) error {
	if cfg.OIDC == nil {
		return errors.New("single sign-on is not set up; add oidc to the configuration")
	}
	provider := sso.New(*cfg.OIDC, cfg.PublicURL, httpcall.NewClient())
	if _, err := provider.Address(cmd.Context(), sso.NewAttempt("", time.Now())); err != nil {
		return err
	}
	say(cmd, "The provider answers as %s. Only a sign-in tries the client's id and secret.", cfg.OIDC.Issuer)
	return nil
}
