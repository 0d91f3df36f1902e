// Package apptest starts the real gateway for tests, and plays the programs around it.
package apptest

import (
	"bytes"
	"context"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"chatgateway/internal/app"
	"chatgateway/internal/config"
	"chatgateway/internal/testkit/dbtest"
	"chatgateway/sqlstore"
)

// Credentials that a test's configuration can name as ${OWNER_TOKEN} and so on.
const (
	OwnerToken     = "owner-token-for-tests"
	ColleagueToken = "colleague-token-for-tests"
	WorkerToken    = "worker-token-for-tests"
	// Secret is ${SECRET}, in the form of Standard Webhooks.
	Secret = "whsec_c2VjcmV0LWZvci10ZXN0cy1vbmx5LTEyMzQ1Njc4"
)

// Patience is how long a test waits for something that should happen.
const Patience = 40 * time.Second

const defaultOperators = `
operators:
  lead: {name: Lead, roles: [owner], token: "${OWNER_TOKEN}"}
  second: {name: Second, token: "${COLLEAGUE_TOKEN}"}
`

// Gateway is a running server. Its Client acts as the owner.
type Gateway struct {
	*Client
	// Database is a path or a URL.
	Database string
	// Config is read again by Start, so a test may change it after Stop.
	Config string

	address string
	dir     string
	log     lockedBuffer
	stop    func()
	app     *app.App

	diversion atomic.Pointer[Diversion]
}

// Start runs a gateway on [dbtest.Chosen] until the test ends. config is YAML without
// listen and database; without operators it gets lead (the owner) and second.
func Start(t testing.TB, config string) *Gateway {
	t.Helper()
	return StartOn(t, dbtest.Chosen(t), config)
}

// StartOn is Start on a given database.
func StartOn(t testing.TB, database, config string) *Gateway {
	t.Helper()
	g := newGateway(t, database, config)
	g.Start()
	return g
}

func newGateway(t testing.TB, database, config string) *Gateway {
	g := &Gateway{
		Client: &Client{T: t, Token: OwnerToken}, Database: database, Config: config, address: "127.0.0.1:0",
		dir: t.TempDir(),
	}
	t.Cleanup(func() {
		g.Stop()
		if t.Failed() {
			log := g.Log()
			t.Log("the end of the gateway's log:\n" + log[max(0, len(log)-4000):])
		}
	})
	return g
}

// Start starts a stopped gateway, at the same address and on the same database.
func (g *Gateway) Start() {
	t := g.T
	t.Helper()
	listener, err := net.Listen("tcp", g.address)
	if err != nil {
		t.Fatal(err)
	}
	g.address = listener.Addr().String()
	if g.URL == "" {
		g.URL, g.HTTP = "http://"+g.address, &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 128}}
	}
	log := slog.New(slog.NewJSONHandler(&g.log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	loader := app.NewLoader(log)
	direct := *loader.HTTP
	loader.HTTP.Transport = divertible{direct.Transport, &g.diversion}
	cfg, err := g.load(loader)
	var gateway *app.App
	if err == nil {
		gateway, err = app.Open(context.Background(), cfg, loader.HTTP, log)
	}
	if err != nil {
		_ = listener.Close()
		t.Fatal(err)
	}
	g.app = gateway
	ctx, cancel := context.WithCancel(context.Background())
	served := make(chan error, 1)
	go func() { served <- gateway.Serve(ctx, listener) }()
	g.stop = func() {
		g.HTTP.CloseIdleConnections()
		cancel()
		if err := <-served; err != nil {
			t.Errorf("the gateway stopped with: %v", err)
		}
		direct.CloseIdleConnections()
	}
}

func (g *Gateway) load(loader *config.Loader) (*config.Config, error) {
	source := g.Config + "\nlisten: " + g.address + "\ndatabase: \"${DATABASE}\"\n"
	if !strings.Contains("\n"+g.Config, "\noperators:") {
		source += defaultOperators
	}
	loader.LookUp = func(name string) (string, bool) {
		value, ok := map[string]string{
			"DATABASE": g.Database, "OWNER_TOKEN": OwnerToken, "COLLEAGUE_TOKEN": ColleagueToken, "WORKER_TOKEN": WorkerToken,
			"SECRET": Secret,
		}[name]
		return value, ok
	}
	return loader.Parse(filepath.Join(g.dir, "gateway.yaml"), []byte(source))
}

// AtRest serves a database as it is, with no background work, until it is stopped. Start then runs a gateway on it.
func AtRest(t testing.TB, database, config string) *Gateway {
	t.Helper()
	g := newGateway(t, database, config)
	log := slog.New(slog.DiscardHandler)
	cfg, err := g.load(app.NewLoader(log))
	if err != nil {
		t.Fatal(err)
	}
	db := dbtest.Open(t, database, sqlstore.Options{})
	server := httptest.NewServer(app.AtRest(t.Context(), db, cfg, log))
	g.address, g.URL, g.HTTP = server.Listener.Addr().String(), server.URL, server.Client()
	g.stop = func() {
		server.Close()
		if err := db.Close(); err != nil {
			t.Error(err)
		}
	}
	return g
}

// Stop shuts the gateway down as SIGTERM does.
func (g *Gateway) Stop() {
	if g.stop != nil {
		g.stop()
		g.stop = nil
	}
}

// Restart is Stop, then Start.
func (g *Gateway) Restart() {
	g.T.Helper()
	g.Stop()
	g.Start()
}

// Routes lists those of a gateway that was started.
func (g *Gateway) Routes() []string { return g.app.Routes() }

// Log returns everything that the gateway has logged.
func (g *Gateway) Log() string {
	g.log.mu.Lock()
	defer g.log.mu.Unlock()
	return g.log.text.String()
}

type lockedBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

// Next returns the next value from c, or fails the test after [Patience].
func Next[T any](t testing.TB, c <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-c:
	case <-time.After(Patience):
		t.Fatalf("no %T came", value)
	}
	return value
}

// Until returns once holds is true. It is for state that only the API shows, which has no signal to wait on.
func Until(t testing.TB, what string, holds func() bool) {
	t.Helper()
	deadline := time.Now().Add(Patience)
	for pause := time.Millisecond; !holds(); pause = min(2*pause, 50*time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("it never came true that %s", what)
		}
		time.Sleep(pause)
	}
}
