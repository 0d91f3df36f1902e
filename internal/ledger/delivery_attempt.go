package ledger

import (
	"database/sql"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"chatgateway/channels"
	"chatgateway/internal/ledger/alerts"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/lib/payload"
	"chatgateway/sqlstore"
)

// alertAfterFailures is when a delivery that is still being retried is reported.
const alertAfterFailures = 5

const dueDeliveries = `SELECT ` + ConversationColumns + `, d.id
	FROM deliveries d JOIN conversations c ON c.id = d.conversation_id
	WHERE d.target = $1 AND d.due_at > 0 AND d.due_at <= $2 `

// DueDeliveries locks up to limit deliveries to a target that are due for an
// attempt, or whose last attempt's lease has run out.
func (tx *Tx) DueDeliveries(target string, limit int) ([]*Delivery, error) {
	return tx.lockDue(`ORDER BY d.due_at`, target, limit)
}

// NewestDue is [Tx.DueDeliveries] from the other end.
func (tx *Tx) NewestDue(target string, limit int) ([]*Delivery, error) {
	return tx.lockDue(`ORDER BY d.id DESC`, target, limit)
}

func (tx *Tx) lockDue(order, target string, limit int) (due []*Delivery, err error) {
	now := tx.Now()
	found, err := tx.lockUnlessBusy(dueDeliveries+order+` LIMIT $3 FOR UPDATE OF c SKIP LOCKED`,
		target, int64(now), limit)
	if err == nil {
		err = tx.readDeliveriesAhead(idsOf(found))
	}
	if err != nil {
		return nil, err
	}
	for _, w := range found {
		d, err := w.conversation.delivery(stored.DeliveryID(w.id))
		if err != nil {
			return nil, err
		}
		if d.DueAt == 0 || d.DueAt > now {
			continue
		}
		if !d.damaged {
			due = append(due, d)
		} else if err := d.Abandon(Uncertain, damagedRow); err != nil {
			return nil, err
		}
	}
	return due, nil
}

// SendsUnderWay counts the attempts at a target whose lease lasts.
func (tx *Tx) SendsUnderWay(target string) (n int, err error) {
	err = tx.sql.QueryRow(`SELECT COUNT(*) FROM deliveries
		WHERE target = $1 AND due_at > 0 AND due_at > $2 AND state = 'sending'`, target, tx.Now()).Scan(&n)
	return n, err
}

// ExpireSending ends the lease of every attempt, when no sender can be alive.
func (tx *Tx) ExpireSending() error {
	return tx.sql.Queue(`UPDATE deliveries SET due_at = $1
		WHERE state = 'sending' AND state NOT IN ('sent', 'recorded')`, tx.Now())
}

// Cargo is what a delivery carries.
type Cargo struct {
	// Part is addressed, and has the whole text.
	channels.Part
	Facts Facts
	// Missing says that its entry is not in the log.
	Missing bool
	// Report is a mirror's, which its sender words.
	Report *Report
	// event is set if the entry goes to a subscription.
	event *lifecycleEvent
}

// CargoOf returns what each delivery carries.
func (tx *Tx) CargoOf(deliveries []*Delivery) ([]Cargo, error) {
	return sqlstore.AllTogether(tx.sql, deliveries, (*Delivery).cargo)
}

func (d *Delivery) cargo() (Cargo, error) {
	c := d.Conversation
	var p Cargo
	p.Part = channels.Part{Queued: d.CreatedAt.Std(), ConversationID: c.ID.String(), ConversationKey: c.Key, Seq: d.Seq}
	if d.Kind == KindMirror {
		report, err := d.report()
		p.Report, p.Missing = report, report == nil
		return p, err
	}
	if d.Kind == KindEvent {
		p.Text, p.event = string(d.Event), d.eventOfEntry()
		if p.event == nil {
			return p, nil
		}
	}
	var facts []byte
	err := c.tx.sql.QueryRow(`SELECT role, author_id, author_name, text, facts,
			(SELECT route FROM entries WHERE conversation_id = $1 AND seq = $3)
		FROM entries WHERE conversation_id = $1 AND seq = $2`, int64(c.ID), d.Seq, max(d.RouteSeq, c.work.MovedSeq)).
		Scan(&p.Author.Role, &p.Author.ID, &p.Author.Name, &p.Text, &facts, &p.Route)
	if d.Kind == KindSettlement {
		p.Text, p.Author = "", System()
	} else if json.Unmarshal(facts, &p.Facts) != nil {
		p.Facts = Facts{} // the words still go
	}
	if d.Kind == KindCopy {
		p.Route = d.Route
	}
	p.Missing = errors.Is(err, sql.ErrNoRows)
	return p, stored.Optional(err)
}

// EndErased ends a delivery whose entry was erased while it was on its way.
func (d *Delivery) EndErased() error { return d.end(Withdrawn, "its entry was erased") }

// Begin starts an attempt under a lease. Once that commits, it cannot be recalled.
func (d *Delivery) Begin(lease time.Duration) error {
	d.State, d.DueAt = Sending, d.Conversation.tx.Now().Add(lease)
	d.Epoch++
	return d.save()
}

