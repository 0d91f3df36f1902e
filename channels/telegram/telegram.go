// Package telegram is the channel for a Telegram bot, by webhook or by long polling.
package telegram

import (
	"cmp"
	"errors"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"time"

	"chatgateway/channels"
	"chatgateway/internal/lib/markup"
	"chatgateway/internal/lib/payload"
	"chatgateway/webhooks"
)

// Settings are the channel's configuration keys.
type Settings struct {
	// Token is the bot's. Without it replies are recorded only.
	Token channels.Secret `yaml:"token"`
	// Secrets are the webhook's secret tokens. Without any, the gateway polls.
	Secrets []channels.Secret `yaml:"secrets"`
	// SetWebhook has the gateway tell Telegram its address at each start.
	SetWebhook bool   `yaml:"set_webhook"`
	APIURL     string `yaml:"api_url" validate:"omitempty,http_url"`
	// Respond says what is answered in groups: mention (the default) or all.
	Respond string `yaml:"respond" validate:"omitempty,oneof=mention all"`
}

const telegramAPI = "https://api.telegram.org"

// maxText leaves room for an operator's name.
const maxText = maxMessage - 2*maxName - 2

const maxName = 40

var (
	tokenShape  = regexp.MustCompile(`^[\w:-]*$`)
	secretShape = payload.LazyPattern(`^[\w-]{1,256}$`)
)

type adapter struct {
	Settings
	// scheme is nil when polling.
	scheme    *webhooks.Scheme
	client    *http.Client
	hookURL   string
	operators channels.Staff
	// rooms are those of its bridges.
	rooms    []string
	markdown markup.Markdown
	host     channels.Host
	// botID is the part of the token that is no secret.
	botID string

	mu       sync.Mutex
	username string
	askedAt  time.Time
}

// New returns the adapter of a Telegram channel.
func New(s Settings, env channels.Env) (channels.Adapter, error) {
	s.APIURL = strings.TrimRight(cmp.Or(s.APIURL, telegramAPI), "/")
	a := &adapter{Settings: s, client: env.HTTP, hookURL: env.HookURL, operators: env.Staff(), markdown: markup.New()}
	a.rooms = env.Rooms
	if id, _, ok := strings.Cut(string(s.Token), ":"); ok {
		a.botID = id
	}
	var faults []error
	fault := func(key, problem string) { faults = append(faults, &channels.SettingError{Key: key, Problem: problem}) }
	if !tokenShape.MatchString(string(s.Token)) {
		fault("token", "is not a bot token; copy it whole from BotFather")
	}
	if s.Token == "" && (s.Secrets == nil || s.SetWebhook) {
		fault("token", "is missing; polling and set_webhook need the bot's token")
	}
	if s.Secrets != nil || s.SetWebhook {
		var err error
		if a.scheme, err = webhooks.SecretURL(channels.Reveal(s.Secrets)...); err != nil {
			fault("secrets", err.Error())
		}
	}
	for _, secret := range s.Secrets {
		if secret != "" && !secretShape().MatchString(string(secret)) {
			fault("secrets", "Telegram takes up to 256 letters, digits, - and _; make one with: openssl rand -hex 24")
		}
	}
	if len(faults) > 0 {
		return nil, errors.Join(faults...)
	}
	return a, nil
}

func (a *adapter) SetHost(host channels.Host) { a.host = host }

func (a *adapter) Traits() channels.Traits {
	traits := channels.Traits{MaxText: maxText, Weigh: weigh, Gap: sendGap}
	traits.Defaults = func(p *channels.Policy) { p.Debounce = time.Second }
	traits.Forms = channels.Forms{MaxFile: maxDocument, Buttons: true}
	traits.NoHook = a.scheme == nil
	if a.Token != "" {
		traits.Outlet = channels.Pushed
	}
	return traits
}
