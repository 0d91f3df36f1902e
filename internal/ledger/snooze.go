package ledger

import (
	"errors"
	"slices"
	"time"

	"chatgateway/channels"
	"chatgateway/handoff"
	"chatgateway/internal/ledger/alerts"
	"chatgateway/internal/ledger/stored"
)

const maxSnooze = 366 * stored.Day

// ErrClosed says that a conversation must be open for what was asked.
var ErrClosed = errors.New("the conversation is closed; reopen it first")

// Snooze keeps a conversation out of the queues and reminders until a time, a party's message or a handoff.
type Snooze struct{ *Conversation }

// Snooze returns the conversation's [Snooze].
func (c *Conversation) Snooze() Snooze { return Snooze{c} }

// Until puts the conversation aside. A repeat changes nothing.
func (c Snooze) Until(by channels.Author, until time.Time) error {
	t := stored.TimeOf(until)
	switch ahead := until.Sub(c.tx.Now().Std()); {
	case t == c.SnoozedUntil && t != 0:
		return nil
	case c.Handoff.Closed:
		return ErrClosed
	case ahead <= 0 || ahead > maxSnooze:
		return channels.Refuse(channels.Malformed, "until must be a time within the next year, or null to end the snooze")
	}
	c.SnoozedUntil, c.work.SnoozedBy = t, by.ID
	return c.Record(by, "", Facts{Action: "snooze", Until: t.Std()})
}

// End brings the conversation back, on record.
func (c Snooze) End(by channels.Author) error {
	if c.SnoozedUntil == 0 {
		return nil
	}
	c.clear()
	c.work.AssigneeAlone = c.Handoff.State == handoff.Requested && c.Assignee != "" // so that a reminder follows
	return c.Record(by, "", Facts{Action: "unsnooze"})
}

// clear lets the holder's time without a word begin afresh.
func (c Snooze) clear() {
	if c.SnoozedUntil != 0 && c.Handoff.State == handoff.Person {
		c.work.HolderAt = c.tx.Now()
	}
	c.SnoozedUntil, c.work.SnoozedBy = 0, ""
}

// runOut ends a snooze at its time.
func (c Snooze) runOut() error {
	snoozedBy := c.work.SnoozedBy
	if err := c.End(System()); err != nil {
		return err
	}
	return c.tell("Its time has come.", snoozedBy)
}

// endForParty ends a snooze because the party wants something. What the agent answers needs no alert.
func (c Snooze) endForParty() error {
	if c.SnoozedUntil == 0 {
		return nil
	}
	c.clear()
	c.changed = true
	if c.Handoff.State == handoff.Agent {
		return nil
	}
	return c.tell("The party has written.", "")
}

// tell alerts the holder, the assignee and who snoozed it. Everyone hears of it if
// none of them is there, or if it is a request that is assigned to nobody.
func (c Snooze) tell(why, snoozedBy string) error {
	present, err := c.Assignment().present()
	if err != nil {
		return err
	}
	a := alerts.Alert{Kind: alerts.SnoozeEnded, Severity: alerts.Warning, Subject: "Back from snooze", Body: why}
	if c.Handoff.State != handoff.Requested || c.Assignee != "" {
		concerned := []string{c.Handoff.Operator, c.Assignee, snoozedBy}
		for _, id := range idsOfMembers(present) {
			if slices.Contains(concerned, id) {
				a.To = append(a.To, id)
			}
		}
	}
	c.work.AssigneeAlone = a.To != nil && c.Handoff.State == handoff.Requested
	return c.alert(a)
}
