package intake

import (
	"context"
	"errors"
	"fmt"
	"math"

	"chatgateway/handoff"
	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/alerts"
	"chatgateway/internal/ledger/stored"
	"chatgateway/sqlstore"
)

// sweepBatch keeps a sweep from holding a channel's events up.
const sweepBatch = 200

// The refusals of [Gate.Forget] and [Gate.ForgetSeen].
var (
	ErrNoConversation = stored.ErrNotFound
	ErrNewMessages    = ledger.ErrNewMessages
)

// Sweep removes what has outlived its use: receipts that no conversation keeps,
// counts of past days, quarantined events past their age, and conversations
// past their channel's retention. Call it now and then.
func (g *Gate) Sweep(ctx context.Context) error {
	if err := g.ledger.EraseForgotten(ctx); err != nil { // a crash may have cut that short
		return err
	}
	for channel := range g.lanes {
		if err := g.expire(ctx, channel); err != nil {
			return err
		}
		for _, step := range []func(*session) (int, error){
			(*session).sweepReceipts, (*session).sweepParties, (*session).sweepEarly,
			(*session).sweepQuarantine, (*session).sweepClosed,
		} {
			for removed := sweepBatch; removed == sweepBatch; {
				err := g.underLock(ctx, channel, func(s *session) (err error) {
					removed, err = step(s)
					return err
				})
				if err != nil {
					return err
				}
			}
		}
	}
	return g.ledger.EraseForgotten(ctx)
}

func (s *session) sweepReceipts() (int, error) {
	type expired struct {
		number int64
		keys   []byte
	}
	found, err := sqlstore.Query(s.sql, func(row sqlstore.Row) (e expired, err error) {
		err = row.Scan(&e.number, &e.keys)
		return e, err
	}, `SELECT number, keys FROM receipts
		WHERE channel = $1 AND expires_at > 0 AND expires_at <= $2 ORDER BY expires_at LIMIT $3`,
		s.channel, s.Now(), sweepBatch)
	for _, e := range found {
		if err := s.dropReceipt(e.number, e.keys); err != nil {
			return 0, err
		}
	}
	return len(found), err
}

func (s *session) sweepParties() (int, error) {
	n, err := s.sql.Exec(`DELETE FROM parties WHERE channel = $1 AND party_id IN
		(SELECT party_id FROM parties WHERE channel = $1 AND since <= $2 LIMIT $3)`, s.channel, s.Now().Add(-day), sweepBatch)
	return int(n), err
}

func (s *session) sweepQuarantine() (int, error) {
	cutoff := s.Now().Add(-s.policy.Quarantine.MaxAge)
	old, err := s.refusals(`channel = $1 AND at <= $2 LIMIT $3`, s.channel, cutoff, sweepBatch)
	if err != nil {
		return 0, err
	}
	unread := func() int64 { return s.counts.Quarantined - s.counts.QuarantinedBanned }
	before := unread()
	if err := s.dropRefusals(old); err != nil || unread() == before {
		return len(old), err
	}
	const body = "%d were neither released nor discarded within the channel's quarantine max_age."
	return len(old), s.Alerts().Raise(s.channel, alerts.Alert{
		Kind: alerts.Quarantine, Severity: alerts.Urgent, Fold: "expired",
		Subject: "Quarantined events expired on " + s.channel, Body: fmt.Sprintf(body, before-unread()),
	})
}

// sweepClosed bounds the record of refusals that were dealt with as the open ones are bounded.
func (s *session) sweepClosed() (int, error) {
	old, err := s.refusals(`channel = $1 AND state <> 'open' ORDER BY at DESC LIMIT $2 OFFSET $3`,
		s.channel, sweepBatch, s.policy.Quarantine.MaxEvents)
	if err != nil {
		return 0, err
	}
	return len(old), s.dropRefusals(old)
}

func (s *session) dropRefusals(rows []refusalRow) error {
	for _, q := range rows {
		if q.state == stateOpen {
			s.count(q, -1)
		}
		if err := s.DropBlob(q.blob); err != nil {
			return err
		}
		if err := s.sql.Queue(`DELETE FROM quarantine WHERE id = $1`, q.id); err != nil {
			return err
		}
	}
	return nil
}

// Forget deletes a conversation and all it holds, in quarantine too. Its events
// stay duplicates for at least seven days from their arrival, and its bans stay.
// It fails with [ErrNoConversation] unless the conversation is the channel's.
func (g *Gate) Forget(ctx context.Context, channel, conversationID string) error {
	return g.ForgetSeen(ctx, channel, conversationID, math.MaxInt64)
}

// ForgetSeen is [Gate.Forget], but fails with [ErrNewMessages] if the transcript goes on after the entry at seq.
func (g *Gate) ForgetSeen(ctx context.Context, channel, conversationID string, seq int64) error {
	err := g.underLock(ctx, channel, func(s *session) error {
		c, err := s.Lock(stored.ParseID[stored.ConversationID](conversationID))
		if err != nil {
			return err
		}
		if c.Channel != channel {
			return ErrNoConversation
		}
		if c.HeadSeq > seq {
			return ErrNewMessages
		}
		return s.forget(c)
	})
	if err == nil {
		// It is forgotten, whatever happens now. The next sweep finishes what this leaves, or reports why not.
		_ = g.ledger.EraseForgotten(context.WithoutCancel(ctx))
	}
	return err
}

func (s *session) forget(c *ledger.Conversation) error {
	refused, err := s.refusals(`channel = $1 AND conversation_key = $2`, s.channel, c.Key)
	if err == nil {
		err = s.dropRefusals(refused)
	}
	if err != nil {
		return err
	}
	return c.Forget()
}

// expire forgets conversations that have been quiet for the channel's
// retention, unless a person holds them or they have open work, in quarantine too.
func (g *Gate) expire(ctx context.Context, channel string) error {
	retention := g.ledger.Policy(channel).Retention
	if retention == 0 {
		return nil
	}
	for _, queue := range []string{string(handoff.Agent), ledger.QueueClosed} {
		var at stored.Time
		var id stored.ConversationID
		for {
			after, afterID := at, id
			err := g.underLock(ctx, channel, func(s *session) error {
				err := s.sql.QueryRow(`SELECT activity_at, id FROM conversations WHERE channel = $1 AND queue = $2
					AND (activity_at, id) > ($3, $4) AND activity_at <= $5 ORDER BY activity_at, id LIMIT 1`,
					channel, queue, after, afterID, s.Now().Add(-retention)).Scan(&at, &id)
				if err != nil {
					return stored.Found(err)
				}
				c, err := s.Lock(id)
				if err != nil || c.ActivityAt != at {
					return err
				}
				if open, err := c.HasOpenWork(); err != nil || open {
					return err
				}
				refused, err := s.refusals(`channel = $1 AND conversation_key = $2
					AND state = 'open' AND code <> 'banned' LIMIT 1`, channel, c.Key)
				if err != nil || len(refused) > 0 {
					return err
				}
				return s.forget(c)
			})
			if errors.Is(err, stored.ErrNotFound) {
				break
			} else if err != nil {
				return err
			}
		}
	}
	return nil
}
