package ledger

import (
	"cmp"
	"strings"

	"chatgateway/channels"
	"chatgateway/handoff"
	"chatgateway/internal/ledger/stored"
)

// tellParty tells the party of a change, if the channel has words for it.
func (c *Conversation) tellParty(ch Change, before handoff.Handoff) error {
	notices, name := c.Policy.Notices, cmp.Or(ch.By.Name, ch.By.ID)
	var text string
	switch {
	case ch.Quiet:
	case ch.Action == handoff.Request && nextOpen(c.Policy, c.tx.Now()) > c.tx.Now():
		text = cmp.Or(notices.Away, notices.Requested)
	case ch.Action == handoff.Request:
		text = notices.Requested
	case ch.Action == handoff.Takeover:
		text = notices.Joined
	case ch.Action == handoff.Handback:
		text, name = notices.Left, cmp.Or(c.work.HolderName, before.Operator)
	}
	if text == "" {
		return nil
	}
	return c.sendNotice(strings.ReplaceAll(text, "{name}", name), Facts{})
}

func (c *Conversation) sendNotice(text string, facts Facts) error {
	e := &Entry{Kind: EntryNotice, Author: System(), Text: text, Facts: facts}
	if err := c.append(e); err != nil {
		return err
	}
	d := &Delivery{Seq: e.Seq, Kind: KindNotice, Role: channels.RoleSystem, State: Pending}
	d.RouteSeq = c.work.RouteSeq
	return c.enqueue(d)
}

// nextOpen returns the first moment from t on at which people are at work.
func nextOpen(p *channels.Policy, t stored.Time) stored.Time {
	if p.NextOpen == nil {
		return t
	}
	return stored.TimeOf(p.NextOpen(t.Std()))
}
