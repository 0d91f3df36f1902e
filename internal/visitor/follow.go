package visitor

import (
	"context"
	"net/netip"
	"time"

	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/previews"
	"chatgateway/sqlstore"
)

// Follower waits for the news of one visitor. While nothing happens it holds no
// goroutine and no connection to the database.
type Follower struct {
	channel *Channel
	visitor Visitor
	after   int64
	limit   int
	watcher *sqlstore.Watcher
	// watched is the conversation that watcher hears of, if one is known.
	watched  stored.ConversationID
	leave    func()
	previews bool
}

// Follow takes one of the address's streams, until [Follower.Close].
func (c *Channel) Follow(v Visitor, from netip.Addr, after int64, limit int) (*Follower, error) {
	leave, err := c.streams.enter(from)
	if err != nil {
		return nil, err
	}
	watcher := c.core.Ledger.DB.WatchInCrowd(ledger.TopicOpened(c.id, v.ID))
	return &Follower{channel: c, visitor: v, after: after, limit: limit, leave: leave, watcher: watcher}, nil
}

// WithPreviews has updates carry the agent's answer so far, if the channel shows that. Call it before the first look.
func (f *Follower) WithPreviews() { f.previews = f.channel.policy().Previews }

// Close gives the stream back.
func (f *Follower) Close() {
	f.watcher.Close()
	f.leave()
}

// Look returns what has come since the last look, without waiting.
func (f *Follower) Look(ctx context.Context) (Update, error) {
	for {
		u, err := f.channel.read(ctx, f.visitor, f.after, f.limit, f.previews)
		if err != nil {
			return Update{}, err
		}
		if u.conversation == f.watched {
			f.after = u.through
			return u, nil
		}
		if f.watched != 0 { // it was erased, and its successor counts from 1
			f.after = 0
		}
		// Listen first and read again, so that nothing slips between.
		f.watcher.Close()
		f.watched = u.conversation
		topics := []string{ledger.TopicOpened(f.channel.id, f.visitor.ID), ledger.TopicConversation(f.watched)}
		if f.previews {
			topics = append(topics, previews.Topic(f.watched))
		}
		f.watcher = f.channel.core.Ledger.DB.WatchInCrowd(topics...)
	}
}

// Next returns the first update after last that has items, or another status or preview.
// If ctx or the visitor's token ends first, it returns one without items and live is false.
func (f *Follower) Next(ctx context.Context, last Update) (u Update, live bool, err error) {
	if f.visitor.identified() {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, time.Unix(f.visitor.Expires, 0))
		defer cancel()
	}
	for more := last.NextCursor != nil; more || f.watcher.Wait(ctx, sqlstore.Forever); more = false {
		u, err = f.Look(ctx)
		if ctx.Err() != nil {
			break
		}
		if err != nil || len(u.Items) > 0 || u.Status != last.Status || u.Preview != last.Preview {
			return u, err == nil, err
		}
	}
	return Update{Items: []Item{}, Status: last.Status}, false, nil
}
