// Package discordtest is a local stand-in for Discord's REST API and websocket.
// It enforces the documented limits, and can drop, repeat and stall.
package discordtest

import (
	"crypto/ed25519"
	"encoding/hex"
	"net/http/httptest"
	"strconv"
	"sync"
	"testing"
	"time"
)

// What every stand-in starts with: one bot in one guild, with a text channel and a forum.
const (
	Token         = "stand-in.bot-token.0123456789"
	ApplicationID = "900000000000000001"
	BotID         = "900000000000000002"
	BotRole       = "900000000000000003"
	StaffRole     = "700"
	Guild         = "800000000000000001"
	General       = "800000000000000002"
	Forum         = "800000000000000003"
)

const patience = 15 * time.Second

// Options are the portal's switches and Discord's limits.
type Options struct {
	// NoContentIntent leaves the privileged intent off in the portal.
	NoContentIntent bool
	// NoHistory and NoThreads take a permission from the bot.
	NoHistory, NoThreads bool
	// AuditLog gives it View Audit Log.
	AuditLog bool
	// CodeGrant is the portal's Requires OAuth2 Code Grant.
	CodeGrant bool
	// IdentifiesPer5s is max_concurrency. Zero means 1,000, so that tests need not wait.
	IdentifiesPer5s int
	// IdentifiesSpent are gone from the day's 1,000 already.
	IdentifiesSpent int
	// Heartbeat is the interval that Hello asks for. Zero means 41.25 s.
	Heartbeat time.Duration
	// PostWindow is the time in which a channel takes 5 messages. Zero means 5 s.
	PostWindow time.Duration
	// MaxFile is the size of the largest upload. Zero means 10 MiB.
	MaxFile int
}

// Counts are what the stand-in has seen.
type Counts struct {
	Identifies, Resumes, RateLimited, Typing, CommandWrites int
	// Intents are those of the last identify.
	Intents int
}

// Server is one stand-in. Its methods are safe for concurrent use.
type Server struct {
	// URL is the value for api_url, and PublicKey for public_key.
	URL       string
	PublicKey string

	t       testing.TB
	options Options
	key     ed25519.PrivateKey
	closing chan struct{}

	mu           sync.Mutex
	changed      chan struct{}
	lastID       uint64
	counts       Counts
	rooms        map[string]*Room
	users        map[string]User
	files        map[string][]byte
	commands     []Command
	interactions map[string]*Interaction // by token
	faults       []*Fault
	requests     []string
	pings        []string
	session      *session
	sockets      map[*socket]bool
	greetings    []Greeting
	identifiedAt []time.Time
}

// New starts a stand-in that ends with the test.
func New(t testing.TB, options Options) *Server {
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		t.Fatal(err)
	}
	s := &Server{
		PublicKey: hex.EncodeToString(public), t: t, options: options, key: private,
		closing: make(chan struct{}), changed: make(chan struct{}),
		rooms: map[string]*Room{
			General: {ID: General, Type: textChannel, GuildID: Guild, Name: "general"},
			Forum:   {ID: Forum, Type: forumChannel, GuildID: Guild, Name: "help"},
		},
		users: map[string]User{BotID: Bot()}, files: map[string][]byte{}, interactions: map[string]*Interaction{},
		sockets: map[*socket]bool{},
	}
	server := httptest.NewUnstartedServer(s.routes())
	s.URL = "http://" + server.Listener.Addr().String()
	server.Start()
	t.Cleanup(func() {
		close(s.closing)
		s.change(func() {
			for c := range s.sockets {
				c.conn.Close()
			}
		})
		server.Close()
	})
	return s
}

// change runs f under the lock, and wakes whoever waits.
func (s *Server) change(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
	close(s.changed)
	s.changed = make(chan struct{})
}

func read[T any](s *Server, f func() T) T {
	s.mu.Lock()
	defer s.mu.Unlock()
	return f()
}

// Await blocks until done reports true, asking again after every change.
func (s *Server) Await(what string, done func() bool) {
	s.t.Helper()
	deadline := time.NewTimer(patience)
	defer deadline.Stop()
	for {
		changed := read(s, func() chan struct{} { return s.changed })
		if done() {
			return
		}
		select {
		case <-changed:
		case <-deadline.C:
			s.t.Fatalf("Discord's stand-in waited in vain for %s; it was asked for %q", what, s.Requests())
		}
	}
}

// Counts returns the counts so far.
func (s *Server) Counts() Counts { return read(s, func() Counts { return s.counts }) }

// Requests returns each REST call so far as "METHOD /path".
func (s *Server) Requests() []string {
	return read(s, func() []string { return append([]string(nil), s.requests...) })
}

// Pings returns the mentions by which the bot notified someone.
func (s *Server) Pings() []string {
	return read(s, func() []string { return append([]string(nil), s.pings...) })
}

func (s *Server) newID() string {
	const epochMilli = 1420070400000
	s.lastID = max(s.lastID, uint64(time.Now().UnixMilli()-epochMilli)<<22) + 1
	return strconv.FormatUint(s.lastID, 10)
}

func number(id string) uint64 {
	n, _ := strconv.ParseUint(id, 10, 64)
	return n
}
