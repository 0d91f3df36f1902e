package ledger

import (
	"cmp"
	"fmt"
	"slices"

	"chatgateway/channels"
	"chatgateway/internal/ledger/alerts"
	"chatgateway/sqlstore"
)

// HeldMessages are those that seem to come from a program, and so got no answer.
type HeldMessages struct{ *Conversation }

// Held returns the conversation's [HeldMessages].
func (c *Conversation) Held() HeldMessages { return HeldMessages{c} }

// setAside appends a message that needs no answer. If that is only a guess, it is
// listed as held until it is released, or until something later is asked or handled.
func (c HeldMessages) setAside(e *Entry, reason string, doubtful bool) error {
	e.Facts.Held = reason
	if err := c.append(e); err != nil || !doubtful {
		return err
	}
	err := c.tx.sql.Queue(`INSERT INTO held_messages (conversation_id, seq, channel) VALUES ($1, $2, $3)`,
		c.ID, e.Seq, c.Channel)
	if err != nil {
		return err
	}
	c.work.FirstHeld = cmp.Or(c.work.FirstHeld, e.Seq)
	return c.tx.Alerts().Raise(c.Channel, alerts.Alert{
		Kind: alerts.MessageHeld, Severity: alerts.Warning, Fold: "held", Subject: "Messages are held on " + c.Channel,
		Body: "The latest got no answer because " + reason + ". Release any that a person wrote.",
	})
}

// Any reports whether a message waits to be released.
func (c HeldMessages) Any() bool { return c.work.HasHeld() }

// Release has the held messages answered like any others. With none, it does nothing.
func (c HeldMessages) Release(by channels.Author) error {
	held, err := sqlstore.Query(c.tx.sql, sqlstore.Column[int64],
		`SELECT seq FROM held_messages WHERE conversation_id = $1 AND seq > $2`, c.ID, c.work.HeldAfter())
	if err != nil || len(held) == 0 {
		return err
	}
	if err := c.refuseReply(); err != nil {
		return err
	}
	slices.Sort(held)
	for _, seq := range held {
		err := c.tx.sql.Queue(`UPDATE entries SET asks = TRUE WHERE conversation_id = $1 AND seq = $2`, c.ID, seq)
		if err != nil {
			return fmt.Errorf("release message %d: %w", seq, err)
		}
		c.backlog().set(c.work.Open.With(c.work.Ask(seq, c.tx.Now())), c.work.Parked)
	}
	return firstError(c.Record(by, "", Facts{Action: "release", Released: held}), c.scheduler().schedule)
}

// unlist takes off the list what is held no longer.
func (c HeldMessages) unlist() error {
	if c.work.FirstHeld == 0 || c.work.HasHeld() {
		return nil
	}
	err := c.tx.sql.Queue(`DELETE FROM held_messages WHERE conversation_id = $1 AND seq <= $2`, c.ID, c.work.HeldAfter())
	if err != nil {
		return err
	}
	return c.findFirst()
}

func (c HeldMessages) findFirst() error {
	return c.tx.sql.QueryRow(`SELECT COALESCE(MIN(seq), 0) FROM held_messages WHERE conversation_id = $1`, c.ID).
		Scan(&c.work.FirstHeld)
}
