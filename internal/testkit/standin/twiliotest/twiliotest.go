// Package twiliotest stands in for Twilio's messaging API, and makes its webhooks. It decodes calls and
// encodes answers with the types of the library twilio-go, whose validator checks each signature.
package twiliotest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf16"

	api "github.com/twilio/twilio-go/rest/api/v2010"

	"chatgateway/internal/testkit/standin"
)

// The account's credentials, and its senders.
const (
	Account  = "AC00000000000000000000000000000001"
	Token    = "stand-in-twilio-auth-token"
	Number   = "+15550100000"
	WhatsApp = "whatsapp:" + Number
	Template = "HX00000000000000000000000000000001"
)

// Card is the one file that a person can send.
const Card = "BEGIN:VCARD\r\nVERSION:3.0\r\nFN:Bob Stone\r\n" +
	"item1.TEL;type=CELL:+1 555 0199\r\nPHOTO:AAAA\r\nEND:VCARD\r\n"

const (
	account  = "/2010-04-01/Accounts/" + Account
	pageSize = 2
)

// Server is a running stand-in. Its faults spoil the sending of messages.
type Server struct {
	URL string
	standin.Faults

	t       testing.TB
	reports sync.WaitGroup
	mu      sync.Mutex
	// all are the messages of both directions, oldest first.
	all      []Message
	optedOut []string
}

// Message is one that Twilio has handled.
type Message struct {
	SID, From, To, Body, Status string
	At                          time.Time
	// Media are the addresses of its files, and Content is its template.
	Media             []string
	Content, Callback string
	ErrorCode         int
}

// New starts a stand-in.
func New(t testing.TB) *Server {
	s := &Server{t: t}
	files := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			t.Error("the account's credentials were sent to the file server")
		}
		fmt.Fprint(w, Card)
	}))
	mux := http.NewServeMux()
	mux.HandleFunc("POST "+account+"/Messages.json", s.Around(s.send))
	mux.HandleFunc("GET "+account+"/Messages.json", s.list)
	mux.HandleFunc("GET "+account+".json", answerWith(api.ApiV2010Account{FriendlyName: new("Shop"), Type: new("Full")}))
	mux.HandleFunc("GET "+account+"/IncomingPhoneNumbers.json", answerWith(api.ListIncomingPhoneNumberResponse{
		IncomingPhoneNumbers: []api.ApiV2010IncomingPhoneNumber{{SmsUrl: new("https://chat.example.com/hooks/it#rc=3"),
			SmsMethod: new("POST")}},
	}))
	mux.HandleFunc("GET "+account+"/Messages/{sid}/Media.json", answerWith(api.ListMediaResponse{
		MediaList: []api.ApiV2010Media{{Sid: new("ME1"), ContentType: new("text/vcard")}},
	}))
	mux.Handle("GET "+account+"/Messages/{sid}/Media/ME1", http.RedirectHandler(files.URL, http.StatusTemporaryRedirect))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user != Account || password != Token {
			refuse(w, http.StatusUnauthorized, 20003, "Authenticate")
			return
		}
		mux.ServeHTTP(w, r)
	}))
	t.Cleanup(func() {
		server.Close()
		files.Close()
		s.reports.Wait()
	})
	s.URL = server.URL
	return s
}

// Keys returns the configuration of a channel for a sender, as entries of a YAML flow mapping.
func (s *Server) Keys(from string) string {
	return fmt.Sprintf(`account_sid: %s, secrets: [%s], from: %q, api_url: %q`, Account, Token, from, s.URL)
}

func answerWith[T any](body T) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _ = json.NewEncoder(w).Encode(body) }
}

func refuse(w http.ResponseWriter, status, code int, words string) {
	w.WriteHeader(status)
	fmt.Fprintf(w, `{"code": %d, "message": %q, "status": %d}`, code, words, status)
}

