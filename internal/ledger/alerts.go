package ledger

import (
	"chatgateway/internal/ledger/alerts"
	"chatgateway/internal/ledger/stored"
)

// Alerts returns the writer of alerts within this transaction.
func (tx *Tx) Alerts() alerts.Writer {
	if tx.alerts == nil {
		tx.alerts = new(alerts.NewWriter(tx.sql, alertsHost{tx}))
	}
	return *tx.alerts
}

type alertsHost struct{ tx *Tx }

func (h alertsHost) Operators(channel string) (ids []string, err error) {
	team, err := h.tx.Team(channel)
	for _, m := range team {
		ids = append(ids, m.ID)
	}
	return ids, err
}

func (h alertsHost) Attended(id stored.AlertID) (bool, error) { return h.tx.Attended(id) }

// Lock borrows the tally's lock, which adds nothing to the lock order.
func (h alertsHost) Lock(channel string) error {
	if !h.tx.ledger.DB.Shared() || channel == "" {
		return nil
	}
	return h.tx.sql.Queue(`INSERT INTO tallies (channel) VALUES ($1)
		ON CONFLICT (channel) DO UPDATE SET turns = tallies.turns`, channel)
}

// alert raises an alert of the conversation's own, or counts it toward a flood of its like.
func (c *Conversation) alert(a alerts.Alert) error {
	return c.tx.Alerts().RaiseNamed(c.Channel, a.About(c.ID), c.Details().label)
}

// countAlert raises a folded alert, which links to the conversation until it counts another's trouble too.
func (c *Conversation) countAlert(a alerts.Alert) error {
	return c.tx.Alerts().Raise(c.Channel, a.About(c.ID))
}

func (c *Conversation) forgetAlerts() error { return c.tx.Alerts().DropAbout(c.ID) }
