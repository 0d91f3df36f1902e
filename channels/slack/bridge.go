package slack

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"chatgateway/channels"
	"chatgateway/internal/remote"
)

const (
	// roomGap keeps to the one message a second that Slack takes in a channel.
	roomGap   = time.Second
	findTheID = "mention the bot there with the word ids to learn its id"
)

// leadingMention is that of a person, a group or everyone.
var leadingMention = regexp.MustCompile(`^[\s*_~]*<[@!]`)

func (a *adapter) RoomGap(room string) (time.Duration, error) {
	switch {
	case a.Token == "":
		return 0, errors.New("needs a bot that can post there; set the channel's token")
	case !roomID.MatchString(room):
		return 0, errors.New("must be a Slack channel's id, such as C0123456789; " + findTheID)
	}
	return roomGap, nil
}

func (a *adapter) RouteTo(room, thread string) []byte {
	encoded, _ := json.Marshal(route{room, thread}) // strings always marshal
	return encoded
}

// OpenThread posts the message that the thread hangs from, unless an earlier attempt has.
func (a *adapter) OpenThread(ctx context.Context, room string, o channels.Opening) (string, error) {
	parent, found, err := a.Find(ctx, o.Part)
	if !found && (err == nil || remote.IsPermanent(err)) {
		parent, err = a.sendText(ctx, route{Channel: room}, o.Part)
	}
	return parent.ID, err
}

// threadIsGone knows the refusals of a thread whose first message was deleted, or that is locked.
func threadIsGone(code string) bool {
	return code == "thread_not_found" || code == "cannot_reply_to_message" || code == "restricted_action_thread_locked"
}

// removeStray deletes a post that missed its thread, since nobody would hear an answer under it.
func (a *adapter) removeStray(ctx context.Context, room, ts string) {
	if _, err := a.ask(ctx, "chat.delete", url.Values{"channel": {room}, "ts": {ts}}); err != nil {
		a.log.Warn("a post for a deleted thread stays in the room's main line", "error", err)
	}
}

// inRoom returns where a message is, if that is in a bridge's room or it asks for ids.
func (a *adapter) inRoom(m message, said content) *channels.InRoom {
	in := &channels.InRoom{ID: m.room, AsksForIDs: m.namesBot(said.own) && strings.EqualFold(said.text, "ids")}
	if m.isReply() {
		in.Thread = m.thread
	}
	if !in.AsksForIDs && !slices.Contains(a.bridged, m.room) {
		return nil
	}
	return in
}

// roomEvent completes the event of a message that is no party's.
func roomEvent(ev channels.Event, m message, said content) channels.Event {
	ev.KnownOnly, ev.Refs, ev.Names, ev.Beside = false, nil, nil, nil
	ev.Text = withEmoji(ev.Text, m.raw.Get("blocks"))
	if ev.Room.Thread != "" {
		ev.Cursor = activity(m) // so that catching up looks into the thread
	}
	if leadingMention.MatchString(said.own) {
		ev.Aside = channels.BeginsWithMention
	}
	return ev
}

func (a *adapter) CheckRoom(ctx context.Context, room string) (findings []string, err error) {
	me, _, err := a.identify(ctx)
	if err != nil {
		return nil, err
	}
	if me.lacks("files:read") || me.lacks("files:write") {
		findings = append(findings, "For files to cross the bridge, give the app the scopes files:read and files:write.")
	}
	if me.lacks("chat:write") {
		return findings, errors.New("the bot cannot post; give the app the scope chat:write and install it again")
	}
	if _, err := a.ask(ctx, "conversations.history", url.Values{"channel": {room}, "limit": {"1"}}); err != nil {
		return findings, fmt.Errorf("the bot cannot read the room: %w; %s", err, findTheID)
	}
	const events = "Slack does not say which events the app gets. It needs message.channels, or message.groups " +
		"in a private channel, and Interactivity switched on."
	return append(findings, events), nil
}

func (a *adapter) isBridgeThread(to route) bool {
	return to.Thread != "" && slices.Contains(a.bridged, to.Channel)
}
