package search

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

const (
	// maxWord is how many bytes of a word count.
	maxWord = 64
	// maxWords keeps a passage well within PostgreSQL's megabyte for one tsvector.
	maxWords = 15_000
	maxTerms = 24
	// minPrefix is the shortest last word that also finds longer ones.
	minPrefix = 2
)

// Both engines are given words that are already split and folded, so they find
// the same things, and no character that either takes for syntax can reach them.

// fold drops differences of case, width and accent.
func fold(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return strings.ToLower(text)
	}
	bare := strings.Map(func(r rune) rune {
		// Other marks, such as kana's voicing or Devanagari's vowels, make another word.
		if (r >= 0x300 && r <= 0x36f) || (r >= 0x591 && r <= 0x670 && unicode.Is(unicode.Mn, r)) || unicode.Is(unicode.Variation_Selector, r) {
			return -1
		}
		return r
	}, cases.Fold().String(norm.NFKD.String(text)))
	return norm.NFC.String(strings.NewReplacer("ø", "o", "ł", "l", "đ", "d", "ı", "i", "æ", "ae", "œ", "oe").Replace(bare))
}

func inWord(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || unicode.IsMark(r)
}

// unspaced reports a script in which spaces do not part the words that people search for.
func unspaced(r rune) bool {
	return r >= 0xe00 && (r == 'ー' ||
		unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar))
}

// split returns text's words in order. An unspaced run gives each character and each pair.
func split(text string) (words []string) {
	for field := range strings.FieldsFuncSeq(fold(text), func(r rune) bool { return !inWord(r) }) {
		for previous := ""; field != ""; {
			end := strings.IndexFunc(field, unspaced)
			if end == 0 {
				_, end = utf8.DecodeRuneInString(field)
				if previous != "" {
					words = append(words, previous+field[:end])
				}
				previous = field[:end]
			} else if previous = ""; end < 0 {
				end = len(field)
			}
			words, field = append(words, strings.ToValidUTF8(field[:min(end, maxWord)], "")), field[end:]
		}
	}
	return words
}

// indexed returns text as the index takes it.
func indexed(text string) string {
	seen := map[string]bool{}
	return strings.Join(slices.DeleteFunc(split(text), func(word string) bool {
		drop := seen[word] || len(seen) == maxWords
		if !drop {
			seen[word] = true
		}
		return drop
	}), " ")
}

// Match returns a condition on search_words, with one ? for the value beside it.
// It holds for passages with all of text's words, the last of which may be
// unfinished if that is set. The value is empty if text has no words.
func Match(postgres bool, text string, unfinished bool) (condition, value string) {
	condition, quote, and, prefix := `search_words MATCH ?`, `"`, " AND ", "*"
	if postgres {
		condition, quote, and, prefix = `search_words.words @@ CAST(? AS TSQUERY)`, "'", " & ", ":*"
	}
	words := split(text)
	if len(words) == 0 {
		return condition, ""
	}
	words = words[:min(len(words), maxTerms)]
	value = quote + strings.Join(words, quote+and+quote) + quote
	if unfinished && utf8.RuneCountInString(words[len(words)-1]) >= minPrefix {
		value += prefix
	}
	return condition, value
}
