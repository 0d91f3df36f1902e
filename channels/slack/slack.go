// Package slack is the channel for a Slack app: the Events API and presses in, messages and files out.
package slack

import (
	"cmp"
	"log/slog"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"chatgateway/internal/lib/cache"

	"chatgateway/channels"
	"chatgateway/internal/lib/markup"
	"chatgateway/webhooks"
)

// Settings are the channel's configuration keys.
type Settings struct {
	// Secrets are the app's signing secrets. Without them the channel has no hook.
	Secrets []channels.Secret `yaml:"secrets"`
	// AppToken is an app-level token, with which events come by Socket Mode.
	AppToken channels.Secret `yaml:"app_token"`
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

// maxThreadsKept bounds each of the adapter's caches.
const maxThreadsKept = 1000

type adapter struct {
	Settings
	scheme    *webhooks.Scheme
	client    *http.Client
	log       *slog.Logger
	hookURL   string
	operators channels.Staff
	// bridged are the rooms of its bridges.
	bridged  []string
	markdown markup.Markdown
	// host has no functions outside a running gateway.
	host    channels.Host
	started time.Time
	// caughtUp says that this gateway has read all that it missed before it started.
	caughtUp atomic.Bool

	identity atomic.Pointer[identity]
	roots    *lru.Cache[route, root]
	// lastAnswers has the latest operator's answer in each thread that was read before a reply.
	lastAnswers *lru.Cache[route, stamp]
	// readAtReceipt has the threads that were read before an event of theirs was taken.
	readAtReceipt *lru.Cache[route, bool]
}

// New returns the adapter of a Slack channel.
func New(s Settings, env channels.Env) (channels.Adapter, error) {
	scheme, err := webhooks.Slack(channels.Reveal(s.Secrets)...)
	if hookless := s.AppToken != "" && len(s.Secrets) == 0; hookless {
		scheme = nil
	} else if err != nil {
		return nil, &channels.SettingError{Key: "secrets", Problem: err.Error()}
	}
	s.APIURL = strings.TrimRight(cmp.Or(s.APIURL, "https://slack.com/api"), "/")
	return &adapter{
		Settings: s, scheme: scheme, client: env.HTTP, log: cmp.Or(env.Log, slog.New(slog.DiscardHandler)),
		hookURL: env.HookURL, operators: env.Staff(), markdown: markup.New(), started: time.Now(),
		bridged:       env.Rooms,
		roots:         cache.New[route, root](maxThreadsKept),
		lastAnswers:   cache.New[route, stamp](maxThreadsKept),
		readAtReceipt: cache.New[route, bool](maxThreadsKept),
	}, nil
}

func (a *adapter) SetHost(host channels.Host) { a.host = host }

func (a *adapter) answersDMs() bool { return a.DMs == nil || *a.DMs }

func (a *adapter) Traits() channels.Traits {
	traits := channels.Traits{
		MaxText:   maxText,
		NoHook:    a.scheme == nil,
		CatchesUp: a.AppToken == "",
		Weigh:     weigh,
		Forms:     channels.Forms{MaxFile: maxUpload, Buttons: true},
		Defaults:  func(p *channels.Policy) { p.Debounce = time.Second },
	}
	if a.Token != "" {
		traits.Outlet = channels.Pushed
	}
	return traits
}
