package discord

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/bwmarrin/discordgo"

	"chatgateway/channels"
	"chatgateway/internal/lib/payload"
)

const (
	maxThreadName = 50 // of Discord's 100, which may count an emoji twice
	maxQuote      = 4000
)

var (
	mentionMarkup = regexp.MustCompile(`<@[!&]?(\d+)>`)
	// quoteOrCode is Discord's two kinds of quote, and its code.
	quoteOrCode = regexp.MustCompile("(?m)^ *>>> (?s:.*)|^ *> .*|```(?s:.*?)```|``.+?``|`[^`]+`")
)

// identity is what a mention of the bot may name: its user, or the role that
// Discord makes for it in each guild and offers under the same name.
type identity struct {
	user  snowflake
	roles map[snowflake]bool
	// readsAll says that the bot has the Message Content intent.
	readsAll bool
}

func (me identity) is(id snowflake) bool { return id == me.user || me.roles[id] }

// named reports that the author's own words mention the bot, outside quotes and code.
func (me identity) named(m *message) bool {
	mentions := mentionMarkup.FindAllStringSubmatch(quoteOrCode.ReplaceAllString(m.Content, " "), -1)
	return slices.ContainsFunc(mentions, func(match []string) bool { return me.is(snowflake(match[1])) })
}

// pinged includes replies to the bot.
func (me identity) pinged(m *message) bool {
	asUser := slices.ContainsFunc(m.Mentions, func(u user) bool { return u.ID == me.user })
	return asUser || slices.ContainsFunc(m.MentionRoles, me.is) || me.named(m)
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
		ID: string(m.ID), MessageID: string(m.ID), Party: partyOf(m.Author, m.Member), Thread: threadOf(in, me.user),
		Text: textOf(m, me), Attachments: attachmentsOf(m), Metadata: factsOf(m, me), Route: encode(route{Room: in.ID}),
		Context: contextOf(m, in.GuildID), Unreadable: unreadable(m, in, me),
	}
	if inRoom, ok := r.roomEvent(ev, m, in, me); ok {
		return inRoom, inRoom.Room.Thread != "" || inRoom.Room.AsksForIDs
	}
	if in.isDM() {
		return ev, true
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
	case ev.Operator != nil && mayAnswerAnother(m, me):
		// Answering a question in the channel takes its thread over.
		ev.Thread, ev.Route, ev.KnownOnly = channels.Thread{Key: string(m.repliedToID())}, nil, true
		ev.Names = []string{ev.ID}
	case !wanted:
		return ev, false
	case ev.Aside != "":
		ev.Ignore = ev.Aside
	default:
		title := threadName(ev)
		ev.Thread.Key, ev.Thread.Title, ev.Thread.URL = ev.ID, title, ev.Thread.URL+"/"+ev.ID
		ev.Thread.Metadata = encode(threadFacts{in.GuildID, in.ID, m.ID})
		ev.Route = encode(route{Room: in.ID, Starter: m.ID, Title: title})
		if to := m.repliedToID(); to != "" { // the exchange may be one that an operator is having in the channel
			ev.Beside = []string{string(to)}
		}
	}
	return ev, true
}

// mayAnswerAnother reports a reply to another person, or to a message that is missing and not known to be the bot's.
func mayAnswerAnother(m *message, me identity) bool {
	if to := m.RepliesTo; to != nil {
		return to.fromPerson() && to.Author.ID != m.Author.ID
	}
	return m.repliedToID() != "" && !me.pinged(m)
}

// unplaced returns the event for a message of which Discord no longer says whether it is in a DM.
func (r rules) unplaced(m *message, me identity) channels.Event {
	ev, _ := r.translate(m, room{ID: m.ChannelID, Type: discordgo.ChannelTypeDM}, me)
	ev.Thread, ev.KnownOnly = channels.Thread{Key: ev.Thread.Key}, true
	ev.Aside, ev.Doubtful = "Discord does not say what kind of channel it is in", true
	return ev
}

// aside says why a message in a guild needs no answer, if it needs none.
func (r rules) aside(m *message, ev *channels.Event, me identity) string {
	forAnother := func(u user) bool {
		first := strings.HasPrefix(m.Content, "<@"+string(u.ID)+">") || strings.HasPrefix(m.Content, "<@!"+string(u.ID)+">")
		return first && r.operator(u, u.Member) == nil
	}
	if ev.Operator == nil && m.ID != m.ChannelID && !me.pinged(m) && slices.ContainsFunc(m.Mentions, forAnother) {
		return "it is addressed to another member"
	}
	return ""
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
	return payload.Clip(cmp.Or(payload.OneLine(firstLine), ev.Party.Name, "Question"), maxThreadName)
}
