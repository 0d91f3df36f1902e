package email

import (
	"strings"
	"unicode"

	"golang.org/x/net/html"
)

// htmlText renders HTML as plain mail would have it, with "> " before what is
// quoted. It builds no tree, so nesting costs nothing.
func htmlText(source string) string {
	var p page
	tokens := html.NewTokenizer(strings.NewReader(source))
	for {
		switch kind := tokens.Next(); kind {
		case html.ErrorToken:
			p.endLine()
			return p.text.String()
		case html.TextToken:
			p.write(string(tokens.Text()))
		case html.StartTagToken, html.SelfClosingTagToken:
			p.open(tokens.Token())
		case html.EndTagToken:
			p.close(tokens.Token().Data)
		}
	}
}

type page struct {
	text, line strings.Builder
	// hidden is the element being skipped.
	hidden      string
	quotes, pre int
	spaced      bool
	link        string
}

func (p *page) open(tag html.Token) {
	switch tag.Data {
	case "script", "style", "title":
		p.hidden = tag.Data
	case "br":
		p.breakLine()
	case "blockquote":
		p.endLine()
		p.quotes++
	case "pre":
		p.endLine()
		p.pre++
	case "li":
		p.endLine()
		p.write("- ")
	case "a":
		for _, attribute := range tag.Attr {
			if attribute.Key == "href" && strings.HasPrefix(attribute.Val, "http") {
				p.link = attribute.Val
			}
		}
	default:
		p.separate(tag.Data)
	}
}

func (p *page) close(name string) {
	switch name {
	case p.hidden:
		p.hidden = ""
	case "blockquote":
		p.endLine()
		p.quotes = max(0, p.quotes-1)
	case "pre":
		p.endLine()
		p.pre = max(0, p.pre-1)
	case "p":
		p.endLine()
		p.breakLine()
	case "a":
		if p.link != "" && !strings.HasSuffix(p.line.String(), strings.TrimSuffix(p.link, "/")) && !strings.HasSuffix(p.line.String(), p.link) {
			p.write(" (" + p.link + ")")
		}
		p.link = ""
	default:
		p.separate(name)
	}
}

func (p *page) separate(name string) {
	switch name {
	case "p", "div", "tr", "table", "ul", "ol", "hr", "h1", "h2", "h3", "h4", "h5", "h6":
		p.endLine()
	case "td", "th":
		p.spaced = true
	}
}

func (p *page) write(text string) {
	if p.hidden != "" {
		return
	}
	for _, r := range text {
		switch {
		case p.pre > 0 && r == '\n':
			p.breakLine()
		case p.pre == 0 && unicode.IsSpace(r):
			p.spaced = true
		default:
			if p.spaced && p.line.Len() > 0 {
				p.line.WriteByte(' ')
			}
			p.spaced = false
			p.line.WriteRune(r)
		}
	}
}

func (p *page) endLine() {
	if p.line.Len() > 0 {
		p.breakLine()
	}
}

func (p *page) breakLine() {
	if p.quotes > 0 {
		p.text.WriteString("> ")
	}
	p.text.WriteString(p.line.String() + "\n")
	p.line.Reset()
}
