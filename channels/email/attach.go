package email

import (
	"bytes"
	"mime"
	"path"
	"strings"
	"unicode/utf8"

	gomail "github.com/wneessen/go-mail"

	"chatgateway/channels"
)

const (
	// maxSentFile is also the most that a reply's files have together. Base64
	// makes 14.4 MB of it, which leaves room for the text within the usual 25 MB.
	maxSentFile = 10 << 20
	// maxSentName, in bytes, keeps a header within SMTP's 998 characters when each takes three.
	maxSentName  = 255
	maxExtension = 16
)

// attach writes the headers itself, since the library puts a name on one line however long it grows.
func attach(m *gomail.Msg, file channels.Attachment) {
	name := sentName(file.Name)
	m.AttachReadSeeker(name, bytes.NewReader(file.Data), func(f *gomail.File) {
		f.Header.Set("Content-Type", sentType(file))
		f.Header.Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
	})
}

// sentName is one line, keeps its extension, and holds nothing that a mail program would decode again.
func sentName(given string) string {
	name := strings.ReplaceAll(headerLine(given), "=?", "=_")
	if len(name) <= maxSentName {
		return name
	}
	extension := path.Ext(name)
	if len(extension) > maxExtension {
		extension = ""
	}
	return strings.ToValidUTF8(name[:maxSentName-len(extension)], "") + extension
}

func sentType(file channels.Attachment) string {
	mediaType, _, err := mime.ParseMediaType(file.ContentType)
	switch kind, subtype, _ := strings.Cut(mediaType, "/"); {
	case err != nil, subtype == "", kind == "multipart", kind == "message": // the last two may not be in base64
		return "application/octet-stream"
	case kind == "text" && utf8.Valid(file.Data):
		return mediaType + "; charset=utf-8"
	}
	return mediaType
}
