package httpapi

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"sync"
	"time"

	"chatgateway/channels"
	"chatgateway/internal/widget"
)

const (
	visitorPage, maxVisitorPage = 50, 500
	maxVisitorWait              = time.Minute
	// visitorHeartbeat is well within the minute of silence after which proxies cut a line.
	visitorHeartbeat = 15 * time.Second
	// visitorStreamLife lets browsers renew their links to files, and spread over new nodes.
	visitorStreamLife = time.Hour
)

// place returns where reading starts, and how many items make a page.
func (c visit) place() (after int64, limit int, err error) {
	start := cmp.Or(c.Request().Header.Get("Last-Event-ID"), c.QueryParam("cursor"), c.QueryParam("after"), "0")
	if after, err = strconv.ParseInt(start, 10, 64); err != nil || after < 0 {
		return 0, 0, channels.Refuse(channels.Malformed, "after must be the seq of the last item that you have, or 0")
	}
	if limit, err = strconv.Atoi(cmp.Or(c.QueryParam("limit"), strconv.Itoa(visitorPage))); err != nil || limit < 1 || limit > maxVisitorPage {
		return 0, 0, channels.Refuse(channels.Malformed, "limit must be a number from 1 to %d", maxVisitorPage)
	}
	return after, limit, nil
}

// visitorWait returns a context that ends after d, with the request, or when the gateway stops.
func (s *server) visitorWait(c visit, d time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithTimeout(c.Request().Context(), d)
	unhook := context.AfterFunc(s.Stopping, cancel)
	return ctx, func() {
		unhook()
		cancel()
	}
}

func (s *server) visitorReads(c visit) error {
	after, limit, err := c.place()
	if err != nil {
		return err
	}
	wait, err := time.ParseDuration(cmp.Or(c.QueryParam("wait"), "0s"))
	if err != nil || wait < 0 {
		return channels.Refuse(channels.Malformed, "wait must be a duration such as 25s")
	}
	var update widget.Update
	if wait == 0 {
		update, err = c.channel.Read(c.Request().Context(), c.visitor, after, limit)
	} else {
		update, err = s.visitorPoll(c, after, limit, min(wait, maxVisitorWait))
	}
	if err != nil {
		return err
	}
	return answer(c, http.StatusOK, update)
}

// visitorPoll waits for items. A caller who names the status they know is also told when that changes.
func (s *server) visitorPoll(c visit, after int64, limit int, wait time.Duration) (widget.Update, error) {
	follower, err := c.channel.Follow(c.visitor, address(c), after, limit)
	if err != nil {
		return widget.Update{}, err
	}
	defer follower.Close()
	ctx, cancel := s.visitorWait(c, wait)
	defer cancel()
	known := c.QueryParam("status")
	update, err := follower.Look(c.Request().Context())
	for live := err == nil; live && len(update.Items) == 0 && (known == "" || known == update.Status.Tag); {
		update, live, err = follower.Next(ctx, update)
	}
	return update, err
}

func (s *server) visitorStream(c visit) error {
	after, limit, err := c.place()
	if err != nil {
		return err
	}
	follower, err := c.channel.Follow(c.visitor, address(c), after, limit)
	if err != nil {
		return err
	}
	defer follower.Close()
	update, err := follower.Look(c.Request().Context())
	if err != nil {
		return err
	}
	ctx, cancel := s.visitorWait(c, visitorStreamLife)
	defer cancel()

	header := c.Response().Header()
	header.Set("Content-Type", "text/event-stream")
	header.Set("Cache-Control", "no-store, no-transform")
	header.Set("X-Accel-Buffering", "no")
	c.Response().WriteHeader(http.StatusOK)
	line := openVisitorLine(c.Response().Writer, cancel)
	defer line.close()
	for live := true; live; update, live, err = follower.Next(ctx, update) {
		line.write(visitorEvents(update))
		update.Items = nil // an idle stream keeps nothing
	}
	return err
}

// visitorEvents frames an update. JSON has no raw line ends, so no text can forge a field.
func visitorEvents(update widget.Update) []byte {
	var events bytes.Buffer
	for _, item := range update.Items {
		data, _ := json.Marshal(item) // plain fields always encode
		fmt.Fprintf(&events, "id: %d\ndata: %s\n\n", item.Seq, data)
	}
	data, _ := json.Marshal(update.Status)
	fmt.Fprintf(&events, "event: status\ndata: %s\n\n", data)
	return events.Bytes()
}

// visitorLine writes to a stream, and fills its silences from a timer so that a heartbeat costs no read of the store.
type visitorLine struct {
	mu        sync.Mutex
	w         http.ResponseWriter
	heartbeat *time.Timer
	broken    func()
}

func openVisitorLine(w http.ResponseWriter, broken func()) *visitorLine {
	l := &visitorLine{w: w, broken: broken}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.heartbeat = time.AfterFunc(visitorHeartbeat, func() { l.write([]byte(":\n\n")) })
	return l
}

func (l *visitorLine) write(events []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.w == nil {
		return
	}
	control := http.NewResponseController(l.w)
	_ = control.SetWriteDeadline(time.Now().Add(writeTimeout)) // not every writer has one
	if _, err := l.w.Write(events); err != nil || control.Flush() != nil {
		l.broken()
	}
	l.heartbeat.Reset(visitorHeartbeat)
}

func (l *visitorLine) close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.heartbeat.Stop()
	l.w = nil
}
