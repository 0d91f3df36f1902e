package intake

import (
	"context"
	"encoding/json"
	"errors"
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
	rules   *ledger.Rules
	hasBans bool
	// carries says that the channel carries links of other channels' conversations.
	carries bool
	// waited is how long others kept it from the lock.
	waited time.Duration
	// lastOldReceipt is the last that was issued before adapters read as they do now.
	lastOldReceipt int64
	// opened says that a conversation began without an event. Lists find their channels by this row.
	opened bool
	channelRow
	// receipts has what has been read under each key, and partyCounts of each party.
	receipts    map[string]receipt
	partyCounts map[string]stored.Window
	// countedParties are those whose count has risen.
	countedParties map[string]bool
	// notQuarantined has the keys that are known to have no open row in quarantine.
	notQuarantined map[string]bool
	// refused are those of which operators have yet to be told.
	refused []*channels.Refusal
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
	return g.inSession(ctx, channel, func(s *session) error { return s.sql.Together(s.lock, s.readChannel) }, fn)
}

// inSession runs open, which must lock and read the channel, and then fn.
func (g *Gate) inSession(ctx context.Context, channel string, open, fn func(*session) error) error {
	return g.ledger.Write(ctx, func(tx *ledger.Tx) error {
		s := &session{Tx: tx, sql: tx.SQL(), shared: g.ledger.DB.Shared(), channel: channel, policy: g.ledger.Policy(channel)}
		s.receipts, s.partyCounts = map[string]receipt{}, map[string]stored.Window{}
		s.countedParties = map[string]bool{}
		s.rules, s.carries = &g.ledger.Rules, g.ledger.Carries(channel)
		if err := open(s); err != nil {
			return err
		}
		before := s.channelRow
		if err := fn(s); err != nil {
			return err
		}
		if err := s.tellOfRefusals(); err != nil || (s.channelRow == before && !s.opened) {
			return err
		}
		if err := s.saveParties(); err != nil {
			return err
		}
		encoded, err := json.Marshal(s.counts)
		if err != nil {
			return err
		}
		return s.sql.Queue(`INSERT INTO channels (channel, last_receipt, counts) VALUES ($1, $2, $3)
			ON CONFLICT (channel) DO UPDATE SET last_receipt = excluded.last_receipt, counts = excluded.counts`,
			channel, s.lastReceipt, string(encoded))
	})
}

func (s *session) lock() (err error) {
	s.waited, err = s.LockChannel(s.channel)
	return err
}

func (s *session) readChannel() error {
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
