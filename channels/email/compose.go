package email

import (
	"bytes"
	"cmp"
	"net/mail"
	"strings"

	gomail "github.com/wneessen/go-mail"

	"chatgateway/channels"
	"chatgateway/internal/lib/markup"
)

// The direction follows the reply's first letters, since no language is known.
const (
	htmlStart = "<!DOCTYPE html>\n<html><body><div dir=\"auto\">\n"
	htmlEnd   = "</div></body></html>\n"
)

// compose writes the mail for a part. Every attempt gives it the same Message-ID.
func compose(self identity, r route, p channels.Part) ([]byte, error) {
	m := gomail.NewMsg(gomail.WithNoDefaultUserAgent())
	from := &mail.Address{Name: self.name, Address: self.address}
	if p.Author.Role == channels.RoleOperator {
		from.Name = cmp.Or(headerLine(p.Author.Name), self.name)
	} else {
		m.SetGenHeader("Auto-Submitted", "auto-replied")
		m.SetGenHeader("X-Auto-Response-Suppress", "OOF, AutoReply")
	}
	m.FromMailAddress(from)
	m.ToMailAddress(&mail.Address{Address: r.To})
	m.Subject(r.subject())
	m.SetDate()
	m.SetMessageIDWithValue(self.messageID(p.Key))
	m.SetGenHeader(markerHeader, self.messageID(p.Key))

	// A made-up id stays in References, where an answer brings it back.
	m.SetGenHeader(gomail.HeaderReferences, "<"+strings.Join(r.References, "> <")+">")
	if parent := r.References[len(r.References)-1]; !strings.HasSuffix(parent, madeUpDomain) {
		m.SetGenHeader(gomail.HeaderInReplyTo, "<"+parent+">")
	}
	markdown := markup.New()
	m.SetBodyString(gomail.TypeTextPlain, markdown.Text(p.Text))
	m.AddAlternativeString(gomail.TypeTextHTML, htmlStart+markdown.HTML(p.Text)+htmlEnd)
	for _, file := range p.Attachments {
		attach(m, file)
	}

	var raw bytes.Buffer
	_, err := m.WriteTo(&raw)
	return raw.Bytes(), err
}

func (r route) subject() string {
	if r.First {
		return headerLine(r.Subject)
	}
	return "Re: " + cmp.Or(bareSubject(headerLine(r.Subject)), "your message")
}
