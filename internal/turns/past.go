package turns

import (
	"context"
	"errors"
	"slices"
	"time"

	"chatgateway/channels"
	"chatgateway/handoff"
	"chatgateway/internal/agents"
	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/record/views"
	"chatgateway/sqlstore"
)

// Past is a turn that has ended.
type Past struct {
	// Turn is as its agent saw it, but with messages as they stand now. It has no messages if they are gone.
	Turn  agents.Turn
	Agent string
	// Said is what its agent wrote for the party, and Handoff its request for a person, if any.
	Said    []views.Entry
	Handoff *agents.HandoffRequest
	// Failure is why it died, if it did.
	Failure string
	Took    time.Duration
	// Person is what an operator said next, if one did before the agent spoke again.
	Person string
}

// LastEnded returns the newest turns that an agent finished or died on, of one channel or of all.
func (s *Service) LastEnded(ctx context.Context, channel string, most int) (ids []stored.TurnID, err error) {
	err = s.ledger.DB.Read(ctx, func(tx *sqlstore.Tx) (err error) {
		ids, err = sqlstore.Query(tx, sqlstore.Column[stored.TurnID], `SELECT id FROM turns
			WHERE state IN ('done', 'dead') AND (channel = $1 OR $1 = '') AND progress LIKE '%"attempts":%'
			ORDER BY id DESC LIMIT $2`, channel, most)
		return err
	})
	return ids, err
}

// ReadPast returns an ended turn. It changes nothing.
func (s *Service) ReadPast(ctx context.Context, id stored.TurnID) (past Past, err error) {
	err = s.ledger.DB.Read(ctx, func(tx *sqlstore.Tx) error {
		t, err := ledger.ScanTurnAfterConversation(tx.QueryRow(`SELECT `+ledger.ConversationColumns+`, `+ledger.TurnColumns+`
			FROM turns t JOIN conversations c ON c.id = t.conversation_id WHERE t.id = $1`, id))
		if err != nil || len(t.Attempts) == 0 {
			return stored.Found(err)
		}
		started := t.Attempts[len(t.Attempts)-1].StartedAt
		past = Past{Agent: t.Agent, Took: t.EndedAt.Sub(started)}
		if t.State == ledger.Dead {
			past.Failure = t.LastError
		}
		then := moment{head: t.Messages.Last, awaitsAgent: func(int64) bool { return true }}
		err = views.EntriesWhile(tx, t.ConversationID, t.Messages.Last, t.Messages.Last+historyReach,
			func(e views.Entry, _ int) bool {
				if e.At.Before(started.Std()) {
					then.head = e.Seq
					return true
				}
				return past.take(e, t)
			})
		if err == nil {
			past.Turn, err = s.buildOne(tx, t, then)
		}
		return err
	})
	if errors.Is(err, stored.ErrNotFound) || errors.Is(err, views.ErrDamaged) {
		return Past{}, nil
	}
	past.Turn.Conversation.Handoff = handoffAfter(past.Turn.History)
	past.Turn.Gateway.ReadFile = s.readFile
	return past, err
}

// take notes an entry from after the turn's start, and reports whether a later one may matter.
func (p *Past) take(e views.Entry, t *ledger.Turn) bool {
	byAgent := e.Author.Role == channels.RoleAgent
	switch {
	case e.Kind == ledger.EntryMessage && e.TurnID == t.ID.String() && e.Approves == 0:
		p.Said = append(p.Said, e)
	case e.Kind == ledger.EntryHandoff && byAgent && !e.At.After(t.EndedAt.Std()):
		p.Handoff = &agents.HandoffRequest{Reason: e.Text}
	case e.Author.Role == channels.RoleOperator && e.Decision == handoff.Draft: // its approval is an entry of its own
	case e.Kind == ledger.EntryMessage && e.Author.Role != channels.RoleParty:
		if !byAgent || e.Approves != 0 {
			p.Person = e.Text
		}
		return false
	}
	return true
}

func handoffAfter(history []agents.Message) agents.Handoff {
	for _, m := range slices.Backward(history) {
		if m.Handoff != nil {
			return *m.Handoff
		}
	}
	return agents.Handoff{State: string(handoff.Agent)}
}
