package terms

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/arabic"
	"github.com/blevesearch/snowballstem/danish"
	"github.com/blevesearch/snowballstem/dutch"
	"github.com/blevesearch/snowballstem/english"
	"github.com/blevesearch/snowballstem/finnish"
	"github.com/blevesearch/snowballstem/french"
	"github.com/blevesearch/snowballstem/german"
	"github.com/blevesearch/snowballstem/italian"
	"github.com/blevesearch/snowballstem/norwegian"
	"github.com/blevesearch/snowballstem/portuguese"
	"github.com/blevesearch/snowballstem/russian"
	"github.com/blevesearch/snowballstem/spanish"
	"github.com/blevesearch/snowballstem/swedish"
)

// Language says whose endings words in Latin letters have. The zero value is English.
// Cyrillic is read as Russian, and Arabic as Arabic.
type Language string

type stemmer = func(*snowballstem.Env) bool

var latin = map[Language]stemmer{
	"da": danish.Stem, "de": german.Stem, "en": english.Stem, "es": spanish.Stem, "fi": finnish.Stem, "fr": french.Stem,
	"it": italian.Stem, "nl": dutch.Stem, "no": norwegian.Stem, "pt": portuguese.Stem, "sv": swedish.Stem,
}

// UnmarshalText takes a two-letter code.
func (l *Language) UnmarshalText(code []byte) error {
	*l = Language(strings.ToLower(string(code)))
	if latin[*l] == nil {
		return fmt.Errorf("must be one of %s; leave it out for any other", slices.Sorted(maps.Keys(latin)))
	}
	return nil
}

// longestWord is the length in bytes past which a word is a key or a hash, and is cut.
const longestWord = 64

func (l Language) stem(word string) string {
	if len(word) > longestWord {
		return strings.ToValidUTF8(word[:longestWord], "")
	}
	env := snowballstem.NewEnv(word)
	switch first, _ := utf8.DecodeRuneInString(word); {
	case strings.ContainsFunc(word, unicode.IsDigit):
	case unicode.Is(unicode.Cyrillic, first):
		russian.Stem(env)
	case unicode.Is(unicode.Arabic, first):
		arabic.Stem(env)
	case l == "":
		english.Stem(env)
	default:
		latin[l](env)
	}
	return env.Current()
}
