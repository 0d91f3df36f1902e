package faq

import (
	"context"
	_ "embed"
	"slices"
	"strings"

	"chatgateway/channels"
	"chatgateway/handoff"
	"chatgateway/internal/agents"
	"chatgateway/internal/lib/payload"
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
		l.consider(&f, m, turn.History)
	}
	// A question may come in pieces, or as the title of a thread's first post.
	pieces := strings.Join(f.unmatched, " ")
	if len(f.unmatched) > 1 && f.add(l.index.find(pieces)) {
		f.unmatched = nil
	}
	if len(f.unmatched) > 0 && len(f.answers) == 0 && len(turn.History) == 0 && f.add(l.index.find(subject(turn))) {
		f.unmatched = nil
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
	case len(texts) == 0 && f.courtesy != "":
		texts = []string{f.courtesy}
	}
	alreadyTold := turn.Conversation.Handoff.State == string(handoff.Requested) && l.saidPersonComes(turn)
	if len(f.answers) == 0 && reply.Handoff != nil && alreadyTold {
		texts = nil
	}
	for _, text := range texts {
		reply.Messages = append(reply.Messages, agents.Says(text))
	}
	return agents.Answer{Reply: reply}, nil
}

// subject is the conversation's title, unless that only names the room.
func subject(turn agents.Turn) string {
	if turn.Conversation.Kind == "telegram" {
		return ""
	}
	return turn.Conversation.Title
}

func (l *lookup) consider(f *findings, m agents.Message, history []agents.Message) {
	text := payload.Clip(m.Text, maxQuestionChars)
	said := words(text)
	if f.add(l.index.exact(said)) {
		return
	}
	switch talk := smallTalkOf(said, isQuestion(text)); {
	case asksForPerson(said, l.phrases):
		f.wantsPerson = true
	case talk == none, len(m.Attachments) > 0 && talk != thanks:
		if !f.add(l.index.find(text)) && !f.add(l.pointedAt(m, history)) {
			f.unmatched = append(f.unmatched, text)
		}
	case talk == hello:
		f.courtesy = l.lines.Greeting
	case talk == thanks:
		f.courtesy = l.lines.Thanks
	}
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
