// Package whatsapptest stands in for Meta's WhatsApp Cloud API, and makes its webhooks.
// The channel's own tests hold what it takes and makes to the library whatsapp-api-js.
package whatsapptest

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"chatgateway/internal/testkit/standin"
)

// The app's credentials, and its number.
const (
	Secret      = "whatsapp-app-secret-for-tests"
	VerifyToken = "whatsapp-verify-token"
	Token       = "stand-in-whatsapp-token"
	NumberID    = "106540352242922"
	Number      = "15550783881"
	// Template is the one that is approved, in the language en.
	Template = "come_back"
)

// The one file that a person has sent.
const (
	MediaID      = "1003383421387256"
	MediaContent = "OggS, a voice"
)

// Server is a running stand-in. Its faults spoil the sending of messages.
type Server struct {
	URL string
	standin.Faults

	t       testing.TB
	reports sync.WaitGroup
	mu      sync.Mutex
	// hook gets the status sent of each message, once it is set.
	hook    string
	posted  []Message
	uploads []standin.File
	typing  []string
	expired bool
}

// Message is one that the business has sent.
type Message struct {
	standin.Shown
	ID string
	// Request is the call as it came.
	Request gjson.Result
}

// New starts a stand-in.
func New(t testing.TB) *Server {
	s := &Server{t: t}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v25.0/"+NumberID+"/messages", s.messages)
	mux.HandleFunc("POST /v25.0/"+NumberID+"/media", s.upload)
	mux.HandleFunc("GET /v25.0/"+NumberID, s.describe)
	mux.HandleFunc("GET /v25.0/"+MediaID, s.locate)
	mux.HandleFunc("GET /attachments", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, MediaContent) })
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) { refuse(w, 100, "Unsupported request") })
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+Token {
			refuse(w, 190, "Invalid OAuth access token")
			return
		}
		mux.ServeHTTP(w, r)
	}))
	t.Cleanup(func() {
		server.Close()
		s.reports.Wait()
	})
	s.URL = server.URL
	return s
}

// Keys returns a channel's configuration, as entries of a YAML flow mapping.
func (s *Server) Keys() string {
	return fmt.Sprintf(`secrets: [%s], verify_token: %s, token: %s, phone_number_id: "%s", api_url: %q`,
		Secret, VerifyToken, Token, NumberID, s.URL)
}

// Refusal is the body of an answer with one of Meta's codes.
func Refusal(code int, words string) string {
	return fmt.Sprintf(`{"error": {"message": "(#%d) %s", "type": "OAuthException", "code": %d}}`, code, words, code)
}

func refuse(w http.ResponseWriter, code int, words string) {
	w.WriteHeader(http.StatusBadRequest)
	fmt.Fprint(w, Refusal(code, words))
}

func (s *Server) describe(w http.ResponseWriter, _ *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	fmt.Fprintf(w, `{"id": %q, "display_phone_number": %q, "verified_name": "Shop",
		"webhook_configuration": {"application": %q}}`, NumberID, Number, cmp.Or(s.hook, "https://elsewhere.example"))
}

func (s *Server) locate(w http.ResponseWriter, _ *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.expired {
		refuse(w, 100, "Object does not exist")
		return
	}
	fmt.Fprintf(w, `{"url": "%s/attachments?mid=%s", "file_size": %d}`, s.URL, MediaID, len(MediaContent))
}

// PassAWeek has the file that a person sent expire.
func (s *Server) PassAWeek() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.expired = true
}

func (s *Server) upload(w http.ResponseWriter, r *http.Request) {
	file, header, err := r.FormFile("file")
	taken := []string{"image/jpeg", "image/png", "application/pdf", "text/plain", "audio/ogg", "video/mp4"}
	if err != nil || r.FormValue("messaging_product") != "whatsapp" ||
		!slices.Contains(taken, header.Header.Get("Content-Type")) {
		refuse(w, 100, "Param file must be a file with one of the supported types")
		return
	}
	data, _ := io.ReadAll(file) // from memory
	s.mu.Lock()
	defer s.mu.Unlock()
	s.uploads = append(s.uploads, standin.File{Name: header.Filename, Data: data})
	fmt.Fprintf(w, `{"id": "%d"}`, len(s.uploads))
}

// Posted returns what the business has sent.
func (s *Server) Posted() []Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.posted)
}

// Shown is Posted as the person sees it.
func (s *Server) Shown() (shown []standin.Shown) {
	for _, m := range s.Posted() {
		shown = append(shown, m.Shown)
	}
	return shown
}

// Typing returns the message under which each typing was shown.
func (s *Server) Typing() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.typing)
}
