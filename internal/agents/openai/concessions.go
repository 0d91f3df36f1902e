package openai

import (
	"net/http"
	"regexp"
	"slices"

	"chatgateway/internal/agents"
	"chatgateway/internal/lib/payload"
)

// concessions are the ways in which a request departs from the usual, because the server refused that.
type concessions uint32

const (
	noStream concessions = 1 << iota
	noTools
	noReasoning
	noSystemRole
	noTemperature
	otherLimitName
	noUser
)

func (c concessions) has(one concessions) bool { return c&one != 0 }

// remedy is the concession that answers one kind of refusal.
type remedy struct {
	concession concessions
	refusal    func() *regexp.Regexp
	remark     string
}

// refusing matches a part of the request near words of refusal. Nearness matters,
// because some servers repeat the whole request in their error.
func refusing(part, otherWords string) func() *regexp.Regexp {
	const (
		refused = `(?:unsupported|(?:not|n't|no longer) (?:\w+ )?(?:support|allowed|permitted|enabled)|unrecognized|` +
			`(?:unknown|unexpected|invalid) (?:param|field|name|keyword|argument|role)|deprecated|cannot (?:use|be used))`
		near = `[^{}]{0,80}`
	)
	part = `\b(?:` + part + `)\b`
	return payload.LazyPattern(part + near + refused + `|` + refused + near + part + `|` + otherWords)
}

// The words are those of OpenAI, Azure, Google, Mistral, OpenRouter, Ollama, vLLM and llama.cpp.
var (
	toolsRefused = refusing(`tools?|tool_choice|function[ _]call(?:s|ing)?`,
		`enable-auto-tool-choice|--jinja|support tool use|"param":\s*"(?:tools|reasoning_effort)"`)

	// remedies are tried in this order, so the one that gives up less comes first.
	remedies = []remedy{
		{noStream, refusing(`stream(?:ing)?`, `verified to stream|"param":\s*"stream"`),
			"refuses to stream, so answers are asked for whole"},
		{noTools, toolsRefused,
			"refuses tools, so the model requests a person by " + agents.HandoffMarker + " alone"},
		{noReasoning, payload.LazyPattern(`reasoning_effort`),
			"refuses tools beside reasoning, so reasoning is switched off"},
		{noSystemRole, refusing(`system|developer instructions?`, `roles must alternate|only user and assistant roles`),
			"refuses the system role, so the prompt goes before the first message"},
		{noTemperature, refusing(`temperature`, `invalid temperature`),
			"refuses this temperature, so none is sent"},
		{otherLimitName, refusing(`max_(?:completion_)?tokens`, `use 'max_(?:completion_)?tokens' instead`),
			"refuses that name of the token limit, so the other is sent"},
		{noUser, refusing(`user`, `"param":\s*"user"`),
			"refuses the field user, so it cannot tell conversations apart"},
	}
)

// remedyFor returns the next concession to try, if the refusal names a part that the request can do without.
func (m *model) remedyFor(r *agents.Refusal, made concessions) (remedy, bool) {
	// llama.cpp reports a template's objection as 500, and proxies may do so inside a stream.
	aboutRequest := []int{0, http.StatusBadRequest, http.StatusNotFound, http.StatusUnprocessableEntity,
		http.StatusInternalServerError, http.StatusNotImplemented}
	if !slices.Contains(aboutRequest, r.Status) || failedCall(r) {
		return remedy{}, false
	}
	for _, remedy := range remedies {
		if !made.has(remedy.concession) && m.mayConcede(remedy.concession) && r.Matches(remedy.refusal()) {
			return remedy, true
		}
	}
	return remedy{}, false
}

// mayConcede reports whether the concession would change the request, and the settings allow it.
func (m *model) mayConcede(c concessions) bool {
	switch c {
	case noTools:
		return m.Tools == nil
	case noReasoning:
		return m.Tools != nil && *m.Tools
	case noTemperature:
		return m.Temperature != nil
	case otherLimitName:
		return m.MaxTokens != m.MaxCompletionTokens
	case noUser:
		return *m.History == 0
	default:
		return true
	}
}
