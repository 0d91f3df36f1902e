package agents

import (
	"bytes"
	"context"
	"maps"
	"mime/multipart"
	"net/textproto"
	"net/url"
	"slices"
)

// Form is a request with files.
type Form struct {
	Fields map[string]string
	// FileField names each of Files.
	FileField string
	Files     []File
}

// PostForm is [Service.Post] for a multipart form.
func (s *Service) PostForm(ctx context.Context, address *url.URL, form Form) (*Body, error) {
	var encoded bytes.Buffer
	w := multipart.NewWriter(&encoded) // which takes every write
	for _, name := range slices.Sorted(maps.Keys(form.Fields)) {
		_ = w.WriteField(name, form.Fields[name])
	}
	for _, file := range form.Files {
		part, _ := w.CreatePart(textproto.MIMEHeader{
			"Content-Disposition": {multipart.FileContentDisposition(form.FileField, file.Name)},
			"Content-Type":        {file.ContentType},
		})
		_, _ = part.Write(file.Data)
	}
	_ = w.Close()
	header := s.header.Clone()
	header.Set("Content-Type", w.FormDataContentType())
	return s.post(ctx, address, header, encoded.Bytes())
}
