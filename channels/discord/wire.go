package discord

import (
	"cmp"
	"encoding/json"
	"errors"
	"time"

	"github.com/bwmarrin/discordgo"

	"chatgateway/channels"
)

// What Discord sends is decoded into these types rather than discordgo's, which
// lack nonces and forwards, and lose a whole message over one unknown component.

type user struct {
	ID         snowflake `json:"id"`
	Username   string    `json:"username"`
	GlobalName string    `json:"global_name"`
	Bot        bool      `json:"bot"`
	System     bool      `json:"system"`
	// Member is set on a mentioned user.
	Member *member `json:"member"`
}

func (u user) name() string { return cmp.Or(u.GlobalName, u.Username) }

type member struct {
	User  user        `json:"user"`
	Nick  string      `json:"nick"`
	Roles []snowflake `json:"roles"`
}

type attachment struct {
	ID          snowflake `json:"id"`
	Filename    string    `json:"filename"`
	ContentType string    `json:"content_type"`
	Size        int64     `json:"size"`
	URL         string    `json:"url"`
	Description string    `json:"description"`
}

// source is where a replied-to or forwarded message is.
type source struct {
	GuildID   snowflake `json:"guild_id"`
	ChannelID snowflake `json:"channel_id"`
	MessageID snowflake `json:"message_id"`
}

func (s source) url() string {
	if s.ChannelID == "" || s.MessageID == "" {
		return ""
	}
	return "https://discord.com/channels/" + string(cmp.Or(s.GuildID, "@me")+"/"+s.ChannelID+"/"+s.MessageID)
}

// lastKnownType is the highest type of message that Discord documents.
const lastKnownType discordgo.MessageType = 46

type message struct {
	ID           snowflake              `json:"id"`
	ChannelID    snowflake              `json:"channel_id"`
	GuildID      snowflake              `json:"guild_id"`
	ChannelType  *discordgo.ChannelType `json:"channel_type"`
	Type         discordgo.MessageType  `json:"type"`
	Flags        discordgo.MessageFlags `json:"flags"`
	Author       user                   `json:"author"`
	Member       *member                `json:"member"`
	WebhookID    snowflake              `json:"webhook_id"`
	Content      string                 `json:"content"`
	Mentions     []user                 `json:"mentions"`
	MentionRoles []snowflake            `json:"mention_roles"`
	Attachments  []attachment           `json:"attachments"`
	// EditedAt stays zero through link previews and pins.
	EditedAt time.Time `json:"edited_timestamp"`
	// Nonce is a string or a number.
	Nonce    json.RawMessage `json:"nonce"`
	Stickers []struct {
		Name string `json:"name"`
	} `json:"sticker_items"`
	RepliesTo *message `json:"referenced_message"`
	Forwards  []struct {
		Message message `json:"message"`
	} `json:"message_snapshots"`
	Source source `json:"message_reference"`
	// These are read loosely, since their kinds keep growing.
	Embeds     json.RawMessage `json:"embeds"`
	Components json.RawMessage `json:"components"`
	Poll       json.RawMessage `json:"poll"`

	// malformed says that a field was not of its documented type, and is missing here.
	malformed bool
}

// UnmarshalJSON keeps what it can, so that one odd field loses neither a message nor its page of history.
func (m *message) UnmarshalJSON(data []byte) error {
	type fields message
	err := json.Unmarshal(data, (*fields)(m))
	_, m.malformed = errors.AsType[*json.UnmarshalTypeError](err)
	if m.malformed {
		return nil
	}
	return err
}

// fromPerson is false for bots, webhooks and Discord's notices. A type that is
// newer than the gateway counts as a person's if it brings words or files.
func (m *message) fromPerson() bool {
	written := m.Type == discordgo.MessageTypeDefault || m.Type == discordgo.MessageTypeReply ||
		(m.Type > lastKnownType && (m.Content != "" || len(m.Attachments) > 0))
	return written && m.Author.ID != "" && !m.Author.Bot && !m.Author.System && m.WebhookID == ""
}

// isEphemeral marks the echo of a response that only its invoker sees. It names no guild, wherever it is shown.
func (m *message) isEphemeral() bool { return m.Flags&discordgo.MessageFlagsEphemeral != 0 }

// announcesDM reports whether Discord says of a live message that it is in a DM: by the
// channel's type, or else by leaving the guild out of a person's message.
func (m *message) announcesDM() bool {
	if m.ChannelType != nil {
		return room{Type: *m.ChannelType}.isDM()
	}
	return m.GuildID == "" && m.Member == nil && m.fromPerson()
}

// repliedToID is known even where Discord does not give that message.
func (m *message) repliedToID() snowflake {
	switch {
	case m.RepliesTo != nil:
		return m.RepliesTo.ID
	case m.Type == discordgo.MessageTypeReply:
		return m.Source.MessageID
	}
	return ""
}

