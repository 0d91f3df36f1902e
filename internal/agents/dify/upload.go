package dify

import (
	"context"
	"strings"

	"chatgateway/internal/agents"
)

// upload names a file that Dify has.
type upload struct {
	Type   string `json:"type"`
	Method string `json:"transfer_method"`
	ID     string `json:"upload_file_id"`
}

// upload gives Dify the files of a turn. One that it refuses stays a link in the text.
func (a *app) upload(ctx context.Context, turn agents.Turn, user endUser) (uploads []upload) {
	if !a.files {
		return nil
	}
	files, release := turn.ReadFiles(ctx, turn.Messages, agents.AnyFile)
	defer release()
	for i, file := range files {
		form := agents.Form{Fields: map[string]string{"user": user.User}, FileField: "file", Files: files[i : i+1]}
		stored, err := agents.FirstDocument(a.service.PostForm(ctx, a.url.JoinPath("../files/upload"), form))
		if id := stored.Get("id").Str; err == nil && id != "" {
			uploads = append(uploads, upload{kindOf(file), "local_file", id})
		}
	}
	return uploads
}

func kindOf(file agents.File) string {
	switch kind, _, _ := strings.Cut(file.ContentType, "/"); kind {
	case "image", "audio", "video":
		return kind
	}
	return "document"
}
