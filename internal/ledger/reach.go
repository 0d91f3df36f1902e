package ledger

import (
	"fmt"
	"time"

	"chatgateway/channels"
	"chatgateway/handoff"
	"chatgateway/internal/ledger/stored"
)

const (
	optedOut     = "the party has opted out"
	windowClosed = "the platform takes replies for %.0f hours after the party's last message, and that time is over"
)

// Reach is whether the party may be written to: they may have opted out, or the platform's window may have closed.
type Reach struct{ *Conversation }

// Reach returns the conversation's [Reach].
func (c *Conversation) Reach() Reach { return Reach{c} }

// OptedOutAt is 0 unless the party has opted out.
func (c Reach) OptedOutAt() stored.Time {
	if !c.work.OptedOut {
		return 0
	}
	return c.work.ConsentAt
}

// WindowEnd is 0 until the party has written on a channel with a window.
func (c Reach) WindowEnd() stored.Time { return c.work.WindowEnd }

func (c Reach) isShut() bool { return c.Policy.Window > 0 && c.work.WindowEnd <= c.tx.Now() }

func (c Reach) whyShut() string { return fmt.Sprintf(windowClosed, c.Policy.Window.Hours()) }

// refusal refuses what could never be sent. A reply that can wait for the party is not refused.
func (c Reach) refusal() error {
	switch {
	case c.work.OptedOut:
		return channels.Refuse(channels.OptedOut, "%s, so nothing may be sent until they write START", optedOut)
	case c.isShut() && !c.Policy.Invites:
		const cure = "wait for them to write, or give the channel a reopen_template"
		return channels.Refuse(channels.WindowClosed, "%s; %s", c.whyShut(), cure)
	}
	return nil
}

// PartyWrites comes before a party's message is appended, and says why that needs no answer, if it needs none.
func (c Reach) PartyWrites(ev *channels.Event) (aside string, err error) {
	at := c.writtenAt(ev.At)
	if c.Policy.Window > 0 {
		c.work.Wrote(at, c.Policy.Window)
		err = c.hurryHead(func(d *Delivery) bool { return d.AwaitsParty })
	}
	switch {
	case ev.Consent == channels.OptOut:
		return "it opts out", err
	case c.work.OptedOut && ev.Consent == channels.OptIn:
		return "it opts in again", err
	case c.work.OptedOut:
		return optedOut, err
	}
	return "", err
}

// writtenAt trusts the platform's clock, unless that is ahead.
func (c Reach) writtenAt(t time.Time) stored.Time {
	if t.IsZero() {
		return c.tx.Now()
	}
	return min(stored.TimeOf(t), c.tx.Now())
}

// Consent follows the party's word, unless a later one is on record.
func (c Reach) Consent(ev *channels.Event) error {
	if ev.Consent == "" {
		return nil
	}
	return c.follow(ev.Consent == channels.OptOut, c.writtenAt(ev.At), PartyAuthor(ev.Party))
}

func (c Reach) follow(optsOut bool, at stored.Time, by channels.Author) (err error) {
	if at < c.work.ConsentAt {
		return nil
	}
	was := c.work.OptedOut
	c.work.ConsentAt = at
	switch {
	case optsOut && !was:
		err = c.optOut(by)
	case !optsOut && was:
		c.work.OptedOut = false
		err = c.Record(by, "", Facts{Action: string(channels.OptIn)})
	}
	return firstError(err, c.tellPredecessor)
}

// optOut ends all work, as a ban does. What an operator has queued is withdrawn when its turn comes, which is now.
func (c Reach) optOut(by channels.Author) error {
	c.work.OptedOut = true
	err := c.stopAnswering(by, "", string(channels.OptOut), optedOut)
	return firstError(err, func() error { return c.hurryHead(func(*Delivery) bool { return true }) })
}

// learn takes in what a send that was refused at a time shows of the party. What they have written since counts more.
func (c Reach) learn(f *channels.SendError, at stored.Time) error {
	if f.WindowClosed && !c.work.WroteAfter(at, c.Policy.Window) {
		c.work.WindowEnd = min(c.work.WindowEnd, c.tx.Now())
	}
	if !f.OptedOut || c.work.OptedOut || at < c.work.ConsentAt {
		return nil
	}
	c.work.ConsentAt = at
	return c.optOut(System())
}

// hurryHead has the first of the party's waiting deliveries tried now, if it fits.
func (c *Conversation) hurryHead(fits func(*Delivery) bool) error {
	heads, err := c.deliveries(isOpen+` AND d.state = 'pending' AND d.due_at > $2 AND d.target = $3`,
		c.tx.Now(), ChannelTarget(c.Channel))
	if err != nil || len(heads) == 0 || !fits(heads[0]) {
		return err
	}
	heads[0].dueAt(c.tx.Now())
	return heads[0].save()
}

// stopAnswering cancels the open work and passes over what is unanswered, on record.
func (c *Conversation) stopAnswering(by channels.Author, text, action, why string) error {
	if err := c.fence().silenceAgent(why); err != nil {
		return err
	}
	c.Snooze().clear()
	facts := Facts{Action: action, PassedOver: c.Unanswered()}
	c.backlog().markHandled()
	if err := c.Record(by, text, facts); err != nil || c.Handoff.State != handoff.Requested {
		return err
	}
	return c.Change(Change{Action: handoff.Dismiss, By: by, Quiet: true})
}
