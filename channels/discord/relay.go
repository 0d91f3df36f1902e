package discord

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/bwmarrin/discordgo"
	"github.com/gorilla/websocket"
	"github.com/tidwall/gjson"
)

// The websocket's opcodes.
const (
	opDispatch       = 0
	opHeartbeat      = 1
	opIdentify       = 2
	opResume         = 6
	opReconnect      = 7
	opInvalidSession = 9
	opHello          = 10
	opAck            = 11
)

const (
	maxFrame     = 64 << 20
	writeTimeout = 10 * time.Second
	// closeAndResume is any code but 1000 and 1001, which destroy the session.
	closeAndResume = 4000
)

var (
	errSessionInvalid = errors.New("Discord ended the session")
	errAskedToResume  = errors.New("Discord asked for a new connection")
	errNoHello        = errors.New("Discord did not begin with a valid Hello")
)

// relay stands between discordgo and Discord for one connection, over a pipe in
// memory. Left to itself discordgo hides close codes, identifies unasked after
// opcode 9, deadlocks on an early 7 or 11, waits for ever in Open, ignores the
// resume address, and destroys the session that it means to resume.
type relay struct {
	discord   *websocket.Conn
	handshake time.Duration
	// resume, if set, is sent in place of discordgo's identify.
	resume []byte

	near, far net.Conn
	done      chan struct{}
	// handled has a token once discordgo is through with a dispatch.
	handled chan struct{}
	taking  sync.Mutex
	over    bool

	heartbeat   time.Duration
	opened      bool // discordgo's Open has had its second frame
	established bool
}

func dial(ctx context.Context, address string, timeout time.Duration) (*websocket.Conn, error) {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" {
		return nil, errors.New("Discord named no valid websocket address")
	}
	if !strings.HasSuffix(u.Path, "/") {
		u.Path += "/"
	}
	u.RawQuery = "v=" + discordgo.APIVersion + "&encoding=json"
	release := func() bool { return false }
	dialer := websocket.Dialer{Proxy: http.ProxyFromEnvironment, HandshakeTimeout: timeout}
	dialer.NetDialContext = func(dialling context.Context, network, host string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(dialling, network, host)
		if err == nil {
			// The dialer itself heeds a cancellation only until it is connected.
			release = context.AfterFunc(ctx, func() { conn.Close() })
		}
		return conn, err
	}
	socket, _, err := dialer.DialContext(ctx, u.String(), nil) //nolint:bodyclose // the websocket library closes it
	release()
	if err != nil {
		return nil, fmt.Errorf("cannot connect to %s: %w", u.Host, err)
	}
	socket.SetReadLimit(maxFrame)
	return socket, nil
}

func resumeFrame(token string, r resumption) []byte {
	type data struct {
		Token     string `json:"token"`
		SessionID string `json:"session_id"`
		Sequence  int64  `json:"seq"`
	}
	return encode(struct {
		Op   int  `json:"op"`
		Data data `json:"d"`
	}{opResume, data{token, r.sessionID, r.sequence}})
}

// session returns a discordgo.Session that can reach nothing but the relay.
// It gives each dispatch to take, in order, and never after run has returned.
func (r *relay) session(take func(*discordgo.Event)) *discordgo.Session {
	r.near, r.far = net.Pipe()
	r.done, r.handled = make(chan struct{}), make(chan struct{}, 1)
	s := newSession(relayAddress{})
	s.AddHandler(func(_ *discordgo.Session, e *discordgo.Event) {
		r.taking.Lock()
		defer r.taking.Unlock()
		if !r.over {
			take(e)
			r.handled <- struct{}{}
		}
	})
	s.Dialer = &websocket.Dialer{NetDial: func(string, string) (net.Conn, error) { return r.far, nil }}
	s.SyncEvents, s.Compress = true, false
	return s
}

// relayAddress answers discordgo's question where to connect.
type relayAddress struct{}

func (relayAddress) RoundTrip(*http.Request) (*http.Response, error) {
	return jsonResponse([]byte(`{"url": "ws://relay.invalid"}`)), nil
}

// hangUp ends discordgo's side of the pipe.
func (r *relay) hangUp() { r.far.Close() }

