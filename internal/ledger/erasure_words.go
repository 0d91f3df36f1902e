package ledger

import (
	"slices"
	"strings"

	"chatgateway/channels"
)

const (
	// leastWords is the length in bytes under which a text is too common to be looked for elsewhere.
	leastWords = 6
	// clippedWords is how much of a text's start finds a copy that was cut short.
	clippedWords = 60
)

// erasedWords are the texts of an erasure, each with its spacing evened out.
type erasedWords []string

func evenSpacing(text string) string { return strings.Join(strings.Fields(text), " ") }

func (w erasedWords) with(text string) erasedWords {
	if text = evenSpacing(text); len(text) >= leastWords {
		return append(w, text)
	}
	return w
}

// areIn reports whether other repeats one of the texts, or is a piece of one.
func (w erasedWords) areIn(other string) bool {
	other = strings.TrimSuffix(evenSpacing(other), "…")
	return len(other) >= leastWords && slices.ContainsFunc(w, func(text string) bool {
		return strings.Contains(text, other) || strings.Contains(other, text[:min(len(text), clippedWords)])
	})
}

// redact takes out of an entry the excerpts and the reason that hold the words, and reports whether there were any.
func (w erasedWords) redact(e *Entry) bool {
	quotes := len(e.Facts.Context)
	e.Facts.Context = slices.DeleteFunc(e.Facts.Context, func(x channels.Excerpt) bool { return w.areIn(x.Text) })
	changed := len(e.Facts.Context) < quotes
	if h := e.Facts.Handoff; h != nil && w.areIn(h.Reason) {
		e.Text, h.Reason, changed = "", "", true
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
