package telegramtest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"image"
	_ "image/jpeg" // for image.DecodeConfig
	_ "image/png"
	"io"
	"net/http"
	"unicode/utf8"

	"github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"

	"chatgateway/internal/testkit/standin"
)

// The documented limits of an upload.
const (
	maxPhoto, maxDocument = 10 << 20, 50 << 20
	maxSides, maxRatio    = 10_000, 20
	maxCaption            = 1024
)

// RefuseFiles has every further photo and document refused.
func (s *Server) RefuseFiles() { s.refusesFiles.Store(true) }

// upload serves a method that takes a form with one file. The other fields are read as its JSON would be.
func upload[Params any](
	s *Server, field string, handle func(Params, standin.File) (*models.Message, *refusal),
) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		content, header, err := r.FormFile(field)
		if err != nil {
			refuse(w, badRequest("there is no "+field+" in the request"))
			return
		}
		defer content.Close()
		data, _ := io.ReadAll(content)
		fields := map[string]json.RawMessage{}
		for name, values := range r.MultipartForm.Value {
			fields[name] = json.RawMessage(values[0])
			if name == "caption" || !json.Valid(fields[name]) {
				fields[name], _ = json.Marshal(values[0])
			}
		}
		body, _ := json.Marshal(fields)
		r.Body = io.NopCloser(bytes.NewReader(body))
		method(s.t, func(_ *http.Request, p Params) (*models.Message, *refusal) {
			return handle(p, standin.File{Name: header.Filename, Data: data})
		})(w, r)
	}
}

func (s *Server) sendPhoto(p bot.SendPhotoParams, file standin.File) (*models.Message, *refusal) {
	size, _, err := image.DecodeConfig(bytes.NewReader(file.Data))
	switch {
	case len(file.Data) > maxPhoto:
		return nil, badRequest("file is too big for a photo")
	case err != nil:
		return nil, badRequest("IMAGE_PROCESS_FAILED")
	case size.Width+size.Height > maxSides, max(size.Width, size.Height) > maxRatio*min(size.Width, size.Height):
		return nil, badRequest("PHOTO_INVALID_DIMENSIONS")
	}
	c := callTo(p.ChatID, p.MessageThreadID, p.DirectMessagesTopicID, p.Caption, p.ParseMode)
	c.Photo = true
	return s.postFile(c, file)
}

func (s *Server) sendDocument(p bot.SendDocumentParams, file standin.File) (*models.Message, *refusal) {
	return s.postFile(callTo(p.ChatID, p.MessageThreadID, p.DirectMessagesTopicID, p.Caption, p.ParseMode), file)
}

func (s *Server) postFile(c Call, file standin.File) (*models.Message, *refusal) {
	switch refused := cmp.Or(c.chatRefusal(), s.topicRefusal(c)); {
	case refused != nil:
		return nil, refused
	case s.refusesFiles.Load():
		return nil, badRequest("not enough rights to send documents to the chat")
	case len(file.Data) == 0:
		return nil, badRequest("file must be non-empty")
	case len(file.Data) > maxDocument:
		return nil, &refusal{Code: http.StatusRequestEntityTooLarge, Description: "Request Entity Too Large"}
	case utf8.RuneCountInString(c.Text) > maxCaption:
		return nil, badRequest("message caption is too long")
	}
	c.Files = []standin.File{file}
	return s.post(c), nil
}
