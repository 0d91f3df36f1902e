// Package openai is the agent kind that calls a server with OpenAI's chat completions API.
package openai

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	"chatgateway/channels"
	"chatgateway/internal/agents"
	"chatgateway/internal/agents/toolbox"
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
	// NoAnswer replaces what the model says where its knowledge has nothing.
	NoAnswer string `yaml:"no_answer"`
	// Images shows the model the pictures that parties send.
	Images bool `yaml:"images"`
	// Tools, left out, offers them until the server says that it cannot take them.
	Tools *bool `yaml:"tools"`
	// MCP has the servers whose tools the model may use.
	MCP         toolbox.Servers `yaml:"mcp" validate:"max=16,dive"`
	Temperature *float64        `yaml:"temperature" validate:"omitempty,min=0,max=2"`
	// Servers disagree on the name of the limit, so each is sent as it is set.
	MaxTokens           int `yaml:"max_tokens" validate:"min=0"`
	MaxCompletionTokens int `yaml:"max_completion_tokens" validate:"min=0"`
}

type model struct {
	Settings
	service *agents.Service
	client  *http.Client
	url     *url.URL
	// conceded holds the [concessions] that the settings made, or that the server has accepted.
	conceded atomic.Uint32
}

// New returns the caller of a model.
func New(s Settings, env agents.Env) (agents.Caller, error) {
	address, urlErr := agents.Endpoint(s.URL, "/chat/completions")
	service, keyErr := agents.NewService(name, s.APIKey, env, s.URL)
	var modelErr error
	if strings.TrimSpace(s.Model) == "" {
		modelErr = &channels.SettingError{Key: "model", Problem: "is missing; name one that the server lists at /v1/models"}
	}
	if err := errors.Join(urlErr, keyErr, modelErr, s.checkMCP()); err != nil {
		return nil, err
	}
	if len(s.MCP) > 0 {
		s.Tools = new(true)
	}
	if s.History == nil {
		s.History = new(defaultHistory)
	}
	if s.HistoryChars == 0 {
		s.HistoryChars = defaultHistoryChars
	}
	m := &model{Settings: s, service: service, client: env.HTTP, url: address}
	if s.Tools != nil && !*s.Tools {
		m.conceded.Store(uint32(noTools))
	}
	return m, nil
}

func (s Settings) checkMCP() error {
	if len(s.MCP) > 0 && s.Tools != nil && !*s.Tools {
		return &channels.SettingError{Key: "mcp", Problem: "cannot work with tools: false; take one of them out"}
	}
	return s.MCP.Check()
}

// Call asks again without each part that the server refuses, and remembers what it then accepts.
func (m *model) Call(ctx context.Context, turn agents.Turn) (agents.Answer, error) {
	made := concessions(m.conceded.Load())
	used := &rounds{box: m.MCP.Open(ctx, m.client)}
	defer used.box.Close()
	remarks := used.box.Remarks
	shown, release := m.readImages(ctx, turn)
	defer release()
	for {
		c, err := m.ask(ctx, m.request(turn, made, shown, used), showing(turn))
		if refusal, ok := errors.AsType[*agents.Refusal](err); ok {
			if remedy, found := m.remedyFor(refusal, made); found {
				made |= remedy.concession
				remarks = append(remarks, name+" "+remedy.remark)
				continue
			}
			if len(shown) > 0 && mayBlameImages(refusal) {
				shown = nil // and not remembered, since the fault may be one picture's
				remarks = append(remarks, name+" refused a request with images, so it was asked without them")
				continue
			}
		}
		if err != nil {
			return agents.Answer{}, agents.Explain(err, m.explain)
		}
		m.conceded.Or(uint32(made))
		if used.isWanted(c) {
			if err := used.run(ctx, turn, c); err != nil {
				return agents.Answer{Remarks: remarks}, err
			}
			if nothingFits(turn) && used.box.Succeeded {
				turn.Passages = nil // the answer stands on the tools instead
			}
			continue
		}
		answer, err := c.answer()
		if err == nil {
			answer.Reply = m.grounded(turn, answer.Reply)
		}
		answer.Remarks = remarks
		return answer, err
	}
}

func (m *model) ask(ctx context.Context, r request, show func(string)) (*completion, error) {
	body, err := m.service.Post(ctx, m.url, r)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	c := completion{show: show}
	return &c, c.read(m.service, body)
}
