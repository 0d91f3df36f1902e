package auth

import (
	"net/mail"
	"regexp"
	"strings"
	"unicode"
)

// The rules that hold for configured and stored operators alike.
const (
	IDRule    = "up to 64 lower-case letters, digits, - and _, starting with a letter or digit"
	IDPattern = `^[a-z0-9][a-z0-9_-]{0,63}$`
	EmailRule = "must be a bare address such as ann@example.com, of up to 254 bytes"

	maxEmail = 254
)

var idPattern = regexp.MustCompile(IDPattern)

// IsID reports whether text follows [IDRule].
func IsID(text string) bool { return idPattern.MatchString(text) }

// IsEmail reports whether text follows [EmailRule].
func IsEmail(text string) bool {
	parsed, err := mail.ParseAddress(text)
	return err == nil && parsed.Address == text && len(text) <= maxEmail
}

// Fold returns a name or an address as it is compared. Only ASCII is folded, since
// Unicode folds look-alikes such as the Kelvin sign onto another's address.
func Fold(text string) string {
	return strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII {
			return r
		}
		return unicode.ToLower(r)
	}, text)
}

// AccountFault says what is wrong with a user id on a kind of platform, or nothing.
func AccountFault(kind, account string) string {
	isNumber := account != "" && strings.Trim(account, "0123456789") == ""
	if (kind == "github" || kind == "discord") && !isNumber {
		return "must be the numeric user id, not a name, since a name can pass to someone else"
	}
	return ""
}
