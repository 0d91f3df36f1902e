package telegram

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"chatgateway/channels"
)

func (a *adapter) event(ctx context.Context, update gjson.Result) channels.Event {
	id := update.Get("update_id").Raw
	if query := update.Get("callback_query"); query.Exists() {
		return a.press(id, query)
	}
	if edited := update.Get("edited_message"); edited.Exists() {
		return asEdit(a.messageEvent(ctx, id, edited), update)
	}
	return a.messageEvent(ctx, id, update.Get("message"))
}

// messageID is empty for a message to which Telegram has given no id. A private chat's ids are the bot's own.
func (a *adapter) messageID(chat, message int64) string {
	if message == 0 {
		return ""
	}
	return fmt.Sprintf("%s/%d/%d", a.botID, chat, message)
}

func (a *adapter) messageEvent(ctx context.Context, updateID string, m gjson.Result) channels.Event {
	to, said := routeOf(m), contentOf(m)
	ev := channels.Event{
		// Update ids start again at random after an idle week, so one is unique only with its message.
		ID:     updateID,
		Scope:  a.botID + "/" + m.Get("chat.id").Raw + "/" + m.Get("message_id").Raw,
		Thread: channels.Thread{Key: to.key(), Title: m.Get("chat.title").String(), URL: linkTo(m)},
		Refs:   []string{to.key()},
		Party:  author(m),
		At:     timeOf(m.Get("date")),
	}
	old := cmp.Or(m.Get("migrate_from_chat_id").Int(), to.Chat)
	moved := cmp.Or(m.Get("migrate_to_chat_id").Int(), to.Chat)
	switch {
	case !m.Exists():
		ev.Ignore = "the update is no message, edit or press"
	case to.Chat == 0:
		ev.Text, ev.Malformed = cmp.Or(said.text, m.Raw), "the message names no chat, so it cannot be answered"
	case old != moved:
		return migration(ev, route{Chat: old}, route{Chat: moved})
	case m.Get("from.is_bot").Bool() && !m.Get("sender_chat").Exists():
		ev.Ignore = "a bot wrote it"
	case said.isEmpty() && isService(m):
		ev.Ignore = "it is a service message"
	}
	if ev.Ignore != "" || ev.Malformed != "" {
		return ev
	}
	if said.isEmpty() {
		said.unreadable = unknownKind(m)
	}
	quotes, quotedFiles := quoted(m)
	ev.Text, ev.Unreadable = said.text, said.unreadable
	ev.Attachments = append(said.files, quotedFiles...)
	ev.Context = append(append(quotes, forwarded(m)...), said.embeds...)

	operator, isOperator := a.operators.Find(ev.Party.ID)
	if isOperator {
		said.summonses = a.ownSummonses(ctx, m, said.summonses)
	}
	command, named := a.addressing(ctx, said.summonses)
	ev.Room = a.inRoom(m)
	if command == idsCommand {
		ev.Room = placeOf(m)
		ev.Room.AsksForIDs = true
	}
	if ev.Room != nil {
		return a.roomEvent(ev, m, said)
	}
	if isOperator && !named {
		ev.Operator = &operator
	}
	switch {
	case to.Direct != 0:
		a.placeInDirectTopic(&ev, m)
	case m.Get("chat.is_direct_messages").Bool():
		ev.Malformed = "a channel's direct message names no topic, so whose conversation it belongs to is unknown"
	case m.Get("chat.type").String() != "private":
		to.Message = m.Get("message_id").Int()
		if !named && !a.isBot(repliedTo(m).Get("from")) && a.Respond != "all" {
			ev.Aside, ev.KnownOnly = "it is not addressed to the bot", true
		}
	}
	ev.Route, ev.MessageID = to.encode(), a.messageID(to.Chat, m.Get("message_id").Int())
	if command == "/human" {
		reason := strings.TrimLeftFunc(ev.Text, func(r rune) bool { return !unicode.IsSpace(r) })
		ev.Action, ev.Text = channels.Ask, strings.TrimSpace(reason)
		// A request is no message that an edit could change, and counts once however it is edited.
		ev.MessageID, ev.Twins = "", []string{"ask/" + ev.Scope}
	}
	return ev
}

