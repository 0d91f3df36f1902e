package telegram

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"chatgateway/channels"
)

const (
	// roomGap keeps to the 20 messages a minute that Telegram takes in one group.
	roomGap    = 3100 * time.Millisecond
	idsCommand = "/ids"
	findTheID  = "write " + idsCommand + " in the group, with its topics switched on, to learn its id"
)

func (a *adapter) RoomGap(room string) (time.Duration, error) {
	if a.Token == "" {
		return 0, errors.New("needs a bot that can post there; set the channel's token")
	}
	if id := number(room); id >= 0 || strconv.FormatInt(id, 10) != room {
		return 0, errors.New("must be a group's id, such as -1001234567890; " + findTheID)
	}
	return roomGap, nil
}

// number returns 0 for what is none.
func number(digits string) int64 {
	n, _ := strconv.ParseInt(digits, 10, 64)
	return n
}

func (a *adapter) RouteTo(room, thread string) []byte {
	return route{Chat: number(room), Topic: number(thread)}.encode()
}

// OpenThread may leave an empty topic behind, since a bot cannot list a group's topics to find an earlier attempt's.
func (a *adapter) OpenThread(ctx context.Context, room string, o channels.Opening) (string, error) {
	answer, err := call(ctx, a, "createForumTopic", struct {
		Chat int64  `json:"chat_id"`
		Name string `json:"name"`
	}{number(room), o.Title})
	return answer.Get("result.message_thread_id").Raw, err
}

// topicIsGone knows Telegram's two wordings.
func topicIsGone(description string) bool {
	return strings.Contains(description, "message thread not found") || strings.Contains(description, "TOPIC_DELETED")
}

// inRoom returns where a message is, if that is in a bridge's room.
func (a *adapter) inRoom(m gjson.Result) *channels.InRoom {
	if !slices.Contains(a.rooms, m.Get("chat.id").Raw) {
		return nil
	}
	return placeOf(m)
}

func placeOf(m gjson.Result) *channels.InRoom {
	in := &channels.InRoom{ID: m.Get("chat.id").Raw, Anonymous: m.Get("sender_chat").Exists()}
	if topic := roomOf(m).Topic; topic != 0 {
		in.Thread = strconv.FormatInt(topic, 10)
	}
	return in
}

// roomEvent completes the event of a message in a bridge's room. What that quotes is not the author's to send.
func (a *adapter) roomEvent(ev channels.Event, m gjson.Result, said content) channels.Event {
	ev.Attachments, ev.Context = said.files, forwarded(m)
	ev.MessageID = a.messageID(m.Get("chat.id").Int(), m.Get("message_id").Int())
	namesUser := func(e entity) bool { return e.kind == "text_mention" && e.from == 0 }
	switch original := repliedTo(m); {
	case slices.ContainsFunc(markedTextOf(m).entities, namesUser):
		ev.Aside = channels.BeginsWithMention
	case original.Exists() && !a.isBot(original.Get("from")):
		ev.Aside = channels.RepliesToColleague
	case m.Get("external_reply").Exists():
		ev.Aside = "it is a reply to a message from somewhere else"
	case m.Get("poll").Exists(), m.Get("checklist").Exists():
		ev.Aside = "only the room can take part in a poll or a checklist"
	case m.Get("media_group_id").Exists():
		ev.Aside = "it is part of an album, which a caption on another part could make a note; send files one by one"
	}
	return ev
}

func (a *adapter) CheckRoom(ctx context.Context, room string) ([]string, error) {
	type query struct {
		Chat int64 `json:"chat_id"`
		User int64 `json:"user_id,omitempty"`
	}
	chat, err := call(ctx, a, "getChat", query{Chat: number(room)})
	if err != nil {
		return nil, fmt.Errorf("%w; add the bot to the group, and %s", err, findTheID)
	}
	findings := []string{fmt.Sprintf("The room is the group %q.", chat.Get("result.title").String())}
	if !chat.Get("result.is_forum").Bool() {
		return findings, errors.New("the group has no topics; switch Topics on in its settings, " +
			"which may change its id, and write " + idsCommand + " there")
	}
	if name := chat.Get("result.username").String(); name != "" {
		findings = append(findings, "The group is public, so anyone can read the conversations there. Make it private.")
	}
	bot, err := call(ctx, a, "getChatMember", query{number(room), number(a.botID)})
	if err == nil && (bot.Get("result.status").Str != "administrator" || !bot.Get("result.can_manage_topics").Bool()) {
		err = errors.New("the bot may not make topics; under the group's Administrators, add it and allow Manage Topics")
	}
	return findings, err
}
