// Package openai is the agent kind that calls a server with OpenAI's chat completions API.
package openai

import (
	"context"
	"errors"
	"net/url"
	"strings"
	"sync/atomic"

	"chatgateway/channels"
	"chatgateway/internal/agents"
)

const name = "the model server"

// The default history leaves room for an answer in a context of 4,096 tokens, which is Ollama's smallest.
const (
	defaultHistory      = 20
	defaultHistoryChars = 8000
)

// Settings configure a model as an agent.
type Settings struct {
	// URL is the API's base, such as http://127.0.0.1:11434/v1.
	URL    channels.Secret `yaml:"url" validate:"required,http_url"`
	Model  string          `yaml:"model" validate:"required"`
	APIKey channels.Secret `yaml:"api_key"`
	Prompt string          `yaml:"prompt"`
	// History is the most earlier messages to send. 0 is for a server with its own memory.
	History      *int `yaml:"history" validate:"omitempty,min=0,max=50"`
	HistoryChars int  `yaml:"history_chars" validate:"min=0"`
	// Tools, left out, offers them until the server says that it cannot take them.
	Tools       *bool    `yaml:"tools"`
	Temperature *float64 `yaml:"temperature" validate:"omitempty,min=0,max=2"`
	// Servers disagree on the name of the limit, so each is sent as it is set.
	MaxTokens           int `yaml:"max_tokens" validate:"min=0"`
	MaxCompletionTokens int `yaml:"max_completion_tokens" validate:"min=0"`
}

type model struct {
	Settings
	service *agents.Service
	url     *url.URL
	// toolless is set by the settings, or by the server's first refusal of tools.
	toolless atomic.Bool
}

// New returns the caller of a model.
func New(s Settings, env agents.Env) (agents.Caller, error) {
	address, urlErr := agents.Endpoint(s.URL, "/chat/completions")
	service, keyErr := agents.NewService(name, s.APIKey, env, s.URL)
	var modelErr error
	if strings.TrimSpace(s.Model) == "" {
		modelErr = &channels.SettingError{Key: "model", Problem: "is missing; name one that the server lists at /v1/models"}
	}
	if err := errors.Join(urlErr, keyErr, modelErr); err != nil {
		return nil, err
	}
	if s.History == nil {
		s.History = new(defaultHistory)
	}
	if s.HistoryChars == 0 {
		s.HistoryChars = defaultHistoryChars
	}
	m := &model{Settings: s, service: service, url: address}
	m.toolless.Store(s.Tools != nil && !*s.Tools)
	return m, nil
}

func (m *model) Call(ctx context.Context, turn agents.Turn) (agents.Answer, error) {
	withTools := !m.toolless.Load()
	answer, err := m.ask(ctx, turn, withTools)
	if refusal, ok := errors.AsType[*agents.Refusal](err); ok && withTools && m.Tools == nil && refusesTools(refusal) {
		if answer, err = m.ask(ctx, turn, false); err == nil {
			m.toolless.Store(true)
		}
	}
	return answer, agents.Explain(err, m.explain)
}

func (m *model) ask(ctx context.Context, turn agents.Turn, withTools bool) (agents.Answer, error) {
	body, err := m.service.Post(ctx, m.url, m.request(turn, withTools))
	if err != nil {
		return agents.Answer{}, err
	}
	defer body.Close()
	var c completion
	if err := c.read(m.service, body); err != nil {
		return agents.Answer{}, err
	}
	return c.answer()
}
