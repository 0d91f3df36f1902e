// Package n8n is the agent kind that calls the Chat Trigger of an n8n workflow.
package n8n

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"

	"chatgateway/channels"
	"chatgateway/internal/agents"
)

const name = "n8n"

// Settings configure an n8n agent.
type Settings struct {
	// URL is the trigger's Chat URL. Whoever has it can run a workflow that has no authentication.
	URL channels.Secret `yaml:"url" validate:"required,http_url"`
	// Username and Password are the trigger's Basic Auth.
	Username string          `yaml:"username"`
	Password channels.Secret `yaml:"password"`
	// Files sends a turn with attachments as a form, in which metadata is a string of JSON.
	Files bool `yaml:"files"`
}

type workflow struct {
	service *agents.Service
	url     *url.URL
	files   bool
}

// New returns the caller of a workflow.
func New(s Settings, env agents.Env) (agents.Caller, error) {
	address, err := agents.ParseURL(s.URL)
	switch {
	case err != nil:
		return nil, err
	case s.Username == "" && s.Password != "":
		return nil, &channels.SettingError{Key: "username", Problem: "is missing; Basic Auth needs it beside password"}
	case s.Username != "" && s.Password == "":
		return nil, &channels.SettingError{Key: "password", Problem: "is missing; Basic Auth needs it beside username"}
	case s.Username != "":
		address.User = url.UserPassword(s.Username, string(s.Password))
	}
	service, err := agents.NewService(name, "", env, s.URL, s.Password)
	if err != nil {
		return nil, err
	}
	return &workflow{service, address, s.Files}, nil
}

type request struct {
	Action    string   `json:"action"`
	SessionID string   `json:"sessionId"`
	ChatInput string   `json:"chatInput"`
	Metadata  metadata `json:"metadata"`
}

// metadata appears in the trigger's output as it is.
type metadata struct {
	Channel           string              `json:"channel"`
	ChannelKind       string              `json:"channel_kind"`
	Title             string              `json:"title"`
	URL               string              `json:"url"`
	Party             channels.Party      `json:"party"`
	Handoff           string              `json:"handoff"`
	Conversation      json.RawMessage     `json:"conversation,omitempty"`
	Attachments       []agents.Attachment `json:"attachments"`
	Rehearsal         bool                `json:"rehearsal,omitempty"`
	ChannelAdvice     string              `json:"channel_advice,omitempty"`
	ContactAttributes json.RawMessage     `json:"contact_attributes,omitempty"`
}

func newRequest(turn agents.Turn) request {
	c, facts := turn.Conversation, turn.Facts()
	about := metadata{
		Channel: c.Channel, ChannelKind: c.Kind, Title: c.Title, URL: c.URL, Party: c.Party,
		Handoff: c.Handoff.State, Conversation: c.Metadata, Attachments: []agents.Attachment{}, Rehearsal: turn.Rehearsal,
		ChannelAdvice: facts[agents.AdviceFact], ContactAttributes: json.RawMessage(facts[agents.AttributesFact]),
	}
	for _, m := range turn.Messages {
		about.Attachments = append(about.Attachments, m.Attachments...)
	}
	return request{Action: "sendMessage", SessionID: c.ID, ChatInput: turn.Text(turn.Missed()), Metadata: about}
}

func (w *workflow) Call(ctx context.Context, turn agents.Turn) (agents.Answer, error) {
	body, err := w.post(ctx, turn)
	if err != nil {
		return agents.Answer{}, agents.Explain(err, explain)
	}
	defer body.Close()
	text, err := read(body, turn.Show)
	if err != nil {
		return agents.Answer{}, err
	}
	return agents.Spoken(name, text)
}

func (w *workflow) post(ctx context.Context, turn agents.Turn) (*agents.Body, error) {
	r := newRequest(turn)
	files, release := turn.ReadFiles(ctx, turn.Messages, func(agents.Attachment) bool { return w.files })
	defer release()
	if len(files) == 0 {
		return w.service.Post(ctx, w.url, r)
	}
	about, _ := json.Marshal(r.Metadata) // its raw fields are valid JSON
	fields := map[string]string{
		"action": r.Action, "sessionId": r.SessionID, "chatInput": r.ChatInput, "metadata": string(about),
	}
	body, err := w.service.PostForm(ctx, w.url, agents.Form{Fields: fields, FileField: "files", Files: files})
	if refusal, refused := errors.AsType[*agents.Refusal](err); refused && refusal.MayBlameFiles() {
		return w.service.Post(ctx, w.url, r)
	}
	return body, err
}

func explain(r *agents.Refusal) *agents.Failure {
	switch {
	case r.Unauthorized():
		return r.GiveUp("set username and password to the trigger's Basic Auth")
	case r.Status == http.StatusNotFound:
		// Retried, because a workflow is also unknown while n8n starts.
		return r.Retry("publish the workflow, make its chat publicly available, and set url to its Chat URL")
	case r.Status == http.StatusInternalServerError:
		return r.Retry("the workflow failed, and its list of executions says why")
	default:
		return r.Unexplained()
	}
}
