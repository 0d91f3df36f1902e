package agents

import (
	"context"
	"encoding/base64"
	"net/http"
	"slices"
	"strings"

	"chatgateway/channels"
	"chatgateway/internal/content"
)

// File is a party's attachment, with its bytes.
type File struct {
	// Attachment has the type that its bytes show.
	channels.Attachment
	ID string
}

// IsImage reports whether the file is a picture of a kind that every server for models takes.
func (f File) IsImage() bool { return f.ContentType == "image/png" || f.ContentType == "image/jpeg" }

// DataURL returns the file as an address that holds it.
func (f File) DataURL() string {
	return "data:" + f.ContentType + ";base64," + base64.StdEncoding.EncodeToString(f.Data)
}

// AnyFile wants every attachment.
func AnyFile(Attachment) bool { return true }

// MayBeImage wants the attachments that call themselves pictures, or nothing.
func MayBeImage(a Attachment) bool {
	return a.ContentType == "" || strings.HasPrefix(a.ContentType, "image/")
}

// ReadFiles returns the wanted files that parties sent with these messages, oldest first: the newest that
// fit one message's bounds. One that cannot be read is left out. Their bytes last until release.
func (t Turn) ReadFiles(
	ctx context.Context, messages []Message, wanted func(Attachment) bool,
) (files []File, release func()) {
	var releases []func()
	room := content.MaxFileBytes
	for _, m := range slices.Backward(messages) {
		for _, a := range slices.Backward(m.Attachments) {
			readable := t.Gateway.ReadFile != nil && a.ID != "" && m.Author.Role == channels.RoleParty
			if !readable || !wanted(a) || len(releases) == content.MaxFiles || a.Size > int64(room) {
				continue
			}
			data, done, err := t.Gateway.ReadFile(ctx, a)
			if err != nil {
				continue
			}
			releases = append(releases, done)
			if 0 < len(data) && len(data) <= room {
				files, room = append(files, File{content.File(a.Name, a.ContentType, data), a.ID}), room-len(data)
			}
		}
	}
	slices.Reverse(files)
	return files, func() {
		for _, done := range releases {
			done()
		}
	}
}

// MayBlameFiles reports a status with which a service refuses a request's content before it does any work.
func (r *Refusal) MayBlameFiles() bool {
	return slices.Contains([]int{
		http.StatusBadRequest, http.StatusRequestEntityTooLarge,
		http.StatusUnsupportedMediaType, http.StatusUnprocessableEntity,
	}, r.Status)
}