// run passes frames both ways until one side fails or ctx ends, and says why.
func (r *relay) run(ctx context.Context) error {
	defer close(r.done)
	defer r.near.Close()
	library, err := accept(r.near)
	if err != nil {
		return err
	}
	passing, end := context.WithCancelCause(ctx)
	var pumps sync.WaitGroup
	pumps.Go(func() { end(r.inward(passing, library)) })
	pumps.Go(func() { end(r.outward(library)) })
	<-passing.Done()

	code := closeAndResume
	if ctx.Err() != nil {
		code = websocket.CloseNormalClosure // shows the bot as offline at once
	}
	_ = r.discord.WriteControl(websocket.CloseMessage, websocket.FormatCloseMessage(code, ""), time.Now().Add(time.Second))
	r.discord.Close()
	r.near.Close()
	pumps.Wait()
	r.taking.Lock()
	defer r.taking.Unlock()
	r.over = true
	return context.Cause(passing)
}

func (r *relay) inward(ctx context.Context, library *websocket.Conn) error {
	deadline := time.Now().Add(r.handshake)
	for {
		if r.established {
			// Every heartbeat is acknowledged, so silence means a dead connection.
			deadline = time.Now().Add(2 * r.heartbeat)
		}
		_ = r.discord.SetReadDeadline(deadline)
		_, frame, err := r.discord.ReadMessage()
		if timeout, ok := errors.AsType[net.Error](err); ok && timeout.Timeout() {
			return errors.New("Discord stopped answering")
		} else if err != nil {
			return fmt.Errorf("the connection to Discord ended: %w", err)
		}
		if err := r.deliver(ctx, library, frame); err != nil {
			return err
		}
	}
}

// deliver waits until a dispatch is taken, so that a close right behind it cannot overtake it.
func (r *relay) deliver(ctx context.Context, library *websocket.Conn, frame []byte) error {
	var f *discordgo.Event
	if json.Unmarshal(frame, &f) != nil || f == nil {
		return errors.New("Discord sent a frame that could not be read")
	}
	if pass, err := r.screen(f); !pass {
		return err
	}
	if err := library.WriteMessage(websocket.TextMessage, frame); err != nil || f.Operation != opDispatch {
		return err
	}
	select {
	case <-r.handled:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// screen says whether discordgo may see a frame, or why the connection must end.
func (r *relay) screen(f *discordgo.Event) (pass bool, err error) {
	switch {
	case f.Operation == opReconnect, f.Operation == opInvalidSession && string(f.RawData) == "true":
		return false, errAskedToResume
	case f.Operation == opInvalidSession:
		return false, errSessionInvalid
	case r.heartbeat == 0:
		r.heartbeat = time.Duration(gjson.GetBytes(f.RawData, "heartbeat_interval").Int()) * time.Millisecond
		if f.Operation != opHello || r.heartbeat <= 0 {
			return false, errNoHello
		}
		return true, nil
	case f.Operation == opAck:
		return r.opened, nil
	case f.Operation != opDispatch && f.Operation != opHeartbeat:
		return false, nil
	case (f.Type == "GUILD_CREATE" || f.Type == "GUILD_UPDATE") && !gjson.GetBytes(f.RawData, "id").Exists():
		return false, nil // discordgo would panic
	}
	r.opened = true
	r.established = r.established || f.Type == "READY" || f.Type == "RESUMED"
	return true, nil
}

func (r *relay) outward(library *websocket.Conn) error {
	for {
		_, frame, err := library.ReadMessage()
		if err != nil {
			return errors.New("Discord did not acknowledge the heartbeats")
		}
		if r.resume != nil && gjson.GetBytes(frame, "op").Int() == opIdentify {
			frame = r.resume
		}
		// A failed write is left for the reader to notice: a close code may be waiting there.
		_ = r.discord.SetWriteDeadline(time.Now().Add(writeTimeout))
		_ = r.discord.WriteMessage(websocket.TextMessage, frame)
	}
}

// accept answers discordgo's websocket handshake on the pipe.
func accept(conn net.Conn) (*websocket.Conn, error) {
	w := hijacked{conn: conn, buffers: bufio.NewReadWriter(bufio.NewReader(conn), bufio.NewWriter(conn))}
	req, err := http.ReadRequest(w.buffers.Reader)
	if err != nil {
		return nil, fmt.Errorf("discordgo did not connect: %w", err)
	}
	upgrader := websocket.Upgrader{Error: func(http.ResponseWriter, *http.Request, int, error) {}}
	socket, err := upgrader.Upgrade(w, req, nil)
	if err == nil {
		socket.SetCloseHandler(func(int, string) error { return nil }) // nobody reads the echo
	}
	return socket, err
}

// hijacked is as much of a ResponseWriter as an upgrade uses.
type hijacked struct {
	http.ResponseWriter
	conn    net.Conn
	buffers *bufio.ReadWriter
}

func (h hijacked) Hijack() (net.Conn, *bufio.ReadWriter, error) { return h.conn, h.buffers, nil }
