package discord

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"chatgateway/channels"
	"chatgateway/internal/payload"
)

const (
	maxThreadName = 50 // of Discord's 100, which may count an emoji twice
	maxQuote      = 4000

	noText = "Discord gave no text: the bot needs the Message Content intent to read messages that do not mention it"
)

var mentionMarkup = regexp.MustCompile(`<@[!&]?(\d+)>`)

// identity is what a mention of the bot may name: its user, or the role that
// Discord makes for it in each guild and offers under the same name.
type identity struct {
	user  snowflake
	roles map[snowflake]bool
}

func (me identity) is(id snowflake) bool { return id == me.user || me.roles[id] }

// named reports that the text itself mentions the bot.
func (me identity) named(m *message) bool {
	return slices.ContainsFunc(mentionMarkup.FindAllStringSubmatch(m.Content, -1), func(match []string) bool { return me.is(snowflake(match[1])) })
}

// pinged includes replies to the bot.
func (me identity) pinged(m *message) bool {
	return slices.ContainsFunc(m.Mentions, func(u user) bool { return u.ID == me.user }) || slices.ContainsFunc(m.MentionRoles, me.is) || me.named(m)
}

// messageFacts is a message's metadata.
type messageFacts struct {
	MessageID snowflake `json:"message_id,omitempty"`
	ReplyTo   *quote    `json:"reply_to,omitempty"`
	Command   string    `json:"command,omitempty"`
	Locale    string    `json:"locale,omitempty"`
}

type quote struct {
	MessageID snowflake `json:"message_id"`
	Author    string    `json:"author"`
	Text      string    `json:"text"`
}

// translate returns the event for a person's message, or false for chatter
// that cannot concern the gateway.
func (r rules) translate(m *message, in room, me identity) (channels.Event, bool) {
	ev := channels.Event{
		ID: string(m.ID), Party: partyOf(m.Author, m.Member), Thread: threadOf(in, me.user),
		Text: textOf(m, me), Attachments: attachmentsOf(m), Metadata: factsOf(m, me), Route: encode(route{Room: in.ID}),
	}
	if in.isDM() {
		return ev, ev.Text != "" || len(ev.Attachments) > 0
	}
	if !me.named(m) { // an operator who names the bot is asking it
		ev.Operator = r.operator(m.Author, m.Member)
	}
	wanted := me.pinged(m) || r.watches(in)
	ev.Aside = r.aside(m, &ev, me)
	switch {
	case in.isThread():
		ev.KnownOnly = !wanted || ev.Aside != ""
		dropOwnOpener(&ev)
	case ev.Operator != nil && m.RepliesTo != nil && m.RepliesTo.fromPerson() && m.RepliesTo.Author.ID != m.Author.ID:
		// Answering a question in the channel takes its thread over.
		ev.Thread, ev.Route, ev.KnownOnly = channels.Thread{Key: string(m.RepliesTo.ID)}, nil, true
	case !wanted:
		return ev, false
	case ev.Aside != "":
		ev.Ignore = ev.Aside
	default:
		title := threadName(ev)
		ev.Thread.Key, ev.Thread.Title, ev.Thread.URL = ev.ID, title, ev.Thread.URL+"/"+ev.ID
		ev.Thread.Metadata = encode(whereabouts{in.GuildID, in.ID, m.ID})
		ev.Route = encode(route{Room: in.ID, Starter: m.ID, Title: title})
	}
	return ev, true
}

// aside says why a message in a guild needs no answer, if it needs none.
func (r rules) aside(m *message, ev *channels.Event, me identity) string {
	if ev.Text == "" && len(ev.Attachments) == 0 {
		return noText
	}
	forAnother := func(u user) bool {
		first := strings.HasPrefix(m.Content, "<@"+string(u.ID)+">") || strings.HasPrefix(m.Content, "<@!"+string(u.ID)+">")
		return first && r.operator(u, u.Member) == nil
	}
	if ev.Operator == nil && m.ID != m.ChannelID && !me.pinged(m) && slices.ContainsFunc(m.Mentions, forAnother) {
		return "it is addressed to another member"
	}
	return ""
}

// textOf returns what a reader sees, without a leading mention of the bot.
func textOf(m *message, me identity) string {
	text := strings.TrimSpace(m.Content)
	if at := mentionMarkup.FindStringSubmatch(text); at != nil && me.is(snowflake(at[1])) && text != at[0] {
		text = strings.TrimPrefix(text, at[0])
	}
	lines := []string{mentionMarkup.ReplaceAllStringFunc(text, func(markup string) string {
		id := snowflake(strings.Trim(markup, "<@!&>"))
		if i := slices.IndexFunc(m.Mentions, func(u user) bool { return u.ID == id && u.name() != "" }); i >= 0 {
			return "@" + m.Mentions[i].name()
		}
		return markup
	})}
	for _, forward := range m.Forwards {
		if forwarded := textOf(&forward.Message, identity{}); forwarded != "" {
			lines = append(lines, "Forwarded:", "> "+strings.ReplaceAll(forwarded, "\n", "\n> "))
		}
	}
	for _, sticker := range m.Stickers {
		lines = append(lines, "[sticker: "+sticker.Name+"]")
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

func factsOf(m *message, me identity) []byte {
	facts := messageFacts{MessageID: m.ID}
	if to := m.RepliesTo; to != nil {
		facts.ReplyTo = &quote{to.ID, to.Author.name(), payload.Clip(textOf(to, me), maxQuote)}
	}
	return encode(facts)
}

func threadName(ev channels.Event) string {
	firstLine, _, _ := strings.Cut(ev.Text, "\n")
	return payload.Clip(cmp.Or(strings.Join(strings.Fields(firstLine), " "), ev.Party.Name, "Question"), maxThreadName)
}

// closedByHand tells a thread that someone closed from one that Discord put
// away for lack of activity, where a party may still be waiting.
func closedByHand(thread room) bool {
	t := thread.Thread
	idle := t.ArchivedAt.Sub(later(thread.ID, thread.LastMessageID).time())
	return t.Archived && (t.Locked || idle < time.Duration(t.ArchiveMinutes-1)*time.Minute)
}

func closing(thread snowflake, occasion string) *channels.Event {
	return &channels.Event{
		Action: channels.Close, ID: "close:" + string(thread) + ":" + occasion, Thread: channels.Thread{Key: string(thread)},
		Party: channels.Party{ID: "discord", Name: "Discord", Kind: "system", Verified: true},
	}
}
