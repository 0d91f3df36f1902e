package knowledge

import (
	"context"
	"log/slog"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"time"

	"chatgateway/sqlstore"
)

// Env is what bases use.
type Env struct {
	// DB is nil for a command whose gateway has never run. Beside says that it is a gateway's, and only read.
	DB     *sqlstore.DB
	Beside bool
	// HTTP follows no redirects.
	HTTP *http.Client
	Log  *slog.Logger
	Now  func() time.Time
}

func (e Env) read(ctx context.Context, fn func(*sqlstore.Tx) error) error {
	if e.DB == nil {
		return nil
	}
	return e.DB.Read(ctx, fn)
}

func (e Env) write(ctx context.Context, fn func(*sqlstore.Tx) error) error {
	if e.Beside {
		return nil
	}
	return e.DB.Write(ctx, fn)
}

// Library is the configured bases, by id.
type Library map[string]*Base

// NewLibrary returns bases that have read nothing yet. It starts nothing.
func NewLibrary(configured map[string]*Settings, env Env) Library {
	l := Library{}
	for id, settings := range configured {
		l[id] = newBase(id, *settings, env)
	}
	return l
}

// Inherit takes over what the library before a reload had read, so that questions need not wait.
func (l Library) Inherit(last Library) {
	for id, b := range l {
		if before := last[id]; before != nil && reflect.DeepEqual(before.settings, b.settings) {
			b.shelf.Store(before.shelf.Load())
		}
	}
}

// Statuses returns each base's, by id.
func (l Library) Statuses() []Status {
	all := []Status{}
	for _, id := range slices.Sorted(maps.Keys(l)) {
		all = append(all, l[id].Status())
	}
	return all
}

// Awaited reports whether a question to these bases should wait, because a first reading is under way.
func (l Library) Awaited(ids []string) bool {
	const patience = 2 * time.Minute
	return slices.ContainsFunc(ids, func(id string) bool {
		return l[id].Status().State == Reading && l[id].env.Now().Sub(l[id].began) < patience
	})
}
