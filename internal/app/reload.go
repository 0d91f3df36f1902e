package app

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"chatgateway/internal/config"
)

// generation is one configuration at work. A reload starts the next and ends the last.
type generation struct {
	*wiring
	handler http.Handler
	end     context.CancelFunc
}

// start puts w to work. Calls that the last generation has under way are left to finish.
func (a *App) start(w *wiring) {
	ctx, end := context.WithCancel(a.life)
	next := &generation{wiring: w, handler: w.routes(ctx), end: end}
	if last := a.current.Swap(next); last != nil {
		last.end()
	}
	a.running.Go(func() { w.runLoops(ctx, a.calls) })
}

// Reload has a serving gateway go on with another configuration. If it fails, nothing has changed.
func (a *App) Reload(cfg *config.Config) error {
	a.reloading.Lock()
	defer a.reloading.Unlock()
	if key := needsRestart(a.current.Load().cfg, cfg); key != "" {
		return fmt.Errorf("%s cannot change while the gateway runs; change it back, or restart", key)
	}
	if a.life.Err() != nil {
		return errors.New("the gateway is stopping")
	}
	w := wire(a.process, cfg)
	if err := w.prepare(a.life); err != nil {
		return err
	}
	w.knowledge.Inherit(a.current.Load().knowledge)
	a.start(w)
	return nil
}

// needsRestart names a change that a reload cannot make, if there is one.
func needsRestart(was, next *config.Config) string {
	switch {
	case next.Listen != was.Listen:
		return "listen"
	case next.Database != was.Database:
		return "database"
	case next.WorkMemory != was.WorkMemory:
		return "work_memory_mib"
	case (next.Certificate == nil) != (was.Certificate == nil):
		return "whether tls is on"
	}
	return ""
}
