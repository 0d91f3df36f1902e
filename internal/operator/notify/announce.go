// Package notify reaches operators who are not looking: it sends alerts to the notify targets.
package notify

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/alerts"
	"chatgateway/internal/lib/worker"
	"chatgateway/internal/operator/inbox"
	"chatgateway/internal/sending"
	"chatgateway/sqlstore"
)

const announceBatch = 100

// Notifier tells the notify targets of alerts. Only one may run on a database at a time.
type Notifier struct {
	Inbox     *inbox.Inbox
	Targets   map[string]*Target
	PublicURL string
	HTTP      *http.Client
	Log       *slog.Logger
}

// Run works until ctx ends. Each target has its own loop, so one that is down delays no other.
func (n *Notifier) Run(ctx context.Context) {
	// A call under way may finish while the gateway stops, or it would be made again at the next start.
	calls, cancel := worker.Linger(ctx, worker.Drain)
	defer cancel()
	var loops sync.WaitGroup
	defer loops.Wait()
	var pools worker.Pools
	for id, target := range n.Targets {
		queue := &sending.Queue[notification]{
			Work:   &sender{n, id, target},
			Ledger: n.Inbox.Ledger, Log: n.Log, RecordTime: recordTime,
			Target: targetName(id), Topics: []string{targetName(id)},
		}
		loops.Go(func() { queue.Run(ctx, calls, pools.Pool(id, 1)) })
	}
	if err := n.Inbox.Ledger.Write(ctx, n.tellOfUnknownOperators); err != nil && ctx.Err() == nil {
		n.Log.Error("the operators of the notify targets could not be looked up", "error", err)
	}
	worker.Loop(ctx, n.Log, "announce alerts", n.Inbox.Ledger.DB.Watch(alerts.TopicRaised), n.announce)
}

// tellOfUnknownOperators keeps a misspelt id from silencing a target unnoticed.
func (n *Notifier) tellOfUnknownOperators(tx *ledger.Tx) error {
	operators, err := tx.Directory()
	if err != nil {
		return err
	}
	for id, target := range n.Targets {
		if _, known := operators.Find(target.Operator); known || target.Operator == "" {
			continue
		}
		err := tx.Alerts().Raise("", alerts.Alert{
			Kind: alerts.NotifyFailed, Severity: alerts.Warning, Fold: id + "/operator", To: inbox.Administrators(operators),
			Subject: "Notifications to " + id + " reach nobody",
			Body:    "No operator has the id " + target.Operator + ". Invite them, or correct the target's operator.",
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// targetName is a target's topic, and its row in pauses.
func targetName(id string) string { return "notify:" + id }

// announce queues a notification of each new alert for each target that wants it.
// It runs without targets too, so that one added later is not sent the past.
func (n *Notifier) announce(ctx context.Context) (time.Duration, error) {
	var taken []alerts.Unannounced
	err := n.Inbox.Ledger.Write(ctx, func(tx *ledger.Tx) (err error) {
		taken, err = tx.Alerts().TakeUnannounced(announceBatch)
		for _, a := range taken {
			if err := n.queue(tx.SQL(), a); err != nil {
				return fmt.Errorf("queue the notifications of %s: %w", a.ID, err)
			}
		}
		return err
	})
	if len(taken) < announceBatch {
		return sqlstore.Forever, err
	}
	return 0, err
}

func (n *Notifier) queue(tx *sqlstore.Tx, a alerts.Unannounced) error {
	for id, target := range n.Targets {
		if a.Severity.Urgency() < target.SeverityMin.Urgency() {
			continue
		}
		_, err := tx.Exec(`INSERT INTO notifications (alert_id, target, key, due_at)
			SELECT a.id, $2, $3, a.updated_at FROM alerts a
			WHERE a.id = $1 AND ($4 = '' OR EXISTS (SELECT 1 FROM inbox WHERE alert_id = a.id AND operator = $4))
			ON CONFLICT (alert_id, target) DO NOTHING`, a.ID, id, rand.Text(), target.Operator)
		if err != nil {
			return err
		}
		tx.Wake(targetName(id))
	}
	return nil
}
