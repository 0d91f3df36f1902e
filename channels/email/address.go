package email

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The lengths are checked apart: counted in the pattern, these classes compile to megabytes.
var addressShape = regexp.MustCompile("^[\\pL\\pM\\pN!#$%&'*+/=?^_`{|}~.-]+@[\\pL\\pM\\pN_.-]+$")

const maxLocalPart, maxDomain = 128, 253

// isPlain admits an address that can go into a header and an SMTP command without quoting.
func isPlain(address string) bool {
	local, domain, _ := strings.Cut(address, "@")
	return utf8.RuneCountInString(local) <= maxLocalPart && utf8.RuneCountInString(domain) <= maxDomain && addressShape.MatchString(address)
}

// markerHeader repeats our Message-ID where a relay that rewrites ids leaves it alone.
const markerHeader = "X-Chat-Gateway-Id"

// identity is a name and an address. The zero value is nobody.
type identity struct{ name, address string }

// key is the address as it is compared. Only ASCII is folded, since Unicode
// folds look-alikes such as the Kelvin sign onto another's address.
func (i identity) key() string {
	return strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII {
			return r
		}
		return unicode.ToLower(r)
	}, i.address)
}

func (i identity) is(other identity) bool { return i.key() == other.key() }

func (i identity) domain() string {
	_, domain, _ := strings.Cut(i.key(), "@")
	return domain
}

// messageID is the id of the mail that this mailbox sends for a part.
func (i identity) messageID(partKey string) string { return partKey + i.idSuffix() }

// idSuffix differs by mailbox, so that another gateway's mail is not taken for an echo.
func (i identity) idSuffix() string { return ".gateway-" + digest(i.key())[:8] + "@" + i.domain() }

// wrote reports whether the gateway sent l from this mailbox.
func (i identity) wrote(l *letter) bool {
	return strings.HasSuffix(l.id, i.idSuffix()) || strings.HasSuffix(strings.TrimSpace(l.header.Get(markerHeader)), i.idSuffix())
}

// oneLine makes text fit for a header.
func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool {
		return r == ' ' || unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp)
	}), " ")
}

func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:12])
}
