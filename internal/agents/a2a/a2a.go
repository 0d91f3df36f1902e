// Package a2a is the agent kind that speaks the Agent2Agent protocol, 1.0 or 0.3, over JSON-RPC.
package a2a

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"chatgateway/channels"
	"chatgateway/internal/agents"
)

const name = "the A2A agent"

// The protocol's codes of errors.
const (
	unknownTask     = "-32001"
	endedTask       = "-32004"
	unsupportedType = "-32005"
	wrongVersion    = "-32009"
	unknownMethod   = "-32601"
	invalidParams   = "-32602"
)

// Settings configure an A2A agent.
type Settings struct {
	// URL is its card, or the address under which the card lies.
	URL    channels.Secret `yaml:"url" validate:"required,http_url"`
	APIKey channels.Secret `yaml:"api_key"`
	// Files, unless false, sends what parties attach as data.
	Files *bool `yaml:"files"`
}

type agent struct {
	service *agents.Service
	card    *url.URL
	files   bool
}

// New returns the caller of an agent.
func New(s Settings, env agents.Env) (agents.Caller, error) {
	card, urlErr := agents.ParseURL(s.URL)
	service, keyErr := agents.NewService(name, s.APIKey, env, s.URL)
	if err := errors.Join(urlErr, keyErr); err != nil {
		return nil, err
	}
	if !strings.HasSuffix(card.Path, ".json") {
		card.Path += cardPath
	}
	return &agent{service, card, s.Files == nil || *s.Files}, nil
}

func (a *agent) Call(ctx context.Context, turn agents.Turn) (agents.Answer, error) {
	p, err := a.connect(ctx)
	if err != nil {
		return agents.Answer{}, err
	}
	files, release := turn.ReadFiles(ctx, turn.Messages, func(agents.Attachment) bool { return a.files })
	defer release()
	kept := memoryOf(turn.State)
	for {
		w := &work{show: turn.Show, before: kept, context: kept.Context}
		err := p.send(ctx, compose(p.dialect, turn, kept, files), w)
		if err == nil {
			return w.answer()
		}
		// What the agent refuses before it begins is left out: a task or context that it has lost, or the files.
		refusal, refused := errors.AsType[*agents.Refusal](err)
		switch {
		case !refused || w.task != "":
			return agents.Answer{}, agents.Explain(err, explain)
		case files != nil && (refusal.Mentions(unsupportedType) || refusal.Status == http.StatusRequestEntityTooLarge):
			files = nil
		case kept.Task != "" && refusal.Mentions(unknownTask, endedTask, invalidParams):
			kept = memory{Context: kept.Context}
		case kept.Context != "" && refusal.Mentions(unknownTask, invalidParams):
			kept = memory{}
		default:
			return agents.Answer{}, explain(refusal)
		}
	}
}

// compose gives a retry the same id, so that an agent which remembers ids acts once.
func compose(d dialect, turn agents.Turn, kept memory, files []agents.File) message {
	earlier := turn.Missed()
	if kept.Context == "" {
		earlier = turn.History
	}
	m := d.blank
	m.MessageID = fmt.Sprintf("%s-%s-%d", turn.Conversation.ID, turn.ID, turn.Messages[len(turn.Messages)-1].Seq)
	m.ContextID, m.TaskID, m.Metadata = kept.Context, kept.Task, turn.Facts()
	m.Parts = []part{d.text(turn.Text(earlier))}
	for _, file := range files {
		m.Parts = append(m.Parts, d.file(file))
	}
	return m
}

func explain(r *agents.Refusal) *agents.Failure {
	switch {
	case r.Unauthorized():
		return r.GiveUp("check api_key and headers, which are sent only if its card names the origin that url has")
	case r.Status == http.StatusNotFound:
		return r.GiveUp("the address in its card is not where it listens")
	case r.Mentions(wrongVersion, unknownMethod):
		return r.GiveUp("it does not speak the version of A2A that its card names")
	default:
		return r.Unexplained()
	}
}
