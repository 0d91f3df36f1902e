package discord

import (
	"bytes"
	"slices"

	"github.com/bwmarrin/discordgo"

	"chatgateway/channels"
	"chatgateway/internal/lib/markup"
)

const (
	// maxUpload is what Discord takes in a server without boosts.
	maxUpload     = 10 << 20
	buttonsPerRow = 5
)

// upload describes the file with its index in a form.
type upload struct {
	ID       int    `json:"id"`
	Filename string `json:"filename"`
	// Description repeats the name, which Discord rewrites, so that a look-up knows the file.
	Description string `json:"description"`
}

func rendered(text string) string { return markup.New().Discord(text, maxText) }

// compose returns the message for a part.
func compose(p channels.Part) outgoing {
	body := quiet(rendered(p.Text))
	for choices := range slices.Chunk(p.Choices, buttonsPerRow) {
		var row discordgo.ActionsRow
		for _, choice := range choices {
			row.Components = append(row.Components, buttonOf(choice))
		}
		body.Components = append(body.Components, row)
	}
	for i, file := range p.Attachments {
		body.Attachments = append(body.Attachments, upload{i, file.Name, file.Name})
	}
	body.files = p.Attachments
	return body
}

func buttonOf(choice channels.Choice) discordgo.Button {
	if choice.URL != "" {
		return discordgo.Button{Label: choice.Label, Style: discordgo.LinkButton, URL: choice.URL}
	}
	return discordgo.Button{Label: choice.Label, Style: discordgo.SecondaryButton, CustomID: choice.Token}
}

// asForm sends a body with its files.
func asForm(s *discordgo.Session, method, endpoint string, body *outgoing) error {
	var files []*discordgo.File
	for _, f := range body.files {
		files = append(files, &discordgo.File{Name: f.Name, ContentType: f.ContentType, Reader: bytes.NewReader(f.Data)})
	}
	contentType, form, err := discordgo.MultipartBodyWithJSON(body, files)
	if err != nil {
		return err
	}
	return errorOf(s.RequestWithLockedBucket(method, endpoint, contentType, form, s.Ratelimiter.LockBucket(endpoint), 0))
}
