package ledger

import (
	"chatgateway/handoff"
	"chatgateway/internal/ledger/alerts"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/ledger/work"
)

// repair replaces bookkeeping that cannot be decoded by the safest reading of
// the transcript: everything since the last reply is unanswered, and a person is told.
func (c *Conversation) repair() error {
	c.damaged = false
	w := &c.work
	err := c.tx.sql.QueryRow(`SELECT COALESCE(MAX(CASE WHEN asks THEN seq END), 0),
			COALESCE(MAX(CASE WHEN kind = 'message' AND role <> 'party' AND `+NotWithheld+` THEN seq END), 0),
			COALESCE(MAX(CASE WHEN route IS NOT NULL THEN seq END), 0)
		FROM entries e WHERE conversation_id = $1`, c.ID).Scan(&w.LastAsk, &w.Handled, &w.RouteSeq)
	if err = firstError(err, c.Held().findFirst, c.Tags().reread); err != nil {
		return err
	}
	unanswered := work.Span{After: w.Handled, Last: w.LastAsk}
	unanswered.Count, err = c.backlog().countAsks(unanswered)
	if err != nil {
		return err
	}
	w.Parked, w.FenceSeq = work.Spans{}.With(unanswered), c.HeadSeq // the channel's count still includes them
	const reason = "the conversation's stored state could not be read"
	if c.Handoff.State != handoff.Agent { // no request will tell anyone
		w.HolderAt = c.tx.Now()
		repaired := alerts.Alert{
			Kind: alerts.PartyWaiting, Severity: alerts.Urgent, Subject: "A conversation was repaired", Body: reason,
		}
		if err := c.alert(repaired); err != nil {
			return err
		}
	}
	row := c.tx.sql.QueryRow(`SELECT id FROM turns WHERE conversation_id = $1 AND state IN ('queued', 'running')`, c.ID)
	err = stored.Optional(row.Scan(&w.Turn))
	if err != nil || w.Turn == 0 {
		return firstError(err, func() error { return c.seekPerson(Change{Reason: reason}) })
	}
	turn, err := c.turn(w.Turn)
	if err != nil {
		return err
	}
	return turn.Kill(reason)
}
