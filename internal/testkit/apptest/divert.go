package apptest

import (
	"net/http"
	"sync/atomic"
)

// Diversion stands between a gateway and all that it calls. next is the way that the call would have gone.
type Diversion func(r *http.Request, next http.RoundTripper) (*http.Response, error)

// Divert has the gateway's calls go through d, also after a restart, until end is called.
func (g *Gateway) Divert(d Diversion) (end func()) {
	g.diversion.Store(&d)
	return func() { g.diversion.Store(nil) }
}

type divertible struct {
	next      http.RoundTripper
	diversion *atomic.Pointer[Diversion]
}

func (d divertible) RoundTrip(r *http.Request) (*http.Response, error) {
	if divert := d.diversion.Load(); divert != nil {
		return (*divert)(r, d.next)
	}
	return d.next.RoundTrip(r)
}
