package agents

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"chatgateway/channels"
	"chatgateway/internal/lib/payload"
)

// Bounds on what is rendered beside a turn's own messages.
const (
	maxFactChars  = 200
	recapMessages = 20
	recapChars    = 8000
)

func shortLine(s string) string {
	return payload.Clip(payload.OneLine(s), maxFactChars)
}

// Render returns a message as text, with its context and links to its attachments. It names
// the author unless that is the agent or the conversation's own party.
func (t Turn) Render(m Message) string {
	name := shortLine(cmp.Or(m.Author.Name, m.Author.ID))
	switch {
	case m.Author.Role == channels.RoleOperator:
		return "[" + cmp.Or(name, "An operator") + ", of the team] " + m.body()
	case m.Author.Role == channels.RoleParty && m.Author.ID != t.Conversation.Party.ID && name != "":
		return "[" + name + "] " + m.body()
	default:
		return m.body()
	}
}

func (m Message) body() string {
	lines := []string{m.Text}
	if m.Unreadable != "" {
		lines = append(lines, "[Could not be read: "+shortLine(m.Unreadable)+"]")
	}
	for _, excerpt := range m.Context {
		lines = append(lines, renderExcerpt(excerpt))
	}
	for _, file := range m.Attachments {
		lines = append(lines, fmt.Sprintf("[Attachment %q: %s]", shortLine(file.Name), cmp.Or(file.URL, "it did not arrive")))
	}
	for i, choice := range m.Choices {
		lines = append(lines, fmt.Sprintf("[Choice %d: %s]", i+1, choice.Label))
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

// Recent returns the newest messages of history that fit both bounds, without notices and handoffs.
func Recent(history []Message, most, chars int) (kept []Message) {
	for _, m := range slices.Backward(history) {
		if m.Kind != "message" {
			continue
		}
		chars -= utf8.RuneCountInString(m.body())
		if chars < 0 || len(kept) == most {
			break
		}
		kept = append(kept, m)
	}
	slices.Reverse(kept)
	return kept
}

// Missed returns what an agent with its own memory was never sent: the opening
// post of a thread joined midway, or what was said while a person answered.
func (t Turn) Missed() []Message {
	since := t.History
	if t.Rehearsal {
		return since // under its new id the agent remembers nothing
	}
	for i, m := range t.History {
		if m.Kind == "message" && m.Author.Role == channels.RoleAgent {
			since = t.History[i+1:]
		}
	}
	if !slices.ContainsFunc(since, func(m Message) bool {
		return m.Kind == "message" && (m.Seq == 0 || m.Author.Role == channels.RoleOperator)
	}) {
		return nil
	}
	return since
}

// Text renders the turn's messages as one text, after a bounded recap of earlier ones, if any.
func (t Turn) Text(earlier []Message) string {
	var parts []string
	if recap := Recent(earlier, recapMessages, recapChars); len(recap) > 0 {
		parts = append(parts, "[Earlier in this conversation]")
		for _, m := range recap {
			if m.Author.Role == channels.RoleAgent {
				m.Text = "[You] " + m.Text
			}
			parts = append(parts, t.Render(m))
		}
		parts = append(parts, "[New, to answer]")
	}
	for _, m := range t.Messages {
		parts = append(parts, t.Render(m))
	}
	return strings.Join(parts, "\n\n")
}
