package discord

import (
	"cmp"
	"slices"

	"chatgateway/channels"
)

// rules say who is heard where. Their methods have no effects.
type rules struct {
	application snowflake
	guilds      []snowflake
	watch       []snowflake
	roles       []snowflake
	bridged     []snowflake
	dms         bool
	operators   channels.Staff
}

func newRules(s Settings, operators channels.Staff) rules {
	return rules{
		application: snowflake(s.ApplicationID), dms: orYes(s.DMs), operators: operators,
		guilds: snowflakes(s.Guilds), watch: snowflakes(s.Watch), roles: snowflakes(s.OperatorRoles),
	}
}

func snowflakes(ids []string) (converted []snowflake) {
	for _, id := range ids {
		converted = append(converted, snowflake(id))
	}
	return converted
}

// serves reports whether the bot answers in a guild, or with no guild, in DMs.
func (r rules) serves(guild snowflake) bool {
	if guild == "" {
		return r.dms
	}
	return len(r.guilds) == 0 || slices.Contains(r.guilds, guild)
}

func (r rules) watches(in room) bool {
	return slices.Contains(r.watch, in.ID) || (in.isThread() && slices.Contains(r.watch, in.ParentID))
}

// operator returns nil unless the user is one, by account or by role.
func (r rules) operator(u user, m *member) *channels.Operator {
	if known, ok := r.operators.Find(string(u.ID)); ok {
		return &known
	}
	if m != nil && overlap(m.Roles, r.roles) && !r.operators.ReadOnly(string(u.ID)) {
		return &channels.Operator{ID: "discord:" + string(u.ID), Name: partyOf(u, m).Name}
	}
	return nil
}

func overlap(a, b []snowflake) bool {
	return slices.ContainsFunc(a, func(id snowflake) bool { return slices.Contains(b, id) })
}

func partyOf(u user, m *member) channels.Party {
	p := channels.Party{ID: string(u.ID), Name: u.name(), Kind: "user", Verified: true}
	if m != nil {
		p.Name = cmp.Or(m.Nick, p.Name)
	}
	return p
}

// threadFacts is a conversation's metadata.
type threadFacts struct {
	GuildID   snowflake `json:"guild_id,omitempty"`
	ChannelID snowflake `json:"channel_id"`
	ThreadID  snowflake `json:"thread_id,omitempty"`
}

// threadOf describes the conversation that a DM or a thread is.
func threadOf(in room, self snowflake) channels.Thread {
	t := channels.Thread{Key: string(in.ID), Metadata: encode(threadFacts{GuildID: in.GuildID, ChannelID: in.ID})}
	if !in.isDM() {
		t.URL = "https://discord.com/channels/" + string(in.GuildID+"/"+in.ID)
	}
	if in.isThread() {
		t.Title, t.Metadata = in.Name, encode(threadFacts{in.GuildID, in.ParentID, in.ID})
		if in.OwnerID != "" && in.OwnerID != self {
			t.Opener = new(partyOf(user{ID: in.OwnerID}, nil))
		}
	}
	return t
}

// dropOwnOpener leaves the opener out if that is the author, whose name is known.
func dropOwnOpener(ev *channels.Event) {
	if opener := ev.Thread.Opener; opener != nil && opener.ID == ev.Party.ID {
		ev.Thread.Opener = nil
	}
}
