package document

import (
	"cmp"
	"errors"
	"regexp"
	"strings"

	"github.com/JohannesKaufmann/dom"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	htmlrenderer "github.com/yuin/goldmark/renderer/html"
	"golang.org/x/net/html"

	"chatgateway/internal/lib/markup"
)

var (
	frontMatter = regexp.MustCompile(`(?s)\A\s*(?:---[ \t]*\n((?:#[^\n]*\n|\n)*[\w-]+:.*?\n|)---|` +
		`\+\+\+\n(.*?\n)\+\+\+)[ \t]*\n`)
	// Front matter is read by line, since much of it is no valid YAML to anything but its own generator.
	frontField = regexp.MustCompile(`(?m)^(\w+) *[:=] *(?:"(.*)"|'(.*)'|(.*?)) *(?: #.*)?$`)
	// directive is the line that opens or closes a generator's box, and shortcode a template's tag.
	directive  = regexp.MustCompile(`^\s*(?::{3,}\s*\{?[\w-]*\}?|(?:!!!|\?\?\?\+?) [\w-]+|=== )\s*["\[]?(.*?)["\]]?\s*$`)
	closingTag = regexp.MustCompile(`</([\w-]+)`)
	shortcode  = regexp.MustCompile(`^\s*(?:\{\{[<%].*[>%]\}\}|\{%.*%\})\s*$`)
)

func fromMarkdown(data []byte) (page, error) {
	return markdownPage(lines(data), func(text string) string { return withoutBoxes(withoutMyST(text)) })
}

func markdownPage(text string, prepare func(string) string) (page, error) {
	fields := map[string]string{}
	if found := frontMatter.FindStringSubmatch(text); found != nil {
		text = text[len(found[0]):]
		for _, field := range frontField.FindAllStringSubmatch(found[1]+found[2], -1) {
			fields[strings.ToLower(field[1])] = cmp.Or(field[2:]...)
		}
	}
	if isYes(fields["draft"]) || isNo(fields["published"]) {
		return page{}, errors.New("its front matter says that it is not published")
	}
	root, err := markdownTree(prepare(text))
	if err != nil {
		return page{}, err
	}
	keepPlaceholders(root, text)
	nameHeadings(root)
	dropContents(root)
	return page{root, strings.Trim(fields["title"], ">|"), cmp.Or(fields["permalink"], fields["slug"])}, nil
}

func isYes(value string) bool {
	return strings.EqualFold(value, "true") || strings.EqualFold(value, "yes")
}
func isNo(value string) bool {
	return strings.EqualFold(value, "false") || strings.EqualFold(value, "no")
}

// keepPlaceholders turns a tag that HTML does not know and nothing closes, such as <token>, back into text.
func keepPlaceholders(root *html.Node, source string) {
	closed := map[string]bool{}
	for _, tag := range closingTag.FindAllStringSubmatch(source, -1) {
		closed[strings.ToLower(tag[1])] = true
	}
	isPlaceholder := func(n *html.Node) bool {
		known := n.DataAtom != 0 && !named("name", "value", "type", "id", "file", "key", "version", "password")(n)
		return n.Type == html.ElementNode && len(n.Attr) == 0 && !known && !closed[n.Data]
	}
	for _, n := range all(root, isPlaceholder) {
		n.InsertBefore(&html.Node{Type: html.TextNode, Data: "<" + n.Data + ">"}, n.FirstChild)
		dom.UnwrapNode(n)
	}
}

func markdownTree(text string) (*html.Node, error) {
	source := []byte(text)
	tree, _ := markup.GitHub().Parse(source) // markup that is left as text does a search no harm
	// Its HTML is only read, never shown.
	engine := goldmark.New(goldmark.WithExtensions(extension.GFM, extension.Footnote),
		goldmark.WithRendererOptions(htmlrenderer.WithUnsafe()))
	out := boundedText{room: 16*len(source) + 4096}
	if err := engine.Renderer().Render(&out, source, tree); err != nil {
		return nil, err
	}
	return parseHTML(out.String())
}

// boundedText stops a page whose links repeat their definitions without end.
type boundedText struct {
	text strings.Builder
	room int
}

func (b *boundedText) String() string { return b.text.String() }

func (b *boundedText) Write(p []byte) (int, error) {
	if b.text.Len()+len(p) > b.room {
		return 0, errors.New("its markup grows to many times its size; split it")
	}
	return b.text.Write(p)
}

// withoutBoxes leaves the title and content of notes and tabs, whose indented content would else be code.
func withoutBoxes(text string) string {
	var out strings.Builder
	var code fence
	indented := false
	for line := range strings.Lines(text) {
		if rest, inside := strings.CutPrefix(line, "    "); indented && inside {
			line = rest
		} else if strings.TrimSpace(line) != "" {
			indented = false
		}
		if !code.covers(line) && strings.ContainsAny(line[:min(len(line), 8)], ":!?={") {
			if box := directive.FindStringSubmatch(line); box != nil {
				indented = indented || !strings.Contains(line, ":::")
				line = "\n" + box[1] + "\n\n"
			} else if shortcode.MatchString(line) {
				line = "\n"
			}
		}
		out.WriteString(line)
	}
	return out.String()
}

// fence follows fenced code through a text's lines. It holds the mark that is open.
type fence string

// covers takes the next line, and reports whether it is code or its fence.
func (f *fence) covers(line string) bool {
	line = strings.TrimSpace(line)
	mark := line[:len(line)-len(strings.TrimLeft(line, "`~"))]
	switch {
	case *f != "":
		if mark == line && strings.HasPrefix(mark, string(*f)) {
			*f = ""
		}
		return true
	case len(mark) >= 3 && !strings.Contains(line[len(mark):], "`"):
		*f = fence(mark)
		return true
	default:
		return false
	}
}
