// Package channels is what every platform shares: the event, the party, the
// adapter contract, send errors and text splitting.
//
// An adapter translates and nothing more. It keeps no database and no retry
// loop: whatever it needs later travels with an [Event] as a value and comes
// back with a [Part].
package channels

import (
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"net/url"
	"time"
)

// Adapter connects one configured channel to its platform. It must be safe for
// concurrent use. Further abilities are the optional interfaces [Listener],
// [Hosted], [Keeper], [Finder], [Prober], [Settler], [Typer], [Fetcher], [Addresser], [Initiator], [Renamer],
// [Bridger], [Handshaker], [Checker], [Adviser] and [Simulator].
type Adapter interface {
	// Traits describes the channel. The answer never changes.
	Traits() Traits

	// Receive verifies and parses a request to /hooks/{channel}. It fails with
	// a [*Refusal]: [BadSignature] stores nothing, while [Malformed] says that
	// the sender is genuine, so the body goes to quarantine.
	Receive(ctx context.Context, r Request) (Inbound, error)

	// Send makes one attempt at one part, without waiting for rate limits.
	// An error that is not a [*SendError] counts as an unknown outcome.
	Send(ctx context.Context, p Part) (Sent, error)
}

// Env is what the gateway gives an adapter's constructor, beside its settings.
// A constructor must not use the network.
type Env struct {
	// Channel is the channel's id.
	Channel string
	// HookURL is the public address of /hooks/{channel}.
	HookURL string
	// Operators maps platform user ids to the configured operators who may act on this channel.
	// [Env.Staff] also knows those who come and go while the gateway runs.
	Operators map[string]Operator
	// CurrentOperators, if set, returns Operators as they are now. It is quick, and safe for concurrent use.
	CurrentOperators func() map[string]Operator
	// ReadOnly, if set, knows the user ids of read-only operators, whom no role on the platform makes staff.
	ReadOnly func(account string) bool
	// Rooms are those of the bridges that the channel carries. See [Bridger].
	Rooms []string
	// HTTP follows no redirects and has no time-out of its own. An adapter
	// that has credentials to call its platform needs it, and Log.
	HTTP *http.Client
	Log  *slog.Logger
}

// Outlet says what becomes of a channel's replies.
type Outlet int

// The outlets.
const (
	Recorded Outlet = iota // there is nowhere to send
	Pushed                 // through [Adapter.Send]
	Pulled                 // the party reads them from the gateway
)

// Traits are the fixed facts about a channel that the core acts on.
type Traits struct {
	Outlet Outlet
	// NoHook says that, as configured, nothing is to be posted to the channel's hook.
	NoHook bool
	// CatchesUp says that a [Listener] only fetches what the hook has missed, so the channel works without it.
	CatchesUp bool
	// MaxBody bounds a request, in bytes. Zero means 1 MiB.
	MaxBody int64
	// MaxText bounds one part; longer replies are split. Zero means no bound.
	MaxText int
	// Weigh says how much of MaxText a rune takes once sent. Nil means 1.
	Weigh func(rune) int
	// Forms says what Send takes beside text.
	Forms Forms
	// Idempotent promises that sending a part again under the same key shows
	// it once, so that an unknown outcome can simply be retried.
	Idempotent bool
	// Reports says that a [Report] follows a send, so that an unknown outcome waits a moment to be settled by one.
	Reports bool
	// Gap is the least time between two sends on the channel.
	Gap time.Duration
	// MaxSends bounds the sends under way on the channel, over all gateways. The rest stay queued.
	// Zero leaves it to the gateway.
	MaxSends int
	// Defaults, if set, adjusts the policy before the configuration does.
	Defaults func(*Policy)
}

// TakesHook reports whether events arrive at /hooks/{channel}.
func (t Traits) TakesHook() bool { return !t.NoHook && t.Outlet != Pulled }

// Request is an HTTP request to a channel's hook, with its body read.
type Request struct {
	Header http.Header
	Body   []byte
	// PathSecret is the segment after the channel's id, if any.
	PathSecret string
	// Rest is all that follows the channel's id in the address, as it was sent: any further path, and the query.
	Rest string
	At   time.Time
}

// Inbound is a verified request, understood.
type Inbound struct {
	Event Event
	// More are the request's further events, which are admitted in order. Respond then gets the first
	// receipt, and the gravest error: that of an event which is not stored, or else a refusal.
	More []Event
	// Respond, if set, gives the answer that the platform demands for the
	// outcome of admitting Event; a nil answer means the usual one. It is also
	// heeded beside a [Malformed] refusal. Unless err is nil or a [*Refusal]
	// the event is not stored, and must not be acknowledged.
	Respond func(receipt Receipt, err error) *Response
	// Patience, if set, is how long the platform waits for that answer.
	Patience time.Duration
}

