// Package webhook is the channel for any program that can send an HTTP request:
// signed events in, signed replies out.
package webhook

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"chatgateway/channels"
	"chatgateway/internal/remote"
	"chatgateway/webhooks"
)

// Settings are the channel's configuration keys.
type Settings struct {
	// Verifier defaults to standard.
	Verifier string            `yaml:"verifier" validate:"omitempty,oneof=standard stripe hmac github secret-url"`
	Secrets  []channels.Secret `yaml:"secrets"`
	// HMAC says where the hmac verifier finds the signature.
	HMAC HMAC `yaml:"hmac"`
	// Group says which events share a conversation. It defaults to per-event
	// under github and stripe, and to field otherwise.
	Group string `yaml:"group" validate:"omitempty,oneof=field single per-event"`
	Paths Paths  `yaml:"paths"`
	// ReplyURL receives replies. Without it they are recorded only.
	ReplyURL channels.Secret `yaml:"reply_url" validate:"omitempty,http_url"`
	// ReplySecret signs replies. Under standard it defaults to the first secret.
	ReplySecret channels.Secret `yaml:"reply_secret"`
}

// HMAC is the shape of a plain signature. It defaults to bare hex in X-Signature.
type HMAC struct {
	Header   string `yaml:"header"`
	Prefix   string `yaml:"prefix"`
	Encoding string `yaml:"encoding" validate:"omitempty,oneof=hex base64"`
}

// Paths say where a body keeps each value, with dots between levels.
// Nil is the usual place; an empty path reads nothing.
type Paths struct {
	ID           *string `yaml:"id"`
	Text         *string `yaml:"text"`
	Conversation *string `yaml:"conversation"`
	Title        *string `yaml:"title"`
	URL          *string `yaml:"url"`
	PartyID      *string `yaml:"party_id"`
	PartyName    *string `yaml:"party_name"`
	PartyKind    *string `yaml:"party_kind"`
	Metadata     *string `yaml:"metadata"`
}

const (
	verifierStandard = "standard"
	verifierGitHub   = "github"
	verifierStripe   = "stripe"

	groupField    = "field"
	groupSingle   = "single"
	groupPerEvent = "per-event"
)

type adapter struct {
	Settings
	channel string
	scheme  *webhooks.Scheme
	replies *webhooks.Scheme
	client  *http.Client
}

// New returns the adapter of a webhook channel.
func New(s Settings, env channels.Env) (channels.Adapter, error) {
	s.Verifier = cmp.Or(s.Verifier, verifierStandard)
	if s.Verifier == verifierGitHub || s.Verifier == verifierStripe {
		s.Group = cmp.Or(s.Group, groupPerEvent)
	}
	s.Group = cmp.Or(s.Group, groupField)
	a := &adapter{Settings: s, channel: env.Channel, client: env.HTTP}

	var faults []error
	fault := func(key, problem string) { faults = append(faults, &channels.SettingError{Key: key, Problem: problem}) }
	var err error
	if a.scheme, err = s.newScheme(); err != nil {
		fault("secrets", err.Error())
	}
	if s.HMAC != (HMAC{}) && s.Verifier != "hmac" {
		fault("hmac", "applies only to verifier: hmac; set that, or remove it")
	}
	if s.Group == groupField && s.Paths.Conversation != nil && *s.Paths.Conversation == "" {
		fault("paths.conversation",
			"is empty, so no event would have a key; give a path, or set group to single or per-event")
	}
	switch {
	case s.ReplySecret != "":
		if a.replies, err = webhooks.Standard(string(s.ReplySecret)); err != nil {
			fault("reply_secret", strings.TrimPrefix(err.Error(), "secret 1 "))
		}
	case s.Verifier == verifierStandard:
		a.replies = a.scheme
	case s.ReplyURL != "":
		fault("reply_url", "needs a reply_secret (whsec_…) to sign replies with")
	}
	if len(faults) > 0 {
		return nil, errors.Join(faults...)
	}
	return a, nil
}

func (s Settings) newScheme() (*webhooks.Scheme, error) {
	secrets := channels.Reveal(s.Secrets)
	switch s.Verifier {
	case verifierGitHub:
		return webhooks.GitHub(secrets...)
	case verifierStripe:
		return webhooks.Stripe(secrets...)
	case "hmac":
		return webhooks.HMAC(webhooks.Format(s.HMAC), secrets...)
	case "secret-url":
		return webhooks.SecretURL(secrets...)
	default:
		return webhooks.Standard(secrets...)
	}
}

func (a *adapter) Traits() channels.Traits {
	traits := channels.Traits{Idempotent: true, Forms: channels.Forms{Fields: true}}
	if a.ReplyURL != "" {
		traits.Outlet = channels.Pushed
	}
	if a.Verifier == verifierGitHub {
		traits.MaxBody = 25 << 20
		// The whole payload is the text, and a large push is an ordinary one.
		traits.Defaults = func(p *channels.Policy) { p.Limits.CharsPerMessage = 1_000_000 }
	}
	return traits
}

type reply struct {
	Type           string `json:"type"`
	Conversation   string `json:"conversation"`
	ConversationID string `json:"conversation_id"`
	Seq            int64  `json:"seq"`
	Author         author `json:"author"`
	channels.Content
}

type author struct {
	Role channels.Role `json:"role"`
	Name string        `json:"name"`
}

func (a *adapter) Send(ctx context.Context, p channels.Part) (channels.Sent, error) {
	by := author{p.Author.Role, p.Author.Name}
	content := channels.Content{Text: p.Text, Attachments: p.Attachments, Choices: p.Choices, Sources: p.Sources}
	body, err := json.Marshal(reply{"reply", p.ConversationKey, p.ConversationID, p.Seq, by, content})
	if err != nil {
		return channels.Sent{}, fmt.Errorf("encode the reply: %w", err)
	}
	signed := a.replies.Sign("msg_"+p.Key, body, time.Now())
	return channels.Sent{}, remote.PostSigned(ctx, a.client, string(a.ReplyURL), signed, "reply_url")
}
