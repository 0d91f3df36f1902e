package openai

import "chatgateway/internal/agents/modeltext"

const (
	requestPerson = modeltext.RequestPerson
	staySilent    = modeltext.StaySilent
)

const tools = `[
{"type": "function", "function": {"name": "` + requestPerson + `",
  "description": "Ask a person of the team to take over this conversation.",
  "parameters": {"type": "object", "required": ["reason"], "properties": {
    "reason": {"type": "string", "description": "Why, in one sentence. Only the team sees it."},
    "summary": {"type": "string", "description": "For that person: what is wanted, and what is known so far."},
    "message": {"type": "string", "description": "What to tell the writer meanwhile, in their language."}}}}},
{"type": "function", "function": {"name": "` + staySilent + `",
  "description": "Send nothing, because the message needs no answer.",
  "parameters": {"type": "object", "properties": {}}}}]`
