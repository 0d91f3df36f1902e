// Package intake admits an event once: dedupe, limits, bans and quarantine.
//
// Checks run in this order: suspension, ban, length, dedupe, limits. An event's
// dedupe keys, counts, entry and cursor commit together or not at all.
package intake

import (
	"context"
	"errors"
	"sync"

	"chatgateway/channels"
	"chatgateway/internal/ledger"
	"chatgateway/sqlstore"
)

// maxBatch bounds the events of one transaction.
const maxBatch = 128

// ErrQuarantineFull says that a refused event could not be kept, so its sender should try again.
var ErrQuarantineFull = errors.New("the event was refused and the channel's quarantine is full")

// Gate admits events to a database. It is safe for concurrent use.
type Gate struct {
	ledger *ledger.Ledger
	lanes  map[string]*lane
}

// New returns a gate for the channels that policies names. They must not change afterwards.
func New(db *sqlstore.DB, policies map[string]*channels.Policy) *Gate {
	g := &Gate{ledger: &ledger.Ledger{DB: db, Policies: policies}, lanes: map[string]*lane{}}
	for channel := range policies {
		g.lanes[channel] = &lane{gate: g, channel: channel}
	}
	return g
}

// Admit stores a verified event, and returns only when that is on disk.
//
// A [*channels.Refusal] means that the event is in quarantine instead, unless it
// is Attended. After any other error it may or may not be stored, and should be
// offered again.
func (g *Gate) Admit(ctx context.Context, channel string, ev channels.Event) (channels.Receipt, error) {
	return g.submit(ctx, channel, newRequest(ev))
}

// KeepMalformed puts a verified body that could not be parsed in quarantine.
// It returns refusal once that is on disk, or else another error.
func (g *Gate) KeepMalformed(ctx context.Context, channel string, body []byte, refusal *channels.Refusal) error {
	_, err := g.submit(ctx, channel, &request{fault: refusal, body: body})
	return err
}

func (g *Gate) submit(ctx context.Context, channel string, r *request) (channels.Receipt, error) {
	l := g.lanes[channel]
	if l == nil {
		return channels.Receipt{}, channels.Refuse(channels.UnknownChannel, "no such channel is configured")
	}
	r.ctx, r.done = ctx, make(chan outcome, 1)
	l.push(r)
	var o outcome
	select {
	case o = <-r.done:
	case <-ctx.Done():
		o.err = ctx.Err()
	}
	g.ledger.DB.Measure(sqlstore.Sample{Name: ledger.SampleEvent, Channel: channel, Outcome: o.name()})
	return o.receipt, o.err
}

type outcome struct {
	receipt channels.Receipt
	err     error
}

func (o outcome) name() string {
	switch refusal, refused := errors.AsType[*channels.Refusal](o.err); {
	case refused:
		return string(refusal.Code)
	case o.err != nil:
		return "unavailable"
	case o.receipt.Duplicate:
		return "duplicate"
	}
	return string(o.receipt.Status)
}

// lane gathers a channel's events while the last batch commits. A channel's
// events take turns anyway, so they may as well share its lock and its counts.
type lane struct {
	gate    *Gate
	channel string

	mu       sync.Mutex
	waiting  []*request
	draining bool
}

func (l *lane) push(r *request) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.waiting = append(l.waiting, r)
	if !l.draining {
		l.draining = true
		go func() {
			for batch := l.take(); len(batch) > 0; batch = l.take() {
				l.admit(batch)
			}
		}()
	}
}

// take returns the next batch, without those whose callers have left.
func (l *lane) take() (batch []*request) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for len(l.waiting) > 0 && len(batch) < maxBatch {
		if r := l.waiting[0]; r.ctx.Err() == nil {
			batch = append(batch, r)
		}
		l.waiting[0], l.waiting = nil, l.waiting[1:]
	}
	l.draining = len(batch) > 0
	return batch
}

// admit answers every request of a batch. If one fails it, each runs alone.
func (l *lane) admit(batch []*request) {
	outcomes := make([]outcome, len(batch))
	spoiled := false
	err := l.gate.underLock(context.Background(), l.channel, func(s *session) (err error) {
		s.Measure(sqlstore.Sample{Name: ledger.SampleBatch, Channel: l.channel, Value: float64(len(batch))})
		err = s.lockConversations(batch)
		for i := 0; err == nil && i < len(batch); i++ {
			outcomes[i], err = s.receive(batch[i])
		}
		spoiled = err != nil
		return err
	})
	for i, r := range batch {
		switch {
		case err == nil:
			r.done <- outcomes[i]
		case spoiled && len(batch) > 1:
			l.admit(batch[i : i+1])
		default:
			r.done <- outcome{err: err}
		}
	}
}
