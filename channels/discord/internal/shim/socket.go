package shim

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/bwmarrin/discordgo"
	"github.com/gorilla/websocket"

	"chatgateway/internal/lib/httpcall"
)

func dial(ctx context.Context, address string, timeout time.Duration) (*websocket.Conn, error) {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" {
		return nil, errors.New("Discord named no valid websocket address")
	}
	if !strings.HasSuffix(u.Path, "/") {
		u.Path += "/"
	}
	u.RawQuery = "v=" + discordgo.APIVersion + "&encoding=json"
	socket, err := httpcall.DialSocket(ctx, u, timeout)
	if err != nil {
		return nil, err
	}
	socket.SetReadLimit(maxFrame)
	return socket, nil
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
