package outbox

import (
	"fmt"
	"log/slog"
	"strconv"
	"time"

	"chatgateway/channels"
	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/lib/worker"
)

// fullPause is the wait while others have all the sends that a target takes at once.
const fullPause = 100 * time.Millisecond

// attempt is one leased call: a send, a settlement, or a look-up after an unknown outcome.
type attempt struct {
	delivery stored.DeliveryID
	epoch    int64
	part     channels.Part
	// plain is sent if the part is refused for what it has beside text. listedInstead is set if it was, with choices.
	plain         string
	listedInstead *bool
	last          bool
	lookUp        bool
	settles       bool
	// probes says that the target is down, and that this is to find out whether it still is.
	probes bool
	// deadline counts from before the lease began, so a node that freezes after its claim sends nothing when it wakes.
	deadline time.Time
}

func (a attempt) LogValue() slog.Value {
	return slog.GroupValue(slog.String("delivery", a.delivery.String()))
}

// Claim begins the attempts that are due, or one probe while the target is down.
func (t *target) Claim(tx *ledger.Tx, most int, began time.Time) ([]attempt, time.Duration, error) {
	deadline := began.Add(callTimeout)
	outage, err := tx.LockOutage(t.name)
	if err != nil {
		return nil, 0, err
	}
	if outage.Failures > 0 {
		t.troubled.Store(true)
	}
	if outage.Down() && !outage.ProbeDue(tx.Now()) {
		return nil, outage.ProbeAt.Until(tx.Now()), nil
	}
	limit, err := t.room(tx, most)
	if err != nil || limit <= 0 {
		return nil, fullPause, err
	}
	due, err := t.due(tx, outage, limit)
	if err != nil {
		return nil, 0, err
	}
	attempts, err := t.beginAll(tx, due, outage, deadline)
	if err == nil && len(attempts) > 0 && outage.Down() {
		err = tx.TakeProbe(t.name)
	}
	if err != nil {
		return nil, 0, err
	}
	next, err := tx.NextDeliveryDue(t.name)
	wait := next.Until(tx.Now())
	if wait <= 0 && len(due) == 0 {
		wait = worker.LockedPause
	}
	return attempts, wait, err
}

func (t *target) beginAll(
	tx *ledger.Tx, due []*ledger.Delivery, outage ledger.Outage, deadline time.Time,
) (attempts []attempt, err error) {
	cargoes, err := tx.CargoOf(due)
	if err != nil {
		return nil, err
	}
	for i, d := range due {
		a, err := t.begin(d, cargoes[i], outage)
		if err != nil {
			return nil, fmt.Errorf("begin %s: %w", d.ID, err)
		}
		if a != nil {
			a.deadline, a.probes = deadline, outage.Down()
			attempts = append(attempts, *a)
		}
	}
	return attempts, nil
}

// due locks the deliveries to try now, which for a target that is down is one.
func (t *target) due(tx *ledger.Tx, outage ledger.Outage, limit int) ([]*ledger.Delivery, error) {
	switch {
	case !outage.Down():
		return tx.DueDeliveries(t.name, limit)
	case outage.ProbesNewest(tx.Now(), 0):
		return tx.NewestDue(t.name, 1)
	default:
		return tx.DueDeliveries(t.name, 1)
	}
}

// room returns how many of most attempts the target takes now.
func (t *target) room(tx *ledger.Tx, most int) (int, error) {
	if t.traits.Gap > 0 {
		most = 1
	}
	if t.traits.MaxSends == 0 {
		return most, nil
	}
	// Those of other nodes, and of the configuration before a reload, count too.
	underWay, err := tx.SendsUnderWay(t.name)
	return min(most, t.traits.MaxSends-underWay), err
}

