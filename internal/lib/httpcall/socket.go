package httpcall

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/gorilla/websocket"
)

// DialSocket opens a websocket. Its errors name only the host, since the rest of the address may be a secret.
func DialSocket(ctx context.Context, address *url.URL, timeout time.Duration) (*websocket.Conn, error) {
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
	socket, _, err := dialer.DialContext(ctx, address.String(), nil) //nolint:bodyclose // the library closes it
	release()
	if err != nil {
		return nil, fmt.Errorf("cannot connect to %s: %w", address.Host, err)
	}
	return socket, nil
}
