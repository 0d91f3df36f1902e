package openai

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"chatgateway/internal/agents"
)

const unseenImage = "[This message has an image that you cannot see]"

// images holds the address of each picture that the model is shown, by its attachment's id.
type images map[string]string

// readImages reads the pictures of the messages that go to the model.
func (m *model) readImages(ctx context.Context, turn agents.Turn) (shown images, release func()) {
	if !m.Images {
		return nil, func() {}
	}
	files, release := turn.ReadFiles(ctx, m.said(turn), agents.MayBeImage)
	shown = images{}
	for _, file := range files {
		if file.IsImage() {
			shown[file.ID] = file.DataURL()
		}
	}
	return shown, release
}

// of returns a message's pictures, and whether it has any that are not shown.
func (shown images) of(said agents.Message) (addresses []string, unseen bool) {
	for _, a := range said.Attachments {
		if address := shown[a.ID]; address != "" {
			addresses = append(addresses, address)
		} else if strings.HasPrefix(a.ContentType, "image/") {
			unseen = true
		}
	}
	return addresses, unseen
}

// mayBlameImages goes by the status, since the words are many. llama.cpp answers 500, and proxies inside a stream.
func mayBlameImages(r *agents.Refusal) bool {
	return r.MayBlameFiles() || slices.Contains([]int{0, http.StatusNotFound, http.StatusInternalServerError}, r.Status)
}

type part struct {
	Type  string   `json:"type"`
	Text  string   `json:"text,omitempty"`
	Image imageURL `json:"image_url,omitzero"`
}

type imageURL struct {
	URL string `json:"url"`
}

// MarshalJSON writes the content as a plain string if it can, which every server takes.
func (m message) MarshalJSON() ([]byte, error) {
	if len(m.images) == 0 {
		type plain message
		return json.Marshal(plain(m))
	}
	parts := []part{{Type: "text", Text: m.Content}}
	for _, address := range m.images {
		parts = append(parts, part{Type: "image_url", Image: imageURL{address}})
	}
	return json.Marshal(struct {
		Role    string `json:"role"`
		Content []part `json:"content"`
	}{m.Role, parts})
}
