// Package previews carries an agent's answer so far to those who watch, on any node.
// A preview is no entry: nothing here writes to the record or waits for a disk.
package previews

import (
	"context"
	"fmt"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"chatgateway/handoff"
	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/lib/cache"
	"chatgateway/sqlstore"
)

const (
	// maxBytes bounds a preview, which stops growing there.
	maxBytes = 32 << 10
	// maxKept bounds the previews that one gateway holds, and life is how long one lasts without a new word.
	maxKept = 2048
	life    = 5 * time.Minute
)

// Topic is woken when a conversation's preview changes. It also ends with any change of [ledger.TopicConversation].
func Topic(id stored.ConversationID) string { return "preview/" + id.String() }

// Stamp says whose words a preview holds: one attempt's, after so many of its messages.
type Stamp struct {
	Conversation stored.ConversationID
	Turn         stored.TurnID
	Epoch        int64
	Said         int
}

// StampOf returns the stamp of what a turn's agent is writing now.
func StampOf(t *ledger.Turn) Stamp { return Stamp{t.ConversationID, t.ID, t.Epoch, len(t.Said)} }

type preview struct {
	Stamp
	text string
}

// Board holds each conversation's latest preview: in memory, or for several nodes in a table that is never synced.
type Board struct {
	db      *sqlstore.DB
	local   *lru.Cache[stored.ConversationID, preview]
	keeping sync.Mutex
	pacer   pacer
}

// NewBoard returns an empty board, which is safe for concurrent use.
func NewBoard(db *sqlstore.DB) *Board {
	return &Board{db: db, local: cache.New[stored.ConversationID, preview](maxKept)}
}

func (b *Board) post(ctx context.Context, p preview) error {
	if !b.db.Shared() {
		b.keep(p)
		b.db.WakeHere(Topic(p.Conversation))
		return nil
	}
	return b.db.Write(ctx, func(tx *sqlstore.Tx) (err error) {
		tx.Wake(Topic(p.Conversation))
		if p.text == "" {
			_, err = tx.Exec(`DELETE FROM previews WHERE conversation_id = $1 AND turn_id = $2 AND epoch = $3`,
				p.Conversation, p.Turn, p.Epoch)
			return err
		}
		_, err = tx.Exec(`INSERT INTO previews (conversation_id, turn_id, epoch, said, text, at)
			VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (conversation_id) DO UPDATE
			SET turn_id = $2, epoch = $3, said = $4, text = $5, at = $6`,
			p.Conversation, p.Turn, p.Epoch, p.Said, p.text, stored.TimeOf(tx.Now()))
		return err
	})
}

// keep holds a preview in memory.
// An attempt's last post may come after the next attempt's first, and then counts for nothing.
func (b *Board) keep(p preview) {
	b.keeping.Lock()
	defer b.keeping.Unlock()
	switch held, _ := b.local.Peek(p.Conversation); {
	case held.Turn == p.Turn && held.Epoch > p.Epoch:
	case p.text != "":
		b.local.Add(p.Conversation, p)
	case held.Turn == p.Turn:
		b.local.Remove(p.Conversation)
	}
}

// Sweep deletes the previews of a node that stopped while they were being written.
func (b *Board) Sweep(ctx context.Context) error {
	if !b.db.Shared() {
		return nil
	}
	return b.db.Write(ctx, func(tx *sqlstore.Tx) error {
		_, err := tx.Exec(`DELETE FROM previews WHERE at < $1`, stored.TimeOf(tx.Now().Add(-life)))
		return err
	})
}

// Read returns a conversation's preview, if the attempt that wrote it may still say it, and the
// fence's decision on it. So a takeover or a failure ends it, whatever the board still holds.
func (b *Board) Read(tx *sqlstore.Tx, c *ledger.Conversation) (string, handoff.Decision, error) {
	if c.LiveTurn() == 0 {
		return "", handoff.Suppress, nil
	}
	p, err := b.latest(tx, c.ID)
	if err != nil || p.Turn != c.LiveTurn() {
		return "", handoff.Suppress, err
	}
	t, err := ledger.ReadTurn(tx, p.Turn)
	if err != nil {
		return "", handoff.Suppress, fmt.Errorf("read the turn of a preview: %w", err)
	}
	decision := c.Handoff.Decide(t.Version, c.Policy.Mode == "approve")
	if !t.Leased(stored.TimeOf(tx.Now())) || StampOf(t) != p.Stamp || decision == handoff.Suppress {
		return "", handoff.Suppress, nil
	}
	return p.text, decision, nil
}

func (b *Board) latest(tx *sqlstore.Tx, id stored.ConversationID) (p preview, err error) {
	if !b.db.Shared() {
		p, _ = b.local.Get(id)
		return p, nil
	}
	err = tx.QueryRow(`SELECT conversation_id, turn_id, epoch, said, text FROM previews WHERE conversation_id = $1`, id).
		Scan(&p.Conversation, &p.Turn, &p.Epoch, &p.Said, &p.text)
	return p, stored.Optional(err)
}
