package slack

import (
	"github.com/tidwall/gjson"

	"chatgateway/channels"
)

// read returns the event that a callback's message makes, and the message that it is about.
func (a *adapter) read(m message) (channels.Event, message) {
	switch subtype := m.raw.Get("subtype").String(); {
	case subtype == "message_deleted":
		deleted := m.about(m.raw.Get("previous_message"))
		deleted.ts = m.raw.Get("deleted_ts").String()
		return deletion(deleted), deleted
	case subtype == "message_changed":
		changed := m.about(m.raw.Get("message"))
		return a.change(m, changed), changed
	case m.raw.Get("type").String() == "app_mention" && m.editedAt() != 0: // the twin of a message_changed
		edited := m.about(m.raw)
		return a.edit(edited, edited.editedAt()), edited
	}
	return a.event(m), m
}

// about returns a message that the notice m has within it.
func (m message) about(raw gjson.Result) message {
	inner := messageOfHistory(raw, m.room, identity{user: m.self})
	inner.direct, inner.teams = m.direct, m.teams
	return inner
}

// change reads a message_changed, which Slack also sends for a link's preview, a new reply or a deleted file.
func (a *adapter) change(notice, m message) channels.Event {
	if m.raw.Get("subtype").String() == "tombstone" { // what a deleted message with replies leaves
		return deletion(m)
	}
	rewritten := m.editedAt() != 0
	if before := notice.raw.Get("previous_message"); before.Exists() {
		rewritten = contentOf(notice.about(before)).own != contentOf(m).own
	}
	if !rewritten {
		return channels.Event{Ignore: "its author did not change its words"}
	}
	// The notice's ts tells apart the edits of one second.
	return a.edit(m, max(parseStamp(notice.ts), m.editedAt()))
}

func (a *adapter) edit(m message, at stamp) channels.Event {
	if why := a.whyIgnored(m); why != "" {
		return channels.Event{Ignore: why}
	}
	ev := a.describe(m)
	ev.Action, ev.At = channels.Edit, at.time()
	switch {
	case ev.KnownOnly:
		ev.Aside = notForBot
	case ev.Operator != nil:
		ev.Aside = "an operator wrote it"
	}
	return ev
}

// deletion names no author, since Slack does not say whether that was who deleted it.
func deletion(m message) channels.Event {
	if m.room == "" || m.ts == "" {
		return channels.Event{Ignore: "it has no channel or ts"}
	}
	return channels.Event{Action: channels.Delete, MessageID: m.name(), Twins: m.twins()}
}
