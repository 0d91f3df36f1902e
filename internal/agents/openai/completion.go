package openai

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"chatgateway/internal/agents"
)

const maxToolCalls = 16

// completion is what the model has said so far. It never reads the fields that hold reasoning.
type completion struct {
	text    strings.Builder
	calls   []*toolCall
	size    int
	refused bool
}

type toolCall struct {
	index     int64
	id, name  string
	arguments strings.Builder
}

// read takes a stream of chunks, or one whole completion, up to the model's reason for finishing.
func (c *completion) read(service *agents.Service, body *agents.Body) error {
	for chunk, err := range body.Documents() {
		switch {
		case err != nil:
			return err
		case chunk.Get("error").Type != gjson.Null, chunk.Get("object").Str == "error":
			return service.Reported(chunk)
		case !chunk.Get("choices").Exists() && !chunk.Get("usage").Exists():
			return agents.Fail(`the answer of %s has no "choices"; check that url is an OpenAI-compatible API, which mostly ends in /v1`, name)
		}
		choice := chunk.Get("choices.0")
		part, whole := choice.Get("delta"), false
		if !part.IsObject() {
			part = choice.Get("message")
			whole = part.IsObject()
		}
		if c.add(part, whole); c.size > agents.MaxReplyBytes || len(c.calls) > maxToolCalls {
			return agents.TooLong(name)
		}
		if reason := choice.Get("finish_reason").Str; reason != "" || whole {
			return c.finish(reason)
		}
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

func (c *completion) finish(reason string) error {
	switch {
	case reason == "content_filter", c.refused:
		return &agents.Failure{Permanent: true, Reason: "the model or its content filter refused to answer, so a person must"}
	case reason == "length", reason == "model_length":
		return agents.Fail("the model's answer was cut at its token limit; raise max_tokens or the model's context, or ask for shorter answers in prompt")
	case reason == "error", reason == "abort", reason == "insufficient_system_resource":
		return agents.Fail("%s gave up on the answer (%s); its own log says why", name, reason)
	default:
		return nil
	}
}
