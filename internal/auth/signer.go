// Package auth knows who is who: operators and agents by their tokens, and
// whoever holds a token that the gateway signed.
package auth

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"strings"
)

// Signer makes tokens that need no row to be checked.
type Signer struct{ key []byte }

// NewSigner returns a signer under the store's secret.
func NewSigner(key []byte) Signer { return Signer{key} }

// Seal returns claim with a signature that holds for one purpose only.
// The claim stays readable, and must be safe wherever the token travels.
func (s Signer) Seal(purpose, claim string) string {
	mac := hmac.New(sha256.New, s.key)
	mac.Write([]byte(purpose + "\x00" + claim))
	return claim + "." + base64.RawURLEncoding.EncodeToString(mac.Sum(nil)[:24])
}

// Open returns the claim of a token that Seal made for the same purpose.
func (s Signer) Open(purpose, token string) (claim string, ok bool) {
	claim = token[:max(0, strings.LastIndexByte(token, '.'))]
	if !hmac.Equal([]byte(token), []byte(s.Seal(purpose, claim))) {
		return "", false
	}
	return claim, true
}
