package sqlstore

import (
	"context"
	"crypto/rand"
	"database/sql"
	"log/slog"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
)

const (
	// maxNotice stays under PostgreSQL's 8000 bytes.
	maxNotice = 7500
	// noticeGap lets the topics of a busy node share one notice.
	noticeGap = 5 * time.Millisecond
)

// relay carries wake-ups between nodes by LISTEN and NOTIFY. Notices are sent
// after the commit, because NOTIFY inside one makes all commits take turns.
type relay struct {
	node   string
	cancel context.CancelFunc
	done   sync.WaitGroup

	mu      sync.Mutex
	pending map[string]struct{}
	ready   chan struct{}
}

func startRelay(config *pgx.ConnConfig, pool *sql.DB, hub *hub, log *slog.Logger) *relay {
	ctx, cancel := context.WithCancel(context.Background())
	r := &relay{node: rand.Text(), cancel: cancel, pending: map[string]struct{}{}, ready: make(chan struct{}, 1)}
	r.done.Go(func() { r.send(ctx, pool) })
	r.done.Go(func() {
		for {
			err := r.listen(ctx, config, hub)
			if !sleep(ctx, time.Second) {
				return
			}
			log.Warn("listening for other nodes again", "error", err)
		}
	})
	return r
}

func (r *relay) announce(topics []string) {
	if len(topics) == 0 {
		return
	}
	r.mu.Lock()
	for _, topic := range topics {
		r.pending[topic] = struct{}{}
	}
	r.mu.Unlock()
	signal(r.ready)
}

func (r *relay) send(ctx context.Context, pool *sql.DB) {
	for sleep(ctx, noticeGap) {
		select {
		case <-r.ready:
		case <-ctx.Done():
			return
		}
		// A lost notice is made up for by polling.
		_, _ = pool.ExecContext(ctx, `SELECT pg_notify('chatgateway', $1)`, r.take())
	}
}

// take returns this node's name and as many topics as fit, a line each.
func (r *relay) take() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	notice := []byte(r.node)
	for topic := range r.pending {
		if len(notice) > maxNotice {
			signal(r.ready)
			break
		}
		notice = append(append(notice, '\n'), topic...)
		delete(r.pending, topic)
	}
	return string(notice)
}

func (r *relay) listen(ctx context.Context, config *pgx.ConnConfig, hub *hub) error {
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	if _, err := conn.Exec(ctx, `LISTEN chatgateway`); err != nil {
		return err
	}
	hub.publishAll() // anything may have been missed
	for {
		notice, err := conn.WaitForNotification(ctx)
		if err != nil {
			return err
		}
		if lines := strings.Split(notice.Payload, "\n"); lines[0] != r.node {
			hub.publish(lines[1:])
		}
	}
}

func (r *relay) stop() {
	r.cancel()
	r.done.Wait()
}

// sleep reports whether d passed before ctx ended.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