// NoteListed records that the choices went as a numbered list after all.
func (d *Delivery) NoteListed() error {
	d.Listed = true
	return d.save()
}

// Arrived records that the platform has the next part.
func (d *Delivery) Arrived(sent channels.Sent, last bool) error {
	c := d.Conversation
	if d.Failures >= alertAfterFailures {
		c.tx.sql.Wake(TopicMended)
	}
	d.PartsSent++
	d.Failures, d.FailingSince, d.InDoubt, d.Reason = 0, 0, false, ""
	if sent.ID != "" {
		d.PlatformIDs = append(d.PlatformIDs, payload.Clean(sent.ID))
	}
	channel := strings.TrimPrefix(d.Target, ChannelTarget(""))
	if err := c.Name(channel, sent.Names); err != nil {
		return err
	}
	if err := c.tx.NoteMessageID(channel, sent.MessageID, EntryID{c.ID, d.Seq}); err != nil {
		return err
	}
	if last {
		return firstError(d.endAndPause(Sent, "", sent.AwaitReport), func() error { return c.recovery().arrived(d) })
	}
	return d.Continue(sent.AwaitReport)
}

// RecordFailure notes a failed attempt. Continue or Abandon must follow.
func (d *Delivery) RecordFailure(reason string) error {
	tx := d.Conversation.tx
	d.Reason = payload.Clip(reason, maxReason)
	d.Failures++
	if d.Failures == 1 {
		d.FailingSince = tx.Now()
	}
	if d.Failures != alertAfterFailures {
		return nil
	}
	return firstError(d.Conversation.countAlert(SendingAlert(d.Target, d.Reason)), d.tellLinks)
}

// SendingAlert tells of sends that are still being tried.
func SendingAlert(target, reason string) alerts.Alert {
	subject := "Sending to " + Receiver(target) + " keeps failing"
	return alerts.Alert{Kind: alerts.ChannelDown, Severity: alerts.Warning, Subject: subject, Body: reason, Fold: target}
}

func abandonedAlert(target string, state DeliveryState, reason string) alerts.Alert {
	subject := "Sending to " + Receiver(target) + " failed"
	if state == Uncertain {
		subject = "A send to " + Receiver(target) + " may not have arrived"
	}
	return alerts.Alert{
		Kind: alerts.DeliveryFailed, Severity: alerts.Urgent, Fold: target + "/" + string(state),
		Subject: subject, Body: reason,
	}
}

// WaitedOut reports whether the delivery has waited its give_up_after for a target that is down.
// It counts to the last failure, since the target may have come back while nothing was sent.
func (d *Delivery) WaitedOut(o Outage) bool {
	waited := o.FailedAt.Sub(max(o.Since, d.CreatedAt, d.RetriedAt))
	return d.Expires() && o.Down() && waited >= d.Conversation.Policy.GiveUpAfter
}

// GiveUp abandons the delivery as failed, or as uncertain if any attempt at its next part may have arrived.
func (d *Delivery) GiveUp(reason string) error {
	if d.InDoubt {
		return d.Abandon(Uncertain, reason)
	}
	return d.Abandon(Failed, reason)
}

// Continue has the delivery tried again after a wait, unless it is behind the fence by now.
func (d *Delivery) Continue(wait time.Duration) error {
	if d.BehindFence() && !d.InDoubt {
		// The conversation may be back with the agent, which then owes an answer.
		return firstError(d.withdrawBehindFence("withdrawn by a change of handoff"), d.Conversation.scheduler().schedule)
	}
	d.State = Pending
	d.dueAt(d.Conversation.tx.Now().Add(wait))
	return d.save()
}

// Abandon ends the delivery as [Failed] or [Uncertain], and tells people.
func (d *Delivery) Abandon(state DeliveryState, reason string) error {
	if d.Kind == KindMirror {
		return d.passOver()
	}
	c := d.Conversation
	if err := d.end(state, payload.Clip(reason, maxReason)); err != nil || d.Kind == KindSettlement {
		return err
	}
	err := c.countAlert(abandonedAlert(d.Target, state, d.Reason))
	if err != nil || d.Kind != KindReply {
		return err
	}
	if err := c.subscribers().publishFailure(d); err != nil {
		return err
	}
	return d.handOver()
}

// handOver leaves a reply that failed, or may have, to a person.
func (d *Delivery) handOver() (err error) {
	outcome, waits := " may not have arrived: ", false
	if d.State == Failed {
		outcome = " could not be sent: "
		waits, err = d.leaveUnanswered()
		if err != nil {
			return err
		}
	}
	if agentsWord := d.Role == channels.RoleAgent && !d.BehindFence(); !waits && !agentsWord {
		return nil
	}
	return d.Conversation.recovery().seekPersonFor(d.description()+outcome+d.Reason, d.ID)
}

func (d *Delivery) description() string {
	if d.Role == channels.RoleAgent {
		return "the agent's reply"
	}
	return "an operator's reply"
}

// Receiver names a target for people.
func Receiver(target string) string { return "the " + strings.Replace(target, ":", " ", 1) }
