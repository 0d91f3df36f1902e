package discordtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/bwmarrin/discordgo"

	"chatgateway/internal/testkit/standin"
)

const maxRequest = 25 << 20

var notInFilename = regexp.MustCompile(`[^\w.-]`)

// draft is the body of a message from the bot: discordgo's type, and the documented fields that it lacks.
type draft struct {
	discordgo.MessageSend
	Nonce        string                 `json:"nonce"`
	EnforceNonce bool                   `json:"enforce_nonce"`
	Components   []discordgo.ActionsRow `json:"components"`
	Attachments  []struct {
		ID          int    `json:"id"`
		Filename    string `json:"filename"`
		Description string `json:"description"`
	} `json:"attachments"`

	files []standin.File
}

// readDraft takes JSON, or a form in which each of its attachments has a file.
func readDraft(r *http.Request) (d draft, err error) {
	if !strings.HasPrefix(r.Header.Get("Content-Type"), "multipart/form-data") {
		return d, decodeStrictly(r.Body, &d)
	}
	if err := r.ParseMultipartForm(maxRequest); err != nil {
		return d, err
	}
	if err := decodeStrictly(strings.NewReader(r.FormValue("payload_json")), &d); err != nil {
		return d, err
	}
	for _, a := range d.Attachments {
		file, header, err := r.FormFile(fmt.Sprintf("files[%d]", a.ID))
		if err != nil {
			return d, err
		}
		data, _ := io.ReadAll(file) // from memory
		d.files = append(d.files, standin.File{Name: cmp.Or(a.Filename, header.Filename), Data: data})
	}
	return d, nil
}

// withDraft checks a message's body, and notes whom it pings.
func (s *Server) withDraft(r *http.Request, use func(draft) answer) answer {
	d, err := readDraft(r)
	tooLarge := r.ContentLength > maxRequest
	for _, file := range d.files {
		tooLarge = tooLarge || len(file.Data) > cmp.Or(s.options.MaxFile, 10<<20)
	}
	switch {
	case tooLarge:
		return refuse(http.StatusRequestEntityTooLarge, 40005, "Request entity too large")
	case err != nil, utf8.RuneCountInString(d.Content) > 2000, len(d.Nonce) > 25, !validRows(d.Components),
		len(d.files) > 10, len(d.files) != len(d.Attachments):
		return refuse(http.StatusBadRequest, 50035, "Invalid Form Body")
	case strings.TrimSpace(d.Content) == "" && len(d.files) == 0:
		return refuse(http.StatusBadRequest, 50006, "Cannot send an empty message")
	}
	if d.AllowedMentions == nil || len(d.AllowedMentions.Parse) > 0 {
		s.pings = append(s.pings, anyMention.FindAllString(d.Content, -1)...)
	}
	return use(d)
}

func validRows(rows []discordgo.ActionsRow) bool {
	taken := map[string]bool{}
	for _, row := range rows {
		if len(row.Components) == 0 || len(row.Components) > 5 {
			return false
		}
		for _, component := range row.Components {
			b, isButton := component.(*discordgo.Button)
			if !isButton || !validButton(b) || taken[b.CustomID] {
				return false
			}
			taken[b.CustomID] = b.CustomID != ""
		}
	}
	return len(rows) <= 5
}

func validButton(b *discordgo.Button) bool {
	if b.Label == "" || utf8.RuneCountInString(b.Label) > 80 {
		return false
	}
	if b.Style == discordgo.LinkButton {
		return b.CustomID == "" && b.URL != "" && len(b.URL) <= 512
	}
	return b.URL == "" && b.CustomID != "" && len(b.CustomID) <= 100
}

// filled returns m with a draft's text, buttons and files, whose names it rewrites as Discord does.
func (s *Server) filled(m Message, d draft) Message {
	m.Content = d.Content
	if len(d.Components) > 0 {
		m.Components, _ = json.Marshal(d.Components)
	}
	for i, file := range d.files {
		a := Attachment{
			ID: s.newID(), Filename: notInFilename.ReplaceAllString(file.Name, "_"), Size: len(file.Data),
			Description: d.Attachments[i].Description,
		}
		m.Attachments, s.files[a.ID] = append(m.Attachments, a), file.Data
	}
	return m
}
