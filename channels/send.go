package channels

import (
	"fmt"
	"time"
)

// Role is the side that an author is on.
type Role string

// The roles.
const (
	RoleParty    Role = "party"
	RoleAgent    Role = "agent"
	RoleOperator Role = "operator"
	RoleSystem   Role = "system"
)

// Author is who wrote an entry.
type Author struct {
	Role Role   `json:"role"`
	ID   string `json:"id"`
	Name string `json:"name"`
}

// Part is one platform message's worth of a reply.
type Part struct {
	// Key is the same for every attempt at this part and unique otherwise:
	// at most 25 letters and digits.
	Key string
	// Tag names this attempt in a [Report]. It is at most 80 ASCII characters.
	Tag string
	// Invitation asks for the message that invites the party to write again, and for no content. See [Policy.Window].
	Invitation bool
	// Route is the [Event.Route] of the message being answered.
	Route []byte
	// Text is Markdown. It is empty in a part that is only a file.
	Text string
	// Attachments, Choices and Sources are set only as [Forms] asks. An attachment has
	// its Data, which must not be changed or kept, and a URL that lasts 30 days.
	Attachments []Attachment
	Choices     []Choice
	Sources     []Source
	// Index counts the reply's parts from 0.
	Index  int
	Author Author
	// Queued is when the reply was written. No attempt began before it.
	Queued time.Time

	ConversationID  string
	ConversationKey string
	Seq             int64
}

// Sent is the platform's word that a part arrived.
type Sent struct {
	// ID is the platform's id for the message, if it gives one.
	ID string
	// MessageID is the [Event.MessageID] under which a deletion of it would come.
	MessageID string
	// Names become refs of the conversation. See [Event.Refs].
	Names []string
	// Pause holds back the channel's next send, when its allowance is spent.
	Pause time.Duration
	// AwaitReport holds back the conversation's next send until a [Report] comes, and no longer than this.
	AwaitReport time.Duration
}

// Outcome classifies a failed send.
type Outcome int

// The outcomes.
const (
	Unknown   Outcome = iota // the part may have arrived
	Temporary                // it did not arrive; try again
	Permanent                // it did not arrive and never will
)

// SendError is a classified failure of a call to a platform.
type SendError struct {
	Outcome Outcome
	// Reason is shown to operators. It must hold no secret.
	Reason string
	// RetryAfter is the least wait that the platform asked for.
	RetryAfter time.Duration
	// WholeChannel applies RetryAfter to every conversation of the channel.
	WholeChannel bool
	// Shortage says that the gateway itself lacked something, such as a file descriptor.
	Shortage bool
	// Gone says that the thread has been deleted. A bridge then makes another.
	Gone bool
	// OptedOut says that the party has opted out, and WindowClosed that [Policy.Window] is over for them.
	OptedOut, WindowClosed bool
}

// Fail returns a failure with a formatted reason.
func Fail(outcome Outcome, format string, args ...any) *SendError {
	return &SendError{Outcome: outcome, Reason: fmt.Sprintf(format, args...)}
}

func (e *SendError) Error() string { return e.Reason }
