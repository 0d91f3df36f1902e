package slacktest

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gorilla/websocket"
	"github.com/slack-go/slack"
	"github.com/slack-go/slack/socketmode"

	"chatgateway/internal/testkit/standin"
)

// AppToken opens sockets, and does nothing else.
const AppToken = "xapp-stand-in-for-tests"

// TicketPrefix begins the secret in a socket's address.
const TicketPrefix = "socket-ticket-"

const (
	openPath, linkPath = "/apps.connections.open", "/link/"
	maxSockets         = 10
	maxRetries         = 3
	awaitTime          = 30 * time.Second
)

// Sockets is the stand-in's Socket Mode. Its faults spoil apps.connections.open. It has no clock:
// what was not acknowledged comes again when a socket opens, or on [Envelope.Retry].
type Sockets struct {
	standin.Faults
	server *Server

	mu      sync.Mutex
	changed *sync.Cond
	revoked bool
	tickets map[string]bool
	// open are oldest first.
	open      []*link
	opened    int
	envelopes []*Envelope
}

type link struct {
	conn  *websocket.Conn
	pongs int
	// mute is a connection that has died without a word.
	mute bool
}

// Envelope is an event or a press on its way to the app.
type Envelope struct {
	sockets *Sockets
	request socketmode.Request
	// awaited has the socket of each attempt that is not acknowledged, by its envelope id.
	awaited        map[string]*link
	attempts, acks int
}

func newSockets(server *Server) *Sockets {
	s := &Sockets{server: server, tickets: map[string]bool{}}
	s.changed = sync.NewCond(&s.mu)
	server.t.Cleanup(s.Drop)
	return s
}

// update changes the state, and wakes whoever awaits that.
func (s *Sockets) update(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	s.changed.Broadcast()
}

func (s *Sockets) await(what string, done func() bool) {
	s.server.t.Helper()
	late := false
	timer := time.AfterFunc(awaitTime, func() { s.update(func() { late = true }) })
	defer timer.Stop()
	s.mu.Lock()
	defer s.mu.Unlock()
	for !done() {
		if late {
			s.server.t.Fatalf("Slack waited in vain for %s", what)
		}
		s.changed.Wait()
	}
}

// serve takes the requests that are Socket Mode's, and reports whether this was one.
func (s *Sockets) serve(w http.ResponseWriter, r *http.Request) bool {
	switch {
	case r.URL.Path == openPath && r.Method == http.MethodPost:
		s.Around(s.issueTicket)(w, r)
	case r.URL.Path == linkPath:
		s.connect(w, r)
	default:
		return false
	}
	return true
}

func (s *Sockets) issueTicket(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch token := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "); {
	case token == Token:
		refuse(w, "not_allowed_token_type")
	case token != AppToken:
		refuse(w, "invalid_auth")
	case s.revoked:
		refuse(w, "token_revoked")
	default:
		ticket := TicketPrefix + rand.Text()
		s.tickets[ticket] = true
		address := "ws" + strings.TrimPrefix(s.server.URL, "http") + linkPath + "?ticket=" + ticket
		answer(w, struct {
			slack.SlackResponse
			slack.SocketModeConnection
		}{ok(), slack.SocketModeConnection{URL: address}})
	}
}

