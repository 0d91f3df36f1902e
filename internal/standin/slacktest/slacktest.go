// Package slacktest stands in for Slack's Web API, and makes its events.
package slacktest

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/slack-go/slack"

	"chatgateway/internal/standin"
)

// The app's credentials and identity, and the one channel that it is in beside any DM.
const (
	Secret  = "slack-signing-secret-for-tests"
	Token   = "stand-in-slack-bot-token"
	BotUser = "UBOT"
	Room    = "CROOM"
)

// FileContent is what /files/report.txt holds.
const FileContent = "the report"

var ping = regexp.MustCompile(`<[!@]`)

// Message is a message as the API and events show it.
type Message struct {
	Type        string          `json:"type"`
	Subtype     string          `json:"subtype,omitempty"`
	Channel     string          `json:"channel"`
	ChannelType string          `json:"channel_type,omitempty"`
	User        string          `json:"user"`
	BotID       string          `json:"bot_id,omitempty"`
	Text        string          `json:"text"`
	TS          string          `json:"ts"`
	Thread      string          `json:"thread_ts,omitempty"`
	Parent      string          `json:"parent_user_id,omitempty"`
	Files       json.RawMessage `json:"files,omitempty"`
	Metadata    json.RawMessage `json:"metadata,omitempty"`
}

// Server is a running stand-in. Its faults spoil chat.postMessage.
type Server struct {
	URL string
	standin.Faults
	t      testing.TB
	mu     sync.Mutex
	count  int
	posted []Message
}

// New starts a stand-in. A post that would ping someone fails the test.
func New(t testing.TB) *Server {
	s := &Server{t: t}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /chat.postMessage", s.Around(s.post))
	mux.HandleFunc("POST /conversations.replies", s.list)
	mux.HandleFunc("POST /conversations.history", s.list)
	mux.HandleFunc("POST /auth.test", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("X-OAuth-Scopes", "chat:write,app_mentions:read,channels:history,im:history")
		_, _ = io.WriteString(w, `{"ok": true, "user": "helper", "team": "Example"}`)
	})
	mux.HandleFunc("GET /files/report.txt", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, FileContent) })
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+Token {
			refuse(w, "invalid_auth")
			return
		}
		mux.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// refuse fails as Slack does: under HTTP 200.
func refuse(w http.ResponseWriter, code string) {
	_, _ = fmt.Fprintf(w, `{"ok": false, "error": %q}`, code)
}

func (s *Server) post(w http.ResponseWriter, r *http.Request) {
	var m Message
	switch err := json.NewDecoder(r.Body).Decode(&m); {
	case err != nil:
		refuse(w, "invalid_json")
	case m.Channel != Room && m.Channel[0] != 'D':
		refuse(w, "not_in_channel")
	case m.Text == "":
		refuse(w, "no_text")
	default:
		if ping.MatchString(m.Text) || len([]rune(m.Text)) > 40_000 {
			s.t.Errorf("this pings someone, or would be cut off: %.200s", m.Text)
		}
		m.User, m.BotID = BotUser, "B1"
		m = s.Stamp(m)
		s.mu.Lock()
		s.posted = append(s.posted, m)
		s.mu.Unlock()
		_, _ = fmt.Fprintf(w, `{"ok": true, "ts": %q}`, m.TS)
	}
}

// list gives one message a page, and metadata only when asked for it.
func (s *Server) list(w http.ResponseWriter, r *http.Request) {
	found := slices.DeleteFunc(s.Posted(), func(m Message) bool { return m.Channel != r.FormValue("channel") || m.Thread != r.FormValue("ts") })
	at, _ := strconv.Atoi(r.FormValue("cursor"))
	page, next := found[min(at, len(found)):min(at+1, len(found))], ""
	if at+1 < len(found) {
		next = strconv.Itoa(at + 1)
	}
	if len(page) > 0 && r.FormValue("include_all_metadata") != "true" {
		page[0].Metadata = nil
	}
	encoded, _ := json.Marshal(page)
	_, _ = fmt.Fprintf(w, `{"ok": true, "messages": %s, "response_metadata": {"next_cursor": %q}}`, encoded, next)
}

// Posted returns what the app has posted.
func (s *Server) Posted() []Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.posted)
}

// Stamp gives a message its type and ts.
func (s *Server) Stamp(m Message) Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.count++
	m.Type, m.TS = "message", fmt.Sprintf("%d.%06d", time.Now().Unix(), s.count)
	return m
}

// Event wraps a message in a callback with a new event id.
func Event(m Message) []byte {
	encoded, _ := json.Marshal(m)
	return fmt.Appendf(nil, `{"type": "event_callback", "team_id": "T1", "event_id": "Ev%s", "authorizations": [{"user_id": %q, "is_bot": true}], "event": %s}`,
		rand.Text(), BotUser, encoded)
}

// Sign returns the headers that sign body, checked with Slack's Go library.
func (s *Server) Sign(body []byte) http.Header {
	timestamp := strconv.FormatInt(time.Now().Unix(), 10)
	mac := hmac.New(sha256.New, []byte(Secret))
	_, _ = fmt.Fprintf(mac, "v0:%s:%s", timestamp, body)
	header := http.Header{"X-Slack-Request-Timestamp": {timestamp}, "X-Slack-Signature": {fmt.Sprintf("v0=%x", mac.Sum(nil))}}
	verifier, err := slack.NewSecretsVerifier(header, Secret)
	if err == nil {
		_, _ = verifier.Write(body)
		err = verifier.Ensure()
	}
	if err != nil {
		s.t.Error(err)
	}
	return header
}
