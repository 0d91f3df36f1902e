package agents

import (
	"regexp"
	"slices"
	"strings"

	"chatgateway/channels"
	"chatgateway/internal/agents/intent"
	"chatgateway/internal/lib/payload"
	"chatgateway/internal/lib/terms"
)

// Passage is a piece of the owner's documents that may hold a turn's answer. Its Text is Markdown.
type Passage struct {
	Path    string  `json:"path"`
	Title   string  `json:"title"`
	Heading string  `json:"heading"`
	URL     string  `json:"url"`
	Text    string  `json:"text"`
	Score   float64 `json:"score"`
	// Taught says that an operator wrote it. Its Title is then a question.
	Taught bool `json:"taught,omitempty"`
}

// Source returns how a reply names the passage.
func (p Passage) Source() channels.Source {
	return channels.Source{Title: payload.Join(" › ", p.Title, p.Heading), URL: p.URL}
}

// Cite has the reply's last message name a passage of its turn. A taught answer is nothing to look up.
func (r *Reply) Cite(turn Turn, place int) {
	r.Cited = append(r.Cited, place)
	last, p := &r.Messages[len(r.Messages)-1], turn.Passages[place]
	if !p.Taught && !slices.Contains(last.Sources, p.Source()) {
		last.Sources = append(last.Sources, p.Source())
	}
}

// NoAnswer is what an agent says by default when its knowledge has none.
const NoAnswer = "I have no answer to that, so I have asked a person to help."

// Question is what a turn asks of the owner's documents.
type Question struct {
	// Text is empty if the messages are small talk, or only ask for a person.
	Text string
	// Context is what Text follows up on, if it does.
	Context string
}

// Question returns what to look up for a turn.
func (t Turn) Question() (q Question) {
	var quoted []string
	for _, m := range t.Messages {
		if intent.HasSubject(m.Text) {
			q.Text = payload.Join("\n", q.Text, m.Text)
		}
		for _, excerpt := range m.Context {
			if excerpt.Kind != channels.Signature {
				quoted = append(quoted, excerpt.Title, excerpt.Text)
			}
		}
	}
	switch opens := len(t.History) == 0; {
	case q.Text == "" && !intent.PointsAt(t.Messages[len(t.Messages)-1].Text):
		return Question{}
	case q.Text == "":
		return Question{Text: payload.Join("\n", append(quoted, t.askedBefore())...)}
	case opens && t.Subject() != "" && !strings.Contains(q.Text, strings.TrimSuffix(t.Subject(), "…")):
		return Question{Text: payload.Join("\n", t.Subject(), q.Text)}
	case t.followsUp(q.Text):
		q.Context = payload.Join("\n", append(quoted, t.askedBefore())...)
	}
	return q
}

// Subject is the conversation's title, unless that only names the room.
func (t Turn) Subject() string {
	if t.Conversation.Kind == "telegram" {
		return ""
	}
	return t.Conversation.Title
}

// leansOnEarlier finds the words by which a question goes on from another, or points back at it.
var leansOnEarlier = regexp.MustCompile(`^(?:ok |okay |thanks )*(?:and|but|also|or|so|what about|how about|what if|` +
	`und|aber|y|pero|et|mais|e)\b|^(?:а|и) |^那|呢$|` +
	`\b(?:it|its|that|this|these|those|they|them|there|same|instead|too)\b`)

// followsUp reports a text that is short, and leans on what came before or answers the agent's question.
func (t Turn) followsUp(text string) bool {
	const fragment, short = 3, 20
	words := terms.Words(text)
	last := Recent(t.History, 1, recapChars)
	answersAgent := len(last) == 1 && last[0].Author.Role != channels.RoleParty && strings.HasSuffix(last[0].Text, "?")
	leans := answersAgent || leansOnEarlier.MatchString(strings.Join(words, " "))
	return len(words) <= short && leans || len(words) <= fragment && !strings.ContainsFunc(text, terms.Unspaced)
}

// askedBefore returns the party's last two messages that had a subject, the later first.
func (t Turn) askedBefore() string {
	const most, chars = 2, 500
	var texts []string
	for _, m := range slices.Backward(t.History) {
		if m.Kind == "message" && m.Author.Role == channels.RoleParty && len(texts) < most && intent.HasSubject(m.Text) {
			texts = append(texts, payload.Clip(m.Text, chars))
			if !leansOnEarlier.MatchString(strings.Join(terms.Words(texts[len(texts)-1]), " ")) {
				break
			}
		}
	}
	return strings.Join(texts, "\n")
}
