package discordtest

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/bwmarrin/discordgo"
)

const (
	textChannel   = 0
	dmChannel     = 1
	publicThread  = 11
	forumChannel  = 15
	replyMessage  = 19
	threadStarter = 21
)

// Flags of a message.
const (
	Ephemeral = 64
	Loading   = 128
)

var (
	userMention = regexp.MustCompile(`<@!?(\d+)>`)
	roleMention = regexp.MustCompile(`<@&(\d+)>`)
	anyMention  = regexp.MustCompile(`@everyone|@here|<@[!&]?\d+>`)
)

// User is a member of the guild.
type User struct {
	ID    string   `json:"id"`
	Name  string   `json:"username"`
	Bot   bool     `json:"bot,omitempty"`
	Roles []string `json:"-"`
}

type member struct {
	User  *User    `json:"user,omitempty"`
	Roles []string `json:"roles"`
}

// Bot returns the application's own user.
func Bot() User { return User{ID: BotID, Name: "support-bot", Bot: true, Roles: []string{BotRole}} }

// Room is a channel, a DM, a forum or a thread.
type Room struct {
	ID            string       `json:"id"`
	Type          int          `json:"type"`
	GuildID       string       `json:"guild_id,omitempty"`
	ParentID      string       `json:"parent_id,omitempty"`
	OwnerID       string       `json:"owner_id,omitempty"`
	Name          string       `json:"name,omitempty"`
	LastMessageID string       `json:"last_message_id,omitempty"`
	Thread        *threadState `json:"thread_metadata,omitempty"`

	Overwrites []*discordgo.PermissionOverwrite `json:"permission_overwrites,omitempty"`

	messages []*Message
	closed   bool
	posts    []time.Time
}

type threadState struct {
	Archived   bool      `json:"archived"`
	Locked     bool      `json:"locked"`
	ArchivedAt time.Time `json:"archive_timestamp"`
	Minutes    int       `json:"auto_archive_duration"`
}

// Message is a message as Discord shows it.
type Message struct {
	ID           string          `json:"id"`
	ChannelID    string          `json:"channel_id"`
	GuildID      string          `json:"guild_id,omitempty"`
	Type         int             `json:"type"`
	Flags        int             `json:"flags"`
	Author       User            `json:"author"`
	Member       *member         `json:"member,omitempty"`
	WebhookID    string          `json:"webhook_id,omitempty"`
	Content      string          `json:"content"`
	Mentions     []User          `json:"mentions"`
	MentionRoles []string        `json:"mention_roles"`
	Attachments  []Attachment    `json:"attachments"`
	Nonce        string          `json:"nonce,omitempty"`
	RepliesTo    *Message        `json:"referenced_message,omitempty"`
	Forwards     []Forward       `json:"message_snapshots,omitempty"`
	Components   json.RawMessage `json:"components,omitempty"`
	Poll         json.RawMessage `json:"poll,omitempty"`
	EditedAt     *time.Time      `json:"edited_timestamp"`
	Answers      *answered       `json:"interaction_metadata,omitempty"`

	Embeds    []*discordgo.MessageEmbed   `json:"embeds,omitempty"`
	Stickers  []*discordgo.StickerItem    `json:"sticker_items,omitempty"`
	Reference *discordgo.MessageReference `json:"message_reference,omitempty"`
}

// answered is the interaction that a message answers.
type answered struct {
	User User `json:"user"`
}

// Forward is a forwarded message.
type Forward struct {
	Message Message `json:"message"`
}

// Attachment is a file. Its URL is set whenever its message is shown, and only the one from REST works.
type Attachment struct {
	ID       string `json:"id"`
	Filename string `json:"filename"`
	Size     int    `json:"size"`
	URL      string `json:"url"`

	Description string `json:"description,omitempty"`
}

// Upload stores a file for a message to carry.
func (s *Server) Upload(name string, data []byte) (a Attachment) {
	s.change(func() {
		a = Attachment{ID: s.newID(), Filename: name, Size: len(data)}
		s.files[a.ID] = data
	})
	return a
}

// DM opens a direct conversation with the bot and returns its id.
func (s *Server) DM() (id string) {
	s.change(func() {
		id = s.newID()
		s.rooms[id] = &Room{ID: id, Type: dmChannel}
	})
	return id
}

// Say has a user write in a room.
func (s *Server) Say(room string, by User, text string) Message {
	return s.Write(Message{ChannelID: room, Author: by, Content: text})
}

// Write is Say for any kind of message.
func (s *Server) Write(m Message) Message {
	s.change(func() { m = *s.add(m) })
	return m
}

// Post opens a forum post and returns its id.
func (s *Server) Post(by User, title, text string) (id string) {
	s.change(func() {
		id = s.newID()
		s.addThread(id, Forum, by.ID, title)
		s.add(Message{ID: id, ChannelID: id, Author: by, Content: text})
	})
	return id
}

// OpenThread has a user start a thread from a message.
func (s *Server) OpenThread(from Message, by User, name string) {
	s.change(func() { s.addThread(from.ID, from.ChannelID, by.ID, name) })
}

// Threads returns the ids of all that exist, oldest first.
func (s *Server) Threads() []string {
	return read(s, func() []string {
		return slices.DeleteFunc(slices.Sorted(maps.Keys(s.rooms)), func(id string) bool { return s.rooms[id].Thread == nil })
	})
}

// DeleteThread removes a thread, and leaves the message that it was started from.
func (s *Server) DeleteThread(id string) {
	s.change(func() {
		s.dispatch("THREAD_DELETE", s.rooms[id])
		delete(s.rooms, id)
	})
}

