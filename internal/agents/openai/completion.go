package openai

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"chatgateway/internal/agents"
	"chatgateway/internal/agents/modeltext"
)

const maxToolCalls = 16

// completion is what the model has said so far. It never reads the fields that hold reasoning.
type completion struct {
	show    func(string)
	text    strings.Builder
	calls   []*toolCall
	size    int
	refused bool
	// finishReason is the server's word for why the model stopped.
	finishReason string
}

type toolCall struct {
	index     int64
	id, name  string
	arguments strings.Builder
}

// read takes a stream of chunks, or one whole completion, up to the model's reason for finishing.
func (c *completion) read(service *agents.Service, body *agents.Body) error {
	answering := false
	for chunk, err := range body.Documents() {
		switch {
		case err != nil:
			return err
		case chunk.Get("error").Type != gjson.Null, chunk.Get("object").Str == "error":
			return service.Reported(chunk)
		case !chunk.Get("choices").Exists():
			continue // a ping, or a count of tokens
		}
		answering = true
		choice := chunk.Get("choices.0")
		part, whole := choice.Get("delta"), false
		if !part.IsObject() {
			part = choice.Get("message")
			whole = part.IsObject()
		}
		c.add(part, whole)
		if c.size > agents.MaxReplyBytes || len(c.calls) > maxToolCalls {
			return agents.TooLong(name)
		}
		c.finishReason = finishReasonOf(choice)
		if c.finishReason != "" || whole {
			return nil
		}
		if c.text.Len() > 0 {
			c.show(c.text.String())
		}
	}
	if !answering {
		return agents.Fail(`the answer of %s has no "choices"; `+
			`check that url is an OpenAI-compatible API, which mostly ends in /v1`, name)
	}
	return body.BrokeOff()
}

func (c *completion) add(part gjson.Result, whole bool) {
	c.refused = c.refused || part.Get("refusal").Str != ""
	// Content is a string, or a list of typed parts of which some are reasoning.
	for _, content := range part.Get("content").Array() {
		if content.Get("type").Str == "text" && content.IsObject() {
			content = content.Get("text")
		}
		c.write(&c.text, content.Str)
	}
	for place, delta := range part.Get("tool_calls").Array() {
		index := delta.Get("index").Int()
		if whole {
			index = int64(place)
		}
		call := c.call(index, delta.Get("id").Str)
		if name := delta.Get("function.name").Str; name != "" {
			call.name = name
		}
		c.write(&call.arguments, delta.Get("function.arguments").String())
	}
}

func (c *completion) write(to *strings.Builder, text string) {
	c.size += len(text)
	to.WriteString(text)
}

// call finds the call that a delta continues. A new id on a used index starts another.
func (c *completion) call(index int64, id string) *toolCall {
	for _, call := range slices.Backward(c.calls) {
		if call.index == index && (id == "" || id == call.id) {
			return call
		}
	}
	c.calls = append(c.calls, &toolCall{index: index, id: id})
	return c.calls[len(c.calls)-1]
}

// answer makes a reply of the model's text and tool calls.
func (c *completion) answer() (agents.Answer, error) {
	var calls []modeltext.Call
	for _, call := range c.calls {
		calls = append(calls, modeltext.NewCall(call.name, call.arguments.String()))
	}
	answer, err := agents.Spoken("the model", c.text.String(), calls...)
	failure := c.unfinished()
	switch {
	case failure == nil:
		return answer, err
	case answer.Reply.Handoff != nil:
		// The request stands, though the words beside it may be half of them.
		return agents.Answer{Reply: agents.Reply{Handoff: answer.Reply.Handoff}}, nil
	default:
		return agents.Answer{}, failure
	}
}
