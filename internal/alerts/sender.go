package alerts

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"chatgateway/channels"
	"chatgateway/internal/backoff"
	"chatgateway/internal/httpcall"
	"chatgateway/internal/ledger"
	"chatgateway/internal/views"
	"chatgateway/internal/worker"
	"chatgateway/sqlstore"
)

const (
	sendTimeout = 15 * time.Second
	maxAnswer   = 64 << 10
	// complainAfter is the failure in a row at which the owners are told.
	complainAfter = 5
	// giveUpAfter is the failure in a row that ends a notification: about a day's worth.
	giveUpAfter = 300
)

// sender serves one target, one message at a time.
type sender struct {
	*Notifier
	id     string
	target *Target
}

// notification is a row of notifications, with its alert.
type notification struct {
	alertID  ledger.AlertID
	key      string
	sent     int64
	failures int
	alert    views.Alert
	// unwanted says that someone has come, or that the target's repeats are spent.
	unwanted bool
	// putOffTo is when people are next at work, for a repeat that is due while they are not.
	putOffTo ledger.Time
}

func (s *sender) step(ctx context.Context) (wait time.Duration, err error) {
	var n notification
	err = s.Inbox.Ledger.DB.Read(ctx, func(tx *sqlstore.Tx) (err error) {
		n, wait, err = s.next(tx)
		return err
	})
	if err != nil || wait > 0 {
		return wait, err
	}
	// A call under way may finish while the gateway stops, or it would be made again at the next start.
	ctx, cancel := worker.Linger(ctx, worker.Drain)
	defer cancel()
	var failure error
	if !n.unwanted && n.putOffTo == 0 {
		failure = s.send(ctx, n)
	}
	return 0, worker.Persist(ctx, func(ctx context.Context) error {
		return s.Inbox.Ledger.Write(ctx, func(tx *ledger.Tx) error { return s.record(tx, n, failure) })
	})
}

// next returns the notification that is due, or how long it is until one is.
func (s *sender) next(tx *sqlstore.Tx) (n notification, wait time.Duration, err error) {
	var due, paused ledger.Time
	now := ledger.TimeOf(tx.Now())
	err = tx.QueryRow(`SELECT alert_id, key, sent, failures, due_at, COALESCE((SELECT resume_at FROM pauses WHERE target = $2), 0)
		FROM notifications WHERE target = $1 ORDER BY due_at, alert_id LIMIT 1`, s.id, targetName(s.id)).
		Scan(&n.alertID, &n.key, &n.sent, &n.failures, &due, &paused)
	if errors.Is(err, sql.ErrNoRows) {
		return n, sqlstore.Forever, nil
	}
	if wait = max(due, paused).Sub(now); err != nil || wait > 0 {
		return n, wait, err
	}
	n.unwanted, err = ledger.Attended(tx, n.alertID)
	if n.unwanted = n.unwanted || n.sent > s.target.MaxRepeats; err != nil || n.unwanted {
		return n, 0, err
	}
	if n.sent > 0 && s.target.NextOpen != nil {
		if open := ledger.TimeOf(s.target.NextOpen(now.Std())); open > now {
			n.putOffTo = open
		}
	}
	n.alert, err = views.AlertOf(tx, n.alertID)
	return n, 0, err
}

func (s *sender) link(a views.Alert) string {
	if a.Conversation != 0 {
		return s.PublicURL + "/console#/conversations/" + a.Conversation.String()
	}
	return s.PublicURL + "/console#/inbox"
}

// send never quotes the target's answer, which may echo its secret address.
func (s *sender) send(ctx context.Context, n notification) error {
	request, err := s.target.request(message{Type: "alert", Alert: n.alert, Link: s.link(n.alert), Repeat: n.sent, id: fmt.Sprintf("msg_%s%d", n.key, n.sent)})
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	answer, err := httpcall.Do(ctx, s.HTTP, request, maxAnswer)
	if err == nil && !answer.OK() {
		err = answer.Failure("the target", time.Now())
	}
	if err != nil {
		s.Log.Warn("a notification failed", "target", s.id, "alert", n.alert.ID, "error", err)
	}
	return err
}

func (s *sender) record(tx *ledger.Tx, n notification, failure error) error {
	switch {
	case failure != nil:
		return s.recordFailure(tx, n, failure)
	case n.putOffTo != 0:
		return s.reschedule(tx, n, n.putOffTo)
	case n.unwanted || n.sent == s.target.MaxRepeats:
		return s.drop(tx, n)
	}
	n.sent, n.failures = n.sent+1, 0
	return s.reschedule(tx, n, tx.Now().Add(s.target.RepeatAfter))
}

// recordFailure retries even a message that may have arrived: twice is better than never.
func (s *sender) recordFailure(tx *ledger.Tx, n notification, failure error) error {
	n.failures++
	known, ok := errors.AsType[*channels.SendError](failure)
	final := !ok || known.Outcome == channels.Permanent || n.failures >= giveUpAfter
	if (final || n.failures == complainAfter) && n.alert.Kind != ledger.AlertNotifyFailed {
		err := tx.Alert("", ledger.Alert{
			Kind: ledger.AlertNotifyFailed, Severity: ledger.Warning, Fold: s.id, To: s.Inbox.administrators(),
			Subject: "Notifications to " + s.id + " are failing", Body: failure.Error(),
		})
		if err != nil {
			return err
		}
	}
	if final {
		return s.drop(tx, n)
	}
	// The whole target waits, since its other messages would meet the same limit or outage.
	_, err := tx.Exec(`INSERT INTO pauses (target, resume_at) VALUES ($1, $2) ON CONFLICT (target) DO UPDATE SET resume_at = excluded.resume_at`,
		targetName(s.id), tx.Now().Add(max(known.RetryAfter, s.target.RetryBase)))
	if err != nil {
		return err
	}
	return s.reschedule(tx, n, tx.Now().Add(backoff.Delay(s.target.RetryBase, n.failures, int64(n.alertID))))
}

func (s *sender) reschedule(tx *ledger.Tx, n notification, due ledger.Time) error {
	_, err := tx.Exec(`UPDATE notifications SET due_at = $3, sent = $4, failures = $5 WHERE alert_id = $1 AND target = $2`,
		n.alertID, s.id, due, n.sent, n.failures)
	return err
}

func (s *sender) drop(tx *ledger.Tx, n notification) error {
	_, err := tx.Exec(`DELETE FROM notifications WHERE alert_id = $1 AND target = $2`, n.alertID, s.id)
	return err
}
