package agents

import (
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
