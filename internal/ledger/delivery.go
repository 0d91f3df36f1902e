package ledger

import (
	"crypto/rand"
	"encoding/json"
	"time"

	"chatgateway/channels"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/ledger/work"
	"chatgateway/sqlstore"
)

// DeliveryState is how far a delivery has come.
type DeliveryState string

// The states of a delivery.
const (
	Draft     DeliveryState = "draft"
	Pending   DeliveryState = "pending"
	Sending   DeliveryState = "sending"
	Sent      DeliveryState = "sent"
	Uncertain DeliveryState = "uncertain"
	Failed    DeliveryState = "failed"
	Withdrawn DeliveryState = "withdrawn"
	Recorded  DeliveryState = "recorded"
)

// The kinds of delivery.
const (
	KindReply      = "reply"
	KindNotice     = "notice"
	KindSettlement = "settlement" // see channels.Settler
	KindCopy       = "copy"       // a reply again, by mail
	KindEvent      = "event"      // for a subscription
	KindMirror     = "mirror"     // for a thread in the team's chat
)

// keyLength leaves room for a part's number within 25 characters.
const keyLength = 20

func newDeliveryKey() string { return rand.Text()[:keyLength] }

// ChannelTarget names a channel as the receiver of deliveries.
func ChannelTarget(channel string) string { return "channel:" + channel }

// SubscriptionTarget names a subscription as the receiver of deliveries.
func SubscriptionTarget(id string) string { return "subscription:" + id }

// Delivery is a delivery's row. One from a [Tx] may be changed through its methods.
type Delivery struct {
	ID             stored.DeliveryID
	ConversationID stored.ConversationID
	Seq            int64
	Channel        string
	Target         string
	Kind           string
	Role           channels.Role
	State          DeliveryState
	CreatedAt      stored.Time
	// DueAt is when to try if pending, or 0 behind another; when its lease ends if sending.
	DueAt stored.Time
	DeliveryProgress

	// Conversation is set on a locked delivery.
	Conversation *Conversation
	damaged      bool
}

// DeliveryProgress is the part of a delivery that is stored as JSON.
type DeliveryProgress struct {
	// Key is random, so that no receiver can take a new reply for an old one.
	Key      string `json:"key"`
	RouteSeq int64  `json:"route,omitempty"`
	// Answers are the messages that become unanswered again if a takeover withdraws it.
	Answers work.Span     `json:"answers,omitzero"`
	Turn    stored.TurnID `json:"turn,omitempty"`
	// AlsoAnswers are those that an operator's reply dealt with, and those of earlier replies that never left.
	AlsoAnswers work.Spans `json:"also_answers,omitempty"`
	// Route and NotBefore belong to a copy.
	Route     []byte      `json:"copy_route,omitempty"`
	NotBefore stored.Time `json:"not_before,omitempty"`
	// Event is the body for a subscription.
	Event json.RawMessage `json:"event,omitempty"`
	// Batch is a mirror's, from its first attempt on.
	Batch *work.Batch `json:"batch,omitempty"`

	PartsSent   int      `json:"parts_sent,omitempty"`
	PlatformIDs []string `json:"platform_ids,omitempty"`
	// Listed says that its choices went as a numbered list.
	Listed bool `json:"listed,omitempty"`
	// Parts is how many it has, on a channel with reports. Fates are those reports.
	Parts int        `json:"parts,omitempty"`
	Fates work.Fates `json:"fates,omitempty"`
	// RetriedEpochs has, for each part, the last attempt that a retry has replaced.
	RetriedEpochs []int64 `json:"retried_epochs,omitempty"`
	// AwaitsParty says that it waits for the party to write again, or that its attempt invites them to.
	AwaitsParty bool `json:"awaits_party,omitempty"`
	// Epoch is the token of the lease: it rises with every attempt.
	Epoch int64 `json:"epoch,omitempty"`
	// Failures counts the failed attempts since the last progress, the first at FailingSince.
	Failures     int         `json:"failures,omitempty"`
	FailingSince stored.Time `json:"failing_since,omitempty"`
	// InDoubt says that the next part may have arrived already.
	InDoubt bool `json:"in_doubt,omitempty"`
	// RetriedAt is when an operator last sent it again after it had been given up.
	RetriedAt stored.Time `json:"retried_at,omitempty"`
	// Reason is the last error, or why it was withdrawn.
	Reason string `json:"reason,omitempty"`
	// Fenced says that the fence withdrew it.
	Fenced     bool              `json:"fenced,omitempty"`
	ReplacedBy stored.DeliveryID `json:"replaced_by,omitempty"`
	EndedAt    stored.Time       `json:"ended_at,omitempty"`
}

// DeliveryColumns are what [ScanDelivery] reads, from a table named d.
const DeliveryColumns = `d.id, d.conversation_id, d.seq, d.channel, d.target, d.kind, d.role, d.state,
	d.created_at, d.due_at, d.progress`

// ScanDelivery reads [DeliveryColumns].
func ScanDelivery(row sqlstore.Row) (*Delivery, error) {
	var d Delivery
	var progress []byte
	err := row.Scan(&d.ID, &d.ConversationID, &d.Seq, &d.Channel, &d.Target, &d.Kind, &d.Role, &d.State,
		&d.CreatedAt, &d.DueAt, &progress)
	if err != nil {
		return nil, stored.Found(err)
	}
	if json.Unmarshal(progress, &d.DeliveryProgress) != nil {
		d.DeliveryProgress, d.damaged = DeliveryProgress{Key: newDeliveryKey(), Reason: damagedRow}, true
	}
	return &d, nil
}

