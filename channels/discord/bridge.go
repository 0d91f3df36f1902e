package discord

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/bwmarrin/discordgo"

	"chatgateway/channels"
	"chatgateway/internal/remote"
)

const (
	// roomGap keeps to the five messages in five seconds that Discord takes in one thread.
	roomGap   = time.Second
	findTheID = "mention the bot there with the word ids to learn its id"
)

// leadingMention is that of a person or a role.
var leadingMention = regexp.MustCompile(`^[\s*_~]*<@`)

func (a *adapter) RoomGap(room string) (time.Duration, error) {
	switch {
	case !a.hasToken():
		return 0, errors.New("needs a bot that can post there; set the channel's token")
	case !snowflake(room).valid():
		return 0, errors.New("must be the digits of a text channel's id; " + findTheID)
	case !orYes(a.settings.MessageContent):
		return 0, errors.New("needs the text of messages that do not mention the bot; remove message_content: false")
	}
	return roomGap, nil
}

func (a *adapter) RouteTo(room, thread string) []byte {
	return encode(route{Room: snowflake(cmp.Or(thread, room))})
}

// OpenThread posts a message, unless an earlier attempt has, and starts a thread from it, which takes its id.
func (a *adapter) OpenThread(ctx context.Context, room string, o channels.Opening) (string, error) {
	starter, found, err := a.Find(ctx, o.Part)
	if !found && (err == nil || remote.IsPermanent(err)) { // an empty room cannot be told from a closed one
		starter, err = a.Send(ctx, o.Part)
	}
	if err != nil {
		return "", err
	}
	_, err = asBot[nothing](ctx, a.rest, func(s *discordgo.Session) error {
		return errorOf(s.MessageThreadStart(room, starter.ID, o.Title, threadArchiveMinutes))
	})
	if err != nil && !hasCode(err, discordgo.ErrCodeThreadAlreadyCreatedForThisMessage) {
		return "", err
	}
	return starter.ID, nil
}

// threadIsGone counts a locked thread too. A post opens an archived one by itself, unless that is locked.
func threadIsGone(code int) bool {
	return code == discordgo.ErrCodeUnknownChannel || code == discordgo.ErrCodeThreadIsLocked ||
		code == discordgo.ErrCodePerformedOperationOnArchivedThread
}

// inRoom returns a channel or a thread as a place in a bridge, or nil.
func (r rules) inRoom(in room) *channels.InRoom {
	if place := placeOf(in); slices.Contains(r.bridged, snowflake(place.ID)) {
		return place
	}
	return nil
}

func placeOf(in room) *channels.InRoom {
	if in.isThread() {
		return &channels.InRoom{ID: string(in.ParentID), Thread: string(in.ID)}
	}
	return &channels.InRoom{ID: string(in.ID)}
}

// roomEvent completes the event of a message that is no party's, if it is one.
func (r rules) roomEvent(ev channels.Event, m *message, in room, me identity) (_ channels.Event, ok bool) {
	ev.Room = r.inRoom(in)
	if me.named(m) && strings.EqualFold(strings.TrimSpace(ev.Text), "ids") {
		ev.Room = placeOf(in)
		ev.Room.AsksForIDs = true
	}
	ev.Attachments = filesIn(m, m.ChannelID) // what it quotes is not the author's to send
	switch {
	case leadingMention.MatchString(m.Content):
		ev.Aside = channels.BeginsWithMention
	case m.repliedToID() != "" && (m.RepliesTo == nil || m.RepliesTo.fromPerson()):
		ev.Aside = channels.RepliesToColleague
	}
	return ev, ev.Room != nil
}

// invokeInRoom reads a press or a command in a bridge's room.
func invokeInRoom(in *interaction, place *channels.InRoom, action channels.Action) invocation {
	ev := channels.Event{
		ID: string(in.ID), Room: place, Attended: true,
		Party: partyOf(in.invoker(), in.Member), Thread: channels.Thread{Key: string(in.room().ID)},
	}
	switch {
	case in.isPress():
		ev.Pressed = in.Data.CustomID
	case action == channels.Takeover, action == channels.Handback:
		ev.Action = action
	default:
		return declined(in, "the room is a bridge", "This is the team's room. Ask somewhere else.")
	}
	return invocation{event: ev}
}

func (a *adapter) CheckRoom(ctx context.Context, id string) (findings []string, err error) {
	in, err := a.rest.room(ctx, snowflake(id))
	switch {
	case err != nil:
		return nil, fmt.Errorf("%w; %s", err, findTheID)
	case in.Type != discordgo.ChannelTypeGuildText:
		return nil, errors.New("the room must be an ordinary text channel of a server; " + findTheID)
	case !a.rules.serves(in.GuildID):
		return nil, fmt.Errorf("the room's server, %s, is not in guilds; add it there", in.GuildID)
	}
	findings = []string{"The room is #" + in.Name + "."}
	app, err := a.rest.application(ctx)
	if err != nil {
		return findings, err
	}
	self, err := asBot[user](ctx, a.rest, raw(http.MethodGet, discordgo.EndpointUser("@me"), nil))
	if err != nil {
		return findings, err
	}
	standing, err := a.rest.access(ctx, in.GuildID, self.ID)
	if err != nil {
		return findings, err
	}
	granted := standing.granted(in.ID)
	if lacking([]permission{{discordgo.PermissionAttachFiles, "Attach Files"}}, granted) != "" {
		findings = append(findings, "The bot lacks Attach Files there, so files go as links.")
	}
	var faults []error
	if names := lacking(neededIn(in.Type), granted); names != "" {
		faults = append(faults, fmt.Errorf("the bot lacks %s there; grant that in the channel's permissions", names))
	}
	if !app.mayReadContent() {
		faults = append(faults, errors.New("the bot cannot read answers without the Message Content intent; "+
			"switch it on under Bot in the developer portal, and restart"))
	}
	return findings, errors.Join(faults...)
}
