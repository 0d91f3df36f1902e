package openai

import (
	"fmt"
	"net/http"

	"chatgateway/internal/agents"
)

// failedCall is Groq's report that the model wrote a call badly. The next attempt may not.
func failedCall(r *agents.Refusal) bool { return r.Mentions("tool_use_failed", "output_parse_failed") }

func (m *model) explain(r *agents.Refusal) *agents.Failure {
	switch {
	case r.Unauthorized() && !r.Mentions("model_not_found"), r.Mentions("invalid_api_key", "api key not valid"):
		return r.GiveUp("api_key is wrong, missing, or not allowed to use this model")
	case failedCall(r):
		return r.Retry("it could not read the model's tool call; if that recurs, set tools: false")
	case m.Tools != nil && *m.Tools && r.Matches(toolsRefused()):
		return r.GiveUp("it cannot use tools with this model; set tools: false")
	case r.Mentions("model_not_found", "invalid model", "not a valid model"),
		r.Permanent && r.Mentions("model") && r.Mentions("not found", "does not exist"):
		return r.GiveUp(fmt.Sprintf("it has no model %q; set model to one that it lists at /v1/models", m.Model))
	case r.Status == http.StatusNotFound, r.Status == http.StatusMethodNotAllowed:
		return r.GiveUp("check model, and that url is the API's base, which mostly ends in /v1")
	case r.Mentions("insufficient_quota"), r.Status == http.StatusPaymentRequired:
		return r.GiveUp("the account of api_key has no credit left")
	case r.Mentions("context_length_exceeded", "exceed_context_size", "maximum context length"):
		return r.GiveUp("the conversation is too long for the model; lower history_chars, or enlarge its context")
	case r.Permanent && r.Mentions("max_tokens", "max_completion_tokens"):
		return r.GiveUp("it does not take this token limit; lower it, or swap max_tokens and max_completion_tokens")
	case r.Permanent && r.Mentions("temperature"):
		return r.GiveUp("it does not take this temperature; leave it out")
	default:
		return r.Unexplained()
	}
}
