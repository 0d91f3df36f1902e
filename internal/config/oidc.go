package config

import (
	"net/url"

	"chatgateway/internal/auth"
	"chatgateway/internal/lib/httpcall"
	"chatgateway/internal/operator/sso"
)

func (b *builder) oidc(n *node) *sso.Settings {
	if n == nil {
		return nil
	}
	var s sso.Settings
	b.section(n, "oidc", &s)
	issuer, err := url.Parse(s.Issuer)
	switch {
	case err != nil:
	case issuer.User != nil || issuer.RawQuery != "":
		b.faultAt(n, "oidc", "issuer", "must have no password and no query; copy it from the provider's discovery document")
	case issuer.Scheme == "http" && !httpcall.IsLoopback(issuer.Hostname()):
		b.faultAt(n, "oidc", "issuer", "must start with https://, since whoever answers there decides who signs in")
	}
	return &s
}

// claimEmail sees that an address names one operator.
func (b *builder) claimEmail(n *node, path, email string) {
	if email == "" {
		return
	}
	if !auth.IsEmail(email) {
		b.faultAt(n, path, "email", "%s", auth.EmailRule)
	}
	if other, taken := b.emails[auth.Fold(email)]; taken {
		b.faultAt(n, path, "email", "is also the email of %s; give each its own", other)
	}
	b.emails[auth.Fold(email)] = path
}
