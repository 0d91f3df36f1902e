package notify

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"chatgateway/channels"
	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/alerts"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/lib/backoff"
	"chatgateway/internal/operator/inbox"
	"chatgateway/internal/record/views"
	"chatgateway/internal/remote"
	"chatgateway/internal/sending"
	"chatgateway/sqlstore"
)

const (
	sendTimeout = 15 * time.Second
	recordTime  = 30 * time.Second
	maxAnswer   = 64 << 10
	// complainAfter is the failure in a row at which the owners are told.
	complainAfter = 5
	// giveUpAfter is the failure in a row that ends a notification: about a day's worth.
	giveUpAfter = 300
)

// sender is one target's notifications, as a [sending.Work].
// They go one at a time from one node, so they need no lease.
type sender struct {
	*Notifier
	id     string
	target *Target
}

// notification is a row of notifications, with its alert.
type notification struct {
	alertID  stored.AlertID
	key      string
	sent     int64
	failures int
	alert    views.Alert
	// unwanted says that someone has come, or that the target's repeats are spent.
	unwanted bool
	// putOffTo is when people are next at work, for a repeat that is due while they are not.
	putOffTo stored.Time
}

func (n notification) LogValue() slog.Value {
	return slog.GroupValue(slog.String("alert", n.alertID.String()))
}

// Claim returns the notification that is due, or how long it is until one is.
func (s *sender) Claim(tx *ledger.Tx, _ int, _ time.Time) ([]notification, time.Duration, error) {
	var n notification
	var due stored.Time
	err := tx.SQL().QueryRow(`SELECT alert_id, key, sent, failures, due_at FROM notifications
		WHERE target = $1 ORDER BY due_at, alert_id LIMIT 1`, s.id).
		Scan(&n.alertID, &n.key, &n.sent, &n.failures, &due)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, sqlstore.Forever, nil
	}
	if err != nil || due > tx.Now() {
		return nil, due.Sub(tx.Now()), err
	}
	attended, err := tx.Attended(n.alertID)
	n.unwanted = attended || n.sent > s.target.MaxRepeats
	if err == nil && !n.unwanted {
		n.putOffTo = s.target.putOff(n.sent, tx.Now())
		n.alert, err = views.AlertOf(tx.SQL(), n.alertID)
	}
	return []notification{n}, 0, err
}

// putOff returns when people are next at work, if a repeat is due while they are not.
func (t *Target) putOff(sent int64, now stored.Time) stored.Time {
	if sent == 0 || t.NextOpen == nil {
		return 0
	}
	if open := stored.TimeOf(t.NextOpen(now.Std())); open > now {
		return open
	}
	return 0
}

// Call has the whole target wait after a failure, since its other messages would meet the same limit or outage.
func (s *sender) Call(ctx context.Context, n notification) sending.Result {
	if n.unwanted || n.putOffTo != 0 {
		return sending.Result{}
	}
	err := s.send(ctx, n)
	if err == nil {
		return sending.Result{Sent: &channels.Sent{}}
	}
	result := sending.Failed(err)
	if failure := result.Failure; !n.endsWith(failure) {
		failure.WholeChannel = true
		failure.RetryAfter = max(failure.RetryAfter, s.target.RetryBase)
	}
	return result
}

// endsWith is false even for a message that may have arrived: twice is better than never.
func (n notification) endsWith(failure *channels.SendError) bool {
	return failure.Outcome == channels.Permanent || n.failures+1 >= giveUpAfter
}

func (s *sender) link(a views.Alert) string {
	if a.Conversation != 0 {
		return s.PublicURL + "/console#/conversations/" + a.Conversation.String()
	}
	return s.PublicURL + "/console#/inbox"
}

// send never quotes the target's answer, which may echo its secret address.
func (s *sender) send(ctx context.Context, n notification) error {
	id := fmt.Sprintf("msg_%s%d", n.key, n.sent)
	m := message{Type: "alert", Alert: n.alert, Link: s.link(n.alert), Repeat: n.sent, id: id}
	request, err := s.target.request(m)
	if err != nil {
		return channels.Fail(channels.Permanent, "%v", err)
	}
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	answer, err := remote.Do(ctx, s.HTTP, request, maxAnswer)
	if err == nil && !answer.OK() {
		err = remote.Failure(answer, "the target", time.Now())
	}
	return err
}

// Record schedules the retry or the repeat, if there is to be one.
func (s *sender) Record(tx *ledger.Tx, n notification, r sending.Result) error {
	switch {
	case r.Failure != nil:
		return s.recordFailure(tx, n, r.Failure)
	case n.putOffTo != 0:
		return s.reschedule(tx, n, n.putOffTo)
	case n.unwanted || n.sent == s.target.MaxRepeats:
		return s.drop(tx, n)
	}
	n.sent, n.failures = n.sent+1, 0
	return s.reschedule(tx, n, tx.Now().Add(s.target.RepeatAfter))
}

func (s *sender) recordFailure(tx *ledger.Tx, n notification, failure *channels.SendError) error {
	final := n.endsWith(failure)
	n.failures++
	if (final || n.failures == complainAfter) && n.alert.Kind != alerts.NotifyFailed {
		operators, err := tx.Directory()
		if err != nil {
			return err
		}
		err = tx.Alerts().Raise("", alerts.Alert{
			Kind: alerts.NotifyFailed, Severity: alerts.Warning, Fold: s.id, To: inbox.Administrators(operators),
			Subject: "Notifications to " + s.id + " are failing", Body: failure.Error(),
		})
		if err != nil {
			return err
		}
	}
	if final {
		return s.drop(tx, n)
	}
	// The target's pause keeps to RetryAfter. Waiting it out here too would let later alerts overtake this one.
	wait := backoff.Delay(s.target.RetryBase, n.failures, int64(n.alertID))
	return s.reschedule(tx, n, tx.Now().Add(wait))
}

func (s *sender) reschedule(tx *ledger.Tx, n notification, due stored.Time) error {
	_, err := tx.SQL().Exec(`UPDATE notifications SET due_at = $3, sent = $4, failures = $5
		WHERE alert_id = $1 AND target = $2`, n.alertID, s.id, due, n.sent, n.failures)
	return err
}

func (s *sender) drop(tx *ledger.Tx, n notification) error {
	_, err := tx.SQL().Exec(`DELETE FROM notifications WHERE alert_id = $1 AND target = $2`, n.alertID, s.id)
	return err
}
