package email

import (
	"context"
	"crypto/tls"
	"net"
	"time"

	"chatgateway/channels"
)

const dialTimeout = 15 * time.Second

// endpoint is a server, and the means to sign in to it.
type endpoint struct {
	address  string
	security string
	tls      *tls.Config
	username string
	password channels.Secret
	// tokens, if set, stands in for the password.
	tokens *tokenSource
}

func (e *endpoint) signsIn() bool { return e.password != "" || e.tokens != nil }

// dial connects. STARTTLS is left to the protocol's client.
func (e *endpoint) dial(ctx context.Context) (net.Conn, error) {
	dialer := &net.Dialer{Timeout: dialTimeout}
	if e.security == tlsImplicit {
		return (&tls.Dialer{NetDialer: dialer, Config: e.tls}).DialContext(ctx, "tcp", e.address)
	}
	return dialer.DialContext(ctx, "tcp", e.address)
}

func (e *endpoint) String() string { return e.address + " (tls: " + e.security + ")" }
