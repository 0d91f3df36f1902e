package flowise

import (
	"context"
	"path"
	"strings"

	"chatgateway/internal/agents"
)

// upload is a file in a prediction: a picture or a sound as it is, and a document as its text.
type upload struct {
	Type string `json:"type"`
	Name string `json:"name"`
	MIME string `json:"mime"`
	Data string `json:"data"`
}

// uploads returns the files of a turn. A document that Flowise will not read stays a link in the text.
func (f *flow) uploads(ctx context.Context, turn agents.Turn) (uploads []upload) {
	if !f.files {
		return nil
	}
	files, release := turn.ReadFiles(ctx, turn.Messages, agents.AnyFile)
	defer release()
	for _, file := range files {
		u := upload{Name: file.Name, MIME: file.ContentType}
		switch kind, _, _ := strings.Cut(file.ContentType, "/"); kind {
		case "image":
			u.Type, u.Data = "file", file.DataURL()
		case "audio":
			u.Type, u.Data = "audio", file.DataURL()
		default:
			u.Type, u.Data = "file:full", f.textOf(ctx, file, turn.Conversation.ID)
		}
		if u.Data != "" {
			uploads = append(uploads, u)
		}
	}
	return uploads
}

func (f *flow) textOf(ctx context.Context, file agents.File, chat string) string {
	address := f.url.JoinPath("../../attachments", path.Base(f.url.Path), chat)
	form := agents.Form{FileField: "files", Files: []agents.File{file}}
	read, _ := agents.FirstDocument(f.service.PostForm(ctx, address, form)) // a failure has no content
	return read.Get("0.content").Str
}
