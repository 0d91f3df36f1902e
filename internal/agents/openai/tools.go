package openai

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"chatgateway/internal/agents"
	"chatgateway/internal/payload"
)

const (
	requestPerson = "request_person"
	staySilent    = "stay_silent"

	maxReasonChars = 500
)

const tools = `[
{"type": "function", "function": {"name": "` + requestPerson + `",
  "description": "Ask a person of the team to take over this conversation.",
  "parameters": {"type": "object", "required": ["reason"], "properties": {
    "reason": {"type": "string", "description": "Why, in one sentence. Only the team sees it."},
    "message": {"type": "string", "description": "What to tell the writer meanwhile, in their language."}}}}},
{"type": "function", "function": {"name": "` + staySilent + `",
  "description": "Send nothing, because the message needs no answer.",
  "parameters": {"type": "object", "properties": {}}}}]`

// writtenCall finds a call that came as text, as happens when the server cannot parse the model's.
var writtenCall = regexp.MustCompile("(?s)<tool_call>\\s*(\\{.*\\})\\s*</tool_call>|^(?:```(?:json)?\\s*)?(\\{.*\\})(?:\\s*```)?$")

// action is a finished tool call. Its arguments are empty if they were not JSON.
type action struct {
	tool      string
	arguments gjson.Result
}

// answer makes a reply of the model's text and tool calls.
func (c *completion) answer() (agents.Answer, error) {
	reply, err := agents.Prose("the model", c.text.String())
	if err != nil {
		return agents.Answer{}, err
	}
	var text string
	if len(reply.Messages) > 0 {
		text = reply.Messages[0].Text
	}
	text, actions := takeWrittenCall(text)
	for _, call := range c.calls {
		arguments, _ := payload.JSON(call.arguments.String())
		actions = append(actions, action{call.name, arguments})
	}
	if len(actions) == 0 {
		return agents.Spoken("the model", c.text.String())
	}
	silent := false
	for _, a := range actions {
		switch a.tool {
		case staySilent:
			silent = true
		case requestPerson:
			reply.Handoff = &agents.HandoffRequest{Reason: payload.Clip(strings.TrimSpace(a.arguments.Get("reason").Str), maxReasonChars)}
			text = cmp.Or(text, a.arguments.Get("message").Str)
		default:
			return agents.Answer{}, agents.Fail("the model called a tool that it was not offered; take other tools out of prompt, or set tools: false")
		}
	}
	if silent {
		text = "" // what comes beside the call is about the silence, not for the party
	}
	said, err := agents.Prose("the model", text)
	reply.Messages = said.Messages
	return agents.Answer{Reply: reply}, err
}

func takeWrittenCall(text string) (rest string, actions []action) {
	found := writtenCall.FindStringSubmatch(text)
	if found == nil {
		return text, nil
	}
	call, _ := payload.JSON(found[1] + found[2])
	tool, tagged := call.Get("name").Str, found[1] != ""
	if tool != requestPerson && tool != staySilent && !tagged {
		return text, nil
	}
	arguments := call.Get("arguments")
	if !arguments.Exists() {
		arguments = call.Get("parameters")
	}
	return strings.TrimSpace(strings.Replace(text, found[0], "", 1)), []action{{tool, arguments}}
}
