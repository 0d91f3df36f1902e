// Package listeners runs adapters' long connections, on one gateway at a time.
package listeners

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync"
	"time"

	"chatgateway/channels"
	"chatgateway/intake"
	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/lib/backoff"
	"chatgateway/internal/lib/panics"
	"chatgateway/internal/lib/payload"
	"chatgateway/sqlstore"
)

const (
	// steadyRun is how long a listener must last for its past failures to be forgotten.
	steadyRun = 5 * time.Minute
	// alertAfter is how long a connection may be down before operators are told.
	alertAfter = time.Minute
	maxDetail  = 1000
)

// Runner runs one channel's listener.
type Runner struct {
	Ledger   *ledger.Ledger
	Gate     *intake.Gate
	Channel  string
	Listener channels.Listener
	Log      *slog.Logger

	mu    sync.Mutex
	state ledger.Connection
	// stored says that the store has state.
	stored bool
	alarm  *time.Timer
}

// Run listens, under the channel's lease, until ctx ends.
func (r *Runner) Run(ctx context.Context) {
	r.Ledger.DB.Hold(ctx, "listen/"+r.Channel, r.keepListening)
}

func (r *Runner) keepListening(ctx context.Context) {
	defer r.forget()
	for failures := 1; ; failures++ {
		began := time.Now()
		err := r.listen(ctx)
		if ctx.Err() != nil {
			return
		}
		if err == nil {
			r.finish(ctx)
			return
		}
		r.report(ctx, false, err.Error())
		failure, classified := errors.AsType[*channels.SendError](err)
		if classified && failure.Outcome == channels.Permanent {
			r.alert(ctx, err.Error())
			return
		}
		if time.Since(began) > steadyRun {
			failures = 1
		}
		wait := backoff.Delay(time.Second, failures, began.UnixNano())
		if classified {
			wait = max(wait, failure.RetryAfter)
		}
		if !backoff.Sleep(ctx, wait) {
			return
		}
	}
}

func (r *Runner) listen(ctx context.Context) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = panics.Brief("the adapter", p)
		}
	}()
	host := r.Host()
	host.Report = func(up bool, detail string) { r.report(ctx, up, detail) }
	return r.Listener.Listen(ctx, host)
}

// Host returns what an adapter may ask of the gateway without the channel's lease.
func (r *Runner) Host() channels.Host {
	return channels.Host{
		Admit: func(ctx context.Context, ev channels.Event) (channels.Receipt, error) {
			return r.Gate.Admit(ctx, r.Channel, ev)
		},
		Values: r.values,
		Save:   r.save,
	}
}

func (r *Runner) save(ctx context.Context, name, value string) error {
	name, value = payload.Clean(name), payload.Clean(value)
	return r.Ledger.Write(ctx, func(tx *ledger.Tx) error { return tx.SaveValue(r.Channel, name, value) })
}

func (r *Runner) values(ctx context.Context, prefix string) (map[string]string, error) {
	values := map[string]string{}
	return values, r.Ledger.DB.Read(ctx, func(tx *sqlstore.Tx) error {
		pairs, err := sqlstore.Query(tx, func(row sqlstore.Row) (pair [2]string, err error) {
			err = row.Scan(&pair[0], &pair[1])
			return pair, err
		}, `SELECT name, value FROM channel_values WHERE channel = $1 AND name NOT LIKE 'gateway/%'`, r.Channel)
		for _, pair := range pairs {
			if strings.HasPrefix(pair[0], prefix) {
				values[pair[0]] = pair[1]
			}
		}
		return err
	})
}

// report stores the connection's state where every node can show it.
func (r *Runner) report(ctx context.Context, up bool, detail string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	detail = payload.Clip(detail, maxDetail)
	changed := r.state.Since == 0 || r.state.Up != up
	if !changed && r.state.Detail == detail && r.stored {
		return
	}
	r.state.Up, r.state.Detail = up, detail
	if changed {
		r.state.Since = stored.TimeOf(time.Now())
		if r.alarm != nil {
			r.alarm.Stop()
		}
		if !up {
			r.alarm = time.AfterFunc(alertAfter, func() { r.alert(ctx, detail) })
		}
	}
	r.Log.Info("a channel's connection changed", "channel", r.Channel, "up", up, "detail", detail)
	r.store(ctx, &r.state)
}

func (r *Runner) store(ctx context.Context, state *ledger.Connection) {
	err := r.Ledger.Write(ctx, func(tx *ledger.Tx) error { return tx.SaveConnection(r.Channel, state) })
	r.stored = err == nil
	if err != nil && ctx.Err() == nil {
		r.Log.Error("a connection's state could not be stored", "channel", r.Channel, "error", err)
	}
}

// finish follows a listener that has no more to do. Unless it left word that all is well, no state is true any longer.
func (r *Runner) finish(ctx context.Context) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.state.Up {
		r.store(ctx, nil)
	}
}

// forget follows the loss of the lease. Another gateway may write the state before this one has it again.
func (r *Runner) forget() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.state = ledger.Connection{}
	if r.alarm != nil {
		r.alarm.Stop()
	}
}

func (r *Runner) alert(ctx context.Context, detail string) {
	err := r.Ledger.Write(ctx, func(tx *ledger.Tx) error {
		return tx.Alerts().Raise(r.Channel, ledger.ListenerAlert(r.Channel, detail))
	})
	if err != nil && ctx.Err() == nil {
		r.Log.Error("an alert could not be stored", "channel", r.Channel, "error", err)
	}
}
