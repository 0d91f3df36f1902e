package ledger

import (
	"errors"
	"slices"
	"strings"

	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/ledger/work"
)

// Why something that was done in a room finds no conversation.
var (
	ErrNoThread = errors.New("it is in none of the gateway's threads")
	ErrUnlinked = errors.New("this thread's conversation has been erased, or is no longer bridged to this room")
)

// ThreadRef is the ref of a conversation's thread on the channel that carries it.
func ThreadRef(room, thread string) string { return "room/" + room + "/" + thread }

// BridgeAt returns the bridge that has a channel's room, or nil.
func (r Rules) BridgeAt(via, room string) *Bridge {
	if i := slices.IndexFunc(r.Bridges, func(b *Bridge) bool { return b.Via == via && b.Room == room }); i >= 0 {
		return r.Bridges[i]
	}
	return nil
}

// MirrorIn locks the conversation that has a thread, or fails with [ErrNoThread] or [ErrUnlinked].
func (tx *Tx) MirrorIn(b *Bridge, thread string) (Mirror, error) {
	var id stored.ConversationID
	row := tx.sql.QueryRow(`SELECT conversation_id FROM refs WHERE key = $1`, stored.Key(b.Via, ThreadRef(b.Room, thread)))
	err := stored.Found(row.Scan(&id))
	if errors.Is(err, stored.ErrNotFound) {
		return Mirror{}, ErrNoThread
	} else if err != nil {
		return Mirror{}, err
	}
	c, err := tx.Lock(id)
	if errors.Is(err, stored.ErrNotFound) || (err == nil && !slices.Contains(b.Channels, c.Channel)) {
		return Mirror{}, ErrUnlinked
	} else if err != nil {
		return Mirror{}, err
	}
	m := Mirror{c, b}
	if m.thread() == nil { // a repair has lost it
		put(&m.work.Threads, m.room(), &work.Thread{ID: thread, Briefed: true, Copied: c.HeadSeq})
	}
	return m, nil
}

// RoomPress is a button that was pressed in a thread, with what its message showed.
type RoomPress struct {
	Button work.Button
	work.Batch
}

// PressedIn locks the conversation of a button that went out on a bridge, or fails with [ErrUnlinked].
func (tx *Tx) PressedIn(b *Bridge, token string) (Mirror, RoomPress, error) {
	d, index, err := tx.offerer(BridgeTarget(b.ID), token)
	if err != nil {
		return Mirror{}, RoomPress{}, err
	}
	if d == nil || d.Batch == nil || index < 0 || index >= len(d.Batch.Buttons) {
		return Mirror{}, RoomPress{}, ErrUnlinked
	}
	m, linked := d.mirror()
	if !linked {
		return Mirror{}, RoomPress{}, ErrUnlinked
	}
	return m, RoomPress{d.Batch.Buttons[index], *d.Batch}, nil
}

// unlinkThreads leaves each thread's ref behind, leading nowhere, so that whoever writes there can be told.
func (c *Conversation) unlinkThreads() error {
	for where, t := range c.work.Threads {
		via, room, _ := strings.Cut(where, "/")
		err := c.tx.sql.Queue(`UPDATE refs SET conversation_id = 0 WHERE key = $1`, stored.Key(via, ThreadRef(room, t.ID)))
		if err != nil {
			return err
		}
	}
	return nil
}
