// Package app wires a configuration into a running gateway.
package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"golang.org/x/net/netutil"

	"chatgateway/internal/config"
	"chatgateway/internal/worker"
	"chatgateway/sqlstore"
)

const (
	maxConnections = 20_000
	maxHeaderBytes = 32 << 10
	headerTimeout  = 5 * time.Second
	// readTimeout covers requests whose body no route reads. A route that does read one sets its own.
	readTimeout = 15 * time.Second
	idleTimeout = 2 * time.Minute
)

// App is a gateway that is ready to serve.
type App struct {
	db     *sqlstore.DB
	wiring *wiring
	log    *slog.Logger
}

// Open opens the database and takes up the work that a crash left behind.
func Open(ctx context.Context, cfg *config.Config, client *http.Client, log *slog.Logger) (*App, error) {
	db, err := sqlstore.Open(ctx, string(cfg.Database), sqlstore.Options{Log: log})
	if err != nil {
		return nil, err
	}
	a := &App{db: db, wiring: wire(db, cfg, client, log), log: log}
	// On a shared database such work may be another node's, so its lease must run out.
	if !db.Shared() {
		if err := errors.Join(a.wiring.turns.Recover(ctx), a.wiring.outbox.Recover(ctx)); err != nil {
			return nil, errors.Join(fmt.Errorf("take up interrupted work: %w", err), db.Close())
		}
	}
	return a, nil
}

// Serve answers on listener and does the background work until ctx ends. It then
// lets what is under way finish for a few seconds, and closes the database.
func (a *App) Serve(ctx context.Context, listener net.Listener) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	server := &http.Server{
		Handler:           a.wiring.handler(ctx),
		MaxHeaderBytes:    maxHeaderBytes,
		ReadHeaderTimeout: headerTimeout,
		ReadTimeout:       readTimeout,
		IdleTimeout:       idleTimeout,
		ErrorLog:          slog.NewLogLogger(a.log.Handler(), slog.LevelWarn),
	}
	var running sync.WaitGroup
	var failure error
	running.Go(func() { a.wiring.work(ctx) })
	running.Go(func() {
		defer stop()
		if err := server.Serve(netutil.LimitListener(listener, maxConnections)); !errors.Is(err, http.ErrServerClosed) {
			failure = err
		}
	})

	<-ctx.Done()
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), worker.Drain)
	defer cancel()
	if server.Shutdown(grace) != nil {
		_ = server.Close() // whatever is cut off was not acknowledged
	}
	running.Wait()
	return errors.Join(failure, a.db.Close())
}
