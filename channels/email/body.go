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
)

// mediaType has a part without a telling charset left as it is, which the parser
// does for UTF-8. Such text is mostly UTF-8 indeed, and such a file keeps its bytes.
func mediaType(value string) (kind string, params map[string]string, invalid []string, err error) {
	kind, params, invalid, err = mediatype.Parse(value)
	if name := strings.ToLower(params["charset"]); params != nil && (name == "" || name == "us-ascii") {
		params["charset"] = "utf-8"
	}
	return kind, params, invalid, err
}

// isText reports whether a part is the message's own text of one type, not a file.
func isText(p *enmime.Part, kind string) bool {
	return cmp.Or(p.ContentType, plainType) == kind && p.FileName == "" && p.Disposition != "attachment"
}

// bodyText prefers plain text to HTML. Either may come in several parts, around pictures.
func bodyText(root *enmime.Part) string {
	joined := func(kind string, render func(*enmime.Part) string) string {
		var texts []string
		for _, part := range root.DepthMatchAll(func(p *enmime.Part) bool { return isText(p, kind) }) {
			texts = append(texts, render(part))
		}
		return strings.Join(texts, "\n\n")
	}
	if text := joined(plainType, plainPart); strings.TrimSpace(text) != "" {
		return text
	}
	return joined(htmlType, htmlPart)
}

func plainPart(p *enmime.Part) string {
	text := strings.ReplaceAll(unicodeText(string(p.Content)), "\r\n", "\n")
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
	return htmlText(string(source))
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
