package sso

import (
	"encoding/json"
	"errors"
	"strings"

	"chatgateway/internal/auth"
	"chatgateway/internal/lib/payload"
)

const (
	maxSubject   = 255
	googleIssuer = "https://accounts.google.com"
)

// claims are what a provider says of someone.
type claims struct {
	Subject         string `json:"sub"`
	Nonce           string `json:"nonce"`
	AuthorizedParty string `json:"azp"`
	Email           string `json:"email"`
	// These may be absent, booleans or strings. Microsoft has only the second.
	EmailVerified  json.RawMessage `json:"email_verified"`
	DomainVerified json.RawMessage `json:"xms_edov"`
	// HostedDomain is Google's, for an account that an organisation manages.
	HostedDomain string `json:"hd"`
}

// check does what the library's verifier leaves to its caller.
func (c claims) check(clientID, nonce string) error {
	switch {
	case c.Nonce != nonce:
		return errors.New("its nonce is not this attempt's")
	case c.AuthorizedParty != "" && c.AuthorizedParty != clientID:
		return errors.New("it was issued to another client")
	case c.Subject == "" || len(c.Subject) > maxSubject || c.Subject != payload.Clean(c.Subject):
		return errors.New("its sub is missing, or is not text of up to 255 bytes")
	}
	return nil
}

// with prefers what else was said of the same subject.
func (c claims) with(more claims) claims {
	if more.Subject == c.Subject {
		return more
	}
	return c
}

// verifiedEmail returns the email only if the provider answers for it.
func (c claims) verifiedEmail(issuer string) string {
	// Anyone who once had an address can keep a private Google account under it.
	private := issuer == googleIssuer && c.HostedDomain == "" && !strings.HasSuffix(auth.Fold(c.Email), "@gmail.com")
	if private || (!isTrue(c.EmailVerified) && !isTrue(c.DomainVerified)) {
		return ""
	}
	return c.Email
}

func isTrue(value json.RawMessage) bool {
	text := strings.Trim(string(value), `"`)
	return strings.EqualFold(text, "true") || text == "1"
}
