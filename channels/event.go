package channels

import (
	"encoding/json"
	"time"
)

// Action is what an event asks of its conversation.
type Action string

// The actions. All but Say, Ask and Takeover apply to a known conversation only.
const (
	Say      Action = ""         // a message
	Ask      Action = "ask"      // the party asks for a person
	Takeover Action = "takeover" // needs [Event.Operator]
	Handback Action = "handback" // needs [Event.Operator]
	Close    Action = "close"    // the platform's thread was closed
	Move     Action = "move"     // the thread goes on under Event.Names and Event.Route
	Release  Action = "release"  // the guess on which messages were held was wrong; see [Event.Doubtful]
	// Edit changes the text of the message with Event.MessageID. Fill the event in as that message's own would
	// be now, with At as the time of the edit. Leave Aside empty only if the edit calls on the agent: it then
	// starts a turn, unless the message has asked already, and also for a message that was never stored.
	Edit Action = "edit"
	// Delete needs only Event.MessageID, and Party or Operator if it is known who deleted it.
	Delete Action = "delete"
)

// Known reports whether a is one of the actions.
func (a Action) Known() bool {
	switch a {
	case Say, Ask, Takeover, Handback, Close, Move, Release, Edit, Delete:
		return true
	}
	return false
}

// Event is one thing that happened on a platform, verified and parsed.
// Its JSON form is how quarantine keeps it.
type Event struct {
	// Ignore, if set, says why this is not a message. Only ID and Cursor count then.
	Ignore string `json:"ignore,omitempty"`
	// Malformed, if set, says why the event can only be kept in quarantine. Its Cursor still counts.
	Malformed string `json:"malformed,omitempty"`
	Action    Action `json:"action,omitempty"`

	// ID is the sender's id for the event. Empty means that it is always new.
	ID string `json:"id,omitempty"`
	// Scope, if set, makes ID unique only among events of the same scope, so
	// that senders who choose their own ids cannot collide.
	Scope string `json:"scope,omitempty"`
	// Twins are further ids. An event that shares one with another is its duplicate.
	Twins []string `json:"twins,omitempty"`
	// MessageID is the platform's id for a message, unique within the channel, by which an edit or deletion finds it.
	MessageID string `json:"message_id,omitempty"`
	// BodyDigest is the SHA-256 of a body whose signature does not cover ID.
	// The same digest within the channel's replay window is the same event.
	BodyDigest []byte `json:"body_digest,omitempty"`
	// At is when a message was written or a thread closed, by the sender's clock, if events may come late or again.
	// A close older than the latest message does not apply, and the words that went with a close do not undo it.
	// Nor does a handback apply that is older than the latest message, or than what the holder last did.
	At time.Time `json:"at,omitzero"`

	Thread Thread `json:"thread"`
	// Refs find the conversation when no conversation has Thread.Key. The first known one wins.
	Refs []string `json:"refs,omitempty"`
	// Names become refs of the conversation.
	Names []string `json:"names,omitempty"`
	// Beside holds the keys or refs of other conversations in the same thread of the platform.
	// While a person holds one of them, the message waits for a person too.
	Beside []string `json:"beside,omitempty"`
	// KnownOnly has the event ignored unless its conversation exists.
	KnownOnly bool `json:"known_only,omitempty"`

	// Report, if set, is all that the event is. Names then become refs of the part's conversation.
	Report *Report `json:"report,omitempty"`
	// Room is set for what is done in the team's own chat.
	Room *InRoom `json:"room,omitempty"`

	// Party is the author.
	Party Party `json:"party"`
	// SoleParty says that no other party can write in the thread, so that this is its party under whatever id.
	SoleParty bool `json:"sole_party,omitempty"`
	// Consent is set if the message opts out of being written to, or may opt in again.
	Consent Consent `json:"consent,omitempty"`
	// Operator is set if the author is staff. Their message takes the
	// conversation over, unless they opened it themselves.
	Operator *Operator `json:"operator,omitempty"`
	// HandbackBy, if set on a message, hands the conversation back once the message is stored.
	HandbackBy *Operator `json:"handback_by,omitempty"`
	// Quiet has a [Takeover] send no notice, since the party has seen the operator's words already.
	Quiet bool `json:"quiet,omitempty"`

	Text        string       `json:"text,omitempty"`
	Attachments []Attachment `json:"attachments,omitempty"`
	// Pressed is the [Choice.Token] of a button. The gateway then fills in Thread and Text, and without
	// a Route, the route of the message that the reply answered. Choice names a press in Thread instead.
	Pressed string `json:"pressed,omitempty"`
	Choice  *Press `json:"choice,omitempty"`
	// Context is what the message quotes, forwards or embeds.
	Context []Excerpt `json:"context,omitempty"`
	// RepliesTo is the MessageID of a quoted message whose text the platform leaves out. The gateway adds it to Context.
	RepliesTo string `json:"replies_to,omitempty"`
	// History holds the earlier messages that were cut from Text, the latest first, each without quote marks and header.
	// The gateway compares them with its record: what the sender typed into one joins Text, and one that
	// is not on record joins Context.
	History []Excerpt `json:"history,omitempty"`
	// Unreadable, if set, names what a person sent that could not be read, such as "a Telegram story".
	// The message is stored with whatever text it has, and waits for a person.
	Unreadable string `json:"unreadable,omitempty"`
	// Metadata is a JSON object about this message, passed on to the agent.
	Metadata json.RawMessage `json:"metadata,omitempty"`
	// Aside, if set, says why the message is stored but needs no answer.
	Aside string `json:"aside,omitempty"`
	// Doubtful says that Aside is a guess. Operators are told, and may release the message.
	// With [Close] it says that the close is one, so that it applies only to a finished conversation.
	Doubtful bool `json:"doubtful,omitempty"`

	// Route is what Send needs to answer this message. It is opaque to the
	// gateway, and never shown or exported, so it may hold tokens.
	Route []byte `json:"route,omitempty"`
	// Place tells apart messages that must be answered separately, such as two
	// review threads of one pull request. They never share a turn.
	Place string `json:"place,omitempty"`
	// Placeholder says that the platform shows something until it is answered. See [Settler].
	Placeholder bool `json:"placeholder,omitempty"`

	// Cursor, if named, is saved with the event whatever its outcome.
	Cursor Cursor `json:"-"`
	// Attended says that the sender is shown a refusal, so it needs no quarantine.
	Attended bool `json:"-"`
}

