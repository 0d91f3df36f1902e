// Package telegramtest stands in for Telegram's Bot API, and makes its updates.
package telegramtest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"unicode/utf16"

	"chatgateway/internal/standin"
)

// The bot's credentials and name.
const (
	Token    = "4242:stand-in-telegram-token"
	Secret   = "telegram-webhook-secret"
	Username = "HelperBot"
)

// Chats that behave in a way of their own.
const (
	Blocked    = 403  // a user who has blocked the bot
	Migrated   = -400 // a group that has become Supergroup
	Supergroup = -100400
)

// FileContent is what the file with id "large" holds.
const FileContent = "the picture"

// Call is the parameters of any method.
type Call struct {
	Chat      int64  `json:"chat_id"`
	Topic     int64  `json:"message_thread_id"`
	Text      string `json:"text"`
	ParseMode string `json:"parse_mode"`
	FileID    string `json:"file_id"`
	Offset    int    `json:"offset"`
	Timeout   int    `json:"timeout"`
	URL       string `json:"url"`
	Secret    string `json:"secret_token"`
}

// Server is a running stand-in. Its faults spoil sendMessage.
type Server struct {
	URL string
	standin.Faults
	// Typing gets the chat of each sendChatAction.
	Typing chan int64

	mu      sync.Mutex
	lastID  int
	posted  []Call
	webhook string
	// pending are the updates that no offset has confirmed.
	pending []update
	arrived chan struct{}
}

type update struct {
	id   int
	body string
}

// New starts a stand-in.
func New(t testing.TB) *Server {
	s := &Server{Typing: make(chan int64, 1000), lastID: 5000, arrived: make(chan struct{})}
	mux := http.NewServeMux()
	method := func(name string, handle func(*http.Request, Call) (int, string)) {
		serve := func(w http.ResponseWriter, r *http.Request) {
			var c Call
			body, _ := io.ReadAll(r.Body)
			_ = json.Unmarshal(body, &c)
			status, text := handle(r, c)
			if w.WriteHeader(status); status == http.StatusOK {
				_, _ = fmt.Fprintf(w, `{"ok": true, "result": %s}`, text)
			} else {
				_, _ = fmt.Fprintf(w, `{"ok": false, "error_code": %d, "description": %s}`, status, text)
			}
		}
		if name == "sendMessage" {
			serve = s.Around(serve)
		}
		mux.HandleFunc("POST /bot"+Token+"/"+name, serve)
	}
	method("sendMessage", s.sendMessage)
	method("getUpdates", s.getUpdates)
	method("setWebhook", s.setWebhook)
	method("getWebhookInfo", func(*http.Request, Call) (int, string) { return http.StatusOK, fmt.Sprintf(`{"url": %q}`, s.Webhook()) })
	method("getMe", func(*http.Request, Call) (int, string) {
		return http.StatusOK, `{"id": 4242, "username": "` + Username + `"}`
	})
	method("sendChatAction", func(_ *http.Request, c Call) (int, string) {
		select {
		case s.Typing <- c.Chat:
		default: // a long test that never reads them must still be able to close the server
		}
		return http.StatusOK, "true"
	})
	method("getFile", func(_ *http.Request, c Call) (int, string) {
		return http.StatusOK, `{"file_path": "photos/` + c.FileID + `"}`
	})
	mux.HandleFunc("GET /file/bot"+Token+"/photos/large", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, FileContent) })
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		w.WriteHeader(http.StatusUnauthorized)
		_, _ = fmt.Fprintf(w, `{"ok": false, "error_code": 401, "description": "Unauthorized: %s"}`, r.URL.Path)
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

func (s *Server) sendMessage(_ *http.Request, c Call) (int, string) {
	switch {
	case c.Chat == Blocked:
		return http.StatusForbidden, `"Forbidden: bot was blocked by the user"`
	case c.Chat == Migrated:
		return http.StatusBadRequest, fmt.Sprintf(`"Bad Request: group chat was upgraded to a supergroup chat", "parameters": {"migrate_to_chat_id": %d}`, Supergroup)
	case strings.TrimSpace(c.Text) == "" || len(utf16.Encode([]rune(c.Text))) > 4096:
		return http.StatusBadRequest, `"Bad Request: message text is empty or too long"`
	case c.ParseMode != "":
		return http.StatusBadRequest, `"Bad Request: can't parse entities"`
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.posted = append(s.posted, c)
	return http.StatusOK, fmt.Sprintf(`{"message_id": %d}`, len(s.posted))
}

func (s *Server) getUpdates(r *http.Request, c Call) (int, string) {
	for {
		s.mu.Lock()
		s.pending = slices.DeleteFunc(s.pending, func(u update) bool { return u.id < c.Offset })
		var bodies []string
		for _, u := range s.pending {
			bodies = append(bodies, u.body)
		}
		arrived, hooked := s.arrived, s.webhook != ""
		s.mu.Unlock()
		if hooked {
			return http.StatusConflict, `"Conflict: can't use getUpdates method while webhook is active"`
		}
		if len(bodies) > 0 || c.Timeout == 0 || r.Context().Err() != nil {
			return http.StatusOK, "[" + strings.Join(bodies, ",") + "]"
		}
		select {
		case <-arrived:
		case <-r.Context().Done():
		}
		c.Timeout = 0
	}
}

func (s *Server) setWebhook(_ *http.Request, c Call) (int, string) {
	if c.Secret != Secret {
		return http.StatusBadRequest, `"Bad Request: this test wants its secret"`
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.webhook = c.URL
	return http.StatusOK, "true"
}

// Webhook returns the registered address.
func (s *Server) Webhook() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.webhook
}

// Posted returns what the bot has sent.
func (s *Server) Posted() []Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.posted)
}

// Unconfirmed returns how many updates wait to be polled.
func (s *Server) Unconfirmed() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.pending)
}

// IdleAWeek ends the open polls, and has update ids start again, lower.
func (s *Server) IdleAWeek() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lastID = 10
	close(s.arrived)
	s.arrived = make(chan struct{})
}

// Update makes a user's message, offers it to pollers and returns it for a webhook. A chat
// with a negative id is a group. fields are the message's further JSON members.
func (s *Server) Update(chat, user int64, fields string) []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lastID++
	kind := map[bool]string{true: "supergroup", false: "private"}[chat < 0]
	body := fmt.Sprintf(`{"update_id": %d, "message": {"message_id": %[1]d, "chat": {"id": %d, "type": %q}, "from": {"id": %d, "first_name": "Ada"}, %s}}`,
		s.lastID, chat, kind, user, fields)
	s.pending = append(s.pending, update{s.lastID, body})
	close(s.arrived)
	s.arrived = make(chan struct{})
	return []byte(body)
}

// Header returns the headers of a webhook call.
func Header() http.Header { return http.Header{"X-Telegram-Bot-Api-Secret-Token": {Secret}} }
