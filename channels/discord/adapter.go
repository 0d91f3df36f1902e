// Package discord connects a channel to a Discord application: messages over
// the websocket, and slash commands over either that or HTTP.
//
// A conversation's key is the id of its DM or thread. A message that starts a
// thread shares the thread's id, so the key is known before the thread exists.
// Commands in an ordinary channel use "channel:user".
package discord

import (
	"cmp"
	"crypto/ed25519"
	"log/slog"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"chatgateway/internal/lib/cache"

	"chatgateway/channels"
	"chatgateway/internal/lib/httpcall"
)

const (
	maxText = 2000
	// sendGap keeps replies under Discord's 50 requests a second.
	sendGap = 25 * time.Millisecond
	// cacheSize bounds the entries in each of the adapter's caches.
	cacheSize = 8192
)

type adapter struct {
	settings Settings
	env      channels.Env
	key      ed25519.PublicKey
	rules    rules
	rest     *rest

	// These only spare calls and sharpen look-ups, so a restart may lose them.
	threadHomes *lru.Cache[snowflake, snowflake] // a starting message → where its answers go
	answered    *lru.Cache[string, bool]         // interaction tokens whose placeholder is gone
	sent        *lru.Cache[snowflake, string]    // a message → the key of its part
}

// bot is an adapter with a token, which can also listen.
type bot struct {
	*adapter
	pace pace
}

// New returns the adapter for one Discord application.
func New(s Settings, env channels.Env) (channels.Adapter, error) {
	if err := s.check(); err != nil {
		return nil, err
	}
	env.Log = cmp.Or(env.Log, slog.New(slog.DiscardHandler))
	if env.HTTP == nil {
		env.HTTP = httpcall.NewClient()
	}
	a := &adapter{
		settings: s, env: env, key: s.publicKey(),
		rules:       newRules(s, env.Staff()),
		rest:        newREST(s.apiBase(), s.botToken(), env.HTTP),
		threadHomes: cache.New[snowflake, snowflake](cacheSize),
		answered:    cache.New[string, bool](cacheSize),
		sent:        cache.New[snowflake, string](cacheSize),
	}
	a.rules.bridged = snowflakes(env.Rooms)
	if !a.hasToken() {
		return a, nil
	}
	return &bot{a, defaultPace()}, nil
}

func (a *adapter) hasToken() bool { return a.rest.token != "" }

// Traits leaves Idempotent false: a nonce holds for minutes only, and follow-ups take none.
func (a *adapter) Traits() channels.Traits {
	return channels.Traits{
		Outlet: channels.Pushed, MaxText: maxText, Gap: sendGap, NoHook: a.key == nil,
		Forms:    channels.Forms{MaxFile: maxUpload, Buttons: true},
		Defaults: func(p *channels.Policy) { p.Debounce = time.Second },
	}
}
