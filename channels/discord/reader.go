package discord

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"chatgateway/internal/lib/cache"

	"github.com/bwmarrin/discordgo"

	"chatgateway/channels"
)

// markEvery is how often the mark moves, and how far it stays behind: longer
// than a dead connection can pass for a quiet one.
const markEvery = 3 * time.Minute

// reader stores messages, each room's in order, whether they come live or from
// a catch-up. Only its own goroutine touches it.
type reader struct {
	*listener
	cursors *cursors
	me      identity
	rooms   *lru.Cache[snowflake, room]
	// members is filled for a catch-up, whose messages come without roles.
	members *lru.Cache[[2]snowflake, *member]

	// fetched is what the last catch-up of a room read, whose live events may still be on their way.
	fetched *lru.Cache[snowflake, span]

	connected bool
	surveys   map[snowflake]*retries // by guild
	gaps      map[snowflake]*gap     // by room
}

func newReader(l *listener, c *cursors) *reader {
	return &reader{
		listener: l, cursors: c, me: identity{user: l.rules.application, roles: map[snowflake]bool{}},
		rooms: cache.New[snowflake, room](cacheSize), members: cache.New[[2]snowflake, *member](cacheSize),
		fetched: cache.New[snowflake, span](cacheSize),
		surveys: map[snowflake]*retries{}, gaps: map[snowflake]*gap{},
	}
}

func (r *reader) run(ctx context.Context) {
	marks := time.NewTicker(markEvery)
	defer marks.Stop()
	var step <-chan time.Time
	for {
		if step == nil && !r.caughtUp() {
			step = time.After(r.pace.step)
		}
		select {
		case <-ctx.Done():
			return
		case d := <-r.queue:
			if err := r.handle(ctx, d); err != nil {
				r.env.Log.Warn("Discord sent an event that could not be read",
					"channel", r.env.Channel, "type", d.kind, "error", err)
			}
		case <-step:
			step = nil
			r.catchUp(ctx)
		case now := <-marks.C:
			if r.connected && r.caughtUp() && len(r.queue) == 0 {
				_ = r.cursors.advanceMark(ctx, now.Add(-markEvery)) // or else at the next tick
			}
		}
	}
}

// handle fails only if the event cannot be decoded.
func (r *reader) handle(ctx context.Context, d dispatch) error {
	switch d.kind {
	case disconnected, "RESUMED":
		r.connected = d.kind != disconnected
	case "READY":
		return decoded(d, r.begin)
	case "GUILD_CREATE":
		return decoded(d, r.learnGuild)
	case "CHANNEL_CREATE", "CHANNEL_UPDATE", "THREAD_CREATE":
		return decoded(d, func(in room) { r.rooms.Add(in.ID, in) })
	case "THREAD_UPDATE":
		return decoded(d, func(thread room) { r.threadUpdated(ctx, thread) })
	case "THREAD_DELETE":
		return decoded(d, func(thread room) { r.closeThread(ctx, thread.GuildID, closing(thread.ID, "deleted")) })
	case "GUILD_AUDIT_LOG_ENTRY_CREATE":
		return decoded(d, func(e auditEntry) { r.audited(ctx, e) })
	case "MESSAGE_CREATE":
		return decoded(d, func(m message) { r.live(ctx, m) })
	case "MESSAGE_UPDATE":
		return decoded(d, func(m message) { r.updated(ctx, m) })
	case "MESSAGE_DELETE", "MESSAGE_DELETE_BULK":
		return decoded(d, func(gone deletion) { r.deleted(ctx, gone) })
	}
	return nil
}

func decoded[T any](d dispatch, use func(T)) error {
	var value T
	err := json.Unmarshal(d.data, &value)
	if err == nil {
		use(value)
	}
	return err
}

func (r *reader) learnGuild(g guild) {
	if !r.rules.serves(g.ID) {
		return
	}
	r.learnRooms(g.ID, slices.Concat(g.Channels, g.Threads))
	for _, role := range g.Roles {
		if role.Tags.BotID == r.me.user {
			r.me.roles[role.ID] = true
		}
	}
}

func (r *reader) learnRooms(guild snowflake, rooms []room) {
	for _, in := range rooms {
		in.GuildID = guild
		r.rooms.Add(in.ID, in)
	}
}

// live stores a message from the websocket, unless earlier ones may be missing.
func (r *reader) live(ctx context.Context, m message) {
	if read, _ := r.fetched.Get(m.ChannelID); read.contains(m.ID) || m.isEphemeral() {
		return
	}
	if !r.place(&m) {
		return
	}
	if r.isBehind(&m) {
		r.openGap(m.ChannelID, awaited).enqueue(m)
	} else if err := r.store(ctx, &m); err != nil {
		g := r.openGap(m.ChannelID, awaited)
		g.start, g.after = m.ID.previous(), m.ID.previous()
		g.enqueue(m)
		r.retryLater(ctx, &g.retries, err)
	}
}

// place fills in the guild of a message from the websocket, and reports whether the bot answers there.
func (r *reader) place(m *message) bool {
	in, known := r.rooms.Get(m.ChannelID)
	if !known && m.announcesDM() {
		r.rooms.Add(m.ChannelID, room{ID: m.ChannelID, Type: discordgo.ChannelTypeDM})
	}
	m.GuildID = cmp.Or(m.GuildID, in.GuildID)
	return r.rules.serves(m.GuildID)
}

// isBehind reports whether earlier messages of m's room may be missing.
func (r *reader) isBehind(m *message) bool {
	return r.gaps[m.ChannelID] != nil || r.surveys[m.GuildID] != nil
}

// admit fails only if the event must be offered again.
func (r *reader) admit(ctx context.Context, ev channels.Event) (channels.Receipt, error) {
	receipt, err := r.host.Admit(ctx, ev)
	if _, refused := errors.AsType[*channels.Refusal](err); err != nil && !refused {
		return receipt, fmt.Errorf("a message could not be stored: %w", err)
	}
	return receipt, nil
}

// store deals with one message. After an error it must be offered again.
func (r *reader) store(ctx context.Context, m *message) error {
	ev, concerns, err := r.eventOf(ctx, m)
	if err != nil {
		return err
	}
	key := snowflake(ev.Thread.Key)
	// Only the core knows whether such a thread is ours, and it gets no cursor until then.
	doubtful := ev.KnownOnly && !r.cursors.has(key)
	if !concerns || (doubtful && r.unknown.has(key)) {
		r.cursors.pass(ctx, m.ChannelID, m.ID, cursorLag)
		return nil
	}
	if key == m.ID && key != m.ChannelID && !r.cursors.has(key) {
		// The thread to come has been read up to its start.
		if err := r.cursors.save(ctx, key, m.ID.previous()); err != nil {
			return fmt.Errorf("a cursor could not be stored: %w", err)
		}
	}
	if !doubtful {
		ev.Cursor = r.cursors.next(m.ChannelID, m.ID)
	}
	switch receipt, err := r.admitMessage(ctx, ev, m); {
	case err != nil:
		return err
	case !doubtful:
		r.cursors.moved(ctx, m.ChannelID, m.ID)
	case receipt.ConversationID == "":
		if receipt.Status == channels.Ignored {
			r.unknown.add(key)
		}
	default:
		_ = r.cursors.save(ctx, m.ChannelID, m.ID) // or else the mark covers it
	}
	return nil
}
