package discordtest

import (
	"net/http"
	"slices"

	"github.com/bwmarrin/discordgo"
)

// Deny takes permissions from the bot's role in one channel.
func (s *Server) Deny(room string, permissions int64) {
	s.change(func() {
		overwrite := &discordgo.PermissionOverwrite{ID: BotRole, Type: discordgo.PermissionOverwriteTypeRole,
			Deny: permissions}
		s.rooms[room].Overwrites = append(s.rooms[room].Overwrites, overwrite)
	})
}

// denies reports whether a room, or the channel of a thread, takes a permission from the bot.
func (s *Server) denies(room *Room, permission int64) bool {
	if parent := s.rooms[room.ParentID]; parent != nil {
		room = parent
	}
	denying := func(o *discordgo.PermissionOverwrite) bool { return o.Deny&permission != 0 }
	return slices.ContainsFunc(room.Overwrites, denying)
}

// botPermissions are those of the bot's role.
func (o Options) botPermissions() int64 {
	var granted int64 = discordgo.PermissionViewChannel | discordgo.PermissionSendMessages |
		discordgo.PermissionSendMessagesInThreads | discordgo.PermissionAttachFiles
	if !o.NoHistory {
		granted |= discordgo.PermissionReadMessageHistory
	}
	if !o.NoThreads {
		granted |= discordgo.PermissionCreatePublicThreads
	}
	if o.AuditLog {
		granted |= discordgo.PermissionViewAuditLogs
	}
	return granted
}

func (s *Server) describeGuild(*http.Request) answer {
	return ok(discordgo.Guild{ID: Guild, Name: "Acme", Roles: []*discordgo.Role{
		{ID: Guild, Name: "@everyone"},
		{ID: StaffRole, Name: "staff"},
		{ID: BotRole, Name: "support-bot", Permissions: s.options.botPermissions()},
	}})
}
