package ledger

import (
	"chatgateway/channels"
	"chatgateway/internal/ledger/stored"
)

// Clearance says what a delivery's next attempt may be.
type Clearance int

// The clearances.
const (
	Stopped Clearance = iota // it has been ended, or put off
	Goes
	Invites // the party is asked to write again
)

const awaitsParty = "it waits for the party to write again, which they have been invited to"

// Clear holds a delivery to its party's [Reach] before an attempt.
func (d *Delivery) Clear() (Clearance, error) {
	c := d.Conversation.Reach()
	d.AwaitsParty = false
	switch now := c.tx.Now(); {
	case d.Target != ChannelTarget(c.Channel), !c.work.OptedOut && !c.isShut():
		return Goes, nil
	case d.InDoubt:
		return Stopped, d.Abandon(Uncertain, d.Reason)
	case c.work.OptedOut:
		return Stopped, d.end(Withdrawn, optedOut)
	case d.Kind != KindReply:
		return Stopped, d.end(Withdrawn, c.whyShut())
	case !c.Policy.Invites:
		return Stopped, d.Abandon(Failed, c.whyShut())
	case now >= d.patienceEnd():
		return Stopped, d.Abandon(Failed, c.whyShut()+", and they have not answered the invitation")
	case c.work.MayInvite(max(d.CreatedAt, d.RetriedAt), now, c.Policy.Window):
		// It counts as sent from here on: an invitation costs money, and one in doubt is not repeated.
		c.work.InvitedAt, d.AwaitsParty = now, true
		return Invites, nil
	}
	return Stopped, d.awaitParty()
}

func (d *Delivery) patienceEnd() stored.Time {
	return max(d.CreatedAt, d.RetriedAt).Add(d.Conversation.Policy.GiveUpAfter)
}

func (d *Delivery) awaitParty() error {
	c := d.Conversation
	d.Failures, d.FailingSince = 0, 0
	if !c.Reach().isShut() || c.work.OptedOut { // they have written meanwhile
		return d.Continue(0)
	}
	d.AwaitsParty, d.Reason = true, awaitsParty
	return d.Continue(d.patienceEnd().Sub(c.tx.Now()))
}

// Invited follows an invitation that has been sent, or may have.
func (d *Delivery) Invited() error {
	err := d.Conversation.Record(System(), "", Facts{Action: "invite", DeliveryID: d.ID.String()})
	return firstError(err, d.awaitParty, d.tellLinks)
}

// NotInvited follows an invitation that has not been sent, so that the next attempt is another.
func (d *Delivery) NotInvited() { d.Conversation.work.InvitedAt, d.AwaitsParty = 0, false }

// Learn takes in what a failed attempt shows of the party.
func (d *Delivery) Learn(f *channels.SendError) error {
	return d.Conversation.Reach().learn(f, d.Conversation.tx.Now())
}
