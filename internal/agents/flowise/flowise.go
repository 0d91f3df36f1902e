// Package flowise is the agent kind that calls the prediction API of a Flowise flow.
package flowise

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/tidwall/gjson"

	"chatgateway/channels"
	"chatgateway/internal/agents"
)

const name = "Flowise"

// Settings configure a Flowise agent.
type Settings struct {
	// URL is the flow's prediction address. Whoever has it can run a flow that has no key.
	URL    channels.Secret `yaml:"url" validate:"required,http_url"`
	APIKey channels.Secret `yaml:"api_key"`
	// Files, unless false, uploads what parties attach.
	Files *bool `yaml:"files"`
}

type flow struct {
	service *agents.Service
	url     *url.URL
	files   bool
}

// New returns the caller of a flow.
func New(s Settings, env agents.Env) (agents.Caller, error) {
	address, urlErr := agents.ParseURL(s.URL)
	if urlErr == nil && (address.Path == "" || strings.HasSuffix(address.Path, "/prediction")) {
		const problem = "names no flow; end it with /api/v1/prediction/ and the flow's id"
		urlErr = &channels.SettingError{Key: "url", Problem: problem}
	}
	service, keyErr := agents.NewService(name, s.APIKey, env, s.URL)
	if err := errors.Join(urlErr, keyErr); err != nil {
		return nil, err
	}
	return &flow{service, address, s.Files == nil || *s.Files}, nil
}

type request struct {
	Question string `json:"question"`
	// ChatID is also the session of the flow's memory.
	ChatID    string   `json:"chatId"`
	Streaming bool     `json:"streaming"`
	Uploads   []upload `json:"uploads,omitempty"`
	Override  override `json:"overrideConfig"`
}

type override struct {
	Vars agents.Facts `json:"vars"`
}

func (f *flow) Call(ctx context.Context, turn agents.Turn) (agents.Answer, error) {
	question := request{Question: turn.Text(turn.Missed()), ChatID: turn.Conversation.ID, Override: override{turn.Facts()}}
	question.Uploads = f.uploads(ctx, turn)
	prediction, err := agents.FirstDocument(f.service.Post(ctx, f.url, question))
	refusal, refused := errors.AsType[*agents.Refusal](err)
	if refused && question.Uploads != nil && blamesFiles(refusal) {
		question.Uploads = nil
		prediction, err = agents.FirstDocument(f.service.Post(ctx, f.url, question))
	}
	text := prediction.Get("text")
	switch {
	case err != nil:
		return agents.Answer{}, agents.Explain(err, explain)
	case prediction.Get(`action.elements.#(type%"*approve-button")`).Exists():
		return agents.Paused(name, text.Str), nil
	case text.Type == gjson.String:
		return agents.Spoken(name, text.Str)
	}
	return agents.Answer{}, agents.Fail(`the answer of Flowise has no "text"; ` +
		`check that url is the prediction API, and end the flow with text, not structured output`)
}

func blamesFiles(r *agents.Refusal) bool {
	return r.MayBlameFiles() || r.Mentions("upload", "image", "audio", "mime", "file type")
}

// explain also reads the words, since Flowise wraps some refusals in a 500.
func explain(r *agents.Refusal) *agents.Failure {
	switch {
	case r.Unauthorized(), r.Mentions(`buildchatflow - unauthorized"`):
		return r.GiveUp("api_key is missing or is not the key that the flow is set to")
	case r.Status == http.StatusNotFound, r.Mentions("- chatflow ") && r.Mentions(" not found"):
		return r.GiveUp("it has no such flow; url must end with /api/v1/prediction/ and the flow's id")
	default:
		return r.Unexplained()
	}
}