// files returns the message's attachments, with those of what it forwards.
func (m *message) files() []attachment {
	files := append([]attachment(nil), m.Attachments...)
	for _, f := range m.Forwards {
		files = append(files, f.Message.Attachments...)
	}
	return files
}

// room is what Discord calls a channel: a DM, an ordinary channel, a forum or a thread.
type room struct {
	ID            snowflake             `json:"id"`
	Type          discordgo.ChannelType `json:"type"`
	GuildID       snowflake             `json:"guild_id"`
	ParentID      snowflake             `json:"parent_id"`
	OwnerID       snowflake             `json:"owner_id"`
	Name          string                `json:"name"`
	LastMessageID snowflake             `json:"last_message_id"`
	Thread        struct {
		Archived       bool      `json:"archived"`
		Locked         bool      `json:"locked"`
		ArchivedAt     time.Time `json:"archive_timestamp"`
		ArchiveMinutes int       `json:"auto_archive_duration"`
	} `json:"thread_metadata"`
}

func (r room) isDM() bool {
	return r.Type == discordgo.ChannelTypeDM || r.Type == discordgo.ChannelTypeGroupDM
}

func (r room) isThread() bool { return (&discordgo.Channel{Type: r.Type}).IsThread() }

// hasMessages is false for categories, and for forums, whose posts are threads.
func (r room) hasMessages() bool {
	return r.Type != discordgo.ChannelTypeGuildCategory && r.Type != discordgo.ChannelTypeGuildForum &&
		r.Type != discordgo.ChannelTypeGuildMedia
}

type guild struct {
	ID       snowflake `json:"id"`
	Channels []room    `json:"channels"`
	Threads  []room    `json:"threads"`
	Roles    []struct {
		ID   snowflake `json:"id"`
		Tags struct {
			BotID snowflake `json:"bot_id"`
		} `json:"tags"`
	} `json:"roles"`
}

type ready struct {
	SessionID string  `json:"session_id"`
	ResumeURL string  `json:"resume_gateway_url"`
	User      user    `json:"user"`
	Guilds    []guild `json:"guilds"`
}

type application struct {
	ID              snowflake `json:"id"`
	Name            string    `json:"name"`
	Flags           int64     `json:"flags"`
	VerifyKey       string    `json:"verify_key"`
	Public          bool      `json:"bot_public"`
	NeedsCodeGrant  bool      `json:"bot_require_code_grant"`
	InteractionsURL string    `json:"interactions_endpoint_url"`
}

func (a application) mayReadContent() bool {
	const approved, selfServed = 1 << 18, 1 << 19
	return a.Flags&(approved|selfServed) != 0
}

type interaction struct {
	ID        snowflake                 `json:"id"`
	Type      discordgo.InteractionType `json:"type"`
	Token     string                    `json:"token"`
	GuildID   snowflake                 `json:"guild_id"`
	ChannelID snowflake                 `json:"channel_id"`
	Channel   room                      `json:"channel"`
	Member    *member                   `json:"member"`
	User      user                      `json:"user"`
	Locale    string                    `json:"locale"`
	// Message holds the button of a press.
	Message struct {
		WebhookID snowflake `json:"webhook_id"`
		// Answers is the interaction that the message answers, if any.
		Answers struct {
			User user `json:"user"`
		} `json:"interaction_metadata"`
	} `json:"message"`
	Data struct {
		CustomID string `json:"custom_id"`
		Name     string `json:"name"`
		Options  []struct {
			Name  string          `json:"name"`
			Value json.RawMessage `json:"value"`
		} `json:"options"`
	} `json:"data"`
}

// outgoing is the body of a message, a follow-up or an interaction's response.
type outgoing struct {
	Content         string                           `json:"content"`
	AllowedMentions discordgo.MessageAllowedMentions `json:"allowed_mentions"`
	Flags           discordgo.MessageFlags           `json:"flags,omitempty"`
	Nonce           string                           `json:"nonce,omitempty"`
	EnforceNonce    bool                             `json:"enforce_nonce,omitempty"`
	Reference       *reference                       `json:"message_reference,omitempty"`
	Components      []discordgo.ActionsRow           `json:"components,omitempty"`
	Attachments     []upload                         `json:"attachments,omitempty"`

	files []channels.Attachment
}

type reference struct {
	MessageID       snowflake `json:"message_id"`
	FailIfNotExists bool      `json:"fail_if_not_exists"`
}

// quiet returns a body that pings nobody, whatever its text.
func quiet(text string) outgoing {
	nobody := discordgo.MessageAllowedMentions{Parse: []discordgo.AllowedMentionType{}}
	return outgoing{Content: text, AllowedMentions: nobody}
}
