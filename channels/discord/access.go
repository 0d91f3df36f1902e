package discord

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/bwmarrin/discordgo"
)

// permission is something that the bot must be allowed to do.
type permission struct {
	bit  int64
	name string
}

// neededIn returns what it takes to answer in a kind of room.
func neededIn(kind discordgo.ChannelType) []permission {
	needed := []permission{
		{discordgo.PermissionViewChannel, "View Channel"},
		{discordgo.PermissionReadMessageHistory, "Read Message History"},
	}
	send := permission{discordgo.PermissionSendMessages, "Send Messages"}
	open := permission{discordgo.PermissionCreatePublicThreads, "Create Public Threads"}
	inThreads := permission{discordgo.PermissionSendMessagesInThreads, "Send Messages in Threads"}
	switch in := (room{Type: kind}); {
	case in.isThread(), !in.hasMessages():
		return append(needed, inThreads)
	case kind == discordgo.ChannelTypeGuildVoice, kind == discordgo.ChannelTypeGuildStageVoice:
		return append(needed, send)
	}
	return append(needed, send, open, inThreads)
}

// lacking names what is needed and not granted.
func lacking(needed []permission, granted int64) string {
	var names []string
	for _, p := range needed {
		if granted&(p.bit|discordgo.PermissionAdministrator) == 0 {
			names = append(names, p.name)
		}
	}
	return strings.Join(names, ", ")
}

// access is what Discord says of the bot's standing in one guild.
type access struct {
	state *discordgo.State
	guild *discordgo.Guild
	bot   string
}

func (r *rest) access(ctx context.Context, id, bot snowflake) (access, error) {
	g, err := asBot[*discordgo.Guild](ctx, r, raw(http.MethodGet, discordgo.EndpointGuild(string(id)), nil))
	if err != nil {
		return access{}, err
	}
	channelsOf := raw(http.MethodGet, discordgo.EndpointGuildChannels(string(id)), nil)
	rooms, err := asBot[[]*discordgo.Channel](ctx, r, channelsOf)
	if err != nil {
		return access{}, err
	}
	self, err := r.member(ctx, id, bot)
	if err != nil {
		return access{}, err
	}
	if g == nil || self == nil || slices.Contains(rooms, nil) || slices.Contains(g.Roles, nil) {
		return access{}, fmt.Errorf("Discord's description of the server %s could not be read", id)
	}
	asMember := &discordgo.Member{GuildID: g.ID, User: &discordgo.User{ID: string(bot)}}
	for _, role := range self.Roles {
		asMember.Roles = append(asMember.Roles, string(role))
	}
	g.Channels, g.Members = rooms, []*discordgo.Member{asMember}
	state := discordgo.NewState()
	return access{state, g, string(bot)}, state.GuildAdd(g)
}

// granted returns the bot's permissions in a channel, after its overwrites.
func (a access) granted(channel snowflake) int64 {
	granted, _ := a.state.UserChannelPermissions(a.bot, string(channel)) // none, in one that is not listed
	return granted
}

func (a access) hasRole(id snowflake) bool {
	return slices.ContainsFunc(a.guild.Roles, func(r *discordgo.Role) bool { return r.ID == string(id) })
}

// findings names the channels that the bot can see and cannot work in.
func (a access) findings() (found []string) {
	visible, audits := 0, false
	for _, c := range a.guild.Channels {
		granted := a.granted(snowflake(c.ID))
		if c.Type == discordgo.ChannelTypeGuildCategory || granted&discordgo.PermissionViewChannel == 0 {
			continue
		}
		visible++
		audits = audits || granted&discordgo.PermissionViewAuditLogs != 0
		if names := lacking(neededIn(c.Type), granted); names != "" {
			found = append(found, fmt.Sprintf("in #%s of %s the bot lacks %s", c.Name, a.guild.Name, names))
		}
		if granted&discordgo.PermissionAttachFiles == 0 {
			const remark = "in #%s of %s the bot lacks Attach Files, so files go as links"
			found = append(found, fmt.Sprintf(remark, c.Name, a.guild.Name))
		}
	}
	switch {
	case visible == 0:
		found = append(found, "the bot can see no channel of "+a.guild.Name+"; give its role View Channel")
	case !audits:
		found = append(found, "for a close to end a takeover, give the bot View Audit Log in "+a.guild.Name)
	}
	return found
}
