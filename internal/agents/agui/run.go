package agui

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"chatgateway/internal/agents"
)

// Bounds on the calls of one run that have no result.
const (
	maxOpenCalls = 100
	maxArguments = 64 << 10
)

// run is what the events have said so far. Reasoning, state and what a subagent says are passed over.
type run struct {
	show func(string)
	text strings.Builder
	// writing is the id of the message that text last came for, and private that of one which is not the answer.
	writing, private string
	calls            []*toolCall
	// calling is the id of the call that arguments last came for.
	calling string
	// snapshot is the thread as the agent last showed it.
	snapshot gjson.Result
	outcome  gjson.Result
}

func (r *run) add(event gjson.Result) error {
	if event.Get("subagentRunId").Str != "" {
		return nil
	}
	switch event.Get("type").Str {
	case "TEXT_MESSAGE_START", "TEXT_MESSAGE_CONTENT", "TEXT_MESSAGE_CHUNK":
		r.write(event)
	case "TOOL_CALL_START", "TOOL_CALL_ARGS", "TOOL_CALL_CHUNK":
		r.call(event)
	case "TOOL_CALL_RESULT":
		r.calls = slices.DeleteFunc(r.calls, func(c *toolCall) bool {
			return c.ID == event.Get("toolCallId").Str && !isOffered(c.Function.Name)
		})
	case "MESSAGES_SNAPSHOT":
		r.snapshot = event.Get("messages")
	}
	if r.text.Len() > agents.MaxReplyBytes || len(r.calls) > maxOpenCalls {
		return agents.TooLong(name)
	}
	return nil
}

// write takes a piece of text. A chunk without an id belongs to the message before it.
func (r *run) write(event gjson.Result) {
	id, delta := event.Get("messageId").Str, event.Get("delta").Str
	if role := event.Get("role").Str; role != "" && role != "assistant" {
		r.private = id
	} else if id != "" && id != r.private {
		r.private = ""
	}
	if delta == "" || r.private != "" {
		return
	}
	if id != "" && id != r.writing && r.text.Len() > 0 {
		r.text.WriteString("\n\n")
	}
	r.writing = cmp.Or(id, r.writing)
	r.text.WriteString(delta)
	r.show(r.text.String())
}

func (r *run) call(event gjson.Result) {
	r.calling = cmp.Or(event.Get("toolCallId").Str, r.calling)
	i := slices.IndexFunc(r.calls, func(c *toolCall) bool { return c.ID == r.calling })
	if i < 0 {
		i, r.calls = len(r.calls), append(r.calls, &toolCall{ID: r.calling, Type: "function"})
	}
	function := &r.calls[i].Function
	function.Name = cmp.Or(function.Name, event.Get("toolCallName").Str)
	if len(function.Arguments) < maxArguments {
		function.Arguments += event.Get("delta").Str
	}
}

// said returns the answer and its id: what was streamed, or else the snapshot's last message.
func (r *run) said() (text, id string) {
	if last := r.snapshot.Get("@reverse.0"); r.text.Len() == 0 && last.Get("role").Str == "assistant" {
		return last.Get("content").Str, last.Get("id").Str
	}
	return r.text.String(), r.writing
}
