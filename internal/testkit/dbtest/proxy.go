package dbtest

import (
	"bytes"
	"net"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// Proxy is a network between a gateway and a test's PostgreSQL, which can be slow or go silent.
type Proxy struct {
	// URL is the database, by way of the proxy.
	URL string

	latency atomic.Int64
	// era counts the silences. A connection from an earlier one carries nothing, not even its end.
	era     atomic.Int64
	blocked atomic.Bool
	trigger atomic.Pointer[[]byte]
	// halved says that the server gets nothing from the trigger on.
	halved   atomic.Bool
	accepted atomic.Int64
	requests atomic.Int64
}

// NewProxy stands before database until the test ends.
func NewProxy(t testing.TB, database string) *Proxy {
	t.Helper()
	address, err := url.Parse(database)
	if err != nil {
		t.Fatal(err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	target := address.Host
	if address.Port() == "" {
		target += ":5432"
	}
	address.Host = listener.Addr().String()
	p := &Proxy{URL: address.String()}
	ended := make(chan struct{})
	var all sync.WaitGroup
	all.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			p.accepted.Add(1)
			all.Go(func() { p.join(client, target, ended) })
		}
	})
	t.Cleanup(func() {
		_ = listener.Close()
		close(ended)
		all.Wait()
	})
	return p
}

// Delay adds d to each round trip.
func (p *Proxy) Delay(d time.Duration) { p.latency.Store(int64(d)) }

// Silence leaves every open connection open and carrying nothing, for good. New ones work.
func (p *Proxy) Silence() { p.era.Add(1) }

// SilenceAfter calls [Proxy.Silence] once a client has sent text, which the server still gets.
func (p *Proxy) SilenceAfter(text string) { p.trigger.Store(new([]byte(text))) }

// BlockBefore calls [Proxy.Block] once a client has sent text, of which the server gets only what came before.
func (p *Proxy) BlockBefore(text string) {
	p.halved.Store(true)
	p.SilenceAfter(text)
}

// Block silences new connections too, until [Proxy.Unblock].
func (p *Proxy) Block() {
	p.blocked.Store(true)
	p.Silence()
}

// Unblock lets new connections work again.
func (p *Proxy) Unblock() { p.blocked.Store(false) }

// Accepted returns how many connections clients have made.
func (p *Proxy) Accepted() int64 { return p.accepted.Load() }

// RoundTrips returns how often clients have sent something. A very large request counts several times.
func (p *Proxy) RoundTrips() int64 { return p.requests.Load() }

func (p *Proxy) join(client net.Conn, target string, ended <-chan struct{}) {
	defer client.Close()
	era := p.era.Load()
	if p.blocked.Load() {
		<-ended
		return
	}
	server, err := net.Dial("tcp", target)
	if err != nil {
		return
	}
	defer server.Close()
	closed := make(chan struct{}, 2)
	go p.carry(client, server, era, true, closed)
	go p.carry(server, client, era, false, closed)
	select {
	case <-closed:
	case <-ended:
	}
}

// carry copies until from ends, which it tells closed, or until a silence.
func (p *Proxy) carry(from, to net.Conn, era int64, request bool, closed chan<- struct{}) {
	buffer := make([]byte, 64<<10)
	for {
		n, err := from.Read(buffer)
		if p.era.Load() != era {
			return
		}
		if request {
			p.requests.Add(1)
			time.Sleep(time.Duration(p.latency.Load()))
			if text := p.trigger.Load(); text != nil && bytes.Contains(buffer[:n], *text) {
				p.trigger.Store(nil)
				p.Silence()
				if p.halved.Load() {
					p.Block()
					n = bytes.Index(buffer[:n], *text)
				}
			}
		}
		if _, failed := to.Write(buffer[:n]); err != nil || failed != nil {
			closed <- struct{}{}
			return
		}
	}
}
