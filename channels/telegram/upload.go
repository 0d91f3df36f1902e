package telegram

import (
	"bytes"
	"context"
	"encoding/json"
	"mime/multipart"
	"slices"

	"github.com/tidwall/gjson"

	"chatgateway/channels"
	"chatgateway/internal/remote"
)

const (
	maxPhoto    = 10_000_000
	maxDocument = 50_000_000
)

// isPhoto leaves out GIFs, of which a photo keeps only the first frame.
func isPhoto(file channels.Attachment) bool {
	still := slices.Contains([]string{"image/jpeg", "image/png", "image/webp"}, file.ContentType)
	return still && len(file.Data) <= maxPhoto
}

// sendFile sends a picture as a photo, and as a document if Telegram refuses that, as it does a long, thin one.
func (a *adapter) sendFile(ctx context.Context, m message, file channels.Attachment) (gjson.Result, error) {
	if isPhoto(file) {
		answer, err := a.upload(ctx, "sendPhoto", "photo", m, file)
		if !remote.IsPermanent(err) || movedTo(answer) != 0 {
			return answer, err
		}
		if err := remote.Halted(ctx); err != nil {
			return gjson.Result{}, err
		}
	}
	m.AsItIs = true
	return a.upload(ctx, "sendDocument", "document", m, file)
}

// upload sends m as a form, in which an object is written as JSON.
func (a *adapter) upload(
	ctx context.Context, method, field string, m message, file channels.Attachment,
) (gjson.Result, error) {
	const roomForFields = 4 << 10
	body := bytes.NewBuffer(make([]byte, 0, len(file.Data)+roomForFields))
	form := multipart.NewWriter(body)
	// A message always marshals, and a buffer takes every write.
	fields, _ := json.Marshal(m)
	for name, value := range gjson.ParseBytes(fields).ForEach {
		_ = form.WriteField(name.Str, value.String())
	}
	content, _ := form.CreateFormFile(field, file.Name)
	_, _ = content.Write(file.Data)
	_ = form.Close()
	return a.post(ctx, method, form.FormDataContentType(), body.Bytes())
}
