package starter

import (
	"fmt"
	"slices"
	"strings"
)

// Channel is a kind of channel. Its keys are in parts.tmpl.
type Channel struct {
	Kind, About string
	// ID is what the configuration calls it.
	ID string
	// IsCalled says that others must be able to reach the gateway.
	IsCalled bool
}

// Agent is a kind of agent. Its keys are in parts.tmpl.
type Agent struct {
	Kind, About string
	ReadsDocs   bool
}

// NoAgent stands for an agent's kind where people answer alone.
const NoAgent = "none"

// Option is a line of a menu.
type Option interface {
	Channel | Agent
	Label() (kind, about string)
}

// Label returns the kind's line in a menu.
func (c Channel) Label() (kind, about string) { return c.Kind, c.About }

// Label returns the kind's line in a menu.
func (a Agent) Label() (kind, about string) { return a.Kind, a.About }

// Channels returns the kinds of channel, the most usual first.
func Channels() []Channel {
	return []Channel{
		{"widget", "a chat on your site", "site", true},
		{"github", "issues, pull requests and discussions", "repo", true},
		{"email", "a mailbox", "mail", false},
		{"discord", "a bot in your server", "guild", false},
		{"slack", "an app in your workspace", "team", false},
		{"telegram", "a bot", "chat", false},
		{"whatsapp", "a number on Meta's Cloud API", "wa", true},
		{"twilio", "SMS, or WhatsApp through Twilio", "sms", true},
		{"webhook", "a program of yours", "app", true},
	}
}

// Agents returns the kinds of agent, the most usual first.
func Agents() []Agent {
	return []Agent{
		{"faq", "a look-up in your documents, which needs no model", true},
		{"openai", "a model: OpenAI, Ollama, llama.cpp, vLLM", true},
		{"webhook", "a program of yours that the gateway calls", true},
		{"pull", "a program of yours that asks for work", true},
		{"a2a", "an agent that speaks A2A", false},
		{"agui", "an agent that speaks AG-UI", false},
		{"n8n", "a flow in n8n", false},
		{"dify", "an app in Dify", false},
		{"flowise", "a flow in Flowise", false},
		{NoAgent, "only people answer", false},
	}
}

// Pick returns the options that are named by their kind, or by their number from 1, each once.
func Pick[T Option](options []T, names ...string) (picked []T, err error) {
	kinds, numbers := make([]string, len(options)), make([]string, len(options))
	for i, option := range options {
		kinds[i], _ = option.Label()
		numbers[i] = fmt.Sprint(i + 1)
	}
	for _, name := range names {
		name = strings.ToLower(strings.TrimSpace(name))
		i := max(slices.Index(kinds, name), slices.Index(numbers, name))
		if i < 0 {
			return nil, fmt.Errorf("%q is unknown; use one of: %s", name, strings.Join(kinds, ", "))
		}
		if !slices.Contains(picked, options[i]) {
			picked = append(picked, options[i])
		}
	}
	return picked, nil
}
