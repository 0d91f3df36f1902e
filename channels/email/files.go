package email

import (
	"cmp"
	"fmt"
	"mime"
	"path"
	"regexp"
	"strings"

	"github.com/jhillyerd/enmime/v2"

	"chatgateway/channels"
	"chatgateway/channels/email/internal/mimetext"
	"chatgateway/channels/email/internal/reply"
	"chatgateway/channels/email/internal/tnef"
)

const (
	tnefName = "winmail.dat"

	// So many attached mails are opened, down to this depth. Further ones stay files.
	maxEnclosed, maxEnclosedDepth = 10, 3
)

var (
	// folders is the path before a name. A slash elsewhere is part of the name, as in "Invoice 3/2024.pdf".
	folders      = regexp.MustCompile(`^(.*\\|[/.~].*/|/|[A-Za-z]:.*/)`)
	hasExtension = regexp.MustCompile(`^[^:]+\.[A-Za-z][A-Za-z0-9]{1,3}$`)
)

func fileName(p *enmime.Part) string {
	return cmp.Or(
		mimetext.Parameter(p.Header.Get("Content-Disposition"), "filename"),
		mimetext.Parameter(p.Header.Get("Content-Type"), "name"),
		mimetext.Parameter(p.Header.Get("Content-Type"), "filename"),
		mimetext.Unlabelled(p.FileName),
	)
}

// describedName is the name that some programs give in place of a parameter.
func describedName(p *enmime.Part) string {
	for _, header := range []string{"Content-Description", "Content-Location"} {
		if value := mimetext.Header(p.Header.Get(header)); hasExtension.MatchString(value) {
			return value
		}
	}
	return ""
}

// readFile lists a file. A report's copy of our own mail is not opened, since nobody passes it on.
func (r *partReader) readFile(p *enmime.Part, openMail bool) {
	file := channels.Attachment{Name: fileName(p), ContentType: p.ContentType, Data: p.Content}
	switch {
	case isUndecoded(p):
		file.Data, file.Error = nil, "the file could not be decoded; see "+originalName
	case len(p.Content) == 0 && file.Name == "":
		return
	case tnef.Is(p.Content):
		r.unpack(file)
		return
	case openMail && isMail(p, file.Name):
		r.enclose(file)
		return
	}
	file.Name = cmp.Or(file.Name, describedName(p))
	r.list(file)
}

func isMail(p *enmime.Part, name string) bool {
	return p.ContentType == "message/rfc822" || p.ContentType == "message/global" ||
		strings.EqualFold(path.Ext(name), ".eml")
}

func (r *partReader) list(file channels.Attachment) {
	switch {
	case len(r.files) > maxFiles:
		return
	case len(r.files) == maxFiles:
		problem := fmt.Sprintf("only %d files are listed; see %s", maxFiles, originalName)
		file = channels.Attachment{Name: "more files", Error: problem}
	case len(file.Data) == 0:
		file.Error = cmp.Or(file.Error, "the file is empty")
	}
	name := strings.ReplaceAll(folders.ReplaceAllString(headerLine(file.Name), ""), "/", "_")
	if strings.Trim(name, ".") == "" {
		name = "attachment"
	}
	file.Name, file.Size = name, int64(len(file.Data))
	r.files = append(r.files, file)
}

// enclose lists an attached mail and its files, and adds its text as an inline forward would have it.
func (r *partReader) enclose(file channels.Attachment) {
	if r.left.mails == 0 || r.left.spent() || r.depth == maxEnclosedDepth {
		r.cannotRead(unreadablePart)
		r.list(file)
		return
	}
	r.left.mails--
	inner, err := (&partReader{left: r.left, depth: r.depth + 1}).letter(file.Data)
	if err != nil {
		r.cannotRead(unreadablePart)
		r.list(file)
		return
	}
	file.Name = cmp.Or(file.Name, cmp.Or(inner.subject, "message")+".eml")
	r.list(file)
	for _, innerFile := range inner.files {
		r.list(innerFile)
	}
	r.cannotRead(inner.unreadable)
	r.enclosed = append(append(r.enclosed, inner.asForward()), inner.enclosed...)
}

func (l *letter) asForward() string {
	text := "---------- Forwarded message ----------\n"
	for _, name := range []string{"From", "Date", "Subject", "To"} {
		if value := l.header.Get(name); value != "" {
			text += name + ": " + headerLine(mimetext.Header(value[:min(len(value), maxHeaderValue)])) + "\n"
		}
	}
	return reply.Tidy(text + "\n" + l.body)
}

// unpack lists the files in winmail.dat, and takes its text if the mail has no other. It stays listed if more is in it.
func (r *partReader) unpack(file channels.Attachment) {
	m, err := tnef.Read(file.Data)
	whole := err == nil
	for _, f := range m.Files {
		if len(f.Data) == 0 {
			whole = false
			continue
		}
		kind, _, _ := mime.ParseMediaType(cmp.Or(f.ContentType, mime.TypeByExtension(path.Ext(f.Name)))) // empty if unknown
		r.list(channels.Attachment{Name: f.Name, ContentType: cmp.Or(kind, "application/octet-stream"), Data: f.Data})
	}
	if strings.TrimSpace(r.body) == "" {
		r.body = cmp.Or(plainText(m.Text), withinBound(htmlText(m.HTML)))
	}
	if strings.TrimSpace(r.body) == "" && (m.HasRTF || m.TooLong || err != nil) {
		whole = false
		r.cannotRead(unreadableTNEF)
	}
	if !whole {
		file.Name = cmp.Or(file.Name, tnefName)
		r.list(file)
	}
}
