package httpapi

import (
	"context"
	"net/http"
	"time"

	"chatgateway/internal/lib/backoff"
	"chatgateway/sqlstore"
)

const (
	consoleHeartbeat = 15 * time.Second
	// consoleMinGap is the least time between two events, so that a flood makes few.
	consoleMinGap = 250 * time.Millisecond
)

// operatorStream says when to read again, and nothing else: so it can leak
// nothing, and a client that missed events needs no replay.
func (s *server) operatorStream(c *call) error {
	release(memoryOf(c).work) // it makes no page
	ctx, cancel := s.whileEntitled(c)
	defer cancel()
	watcher := s.Console.Watch(c.operator)
	defer watcher.Close()

	response := c.Response()
	response.Header().Set("Content-Type", "text/event-stream")
	response.Header().Set("X-Accel-Buffering", "no")
	out := flushingWriter{response, http.NewResponseController(response.Writer)}
	emit := func(event string) bool { return writeEvents(out, []byte("event: "+event+"\ndata: {}\n\n")) == nil }
	for event := "changed"; emit(event); {
		backoff.Sleep(ctx, consoleMinGap)
		event = awaitChange(ctx, watcher)
		if ctx.Err() != nil || !s.stillHolds(ctx, s.credentialOf(c), c.caller) {
			break
		}
	}
	return nil
}

// awaitChange returns the next event. On a shared database a wait also ends unasked, which makes up for a lost notice.
func awaitChange(ctx context.Context, watcher *sqlstore.Watcher) string {
	ctx, cancel := context.WithTimeout(ctx, consoleHeartbeat)
	defer cancel()
	if watcher.Wait(ctx, sqlstore.Forever) {
		return "changed"
	}
	return "heartbeat"
}
