package metrics

import (
	"context"

	"github.com/prometheus/client_golang/prometheus"

	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/stored"
	"chatgateway/sqlstore"
)

// queues gives each queue's depth on channel $1 and the time of its oldest member, from an index of open work.
func queues() map[string]string {
	const deliveries = `SELECT COUNT(*), COALESCE(MIN(created_at), 0) FROM deliveries
		WHERE channel = $1 AND state NOT IN ('sent', 'recorded') AND `
	return map[string]string{
		"turns":   `SELECT COUNT(*), COALESCE(MIN(due_at), 0) FROM turns WHERE state = 'queued' AND channel = $1`,
		"stalled": `SELECT COUNT(*), COALESCE(MIN(since), 0) FROM stalled_turns WHERE channel = $1`,
		"running": `SELECT COUNT(*), COALESCE(MIN(created_at), 0) FROM turns WHERE state = 'running' AND channel = $1`,
		"requested": `SELECT COUNT(*), COALESCE(MIN(handoff_at), 0) FROM conversations
			WHERE channel = $1 AND queue = 'requested' AND snoozed_until = 0`,
		"snoozed": `SELECT COUNT(*), COALESCE(MIN(activity_at), 0) FROM conversations
			WHERE channel = $1 AND snoozed_until > 0`,
		"drafts":      deliveries + `state = 'draft'`,
		"deliveries":  deliveries + `state IN ('pending', 'sending')`,
		"mirrors":     deliveries + `state IN ('pending', 'sending') AND kind = 'mirror'`,
		"undelivered": deliveries + `state IN ('failed', 'uncertain') AND kind <> 'settlement'`,
		"held": `SELECT COUNT(*), COALESCE(MIN(e.at), 0) FROM held_messages h
			JOIN entries e ON e.conversation_id = h.conversation_id AND e.seq = h.seq WHERE h.channel = $1`,
		"quarantine": `SELECT COUNT(*), COALESCE(MIN(at), 0) FROM quarantine WHERE state = 'open' AND channel = $1`,
	}
}

// readQueues takes the gauges from the store, so that every node gives the same.
func readQueues(ctx context.Context, l *ledger.Ledger) prometheus.Gatherer {
	registry := prometheus.NewRegistry()
	depth := gauge(registry, "queue_depth", "Work that waits.", "channel", "queue")
	age := gauge(registry, "queue_oldest_seconds", "How long the oldest has waited.", "channel", "queue")
	unanswered := gauge(registry, "unanswered_messages", "Party messages that nobody has finished with.", "channel")
	up := gauge(registry, "store_up", "Whether the store could be read.").WithLabelValues()

	err := l.DB.Read(ctx, func(tx *sqlstore.Tx) error {
		channels, err := l.Channels(tx, func(string) bool { return true })
		if err != nil {
			return err
		}
		for _, channel := range channels {
			var count int64
			waiting := tx.QueryRow(`SELECT `+ledger.WaitingOn, channel)
			if err := waiting.Scan(&count); err != nil {
				return err
			}
			unanswered.WithLabelValues(channel).Set(float64(count))
			for queue, query := range queues() {
				var oldest stored.Time
				if err := tx.QueryRow(query, channel).Scan(&count, &oldest); err != nil {
					return err
				}
				depth.WithLabelValues(channel, queue).Set(float64(count))
				age.WithLabelValues(channel, queue).Set(max(0, -oldest.Until(stored.TimeOf(tx.Now())).Seconds()))
			}
		}
		return nil
	})
	if err == nil {
		up.Set(1)
	}
	return registry
}