// migration returns the same event for either half, since either may come first.
func migration(ev channels.Event, from, to route) channels.Event {
	ev.Action, ev.Text = channels.Move, "The group became a supergroup."
	ev.Twins = []string{"moved/" + from.key()}
	ev.Thread.Key, ev.Refs = from.key(), nil
	ev.Names, ev.Route = []string{to.key()}, to.encode()
	return ev
}

// placeInDirectTopic decides who is who in a channel's direct messages, where only
// the customer and the channel's administrators can write.
func (a *adapter) placeInDirectTopic(ev *channels.Event, m gjson.Result) {
	ev.Thread.Title = "" // it is the channel's, and would hide the customer's name
	ev.Beside = sharedByCustomers(m)
	customer := m.Get("direct_messages_topic.user")
	if customer.Exists() {
		ev.Thread.Opener = new(userParty(customer))
	} else if m.Get("sender_chat").Exists() {
		ev.Thread.Opener = &channels.Party{ID: m.Get("direct_messages_topic.topic_id").Raw, Kind: "user"}
	}
	if ev.Thread.Opener == nil || ev.Thread.Opener.ID == ev.Party.ID {
		return
	}
	operator, listed := a.operators.Find(m.Get("from.id").Raw)
	if !listed {
		operator = channels.Operator{ID: "telegram:" + ev.Party.ID, Name: ev.Party.Name}
	}
	ev.Operator = cmp.Or(ev.Operator, &operator)
}

// sharedByCustomers names the conversation that a channel's customers once shared, which a person may still hold.
func sharedByCustomers(m gjson.Result) []string { return []string{roomOf(m).key()} }

// summons is a mention or a command in a message.
type summons struct {
	// word is "@name", "/command" or "/command@name". A mention by account has a user instead.
	word string
	user gjson.Result
	// leads says that the message begins with it.
	leads bool
	// quoted says that it stands in a quote.
	quoted bool
}

// ownSummonses keeps an operator's summonses that are their own and need no guess at the bot's name.
// With any other they are answering the party.
func (a *adapter) ownSummonses(ctx context.Context, m gjson.Result, all []summons) []summons {
	if m.Get("forward_origin").Exists() {
		return nil
	}
	return slices.DeleteFunc(all, func(s summons) bool {
		return s.quoted || (strings.Contains(s.word, "@") && a.name(ctx) == "")
	})
}

// addressing returns the command that the message gives this bot, and whether
// it names the bot at all. While the bot's name is unknown any name counts,
// since under privacy mode Telegram passes on little else.
func (a *adapter) addressing(ctx context.Context, summonses []summons) (command string, named bool) {
	for _, s := range summonses {
		if s.user.Exists() {
			named = named || a.isBot(s.user)
			continue
		}
		word, name, hasName := strings.Cut(strings.ToLower(s.word), "@")
		if hasName && cmp.Or(a.name(ctx), name) != name || !hasName && !s.leads {
			continue
		}
		named = true
		if s.leads {
			command = word
		}
	}
	return command, named
}

func (a *adapter) isBot(user gjson.Result) bool {
	return a.botID != "" && user.Get("id").Raw == a.botID
}

func author(m gjson.Result) channels.Party {
	if chat := m.Get("sender_chat"); chat.Exists() { // from is then a placeholder
		id := cmp.Or(chat.Get("id").Raw, m.Get("chat.id").Raw)
		return channels.Party{ID: id, Name: chat.Get("title").String(), Kind: "chat", Verified: true}
	}
	party := userParty(m.Get("from"))
	party.ID = cmp.Or(party.ID, m.Get("chat.id").Raw)
	return party
}

func userParty(user gjson.Result) channels.Party {
	return channels.Party{ID: user.Get("id").Raw, Name: fullName(user), Kind: "user", Verified: true}
}

func fullName(person gjson.Result) string {
	return strings.TrimSpace(person.Get("first_name").String() + " " + person.Get("last_name").String())
}
