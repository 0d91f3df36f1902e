package turns

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"chatgateway/channels"
	"chatgateway/internal/agents"
	"chatgateway/internal/knowledge"
	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/lib/payload"
)

const (
	// readingWait is the pause of an agent whose knowledge is still being read.
	readingWait = 100 * time.Millisecond
	// keptChars is how much of a passage stays with its turn, for operators.
	keptChars = 1000
)

// WithPassages returns a turn with what an agent's knowledge has on it. For an agent without any, it is unchanged.
func WithPassages(ctx context.Context, library knowledge.Library, agent *agents.Agent, turn agents.Turn) agents.Turn {
	if len(agent.Knowledge) == 0 {
		return turn
	}
	turn.Passages = []agents.Passage{}
	if question := turn.Question(); question.Text != "" {
		for _, p := range library.Brief(ctx, agent.Knowledge, knowledge.Question(question)) {
			turn.Passages = append(turn.Passages, agents.Passage(p))
		}
	}
	return turn
}

// ground gives a started turn its passages, and keeps them for operators.
func (s *Service) ground(ctx context.Context, q *queue, turn agents.Turn) agents.Turn {
	turn = WithPassages(ctx, s.Knowledge, q.Agent, turn)
	if len(turn.Passages) == 0 && (turn.Passages == nil || turn.Epoch == 1) {
		return turn
	}
	var kept []ledger.Passage
	for _, p := range turn.Passages {
		text := payload.Clip(p.Text, keptChars)
		kept = append(kept, ledger.Passage{Path: p.Path, Title: p.Title, Heading: p.Heading, URL: p.URL, Text: text})
	}
	a := attemptID{stored.ParseID[stored.TurnID](turn.ID), turn.Epoch}
	err := Lease{service: s, attemptID: a}.act(ctx, func(t *ledger.Turn, standing standing) error {
		if standing == stale {
			return nil
		}
		return t.KeepPassages(kept)
	})
	if err != nil && !errors.Is(err, ErrCancelled) {
		s.log.Warn("a turn's passages could not be kept for operators", "turn", turn.ID, "error", err)
	}
	return turn
}

// usedBy returns the places of the passages that a reply stood on: those that it cites, or has as sources.
func usedBy(reply agents.Reply, passages []ledger.Passage) []int {
	used := slices.Clone(reply.Cited)
	for place, p := range passages {
		names := func(s channels.Source) bool { return s.URL == p.URL && (s.URL != "" || s.Title == p.Title) }
		hasSource := func(m agents.ReplyMessage) bool { return slices.ContainsFunc(m.Sources, names) }
		if reply.Cited == nil && slices.ContainsFunc(reply.Messages, hasSource) {
			used = append(used, place)
		}
	}
	return used
}

// IsToken reports whether a token was issued for a turn.
func (s *Service) IsToken(token string) bool {
	_, valid := s.signer.Open(tokenPurpose, token)
	return valid
}

// KnowledgeOf returns the bases that a turn's token may search while its attempt lasts.
func (s *Service) KnowledgeOf(ctx context.Context, token string) ([]string, error) {
	claim, _ := s.signer.Open(tokenPurpose, token)
	id, _, _ := strings.Cut(claim, ".")
	lease, err := s.Lease(id, token)
	if err != nil {
		return nil, err
	}
	t, err := lease.heldTurn(ctx)
	if err != nil {
		return nil, err
	}
	return s.settings(t).Knowledge, nil
}