// Thread describes the conversation that an event belongs to.
type Thread struct {
	// Key identifies the conversation within its channel.
	Key   string `json:"key"`
	Title string `json:"title,omitempty"`
	URL   string `json:"url,omitempty"`
	// Metadata is a JSON object. Title, URL and Metadata replace the stored ones unless empty.
	Metadata json.RawMessage `json:"metadata,omitempty"`
	// Opener is who began the thread, if that is not the event's author.
	Opener *Party `json:"opener,omitempty"`
	// Opening is the text that began a thread which the gateway joins midway.
	Opening string `json:"opening,omitempty"`
}

// Party is whoever writes from outside.
type Party struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Kind is free text, such as "user", "visitor" or "system".
	Kind string `json:"kind"`
	// Verified says that the platform vouches for ID.
	Verified bool `json:"verified"`
}

// Operator is a person who may take over. Staff known only to a platform have
// an ID of the form "kind:account".
type Operator struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

// Attachment is a file that came with a message. Set one of Data, Ref, URL and Error.
type Attachment struct {
	Name        string `json:"name"`
	ContentType string `json:"content_type,omitempty"`
	Size        int64  `json:"size,omitempty"`
	// Data is stored with the message.
	Data []byte `json:"data,omitempty"`
	// Ref is handed to [Fetcher.Fetch] when someone opens the file. It is never shown.
	Ref string `json:"ref,omitempty"`
	// URL is shown as it is.
	URL string `json:"url,omitempty"`
	// Error says why the file did not arrive.
	Error string `json:"error,omitempty"`
}

// Cursor is a listener's place in a stream of events.
type Cursor struct {
	Name  string
	Value string
}
