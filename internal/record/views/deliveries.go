package views

import (
	"cmp"
	"context"
	"time"

	"chatgateway/channels"
	"chatgateway/internal/auth"
	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/lib/payload"
	"chatgateway/sqlstore"
)

// Delivery is a delivery as operators see it. It never shows a route.
type Delivery struct {
	ID             string               `json:"id"`
	ConversationID string               `json:"conversation_id"`
	Channel        string               `json:"channel"`
	Seq            int64                `json:"seq"`
	Target         string               `json:"target"`
	Kind           string               `json:"kind"`
	Role           channels.Role        `json:"role"`
	Text           string               `json:"text"`
	State          ledger.DeliveryState `json:"state"`
	Attempts       int64                `json:"attempts"`
	PartsSent      int                  `json:"parts_sent"`
	PlatformIDs    []string             `json:"platform_ids,omitempty"`
	LastError      *string              `json:"last_error"`
	// Reason says why it was withdrawn.
	Reason     string    `json:"reason,omitempty"`
	Fenced     bool      `json:"fenced"`
	ReplacedBy string    `json:"replaced_by,omitempty"`
	CreatedAt  time.Time `json:"created_at"`
	DueAt      time.Time `json:"due_at,omitzero"`
	EndedAt    time.Time `json:"ended_at,omitzero"`
	// Preview is the start of Text as the party would read it.
	Preview   string `json:"preview"`
	PartyName string `json:"party_name"`
	Reported
	Offer
}

// Reported is what a platform has said of all of a delivery's parts.
type Reported struct {
	DeliveredAt time.Time `json:"delivered_at,omitzero"`
	ReadAt      time.Time `json:"read_at,omitzero"`
}

func reportedOf(d *ledger.Delivery) Reported {
	delivered, read := d.Fates.Whole(d.Parts)
	return Reported{delivered.Std(), read.Std()}
}

// Offer is what an operator can do with a delivery now.
type Offer struct {
	// Actions are those of approve, retry and withdraw that would be taken, and would have an effect.
	Actions []string `json:"actions,omitempty"`
	// TakesOver says that it would go as the operator's own reply.
	TakesOver bool `json:"takes_over,omitempty"`
	// InDoubt says that an attempt may have arrived already.
	InDoubt bool `json:"in_doubt,omitempty"`
}

func offerOn(d ledger.Delivery, c *ledger.Conversation, banned bool) Offer {
	d.Conversation = c
	offer := Offer{TakesOver: d.GoesAsOperators() || d.IsOperatorsDraft(), InDoubt: d.InDoubt}
	mayGo := !banned || !d.IsForParty()
	if mayGo && d.Approvable() {
		offer.Actions = append(offer.Actions, "approve")
	}
	paused := d.State == ledger.Pending && (c.Policy.Suspended || d.AwaitsParty)
	if mayGo && d.Retryable() && !paused {
		offer.Actions = append(offer.Actions, "retry")
	}
	if d.Withdrawable() {
		offer.Actions = append(offer.Actions, "withdraw")
	}
	return offer
}

const selectDeliveries = `SELECT ` + ledger.DeliveryColumns + `,
	COALESCE((SELECT e.text FROM entries e WHERE e.conversation_id = d.conversation_id AND e.seq = d.seq
		AND d.kind <> 'mirror'), '')
	FROM deliveries d WHERE d.kind <> 'settlement' AND (d.kind <> 'mirror' OR d.due_at > 0)`

type deliveryRow struct {
	*ledger.Delivery
	text string
}

func scanDelivery(row sqlstore.Row) (d deliveryRow, err error) {
	d.Delivery, err = ledger.ScanDelivery(withExtra{row, &d.text})
	return d, err
}

func (r *Reader) deliveryOf(tx *sqlstore.Tx, c *ledger.Conversation, d deliveryRow) (Delivery, error) {
	banned, err := ledger.RepliesRefused(tx, c)
	if err != nil {
		return Delivery{}, err
	}
	view := Delivery{
		ID: d.ID.String(), ConversationID: d.ConversationID.String(), Channel: d.Channel, Seq: d.Seq, Target: d.Target,
		Kind: d.Kind, Role: d.Role, Text: cmp.Or(string(d.Event), d.text), State: d.State,
		Attempts: d.Epoch, PartsSent: d.PartsSent, PlatformIDs: d.PlatformIDs, LastError: orNull(d.Reason),
		Fenced: d.Fenced, ReplacedBy: d.ReplacedBy.String(), CreatedAt: d.CreatedAt.Std(), EndedAt: d.EndedAt.Std(),
		Reported: reportedOf(d.Delivery), Offer: offerOn(*d.Delivery, c, banned),
	}
	if d.State == ledger.Withdrawn {
		view.LastError, view.Reason = nil, d.Reason
	}
	if d.State == ledger.Pending {
		view.DueAt = d.DueAt.Std()
	}
	view.Preview = previewLine(r.Markdown.Plain(payload.Clip(view.Text, 1000)))
	view.PartyName, err = partyName(tx, c)
	return view, err
}

// withExtra reads one more column than its caller asks for.
type withExtra struct {
	sqlstore.Row
	extra *string
}

func (w withExtra) Scan(dest ...any) error { return w.Row.Scan(append(dest, w.extra)...) }

// Delivery returns one of a conversation's deliveries.
func (r *Reader) Delivery(tx *sqlstore.Tx, c *ledger.Conversation, id stored.DeliveryID) (Delivery, error) {
	d, err := scanDelivery(tx.QueryRow(selectDeliveries+` AND d.id = $1`, id))
	if err != nil {
		return Delivery{}, err
	}
	return r.deliveryOf(tx, c, d)
}

// Deliveries lists deliveries, newest first.
func (r *Reader) Deliveries(ctx context.Context, o *auth.Operator, f WorkFilter, p Page) (List[Delivery], error) {
	states := []string{"draft", "pending", "sending", "sent", "uncertain", "failed", "withdrawn", "recorded", "unsent"}
	if err := oneOf("state", f.State, states...); err != nil {
		return List[Delivery]{}, err
	}
	q := (&query{text: selectDeliveries}).within(o, "d.channel", f.Channel)
	switch ledger.DeliveryState(f.State) {
	case "":
	case ledger.Sent, ledger.Recorded:
		q.where(`d.state = ?`, f.State)
	case "unsent":
		q.where(`d.state IN ('pending', 'sending') AND d.state NOT IN ('sent', 'recorded')`)
	default:
		q.where(`d.state = ? AND d.state NOT IN ('sent', 'recorded')`, f.State) // the second half finds the index
	}
	item := func(tx *sqlstore.Tx, d deliveryRow) (Delivery, position, error) {
		c, err := r.conversationRow(tx, d.ConversationID)
		if err != nil {
			return Delivery{}, position{}, err
		}
		view, err := r.deliveryOf(tx, c, d)
		return view, position{major: int64(d.ID)}, err
	}
	return newestViewed(ctx, r, "deliveries", q, "d.id", p, scanDelivery, item)
}
