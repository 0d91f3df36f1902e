package markup

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	extended "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/util"
)

// style is a set of ways in which a span is shown.
type style int

const (
	bold style = 1 << iota
	italic
	struck
	code
	linked
	quoted
)

// dialect is a platform's markup, which has spans and quotes but no lists.
type dialect struct {
	// most bounds a rendered reply, in bytes. Past it the reply goes as it was written.
	most   int
	escape func(text string) string
	// These take text that is escaped already. link takes only a web or mail address.
	span      func(s style, text string) string
	link      func(address, label string) string
	codeBlock func(language, text string) string
	quote     func(text string) string
	// boundary parts a span from a word that touches it.
	boundary string
	// readsEscapes says that the platform reads Markdown, so that a text keeps its backslashes.
	readsEscapes bool
	// headings is how many levels of those it has. A deeper one is bold.
	headings int
	// grids has a small table set in a code block. Otherwise each row is a line.
	grids bool
	// linksBare says that the platform does not find a bare address itself.
	linksBare bool
}

func (m Markdown) render(reply string, d dialect) string {
	source := []byte(reply)
	if document := m.parse(source); document != nil {
		rendered := writer{dialect: d, source: source}.blocks(document, "\n\n")
		if strings.TrimSpace(rendered) != "" && len(rendered) <= d.most {
			return rendered
		}
	}
	return d.escape(reply)
}

type writer struct {
	dialect
	source []byte
	// open holds the enclosing styles. No platform takes one inside itself.
	open style
}

func (w writer) within(s style) writer {
	w.open |= s
	return w
}

