package mailtest

import (
	"crypto/rand"
	"encoding/base64"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"slices"
	"strings"
	"testing"

	"chatgateway/internal/testkit/need"
	"chatgateway/internal/testkit/standin"
)

// readBody takes the text and then the HTML, and after those the files.
func (m *Submission) readBody(t testing.TB, contentType string, body io.Reader) {
	t.Helper()
	mediaType, parameters, err := mime.ParseMediaType(contentType)
	need.NoError(t, err)
	parts := multipart.NewReader(body, parameters["boundary"])
	next := func() *multipart.Part {
		part, err := parts.NextPart()
		if !errors.Is(err, io.EOF) {
			need.NoError(t, err)
		}
		return part
	}
	if mediaType == "multipart/alternative" {
		for _, form := range []*string{&m.Text, &m.HTML} {
			text, err := io.ReadAll(next())
			need.NoError(t, err)
			*form = strings.TrimSpace(strings.ReplaceAll(string(text), "\r\n", "\n"))
		}
		return
	}
	first := next()
	m.readBody(t, first.Header.Get("Content-Type"), first)
	for part := next(); part != nil; part = next() {
		data, err := io.ReadAll(base64.NewDecoder(base64.StdEncoding, part))
		need.NoError(t, err)
		m.Files = append(m.Files, standin.File{Name: part.FileName(), Data: data})
	}
}

// Answer returns a mail from m's recipient, with text above the quoted history.
func (m Submission) Answer(text string) []byte {
	quoted := "> " + strings.ReplaceAll(m.Text, "\n", "\n> ")
	return Mail("From: "+m.To[0], "To: "+m.From, "Subject: "+m.Header.Get("Subject"),
		"Message-ID: <"+rand.Text()+"@example.org>", "Content-Type: text/plain; charset=utf-8",
		"References: "+m.Header.Get("References")+" "+m.Header.Get("Message-ID"),
		text+"\n\nOn Mon, May 6, 2024 at 10:30 AM Help <"+m.From+"> wrote:\n"+quoted)
}

// Taken returns every message so far, oldest first. Next does not return those afterwards.
func (s *SMTP) Taken() []Submission {
	s.t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.Waiting() > 0 {
		s.seen = append(s.seen, s.Next())
	}
	return slices.Clone(s.seen)
}

// Shown is [SMTP.Taken] as its recipients see it in plain text.
func (s *SMTP) Shown() (shown []standin.Shown) {
	s.t.Helper()
	for _, m := range s.Taken() {
		shown = append(shown, standin.Shown{Text: m.Text, Files: m.Files})
	}
	return shown
}
