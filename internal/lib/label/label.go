// Package label gives a short name that people type one spelling, so that two of them can be compared.
package label

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

const maxLength = 50

// Parse returns a label in lower case, with single spaces. Its error goes on from the label's name: "a tag …".
func Parse(written string) (string, error) {
	label := norm.NFC.String(strings.ToLower(strings.Join(strings.Fields(written), " ")))
	isWordy := func(r rune) bool { return unicode.In(r, unicode.Letter, unicode.Number) }
	isForeign := func(r rune) bool { return !isWordy(r) && !unicode.IsMark(r) && !strings.ContainsRune(" -_.:", r) }
	if utf8.RuneCountInString(label) > maxLength || !strings.ContainsFunc(label, isWordy) ||
		strings.ContainsFunc(label, isForeign) {
		return "", fmt.Errorf("has 1 to %d letters and digits, with spaces and - _ . : between them", maxLength)
	}
	return label, nil
}
