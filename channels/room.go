package channels

import (
	"context"
	"time"
)

// Bridger is an adapter that can give the team a thread for each conversation, in a room of their own chat.
//
// It sets [Event.Room] on all that a person does in one of [Env.Rooms]. The gateway sends
// to the threads with [Adapter.Send], as [RoleSystem], and nothing in that text may ping.
type Bridger interface {
	// RoomGap returns the least time between two sends to a room, or says why
	// that cannot be one. It must not use the network.
	RoomGap(room string) (time.Duration, error)
	// OpenThread makes a thread and returns its id. It is called again with the same
	// [Part.Key] after any failure, and then finds the first thread if the platform lets it.
	OpenThread(ctx context.Context, room string, o Opening) (thread string, err error)
	// RouteTo returns the route to a thread, or without one to the room itself.
	RouteTo(room, thread string) []byte
	// CheckRoom returns findings for a person to read, or says what the bot cannot do in a room and how to allow it.
	CheckRoom(ctx context.Context, room string) ([]string, error)
}

// Opening is how a thread begins. A platform uses its Title, a first message with the Text, or both.
type Opening struct {
	Part
	// Title is plain text on one line, of at most 50 characters.
	Title string
}

// InRoom says where in the team's chat something was done. Its author is [Event.Party], and is no party.
//
// The event opens no conversation and reaches no agent. Set [Event.Aside] if the message seems
// to be for colleagues, which keeps it from the party. An [Edit] changes nothing.
type InRoom struct {
	ID string `json:"id"`
	// Thread is empty in the room's main line.
	Thread string `json:"thread,omitempty"`
	// AsksForIDs marks the command that is answered with the ids of its author and its room. It works in any room.
	AsksForIDs bool `json:"asks_for_ids,omitempty"`
	// Anonymous says that the platform hides the author, so that [Event.Party] is nobody's own account.
	Anonymous bool `json:"anonymous,omitempty"`
}

// The usual reasons for an [Event.Aside] in a room.
const (
	BeginsWithMention  = "it begins with a mention"
	RepliesToColleague = "it is a reply to one of the team's messages"
)
