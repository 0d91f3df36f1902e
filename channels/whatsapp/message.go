package whatsapp

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"chatgateway/channels"
)

// eventAbout returns what every event has that is about a message in a person's chat.
func eventAbout(m gjson.Result, p person) channels.Event {
	id := m.Get("id").Str
	return channels.Event{
		ID: id, MessageID: id, At: timeOf(m), Thread: p.thread(), Refs: p.ids(), Names: p.ids(), Route: p.route(),
		RepliesTo: m.Get("context.id").Str,
	}
}

func messageEvent(m, contacts gjson.Result) channels.Event {
	from := person{Phone: m.Get("from").String(), User: m.Get("from_user_id").Str, Message: m.Get("id").Str}
	from, name := withContact(from, contacts)
	kind := m.Get("type").Str
	switch {
	case m.Get("group_id").Exists():
		return channels.Event{ID: from.Message, Ignore: "it was written in a group"}
	case kind == "request_welcome":
		return channels.Event{ID: from.Message, Ignore: "someone has only opened the chat"}
	case kind == "system":
		return changeOfID(m.Get("system"), from)
	case from.id() == "":
		return channels.Event{ID: from.Message, Text: m.Raw, Malformed: "the message names no sender"}
	}
	ev := eventAbout(m, from)
	ev.Party, ev.SoleParty = from.party(name), true
	read(&ev, m)
	if kind == "text" || kind == "button" { // the latter is a template's, which often offers Stop
		ev.Consent = consentOf(ev.Text)
	}
	return ev
}

// withContact completes a sender from the list that came with their message.
func withContact(p person, contacts gjson.Result) (_ person, name string) {
	for _, contact := range contacts.Array() {
		listed := person{Phone: contact.Get("wa_id").String(), User: contact.Get("user_id").Str}
		isSame := slices.ContainsFunc(listed.ids(), func(id string) bool { return slices.Contains(p.ids(), id) })
		if isSame {
			p.Phone, p.User = cmp.Or(p.Phone, listed.Phone), cmp.Or(p.User, listed.User)
			return p, cmp.Or(contact.Get("profile.name").Str, contact.Get("profile.username").Str)
		}
	}
	return p, ""
}

// consentOf knows fewer words than a carrier does, since "cancel" is an ordinary thing to tell a shop.
func consentOf(text string) channels.Consent {
	switch strings.ToUpper(strings.Trim(text, " \n.!")) {
	case "STOP", "STOPALL", "UNSUBSCRIBE":
		return channels.OptOut
	case "START", "UNSTOP":
		return channels.OptIn
	}
	return ""
}

// changeOfID reads the notice that someone has a new number, or a new user id.
func changeOfID(system gjson.Result, from person) channels.Event {
	was := person{Phone: from.Phone, User: cmp.Or(system.Get("previous_user_id").Str, from.User)}
	now := person{
		Phone: cmp.Or(system.Get("wa_id").String(), system.Get("new_wa_id").String()), User: system.Get("user_id").Str,
	}
	return moved(was, now)
}

// moved returns the same event for each of the notices of one change.
func moved(was, now person) channels.Event {
	if was.id() == "" || now.id() == "" || now.id() == was.id() {
		return channels.Event{Ignore: "it is a notice that changes no id"}
	}
	thread := now.thread()
	thread.Key = was.id()
	return channels.Event{
		Action: channels.Move, ID: was.id() + ">" + now.id(), Scope: "moved", Text: "Their number or id on WhatsApp changed.",
		Thread: thread, Refs: was.ids(), Names: now.ids(), Route: now.route(), SoleParty: true,
	}
}

// echoEvent reads what staff have sent from the Business app. WhatsApp does not say who that was.
func (a *adapter) echoEvent(m gjson.Result) channels.Event {
	to := person{Phone: m.Get("to").String(), User: m.Get("to_user_id").Str}
	if to.id() == "" {
		return channels.Event{ID: m.Get("id").Str, Text: m.Raw, Malformed: "the message from the app names no recipient"}
	}
	operator, listed := a.staff.Find(m.Get("from").String())
	if !listed {
		operator = channels.Operator{ID: "whatsapp:app", Name: "WhatsApp Business app"}
	}
	ev := eventAbout(m, to)
	ev.Party, ev.Operator = channels.Party{ID: "app", Name: operator.Name, Kind: "user", Verified: true}, &operator
	ev.Thread.Opener = new(to.party(""))
	read(&ev, m)
	if m.Get("type").Str == "reaction" {
		ev.Ignore = "a reaction from the app answers nothing"
	} else if ev.Action == channels.Edit {
		ev.Aside = "an operator wrote it"
	}
	return ev
}
