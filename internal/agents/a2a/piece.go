package a2a

import (
	"cmp"
	"encoding/base64"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"chatgateway/channels"
	"chatgateway/internal/agents"
)

// piece is what a party can use of a message or an artifact: neither data nor thoughts.
type piece struct {
	id    string
	text  strings.Builder
	files []channels.Attachment
	links []channels.Source
	// damaged says that a file could not be read.
	damaged bool
}

func pieceOf(message gjson.Result) *piece {
	p := &piece{}
	p.add(message, "\n\n")
	return p
}

// add takes the parts of a message or an artifact. An artifact's texts are chunks of one, with nothing between them.
func (p *piece) add(holder gjson.Result, between string) {
	for _, part := range holder.Get("parts").Array() {
		field := func(current, older string) string { return cmp.Or(part.Get(current).Str, part.Get(older).Str) }
		fileName := cmp.Or(field("filename", "file.name"), holder.Get("name").Str, "file")
		switch text, raw, address := part.Get("text").Str, field("raw", "file.bytes"), field("url", "file.uri"); {
		case part.Get("metadata.adk_thought").Bool():
		case text != "":
			if p.text.Len() > 0 {
				p.text.WriteString(between)
			}
			p.text.WriteString(text)
		case raw != "":
			data, err := base64.StdEncoding.DecodeString(raw)
			file := channels.Attachment{Name: fileName, ContentType: field("mediaType", "file.mimeType"), Data: data}
			p.files, p.damaged = append(p.files, file), p.damaged || err != nil
		case address != "":
			p.links = append(p.links, channels.Source{Title: fileName, URL: address})
		}
	}
}

func (p *piece) digest() string {
	return agents.Digest(p.id, p.text.String(), strconv.Itoa(len(p.files)+len(p.links)))
}
