// Package github is the channel for GitHub's issues, pull requests and
// discussions: webhook deliveries come in, and comments go out.
package github

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"chatgateway/internal/lib/cache"

	"chatgateway/channels"
	"chatgateway/internal/lib/httpcall"
	"chatgateway/webhooks"
)

// maxBody is the largest delivery that GitHub sends.
const maxBody = 25 << 20

// cacheSize bounds the entries in each of the adapter's caches.
const cacheSize = 8192

type adapter struct {
	scheme   *webhooks.Scheme
	marker   marker
	audience audience
	identity *identity
	roster   *roster
	doubts   *doubts
	// latest holds a route from each repository's last delivery, by its id, for the name that it has now.
	latest  *lru.Cache[int64, route]
	hookURL string
	// api is nil if the channel has no credentials.
	api *client
	gap time.Duration
}

// New returns the adapter for one channel. Its errors are [*channels.SettingError]s, joined.
func New(s Settings, env channels.Env) (channels.Adapter, error) {
	s = s.withDefaults()
	env.HTTP = cmp.Or(env.HTTP, httpcall.NewClient())
	env.Log = cmp.Or(env.Log, slog.New(slog.DiscardHandler))
	faults := s.faults()
	scheme, err := webhooks.GitHub(channels.Reveal(s.Secrets)...)
	if err != nil {
		faults = append(faults, fault("secrets", "%v", err))
	}
	api, err := newClient(s, env.HTTP)
	if err := errors.Join(append(faults, err)...); err != nil {
		return nil, err
	}
	people := newRoster(api, env.Log)
	a := &adapter{
		scheme:   scheme,
		marker:   marker{secrets: s.Secrets},
		audience: audience{threads: s.Threads, respond: s.Respond, staff: s.Staff, operators: env.Staff()},
		identity: &identity{login: s.Login, api: api, log: env.Log},
		roster:   people,
		doubts:   &doubts{roster: people},
		latest:   cache.New[int64, route](cacheSize),
		hookURL:  env.HookURL,
		api:      api,
		gap:      *s.WriteInterval,
	}
	if len(s.CatchUp) == 0 {
		return a, nil
	}
	return &catchingUp{
		adapter: a, hooks: s.CatchUp, window: redeliveryWindow(s.APIURL), log: env.Log, asked: map[string]bool{},
	}, nil
}

func (a *adapter) SetHost(host channels.Host) { a.doubts.host = host }

func (a *adapter) Tend(ctx context.Context) error { return a.doubts.reviewAll(ctx, time.Now()) }

func (a *adapter) Traits() channels.Traits {
	if a.api == nil {
		return channels.Traits{Outlet: channels.Recorded, MaxBody: maxBody}
	}
	return channels.Traits{
		Outlet: channels.Pushed, MaxBody: maxBody, MaxText: maxText, Weigh: weigh, Gap: a.gap, CatchesUp: true,
	}
}
