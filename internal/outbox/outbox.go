// Package outbox sends deliveries: in order within a conversation, with each
// conversation and each target on its own, and never twice on a guess.
package outbox

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"chatgateway/channels"
	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/lib/worker"
	"chatgateway/internal/record/files"
	"chatgateway/internal/sending"
	"chatgateway/sqlstore"
)

const (
	// sendsPerTarget bounds the calls in flight to one target.
	sendsPerTarget = 64
	// callTimeout bounds one call, and with that how long a person's reply can wait behind it.
	callTimeout = 20 * time.Second
	// lease leaves time to store the result.
	lease = callTimeout + 10*time.Second
)

// Sender is the sending half of an adapter. It may also be a [channels.Finder] or a [channels.Settler].
type Sender interface {
	Traits() channels.Traits
	Send(ctx context.Context, p channels.Part) (channels.Sent, error)
}

// Worder is a [Sender] that gets reports, and words them itself.
type Worder interface {
	Word(ledger.Cargo) ledger.Cargo
}

// Nowhere is the sender of a channel that cannot send. It fails what was queued while it still could.
type Nowhere struct{}

// Traits returns none.
func (Nowhere) Traits() channels.Traits { return channels.Traits{} }

// Send always fails.
func (Nowhere) Send(context.Context, channels.Part) (channels.Sent, error) {
	const reason = "the channel no longer has anywhere to send; configure that again and retry"
	return channels.Sent{}, channels.Fail(channels.Permanent, reason)
}

// Outbox sends to a fixed set of targets.
type Outbox struct {
	ledger *ledger.Ledger
	queues []queue
}

type queue struct {
	*sending.Queue[attempt]
	// size bounds its calls in flight.
	size int
}

// target is the deliveries to one receiver, as a [sending.Work].
type target struct {
	name   string
	sender Sender
	traits channels.Traits
	files  *files.Store
	db     *sqlstore.DB

	// troubled says that the target may have an outage, so that a success must end it.
	troubled atomic.Bool

	// Only the target's one claim at a time touches these.
	long       stored.DeliveryID
	longPieces []piece
}

// New returns an outbox for senders by target name. Deliveries to any other target wait.
func New(l *ledger.Ledger, senders map[string]Sender, store *files.Store, log *slog.Logger) *Outbox {
	o := &Outbox{ledger: l}
	for name, sender := range senders {
		traits, joint := sender.Traits(), l.JointForDeliveries()
		o.queues = append(o.queues, queue{size: cmp.Or(traits.MaxSends, sendsPerTarget), Queue: &sending.Queue[attempt]{
			Work:   &target{name: name, sender: sender, traits: traits, files: store, db: l.DB},
			Ledger: l, Log: log, Target: name, RecordTime: lease,
			Topics: []string{ledger.TopicOutbox(name), ledger.TopicOutage(name)},
			Gap:    traits.Gap, ClaimInTurn: traits.Gap > 0 || traits.MaxSends > 0,
			WriteSent: func(ctx context.Context, a attempt, record func(*ledger.Tx) error) error {
				return joint.Write(ctx, int64(a.delivery), record)
			},
		}})
	}
	return o
}

// Recover treats every attempt under way as one with an unknown outcome.
// Call it only when no other gateway can be using the database.
func (o *Outbox) Recover(ctx context.Context) error {
	return o.ledger.Write(ctx, (*ledger.Tx).ExpireSending)
}

// Run sends until ctx ends. Attempts under way go on until calls ends.
func (o *Outbox) Run(ctx, calls context.Context, pools *worker.Pools) {
	var loops sync.WaitGroup
	for _, q := range o.queues {
		loops.Go(func() { q.Run(ctx, calls, pools.Pool(q.Target, q.size)) })
	}
	loops.Wait()
}

// Flush makes one round of the attempts that are due, one after another, and
// reports whether there were any. It is Run for callers that keep their own time.
func (o *Outbox) Flush(ctx context.Context) (bool, error) {
	busy := false
	for _, q := range o.queues {
		did, err := q.Flush(ctx, sendsPerTarget)
		if err != nil {
			return busy, err
		}
		busy = busy || did
	}
	return busy, nil
}
