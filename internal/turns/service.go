// Package turns hands work to agents under leases, retries what fails, and
// gives up in a way that people hear of.
package turns

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"

	"chatgateway/internal/agents"
	"chatgateway/internal/auth"
	"chatgateway/internal/knowledge"
	"chatgateway/internal/ledger"
	"chatgateway/internal/lib/worker"
	"chatgateway/internal/previews"
	"chatgateway/internal/record/files"
)

// Service runs the turns of every configured agent.
type Service struct {
	// Knowledge holds the bases that the agents name. Set it before any turn.
	Knowledge knowledge.Library

	ledger   *ledger.Ledger
	files    *files.Store
	previews *previews.Board
	signer   auth.Signer
	// kinds maps a channel to its kind.
	kinds  map[string]string
	queues map[string]*queue
	// replies has a joint for the answers to calls on each channel.
	replies map[string]*ledger.Joint
	log     *slog.Logger
}

// queue is one agent's view of the turns.
type queue struct {
	*agents.Agent
	// channels are those it answers that are not suspended.
	channels []string
	topics   []string
	// rotation moves the channel that a claim starts with.
	rotation atomic.Uint32
	// troubled says that the agent may have an outage, so that a success must end it.
	troubled  atomic.Bool
	previewer agents.Previewer
	// lookout is held by the one waiting claim that watches, so that new work does not wake them all.
	lookout chan struct{}
}

func (q *queue) target() string { return ledger.AgentTarget(q.ID) }

// New returns the service for a set of agents. kinds maps each channel to its kind.
func New(
	l *ledger.Ledger, configured map[string]*agents.Agent, kinds map[string]string,
	store *files.Store, board *previews.Board, log *slog.Logger,
) *Service {
	s := &Service{ledger: l, files: store, previews: board, kinds: kinds, queues: map[string]*queue{}, log: log}
	s.signer = auth.NewSigner(l.DB.Secret())
	s.replies = map[string]*ledger.Joint{}
	for channel := range l.Policies {
		s.replies[channel] = l.JointForTurns()
	}
	for id, agent := range configured {
		q := &queue{Agent: agent, lookout: make(chan struct{}, 1)}
		for channel, policy := range l.Policies {
			if policy.Agent == id && !policy.Suspended {
				q.channels, q.topics = append(q.channels, channel), append(q.topics, ledger.TopicTurns(channel))
			}
		}
		slices.Sort(q.channels)
		q.topics = append(q.topics, ledger.TopicOutage(q.target()))
		s.queues[id] = q
	}
	return s
}

// Run calls pushed agents and ends what is overdue, until ctx ends. Calls in
// flight go on until calls ends, and are then released.
func (s *Service) Run(ctx, calls context.Context, pools *worker.Pools) {
	var loops sync.WaitGroup
	loops.Go(func() {
		worker.Loop(ctx, s.log, "end overdue turns", s.ledger.DB.Watch(ledger.TopicDeadlines), s.reapSparingly)
	})
	for _, q := range s.queues {
		if q.Caller != nil && len(q.channels) > 0 {
			loops.Go(func() { s.push(ctx, calls, q, pools.Pool(q.target(), q.Concurrency)) })
		}
	}
	loops.Wait()
}

// settings returns the retry rules for a turn, also if its agent is gone.
func (s *Service) settings(t *ledger.Turn) agents.Settings {
	if q := s.queues[t.Agent]; q != nil {
		return q.Settings
	}
	return agents.DefaultSettings()
}