// paramsOf reads a form into the library's type, whose JSON names are the form's.
func paramsOf(r *http.Request) (p api.CreateMessageParams, err error) {
	_ = r.ParseForm() // a form that broke off lacks its fields
	fields := map[string]any{}
	for name, values := range r.PostForm {
		fields[name] = values[0]
		switch name {
		case "MediaUrl":
			fields[name] = values
		case "SmartEncoded":
			fields[name] = json.RawMessage(values[0])
		}
	}
	encoded, _ := json.Marshal(fields)
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.DisallowUnknownFields()
	return p, decoder.Decode(&p)
}

func valueOf[T any](pointer *T) (value T) {
	if pointer != nil {
		value = *pointer
	}
	return value
}

func (s *Server) send(w http.ResponseWriter, r *http.Request) {
	p, err := paramsOf(r)
	if err != nil {
		s.t.Errorf("the library cannot read the call %v: %v", r.PostForm, err)
	}
	m := Message{
		From: valueOf(p.From), To: valueOf(p.To), Body: valueOf(p.Body), Media: valueOf(p.MediaUrl), Status: "queued",
		Content: valueOf(p.ContentSid), Callback: valueOf(p.StatusCallback),
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case strings.HasPrefix(m.From, "whatsapp:") != strings.HasPrefix(m.To, "whatsapp:"), m.To == "":
		refuse(w, http.StatusBadRequest, 21910, "Invalid From and To pair")
	case m.Body == "" && m.Media == nil && m.Content != Template:
		refuse(w, http.StatusBadRequest, 21602, "Message body is required")
	case len(utf16.Encode([]rune(m.Body))) > 1600:
		refuse(w, http.StatusBadRequest, 21617, "The concatenated message body exceeds the 1600 character limit")
	case slices.Contains(s.optedOut, m.To):
		refuse(w, http.StatusBadRequest, 21610, "Attempt to send to unsubscribed recipient")
	default:
		m = s.add(m)
		s.reports.Go(func() { s.Report(m, "sent") })
		w.WriteHeader(http.StatusCreated)
		answerWith(m.resource())(w, r)
	}
}

func (s *Server) add(m Message) Message {
	m.SID, m.At = fmt.Sprintf("SM%032d", len(s.all)+1), time.Now()
	s.all = append(s.all, m)
	return m
}

func (m Message) resource() api.ApiV2010Message {
	direction, at := "outbound-api", m.At.UTC().Format(time.RFC1123Z)
	if m.Status == "received" {
		direction = "inbound"
	}
	return api.ApiV2010Message{
		Sid: &m.SID, From: &m.From, To: &m.To, Body: &m.Body, Status: &m.Status, Direction: &direction,
		DateCreated: &at, DateSent: &at, NumMedia: new(strconv.Itoa(len(m.Media))), ErrorCode: &m.ErrorCode,
	}
}

func (s *Server) list(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	since, err := time.Parse(time.RFC3339, query.Get("DateSent>"))
	if err != nil {
		refuse(w, http.StatusBadRequest, 20001, "Invalid date")
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	var found []api.ApiV2010Message
	for _, m := range slices.Backward(s.all) {
		if (query.Get("To") == m.To || query.Get("From") == m.From) && !m.At.Before(since) {
			found = append(found, m.resource())
		}
	}
	number, _ := strconv.Atoi(query.Get("Page"))
	page := api.ListMessageResponse{Messages: found[number*pageSize : min(len(found), (number+1)*pageSize)]}
	if (number+1)*pageSize < len(found) {
		query.Set("Page", strconv.Itoa(number+1))
		page.NextPageUri = new(r.URL.Path + "?" + query.Encode())
	}
	answerWith(page)(w, r)
}

// Posted returns what the account has sent.
func (s *Server) Posted() []Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.all), func(m Message) bool { return m.Status == "received" })
}

// Shown is Posted as the person sees it.
func (s *Server) Shown() (shown []standin.Shown) {
	for _, m := range s.Posted() {
		shown = append(shown, standin.Shown{Text: m.Body + m.Content})
	}
	return shown
}
