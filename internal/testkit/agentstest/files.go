package agentstest

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"

	"chatgateway/internal/agents"
)

// PNG is the start of a picture.
const PNG = "\x89PNG\r\n\x1a\npicture"

// WithFiles returns a turn whose message has a picture and a document.
func WithFiles() agents.Turn {
	turn := Turn(Question)
	turn.Messages[0].Attachments = []agents.Attachment{
		{ID: "file_1", Name: "screen.png", ContentType: "image/png", URL: "https://gateway.example/files/1"},
		{ID: "file_2", Name: "order.txt", ContentType: "text/plain", URL: "https://gateway.example/files/2"},
	}
	turn.Gateway.ReadFile = func(_ context.Context, a agents.Attachment) ([]byte, func(), error) {
		return []byte(map[string]string{"file_1": PNG, "file_2": "Order 7"}[a.ID]), func() {}, nil
	}
	return turn
}

// Previewed returns a turn, and the texts that are offered as its previews.
func Previewed() (agents.Turn, *[]string) {
	turn, shown := Turn(Question), new([]string)
	turn.Gateway.Show = func(text string) { *shown = append(*shown, text) }
	return turn, shown
}

// readForm returns nothing for a request that is no form.
func readForm(r *http.Request) (fieldsAsJSON []byte, files []string) {
	form, err := r.MultipartReader()
	if err != nil {
		return nil, nil
	}
	fields := map[string]string{}
	for part, err := form.NextPart(); err == nil; part, err = form.NextPart() {
		data, _ := io.ReadAll(part)
		if part.FileName() == "" {
			fields[part.FormName()] = string(data)
		} else {
			kind := part.Header.Get("Content-Type")
			files = append(files, fmt.Sprintf("%s %s %s %s", part.FormName(), part.FileName(), kind, data))
		}
	}
	fieldsAsJSON, _ = json.Marshal(fields)
	return fieldsAsJSON, files
}
