package channels

import "time"

// Policy is the rules of one channel that hold for every kind. The tagged
// fields are its configuration keys.
type Policy struct {
	// Agent answers the channel. Without one, every message requests a person.
	Agent string `yaml:"agent"`
	// Mode is "auto", or "approve" to have agent replies wait as drafts.
	Mode string `yaml:"mode" validate:"oneof=auto approve"`
	// WhileRequested is "answer", or "silent" to start no turn while a person is sought.
	WhileRequested string `yaml:"while_requested" validate:"oneof=answer silent"`
	Suspended      bool   `yaml:"suspended"`
	// BridgeOnly has the channel ignore all that is written outside the rooms of its bridges.
	BridgeOnly bool `yaml:"bridge_only"`
	// Previews shows a [Pulled] channel's party the agent's answer while it is written.
	Previews bool `yaml:"previews"`

	// Debounce is the quiet time before a turn.
	Debounce time.Duration `yaml:"debounce"`
	// DebounceMax is the longest that Debounce may put a turn off. Zero means five times Debounce.
	DebounceMax     time.Duration `yaml:"debounce_max"`
	MessagesPerTurn int           `yaml:"messages_per_turn" validate:"min=1,max=1000"`

	// AssignTo names a role, whose operators get the requests for a person in turn.
	AssignTo string `yaml:"assign_to"`
	// AskRating has the party asked for a score after a close.
	AskRating bool `yaml:"ask_rating"`

	RemindAfter   time.Duration `yaml:"remind_after"`
	HandbackAfter time.Duration `yaml:"handback_after"`
	ReplayWindow  time.Duration `yaml:"replay_window"`
	Retention     time.Duration `yaml:"retention"`
	// GiveUpAfter is how long a reply is retried before it counts as failed.
	GiveUpAfter time.Duration `yaml:"give_up_after" validate:"gt=0"`

	// EmailVia names the channel that mails a [Pulled] channel's party the
	// operators' replies which they have not seen within EmailAfter.
	EmailVia   string        `yaml:"email_via"`
	EmailAfter time.Duration `yaml:"email_after"`

	Notices    Notices    `yaml:"notices"`
	Limits     Limits     `yaml:"limits"`
	Quarantine Quarantine `yaml:"quarantine"`

	Outlet Outlet `yaml:"-"`
	// Window, if set, is how long after a party's message the platform takes replies. A later
	// reply is refused, unless the channel Invites: it then waits while the party is asked to write again.
	Window  time.Duration `yaml:"-"`
	Invites bool          `yaml:"-"`
	// Carries is set for a channel of whose limits an agent should know.
	Carries *Carries `yaml:"-"`
	// TurnTTL is how long a turn may live, from its creation.
	TurnTTL time.Duration `yaml:"-"`
	// RecoverWithin is how long a turn whose agent could not be reached waits for it to answer again.
	RecoverWithin time.Duration `yaml:"-"`
	// Operators are the ids of those who are told of the channel's alerts, beside the stored operators.
	Operators []string `yaml:"-"`
	// Subscriptions maps a lifecycle event's type to the ids of its subscribers.
	Subscriptions map[string][]string `yaml:"-"`
	// NextOpen returns the first moment from t on at which people are at work.
	// Nil means always.
	NextOpen func(t time.Time) time.Time `yaml:"-"`
}

// Notices tell the party about handoffs. An empty one is not sent.
// In Joined and Left, {name} stands for the operator's name.
type Notices struct {
	Requested string `yaml:"requested"`
	Away      string `yaml:"away"`
	Joined    string `yaml:"joined"`
	Left      string `yaml:"left"`
	// Rating is the question under AskRating. An empty one is the usual question.
	Rating string `yaml:"rating"`
}

// Limits bound what a channel takes and spends. Zero switches one off.
// A period starts with the first thing counted in it.
type Limits struct {
	EventsPerMinute                  int64 `yaml:"events_per_minute"`
	NewConversationsPerHour          int64 `yaml:"new_conversations_per_hour"`
	MessagesPerPartyPerDay           int64 `yaml:"messages_per_party_per_day"`
	CharsPerMessage                  int64 `yaml:"chars_per_message"`
	WaitingPerConversation           int64 `yaml:"waiting_per_conversation"`
	WaitingPerChannel                int64 `yaml:"waiting_per_channel"`
	AgentTurnsPerConversationPerHour int64 `yaml:"agent_turns_per_conversation_per_hour"`
	AgentTurnsPerDay                 int64 `yaml:"agent_turns_per_day"`
}

// Quarantine bounds the refused events that a channel keeps.
type Quarantine struct {
	MaxEvents int64         `yaml:"max_events" validate:"min=1"`
	MaxBytes  int64         `yaml:"max_bytes" validate:"min=1"`
	MaxAge    time.Duration `yaml:"max_age" validate:"gt=0"`
}

// DefaultPolicy returns the rules of a channel that sets nothing.
func DefaultPolicy() Policy {
	const day = 24 * time.Hour
	return Policy{
		Mode:            "auto",
		WhileRequested:  "answer",
		Previews:        true,
		MessagesPerTurn: 50,
		RemindAfter:     15 * time.Minute,
		ReplayWindow:    3 * day,
		EmailAfter:      2 * time.Minute,
		GiveUpAfter:     day,
		TurnTTL:         time.Hour,
		RecoverWithin:   day,
		Limits: Limits{
			EventsPerMinute:                  600,
			NewConversationsPerHour:          1000,
			MessagesPerPartyPerDay:           500,
			CharsPerMessage:                  70_000,
			WaitingPerConversation:           1000,
			WaitingPerChannel:                100_000,
			AgentTurnsPerConversationPerHour: 60,
			AgentTurnsPerDay:                 5000,
		},
		Quarantine: Quarantine{MaxEvents: 10_000, MaxBytes: 256 << 20, MaxAge: 30 * day},
	}
}
