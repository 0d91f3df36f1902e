package auth

import (
	"net/netip"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// maxAddresses bounds a throttle's memory.
const maxAddresses = 20_000

// Throttle gives each client address an allowance that refills.
type Throttle struct {
	every time.Duration
	burst int

	mu sync.Mutex
	// Addresses not seen for a whole generation are dropped.
	recent, older map[netip.Prefix]*rate.Limiter
}

// NewThrottle allows burst at once, and one more for each every that passes.
func NewThrottle(burst int, every time.Duration) *Throttle {
	return &Throttle{every: every, burst: burst, recent: map[netip.Prefix]*rate.Limiter{}}
}

// Spend takes one from the address's allowance, and reports whether there was one.
func (t *Throttle) Spend(addr netip.Addr, now time.Time) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	client := Network(addr)
	limiter := t.find(client)
	if limiter == nil {
		limiter = rate.NewLimiter(rate.Every(t.every), t.burst)
	}
	if len(t.recent) >= maxAddresses/2 {
		t.recent, t.older = map[netip.Prefix]*rate.Limiter{}, t.recent
	}
	t.recent[client] = limiter
	return limiter.AllowN(now, 1)
}

// Spent reports whether the address has no allowance left.
func (t *Throttle) Spent(addr netip.Addr, now time.Time) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	limiter := t.find(Network(addr))
	return limiter != nil && limiter.TokensAt(now) < 1
}

func (t *Throttle) find(client netip.Prefix) *rate.Limiter {
	if limiter := t.recent[client]; limiter != nil {
		return limiter
	}
	return t.older[client]
}

// Network treats an IPv6 /64 as one client, since one client usually owns it.
func Network(addr netip.Addr) netip.Prefix {
	addr = addr.Unmap()
	prefix, _ := addr.Prefix(min(addr.BitLen(), 64)) // the length is always valid
	return prefix
}
