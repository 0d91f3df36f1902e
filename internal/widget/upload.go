package widget

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/netip"
	"strings"

	"chatgateway/channels"
	"chatgateway/internal/payload"
)

const (
	maxFiles     = 5
	maxFileBytes = 10 << 20
	// MaxForm bounds a multipart body: its files, and room for the text.
	MaxForm = maxFileBytes + 256<<10
)

// BeginUpload takes one of the address's uploads_at_once, until end is called.
func (c *Channel) BeginUpload(from netip.Addr) (end func(), err error) { return c.uploads.enter(from) }

// ParseForm reads a message from a multipart body that may have been cut short.
// A file that broke off is marked so, provided that there is a text to save;
// otherwise the message is refused, which leaves its id free for another try.
func ParseForm(body []byte, boundary string) (m Message, err error) {
	form, size := multipart.NewReader(bytes.NewReader(body), boundary), 0
	for {
		part, err := form.NextPart()
		if errors.Is(err, io.EOF) && bytes.Contains(body[max(0, len(body)-256):], []byte("--"+boundary+"--")) {
			return m, nil
		} else if err != nil {
			return brokenOff(m, "")
		}
		data, err := io.ReadAll(part)
		if err != nil {
			return brokenOff(m, part.FileName())
		}
		switch part.FormName() {
		case "id":
			m.ID = string(data)
		case "text":
			m.Text = strings.ReplaceAll(string(data), "\r\n", "\n") // forms rewrite line ends
		case "page":
			m.Page = string(data)
		case "file":
			if size += len(data); size > maxFileBytes || len(m.Files) == maxFiles {
				return m, channels.Refuse(channels.TooLarge, "a message may carry %d files of %d bytes in all; send less", maxFiles, maxFileBytes)
			}
			m.Files = append(m.Files, channels.Attachment{Name: cmp.Or(part.FileName(), "file"), ContentType: contentType(part, data), Data: data})
		default:
			return m, channels.Refuse(channels.Malformed, "the form has a field %q; it takes id, text, page and file", payload.Clip(part.FormName(), 50))
		}
	}
}

func brokenOff(m Message, name string) (Message, error) {
	if strings.TrimSpace(m.Text) == "" {
		return m, channels.Refuse(channels.Malformed, "the form broke off; send it again, with id and text before any file")
	}
	m.Files = append(m.Files, channels.Attachment{Name: cmp.Or(name, "file"), Error: "the upload broke off"})
	return m, nil
}

// contentType believes the sender only where the bytes say little, and never that they are a picture.
func contentType(part *multipart.Part, data []byte) string {
	sniffed, _, _ := strings.Cut(http.DetectContentType(data), ";")
	claimed, _, err := mime.ParseMediaType(part.Header.Get("Content-Type"))
	vague := sniffed == "application/octet-stream" || sniffed == "application/zip" || sniffed == "text/plain"
	if vague && err == nil && claimed != "application/octet-stream" && !strings.HasPrefix(claimed, "image/") {
		return claimed
	}
	return sniffed
}