// Response is an HTTP answer in a platform's own form.
type Response struct {
	Status int
	// JSON is the body. It may be empty.
	JSON []byte
	// Body stands in place of JSON if ContentType is set.
	ContentType string
	Body        []byte
}

// Acknowledge returns the plain 200 that a platform wants for any event that
// it need not send again. Its body says what became of the event.
func Acknowledge(receipt Receipt, refusal *Refusal) *Response {
	if refusal != nil {
		receipt = Receipt{Status: "refused", Reason: refusal.Error()}
	}
	body, _ := json.Marshal(receipt) // a receipt always marshals
	return &Response{Status: http.StatusOK, JSON: body}
}

// Handshaker is an adapter whose platform tests the hook's address by a GET.
type Handshaker interface {
	// Handshake answers that, or fails with a [BadSignature] refusal.
	Handshake(query url.Values) (*Response, error)
}

// Listener is an adapter that fetches events itself, over a long connection or
// by polling.
type Listener interface {
	// Listen runs until ctx ends, on one gateway at a time. After an error it
	// is called again with backoff, unless that is a [Permanent] failure.
	// Returning nil means that there is nothing more to do.
	Listen(ctx context.Context, host Host) error
}

// Hosted is an adapter that needs its [Host] in Receive or Send, and so on every gateway.
type Hosted interface {
	// SetHost is called before the adapter takes an event or sends, and not at all by
	// commands that only check it, unless it is a [Keeper]. This host's Report is nil.
	SetHost(host Host)
}

// Host is what a [Listener] or a [Hosted] adapter may ask of the gateway.
type Host struct {
	// Admit stores an event. With a nil error or a [*Refusal] the event has
	// been dealt with and its cursor has moved; otherwise offer it again.
	Admit func(context.Context, Event) (Receipt, error)
	// Values returns the channel's durable values, cursors included, whose
	// names start with prefix.
	Values func(ctx context.Context, prefix string) (map[string]string, error)
	// Save sets a durable value. An empty one is removed.
	Save func(ctx context.Context, name, value string) error
	// Report tells operators whether the connection is up, and if not, why.
	Report func(up bool, detail string)
}

// Finder is an adapter that can tell whether a part with an unknown outcome arrived.
type Finder interface {
	// Find returns found false only if the part is safe to send again.
	// A [Permanent] failure means that it cannot be known.
	Find(ctx context.Context, p Part) (sent Sent, found bool, err error)
}

// Prober is an adapter that can tell, without sending, whether its platform is still down.
// That spares a reply which could only end as uncertain.
type Prober interface {
	// Probe makes a call that has no effect.
	Probe(ctx context.Context) error
}

// Settler is an adapter whose events may leave a placeholder on the platform.
type Settler interface {
	// Settle is called, after any reply, once the agent has no more to say to
	// an event with [Event.Placeholder]. If the placeholder still shows, it
	// must be replaced or removed. It may be called again. p has no text.
	Settle(ctx context.Context, p Part) error
}

// Typer is an adapter that can show that a reply is being written.
type Typer interface {
	// Typing is called every few seconds while a turn runs.
	Typing(ctx context.Context, route []byte) error
}

// Fetcher is an adapter whose attachments are fetched on demand, by [Attachment.Ref].
type Fetcher interface {
	Fetch(ctx context.Context, ref string) ([]byte, error)
}

// Addresser is an adapter that can write to someone who has not written to it,
// and so carry another channel's replies to a party who has left.
type Addresser interface {
	// Address returns the route to an address, or says what is wrong with it.
	// It must not use the network.
	Address(to string) (route []byte, err error)
}

// Renamer is an adapter whose older conversations lack refs by which it finds the newer ones.
type Renamer interface {
	// NamesOf returns the refs of the conversation with this key. The gateway asks once for each
	// stored conversation, before it takes an event. Of two with one ref, one that a person holds gets it,
	// and [Event.Beside] sees both.
	NamesOf(key string) []string
}

// PlaceRenamer is a [Renamer] that now finds a conversation by what was only an [Event.Place] in it.
type PlaceRenamer interface {
	Renamer
	// NamesOfPlace is asked for each place of the conversation with this key.
	NamesOfPlace(key, place string) []string
}

// Checker is an adapter that can try its credentials.
type Checker interface {
	// Check returns findings for a person to read, or says what is wrong.
	Check(ctx context.Context) ([]string, error)
}

// Adviser is an adapter with something to say about its set-up, for `gateway check`.
type Adviser interface {
	// Hints must not use the network.
	Hints() []string
}

// Simulator is an adapter that can play its own platform, for `gateway send`.
type Simulator interface {
	// Simulate returns a request that Receive accepts.
	Simulate(s Sample) (Request, error)
}

// Sample describes a test event: a saved Body, or else Text in Conversation.
type Sample struct {
	ID           string
	Conversation string
	Text         string
	Body         []byte
	// Type is the platform's name for the kind of event, where a header carries it.
	Type string
	At   time.Time
}
