package email

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"chatgateway/channels"
	"chatgateway/internal/testkit/standin/mailtest"
)

func TestAiosmtpdTakesAReplyAndPythonReadsIt(t *testing.T) {
	t.Parallel()
	server := mailtest.NewAiosmtpd(t)
	s := Settings{SMTP: smtpAt(server.Endpoint)}
	_, err := build(t, s).Check(t.Context())
	equal(t, "Check", err, nil)

	part := replyTo(read(t, fromAnn, "Message-ID: <1@x>", "Subject: Größe "+strings.Repeat("長", 60), "Hi"))
	part.Author = channels.Author{Role: channels.RoleOperator, Name: `Zoë "Z" Lee, Help`}
	long := strings.Repeat("é", 2000)
	part.Text = "**注意：**see [the form](https://example.com/f?a=1&b=2)\n.\n<script>x</script>\n\n- one\n- " + long
	if _, err := build(t, s).Send(t.Context(), part); err != nil {
		t.Fatal(err)
	}
	m := server.Next()
	equal(t, "EHLO before and after STARTTLS", fmt.Sprint(m.Hellos), "[example.com example.com]")
	equal(t, "defects", fmt.Sprint(m.Defects), "[]")
	equal(t, "recipients", fmt.Sprint(m.To), "[ann@example.org]")
	equal(t, "name", m.Name, part.Author.Name)
	equal(t, "subject", strings.TrimSpace(m.Subject), "Re: Größe "+strings.Repeat("長", 60))
	equal(t, "types", fmt.Sprint(m.Types), "[multipart/alternative text/plain text/html]")
	equal(t, "text", strings.TrimSpace(strings.ReplaceAll(m.Text, "\r\n", "\n")),
		"注意：see the form (https://example.com/f?a=1&b=2)\n.\n<script>x</script>\n\n• one\n• "+long)
	for _, want := range []string{
		"<strong>注意：</strong>", `href="https://example.com/f?a=1&amp;b=2"`, "&lt;script&gt;", "<li>" + long + "</li>",
	} {
		equal(t, "the HTML has "+want, strings.Contains(m.HTML, want), true)
	}

	s.SMTP.Password = "wrong"
	_, err = build(t, s).Send(t.Context(), part)
	equal(t, "a wrong password", outcome(t, err), channels.Permanent)
	equal(t, "its cure", strings.Contains(err.Error(), "smtp.password"), true)
}

func TestPythonReadsAReplysFilesWhateverTheirNames(t *testing.T) {
	t.Parallel()
	server := mailtest.NewAiosmtpd(t)
	part := replyTo(read(t, fromAnn, "Hi"))
	files := []struct{ name, contentType, wantName string }{
		{`Größe "1"; x=y.pdf`, "application/pdf", `Größe "1"; x=y.pdf`},
		{"a\r\nBcc: eve@example.org", "text/plain\r\nBcc: eve@example.org", "a Bcc: eve@example.org"},
		{"=?utf-8?q?a=0D=0Ab?=", "message/rfc822", "=_utf-8?q?a=0D=0Ab?="},
		{strings.Repeat("😀", 196) + ".png", "image/png", strings.Repeat("😀", 62) + ".png"},
	}
	const data = "\x00\xff\r\n.\n"
	for _, f := range files {
		file := channels.Attachment{Name: f.name, ContentType: f.contentType, Data: []byte(data)}
		part.Attachments = append(part.Attachments, file)
	}
	if _, err := build(t, Settings{SMTP: smtpAt(server.Endpoint)}).Send(t.Context(), part); err != nil {
		t.Fatal(err)
	}
	m := server.Next()
	equal(t, "defects", fmt.Sprint(m.Defects), "[]")
	equal(t, "types", fmt.Sprint(m.Types), "[multipart/mixed multipart/alternative text/plain text/html "+
		"application/pdf application/octet-stream application/octet-stream image/png]")
	equal(t, "a header came of a name", slices.Contains(m.Headers, "bcc"), false)
	for i, f := range files {
		equal(t, "name", m.Files[i].Name, f.wantName)
		equal(t, "bytes", string(m.Files[i].Data), data)
	}
}
