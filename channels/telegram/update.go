package telegram

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"chatgateway/channels"
)

// route is where a reply goes.
type route struct {
	Chat  int64 `json:"chat"`
	Topic int64 `json:"topic,omitempty"`
	// Message is quoted by the reply, in groups.
	Message int64 `json:"message,omitempty"`
}

func (r route) key() string {
	if r.Topic != 0 {
		return fmt.Sprintf("%d/%d", r.Chat, r.Topic)
	}
	return strconv.FormatInt(r.Chat, 10)
}

func (r route) encode() []byte {
	encoded, _ := json.Marshal(r) // numbers always marshal
	return encoded
}

func (a *adapter) event(ctx context.Context, update gjson.Result) channels.Event {
	m := update.Get("message")
	to := route{Chat: m.Get("chat.id").Int()}
	if m.Get("is_topic_message").Bool() { // ordinary reply threads have an id too
		to.Topic = m.Get("message_thread_id").Int()
	}
	ev := channels.Event{
		// Update ids start again at random after an idle week, so one is unique only with its message.
		ID: update.Get("update_id").Raw, Scope: a.botID + "/" + m.Get("chat.id").Raw + "/" + m.Get("message_id").Raw,
		Thread: channels.Thread{Key: to.key(), Title: m.Get("chat.title").String()}, Refs: []string{to.key()},
		Party: author(m), Text: textOf(m), Attachments: attachments(m),
	}
	// Either half of a migration may come first, and the other is then its twin.
	if old, moved := cmp.Or(m.Get("migrate_from_chat_id").Int(), to.Chat), cmp.Or(m.Get("migrate_to_chat_id").Int(), to.Chat); old != moved && to.Chat != 0 {
		from, target := route{Chat: old}, route{Chat: moved}
		ev.Action, ev.Text, ev.Twins = channels.Move, "The group became a supergroup.", []string{"moved/" + from.key()}
		ev.Thread.Key, ev.Refs, ev.Names, ev.Route = from.key(), nil, []string{target.key()}, target.encode()
		return ev
	}
	switch {
	case to.Chat == 0:
		ev.Ignore = "the update is no new message"
	case m.Get("from.is_bot").Bool() && !m.Get("sender_chat").Exists():
		ev.Ignore = "a bot wrote it"
	case ev.Text == "" && len(ev.Attachments) == 0:
		ev.Ignore = "it is a service message, or of a kind that has no text"
	}
	if ev.Ignore != "" {
		return ev
	}

	command, named := a.addressing(ctx, m)
	if m.Get("chat.type").String() != "private" {
		to.Message = m.Get("message_id").Int()
		// Every message of a topic counts as a reply to the one that opened it.
		answersBot := m.Get("reply_to_message.from.id").Raw == a.botID && a.botID != "" && !m.Get("reply_to_message.forum_topic_created").Exists()
		if !named && !answersBot && a.Respond != "all" {
			ev.Aside, ev.KnownOnly = "it is not addressed to the bot", true
		}
	}
	if operator, ok := a.operators[ev.Party.ID]; ok && !named {
		ev.Operator = &operator
	}
	if ev.Route = to.encode(); command == "/human" {
		reason := strings.TrimLeftFunc(ev.Text, func(r rune) bool { return !unicode.IsSpace(r) })
		ev.Action, ev.Text = channels.Ask, strings.TrimSpace(reason)
	}
	return ev
}

// addressing returns the command that the message gives this bot, and whether
// it names the bot at all. While the bot's name is unknown any name counts,
// since under privacy mode Telegram passes on little else.
func (a *adapter) addressing(ctx context.Context, m gjson.Result) (command string, named bool) {
	text := markedTextOf(m)
	for _, e := range text.entities {
		if e.kind != "mention" && e.kind != "bot_command" {
			continue
		}
		word, name, hasName := strings.Cut(strings.ToLower(text.between(e.from, e.to)), "@")
		if hasName && cmp.Or(a.name(ctx), name) != name || !hasName && e.from > 0 {
			continue
		}
		if named = true; e.from == 0 {
			command = word
		}
	}
	return command, named
}

func author(m gjson.Result) channels.Party {
	if chat := m.Get("sender_chat"); chat.Exists() { // from is then a placeholder
		return channels.Party{ID: chat.Get("id").Raw, Name: chat.Get("title").String(), Kind: "chat", Verified: true}
	}
	name := strings.TrimSpace(m.Get("from.first_name").String() + " " + m.Get("from.last_name").String())
	return channels.Party{ID: cmp.Or(m.Get("from.id").Raw, m.Get("chat.id").Raw), Name: name, Kind: "user", Verified: true}
}

func textOf(m gjson.Result) string {
	switch location, contact := m.Get("location"), m.Get("contact"); {
	case location.Exists():
		return strings.TrimSpace(fmt.Sprintf("Location: %s, %s %s", location.Get("latitude").Raw, location.Get("longitude").Raw, m.Get("venue.title").String()))
	case contact.Exists():
		return fmt.Sprintf("Contact: %s, %s", contact.Get("first_name").String(), contact.Get("phone_number").String())
	default:
		return cmp.Or(markedTextOf(m).withLinks(), m.Get("sticker.emoji").String(), m.Get("poll.question").String())
	}
}

// attachments returns the message's one file. A photo comes in sizes, the largest last.
func attachments(m gjson.Result) []channels.Attachment {
	for _, kind := range []string{"photo", "document", "audio", "voice", "video", "video_note"} {
		sizes := m.Get(kind).Array()
		if len(sizes) == 0 {
			continue
		}
		file := sizes[len(sizes)-1]
		a := channels.Attachment{
			Name: cmp.Or(file.Get("file_name").String(), kind), ContentType: file.Get("mime_type").String(),
			Size: file.Get("file_size").Int(), Ref: file.Get("file_id").String(),
		}
		if kind == "photo" {
			a.Name, a.ContentType = "photo.jpg", "image/jpeg"
		}
		if a.Size > maxFile {
			a.Ref, a.Error = "", "Telegram gives bots no file over 20 MB"
		}
		return []channels.Attachment{a}
	}
	return nil
}
