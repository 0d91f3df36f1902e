package email

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/jhillyerd/enmime/v2"
	"github.com/jhillyerd/enmime/v2/mediatype"
	"golang.org/x/net/html/charset"

	"chatgateway/channels"
)

const (
	plainType = "text/plain"
	htmlType  = "text/html"

	byteOrderMark = "\ufeff"

	maxText = 1 << 20
	cutMark = "\n\n[The rest is in " + originalName + ".]"
)

// mediaType has a named file, or a part without a telling charset, left as it is, which
// the parser does for UTF-8. Such text is mostly UTF-8 indeed, and a file keeps its bytes.
func mediaType(value string) (kind string, params map[string]string, invalid []string, err error) {
	kind, params, invalid, err = mediatype.Parse(value)
	if name := strings.ToLower(params["charset"]); params != nil && (name == "" || name == "us-ascii" || params["name"] != "") {
		params["charset"] = "utf-8"
	}
	return kind, params, invalid, err
}

// isText reports whether a part is the message's own text of one type, not a file.
func isText(p *enmime.Part, kind string) bool {
	return cmp.Or(p.ContentType, plainType) == kind && p.FileName == "" && p.Disposition != "attachment"
}

// bodyText joins a message's texts, which may come in several parts: around
// pictures, or with a footer that a server added. Of alternatives it takes the first with any text, which is the plainest.
func bodyText(p *enmime.Part) string {
	switch {
	case p.FirstChild == nil && isText(p, plainType):
		return plainPart(p)
	case p.FirstChild == nil && isText(p, htmlType):
		return htmlPart(p)
	}
	var texts []string
	for child := p.FirstChild; child != nil; child = child.NextSibling {
		text := bodyText(child)
		if strings.TrimSpace(text) == "" {
			continue
		}
		if p.ContentType == "multipart/alternative" {
			return text
		}
		texts = append(texts, text)
	}
	return withinBound(strings.Join(texts, "\n\n"))
}

// withinBound keeps the work on a text's lines small, and marks a cut.
func withinBound(text string) string {
	if len(text) <= maxText {
		return text
	}
	return strings.ToValidUTF8(text[:maxText-len(cutMark)], "") + cutMark
}

func plainPart(p *enmime.Part) string {
	text := strings.TrimPrefix(unicodeText(string(p.Content)), byteOrderMark)
	text = withinBound(strings.ReplaceAll(text, "\r\n", "\n"))
	if _, params, _, _ := mediatype.Parse(p.Header.Get("Content-Type")); strings.EqualFold(params["format"], "flowed") {
		return unflow(text, strings.EqualFold(params["delsp"], "yes"))
	}
	return text
}

func htmlPart(p *enmime.Part) string {
	source := p.Content
	if !utf8.Valid(source) {
		declared, _, _ := charset.DetermineEncoding(source, htmlType)
		if decoded, err := declared.NewDecoder().Bytes(source); err == nil {
			source = decoded
		}
	}
	return withinBound(htmlText(strings.TrimPrefix(string(source), byteOrderMark)))
}

func files(root *enmime.Part) (found []channels.Attachment) {
	isFile := func(p *enmime.Part) bool {
		return p.FirstChild == nil && len(p.Content) > 0 && !isText(p, plainType) && !isText(p, htmlType)
	}
	for _, part := range root.DepthMatchAll(isFile) {
		if len(found) == maxFiles {
			return append(found, channels.Attachment{Name: "more files", Error: fmt.Sprintf("only %d files are listed; see %s", maxFiles, originalName)})
		}
		name := oneLine(unicodeText(part.FileName))
		name = name[strings.LastIndexAny(name, `/\`)+1:]
		found = append(found, channels.Attachment{
			Name: cmp.Or(name, "attachment"), ContentType: part.ContentType, Size: int64(len(part.Content)), Data: part.Content,
		})
	}
	return found
}