// Archive puts a thread away after it was idle for so long. Discord does that by itself, also before the day is over.
func (s *Server) Archive(thread string, idle time.Duration) {
	s.change(func() { s.archive(thread, idle) })
}

func (s *Server) archive(thread string, idle time.Duration) {
	r := s.rooms[thread]
	r.Thread.Archived, r.Thread.ArchivedAt = true, time.Now().Add(idle)
	s.dispatch("THREAD_UPDATE", r)
}

// CloseThread is Archive by someone's hand, which only the audit log tells apart.
func (s *Server) CloseThread(thread string, by User, idle time.Duration) {
	s.change(func() {
		s.users[by.ID] = by
		s.archive(thread, idle)
		if !s.options.AuditLog || s.counts.Intents&int(discordgo.IntentGuildModeration) == 0 {
			return
		}
		s.dispatch("GUILD_AUDIT_LOG_ENTRY_CREATE", struct {
			discordgo.AuditLogEntry
			GuildID string `json:"guild_id"`
		}{discordgo.AuditLogEntry{
			ID: s.newID(), UserID: by.ID, TargetID: thread, ActionType: new(discordgo.AuditLogActionThreadUpdate),
			Changes: []*discordgo.AuditLogChange{{Key: new(discordgo.AuditLogChangeKeyArchived), OldValue: false,
				NewValue: true}},
		}, Guild})
	})
}

// Lock has a moderator lock a thread, and perhaps close it in the same step.
func (s *Server) Lock(thread string, andClose bool) {
	s.change(func() {
		r := s.rooms[thread]
		r.closed, r.Thread.Locked, r.Thread.Archived = true, true, andClose
		s.dispatch("THREAD_UPDATE", r)
	})
}

// Shut locks a thread, or closes a user's DMs.
func (s *Server) Shut(room string) { s.change(func() { s.rooms[room].closed = true }) }

// Room returns a room's name, and whether it exists.
func (s *Server) Room(id string) (name string, exists bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if r := s.rooms[id]; r != nil {
		return r.Name, true
	}
	return "", false
}

// BotTexts returns what everyone in a room can read from the bot, oldest first.
func (s *Server) BotTexts(room string) (texts []string) {
	for _, m := range s.Shown(room) {
		texts = append(texts, m.Text)
	}
	return texts
}

// AwaitBotTexts waits until the bot has written n messages in a room.
func (s *Server) AwaitBotTexts(room string, n int) []string {
	s.t.Helper()
	s.Await("the bot's messages in "+room, func() bool { return len(s.BotTexts(room)) >= n })
	return s.BotTexts(room)
}

func (s *Server) addThread(id, parent, owner, name string) *Room {
	r := &Room{
		ID: id, Type: publicThread, GuildID: Guild, ParentID: parent, OwnerID: owner, Name: name,
		Thread: &threadState{ArchivedAt: time.Now(), Minutes: 24 * 60},
	}
	s.rooms[id] = r
	s.dispatch("THREAD_CREATE", r)
	if parent != Forum {
		s.add(Message{ChannelID: id, Type: threadStarter, Author: User{ID: owner}})
	}
	return r
}

func (s *Server) add(m Message) *Message {
	r := s.rooms[m.ChannelID]
	if m.ID == "" {
		m.ID = s.newID()
	}
	if m.Author.Name != "" {
		s.users[m.Author.ID] = m.Author
	}
	if m.RepliesTo != nil {
		m.Type, m.Mentions = replyMessage, append(m.Mentions, m.RepliesTo.Author)
		m.Reference = &discordgo.MessageReference{MessageID: m.RepliesTo.ID, ChannelID: r.ID, GuildID: r.GuildID}
	}
	s.addMentions(&m)
	if r.Thread != nil {
		r.Thread.Archived = false
	}
	r.messages, r.LastMessageID = append(r.messages, &m), m.ID
	s.dispatch("MESSAGE_CREATE", s.liveForm(m))
	return &m
}

func (s *Server) addMentions(m *Message) {
	for _, match := range userMention.FindAllStringSubmatch(m.Content, -1) {
		m.Mentions = append(m.Mentions, User{ID: match[1], Name: s.users[match[1]].Name})
	}
	for _, match := range roleMention.FindAllStringSubmatch(m.Content, -1) {
		m.MentionRoles = append(m.MentionRoles, match[1])
	}
}

func (s *Server) liveForm(m Message) Message {
	m = s.shown(m, s.counts.Intents&contentIntent != 0, "expired")
	m.GuildID = s.rooms[m.ChannelID].GuildID
	if m.GuildID != "" {
		m.Member = &member{Roles: m.Author.Roles}
	}
	return m
}

// restForm has no guild, member or nonce, as in Discord's history.
func (s *Server) restForm(m Message) Message {
	m.Nonce = ""
	return s.shown(m, !s.options.NoContentIntent, "fresh")
}

func (s *Server) shown(m Message, withContent bool, signature string) Message {
	forBot := m.Author.ID == BotID || slices.ContainsFunc(m.Mentions, func(u User) bool { return u.ID == BotID })
	if !withContent && !forBot && s.rooms[m.ChannelID].Type != dmChannel {
		m.Content, m.Attachments, m.Forwards = "", nil, nil
		m.Embeds, m.Components, m.Poll = nil, nil, nil
	}
	if m.RepliesTo != nil {
		to := *m.RepliesTo
		to.ChannelID = m.ChannelID
		m.RepliesTo = new(s.shown(to, withContent, signature))
	}
	m.Attachments = slices.Clone(m.Attachments)
	for i, a := range m.Attachments {
		if !strings.Contains(a.URL, "://") {
			m.Attachments[i].URL = s.URL + "/attachments/" + a.ID + "?hm=" + signature
		}
	}
	return m
}
