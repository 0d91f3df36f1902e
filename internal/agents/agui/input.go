package agui

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"chatgateway/channels"
	"chatgateway/internal/agents"
)

// Bounds on the history that a run gets.
const (
	historyMessages = 50
	historyChars    = 32000
)

const offerChoices = "offer_choices"

// input is AG-UI's RunAgentInput.
type input struct {
	ThreadID       string        `json:"threadId"`
	RunID          string        `json:"runId"`
	State          struct{}      `json:"state"`
	Messages       []message     `json:"messages"`
	Tools          []agents.Tool `json:"tools"`
	Context        []fact        `json:"context"`
	ForwardedProps agents.Facts  `json:"forwardedProps"`
	Resume         []resumption  `json:"resume,omitempty"`
}

type fact struct {
	Description string `json:"description"`
	Value       string `json:"value"`
}

type message struct {
	ID         string      `json:"id"`
	Role       string      `json:"role"`
	Content    body        `json:"content"`
	ToolCalls  []*toolCall `json:"toolCalls,omitempty"`
	ToolCallID string      `json:"toolCallId,omitempty"`
}

type toolCall struct {
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string `json:"name"`
		Arguments string `json:"arguments"`
	} `json:"function"`
}

// body is written as a string, unless it has files.
type body struct {
	text  string
	files []agents.File
}

func (c body) MarshalJSON() ([]byte, error) {
	if c.files == nil {
		return json.Marshal(c.text)
	}
	type source struct {
		Type     string `json:"type"`
		Value    []byte `json:"value"`
		MimeType string `json:"mimeType"`
	}
	type part struct {
		Type   string  `json:"type"`
		Text   string  `json:"text,omitempty"`
		Source *source `json:"source,omitempty"`
	}
	parts := []part{{Type: "text", Text: c.text}}
	for _, file := range c.files {
		kind, _, _ := strings.Cut(file.ContentType, "/")
		if kind != "image" && kind != "audio" && kind != "video" {
			kind = "document"
		}
		parts = append(parts, part{Type: kind, Source: &source{"data", file.Data, file.ContentType}})
	}
	return json.Marshal(parts)
}

func inputOf(turn agents.Turn, kept memory, files []agents.File) input {
	in := input{
		ThreadID: turn.Conversation.ID, RunID: fmt.Sprintf("%s-%d", turn.ID, turn.Epoch),
		Messages: history(turn, kept), Tools: tools(), ForwardedProps: turn.Facts(),
	}
	for _, m := range turn.Messages {
		in.Messages = append(in.Messages, messageOf(turn, m))
	}
	in.Messages[len(in.Messages)-1].Content.files = files
	for _, name := range slices.Sorted(maps.Keys(in.ForwardedProps)) {
		in.Context = append(in.Context, fact{name, in.ForwardedProps[name]})
	}
	for _, q := range kept.Questions {
		in.Resume = append(in.Resume, q.resumption)
	}
	return in
}

func messageOf(turn agents.Turn, m agents.Message) message {
	role := "assistant"
	if m.Author.Role == channels.RoleParty {
		role = "user"
	}
	id := fmt.Sprintf("%s-%d", turn.Conversation.ID, m.Seq)
	return message{ID: id, Role: role, Content: body{text: turn.Render(m)}}
}

// history ends with the last run's open calls, and a result for each that was the gateway's to answer.
func history(turn agents.Turn, kept memory) (messages []message) {
	ids := slices.Clone(kept.Answers)
	for _, m := range slices.Backward(agents.Recent(turn.History, historyMessages, historyChars)) {
		said, digest := messageOf(turn, m), agents.Digest(m.Text)
		for i, answer := range slices.Backward(ids) {
			if m.Author.Role == channels.RoleAgent && answer.Digest == digest {
				said.ID, ids = answer.ID, ids[:i]
				break
			}
		}
		messages = append(messages, said)
	}
	slices.Reverse(messages)
	if kept.Calls != nil {
		messages = append(messages, message{ID: kept.Calls[0].ID + "-call", Role: "assistant", ToolCalls: kept.Calls})
	}
	for _, call := range kept.Calls {
		if isOffered(call.Function.Name) {
			result := message{ID: call.ID + "-result", Role: "tool", Content: body{text: "Done."}, ToolCallID: call.ID}
			messages = append(messages, result)
		}
	}
	return messages
}

func tools() []agents.Tool {
	return append(agents.OwnTools(), agents.Tool{
		Name: offerChoices, Description: "Ask the writer to pick one of a few choices. Their pick is their next message.",
		Parameters: json.RawMessage(`{"type": "object", "required": ["message", "choices"], "properties": {
"message": {"type": "string", "description": "The question, in the writer's language."},
"choices": {"type": "array", "items": {"type": "string"}, "description": "Up to 10 labels of a few words each."}}}`),
	})
}

func isOffered(tool string) bool {
	return slices.ContainsFunc(tools(), func(t agents.Tool) bool { return t.Name == tool })
}
