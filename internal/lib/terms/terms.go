package terms

import (
	"iter"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Token is what one run of letters is searched by.
type Token struct {
	// Stems has several for an identifier, or for an unspaced script, and none for a stop word.
	Stems []string
	// Whole is an identifier in one piece, the same for max_attempts and maxAttempts.
	Whole string
}

// Runs yields the stretches of text that [Language.Token] takes. Markdown's escapes do not end one.
func Runs(text string) iter.Seq[string] {
	return strings.FieldsFuncSeq(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(`_\'’`, r) && !unicode.IsMark(r)
	})
}

var hump = regexp.MustCompile(`(\p{Ll})(\p{Lu})|(\p{Lu})(\p{Lu}\p{Ll}{2})`)

// Token returns the terms of one of [Runs].
func (l Language) Token(run string) (t Token) {
	words := Words(hump.ReplaceAllString(run, "$1$3 $2$4"))
	for _, word := range words {
		switch runes := []rune(word); {
		case Unspaced(runes[0]):
			t.Stems = append(t.Stems, pairs(runes)...)
		case !IsStopWord(word):
			t.Stems = append(t.Stems, l.stem(word))
		}
	}
	if len(words) > 1 && !strings.ContainsFunc(run, Unspaced) {
		t.Whole = l.stem(strings.Join(words, ""))
	}
	return t
}

// Stems returns those of a whole text, in order.
func (l Language) Stems(text string) (stems []string) {
	for run := range Runs(text) {
		stems = append(stems, l.Token(run).Stems...)
	}
	return stems
}

// pairs stands in for the words of an unspaced script. Hiragana is mostly grammar, so it only parts them.
func pairs(runes []rune) (found []string) {
	isHiragana := func(r rune) bool { return unicode.Is(unicode.Hiragana, r) }
	pieces := strings.FieldsFunc(string(runes), func(r rune) bool { return isHiragana(r) || isParticle(r) })
	if !slices.ContainsFunc(runes, func(r rune) bool { return !isHiragana(r) }) {
		pieces = []string{string(runes)}
	}
	for _, piece := range pieces {
		letters := []rune(piece)
		for i := range max(1, len(letters)-1) {
			found = append(found, string(letters[i:min(i+2, len(letters))]))
		}
	}
	return found
}

// isParticle reports the characters with which Chinese asks and joins.
func isParticle(r rune) bool {
	return strings.ContainsRune("的了吗嗎呢吧么麼怎什我你您", r)
}
