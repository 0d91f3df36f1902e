package email

import (
	"fmt"
	"strings"
	"testing"

	"chatgateway/channels"
	"chatgateway/internal/testkit/standin/mailtest"
)

func replyTo(ev channels.Event) channels.Part {
	return channels.Part{
		Key:    "key0",
		Route:  ev.Route,
		Text:   "Grüße\n.\nBye",
		Author: channels.Author{Role: channels.RoleAgent},
	}
}

func TestSendAndCheckUnderEachKindOfTLS(t *testing.T) {
	for _, security := range []string{tlsImplicit, tlsStart, tlsNone} {
		t.Run(security, func(t *testing.T) {
			out, in := mailtest.NewSMTP(t, mailtest.Options{TLS: security}), mailtest.NewIMAP(t, mailtest.Options{TLS: security})
			a := build(t, Settings{SMTP: smtpAt(out.Endpoint), IMAP: imapAt(in.Endpoint)})
			findings, err := a.Check(t.Context())
			if err != nil || len(findings) != 3 || out.Waiting() != 0 {
				t.Fatalf("Check = %q, %v", findings, err)
			}
			_, err = a.Send(t.Context(), replyTo(read(t, fromAnn, "Hi")))
			equal(t, "error", err, nil)
			m := out.Next()
			equal(t, "text", m.Text, "Grüße\n.\nBye")
			equal(t, "In-Reply-To for mail without an id", m.Header.Get("In-Reply-To"), "")
			equal(t, "the echo", receive(t, m.Raw).Ignore, ownEcho)
		})
	}
}

func TestLongThreadsKeepTheirRootAndShortLines(t *testing.T) {
	out, references := mailtest.NewSMTP(t, mailtest.Options{}), "References:"
	for i := range 100 {
		references += fmt.Sprintf("\r\n <%d-%s@x>", i, strings.Repeat("a", 90))
	}
	ev := read(t, fromAnn, "Message-ID: <last@x>", "Subject: "+strings.Repeat("長", 2000), references, "Hi")
	_, err := build(t, Settings{SMTP: smtpAt(out.Endpoint)}).Send(t.Context(), replyTo(ev))
	equal(t, "error", err, nil)
	m := out.Next()
	ids := strings.Fields(m.Header.Get("References"))
	if len(ids) != maxReferences || !strings.HasPrefix(ids[0], "<0-") || ids[len(ids)-1] != "<last@x>" {
		t.Errorf("References = %q", ids)
	}
	for line := range strings.Lines(string(m.Raw)) {
		equal(t, "a line is too long", len(line) > 1000, false)
	}
}

func TestSendFailures(t *testing.T) {
	out := mailtest.NewSMTP(t, mailtest.Options{})
	a, part := build(t, Settings{SMTP: smtpAt(out.Endpoint)}), replyTo(read(t, fromAnn, "Hi"))
	for response, want := range map[mailtest.Response]channels.Outcome{
		{AtRecipient: 450}:            channels.Temporary,
		{AtRecipient: 550}:            channels.Permanent,
		{AtEnd: 451}:                  channels.Temporary,
		{AtEnd: 554, Text: "has Bye"}: channels.Permanent,
		{Drop: true}:                  channels.Unknown,
	} {
		out.Script(response)
		_, err := a.Send(t.Context(), part)
		equal(t, fmt.Sprint(response), outcome(t, err), want)
		equal(t, "the error quotes the text", strings.Contains(err.Error(), "Bye"), false)
	}
	_, err := a.Send(t.Context(), replyTo(read(t, "From: MAILER-DAEMON@example.org", "Hi")))
	equal(t, "a reply to a bounce", outcome(t, err), channels.Permanent)
}

func TestNothingGoesToAServerThatIsNotTrusted(t *testing.T) {
	for name, change := range map[string]struct{ offered, demanded string }{
		"no STARTTLS": {tlsNone, tlsStart}, "unknown issuer": {tlsStart, tlsStart},
		"unknown issuer at once": {tlsImplicit, tlsImplicit},
	} {
		out, in := mailtest.NewSMTP(
			t,
			mailtest.Options{TLS: change.offered},
		), mailtest.NewIMAP(
			t,
			mailtest.Options{TLS: change.offered},
		)
		s := Settings{SMTP: smtpAt(out.Endpoint), IMAP: imapAt(in.Endpoint)}
		s.SMTP.TLS, s.IMAP.TLS, s.SMTP.CA, s.IMAP.CA = change.demanded, change.demanded, "", ""
		a := build(t, s)
		_, err := a.Send(t.Context(), replyTo(read(t, fromAnn, "Hi")))
		equal(t, name, outcome(t, err), channels.Temporary)
		_, err = a.checkIMAP(t.Context())
		equal(t, name+": IMAP signed in", err == nil, false)
	}
}

func TestCheckNamesAWrongPasswordWithoutShowingIt(t *testing.T) {
	s := Settings{
		SMTP: smtpAt(mailtest.NewSMTP(t, mailtest.Options{}).Endpoint),
		IMAP: imapAt(mailtest.NewIMAP(t, mailtest.Options{}).Endpoint),
	}
	s.SMTP.Password, s.IMAP.Password = "hunter2", "hunter2"
	_, err := build(t, s).Check(t.Context())
	if text := fmt.Sprint(err); strings.Count(text, "refused the sign-in") != 2 || strings.Contains(text, "hunter2") {
		t.Errorf("Check: %v", err)
	}
}

func TestAMailPastTheServersSizeIsNotOffered(t *testing.T) {
	out, part := mailtest.NewSMTP(t, mailtest.Options{MaxSize: 4000}), replyTo(read(t, fromAnn, "Hi"))
	part.Attachments = []channels.Attachment{{Name: "a", Data: make([]byte, 4000)}}
	_, err := build(t, Settings{SMTP: smtpAt(out.Endpoint)}).Send(t.Context(), part)
	equal(t, "outcome", outcome(t, err), channels.Permanent)
	equal(t, "it names the limit", strings.Contains(err.Error(), "takes 4000"), true)
}
