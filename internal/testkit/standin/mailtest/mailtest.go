// Package mailtest runs IMAP, SMTP and OAuth2 servers on loopback, for tests: stand-ins, Dovecot and aiosmtpd.
package mailtest

import (
	"cmp"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net"
	"strings"
	"testing"
	"time"

	"chatgateway/internal/testkit/need"
)

// The one account that both servers know.
const (
	Address  = "help@example.com"
	Password = "mail-password-for-tests"
	// AccessToken signs in by XOAUTH2.
	AccessToken = "mail-access-token-for-tests"
)

const (
	patience = 40 * time.Second
	loopback = "127.0.0.1"
)

// Options vary a server.
type Options struct {
	// TLS is "implicit", "starttls" or "none". Empty means starttls.
	TLS string
	// NoIdle has the IMAP server keep quiet about IDLE. It needs TLS "none".
	NoIdle bool
	// MaxSize is the SMTP server's SIZE, in bytes. Zero means 25 MB.
	MaxSize int64
}

// Endpoint is where a server listens.
type Endpoint struct {
	Host string
	Port int
	TLS  string
	// CA is the PEM text of the server's certificate.
	CA string
}

// Keys returns the smtp or imap section of a configuration, as a YAML flow mapping.
func (e Endpoint) Keys() string {
	return fmt.Sprintf("{host: %s, port: %d, tls: %s, ca: %q, password: %s}", e.Host, e.Port, e.TLS, e.CA, Password)
}

// certify returns a certificate for loopback and its key, as PEM text.
func certify(t testing.TB) (certificate, key []byte) {
	t.Helper()
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	need.NoError(t, err)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: loopback}, IPAddresses: []net.IP{net.ParseIP(loopback)},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
	}
	certificate, err = x509.CreateCertificate(rand.Reader, template, template, private.Public(), private)
	need.NoError(t, err)
	key, err = x509.MarshalPKCS8PrivateKey(private)
	need.NoError(t, err)
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})
}

// listen returns a listener, and the configuration for STARTTLS if that is to be offered.
func listen(t testing.TB, o Options) (net.Listener, *tls.Config, Endpoint) {
	t.Helper()
	certificate, key := certify(t)
	pair, err := tls.X509KeyPair(certificate, key)
	need.NoError(t, err)
	config := &tls.Config{Certificates: []tls.Certificate{pair}}
	listener, err := net.Listen("tcp", loopback+":0")
	need.NoError(t, err)
	port := listener.Addr().(*net.TCPAddr).Port
	e := Endpoint{Host: loopback, Port: port, TLS: cmp.Or(o.TLS, "starttls"), CA: string(certificate)}
	switch e.TLS {
	case "implicit":
		return tls.NewListener(listener, config), nil, e
	case "none":
		return listener, nil, e
	default:
		return listener, config, e
	}
}

// Mail returns a message from header lines and, last, its body.
func Mail(headersAndBody ...string) []byte {
	last := len(headersAndBody) - 1
	return []byte(
		strings.Join(
			headersAndBody[:last],
			"\r\n",
		) + "\r\n\r\n" + strings.ReplaceAll(
			headersAndBody[last],
			"\n",
			"\r\n",
		) + "\r\n",
	)
}

// oneStep is a SASL mechanism that judges the client's first response.
type oneStep func(response string) error

func (judge oneStep) Next(response []byte) (challenge []byte, done bool, err error) {
	if response == nil {
		return []byte{}, false, nil
	}
	return nil, true, judge(string(response))
}

func mechanisms() []string { return []string{"PLAIN", "XOAUTH2"} }

func isAccount(response string) bool {
	return response == "\x00"+Address+"\x00"+Password ||
		response == "user="+Address+"\x01auth=Bearer "+AccessToken+"\x01\x01"
}

// silent is the log of a server whose clients hang up as they please.
type silent struct{}

func (silent) Printf(string, ...any) {}
func (silent) Println(...any)        {}
