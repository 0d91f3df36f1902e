package sqlstore

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// sessionState is what the server does for a session.
type sessionState int

const (
	// absent: it has ended there, or a pooler has found no place for it.
	absent sessionState = iota
	awaitsClient
	atWork
	awaitsLock
	awaitsStandby
)

// fault returns why a client that hears nothing should stop waiting, if it should.
func (s sessionState) fault(mayAwaitStandby bool) error {
	switch {
	case s == absent:
		return errNoSession
	case s == awaitsClient:
		return errSilent
	case s == awaitsStandby && !mayAwaitStandby:
		return errNoStandby
	}
	return nil
}

// inspector is a new connection that tells of the old ones. Its callers bound every wait.
type inspector struct{ conn *pgx.Conn }

func connectInspector(ctx context.Context, h *host) (inspector, error) {
	config := h.config.Copy()
	config.ValidateConnect, config.DefaultQueryExecMode = nil, pgx.QueryExecModeExec
	conn, err := pgx.ConnectConfig(ctx, config)
	return inspector{conn}, err
}

func (w inspector) close(ctx context.Context) { _ = w.conn.Close(ctx) }

// states counts a session that has changed within lately as at work, since its answer may be on the way.
func (w inspector) states(
	ctx context.Context,
	of []quietSession,
	lately time.Duration,
) (map[string]sessionState, error) {
	// A pooler may have left the name on several of its connections, and a parallel query has it on its workers.
	rows, _ := w.conn.Query(ctx, `SELECT application_name, MAX(CASE
			WHEN wait_event = 'SyncRep' THEN $3::int
			WHEN wait_event_type = 'Lock' THEN $4::int
			WHEN wait_event_type IS DISTINCT FROM 'Client' OR state_change > now() - $2::interval THEN $5::int
			ELSE $6::int END)
		FROM pg_stat_activity WHERE application_name = ANY($1) GROUP BY 1`,
		names(of), lately, int(awaitsStandby), int(awaitsLock), int(atWork), int(awaitsClient))
	states := map[string]sessionState{}
	var name string
	var state sessionState
	_, err := pgx.ForEachRow(rows, []any{&name, &state}, func() error {
		states[name] = state
		return nil
	})
	return states, err
}

// end ends the sessions that are lost, which frees their locks and their places. It also ends
// those of other serving gateways that hold up the blocked ones while their own node is silent:
// the server's idle time-out misses a session that stalls in the middle of a message.
func (w inspector) end(ctx context.Context, lost, blocked []quietSession, silence time.Duration) error {
	if len(lost)+len(blocked) == 0 {
		return nil
	}
	_, err := w.conn.Exec(ctx, `SELECT pg_terminate_backend(pid) FROM pg_stat_activity
		WHERE usename = session_user AND pid <> pg_backend_pid() AND (application_name = ANY($1) OR (
			strpos(application_name, $3) > 0 AND wait_event_type = 'Client' AND state_change < now() - $4::interval
			AND pid IN (SELECT unnest(pg_blocking_pids(pid)) FROM pg_stat_activity WHERE application_name = ANY($2))))`,
		names(lost), names(blocked), servingMark, silence)
	return err
}

// endAbandoned ends the writing transactions of serving gateways that have said nothing for a time. No time-out of the
// server's covers the middle of a round trip, and nobody need be blocked: claims skip what such a session has locked.
func endAbandoned(ctx context.Context, conn *pgx.Conn, silence time.Duration) error {
	_, err := conn.Exec(ctx, `SELECT pg_terminate_backend(pid) FROM pg_stat_activity
		WHERE usename = session_user AND datname = current_database() AND strpos(application_name, $1) > 0
		AND backend_xid IS NOT NULL AND wait_event_type = 'Client' AND state_change < now() - $2::interval`,
		pgx.QueryExecModeExec, servingMark, silence)
	return err
}

func names(sessions []quietSession) (names []string) {
	for _, s := range sessions {
		names = append(names, s.name)
	}
	return names
}
