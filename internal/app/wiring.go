package app

import (
	"context"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"chatgateway/channels"
	"chatgateway/intake"
	"chatgateway/internal/auth"
	"chatgateway/internal/config"
	"chatgateway/internal/desk"
	"chatgateway/internal/files"
	"chatgateway/internal/httpapi"
	"chatgateway/internal/ledger"
	"chatgateway/internal/listeners"
	"chatgateway/internal/outbox"
	"chatgateway/internal/turns"
	"chatgateway/internal/views"
	"chatgateway/internal/worker"
	"chatgateway/sqlstore"
)

const sweepEvery = time.Hour

// wiring is every part of the gateway, built from one configuration that never changes.
type wiring struct {
	cfg      *config.Config
	log      *slog.Logger
	client   *http.Client
	adapters map[string]channels.Adapter
	ledger   *ledger.Ledger
	gate     *intake.Gate
	views    *views.Reader
	turns    *turns.Service
	outbox   *outbox.Outbox
}

func wire(db *sqlstore.DB, cfg *config.Config, client *http.Client, log *slog.Logger) *wiring {
	w := &wiring{cfg: cfg, log: log, client: client, adapters: map[string]channels.Adapter{}}
	policies, kinds, senders := map[string]*channels.Policy{}, map[string]string{}, map[string]outbox.Sender{}
	for id, c := range cfg.Channels {
		w.adapters[id], policies[id], kinds[id] = c.Adapter, &c.Policy, c.Kind
		switch {
		case c.Policy.Suspended:
		case c.Policy.Outlet == channels.Pushed:
			senders[ledger.ChannelTarget(id)] = c.Adapter
		default:
			senders[ledger.ChannelTarget(id)] = outbox.Nowhere{}
		}
	}
	for id, s := range cfg.Subscriptions {
		senders[ledger.SubscriptionTarget(id)] = outbox.Subscription{URL: string(s.URL), Scheme: s.Scheme, HTTP: client}
	}
	store := &files.Store{DB: db, PublicURL: cfg.PublicURL, Adapters: w.adapters}
	w.ledger = &ledger.Ledger{DB: db, Policies: policies}
	for id, o := range cfg.Operators {
		if o.Channels == nil {
			w.ledger.Overseers = append(w.ledger.Overseers, id)
		}
	}
	w.gate = intake.New(db, policies)
	w.views = &views.Reader{Ledger: w.ledger, Files: store, Kinds: kinds}
	w.turns = turns.New(w.ledger, cfg.Agents, kinds, store, log)
	w.outbox = outbox.New(w.ledger, senders, log)
	return w
}

func (w *wiring) handler(stopping context.Context) http.Handler {
	operators, pullAgents := auth.Tokens[*auth.Operator]{}, auth.Tokens[string]{}
	for _, o := range w.cfg.Operators {
		operators.Add(o.Token, &o.Operator)
	}
	for id, a := range w.cfg.Agents {
		pullAgents.Add(a.Token, id)
	}
	return httpapi.New(httpapi.Services{
		Adapters: w.adapters, Gate: w.gate, Turns: w.turns, Views: w.views, Files: w.views.Files,
		Desk:      &desk.Desk{Ledger: w.ledger, Gate: w.gate, Views: w.views},
		Operators: operators, PullAgents: pullAgents, TrustedProxies: w.cfg.TrustedProxies,
		Inbox: w.inbox(), Visitors: w.visitors(), Console: w.console(),
		// A transaction that changes nothing still needs the writer and its lock.
		Ready: func(ctx context.Context) error {
			return w.ledger.DB.Write(ctx, func(*sqlstore.Tx) error { return nil })
		},
		Stopping: stopping, Log: w.log,
	})
}

// work runs every background loop until ctx ends.
func (w *wiring) work(ctx context.Context) {
	db := w.ledger.DB
	var loops sync.WaitGroup
	defer loops.Wait()
	alone := func(name string, run func(context.Context)) { loops.Go(func() { db.Hold(ctx, name, run) }) }

	loops.Go(func() { w.turns.Run(ctx) })
	loops.Go(func() { w.outbox.Run(ctx) })
	alone("timers", func(ctx context.Context) {
		worker.Loop(ctx, db, w.log, []string{ledger.TopicTimers}, w.ledger.RingTimer)
	})
	alone("sweep", func(ctx context.Context) { worker.Every(ctx, sweepEvery, w.log, w.gate.Sweep) })
	w.inboxWork(alone)
	for id, c := range w.cfg.Channels {
		if listener, ok := c.Adapter.(channels.Listener); ok && !c.Policy.Suspended {
			runner := &listeners.Runner{Ledger: w.ledger, Gate: w.gate, Channel: id, Listener: listener, Log: w.log}
			loops.Go(func() { runner.Run(ctx) })
		}
		if typer, ok := c.Adapter.(channels.Typer); ok && !c.Policy.Suspended {
			alone("typing/"+id, func(ctx context.Context) { outbox.ShowTyping(ctx, db, id, typer, w.log) })
		}
	}
}
