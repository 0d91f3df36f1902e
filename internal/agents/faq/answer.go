package faq

import (
	"context"
	_ "embed"
	"slices"
	"strings"

	"chatgateway/channels"
	"chatgateway/handoff"
	"chatgateway/internal/agents"
	"chatgateway/internal/agents/intent"
	"chatgateway/internal/lib/payload"
	"chatgateway/internal/lib/terms"
)

// findings are what a turn's messages came to.
type findings struct {
	answers []string
	// unmatched are the messages that nothing fits.
	unmatched   []string
	wantsPerson bool
	// courtesy is the line for a turn that holds nothing but small talk.
	courtesy string
}

func (l *lookup) Call(_ context.Context, turn agents.Turn) (agents.Answer, error) {
	var f findings
	for _, m := range turn.Messages {
		l.consider(&f, m, turn)
	}
	// A question may come in pieces, or as the title of a thread's first post.
	pieces := strings.Join(f.unmatched, " ")
	if len(f.unmatched) > 1 && f.add(l.find(pieces, turn)) {
		f.unmatched = nil
	}
	if len(f.unmatched) > 0 && len(f.answers) == 0 && len(turn.History) == 0 && f.add(l.find(turn.Subject(), turn)) {
		f.unmatched = nil
	}

	quotes := len(f.unmatched) > 0 && len(turn.Passages) > 0
	if quotes {
		f.answers, f.unmatched = append([]string{turn.Passages[0].Text}, f.answers...), nil
	}

	var reply agents.Reply
	texts := f.answers[:min(len(f.answers), maxAnswers)]
	switch {
	case f.wantsPerson:
		texts = append(texts, l.lines.Person)
		reply.Handoff = &agents.HandoffRequest{Reason: "the party asked for a person"}
	case len(f.unmatched) > 0, len(f.answers) > maxAnswers:
		texts = append(texts, l.lines.NoMatch)
		reply.Handoff = &agents.HandoffRequest{Reason: "the FAQ has no answer that fits"}
		reply.Gap = turn.Passages != nil && len(f.unmatched) > 0
	case len(texts) == 0 && f.courtesy != "":
		texts = []string{f.courtesy}
	}
	alreadyTold := turn.Conversation.Handoff.State == string(handoff.Requested) && l.saidPersonComes(turn)
	if len(f.answers) == 0 && reply.Handoff != nil && alreadyTold {
		texts = nil
	}
	for _, text := range texts {
		reply.Messages = append(reply.Messages, agents.Says(text))
		if quotes && len(reply.Messages) == 1 {
			reply.Cite(turn, 0)
		}
	}
	return agents.Answer{Reply: reply}, nil
}

func (l *lookup) consider(f *findings, m agents.Message, turn agents.Turn) {
	text := payload.Clip(m.Text, maxQuestionChars)
	said := terms.Words(text)
	if f.add(l.index.exact(said)) {
		return
	}
	switch talk := intent.SmallTalkOf(said, intent.IsQuestion(text)); {
	case intent.AsksForPerson(said, l.phrases):
		f.wantsPerson = true
	case talk == intent.None, len(m.Attachments) > 0 && talk != intent.Thanks:
		if !f.add(l.find(text, turn)) && !f.add(l.pointedAt(m, turn.History)) {
			f.unmatched = append(f.unmatched, text)
		}
	case talk == intent.Hello:
		f.courtesy = l.lines.Greeting
	case talk == intent.Thanks:
		f.courtesy = l.lines.Thanks
	}
}

// find returns the file's section for a text, unless the turn's best passage is more to the point.
func (l *lookup) find(text string, turn agents.Turn) *section {
	found := l.index.find(text)
	if found != nil && len(turn.Passages) > 0 && found.givesWay(termsOf(text), turn.Passages[0]) {
		return nil
	}
	return found
}

// givesWay reports whether a question has only a part of each of the section's headings, and a term
// that they lack names the passage. So "connect Telegram" passes over "connect an agent" for "Telegram".
func (s *section) givesWay(question []string, p agents.Passage) bool {
	unasked := func(term string) bool { return !slices.Contains(question, term) }
	var own []string
	for _, heading := range s.headings {
		named := termsOf(heading)
		if len(named) > 0 && !slices.ContainsFunc(named, unasked) {
			return false
		}
		own = append(own, named...)
	}
	return slices.ContainsFunc(termsOf(p.Source().Title), func(term string) bool {
		return !unasked(term) && !slices.Contains(own, term)
	})
}

// pointedAt finds the section for what a few words such as "What does this mean?" point to,
// unless the party has had that answer already.
func (l *lookup) pointedAt(m agents.Message, history []agents.Message) *section {
	const fewWords = 8
	if len(strings.Fields(m.Text)) > fewWords {
		return nil
	}
	for _, excerpt := range m.Context {
		if excerpt.Kind == channels.Signature {
			continue
		}
		found := l.index.find(payload.Clip(excerpt.Title+"\n"+excerpt.Text, maxQuestionChars))
		if found != nil && !slices.ContainsFunc(history, func(m agents.Message) bool { return m.Text == found.answer }) {
			return found
		}
	}
	return nil
}

// add notes a section's answer, once, and reports whether there was a section.
func (f *findings) add(s *section) bool {
	if s != nil && !slices.Contains(f.answers, s.answer) {
		f.answers = append(f.answers, s.answer)
	}
	return s != nil
}

// saidPersonComes reports whether the look-up's last words were that a person is sought.
func (l *lookup) saidPersonComes(turn agents.Turn) bool {
	for _, m := range slices.Backward(turn.History) {
		if m.Kind == "message" && m.Author.Role == channels.RoleAgent {
			return m.Text == l.lines.Person || m.Text == l.lines.NoMatch
		}
	}
	return false
}
