package slack

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"strings"
	"time"

	"github.com/gorilla/websocket"
	"github.com/tidwall/gjson"

	"chatgateway/channels"
	"chatgateway/internal/lib/httpcall"
	"chatgateway/internal/lib/payload"
)

const (
	// maxFrame is as much as the hook takes.
	maxFrame  = 1 << 20
	writeTime = 10 * time.Second
	// pingsPerSilence is how many of our pings go unanswered before a socket counts as dead.
	pingsPerSilence = 3
)

// errRefresh says that Slack is about to close a socket, and wants another opened.
var errRefresh = errors.New("Slack asked for a new socket")

// socket is one connection of Socket Mode.
type socket struct {
	conn *websocket.Conn
	// silence is how long Slack may send nothing at all.
	silence time.Duration
	// peers is how many sockets the app had when this one opened, itself included.
	peers int
}

// frame is a message from Slack. One that is cut has only its first maxFrame bytes.
type frame struct {
	text string
	cut  bool
}

func (f frame) field(path string) gjson.Result { return gjson.Get(f.text, path) }

// socketAddress asks for the address of one socket. It holds a ticket, and so is a secret.
func (a *adapter) socketAddress(ctx context.Context) (*url.URL, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	answer, _, err := a.callAs(ctx, a.AppToken, "apps.connections.open", nil, nil)
	code := answer.Get("error").String()
	switch {
	case isBadToken(code), code == "not_allowed_token_type", code == "missing_scope":
		return nil, channels.Fail(channels.Permanent, "Slack refused app_token with %s; set it to an App-Level Token "+
			"(xapp-) with the scope connections:write, from the app's Basic Information", code)
	case err != nil:
		// Whatever else it is may pass, and to stop asking would leave the channel deaf.
		failure := channels.Fail(channels.Temporary, "open a socket: %v", err)
		if cause, ok := errors.AsType[*channels.SendError](err); ok {
			failure.RetryAfter = cause.RetryAfter
		}
		return nil, failure
	}
	address, err := url.Parse(answer.Get("url").String())
	mayBePlain := strings.HasPrefix(a.APIURL, "http:")
	if err != nil || address.Scheme != "wss" && (address.Scheme != "ws" || !mayBePlain) {
		return nil, errors.New("Slack named no secure websocket address; check api_url")
	}
	return address, nil
}

// openSocket returns a socket on which Slack has said hello. It closes when ctx ends.
func (a *adapter) openSocket(ctx context.Context, silence time.Duration) (*socket, error) {
	address, err := a.socketAddress(ctx)
	if err != nil {
		return nil, err
	}
	conn, err := httpcall.DialSocket(ctx, address, callTimeout)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { conn.Close() })
	s := &socket{conn: conn, silence: silence}
	first, err := s.next()
	if err != nil {
		return nil, err
	}
	if first.field("type").String() != "hello" {
		return nil, fmt.Errorf("no hello came: %w", disconnection(first))
	}
	s.peers = int(first.field("num_connections").Int())
	// Only now, so that pings cannot stand in for the hello.
	answerPing := conn.PingHandler()
	conn.SetPingHandler(func(data string) error { return errors.Join(s.expectMore(), answerPing(data)) })
	conn.SetPongHandler(func(string) error { return s.expectMore() })
	return s, nil
}

func (s *socket) expectMore() error { return s.conn.SetReadDeadline(time.Now().Add(s.silence)) }

func (s *socket) next() (frame, error) {
	if err := s.expectMore(); err != nil {
		return frame{}, s.lost(err)
	}
	_, reader, err := s.conn.NextReader()
	if err != nil {
		return frame{}, s.lost(err)
	}
	data, err := io.ReadAll(io.LimitReader(reader, maxFrame+1))
	if err != nil {
		return frame{}, s.lost(err)
	}
	return frame{text: payload.UTF8(data), cut: len(data) > maxFrame}, nil
}

// lost leaves out the text of a close, which might repeat the socket's address.
func (s *socket) lost(err error) error {
	if closed, ok := errors.AsType[*websocket.CloseError](err); ok {
		return fmt.Errorf("the socket to Slack closed with code %d", closed.Code)
	}
	if failure, ok := errors.AsType[net.Error](err); ok && failure.Timeout() {
		return fmt.Errorf("the socket to Slack was silent for %s", s.silence)
	}
	return fmt.Errorf("the socket to Slack broke: %w", err)
}

// disconnection explains a frame of the type disconnect.
func disconnection(f frame) error {
	switch f.field("reason").String() {
	case "warning", "refresh_requested":
		return errRefresh
	case "link_disabled":
		return errors.New("the app's Socket Mode is off; switch it on in its settings, or remove app_token")
	case "too_many_websockets":
		return errors.New("the app has all the 10 sockets that Slack allows; stop the other programs that use it")
	}
	return errors.New("Slack ended the socket, for no reason that the gateway knows")
}

// keepAlive pings until ctx ends. A ping that fails shows as silence.
func (s *socket) keepAlive(ctx context.Context) {
	ticker := time.NewTicker(s.silence / pingsPerSilence)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			_ = s.conn.WriteControl(websocket.PingMessage, nil, time.Now().Add(writeTime))
		}
	}
}

// acknowledge is for one goroutine at a time.
func (s *socket) acknowledge(envelopeID string) error {
	if err := s.conn.SetWriteDeadline(time.Now().Add(writeTime)); err != nil {
		return err
	}
	return s.conn.WriteJSON(map[string]string{"envelope_id": envelopeID})
}
