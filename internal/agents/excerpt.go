package agents

import (
	"strings"

	"chatgateway/channels"
)

// renderExcerpt marks each line of an excerpt, so that none can pass for the sender's own words.
func renderExcerpt(e channels.Excerpt) string {
	var out strings.Builder
	out.WriteString("[" + excerptLabel(e.Kind))
	if e.Author != "" {
		out.WriteString(" by " + shortLine(e.Author))
	}
	out.WriteString("]")
	for _, part := range []string{e.Title, e.URL, e.Text} {
		for line := range strings.Lines(strings.TrimSpace(part)) {
			out.WriteString("\n> " + strings.TrimRight(line, "\r\n"))
		}
	}
	return out.String()
}

func excerptLabel(kind channels.ExcerptKind) string {
	switch kind {
	case channels.Quote:
		return "In reply to a message"
	case channels.Forward:
		return "Forwards a message"
	case channels.Signature:
		return "Signature"
	default:
		return "Embedded"
	}
}
