package ledger

import (
	"context"
	"errors"
	"time"

	"chatgateway/internal/ledger/alerts"
	"chatgateway/sqlstore"
)

// TopicMended is woken when a failure has been mended, so that the alerts which count its like may end.
const TopicMended = "mended"

// EndMendedAlerts ends each alert that counts failures of which none is left.
func (l *Ledger) EndMendedAlerts(ctx context.Context) (time.Duration, error) {
	for channel := range l.Policies {
		var over []alerts.Alert
		err := l.DB.Read(ctx, func(tx *sqlstore.Tx) (err error) {
			over, err = l.mendedAlerts(tx, channel)
			return err
		})
		if err == nil && len(over) > 0 {
			err = l.Write(ctx, func(tx *Tx) error { return tx.endMendedAlerts(channel) })
		}
		if err != nil {
			return 0, err
		}
	}
	return sqlstore.Forever, nil
}

// endMendedAlerts looks again under the lock, since a new failure may have been counted meanwhile.
func (tx *Tx) endMendedAlerts(channel string) error {
	if err := (alertsHost{tx}).Lock(channel); err != nil {
		return err
	}
	over, err := tx.ledger.mendedAlerts(tx.sql, channel)
	return firstError(err, func() error { return tx.Alerts().End(channel, over...) })
}

func (l *Ledger) mendedAlerts(tx *sqlstore.Tx, channel string) (over []alerts.Alert, err error) {
	requested, failing, err := requestsLeft(tx, channel)
	if err != nil {
		return nil, err
	}
	if !requested {
		for _, kind := range []string{alerts.HandoffRequested, alerts.PartyWaiting} {
			over = append(over, alerts.Alert{Kind: kind}.AsFlood(channel))
		}
	}
	if !failing {
		over = append(over, deadTurnAlert(channel, ""))
	}
	var refused bool
	err = tx.QueryRow(`SELECT EXISTS (SELECT 1 FROM quarantine WHERE state = 'open' AND channel = $1)`, channel).
		Scan(&refused)
	if err != nil {
		return nil, err
	}
	if !refused {
		over = append(over, alerts.Alert{Kind: alerts.Quarantine, Fold: alerts.FoldRefused})
	}
	over = append(over, alerts.Alert{Kind: alerts.ChannelDown, Fold: alerts.FoldRemoved})
	for _, target := range l.Targets(channel) {
		sends, err := mendedSends(tx, channel, target)
		if err != nil {
			return nil, err
		}
		over = append(over, sends...)
	}
	return alerts.Standing(tx, channel, over)
}

func mendedSends(tx *sqlstore.Tx, channel, target string) (over []alerts.Alert, err error) {
	if outage, err := OutageOf(tx, target); err != nil {
		return nil, err
	} else if outage.Failures == 0 {
		over = append(over, SendingAlert(target, ""))
	}
	for _, state := range []DeliveryState{Failed, Uncertain} {
		var left bool
		err := tx.QueryRow(`SELECT EXISTS (SELECT 1 FROM deliveries WHERE state = $3 AND state NOT IN ('sent', 'recorded')
			AND channel = $1 AND target = $2 AND kind <> 'settlement')`, channel, target, state).Scan(&left)
		if err != nil {
			return nil, err
		}
		if !left {
			over = append(over, abandonedAlert(target, state, ""))
		}
	}
	return over, nil
}

// requestsLeft reports whether a person is sought anywhere on the channel, and whether for unanswered messages.
func requestsLeft(tx *sqlstore.Tx, channel string) (requested, failing bool, err error) {
	found := errors.New("found")
	err = tx.Each(func(row sqlstore.Row) error {
		c, err := ScanConversation(row)
		if err != nil {
			return err
		}
		requested, failing = true, len(c.work.Parked) > 0 || c.work.Failure != nil
		if failing {
			return found
		}
		return nil
	}, `SELECT `+ConversationColumns+` FROM conversations c WHERE c.queue = 'requested' AND c.channel = $1`, channel)
	if errors.Is(err, found) {
		err = nil
	}
	return requested, failing, err
}
