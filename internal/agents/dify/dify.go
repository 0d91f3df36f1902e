// Package dify is the agent kind that calls a Dify chat app: a chatbot, an agent or a chatflow.
package dify

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"time"

	"chatgateway/channels"
	"chatgateway/internal/agents"
)

const name = "Dify"

// stopTime is how long Dify gets to hear that an answer is no longer wanted.
const stopTime = time.Second

// Settings configure a Dify agent.
type Settings struct {
	// URL is the API's base, such as https://api.dify.ai/v1.
	URL    channels.Secret `yaml:"url" validate:"required,http_url"`
	APIKey channels.Secret `yaml:"api_key" validate:"required"`
	// Inputs are fixed values for the app's variables. They win over the conversation's.
	Inputs map[string]string `yaml:"inputs"`
	// Files, unless false, uploads what parties attach.
	Files *bool `yaml:"files"`
}

type app struct {
	service *agents.Service
	url     *url.URL
	inputs  map[string]string
	files   bool
}

// New returns the caller of an app.
func New(s Settings, env agents.Env) (agents.Caller, error) {
	address, urlErr := agents.Endpoint(s.URL, "/chat-messages")
	service, keyErr := agents.NewService(name, s.APIKey, env, s.URL)
	if err := errors.Join(urlErr, keyErr); err != nil {
		return nil, err
	}
	return &app{service, address, s.Inputs, s.Files == nil || *s.Files}, nil
}

type request struct {
	endUser
	Query          string       `json:"query"`
	Inputs         agents.Facts `json:"inputs"`
	Files          []upload     `json:"files,omitempty"`
	ResponseMode   string       `json:"response_mode"`
	ConversationID string       `json:"conversation_id"`
	// AutoGenerateName is off, because a name costs another call to the model.
	AutoGenerateName bool `json:"auto_generate_name"`
}

// endUser owns a Dify conversation, so it must not change within one.
type endUser struct {
	User string `json:"user"`
}

func (a *app) Call(ctx context.Context, turn agents.Turn) (agents.Answer, error) {
	user := endUser{turn.Facts()["channel"] + ":" + turn.Facts()["party_id"]}
	if turn.Rehearsal {
		user.User = turn.Conversation.ID
	}
	files := a.upload(ctx, turn, user)
	for {
		answer, err := a.ask(ctx, turn, user, files)
		switch refusal, refused := errors.AsType[*agents.Refusal](err); {
		case refused && turn.State != "" && forgotten(refusal):
			turn.State = ""
		case refused && files != nil && refusal.MayBlameFiles():
			files = nil
		default:
			return answer, agents.Explain(err, explain)
		}
	}
}

func (a *app) ask(ctx context.Context, turn agents.Turn, user endUser, files []upload) (agents.Answer, error) {
	earlier := turn.Missed()
	if turn.State == "" {
		earlier = turn.History // a new Dify conversation knows none of it
	}
	inputs := turn.Facts()
	maps.Copy(inputs, a.inputs)
	body, err := a.service.Post(ctx, a.url, request{
		endUser: user, Query: turn.Text(earlier), Inputs: inputs, Files: files,
		ResponseMode: "streaming", ConversationID: turn.State,
	})
	if err != nil {
		return agents.Answer{}, err
	}
	defer body.Close()
	s := stream{show: turn.Show}
	if err := s.read(a.service, body); err != nil {
		if ctx.Err() != nil && s.task != "" {
			a.stop(ctx, s.task, user)
		}
		return agents.Answer{}, err
	}
	answer, err := s.answer()
	if s.conversation != "" {
		answer.Reply.State = &s.conversation
	}
	return answer, err
}

// stop ends a task, which would otherwise run on after its connection closed. It may fail unseen.
func (a *app) stop(ctx context.Context, task string, user endUser) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopTime)
	defer cancel()
	if body, err := a.service.Post(ctx, a.url.JoinPath(url.PathEscape(task), "stop"), user); err == nil {
		body.Close()
	}
}

// forgotten reports that Dify will not go on with the conversation id: it is
// deleted, completed, another app's, or not an id at all.
func forgotten(r *agents.Refusal) bool {
	return r.Status == http.StatusNotFound ||
		r.Status == http.StatusBadRequest && r.Mentions("conversation", "valid uuid") ||
		r.Status == 0 && r.Mentions("conversation not exists")
}

func explain(r *agents.Refusal) *agents.Failure {
	switch {
	case r.Unauthorized():
		return r.GiveUp("api_key must be a key of this app, and the app's API must be switched on")
	case r.Status == http.StatusNotFound:
		return r.GiveUp("url must be the API's base, such as https://api.dify.ai/v1")
	case r.Mentions("not_chat_app"):
		return r.GiveUp("api_key must be that of a chatbot, an agent or a chatflow")
	case r.Mentions("app_unavailable", "workflow not published"):
		return r.GiveUp("publish the app")
	case r.Mentions("provider_not_initialize", "provider_quota_exceeded", "model_currently_not_support"):
		return r.GiveUp("check the model, key and quota of the app's model provider")
	case r.Mentions("in input form"):
		return r.GiveUp("a variable of the app is required or too short for its value; " +
			"set it under inputs, or loosen it in Dify")
	case r.Mentions("completion_request_error"):
		return r.Retry("its model failed, and the app's logs say why")
	default:
		return r.Unexplained()
	}
}
