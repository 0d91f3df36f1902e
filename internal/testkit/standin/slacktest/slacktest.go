// Package slacktest stands in for Slack's Web API, and makes its events. It decodes
// posts and encodes answers with the types of the library slack-go/slack.
package slacktest

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/slack-go/slack"

	"chatgateway/internal/testkit/standin"
)

// The app's credentials and identity, and the one channel that it is in beside any DM.
const (
	Secret  = "slack-signing-secret-for-tests"
	Token   = "stand-in-slack-bot-token"
	Team    = "T1"
	BotUser = "UBOT"
	Room    = "CROOM"
)

// The one file that Slack keeps, at /files/report.txt.
const (
	FileID      = "FREPORT"
	FileContent = "the report"
)

var ping = regexp.MustCompile(`<[!@]`)

// Server is a running stand-in. Its faults spoil chat.postMessage.
type Server struct {
	URL string
	standin.Faults
	Sockets *Sockets
	// HistoryFaults spoil conversations.history, and ReplyFaults conversations.replies.
	HistoryFaults, ReplyFaults standin.Faults
	// These spoil the three steps of an upload.
	BeginFaults, BytesFaults, CompleteFaults standin.Faults

	refusesFiles, refusesButtons, sharesLate atomic.Bool
	// uploading guards uploads, and is taken before mu.
	uploading sync.Mutex
	uploads   map[string]*upload

	t      testing.TB
	mu     sync.Mutex
	clock  int64
	scopes []string
	// messages are in the order of their ts.
	messages []Message
	// deleted has the ts of each that is gone.
	deleted []string
}

// New starts a stand-in whose app lacks only the scope files:read. A post that would ping someone fails the test.
func New(t testing.TB) *Server {
	s := &Server{t: t, uploads: map[string]*upload{}}
	s.Sockets = newSockets(s)
	s.SetScopes("chat:write files:write app_mentions:read channels:history channels:read im:history im:read")
	mux := http.NewServeMux()
	mux.HandleFunc("POST /chat.postMessage", s.Around(s.post))
	mux.HandleFunc("POST /chat.delete", s.deleteOwn)
	mux.HandleFunc("POST /conversations.replies", s.ReplyFaults.Around(s.replies))
	mux.HandleFunc("POST /conversations.history", s.HistoryFaults.Around(s.history))
	mux.HandleFunc("POST /users.conversations", s.memberships)
	mux.HandleFunc("POST /conversations.open", s.openDM)
	mux.HandleFunc("POST /files.info", s.fileInfo)
	mux.HandleFunc("POST /files.getUploadURLExternal", s.BeginFaults.Around(s.beginUpload))
	mux.HandleFunc("POST "+uploadPath+"{id}", s.BytesFaults.Around(s.takeBytes))
	mux.HandleFunc("POST /files.completeUploadExternal", s.CompleteFaults.Around(s.completeUpload))
	mux.HandleFunc("POST /auth.test", s.identify)
	mux.HandleFunc("GET /files/report.txt", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, FileContent)
	})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.Sockets.serve(w, r) {
			return
		}
		if r.Header.Get("Authorization") != "Bearer "+Token && !strings.HasPrefix(r.URL.Path, uploadPath) {
			refuse(w, "invalid_auth")
			return
		}
		mux.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// SetScopes installs the app again, with the scopes that are listed between spaces.
func (s *Server) SetScopes(scopes string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.scopes = strings.Fields(scopes)
}

func (s *Server) granted() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.scopes
}

// allows refuses a call for which the app lacks the scope.
func (s *Server) allows(w http.ResponseWriter, scope string) bool {
	allowed := slices.Contains(s.granted(), scope)
	if !allowed {
		answer(w, struct {
			slack.SlackResponse
			Needed string `json:"needed"`
		}{slack.SlackResponse{Error: "missing_scope"}, scope})
	}
	return allowed
}

func answer[T any](w http.ResponseWriter, body T) { _ = json.NewEncoder(w).Encode(body) }

// refuse fails as Slack does: under HTTP 200.
func refuse(w http.ResponseWriter, code string) { answer(w, slack.SlackResponse{Error: code}) }

func ok() slack.SlackResponse { return slack.SlackResponse{Ok: true} }

func (s *Server) identify(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("X-OAuth-Scopes", strings.Join(s.granted(), ","))
	answer(w, struct {
		slack.SlackResponse
		slack.AuthTestResponse
	}{ok(), slack.AuthTestResponse{User: "helper", UserID: BotUser, BotID: "B1", Team: "Example", TeamID: Team}})
}

func (s *Server) fileInfo(w http.ResponseWriter, r *http.Request) {
	if !s.allows(w, "files:read") {
		return
	}
	file, known := s.describeUpload(r.FormValue("file"))
	if r.FormValue("file") == FileID {
		file, known = slack.File{ID: FileID, Name: "report.txt", URLPrivate: s.URL + "/files/report.txt"}, true
	}
	if !known {
		refuse(w, "file_not_found")
		return
	}
	answer(w, struct {
		slack.SlackResponse
		File slack.File `json:"file"`
	}{ok(), file})
}

func (s *Server) post(w http.ResponseWriter, r *http.Request) {
	var p struct {
		slack.PostMessageParameters
		Text   string       `json:"text"`
		Blocks slack.Blocks `json:"blocks"`
	}
	p.Markdown = true
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	switch err := decoder.Decode(&p); {
	case err != nil:
		refuse(w, "invalid_json")
	case !s.allows(w, "chat:write"):
	case !isMember(p.Channel):
		refuse(w, "not_in_channel")
	case p.Text == "":
		refuse(w, "no_text")
	case !s.takesBlocks(p.Blocks):
		refuse(w, "invalid_blocks")
	default:
		s.checkText(p.Text)
		if s.wasDeleted(p.ThreadTimestamp) { // Slack then posts it in the channel, without a word
			p.ThreadTimestamp = ""
		}
		metadata, _ := json.Marshal(p.MetaData)
		m := s.Write(Message{
			Channel: p.Channel, Thread: p.ThreadTimestamp, User: BotUser, BotID: "B1", Text: p.Text, Metadata: metadata,
			Blocks: p.Blocks, Plain: !p.Markdown,
		})
		answer(w, struct {
			slack.SlackResponse
			TS      string    `json:"ts"`
			Message slack.Msg `json:"message"`
		}{ok(), m.TS, slack.Msg{Timestamp: m.TS, ThreadTimestamp: m.Thread}})
	}
}

func (s *Server) checkText(text string) {
	if ping.MatchString(text) || len([]rune(text)) > 40_000 {
		s.t.Errorf("this pings someone, or would be cut off: %.200s", text)
	}
}

// Shown returns what the app has posted, as a party sees it. Its texts are mrkdwn.
func (s *Server) Shown() (shown []standin.Shown) {
	for _, m := range s.Posted() {
		shown = append(shown, m.Shown())
	}
	return shown
}

// Posted returns what the app has posted and uploaded.
func (s *Server) Posted() []Message {
	return s.where(func(m Message) bool { return m.User == BotUser && (m.Metadata != nil || m.uploaded != nil) })
}

// openDM gives a member's DM the member's own id, after a D.
func (s *Server) openDM(w http.ResponseWriter, r *http.Request) {
	if s.allows(w, "im:write") {
		answer(w, map[string]any{"ok": true, "channel": map[string]string{"id": "D" + r.FormValue("users")}})
	}
}
