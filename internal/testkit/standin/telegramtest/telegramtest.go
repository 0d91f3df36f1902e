// Package telegramtest stands in for Telegram's Bot API, and makes its updates. It
// decodes calls and encodes updates with the types of the library go-telegram/bot.
package telegramtest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"

	"chatgateway/internal/testkit/standin"
)

// The bot's credentials and name.
const (
	Token    = "4242:stand-in-telegram-token"
	Secret   = "telegram-webhook-secret"
	Username = "HelperBot"
	BotID    = 4242
)

// Chats that behave in a way of their own.
const (
	Blocked    = 403  // a user who has blocked the bot
	Migrated   = -400 // a group that has become Supergroup
	Supergroup = -100400
	// DirectMessages holds the direct messages of Channel, in a topic for each customer.
	DirectMessages = -2070000007001
	Channel        = -1007001
)

// FileContent is what the file with id "large" holds.
const FileContent = "the picture"

// Server is a running stand-in. Its faults spoil sendMessage.
type Server struct {
	URL string
	standin.Faults
	// WebhookFaults spoil setWebhook.
	WebhookFaults standin.Faults
	// FileFaults spoil sendPhoto and sendDocument.
	FileFaults standin.Faults
	// Typing gets the chat of each sendChatAction.
	Typing chan int64

	refusesFiles, refusesButtons atomic.Bool

	t       testing.TB
	mu      sync.Mutex
	lastID  int
	posted  []Call
	topics  []Topic
	last    update
	webhook models.WebhookInfo
	// pending are the updates that no offset has confirmed.
	pending []update
	arrived chan struct{}
	// unanswered are the ids of presses.
	unanswered []string
}

// refusal is an answer that is not ok.
type refusal struct {
	Code        int    `json:"error_code"`
	Description string `json:"description"`
	Parameters  struct {
		MigrateTo int64 `json:"migrate_to_chat_id,omitempty"`
	} `json:"parameters,omitzero"`
}

func badRequest(why string) *refusal {
	return &refusal{Code: http.StatusBadRequest, Description: "Bad Request: " + why}
}

// New starts a stand-in. A call with a parameter that the library does not know fails the test.
func New(t testing.TB) *Server {
	s := &Server{t: t, Typing: make(chan int64, 1000), lastID: 5000, arrived: make(chan struct{})}
	mux := http.NewServeMux()
	for name, serve := range map[string]http.HandlerFunc{
		"sendMessage":         s.Around(method(t, s.sendMessage)),
		"sendPhoto":           s.FileFaults.Around(upload(s, "photo", s.sendPhoto)),
		"sendDocument":        s.FileFaults.Around(upload(s, "document", s.sendDocument)),
		"answerCallbackQuery": method(t, s.answerCallbackQuery),
		"sendChatAction":      method(t, s.sendChatAction),
		"getUpdates":          method(t, s.getUpdates),
		"setWebhook":          s.WebhookFaults.Around(method(t, s.setWebhook)),
		"getWebhookInfo":      method(t, s.getWebhookInfo),
		"createForumTopic":    method(t, s.createForumTopic),
		"getChat":             method(t, getChat),
		"getChatMember":       method(t, getChatMember),
		"getMe":               method(t, getMe),
		"getFile":             method(t, getFile),
	} {
		mux.HandleFunc("POST /bot"+Token+"/"+name, serve)
	}
	mux.HandleFunc("GET /file/bot"+Token+"/photos/large", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, FileContent)
	})
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		refuse(w, &refusal{Code: http.StatusUnauthorized, Description: "Unauthorized: " + r.URL.Path})
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

func method[Params, Result any](t testing.TB, handle func(*http.Request, Params) (Result, *refusal)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return // the gateway has gone
		}
		var params Params
		decoder := json.NewDecoder(bytes.NewReader(body))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&params); err != nil {
			t.Errorf("the library cannot read the call %s: %v", body, err)
		}
		result, refused := handle(r, params)
		if refused != nil {
			refuse(w, refused)
			return
		}
		encoded, _ := json.Marshal(result)
		_, _ = fmt.Fprintf(w, `{"ok": true, "result": %s}`, encoded)
	}
}

func refuse(w http.ResponseWriter, why *refusal) {
	w.WriteHeader(why.Code)
	_ = json.NewEncoder(w).Encode(struct {
		OK bool `json:"ok"`
		*refusal
	}{false, why})
}

func getMe(*http.Request, struct{}) (models.User, *refusal) {
	return models.User{ID: BotID, IsBot: true, Username: Username, CanJoinGroups: true}, nil
}

func getFile(_ *http.Request, p bot.GetFileParams) (models.File, *refusal) {
	return models.File{FileID: p.FileID, FilePath: "photos/" + p.FileID}, nil
}

func (s *Server) setWebhook(_ *http.Request, p bot.SetWebhookParams) (bool, *refusal) {
	if p.SecretToken != Secret {
		return false, badRequest("this test wants its secret")
	}
	s.SetWebhookInfo(models.WebhookInfo{URL: p.URL, AllowedUpdates: p.AllowedUpdates})
	return true, nil
}

func (s *Server) getWebhookInfo(*http.Request, struct{}) (models.WebhookInfo, *refusal) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.webhook, nil
}

// SetWebhookInfo sets what Telegram knows of the webhook.
func (s *Server) SetWebhookInfo(info models.WebhookInfo) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.webhook = info
}

// Header returns the headers of a webhook call.
func Header() http.Header { return http.Header{"X-Telegram-Bot-Api-Secret-Token": {Secret}} }