func (s *Sockets) connect(w http.ResponseWriter, r *http.Request) {
	ticket, valid := r.FormValue("ticket"), false
	s.update(func() {
		valid = s.tickets[ticket]
		delete(s.tickets, ticket)
	})
	if !valid {
		s.server.t.Error("a socket's address was made up, or used twice")
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	conn, err := new(websocket.Upgrader).Upgrade(w, r, nil)
	if err != nil {
		return
	}
	defer conn.Close()
	l := &link{conn: conn}
	conn.SetPongHandler(func(string) error {
		s.update(func() { l.pongs++ })
		return nil
	})
	conn.SetPingHandler(func(data string) error {
		s.update(func() { l.control(websocket.PongMessage, data) })
		return nil
	})
	s.update(func() { s.greet(l) })
	defer s.update(func() { s.open = slices.DeleteFunc(s.open, func(other *link) bool { return other == l }) })
	for {
		_, data, err := conn.ReadMessage()
		if err != nil {
			return
		}
		s.update(func() { s.takeAck(l, data) })
	}
}

func (s *Sockets) greet(l *link) {
	if len(s.open) >= maxSockets {
		l.send(socketmode.Request{Type: socketmode.RequestTypeDisconnect, Reason: "too_many_websockets"})
		return
	}
	s.open = append(s.open, l)
	s.opened++
	l.send(socketmode.Request{Type: socketmode.RequestTypeHello, NumConnections: len(s.open)})
	for _, e := range s.envelopes {
		if e.acks == 0 && e.request.Type == socketmode.RequestTypeEventsAPI && e.attempts <= maxRetries {
			e.sendOn(l)
		}
	}
}

func (s *Sockets) takeAck(l *link, data []byte) {
	var ack socketmode.Response
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(&ack)
	i := slices.IndexFunc(s.envelopes, func(e *Envelope) bool { return e.awaited[ack.EnvelopeID] == l })
	if err != nil || i < 0 || ack.Payload != nil {
		s.server.t.Errorf("this acknowledges no envelope that waits on its socket, or has a payload: %.200s", data)
		return
	}
	delete(s.envelopes[i].awaited, ack.EnvelopeID)
	s.envelopes[i].acks++
}

func (l *link) send(request socketmode.Request) {
	if !l.mute {
		_ = l.conn.WriteJSON(request) // its reader notices a socket that is gone
	}
}

func (l *link) control(kind int, data string) {
	if !l.mute {
		_ = l.conn.WriteControl(kind, []byte(data), time.Now().Add(awaitTime))
	}
}

func (s *Sockets) each(do func(*link)) {
	s.update(func() {
		for _, l := range s.open {
			do(l)
		}
	})
}

// AwaitOpened waits until that many sockets have been opened in all.
func (s *Sockets) AwaitOpened(n int) {
	s.server.t.Helper()
	s.await("a socket", func() bool { return s.opened >= n })
}

// Disconnect tells each open socket why it is about to be closed, and leaves it open.
func (s *Sockets) Disconnect(reason string) {
	s.each(func(l *link) { l.send(socketmode.Request{Type: socketmode.RequestTypeDisconnect, Reason: reason}) })
}

// Drop closes each socket without warning.
func (s *Sockets) Drop() { s.each(func(l *link) { l.conn.Close() }) }

// CloseOldest ends a refresh.
func (s *Sockets) CloseOldest() {
	s.update(func() {
		s.open[0].conn.Close()
		s.open = s.open[1:]
	})
}

// Mute has each open socket die without closing.
func (s *Sockets) Mute() { s.each(func(l *link) { l.mute = true }) }

// Revoke ends the app token and its sockets.
func (s *Sockets) Revoke() {
	s.update(func() { s.revoked = true })
	s.Drop()
}

// Ping waits until the oldest socket has answered a ping.
func (s *Sockets) Ping() {
	s.server.t.Helper()
	var l *link
	var before int
	s.update(func() {
		l, before = s.open[0], s.open[0].pongs
		l.control(websocket.PingMessage, "Ping from applink")
	})
	s.await("a pong", func() bool { return l.pongs > before })
}

// Push sends what would be posted to the hook: an event, or a press's form. It takes the oldest socket.
// Without one an event waits for the next, and a press is lost.
func (s *Sockets) Push(body []byte) *Envelope {
	request := socketmode.Request{Type: socketmode.RequestTypeEventsAPI, Payload: body}
	if bytes.HasPrefix(body, []byte("payload=")) {
		form, _ := url.ParseQuery(string(body))
		request = socketmode.Request{Type: socketmode.RequestTypeInteractive, Payload: []byte(form.Get("payload"))}
	}
	return s.PushRequest(request)
}

// PushRequest sends an envelope of any type.
func (s *Sockets) PushRequest(request socketmode.Request) *Envelope {
	e := &Envelope{sockets: s, request: request, awaited: map[string]*link{}}
	s.update(func() { s.envelopes = append(s.envelopes, e) })
	return e.Retry()
}

// Deliver pushes a body until it is acknowledged, and returns a way to have it come again.
func (s *Sockets) Deliver(body []byte) (again func()) {
	s.server.t.Helper()
	e := s.Push(body)
	e.AwaitAcks(1)
	return func() {
		before := e.Acks()
		e.Retry().AwaitAcks(before + 1)
	}
}

func (e *Envelope) sendOn(l *link) {
	request := e.request
	request.EnvelopeID, request.RetryAttempt = rand.Text(), e.attempts
	if e.attempts > 0 {
		request.RetryReason = "timeout"
	}
	e.attempts++
	e.awaited[request.EnvelopeID] = l
	l.send(request)
}

// Retry sends it again, as Slack does when no acknowledgement has reached it.
func (e *Envelope) Retry() *Envelope {
	e.sockets.update(func() {
		if len(e.sockets.open) > 0 {
			e.sendOn(e.sockets.open[0])
		}
	})
	return e
}

// Acks returns how many of its attempts were acknowledged.
func (e *Envelope) Acks() (n int) {
	e.sockets.update(func() { n = e.acks })
	return n
}

// AwaitAcks waits until that many were.
func (e *Envelope) AwaitAcks(n int) {
	e.sockets.server.t.Helper()
	e.sockets.await("an acknowledgement", func() bool { return e.acks >= n })
}