func (w writer) blocks(parent ast.Node, between string) string {
	var parts []string
	for child := parent.FirstChild(); child != nil; child = child.NextSibling() {
		if part := w.block(child); part != "" {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, between)
}

func (w writer) block(node ast.Node) string {
	switch n := node.(type) {
	case *ast.Heading:
		if n.Level <= w.headings {
			return strings.Repeat("#", n.Level) + " " + w.inlines(n)
		}
		return w.styled(bold, n)
	case *extended.TableHeader:
		return w.styled(bold, n)
	case *ast.FencedCodeBlock:
		return w.code(string(n.Language(w.source)), n)
	case *ast.CodeBlock:
		return w.code("", n)
	case *ast.ThematicBreak:
		return "———"
	case *ast.Blockquote:
		text := w.within(quoted).blocks(n, "\n")
		if w.open&quoted != 0 || text == "" {
			return text
		}
		return w.quote(text)
	case *ast.List:
		return w.list(n)
	case *extended.Table:
		if grid, fits := w.grid(n); fits {
			return w.codeBlock("", w.escape(grid))
		}
		return w.blocks(n, "\n")
	default:
		return w.inlines(n)
	}
}

func (w writer) code(language string, block ast.Node) string {
	text := strings.TrimRight(string(block.Lines().Value(w.source)), "\n")
	if text == "" {
		return ""
	}
	return w.codeBlock(language, w.escape(text))
}

func (w writer) list(list *ast.List) string {
	var items []string
	for item := list.FirstChild(); item != nil; item = item.NextSibling() {
		bullet := "• "
		if list.IsOrdered() {
			bullet = strconv.Itoa(list.Start+len(items)) + ". "
		}
		items = append(items, bullet+w.listItem(item))
	}
	return strings.Join(items, "\n")
}

// listItem indents what follows an item's first line, but not code or a quote, which that would change.
func (w writer) listItem(item ast.Node) string {
	const indent = "\n    "
	var out strings.Builder
	for child := item.FirstChild(); child != nil; child = child.NextSibling() {
		text := w.block(child)
		switch {
		case hasVerbatim(child):
			out.WriteString("\n" + text)
		case child == item.FirstChild():
			out.WriteString(strings.ReplaceAll(text, "\n", indent))
		default:
			out.WriteString(indent + strings.ReplaceAll(text, "\n", indent))
		}
	}
	return out.String()
}

func hasVerbatim(node ast.Node) bool {
	switch node.Kind() {
	case ast.KindFencedCodeBlock, ast.KindCodeBlock, ast.KindBlockquote:
		return true
	}
	for child := node.FirstChild(); child != nil && child.Type() == ast.TypeBlock; child = child.NextSibling() {
		if hasVerbatim(child) {
			return true
		}
	}
	return false
}

func (w writer) inlines(parent ast.Node) string {
	var out strings.Builder
	afterSpan := false
	for child := parent.FirstChild(); child != nil; child = child.NextSibling() {
		text := w.inline(child)
		if text == "" {
			continue
		}
		last, _ := utf8.DecodeLastRuneInString(out.String())
		first, _ := utf8.DecodeRuneInString(text)
		isSpan := styleOf(child)&^w.open != 0
		if out.Len() > 0 && (isSpan && (afterSpan || isWordy(last)) || afterSpan && isWordy(first)) {
			out.WriteString(w.boundary)
		}
		out.WriteString(text)
		afterSpan = isSpan
	}
	return out.String()
}

func isWordy(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || r > unicode.MaxASCII && !unicode.IsSpace(r)
}

func styleOf(node ast.Node) style {
	switch n := node.(type) {
	case *ast.Emphasis:
		if n.Level == 1 {
			return italic
		}
		return bold
	case *extended.Strikethrough:
		return struck
	case *ast.CodeSpan:
		return code
	}
	return 0
}

func (w writer) inline(node ast.Node) string {
	switch n := node.(type) {
	case *ast.Text:
		return w.text(n)
	case *ast.AutoLink:
		return w.bare(n)
	case *ast.Link:
		return w.linkTo(unescape(n.Destination), n)
	case *ast.Image:
		return w.linkTo(unescape(n.Destination), n)
	case *extended.TableCell:
		if n.PreviousSibling() != nil {
			return " | " + w.inlines(n)
		}
	}
	return w.styled(styleOf(node), node)
}

func (w writer) styled(s style, node ast.Node) string {
	text := w.within(s).inlines(node)
	if s&^w.open == 0 || text == "" || s == code && w.open&linked != 0 {
		return text
	}
	return w.span(s, text)
}

func (w writer) text(n *ast.Text) string {
	raw := n.Segment.Value(w.source)
	if n.IsRaw() {
		return w.escape(strings.ReplaceAll(string(raw), "\n", " "))
	}
	text := string(raw)
	if !w.readsEscapes {
		text = unescape(raw)
	}
	if n.SoftLineBreak() || n.HardLineBreak() {
		text += "\n"
	}
	return w.escape(text)
}

// bare leaves an address as text where the platform finds it itself, and where it ends.
func (w writer) bare(n *ast.AutoLink) string {
	label, target := w.escape(string(n.Label(w.source))), string(n.URL(w.source))
	if n.AutoLinkType == ast.AutoLinkEmail && !webOrMail.MatchString(target) {
		target = "mailto:" + target
	}
	if w.linksBare && webOrMail.MatchString(target) && w.open&linked == 0 {
		return w.link(w.escape(target), label)
	}
	return label
}

// linkTo leaves a target that is no address, such as !channel, as text.
func (w writer) linkTo(target string, node ast.Node) string {
	label, shown := w.within(linked).inlines(node), w.escape(target)
	if webOrMail.MatchString(target) && w.open&linked == 0 {
		return w.link(shown, label)
	}
	return withAddress(label, shown)
}

// unescape follows Markdown, where an entity needs its semicolon: "&copy=1" in an address is none.
func unescape(source []byte) string {
	if !bytes.ContainsAny(source, `\&`) {
		return string(source)
	}
	return string(escapeOrEntity.ReplaceAllFunc(source, func(one []byte) []byte {
		return util.ResolveEntityNames(util.ResolveNumericReferences(util.UnescapePunctuations(one)))
	}))
}

// escapeOrEntity finds each on its own, so that what one stands for cannot begin another.
var escapeOrEntity = regexp.MustCompile(`\\[[:punct:]]|&#?\w+;`)
