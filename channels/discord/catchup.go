package discord

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"chatgateway/internal/lib/cache"

	"chatgateway/channels"
)

const (
	// maxGapPages bounds the catch-up of one room.
	maxGapPages = 50
	// maxWaiting bounds the live messages that wait behind a gap. History has the rest.
	maxWaiting = 100
)

// retries is the state of a piece of catching up, which is tried until it is done.
type retries struct {
	failures int
	due      time.Time
}

// urgency orders gaps, least first.
type urgency int

const (
	// changedChannel comes first: a mention there may be what makes a thread ours.
	changedChannel urgency = iota
	awaited
	changedThread
	unchecked
)

// gap is a stretch of a room that may hold messages which were not stored.
type gap struct {
	retries
	urgency urgency
	// start is where the gap began, and after how far it has been filled.
	start, after snowflake
	pages        int
	// waiting are live messages that came before the earlier ones were read. They are kept,
	// since the bot may lack the permission to read them again.
	waiting []message
	// revisions, and then closing, are stored after the messages.
	revisions []revision
	closing   *channels.Event
}

// span is a run of ids, without its lower bound.
type span struct{ after, last snowflake }

func (s span) contains(id snowflake) bool { return id.after(s.after) && !id.after(s.last) }

// enqueue keeps a live message. One from a person reopens the thread, so that a close from before it is void.
func (g *gap) enqueue(m message) {
	if m.fromPerson() {
		g.closing = nil
	}
	if len(g.waiting) < maxWaiting {
		g.waiting = append(g.waiting, m)
	}
}

// begin starts the catch-up that every new session needs.
func (r *reader) begin(session ready) {
	r.connected, r.me.user = true, cmp.Or(session.User.ID, r.me.user)
	r.members = cache.New[[2]snowflake, *member](cacheSize)
	for _, g := range session.Guilds {
		if r.rules.serves(g.ID) {
			r.surveys[g.ID] = &retries{}
		}
	}
	for id := range r.cursors.at {
		r.openGap(id, unchecked)
	}
}

func (r *reader) openGap(room snowflake, u urgency) *gap {
	g := r.gaps[room]
	if g == nil {
		start := r.cursors.start(room, time.Now())
		g = &gap{urgency: u, start: start, after: start}
		r.gaps[room] = g
	}
	g.urgency = min(g.urgency, u)
	return g
}

func (r *reader) caughtUp() bool { return len(r.surveys) == 0 && len(r.gaps) == 0 }

// catchUp takes one step, so that live messages never wait long.
func (r *reader) catchUp(ctx context.Context) {
	now := time.Now()
	defer func() {
		if r.caughtUp() {
			r.status.say(aboutReading, "")
		}
	}()
	for id, c := range r.surveys {
		if c.due.After(now) {
			continue
		}
		if err := r.survey(ctx, id); err != nil {
			r.retryLater(ctx, c, err)
		} else {
			delete(r.surveys, id)
		}
		return
	}
	if id, g := r.nextGap(now); g != nil {
		if err := r.fill(ctx, id, g); err != nil {
			r.retryLater(ctx, &g.retries, err)
		}
	}
}

func (r *reader) retryLater(ctx context.Context, c *retries, err error) {
	c.failures++
	c.due = time.Now().Add(r.pace.retry(c.failures, err))
	if ctx.Err() == nil {
		r.status.remark(aboutReading, "catching up", err)
	}
}

// nextGap returns the most urgent gap that is due, and of equals the most recently active.
func (r *reader) nextGap(now time.Time) (room snowflake, next *gap) {
	for id, g := range r.gaps {
		if !g.due.After(now) && (next == nil || g.goesBefore(next)) {
			room, next = id, g
		}
	}
	return room, next
}

func (g *gap) goesBefore(other *gap) bool {
	return cmp.Or(cmp.Compare(g.urgency, other.urgency), other.after.compare(g.after)) < 0
}

// survey finds out, in two calls, which of a guild's rooms have news. That
// includes rooms and posts that the gateway has never seen.
func (r *reader) survey(ctx context.Context, id snowflake) error {
	rooms, err := r.rest.guildRooms(ctx, id)
	if err != nil && !isOutOfReach(err) {
		return err
	}
	active, err := r.rest.activeThreads(ctx, id)
	if err != nil && !isOutOfReach(err) {
		return err
	}
	rooms = append(rooms, active...)
	r.learnRooms(id, rooms)
	for _, in := range rooms {
		g, start := r.gaps[in.ID], r.cursors.start(in.ID, time.Now())
		switch news := in.LastMessageID.after(start); {
		case !in.hasMessages():
		case news && in.isThread():
			r.openGap(in.ID, changedThread)
		case news:
			r.openGap(in.ID, changedChannel)
		case g != nil && g.urgency == unchecked && in.LastMessageID != "":
			delete(r.gaps, in.ID)
		}
	}
	return nil
}

// fill stores one page of a gap, and closes the gap if that was the last.
func (r *reader) fill(ctx context.Context, id snowflake, g *gap) error {
	page, err := r.rest.messages(ctx, id, "", g.after)
	gone := isOutOfReach(err)
	if err != nil && !gone {
		return err
	}
	last := len(page) < pageSize
	if !last && g.pages+1 >= maxGapPages {
		last = true
		words := fmt.Sprintf("more than %d messages were missed in the Discord channel %s, "+
			"and the later ones were not read", maxGapPages*pageSize, id)
		r.env.Log.Warn(words, "channel", r.env.Channel)
		r.status.say(aboutSkipped, words)
	}
	for _, m := range merge(g.waiting, page, last) {
		m.ChannelID = id
		if err := r.store(ctx, &m); err != nil {
			return err
		}
		g.after = later(g.after, m.ID)
		g.waiting = slices.DeleteFunc(g.waiting, func(h message) bool { return h.ID == m.ID })
		if len(page) > 0 {
			r.fetched.Add(id, span{g.start, g.after})
		}
	}
	r.cursors.pass(ctx, id, g.after, 0)
	g.pages++
	g.failures = 0
	if !last {
		return nil
	}
	for ; len(g.revisions) > 0; g.revisions = g.revisions[1:] {
		if err := r.storeRevision(ctx, g.revisions[0]); err != nil {
			return err
		}
	}
	if g.closing != nil {
		if _, err := r.admit(ctx, *g.closing); err != nil {
			return err
		}
	}
	if gone {
		r.cursors.drop(ctx, id)
	}
	delete(r.gaps, id)
	return nil
}

// merge returns a page, oldest first, with the waiting messages that belong in it.
// The live copy of a message wins, since it has its author's roles.
func merge(waiting, page []message, last bool) []message {
	var end snowflake
	for _, m := range page {
		end = later(end, m.ID)
	}
	all := slices.DeleteFunc(slices.Concat(waiting, page), func(m message) bool { return !last && m.ID.after(end) })
	slices.SortStableFunc(all, func(a, b message) int { return a.ID.compare(b.ID) })
	return slices.CompactFunc(all, func(a, b message) bool { return a.ID == b.ID })
}
