package github

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"chatgateway/channels"
)

const markerStart = "\n<!-- chat-gateway "

var markerEnd = regexp.MustCompile(`^(\S+) ([0-9a-f]{32}) -->\s*$`)

// marker signs the gateway's comments with a trailing HTML comment. Their author
// cannot tell them apart: under a person's token, that person comments too.
type marker struct{ secrets []channels.Secret }

func (m marker) mark(key, text string) string {
	return fmt.Sprintf("%s\n%s%s %s -->", text, markerStart, key, markerMAC(m.secrets[0], key, text))
}

// keyOf returns the part's key if body is a comment that the gateway wrote.
func (m marker) keyOf(body string) (key string, ours bool) {
	at := strings.LastIndex(body, markerStart)
	if at < 0 {
		return "", false
	}
	fields := markerEnd.FindStringSubmatch(body[at+len(markerStart):])
	if fields == nil {
		return "", false
	}
	for _, secret := range m.secrets {
		if hmac.Equal([]byte(fields[2]), []byte(markerMAC(secret, fields[1], body[:at]))) {
			return fields[1], true
		}
	}
	return "", false
}

// markerMAC covers only letters and digits, so that it survives any tidying of
// line ends and spaces. Its prefix and length keep it from serving as a delivery's signature.
func markerMAC(secret channels.Secret, key, text string) string {
	words := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, text)
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte("chat-gateway marker\x00" + key + "\x00" + words))
	return hex.EncodeToString(mac.Sum(nil)[:16])
}
