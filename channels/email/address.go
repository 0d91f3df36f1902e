package email

import (
	"crypto/sha256"
	"encoding/hex"
	"net/mail"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"chatgateway/channels/email/internal/mimetext"
	"chatgateway/internal/lib/payload"
)

// The lengths are checked apart: counted in the pattern, these classes compile to megabytes.
var addressShape = regexp.MustCompile("^[\\pL\\pM\\pN!#$%&'*+/=?^_`{|}~.-]+@[\\pL\\pM\\pN_.-]+$")

const maxLocalPart, maxDomain = 128, 253

// isPlain admits an address that can go into a header and an SMTP command without quoting.
func isPlain(address string) bool {
	local, domain, _ := strings.Cut(address, "@")
	fits := utf8.RuneCountInString(local) <= maxLocalPart && utf8.RuneCountInString(domain) <= maxDomain
	return fits && addressShape.MatchString(address)
}

var (
	// listItem is what stands up to a comma, a semicolon or a closing bracket, outside quotes.
	listItem = regexp.MustCompile(`(?:"[^"]*"|[^,;>])+>*`)
	// inBrackets may be unclosed or doubled.
	inBrackets    = regexp.MustCompile(`<+([^<>]*@[^<>]*)(?:>+|$)`)
	quotedName    = regexp.MustCompile(`"[^"]*"|\([^()]*\)`)
	spacedAddress = regexp.MustCompile(`(@[\pL\pN.-]+)\s`)
	loose         = regexp.MustCompile(`[^\s<>()\[\]",;:]+@[^\s<>()\[\]",;:]+`)
)

// addresses returns the usable addresses in a header.
func addresses(value string) (found []identity) {
	var all []identity
	list, _ := mail.ParseAddressList(mimetext.InUTF8(value)) // none if it breaks the rules
	for _, a := range list {
		all = append(all, identity{mimetext.Header(a.Name), a.Address}) // the parser leaves a quoted name encoded
	}
	if len(all) == 0 {
		all = looseAddresses(value)
	}
	for _, i := range all {
		if strings.HasSuffix(i.address, "'") {
			i.address = strings.Trim(i.address, "'")
		}
		if isPlain(i.address) && len(found) < maxRecipients {
			found = append(found, identity{payload.Clip(headerLine(i.name), maxName), i.address})
		}
	}
	return found
}

// looseAddresses reads a header that breaks the rules. An address in brackets goes before any that a name holds.
func looseAddresses(value string) (found []identity) {
	if !strings.Contains(value, "@") {
		value = mimetext.Header(value) // some forms encode the address with the name
	}
	bracketed := inBrackets.MatchString(value)
	if !bracketed {
		value = spacedAddress.ReplaceAllString(value, "$1,")
	}
	name := ""
	for _, item := range listItem.FindAllString(value, -1) {
		before, address := splitMailbox(item, bracketed)
		name += before
		if address == "" {
			name += "," // as in Smith, Ann <ann@example.org>
			continue
		}
		address = strings.TrimSuffix(strings.TrimSpace(address), ".")
		found = append(found, identity{strings.Trim(mimetext.Header(name), "\"' \t"), address})
		name = ""
	}
	return found
}

func splitMailbox(item string, bracketed bool) (name, address string) {
	if all := inBrackets.FindAllStringSubmatchIndex(item, -1); len(all) > 0 {
		at := all[len(all)-1]
		address = item[at[2]:at[3]]
		// What ends in a colon is a route, or "mailto:".
		return item[:at[0]], address[strings.LastIndexByte(address, ':')+1:]
	}
	if bare := strings.TrimSpace(item); isPlain(bare) {
		return "", bare
	}
	if outside := quotedName.ReplaceAllString(item, " "); strings.Contains(outside, "@") {
		address = loose.FindString(outside)
	} else {
		address = loose.FindString(item)
	}
	if bracketed || address == "" {
		return item, ""
	}
	name, _, _ = strings.Cut(item, address)
	return strings.TrimRight(name, "[("), address
}

// headerLine makes text fit for a header.
func headerLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool {
		return r == ' ' || unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp)
	}), " ")
}

func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:12])
}
