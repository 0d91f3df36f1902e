package views

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func TestAnAlertsWordsAreOneShortLineThatEndsWithTheLatest(t *testing.T) {
	if got := joinWords([]string{"A person,\nplease", "", "Where is it?"}); got != "Where is it? / A person, please" {
		t.Errorf("got %q", got)
	}
	got := joinWords([]string{"Help", strings.Repeat("é", 1000), "Hi"})
	if utf8.RuneCountInString(got) > maxWords || !strings.HasPrefix(got, "é") || !strings.HasSuffix(got, " / Help") {
		t.Errorf("got %q", got)
	}
}

func TestOnlyAPlainWebAddressLinksToAThread(t *testing.T) {
	for address, kept := range map[string]bool{
		"https://example.com/a?b=1&c=2#d": true, "javascript://x/%0aalert(1)": false, "/here": false,
		"https://example.com/?a|Open": false, "https://example.com/?a> <!channel": false,
	} {
		if got := webAddress(address); (got == address) != kept {
			t.Errorf("%q gives %q", address, got)
		}
	}
}
