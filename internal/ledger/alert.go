package ledger

import (
	"time"

	"chatgateway/internal/payload"
)

// Severity is how soon an alert needs a person.
type Severity string

// The severities, from least to most.
const (
	Info     Severity = "info"
	Warning  Severity = "warning"
	Urgent   Severity = "urgent"
	Critical Severity = "critical"
)

// The kinds of alert that the gateway raises.
const (
	AlertHandoffRequested = "handoff_requested"
	AlertPartyWaiting     = "party_waiting"
	AlertDraftWaiting     = "draft_waiting"
	AlertTurnDead         = "turn_dead"
	AlertDeliveryFailed   = "delivery_failed"
	AlertQuarantine       = "quarantine"
	AlertChannelDown      = "channel_down"
)

const (
	// foldWindow is how long repeats count toward one alert.
	foldWindow = time.Hour
	maxSubject = 200
	maxBody    = 4000
)

// Alert is something that operators are told.
type Alert struct {
	Kind     string
	Severity Severity
	Subject  string
	Body     string
	// Fold, if set, makes repeats of the same kind, channel and fold one alert with a count.
	Fold string
	// To narrows who is told. By default it is everyone who may see the channel.
	To []string

	conversation ConversationID
}

// alert raises an alert about the conversation.
func (c *Conversation) alert(a Alert) error {
	label, err := c.label()
	a.Subject, a.conversation = a.Subject+": "+label, c.ID
	return firstError(err, func() error { return c.tx.Alert(c.Channel, a) })
}

// Alert raises an alert about a channel.
func (tx *Tx) Alert(channel string, a Alert) error {
	now, body := tx.Now(), payload.Clip(a.Body, maxBody)
	if a.Fold != "" {
		a.Fold = a.Kind + "/" + channel + "/" + a.Fold
		if folded, err := tx.fold(a.Fold, body); err != nil || folded {
			return err
		}
	}
	id, err := tx.Insert(`INSERT INTO alerts (kind, severity, channel, conversation_id, subject, body, fold, created_at, updated_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $8) RETURNING id`,
		a.Kind, a.Severity, channel, a.conversation, payload.Clip(a.Subject, maxSubject), body, a.Fold, now)
	if a.To == nil {
		a.To = tx.ledger.Policy(channel).Operators
	}
	for i := 0; err == nil && i < len(a.To); i++ {
		_, err = tx.Exec(`INSERT INTO inbox (operator, alert_id) VALUES ($1, $2)`, a.To[i], id)
	}
	return err
}

// fold counts a repeat on a recent alert, and makes it unread again.
func (tx *Tx) fold(fold, body string) (bool, error) {
	var id AlertID
	var created Time
	err := tx.QueryRow(`SELECT id, created_at FROM alerts WHERE fold = $1 AND fold <> '' ORDER BY id DESC LIMIT 1`, fold).Scan(&id, &created)
	if err != nil || tx.Now().Sub(created) >= foldWindow {
		return false, Optional(err)
	}
	if _, err := tx.Exec(`UPDATE alerts SET count = count + 1, body = $2, updated_at = $3 WHERE id = $1`, id, body, tx.Now()); err != nil {
		return false, err
	}
	_, err = tx.Exec(`UPDATE inbox SET read_at = 0, archived_at = 0 WHERE alert_id = $1 AND (read_at > 0 OR archived_at > 0)`, id)
	return true, err
}
