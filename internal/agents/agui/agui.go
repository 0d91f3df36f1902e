// Package agui is the agent kind that speaks AG-UI: it posts a run's input, and reads the run's events.
package agui

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"chatgateway/channels"
	"chatgateway/internal/agents"
)

const name = "the AG-UI agent"

// Settings configure an AG-UI agent.
type Settings struct {
	URL    channels.Secret `yaml:"url" validate:"required,http_url"`
	APIKey channels.Secret `yaml:"api_key"`
	// Files sends what parties attach as data.
	Files bool `yaml:"files"`
}

type agent struct {
	service *agents.Service
	url     *url.URL
	files   bool
}

// New returns the caller of an agent.
func New(s Settings, env agents.Env) (agents.Caller, error) {
	_, urlErr := agents.ParseURL(s.URL)
	service, keyErr := agents.NewService(name, s.APIKey, env, s.URL)
	if err := errors.Join(urlErr, keyErr); err != nil {
		return nil, err
	}
	address, err := url.Parse(strings.TrimSpace(string(s.URL))) // with its final slash, which FastAPI insists on
	return &agent{service.With("Accept", "text/event-stream"), address, s.Files}, err
}

func (a *agent) Call(ctx context.Context, turn agents.Turn) (agents.Answer, error) {
	kept := memoryOf(turn.State)
	kept.Questions = answered(kept.Questions, turn, kept.Asked)
	if next := slices.IndexFunc(kept.Questions, question.isOpen); next >= 0 {
		return kept.after(kept.Questions[next].put(agents.Reply{}), turn)
	}
	files, release := turn.ReadFiles(ctx, turn.Messages, func(agents.Attachment) bool { return a.files })
	defer release()
	for {
		r := &run{show: turn.Show}
		err := a.start(ctx, inputOf(turn, kept, files), r)
		refusal, refused := errors.AsType[*agents.Refusal](err)
		switch {
		case err == nil:
			return r.answer(turn, kept)
		case refused && files != nil && refusal.MayBlameFiles():
			files = nil
		case refused && kept.Questions != nil && refusal.Mentions("interrupt", "resume"): // it has forgotten them
			kept.Questions, kept.Calls = nil, nil
		default:
			return agents.Answer{}, agents.Explain(err, explain)
		}
	}
}

// start reads a run to its end. Closing the connection is how AG-UI cancels one.
func (a *agent) start(ctx context.Context, in input, r *run) error {
	body, err := a.service.Post(ctx, a.url, in)
	if err != nil {
		return err
	}
	defer body.Close()
	for event, err := range body.Documents() {
		if err != nil {
			return err
		}
		switch event.Get("type").Str {
		case "":
			return agents.Fail("the answer is not a stream of AG-UI's events; check url")
		case "RUN_ERROR":
			return a.service.Reported(event)
		case "RUN_FINISHED":
			r.outcome = event.Get("outcome")
			return nil
		}
		if err := r.add(event); err != nil {
			return err
		}
	}
	return body.BrokeOff()
}

func explain(r *agents.Refusal) *agents.Failure {
	switch {
	case r.Unauthorized():
		return r.GiveUp("check api_key and headers")
	case r.Status == http.StatusNotFound, r.Status == http.StatusMethodNotAllowed:
		return r.GiveUp("url must be the address to which its runs are posted")
	default:
		return r.Unexplained()
	}
}
