package agents

import (
	"cmp"
	"context"
	"encoding/json"

	"chatgateway/internal/agents/modeltext"
)

// Tool is something that a model may call. Its Parameters are a JSON Schema.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Parameters  json.RawMessage `json:"parameters"`
}

// OwnTools returns the tools whose calls [Prose] acts on.
func OwnTools() []Tool {
	return []Tool{
		{modeltext.RequestPerson, "Ask a person of the team to take over this conversation.", json.RawMessage(
			`{"type": "object", "required": ["reason"], "properties": {
"reason": {"type": "string", "description": "Why, in one sentence. Only the team sees it."},
"summary": {"type": "string", "description": "For that person: what is wanted, and what is known so far."},
"message": {"type": "string", "description": "What to tell the writer meanwhile, in their language."}}}`)},
		{modeltext.StaySilent, "Send nothing, because the message needs no answer.", json.RawMessage(
			`{"type": "object", "properties": {}}`)},
	}
}

// ToolCall is a call of one of the owner's tools that is ready to start.
type ToolCall struct {
	Name, Arguments string
	// Changes says that the tool is not marked as read-only.
	Changes bool
	Run     func() ToolResult
}

// ToolResult is what the model and the operators are told of a call.
type ToolResult struct {
	Text   string
	Failed bool
	// InDoubt says that the call may or may not have had its effect.
	InDoubt bool
}

// UseTool runs a call if the fence allows, and records it. Without a record, as in a trial, nothing is changed.
func (t Turn) UseTool(ctx context.Context, call ToolCall) (ToolResult, error) {
	switch {
	case t.Gateway.UseTool != nil:
		return t.Gateway.UseTool(ctx, call)
	case call.Changes:
		return ToolResult{Text: "Not run: this is a rehearsal, in which nothing is changed.", Failed: true}, nil
	default:
		return call.Run(), nil
	}
}

// NotRepeated stands in for a call that an earlier attempt has started. result is empty if none is known.
func NotRepeated(arguments, result string) ToolResult {
	return ToolResult{Text: "Not run again: it was already called for this request, with " + arguments +
		". If that is not what is needed, request a person. Its result: " + cmp.Or(result, UnknownOutcome)}
}

// UnknownOutcome is the result of a call that may or may not have had its effect.
const UnknownOutcome = "No result came, so it may or may not have been done. Do not call it again; request a person."
