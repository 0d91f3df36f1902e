package httpapi

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"chatgateway/internal/lib/budget"
	"chatgateway/internal/visitor"

	"chatgateway/internal/lib/panics"
)

const (
	// visitorHeartbeat is well within the minute of silence after which proxies cut a line.
	visitorHeartbeat = 15 * time.Second
	// visitorStreamLife lets browsers renew their links to files, and spread over new nodes.
	visitorStreamLife = time.Hour
)

func (s *server) visitorStream(c visit) error {
	after, limit, err := c.position()
	if err != nil {
		return err
	}
	follower, err := c.channel.Follow(c.visitor, address(c), after, limit)
	if err != nil {
		return err
	}
	if c.QueryParam("previews") == "true" {
		follower.WithPreviews()
	}
	first, err := follower.Look(c.Request().Context())
	if err != nil {
		follower.Close()
		return err
	}
	header := c.Response().Header()
	header.Set("Content-Type", "text/event-stream")
	header.Set("Cache-Control", "no-store, no-transform")
	header.Set("X-Accel-Buffering", "no")
	if c.Request().ProtoMajor == 1 {
		header.Set("Transfer-Encoding", "identity") // tells net/http that the body runs until the connection closes
	}
	c.Response().WriteHeader(http.StatusOK)

	ctx, cancel := context.WithTimeout(s.Stopping, visitorStreamLife)
	stream := &eventStream{follower: follower, unread: s.Memory.Feeds.Empty(), log: s.logOf(c), end: cancel}
	control := http.NewResponseController(c.Response().Writer)
	// Taking the connection lets net/http drop its buffers and this deep stack: two thirds of a stream's memory.
	conn, _, err := control.Hijack()
	if err != nil { // as over HTTP/2
		defer context.AfterFunc(c.Request().Context(), cancel)()
		stream.out = flushingWriter{c.Response().Writer, control}
		stream.run(ctx, &first)
		return nil
	}
	stream.out = conn
	go func() {
		_, _ = conn.Read(make([]byte, 1)) // a visitor sends nothing more, so this ends when they leave
		cancel()
	}()
	go func() {
		defer conn.Close()
		stream.run(ctx, &first)
	}()
	return nil
}

// eventStream carries a visitor's updates. A timer fills its silences, so that a heartbeat costs no read of the store.
type eventStream struct {
	follower *visitor.Follower
	// unread counts the events that are being written.
	unread *budget.Hold
	log    *slog.Logger
	end    context.CancelFunc

	mu        sync.Mutex
	out       eventWriter
	heartbeat *time.Timer
}

// run writes update and all that follow it.
func (s *eventStream) run(ctx context.Context, update *visitor.Update) {
	s.mu.Lock()
	s.heartbeat = time.AfterFunc(visitorHeartbeat, func() { s.write([]byte(":\n\n")) })
	s.mu.Unlock()
	defer s.close()
	defer func() {
		if p := recover(); p != nil {
			s.log.Error("a stream failed", "error", panics.Error("a stream", p))
		}
	}()
	var err error
	var told visitor.Update
	for live := true; live; *update, live, err = s.follower.Next(ctx, *update) {
		events := visitorEvents(told, *update)
		update.Items = nil // an idle stream keeps nothing
		told = *update
		if s.unread.Resize(cap(events)) != nil {
			return // the visitor comes again for the same events
		}
		s.write(events)
		s.unread.Release()
	}
	if err != nil {
		s.log.Error("a stream failed", "error", err)
	}
}

func (s *eventStream) write(events []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.out == nil {
		return
	}
	if writeEvents(s.out, events) != nil {
		s.end()
	}
	s.heartbeat.Reset(visitorHeartbeat)
}

func (s *eventStream) close() {
	s.end()
	s.follower.Close()
	s.unread.Release()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.heartbeat.Stop()
	s.out = nil
}

// visitorEvents frames what an update adds to the one before. JSON has no raw line ends, so no text can forge a field.
func visitorEvents(before, update visitor.Update) []byte {
	var events bytes.Buffer
	for _, item := range update.Items {
		data, _ := json.Marshal(item) // plain fields always encode
		fmt.Fprintf(&events, "id: %d\ndata: %s\n\n", item.Seq, data)
	}
	previewChanged := update.Preview != before.Preview
	if previewChanged {
		data, _ := json.Marshal(update.Preview)
		fmt.Fprintf(&events, "event: preview\ndata: %s\n\n", data)
	}
	if !previewChanged || len(update.Items) > 0 || update.Status != before.Status {
		data, _ := json.Marshal(update.Status)
		fmt.Fprintf(&events, "event: status\ndata: %s\n\n", data)
	}
	return events.Bytes()
}
