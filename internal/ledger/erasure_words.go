package ledger

import (
	"regexp"
	"slices"
	"strings"

	"chatgateway/channels"
	"chatgateway/internal/lib/payload"
)

const (
	// leastWords is the length in bytes under which a text is too common to be looked for elsewhere.
	leastWords = 6
	// leastPiece is the length under which a piece of a text may be anyone's words.
	leastPiece = 20
	// clippedWords is how much of a text's start finds a copy that was cut short.
	clippedWords = 60
)

// erasedWords are the texts of an erasure, each with its spacing evened out.
type erasedWords []string

func (w erasedWords) with(text string) erasedWords {
	if text = payload.OneLine(text); len(text) >= leastWords {
		return append(w, text)
	}
	return w
}

// areIn reports whether other repeats one of the texts, is a long piece of one, or has a number or key from one.
func (w erasedWords) areIn(other string) bool {
	other = strings.TrimSuffix(payload.OneLine(other), "…")
	keys := keysIn(other)
	inOther := func(key string) bool { return slices.Contains(keys, key) }
	return len(other) >= leastWords && slices.ContainsFunc(w, func(text string) bool {
		isPiece := len(other) >= leastPiece && strings.Contains(text, other)
		sharesKey := len(keys) > 0 && slices.ContainsFunc(keysIn(text), inOther)
		return isPiece || sharesKey || strings.Contains(other, text[:min(len(text), clippedWords)])
	})
}

var (
	groupedDigits = regexp.MustCompile(`\d+(?:[ -]\d{2,})+`)
	longWord      = regexp.MustCompile(`[\w@+/-](?:[\w@+/.-]){6,}\w`)
)

// keysIn returns what looks like a card's or account's number, a key or an address, however its digits are grouped.
func keysIn(text string) []string {
	const most = 1000
	text = groupedDigits.ReplaceAllStringFunc(text, strings.NewReplacer(" ", "", "-", "").Replace)
	return slices.DeleteFunc(longWord.FindAllString(text, most), func(word string) bool {
		return !strings.ContainsAny(word, "@0123456789")
	})
}

// redact takes out the excerpts, reason, summary or use of a tool that hold the words, and reports any.
func (w erasedWords) redact(e *Entry) bool {
	quotes := len(e.Facts.Context)
	e.Facts.Context = slices.DeleteFunc(e.Facts.Context, func(x channels.Excerpt) bool { return w.areIn(x.Text) })
	changed := len(e.Facts.Context) < quotes
	if h := e.Facts.Handoff; h != nil && w.areIn(h.Reason) {
		e.Text, h.Reason, changed = "", "", true
	}
	if (e.Facts.Summary || e.Facts.Tool != nil) && w.areIn(e.Text) {
		e.Text, changed = "", true
	}
	e.Facts.Redacted = e.Facts.Redacted || changed
	return changed
}

// erased returns the facts without anyone's words. What stays says how the entry came about.
func (f Facts) erased() Facts {
	f.Metadata, f.Attachments, f.Context, f.Choices, f.Sources, f.Choice = nil, nil, nil, nil, nil, nil
	f.Unreadable, f.Erased = "", true
	if f.Handoff != nil {
		f.Handoff.Reason = ""
	}
	return f
}