// deliveries returns those of the conversation that meet a condition, in which $1 is its id.
func (c *Conversation) deliveries(condition string, args ...any) ([]*Delivery, error) {
	found, err := sqlstore.Query(c.tx.sql, ScanDelivery,
		`SELECT `+DeliveryColumns+` FROM deliveries d WHERE d.conversation_id = $1 AND `+condition,
		append([]any{int64(c.ID)}, args...)...)
	for _, d := range found {
		d.Conversation = c
		delete(c.tx.ahead.deliveries, d.ID)
	}
	return found, err
}

const isOpen = `d.state IN ('draft', 'pending', 'sending')`

func (c *Conversation) delivery(id stored.DeliveryID) (d *Delivery, err error) {
	d = take(c.tx.ahead.deliveries, id)
	if d == nil {
		d, err = ScanDelivery(c.tx.sql.QueryRow(`SELECT `+DeliveryColumns+` FROM deliveries d WHERE d.id = $1`, int64(id)))
	}
	if err == nil {
		d.Conversation = c
	}
	return d, err
}

// LockDelivery returns a delivery under its conversation's lock, or [stored.ErrNotFound].
func (tx *Tx) LockDelivery(id stored.DeliveryID) (*Delivery, error) {
	c, err := tx.lockOwner("deliveries", int64(id), tx.ahead.deliveryOwner(int64(id)))
	if err != nil {
		return nil, err
	}
	return c.delivery(id)
}

// enqueue stores a new delivery, for the conversation's own channel unless it has a target.
func (c *Conversation) enqueue(d *Delivery) error {
	d.Conversation, d.ConversationID, d.Channel = c, c.ID, c.Channel
	d.CreatedAt, d.Key = c.tx.Now(), newDeliveryKey()
	if d.Target == "" {
		d.Target = ChannelTarget(c.Channel)
	}
	if d.State == Pending {
		if err := d.joinLine(); err != nil {
			return err
		}
	}
	progress, err := json.Marshal(&d.DeliveryProgress)
	if err != nil {
		return err
	}
	id, err := c.tx.nextID("deliveries")
	if err != nil {
		return err
	}
	d.ID, c.line = stored.DeliveryID(id), line{}
	err = c.tx.sql.QueueRow(`INSERT INTO deliveries
		(id, conversation_id, seq, channel, target, kind, role, state, created_at, due_at, progress)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)`,
		id, int64(c.ID), d.Seq, d.Channel, d.Target, d.Kind, string(d.Role), string(d.State),
		int64(d.CreatedAt), int64(d.DueAt), string(progress))
	if err != nil || d.EndedAt == 0 {
		return err
	}
	return d.tellLinks()
}

// joinLine puts the delivery in its line. Only the head of a line has a due time,
// so a stuck conversation costs the claims of the others nothing.
func (d *Delivery) joinLine() error {
	c := d.Conversation
	switch outlet := c.Policy.Outlet; {
	case d.Target != ChannelTarget(c.Channel) || outlet == channels.Pushed:
	case outlet == channels.Pulled:
		d.State, d.EndedAt = Sent, c.tx.Now()
		return nil
	default:
		d.State, d.EndedAt = Recorded, c.tx.Now()
		return nil
	}
	ahead, err := d.othersInLine(`d.state <> 'draft'`)
	d.State, c.line = Pending, line{}
	if len(ahead) == 0 {
		d.dueAt(c.tx.Now())
	}
	return err
}

func (d *Delivery) dueAt(t stored.Time) {
	d.DueAt = max(t, d.NotBefore)
	d.Conversation.tx.sql.Wake(TopicOutbox(d.Target))
}

func (d *Delivery) save() error {
	d.Conversation.changed = true
	progress, err := json.Marshal(&d.DeliveryProgress)
	if err != nil {
		return err
	}
	return d.Conversation.tx.sql.Queue(`UPDATE deliveries SET state = $2, due_at = $3, progress = $4 WHERE id = $1`,
		int64(d.ID), string(d.State), int64(d.DueAt), string(progress))
}

// end moves the delivery to a final state and lets the next in line go.
func (d *Delivery) end(state DeliveryState, reason string) error {
	return d.endAndPause(state, reason, 0)
}

// endAndPause is [Delivery.end] with a wait for the next.
func (d *Delivery) endAndPause(state DeliveryState, reason string, pause time.Duration) error {
	c, wasHead := d.Conversation, d.DueAt != 0
	if d.State == Pending || d.State == Sending {
		c.measure(SampleDelivery, string(state), d.CreatedAt)
	}
	d.State, d.Reason, d.DueAt, d.EndedAt = state, reason, 0, c.tx.Now()
	if err := d.save(); err != nil {
		return err
	}
	if wasHead {
		return firstError(d.letNextGo(pause), d.tellLinks)
	}
	return d.tellLinks()
}

func (d *Delivery) letNextGo(after time.Duration) error {
	next, err := d.othersInLine(`d.state = 'pending' ORDER BY d.id`)
	if err != nil || len(next) == 0 {
		return err
	}
	next[0].dueAt(d.Conversation.tx.Now().Add(after))
	return next[0].save()
}
