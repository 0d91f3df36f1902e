package alerts

import (
	"context"
	"crypto/rand"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"chatgateway/internal/ledger"
	"chatgateway/internal/worker"
	"chatgateway/sqlstore"
)

const announceBatch = 100

// Notifier tells the notify targets of alerts. Only one may run on a database at a time.
type Notifier struct {
	Inbox     *Inbox
	Targets   map[string]*Target
	PublicURL string
	HTTP      *http.Client
	Log       *slog.Logger
}

// Run works until ctx ends. Each target has its own loop, so one that is down delays no other.
func (n *Notifier) Run(ctx context.Context) {
	db := n.Inbox.Ledger.DB
	var loops sync.WaitGroup
	defer loops.Wait()
	for id, target := range n.Targets {
		s := &sender{n, id, target}
		loops.Go(func() { worker.Loop(ctx, db, n.Log, []string{targetName(id)}, s.step) })
	}
	worker.Loop(ctx, db, n.Log, []string{ledger.TopicAlerts}, n.announce)
}

// targetName is a target's topic, and its row in pauses.
func targetName(id string) string { return "notify:" + id }

type unannounced struct {
	id       ledger.AlertID
	severity ledger.Severity
}

// announce queues a notification of each new alert for each target that wants it.
// It runs without targets too, so that one added later is not sent the past.
func (n *Notifier) announce(ctx context.Context) (wait time.Duration, err error) {
	err = n.Inbox.Ledger.Write(ctx, func(tx *ledger.Tx) error {
		alerts, err := sqlstore.Query(tx.Tx, func(row sqlstore.Row) (a unannounced, err error) {
			err = row.Scan(&a.id, &a.severity)
			return a, err
		}, `SELECT id, severity FROM alerts WHERE NOT announced ORDER BY id LIMIT $1 FOR UPDATE`, announceBatch)
		if wait = 0; len(alerts) < announceBatch {
			wait = sqlstore.Forever
		}
		for i := 0; err == nil && i < len(alerts); i++ {
			err = n.queue(tx, alerts[i])
		}
		return err
	})
	return wait, err
}

func (n *Notifier) queue(tx *ledger.Tx, a unannounced) error {
	for id, target := range n.Targets {
		if a.severity.Urgency() < target.SeverityMin.Urgency() {
			continue
		}
		_, err := tx.Exec(`INSERT INTO notifications (alert_id, target, key, due_at) SELECT a.id, $2, $3, a.updated_at FROM alerts a
			WHERE a.id = $1 AND ($4 = '' OR EXISTS (SELECT 1 FROM inbox WHERE alert_id = a.id AND operator = $4))
			ON CONFLICT (alert_id, target) DO NOTHING`, a.id, id, rand.Text(), target.Operator)
		if err != nil {
			return err
		}
		tx.Wake(targetName(id))
	}
	_, err := tx.Exec(`UPDATE alerts SET announced = TRUE WHERE id = $1`, a.id)
	return err
}
