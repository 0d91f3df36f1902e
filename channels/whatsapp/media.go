package whatsapp

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"mime"
	"mime/multipart"
	"net/http"
	"net/textproto"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"chatgateway/channels"
	"chatgateway/internal/content"
	"chatgateway/internal/lib/httpcall"
	"chatgateway/internal/remote"
)

const (
	maxImage    = 5_000_000
	maxDocument = 100_000_000
	maxFetched  = 25 << 20
	// WhatsApp keeps a file for a week, so one request's files are copied, within these bounds, before it is answered.
	keepBytes = 16 << 20
	keepTime  = 5 * time.Second
)

func attachmentOf(kind string, media gjson.Result) channels.Attachment {
	contentType, _, _ := strings.Cut(media.Get("mime_type").Str, ";")
	if media.Get("voice").Bool() {
		kind = "voice-note"
	}
	name := cmp.Or(media.Get("filename").Str, content.NameFor(kind, contentType))
	file := channels.Attachment{Name: content.FileName(name), ContentType: contentType, Ref: media.Get("id").String()}
	if file.Ref == "" {
		file.Error = "WhatsApp did not give the file"
	}
	return file
}

// keepMedia leaves a file that it cannot copy now to be fetched when it is opened.
func (a *adapter) keepMedia(ctx context.Context, events []channels.Event) {
	ctx, cancel := context.WithTimeout(ctx, keepTime)
	defer cancel()
	room := int64(keepBytes)
	for _, ev := range events {
		for i, file := range ev.Attachments {
			if file.Ref == "" || a.Token == "" {
				continue
			}
			if data, err := a.download(ctx, file.Ref, room); err == nil {
				ev.Attachments[i].Data, ev.Attachments[i].Ref = data, ""
				room -= int64(len(data))
			}
		}
	}
}

func (a *adapter) Fetch(ctx context.Context, id string) ([]byte, error) {
	return a.download(ctx, id, maxFetched)
}

func (a *adapter) download(ctx context.Context, id string, most int64) ([]byte, error) {
	media, err := a.call(ctx, url.PathEscape(id), "", nil)
	address := media.Get("url").Str
	tooLarge := fmt.Errorf("the file broke off or is over %d MiB", most>>20)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%w; WhatsApp keeps a file for 7 days", err)
	case media.Get("file_size").Int() > most:
		return nil, tooLarge
	case !a.isAtMeta(address):
		return nil, errors.New("the file is neither on Meta's servers nor at api_url")
	}
	request := httpcall.Request{Method: http.MethodGet, URL: address, Header: a.authorization()}
	resp, err := remote.Do(ctx, a.client, request, most)
	switch {
	case err != nil:
		return nil, err
	case !resp.OK():
		return nil, remote.Failure(resp, "WhatsApp", time.Now())
	case resp.Cut:
		return nil, tooLarge
	}
	return resp.Body, nil
}

// isAtMeta reports whether an address may be given the token.
func (a *adapter) isAtMeta(link string) bool {
	address, err := url.Parse(link)
	if err != nil {
		return false
	}
	isUnder := func(domain string) bool { return strings.HasSuffix(address.Host, domain) }
	domains := []string{".fbsbx.com", ".facebook.com", ".whatsapp.net"}
	own := address.Scheme == "https" && slices.ContainsFunc(domains, isUnder)
	return own || strings.HasPrefix(a.APIURL, address.Scheme+"://"+address.Host+"/")
}

// upload gives WhatsApp a file, which nobody sees yet, and returns its id.
func (a *adapter) upload(ctx context.Context, file channels.Attachment, contentType string) (string, error) {
	var body bytes.Buffer // which takes every write
	form := multipart.NewWriter(&body)
	_ = form.WriteField("messaging_product", product)
	_ = form.WriteField("type", contentType)
	part, _ := form.CreatePart(textproto.MIMEHeader{
		"Content-Disposition": {multipart.FileContentDisposition("file", file.Name)}, "Content-Type": {contentType},
	})
	_, _ = part.Write(file.Data)
	_ = form.Close()
	answer, err := a.call(ctx, a.PhoneNumberID+"/media", form.FormDataContentType(), body.Bytes())
	return answer.Get("id").String(), remote.NothingSent(err)
}

// withFile returns the message for a file: a picture, a film or a sound where WhatsApp takes it as that.
func (a *adapter) withFile(ctx context.Context, m message, file channels.Attachment, caption string) (message, error) {
	contentType, _, _ := mime.ParseMediaType(file.ContentType)
	id, err := a.upload(ctx, file, cmp.Or(contentType, "application/octet-stream"))
	held := &media{ID: id, Caption: caption}
	switch {
	case (contentType == "image/jpeg" || contentType == "image/png") && len(file.Data) <= maxImage:
		m.Type, m.Image = "image", held
	case contentType == "video/mp4":
		m.Type, m.Video = "video", held
	case strings.HasPrefix(contentType, "audio/") && caption == "":
		m.Type, m.Audio = "audio", held
	default:
		m.Type, m.Document, held.Filename = "document", held, file.Name
	}
	return m, err
}
