package a2a

import (
	"encoding/json"
	"slices"
	"strings"

	"chatgateway/channels"
	"chatgateway/internal/agents"
	"chatgateway/internal/content"
	"chatgateway/internal/lib/payload"
)

// memory is what lasts from one turn to the next, as the conversation's state.
type memory struct {
	Context string `json:"a2a_context,omitempty"`
	// Task waits for the party. Stamp is its status's, and Sent has the digests of its artifacts so far.
	Task  string   `json:"a2a_task,omitempty"`
	Stamp string   `json:"stamp,omitempty"`
	Sent  []string `json:"sent,omitempty"`
}

func memoryOf(state string) (m memory) {
	_ = json.Unmarshal([]byte(state), &m) // another kind's state is none of ours
	return m
}

func (w *work) memory() *string {
	m := memory{Context: w.context}
	if w.state == inputRequired {
		m.Task, m.Stamp = w.task, w.stamp
		for _, artifact := range w.artifacts {
			m.Sent = append(m.Sent, artifact.digest())
		}
	}
	encoded, _ := json.Marshal(m) // strings always encode
	return new(string(encoded))
}

// answer is what settled work comes to.
func (w *work) answer() (answer agents.Answer, err error) {
	switch w.state {
	case failed, canceled:
		return answer, agents.Fail("the task of %s ended as %s; its log says why", name, w.state)
	case rejected:
		return answer, &agents.Failure{Reason: name + " rejected the task; its log says why", Permanent: true}
	case authRequired:
		const reason = name + " needs a sign-in that the gateway cannot give"
		answer.Reply.Handoff = &agents.HandoffRequest{Reason: reason, Summary: w.remark.text.String()}
	default:
		answer, err = spoken(w.pieces())
	}
	answer.Reply.State = w.memory()
	return answer, err
}

// pieces are the new artifacts. The last status's message joins them if it is a question, or the only words.
func (w *work) pieces() []*piece {
	pieces := slices.DeleteFunc(slices.Clone(w.artifacts), w.wasSent)
	hasWords := slices.ContainsFunc(pieces, func(p *piece) bool { return p.text.Len() > 0 })
	if w.state == inputRequired || !hasWords {
		return append(pieces, w.remark)
	}
	return pieces
}

func spoken(pieces []*piece) (agents.Answer, error) {
	var texts []string
	var beside channels.Content
	var unlinked []string
	for _, p := range pieces {
		if p.damaged {
			return agents.Answer{}, agents.Fail("%s sent a file that is not base64; mend how it encodes them", name)
		}
		if text := strings.TrimSpace(p.text.String()); text != "" && !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
		beside.Attachments = append(beside.Attachments, p.files...)
		for _, link := range p.links {
			if content.Linkable(link.URL) && len(beside.Sources) < content.MaxSources {
				beside.Sources = append(beside.Sources, link)
			} else {
				unlinked = append(unlinked, link.Title)
			}
		}
	}
	files := beside.Attachments
	beside.Attachments = files[:min(len(files), content.MaxFiles)]
	answer, err := answerOf(texts, beside)
	for more := range slices.Chunk(files[len(beside.Attachments):], content.MaxFiles) {
		further := agents.ReplyMessage{Content: channels.Content{Attachments: more}}
		answer.Reply.Messages = append(answer.Reply.Messages, further)
	}
	if err == nil && unlinked != nil {
		answer.Reply.Messages = append(answer.Reply.Messages, noteOfUnlinked(unlinked))
	}
	return answer, err
}

// noteOfUnlinked tells operators what the party did not get. It leaves out addresses, which may be signed.
func noteOfUnlinked(names []string) agents.ReplyMessage {
	const longest = 1000
	text := "The party got no link to these files, which are not on the web or are too many: " +
		payload.Clip(strings.Join(names, ", "), longest)
	return agents.ReplyMessage{Content: channels.Content{Text: text}, Note: true}
}

func answerOf(texts []string, beside channels.Content) (agents.Answer, error) {
	if texts == nil && beside.Sources != nil {
		texts = []string{beside.Sources[0].Title}
	}
	if texts == nil && beside.Attachments != nil {
		return agents.Answer{Reply: agents.Reply{Messages: []agents.ReplyMessage{{Content: beside}}}}, nil
	}
	answer, err := agents.Spoken(name, strings.Join(texts, "\n\n"))
	if said := answer.Reply.Messages; len(said) > 0 {
		said[0].Attachments, said[0].Sources = beside.Attachments, beside.Sources
	}
	return answer, err
}
