package intake

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"chatgateway/channels"
	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/stored"
	"chatgateway/sqlstore"
)

// session is a transaction that holds one channel's intake lock.
type session struct {
	*ledger.Tx
	// sql is for intake's own tables.
	sql     *sqlstore.Tx
	shared  bool
	channel string
	policy  *channels.Policy
	hasBans bool
	// mailsForOthers says that the channel mails another's replies.
	mailsForOthers bool
	// lastOldReceipt is the last that was issued before adapters read as they do now.
	lastOldReceipt int64
	channelRow
}

type channelRow struct {
	lastReceipt int64
	counts      counts
}

type counts struct {
	Events        stored.Window `json:"events"`
	Conversations stored.Window `json:"conversations"`
	Ignored       stored.Window `json:"ignored"`
	// Early counts the revisions that came before their message. None waits after EarlyUntil.
	Early      stored.Window `json:"early,omitzero"`
	EarlyUntil stored.Time   `json:"early_until,omitempty"`
	// The open rows of quarantine: all of them, their bytes, and those refused as banned.
	Quarantined       int64 `json:"quarantined"`
	QuarantinedBytes  int64 `json:"quarantined_bytes"`
	QuarantinedBanned int64 `json:"quarantined_banned"`
}

func (g *Gate) underLock(ctx context.Context, channel string, fn func(*session) error) error {
	return g.ledger.Write(ctx, func(tx *ledger.Tx) error {
		s := &session{Tx: tx, sql: tx.SQL(), shared: g.ledger.DB.Shared(), channel: channel, policy: g.ledger.Policy(channel)}
		for _, other := range g.ledger.Policies {
			s.mailsForOthers = s.mailsForOthers || other.EmailVia == channel
		}
		if err := s.open(); err != nil {
			return err
		}
		before := s.channelRow
		if err := fn(s); err != nil || s.channelRow == before {
			return err
		}
		encoded, err := json.Marshal(s.counts)
		if err != nil {
			return err
		}
		_, err = s.sql.Exec(`INSERT INTO channels (channel, last_receipt, counts) VALUES ($1, $2, $3)
			ON CONFLICT (channel) DO UPDATE SET last_receipt = excluded.last_receipt, counts = excluded.counts`,
			channel, s.lastReceipt, string(encoded))
		return err
	})
}

func (s *session) open() error {
	if err := s.LockChannel(s.channel); err != nil {
		return err
	}
	var encoded []byte
	err := s.sql.QueryRow(`SELECT COALESCE(MAX(last_receipt), 0), COALESCE(MAX(last_old_receipt), 0),
		COALESCE(MAX(counts), '{}'),
		EXISTS (SELECT 1 FROM bans WHERE channel = $1)
		FROM channels WHERE channel = $1`, s.channel).Scan(&s.lastReceipt, &s.lastOldReceipt, &encoded, &s.hasBans)
	if err == nil && json.Unmarshal(encoded, &s.counts) != nil {
		s.counts = counts{} // unreadable counts start again rather than shut the channel
	}
	return err
}

// lockConversations takes a batch's row locks in order of id, before any tally is locked.
// It returns the start of the batch that it could look up by the time given.
func (s *session) lockConversations(batch []*ticket, by time.Time) ([]*ticket, error) {
	if !s.shared || len(batch) == 1 {
		return batch, nil
	}
	var ids []stored.ConversationID
	for i, r := range batch {
		if i > 0 && time.Now().After(by) {
			batch = batch[:i]
			break
		}
		if r.fault != nil || r.event.Ignore != "" {
			continue
		}
		c, err := s.Find(s.channel, r.event.Thread.Key, r.event.Refs)
		if err != nil {
			return nil, err
		}
		if c != nil {
			ids = append(ids, c.ID)
		}
	}
	slices.Sort(ids)
	for _, id := range ids {
		if _, err := s.Lock(id); err != nil && !errors.Is(err, stored.ErrNotFound) {
			return nil, err
		}
	}
	return batch, nil
}

// conversation returns the event's conversation, locked, or nil if it has none yet.
func (s *session) conversation(ev *channels.Event) (*ledger.Conversation, error) {
	c, err := s.Find(s.channel, ev.Thread.Key, ev.Refs)
	if err != nil || c == nil {
		return nil, err
	}
	c, err = s.Lock(c.ID)
	if errors.Is(err, stored.ErrNotFound) {
		return nil, nil
	}
	return c, err
}
