package sqlstore

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

const (
	// maxNotice stays under PostgreSQL's 8000 bytes.
	maxNotice = 7500
	// noticeGap lets the topics of a busy node share one notice.
	noticeGap = 20 * time.Millisecond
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

func startRelay(connector *connector, pool *sql.DB, hub *hub, opts Options) *relay {
	ctx, cancel := context.WithCancel(context.Background())
	r := &relay{node: rand.Text(), cancel: cancel, pending: map[string]struct{}{}, ready: make(chan struct{}, 1)}
	r.done.Go(func() { r.send(ctx, pool) })
	r.done.Go(func() {
		for {
			err := r.listen(ctx, connector, hub, opts.limits)
			if !sleep(ctx, opts.limits.quiet/2) {
				return
			}
			opts.Log.Warn("listening for other nodes again", "error", explainPostgres(err))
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
		sending, cancel := context.WithTimeout(ctx, txTimeout)
		// A lost notice is made up for by polling.
		_, _ = pool.ExecContext(sending, `SELECT pg_notify('chatgateway', $1)`, r.take())
		cancel()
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

// listen must say something now and then, since to a listener a dead connection and a calm one sound
// alike. It uses that to look for what lost nodes have left.
func (r *relay) listen(ctx context.Context, connector *connector, hub *hub, limits limits) error {
	conn, err := connector.connect(ctx, false, func(_ *pgconn.PgConn, notice *pgconn.Notification) {
		if lines := strings.Split(notice.Payload, "\n"); lines[0] != r.node {
			hub.publish(lines[1:])
		}
	})
	if err != nil {
		return err
	}
	session := conn.Conn().PgConn()
	defer wireOf(session).cut(ErrClosed)
	defer conn.Close()
	if err := session.Exec(ctx, `LISTEN chatgateway`).Close(); err != nil {
		return err
	}
	hub.publishAll() // anything may have been missed
	for !connector.doubts(wireOf(session)) {
		if err := hear(ctx, session, limits.quiet*3/4); err != nil {
			return err
		}
		if err := endAbandoned(ctx, conn.Conn(), limits.abandoned); err != nil {
			return err
		}
	}
	return errors.New("the node has left its other connections")
}

// hear takes notices for the time d.
func hear(ctx context.Context, session *pgconn.PgConn, d time.Duration) error {
	hearing, cancel := context.WithTimeout(ctx, d)
	defer cancel()
	for {
		if err := session.WaitForNotification(hearing); hearing.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			return err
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