// begin starts the next attempt at a locked delivery, or ends one that must have none.
// This is where every part of agent text meets the fence again.
func (t *target) begin(d *ledger.Delivery, cargo ledger.Cargo, outage ledger.Outage) (*attempt, error) {
	if d.State == ledger.Sending && d.AwaitsParty {
		return nil, d.Invited()
	}
	if d.State == ledger.Sending {
		d.InDoubt = true
		if err := d.RecordFailure("the gateway stopped or stalled during the send"); err != nil {
			return nil, err
		}
	}
	_, canFind := t.sender.(channels.Finder)
	settles := d.Kind == ledger.KindSettlement
	lookUp := d.InDoubt && canFind && !settles
	switch {
	case d.InDoubt && !lookUp && !settles && (!t.traits.Idempotent || d.BehindFence()):
		return nil, d.Abandon(ledger.Uncertain, d.Reason)
	case d.BehindFence() && !lookUp:
		return nil, d.Continue(0) // which withdraws it
	case d.WaitedOut(outage):
		return nil, d.GiveUp(outage.Reason)
	case cargo.Missing:
		return nil, d.Abandon(ledger.Failed, "its entry is missing from the log")
	case d.Kind == ledger.KindEvent:
		body, err := cargo.EventBody(func(files []ledger.File) { t.files.LinkForParty(files, d.CreatedAt.Std()) })
		if err != nil {
			return nil, err
		}
		cargo.Text, cargo.Facts = body, ledger.Facts{}
	case cargo.Report != nil:
		if cargo = t.sender.(Worder).Word(cargo); cargo.Text == "" {
			return nil, d.EndErased()
		}
	case cargo.Facts.Erased:
		return nil, d.EndErased()
	}
	clearance, err := d.Clear()
	if err != nil || clearance == ledger.Stopped {
		return nil, err
	}
	a, err := t.attemptAt(d, cargo, clearance)
	if a != nil {
		a.lookUp, a.settles = lookUp, settles
	}
	return a, err
}

// attemptAt begins the attempt at a delivery's next part, or at inviting its party.
func (t *target) attemptAt(d *ledger.Delivery, cargo ledger.Cargo, clearance ledger.Clearance) (*attempt, error) {
	pieces := t.piecesOf(d, cargo)
	if t.traits.Reports {
		d.Parts = len(pieces)
	}
	if d.PartsSent >= len(pieces) {
		return nil, d.EndWithoutPart()
	}
	next, part := pieces[d.PartsSent], cargo.Part
	if clearance == ledger.Invites {
		next, part.Invitation = piece{}, true
	}
	part.Text, part.Attachments, part.Choices, part.Sources = next.Text, next.Attachments, next.Choices, next.Sources
	part.Index, part.Key = d.PartsSent, d.Key+strconv.Itoa(d.PartsSent)
	d.Listed = d.Listed || next.listed
	if err := d.Begin(lease); err != nil {
		return nil, err
	}
	part.Tag = d.Tag()
	return &attempt{
		delivery: d.ID, epoch: d.Epoch, part: part, plain: next.plain, listedInstead: new(false),
		last: d.PartsSent == len(pieces)-1,
	}, nil
}

// piecesOf remembers the last long reply, which would otherwise be divided again for each of its parts.
func (t *target) piecesOf(d *ledger.Delivery, cargo ledger.Cargo) []piece {
	if d.ID == t.long && d.PartsSent > 0 && cargo.Report == nil { // a report changes with an erasure
		return t.longPieces
	}
	whole := channels.Content{Text: cargo.Text, Choices: cargo.Facts.Choices, Sources: cargo.Facts.Sources}
	for i, choice := range whole.Choices {
		if choice.URL == "" {
			whole.Choices[i].Token = d.Token(i)
		}
	}
	t.files.LinkForParty(cargo.Facts.Attachments, max(d.CreatedAt, d.RetriedAt).Std())
	for _, f := range cargo.Facts.Attachments {
		file := channels.Attachment{Name: f.Name, ContentType: f.ContentType, Size: f.Size, URL: f.URL, Ref: f.ID}
		whole.Attachments = append(whole.Attachments, file)
	}
	pieces := plan(whole, t.traits)
	if len(pieces) > 1 {
		t.long, t.longPieces = d.ID, pieces
	}
	return pieces
}
