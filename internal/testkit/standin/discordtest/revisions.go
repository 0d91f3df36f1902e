package discordtest

import (
	"slices"
	"time"

	"github.com/bwmarrin/discordgo"
)

// Edit has a message's author change its text.
func (s *Server) Edit(m Message, text string) {
	s.Update(m, func(m *Message) {
		m.Content, m.EditedAt, m.Mentions, m.MentionRoles = text, new(time.Now()), nil, nil
		s.addMentions(m)
	})
}

// Unfurl adds a link's preview to a message, which Discord announces as it does an edit.
func (s *Server) Unfurl(m Message) {
	s.Update(m, func(m *Message) { m.Embeds = append(m.Embeds, &discordgo.MessageEmbed{Title: "A preview"}) })
}

// Update changes a message in any way, and announces that.
func (s *Server) Update(m Message, how func(*Message)) {
	s.change(func() {
		for _, stored := range s.rooms[m.ChannelID].messages {
			if stored.ID == m.ID {
				how(stored)
				s.dispatch("MESSAGE_UPDATE", s.liveForm(*stored))
			}
		}
	})
}

// Delete removes messages of one room. Several go in bulk.
func (s *Server) Delete(messages ...Message) {
	s.change(func() {
		room := s.rooms[messages[0].ChannelID]
		var ids []string
		for _, m := range messages {
			ids = append(ids, m.ID)
		}
		room.messages = slices.DeleteFunc(room.messages, func(m *Message) bool { return slices.Contains(ids, m.ID) })
		if len(ids) > 1 {
			bulk := discordgo.MessageDeleteBulk{Messages: ids, ChannelID: room.ID, GuildID: room.GuildID}
			s.dispatch("MESSAGE_DELETE_BULK", bulk)
			return
		}
		gone := map[string]string{"id": ids[0], "channel_id": room.ID}
		if room.GuildID != "" {
			gone["guild_id"] = room.GuildID
		}
		s.dispatch("MESSAGE_DELETE", gone)
	})
}
