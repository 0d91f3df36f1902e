// Package slack is the channel for a Slack app: the Events API in, chat.postMessage out.
package slack

import (
	"cmp"
	"encoding/json"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"chatgateway/channels"
	"chatgateway/webhooks"
)

// Settings are the channel's configuration keys.
type Settings struct {
	// Secrets are the app's signing secrets.
	Secrets []channels.Secret `yaml:"secrets"`
	// Token is the bot token. Without it replies are recorded only.
	Token  channels.Secret `yaml:"token"`
	APIURL string          `yaml:"api_url" validate:"omitempty,http_url"`
	// Watch lists the ids of Slack channels in which no mention is needed.
	Watch []string `yaml:"watch"`
	// DMs defaults to true.
	DMs *bool `yaml:"dms"`
}

// maxText is the length that Slack advises, less room for an operator's name.
const maxText = 3700

type adapter struct {
	Settings
	scheme    *webhooks.Scheme
	client    *http.Client
	log       *slog.Logger
	operators map[string]channels.Operator
}

// New returns the adapter of a Slack channel.
func New(s Settings, env channels.Env) (channels.Adapter, error) {
	scheme, err := webhooks.Slack(channels.Reveal(s.Secrets)...)
	if err != nil {
		return nil, &channels.SettingError{Key: "secrets", Problem: err.Error()}
	}
	s.APIURL = strings.TrimRight(cmp.Or(s.APIURL, "https://slack.com/api"), "/")
	return &adapter{Settings: s, scheme: scheme, client: env.HTTP, log: env.Log, operators: env.Operators}, nil
}

func (a *adapter) Traits() channels.Traits {
	traits := channels.Traits{
		MaxText:  maxText,
		Weigh:    func(r rune) int { return max(1, len(entity(r))) },
		Defaults: func(p *channels.Policy) { p.Debounce = time.Second },
	}
	if a.Token != "" {
		traits.Outlet = channels.Pushed
	}
	return traits
}

// route is where a reply goes. Thread is empty in the main line of a DM.
type route struct {
	Channel string `json:"channel"`
	Thread  string `json:"thread,omitempty"`
}

func decodeRoute(encoded []byte) (to route, err error) {
	if json.Unmarshal(encoded, &to) != nil || to.Channel == "" {
		return to, channels.Fail(channels.Permanent, "the conversation has no Slack message to answer")
	}
	return to, nil
}
