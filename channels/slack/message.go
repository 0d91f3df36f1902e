package slack

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"chatgateway/channels"
	"chatgateway/internal/lib/payload"
)

// noticeSubtypes are no new words from a person, nor are those that start with channel_ or group_.
const noticeSubtypes = `message_changed message_deleted message_replied tombstone bot_message bot_add bot_remove
 bot_enable bot_disable pinned_item unpinned_item reminder_add file_mention ekm_access_denied assistant_app_thread
 huddle_thread sh_room_created sh_room_shared slackbot_response joiner_notification joiner_notification_for_inviter
 app_conversation_join app_conversation_leave tabbed_canvas_updated document_mention document_comment_root
 list_record_comment retention_threshold mpdm_move`

const (
	slackbot  = "USLACKBOT"
	notForBot = "it does not mention the bot"
)

// message is a Slack message, from an event or from history.
type message struct {
	raw                    gjson.Result
	room, ts, thread, user string
	direct                 bool
	// self is the bot's user id.
	self string
	// teams are the workspaces that came with it, the app's own first. There is at least one.
	teams []string
}

func newMessage(raw gjson.Result, room string, me identity) message {
	return message{
		raw: raw, room: room, ts: raw.Get("ts").String(), thread: raw.Get("thread_ts").String(),
		user: raw.Get("user").String(), direct: isDM(room) || raw.Get("channel_type").String() == "im",
		self: me.user, teams: []string{me.team},
	}
}

func messageOfEvent(body gjson.Result) message {
	e := body.Get("event")
	m := newMessage(e, e.Get("channel").String(), identity{
		user: body.Get(`authorizations.#(is_bot==true).user_id`).String(),
		team: cmp.Or(body.Get("authorizations.0.team_id").String(), body.Get("team_id").String()),
	})
	for _, path := range []string{"team_id", "context_team_id", "event.team", "event.user_team", "event.source_team"} {
		if team := body.Get(path).String(); team != "" && !slices.Contains(m.teams, team) {
			m.teams = append(m.teams, team)
		}
	}
	return m
}

// messageOfHistory differs in that a message which has replies names itself as its thread.
func messageOfHistory(raw gjson.Result, room string, me identity) message {
	m := newMessage(raw, room, me)
	if m.thread == m.ts {
		m.thread = ""
	}
	return m
}

// name is the same in every copy of a message.
func (m message) name() string { return m.room + ":" + m.ts }

// twins are its names. One mention comes as two events with different ids, and older versions named a team.
func (m message) twins() []string {
	twins := []string{m.name()}
	for _, team := range m.teams {
		twins = append(twins, team+":"+m.name())
	}
	return twins
}

// beside names the conversations that older versions made: one for each team, and one for all of a DM.
func (m message) beside() []string {
	if m.direct && m.thread != "" {
		return []string{m.route().ref(), m.room}
	}
	return []string{m.route().ref()}
}

// editedAt is 0 for a message that stands as it was written.
func (m message) editedAt() stamp { return parseStamp(m.raw.Get("edited.ts").String()) }

// touchedAt is when it was written or last edited.
func (m message) touchedAt() stamp { return max(parseStamp(m.ts), m.editedAt()) }

func (m message) isReply() bool { return m.thread != "" && m.thread != m.ts }

func (m message) route() route {
	if m.direct {
		return route{m.room, m.thread}
	}
	return route{m.room, cmp.Or(m.thread, m.ts)}
}

func (m message) mentions(source string) bool {
	return m.raw.Get("type").String() == "app_mention" || m.namesBot(source)
}

func (m message) namesBot(source string) bool {
	return strings.Contains(source, "<@"+m.self+">") || strings.Contains(source, "<@"+m.self+"|")
}

// onlyQuotesMention reports that the bot is named in quotes or code, and nowhere else.
func (m message) onlyQuotesMention(source string) bool {
	return m.namesBot(source) && !m.namesBot(quoteOrCode.ReplaceAllString(source, " "))
}

func (m message) isNotice() bool {
	subtype := m.raw.Get("subtype").String()
	aboutRoom := strings.HasPrefix(subtype, "channel_") || strings.HasPrefix(subtype, "group_")
	return aboutRoom || m.raw.Get("hidden").Bool() || slices.Contains(strings.Fields(noticeSubtypes), subtype)
}

// whyIgnored says why a message is none of a person's that the channel takes.
func (a *adapter) whyIgnored(m message) string {
	// An operator's answer through another app has a bot_id too, and must still take over.
	_, byOperator := a.operators.Find(m.user)
	byBot := m.raw.Get("bot_id").String() != "" && (!byOperator || !m.isReply())
	switch kind := m.raw.Get("type").String(); {
	case kind != "message" && kind != "app_mention":
		return "a Slack event of type " + kind + " is not a message"
	case m.user != "" && m.user == m.self, m.user == slackbot, byBot:
		return "a bot wrote it"
	case m.isNotice():
		return "a message of subtype " + m.raw.Get("subtype").String() + " is no new text from a person"
	case m.user == "" || m.room == "" || m.ts == "":
		return "it has no author, channel or ts"
	case m.direct && !a.answersDMs():
		return "dms is off"
	}
	return ""
}

// event returns all that can be told of a message without asking Slack.
func (a *adapter) event(m message) channels.Event {
	if why := a.whyIgnored(m); why != "" {
		return channels.Event{Ignore: why}
	}
	ev := a.describe(m)
	if ev.KnownOnly && m.thread == "" {
		return channels.Event{Ignore: notForBot}
	}
	return ev
}

// describe returns the event of a person's message, whether or not it is for the bot.
func (a *adapter) describe(m message) channels.Event {
	said := contentOf(m)
	mentioned, watched := m.mentions(said.own), m.direct || slices.Contains(a.Watch, m.room)
	name := cmp.Or(m.raw.Get("user_profile.display_name").String(), m.raw.Get("user_profile.real_name").String())
	ev := channels.Event{
		Party: party(m.user, name), KnownOnly: !mentioned && !watched, At: parseStamp(m.ts).time(),
		Text: said.text, Attachments: said.files, Context: said.context, Unreadable: said.unreadable,
	}
	place(&ev, m)
	if ev.Room = a.inRoom(m, said); ev.Room != nil {
		return roomEvent(ev, m, said)
	}
	if a.Token != "" && !ev.KnownOnly {
		ev.Cursor = activity(m)
	}
	if opener := m.raw.Get("parent_user_id").String(); opener != "" && opener != m.user && !m.direct {
		ev.Thread.Opener = new(party(opener, ""))
	}
	if m.thread == "" && !m.direct {
		title, _, _ := strings.Cut(ev.Text, "\n")
		ev.Thread.Title = payload.Clip(title, 80)
	}
	if operator, ok := a.operators.Find(m.user); ok && (!mentioned || m.onlyQuotesMention(said.own)) {
		ev.Operator = &operator
	}
	return ev
}

// place says which message this is and where it belongs, whichever team it came under.
func place(ev *channels.Event, m message) {
	to := m.route()
	ev.Route, _ = json.Marshal(to) // strings always marshal
	ev.Thread.Key, ev.Thread.URL = to.key(m.teams[0]), m.link()
	ev.Refs, ev.Names = []string{to.ref()}, append(to.rootNames(m.ts), to.ref())
	ev.MessageID, ev.Twins, ev.Beside = m.name(), m.twins(), m.beside()
	if m.direct {
		ev.Place = m.thread
	}
}

func party(id, name string) channels.Party {
	return channels.Party{ID: id, Name: name, Kind: "user", Verified: true}
}
