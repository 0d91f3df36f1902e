// Package rehearsal tries an agent on past turns, and sets its answers beside the old. It changes nothing.
package rehearsal

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"chatgateway/channels"
	"chatgateway/internal/agents"
	"chatgateway/internal/knowledge"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/lib/payload"
	"chatgateway/internal/turns"
)

// Outcome is what came of a turn, then or now.
type Outcome struct {
	Agent   string            `json:"agent"`
	Text    string            `json:"text"`
	Sources []channels.Source `json:"sources,omitempty"`
	// Handoff says that a person was requested.
	Handoff bool    `json:"handoff"`
	Reason  string  `json:"reason,omitempty"`
	Error   string  `json:"error,omitempty"`
	Seconds float64 `json:"seconds"`
}

// Comparison is one turn, rehearsed.
type Comparison struct {
	TurnID         string    `json:"turn_id"`
	ConversationID string    `json:"conversation_id"`
	Channel        string    `json:"channel"`
	At             time.Time `json:"at"`
	Question       string    `json:"question"`
	Old            Outcome   `json:"old"`
	New            Outcome   `json:"new"`
	// Person is what an operator said next.
	Person         string `json:"person,omitempty"`
	HandoffChanged bool   `json:"handoff_changed"`
	TextChanged    bool   `json:"text_changed"`
}

// Stage is what a rehearsal needs.
type Stage struct {
	Turns     *turns.Service
	Knowledge knowledge.Library
	// Agent must be one that is called.
	Agent *agents.Agent
	// Parallel is how many calls run at once.
	Parallel int
	// Done hears of each turn.
	Done func()
}

// Run rehearses turns. Changed handoffs come first, then failures, then changed texts.
// If ctx ends, it returns those that were done.
func (s Stage) Run(ctx context.Context, ids []stored.TurnID) ([]Comparison, error) {
	all := make([]Comparison, len(ids))
	calls, running := errgroup.WithContext(ctx)
	calls.SetLimit(s.Parallel)
	for i, id := range ids {
		calls.Go(func() error {
			defer s.Done()
			past, err := s.Turns.ReadPast(running, id)
			if err != nil || len(past.Turn.Messages) == 0 {
				return err
			}
			if compared := s.rehearse(running, past); running.Err() == nil {
				all[i] = compared
			}
			return nil
		})
	}
	if err := calls.Wait(); err != nil && ctx.Err() == nil {
		return nil, err
	}
	all = slices.DeleteFunc(all, func(c Comparison) bool { return c.TurnID == "" })
	slices.SortStableFunc(all, func(a, b Comparison) int { return cmp.Compare(a.rank(), b.rank()) })
	return all, nil
}

func (c Comparison) rank() int {
	return slices.Index([]bool{c.HandoffChanged, c.New.Error != "", c.TextChanged, true}, true)
}

func (s Stage) rehearse(ctx context.Context, past turns.Past) Comparison {
	turn := past.Turn
	c := Comparison{
		TurnID: turn.ID, ConversationID: turn.Conversation.ID, Channel: turn.Conversation.Channel,
		At: turn.Messages[0].At, Question: turn.Text(nil), Person: past.Person,
		Old: Outcome{Agent: past.Agent, Error: past.Failure, Seconds: past.Took.Seconds()},
		New: Outcome{Agent: s.Agent.ID},
	}
	for _, e := range past.Said {
		c.Old.add(channels.Content{Text: e.Text, Sources: e.Sources})
	}
	c.Old.request(past.Handoff)

	began := time.Now()
	reply, err := s.call(ctx, apart(turn, began.Add(s.Agent.Timeout)))
	c.New.Seconds = time.Since(began).Seconds()
	if err != nil {
		c.New.Error = err.Error()
		return c
	}
	for _, m := range reply.Messages {
		if !m.Note {
			c.New.add(m.Content)
		}
	}
	c.New.request(reply.Handoff)
	// While a person was sought already, a second request left no trace.
	c.HandoffChanged = c.Old.Handoff != c.New.Handoff && turn.Conversation.Handoff.State == "agent"
	c.TextChanged = c.Old.Text != c.New.Text
	return c
}

// apart gives a turn ids of its own, so that no flow finds its live memory by them, and no route takes its token.
func apart(turn agents.Turn, expires time.Time) agents.Turn {
	id := "rehearsal_" + rand.Text()[:12]
	turn.ID, turn.Token, turn.Conversation.ID, turn.Conversation.Key = id, id, id, id
	turn.Rehearsal, turn.State, turn.Attempt, turn.Epoch, turn.ExpiresAt = true, "", 1, 1, expires.UTC()
	return turn
}

func (s Stage) call(ctx context.Context, turn agents.Turn) (agents.Reply, error) {
	ctx, cancel := context.WithDeadline(ctx, turn.ExpiresAt)
	defer cancel()
	answer, err := s.Agent.Caller.Call(ctx, turns.WithPassages(ctx, s.Knowledge, s.Agent, turn))
	if err == nil && answer.Later {
		err = errors.New("it took the turn to reply later; have it answer a rehearsal in its response")
	}
	if err == nil {
		err = answer.Reply.Check()
	}
	return answer.Reply, err
}

func (o *Outcome) add(c channels.Content) {
	o.Text, o.Sources = payload.Join("\n\n", o.Text, c.Text), append(o.Sources, c.Sources...)
}

func (o *Outcome) request(r *agents.HandoffRequest) {
	if r != nil {
		o.Handoff, o.Reason = true, r.Reason
	}
}
