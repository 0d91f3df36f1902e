// Package terms cuts text in any script into what it is searched by.
package terms

import (
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Unspaced reports a script whose words spaces do not set apart.
func Unspaced(r rune) bool {
	const firstOfThem = '\u0e00'
	return r >= firstOfThem && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana,
		unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar))
}

// Words cuts text into words without case, accents or punctuation. A run of an unspaced script is one word.
func Words(text string) []string {
	var out strings.Builder
	var last rune
	for _, r := range cases.Fold().String(norm.NFKD.String(text)) {
		switch {
		case r == '\u0306' && last == 'и': // й is a letter of its own
			out.WriteRune(r)
		case r == '\'', r == '’', r >= 0x300 && r <= 0x36f, unicode.Is(unicode.Variation_Selector, r):
		case unicode.IsMark(r):
			out.WriteRune(r)
		case unicode.IsLetter(r), unicode.IsDigit(r):
			if Unspaced(r) != Unspaced(last) {
				out.WriteByte(' ')
			}
			last = r
			out.WriteRune(r)
		default:
			out.WriteByte(' ')
		}
	}
	return strings.Fields(norm.NFC.String(out.String()))
}

// stopWords are spaced on both sides.
const stopWords = ` a about also am an and any anyone are as at be been but by can cant could did do does doesnt dont` +
	` for from get had has have he her his how i if im in into is isnt it its ive just know like may me much my need` +
	` not of on or our please she should so some tell than that the their them then there these they this to us use` +
	` using want was way we were what whats when where which who why will with wondering would you your` +
	` das dem den der die ein eine einen es fur ich ihr ist kann man mein meine mit sie sind und von wie wo zu` +
	` como con cual de del el en es la las los mi para por puedo que se un una y` +
	` comment dans des du est et je le les mon ou pour quel quels sont une` +
	` в вы и как ли мне можно на у что я `

// IsStopWord reports whether one of [Words] says nothing of a question's subject.
func IsStopWord(word string) bool { return strings.Contains(stopWords, " "+word+" ") }
