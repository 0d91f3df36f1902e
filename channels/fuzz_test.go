package channels

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

func FuzzPartsFitAndLoseNothing(f *testing.F) {
	f.Add("One. Two\n\nthree e\u0301 👩\u200d💻", uint8(9), uint8(0))
	f.Add("Try:\n```go\nfirst()\nsecond()\n```\r\n~~~~\n```\n~~~~\nDone", uint8(24), uint8(1))
	f.Fuzz(func(t *testing.T, text string, limit, extra uint8) {
		text = strings.ToValidUTF8(text, "?")
		s := splitter{limit: int(limit) + 1, weigh: func(r rune) int { return 1 + int(r)%(1+int(extra%4)) }}
		parts := Split(text, s.limit, s.weigh)
		for _, part := range parts {
			if s.weight(part) > s.limit && utf8.RuneCountInString(part) > 1 || !utf8.ValidString(part) {
				t.Fatalf("%q does not fit %d", part, s.limit)
			}
			if len(parts) > 1 && strings.TrimSpace(part) == "" {
				t.Fatalf("one of %q is blank, which platforms refuse", parts)
			}
		}
		// A cut repeats a fence's line, so only text without one comes back exactly.
		got, want := substance(strings.Join(parts, "")), substance(text)
		fenced := strings.Contains(text, ticks) || strings.Contains(text, "~~~")
		if !holdsInOrder(got, want) || !fenced && got != want {
			t.Fatalf("at %d it became %q", s.limit, parts)
		}
	})
}

func substance(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || r == '`' || r == '~' {
			return -1
		}
		return r
	}, text)
}

func holdsInOrder(text, wanted string) bool {
	for _, r := range text {
		wanted = strings.TrimPrefix(wanted, string(r))
	}
	return wanted == ""
}
