// Package intake admits an event once: dedupe, limits, bans and quarantine.
//
// Checks run in this order: suspension, ban, length, dedupe, limits. An event's
// dedupe keys, counts, entry and cursor commit together or not at all.
package intake

import (
	"context"
	"errors"

	"chatgateway/channels"
	"chatgateway/internal/ledger"
	"chatgateway/sqlstore"
)

// ErrQuarantineFull says that a refused event could not be kept, so its sender should try again.
var ErrQuarantineFull = errors.New("the event was refused and the channel's quarantine is full")

// ErrOverloaded says that an event was not stored, since its turn would have come after its caller's deadline.
var ErrOverloaded = errors.New("more events are waiting than the channel can store in time")

// Gate admits events to a database. It is safe for concurrent use.
type Gate struct {
	// Answer, if set before the first event, says something in a room that no conversation can. It must not wait.
	Answer func(channel string, in channels.InRoom, text string)

	ledger *ledger.Ledger
	lanes  map[string]*lane
}

// New returns a gate for the channels that policies names. They must not change afterwards.
func New(db *sqlstore.DB, policies map[string]*channels.Policy) *Gate {
	return NewOn(ledger.New(db, ledger.Rules{Policies: policies}))
}

// NewOn returns a gate that shares the gateway's own ledger, and so knows whom to tell of a removed channel.
func NewOn(l *ledger.Ledger) *Gate {
	g := &Gate{ledger: l, lanes: map[string]*lane{}}
	for channel := range l.Policies {
		g.lanes[channel] = &lane{gate: g, channel: channel}
	}
	return g
}

// Admit stores a verified event, and returns only when that is on disk.
//
// A [*channels.Refusal] means that the event is in quarantine instead, unless it
// is Attended. After any other error it may or may not be stored, and should be
// offered again. If ctx has a deadline that the channel cannot meet, the error is
// [ErrOverloaded], and comes as soon as that is known.
func (g *Gate) Admit(ctx context.Context, channel string, ev channels.Event) (channels.Receipt, error) {
	return g.submit(ctx, channel, newRequest(ev))
}

// AdmitAll admits one request's events in order, and stops at one that is not stored. It returns the first
// receipt, and that error, or else a refusal. One that is worth a retry comes before others.
func (g *Gate) AdmitAll(
	ctx context.Context, channel string, events []channels.Event,
) (first channels.Receipt, err error) {
	for i, ev := range events {
		receipt, failure := g.Admit(ctx, channel, ev)
		if i == 0 {
			first = receipt
		}
		switch refusal, refused := errors.AsType[*channels.Refusal](failure); {
		case failure != nil && !refused:
			return first, failure
		case refused && (err == nil || refusal.Code == channels.RateLimited):
			err = refusal
		}
	}
	return first, err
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
	o := l.store(ctx, r)
	g.ledger.DB.Measure(sqlstore.Sample{Name: ledger.SampleEvent, Channel: channel, Outcome: o.name()})
	if o.answer != "" && g.Answer != nil {
		g.Answer(channel, *r.event.Room, o.answer)
	}
	return o.receipt, o.err
}

type outcome struct {
	receipt channels.Receipt
	err     error
	answer  string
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
