// Package app makes a running gateway of a configuration. Start reading at wiring.go, which names every part.
package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"chatgateway/internal/config"
	"chatgateway/internal/lib/budget"
	"chatgateway/internal/lib/worker"
	"chatgateway/internal/metrics"
	"chatgateway/internal/operator/accounts"
	"chatgateway/internal/previews"
	"chatgateway/internal/record/files"
	"chatgateway/sqlstore"
)

// process is what the whole process shares. It outlives a reload.
type process struct {
	store     *sqlstore.DB
	client    *http.Client
	metrics   *metrics.Metrics
	log       *slog.Logger
	memory    budget.Memory
	downloads *files.Contents
	previews  *previews.Board
	pools     worker.Pools
	// onlooking says that it is a command beside the gateway, and stores nothing.
	onlooking bool
}

func newProcess(cfg *config.Config, client *http.Client, log *slog.Logger) *process {
	memory := budget.NewMemory(cfg.WorkMemory)
	downloads := files.NewContents(memory.Downloads)
	return &process{client: client, metrics: metrics.New(), log: log, memory: memory, downloads: downloads}
}

func (p *process) use(store *sqlstore.DB) { p.store, p.previews = store, previews.NewBoard(store) }

// App is a gateway at work.
type App struct {
	*process

	current   atomic.Pointer[generation]
	reloading sync.Mutex
	running   sync.WaitGroup
	// life ends when the gateway begins to stop, and calls a little later.
	life, calls    context.Context
	stop, endCalls context.CancelFunc
}

// AtRest returns a gateway's routes without its background work, so that they show a database just as it is.
func AtRest(ctx context.Context, db *sqlstore.DB, cfg *config.Config, log *slog.Logger) http.Handler {
	p := newProcess(cfg, http.DefaultClient, log)
	p.use(db)
	return wire(p, cfg).routes(ctx)
}

// Open opens the database, takes up the work that a crash left behind, and does
// the background work until ctx ends. [App.Serve] must follow.
func Open(ctx context.Context, cfg *config.Config, client *http.Client, log *slog.Logger) (*App, error) {
	p := newProcess(cfg, client, log)
	db, err := sqlstore.Open(ctx, string(cfg.Database), sqlstore.Options{Log: log, Observe: p.metrics.Observe})
	if err != nil {
		return nil, err
	}
	p.use(db)
	w := wire(p, cfg)
	if err := w.prepare(ctx); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	if err := w.recoverWork(ctx); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	a := &App{process: p}
	a.life, a.stop = context.WithCancel(ctx)
	a.calls, a.endCalls = worker.Linger(a.life, worker.Drain)
	a.start(w)
	return a, nil
}

// SignInLink returns a one-time link to the console for an operator who has a token.
func (a *App) SignInLink(operator string) string {
	w := a.current.Load()
	member, _ := w.ledger.Operators.Find(operator)
	return w.signIn.Link(accounts.Caller{Member: member}, time.Now()).URL
}

// recoverWork takes up the turns and deliveries that a crash interrupted.
func (w *wiring) recoverWork(ctx context.Context) error {
	if w.db.Shared() {
		return nil // such work may be another node's, so its lease must run out
	}
	if err := errors.Join(w.turns.Recover(ctx), w.outbox.Recover(ctx)); err != nil {
		return fmt.Errorf("take up interrupted work: %w", err)
	}
	return nil
}
