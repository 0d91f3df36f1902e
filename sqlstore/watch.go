package sqlstore

import (
	"context"
	"math"
	"sync"
	"sync/atomic"
	"time"
)

// Forever makes [Watcher.Wait] wait for a wake-up alone.
const Forever = time.Duration(math.MaxInt64)

const (
	// sharedPoll bounds what a lost notice from another node can cost.
	sharedPoll = 2 * time.Second
	// crowdPoll is the least time between two looks of a crowd's watchers, on average.
	crowdPoll = 5 * time.Millisecond
)

// Watcher hears [Tx.Wake]. A wake-up is a hint to look at the rows again:
// several may fold into one, and one may come for no reason.
type Watcher struct {
	db     *DB
	topics []string
	woken  chan struct{}
	// leave is set for one of a crowd.
	leave func()
}

// Watch starts listening. Call it before the first look, so that nothing slips between.
func (db *DB) Watch(topics ...string) *Watcher {
	w := &Watcher{db: db, topics: topics, woken: make(chan struct{}, 1)}
	db.hub.add(w)
	return w
}

// WakeHere tells this gateway's watchers of topic about something that is in memory alone.
func (db *DB) WakeHere(topic string) { db.hub.publish([]string{topic}) }

// WatchInCrowd is [DB.Watch] for one of thousands, such as a visitor's stream.
// On a shared database, the more they are the less often each looks unasked.
func (db *DB) WatchInCrowd(topics ...string) *Watcher {
	w := db.Watch(topics...)
	db.hub.crowd.Add(1)
	w.leave = sync.OnceFunc(func() { db.hub.crowd.Add(-1) })
	return w
}

// Wait returns after a wake-up or at most d, and reports whether ctx is still live.
func (w *Watcher) Wait(ctx context.Context, d time.Duration) bool {
	if w.db.shared {
		poll := sharedPoll
		if w.leave != nil {
			poll = max(poll, time.Duration(w.db.hub.crowd.Load())*crowdPoll)
		}
		d = min(d, poll)
	}
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-w.woken:
	case <-timer.C:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

// Close stops listening.
func (w *Watcher) Close() {
	w.db.hub.remove(w)
	if w.leave != nil {
		w.leave()
	}
}

type hub struct {
	mu       sync.Mutex
	watchers map[string]map[*Watcher]struct{}
	crowd    atomic.Int64
}

func newHub() *hub { return &hub{watchers: map[string]map[*Watcher]struct{}{}} }

func (h *hub) add(w *Watcher) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, topic := range w.topics {
		if h.watchers[topic] == nil {
			h.watchers[topic] = map[*Watcher]struct{}{}
		}
		h.watchers[topic][w] = struct{}{}
	}
}

func (h *hub) remove(w *Watcher) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, topic := range w.topics {
		delete(h.watchers[topic], w)
		if len(h.watchers[topic]) == 0 {
			delete(h.watchers, topic)
		}
	}
}

func (h *hub) publish(topics []string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, topic := range topics {
		for w := range h.watchers[topic] {
			signal(w.woken)
		}
	}
}

func (h *hub) publishAll() {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, watchers := range h.watchers {
		for w := range watchers {
			signal(w.woken)
		}
	}
}

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
