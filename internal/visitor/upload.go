package visitor

import (
	"bytes"
	"errors"
	"io"
	"mime/multipart"
	"net/netip"
	"strings"

	"chatgateway/channels"
	"chatgateway/internal/content"
	"chatgateway/internal/lib/payload"
)

const (
	maxFiles     = content.MaxFiles
	maxFileBytes = content.MaxFileBytes
	// MaxForm bounds a multipart body: its files, and room for the text.
	MaxForm = maxFileBytes + 256<<10
)

// BeginUpload takes one of the address's uploads_at_once, until end is called.
func (c *Channel) BeginUpload(from netip.Addr) (end func(), err error) { return c.uploads.enter(from) }

// BrokenForm is the error for a form that was cut short.
type BrokenForm struct {
	// read is what came before the cut, and file the name of the file that it fell in, if any.
	read Message
	file string
}

func (*BrokenForm) Error() string { return "the form broke off" }

// Salvage returns what arrived, with the file that broke off marked so, provided that there is a text to save.
// Otherwise the message is refused, which leaves its id free for another try.
func (b *BrokenForm) Salvage() (Message, error) {
	m := b.read
	if strings.TrimSpace(m.Text) == "" {
		return m, channels.Refuse(channels.Malformed, "the form broke off; send it again, with id and text before any file")
	}
	m.Files = append(m.Files, channels.Attachment{Name: content.FileName(b.file), Error: "the upload broke off"})
	return m, nil
}

// ParseForm reads a message from a multipart body. One that was cut short gives a [*BrokenForm].
func ParseForm(body []byte, boundary string) (m Message, err error) {
	form := multipart.NewReader(bytes.NewReader(body), boundary)
	for {
		part, err := form.NextPart()
		if errors.Is(err, io.EOF) && content.FormIsWhole(body, boundary) {
			return m, nil
		}
		if err != nil {
			return Message{}, &BrokenForm{read: m}
		}
		data, err := io.ReadAll(part)
		if err != nil {
			return Message{}, &BrokenForm{read: m, file: part.FileName()}
		}
		switch part.FormName() {
		case "id":
			m.ID = string(data)
		case "text":
			m.Text = strings.ReplaceAll(string(data), "\r\n", "\n") // forms rewrite line ends
		case "page":
			m.Page = string(data)
		case "missing":
			m.Missing = append(m.Missing, string(data))
		case "file":
			m.Files = append(m.Files, content.File(part.FileName(), part.Header.Get("Content-Type"), data))
			if err := content.CheckSize(m.Files); err != nil {
				return m, err
			}
		default:
			const unknown = "the form has a field %q; it takes id, text, page, missing and file"
			return m, channels.Refuse(channels.Malformed, unknown, payload.Clip(part.FormName(), 50))
		}
	}
}
