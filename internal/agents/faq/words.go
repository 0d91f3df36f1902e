package faq

import (
	"strings"
	"unicode"

	"chatgateway/internal/agents/intent"
	"chatgateway/internal/lib/terms"
)

// termsOf returns what text is indexed and searched by: stems, and pairs of characters in unspaced scripts.
func termsOf(text string) (found []string) {
	for _, word := range terms.Words(text) {
		switch runes := []rune(word); {
		case terms.IsStopWord(word), intent.IsCourtesy(word), word == "work", word == "id":
		case terms.Unspaced(runes[0]) && len(runes) > 1:
			for i := range len(runes) - 1 {
				// Hiragana alone is mostly grammar.
				if !unicode.Is(unicode.Hiragana, runes[i]) && !unicode.Is(unicode.Hiragana, runes[i+1]) {
					found = append(found, string(runes[i:i+2]))
				}
			}
		default:
			found = append(found, stem(word))
		}
	}
	return found
}

// stem drops English endings, then keeps a word's start, which serves inflected languages roughly.
func stem(word string) string {
	const shortest, latin, other = 3, 6, 5
	for _, ending := range []string{"s", "ing", "ed", "e", "y", "i"} {
		if rest, ok := strings.CutSuffix(word, ending); ok && len(rest) >= shortest {
			word = rest
		}
	}
	runes := []rune(word)
	if n := len(runes); n > shortest && runes[n-1] == runes[n-2] && unicode.IsLetter(runes[n-1]) {
		runes = runes[:n-1] // shipp(ing)
	}
	switch {
	case strings.ContainsFunc(word, unicode.IsDigit):
		return word
	case unicode.Is(unicode.Latin, runes[0]):
		return string(runes[:min(len(runes), latin)])
	default:
		return string(runes[:min(len(runes), other)])
	}
}
