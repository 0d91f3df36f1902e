package mailtest

import (
	"bytes"
	"cmp"
	"io"
	"mime"
	"net/mail"
	"strings"
	"sync"
	"testing"
	"time"

	"chatgateway/internal/testkit/need"
	"chatgateway/internal/testkit/standin"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"
)

// SMTP is a submission server that demands a sign-in.
type SMTP struct {
	Endpoint
	t        testing.TB
	accepted chan Submission

	mu     sync.Mutex
	script []Response
	// seen holds what Taken has taken from accepted.
	seen []Submission
	// taking counts the messages that are being taken, and peak is its highest.
	taking, peak int
}

// Response is how the server treats one message.
type Response struct {
	// AtRecipient and AtEnd are codes to answer with there. Zero accepts.
	AtRecipient, AtEnd int
	// Text goes with the code.
	Text string
	// Drop takes the message and hangs up without a word.
	Drop bool
	// Slow is how long it takes to accept the message.
	Slow time.Duration
}

// Submission is a message that the server took.
type Submission struct {
	From string
	To   []string
	Raw  []byte
	// The rest is as the standard library reads Raw.
	Header              mail.Header
	Subject, Text, HTML string
	Files               []standin.File
}

// NewSMTP runs a server until the test ends.
func NewSMTP(t testing.TB, o Options) *SMTP {
	t.Helper()
	listener, startTLS, endpoint := listen(t, o)
	s := &SMTP{Endpoint: endpoint, t: t, accepted: make(chan Submission, 1000)}
	server := smtp.NewServer(smtp.BackendFunc(func(c *smtp.Conn) (smtp.Session, error) {
		if c.Hostname() == "localhost" { // as Google's relay does
			return nil, &smtp.SMTPError{Code: 421, Message: "try again later (EHLO)"}
		}
		return &smtpSession{server: s, conn: c}, nil
	}))
	server.TLSConfig, server.AllowInsecureAuth, server.ErrorLog = startTLS, endpoint.TLS == "none", silent{}
	server.MaxMessageBytes = cmp.Or(o.MaxSize, 25_000_000)
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() {
		_ = server.Close()
		_ = listener.Close()
	})
	return s
}

// Script sets the responses to the next messages. Those after them are accepted.
func (s *SMTP) Script(responses ...Response) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.script = responses
}

func (s *SMTP) nextResponse() (r Response) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.script) > 0 {
		r, s.script = s.script[0], s.script[1:]
	}
	return r
}

// Next waits for the next message.
func (s *SMTP) Next() (m Submission) {
	s.t.Helper()
	select {
	case m = <-s.accepted:
	case <-time.After(patience):
		s.t.Fatal("the SMTP server got no mail")
	}
	parsed, err := mail.ReadMessage(bytes.NewReader(m.Raw))
	need.NoError(s.t, err)
	m.Header = parsed.Header
	m.Subject, err = new(mime.WordDecoder).DecodeHeader(m.Header.Get("Subject"))
	need.NoError(s.t, err)
	m.readBody(s.t, m.Header.Get("Content-Type"), parsed.Body)
	return m
}

// Peak returns the most messages that it was taking at once.
func (s *SMTP) Peak() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.peak
}

func (s *SMTP) count(change int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.taking += change
	s.peak = max(s.peak, s.taking)
}

// Waiting counts the messages that Next has not returned.
func (s *SMTP) Waiting() int { return len(s.accepted) }

type smtpSession struct {
	server   *SMTP
	conn     *smtp.Conn
	signedIn bool
	message  Submission
	response Response
}

func (s *smtpSession) AuthMechanisms() []string { return mechanisms() }

func (s *smtpSession) Auth(string) (sasl.Server, error) {
	return oneStep(func(response string) error {
		s.signedIn = isAccount(response)
		if !s.signedIn {
			// Quoting the credentials shows whether the client passes them on.
			return &smtp.SMTPError{Code: 535, Message: "refused " + strings.ReplaceAll(response, "\x00", " ")}
		}
		return nil
	}), nil
}

func (s *smtpSession) Mail(from string, _ *smtp.MailOptions) error {
	if !s.signedIn {
		return &smtp.SMTPError{Code: 530, Message: "sign in first"}
	}
	s.message = Submission{From: from}
	return nil
}

func (s *smtpSession) Rcpt(to string, _ *smtp.RcptOptions) error {
	s.message.To, s.response = append(s.message.To, to), s.server.nextResponse()
	return s.answer(s.response.AtRecipient)
}

func (s *smtpSession) Data(r io.Reader) (err error) {
	if s.message.Raw, err = io.ReadAll(r); err != nil {
		return err
	}
	s.server.count(1)
	time.Sleep(s.response.Slow)
	s.server.count(-1)
	if s.response.AtEnd < 400 {
		s.server.accepted <- s.message
	}
	if s.response.Drop {
		return s.conn.Conn().Close()
	}
	return s.answer(s.response.AtEnd)
}

func (s *smtpSession) answer(code int) error {
	if code == 0 {
		return nil
	}
	return &smtp.SMTPError{Code: code, Message: s.response.Text}
}

func (*smtpSession) Reset()        {}
func (*smtpSession) Logout() error { return nil }
