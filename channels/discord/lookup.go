package discord

import (
	"context"

	"github.com/bwmarrin/discordgo"

	"chatgateway/channels"
)

// eventOf looks up what translating a message takes.
func (r *reader) eventOf(ctx context.Context, m *message) (ev channels.Event, concerns bool, err error) {
	if !m.fromPerson() {
		return ev, false, nil
	}
	in, err := r.roomOf(ctx, m)
	if err == nil && in.GuildID == "" && !in.isDM() {
		return r.rules.unplaced(m, r.me), true, nil
	}
	if err != nil || !r.rules.serves(in.GuildID) {
		return ev, false, err
	}
	r.addRepliedTo(ctx, m)
	if m.Member == nil && len(r.rules.roles) > 0 && (in.isThread() || (!in.isDM() && m.repliedToID() != "")) {
		m.Member, err = r.memberOf(ctx, in.GuildID, m.Author.ID)
		if err != nil {
			return ev, false, err
		}
	}
	r.me.readsAll = r.hasContentIntent.Load()
	ev, concerns = r.rules.translate(m, in, r.me)
	if in.isThread() && ev.Room == nil && !ev.KnownOnly && m.ID != in.ID && !r.cursors.has(in.ID) {
		err = r.addOpening(ctx, &ev, in)
	}
	return ev, concerns, err
}

func (r *reader) roomOf(ctx context.Context, m *message) (room, error) {
	if in, known := r.rooms.Get(m.ChannelID); known {
		return in, nil
	}
	in, err := r.rest.room(ctx, m.ChannelID)
	if isOutOfReach(err) { // deleted since
		return room{ID: m.ChannelID, GuildID: m.GuildID}, nil
	}
	if err == nil {
		r.rooms.Add(in.ID, in)
	}
	return in, err
}

// memberOf returns nil for someone who has left the guild.
func (r *reader) memberOf(ctx context.Context, guild, id snowflake) (*member, error) {
	key := [2]snowflake{guild, id}
	if m, known := r.members.Get(key); known {
		return m, nil
	}
	m, err := r.rest.member(ctx, guild, id)
	if err != nil && !isOutOfReach(err) {
		return nil, err
	}
	r.members.Add(key, m)
	return m, nil
}

// addOpening brings the first message of a thread that is joined midway. A forum
// post holds it itself; another thread's is in the parent channel.
func (r *reader) addOpening(ctx context.Context, ev *channels.Event, thread room) error {
	for _, in := range []snowflake{thread.ID, thread.ParentID} {
		first, err := r.rest.message(ctx, in, thread.ID)
		if err != nil && !isOutOfReach(err) {
			return err
		}
		if err != nil || first.Type == discordgo.MessageTypeThreadStarterMessage {
			continue
		}
		ev.Thread.Opening = everythingIn(&first, r.me)
		if first.fromPerson() {
			ev.Thread.Opener = new(partyOf(first.Author, nil))
		}
		return nil
	}
	return nil
}

// addRepliedTo fetches the message that a reply refers to, where Discord left it out.
// Without it the reply counts all the same.
func (r *reader) addRepliedTo(ctx context.Context, m *message) {
	if m.RepliesTo != nil || m.repliedToID() == "" {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, r.pace.lookUp)
	defer cancel()
	if to, err := r.rest.message(ctx, m.ChannelID, m.repliedToID()); err == nil {
		m.RepliesTo = &to
	}
}
