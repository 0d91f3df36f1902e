package slack

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	extended "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

var (
	control = regexp.MustCompile(`<([^<>|]*)(?:\|([^<>]*))?>`)
	// scheme is what Slack adds to an address that was typed without it.
	scheme   = regexp.MustCompile(`^(https?://|mailto:|tel:)`)
	safeLink = regexp.MustCompile(`^(?i:https?://|mailto:)[^\s|]+$`)
)

// entity returns the escape of a character with which Slack's markup could ping or link.
func entity(r rune) string {
	switch r {
	case '&':
		return "&amp;"
	case '<':
		return "&lt;"
	case '>':
		return "&gt;"
	}
	return ""
}

func escape(s string) string {
	return strings.NewReplacer("&", entity('&'), "<", entity('<'), ">", entity('>')).Replace(s)
}

// fromMrkdwn turns Slack's text into plain Markdown, without the mention of the bot unless that is all there is.
func fromMrkdwn(source, self string) string {
	plain := control.ReplaceAllStringFunc(source, func(match string) string {
		parts := control.FindStringSubmatch(match)
		switch target, label := parts[1], parts[2]; {
		case target == "" || target == "@"+self:
			return ""
		case target[0] == '@' || target[0] == '#':
			return target[:1] + cmp.Or(label, target[1:])
		case target[0] == '!':
			return cmp.Or(label, "@"+target[1:])
		case label == "" || label == target || label == scheme.ReplaceAllString(target, ""):
			return cmp.Or(label, target)
		default:
			return "[" + label + "](" + target + ")"
		}
	})
	plain = strings.NewReplacer(entity('<'), "<", entity('>'), ">", entity('&'), "&").Replace(strings.TrimSpace(plain))
	return cmp.Or(plain, source)
}

// toMrkdwn turns Markdown into Slack's own markup. Only links that it writes itself are unescaped.
func toMrkdwn(markdown string) string {
	source := []byte(markdown)
	document := goldmark.New(goldmark.WithExtensions(extension.Strikethrough)).Parser().Parse(text.NewReader(source))
	if rendered := (renderer{source: source}).children(document, "\n\n", 0); rendered != "" && len(rendered) <= maxRendered {
		return rendered
	}
	return escape(markdown)
}

// maxRendered is below the 40,000 characters at which Slack cuts a text. Links by reference can grow a part past that.
const maxRendered = 39_000

// maxNesting keeps the cost linear. Deeper markup is dropped and its text kept.
const maxNesting = 12

type renderer struct {
	source []byte
	// open holds the marks of the enclosing spans. Slack shows a doubled one as text.
	open string
}

func (r renderer) children(parent ast.Node, between string, depth int) string {
	var parts []string
	for child := parent.FirstChild(); child != nil; child = child.NextSibling() {
		parts = append(parts, r.node(child, depth+1))
	}
	return strings.Join(parts, between)
}

func (r renderer) node(node ast.Node, depth int) string {
	wrap := func(mark string) string {
		if strings.Contains(r.open, mark) {
			mark = ""
		}
		return mark + renderer{r.source, r.open + mark}.children(node, "", depth) + mark
	}
	switch n := node.(type) {
	case *ast.Text:
		return r.text(n)
	case *ast.AutoLink:
		return link(string(n.URL(r.source)), escape(string(n.Label(r.source))))
	case *ast.RawHTML:
		return escape(string(n.Segments.Value(r.source)))
	case *ast.FencedCodeBlock, *ast.CodeBlock:
		return "```\n" + r.lines(n) + "\n```"
	case *ast.HTMLBlock:
		if n.HasClosure() {
			return strings.TrimSpace(r.lines(n) + "\n" + escape(string(n.ClosureLine.Value(r.source))))
		}
		return r.lines(n)
	case *ast.ThematicBreak:
		return "———"
	}
	if depth > maxNesting {
		return wrap("")
	}
	switch n := node.(type) {
	case *ast.Heading:
		return wrap("*")
	case *ast.Emphasis:
		return wrap("_*"[n.Level-1 : n.Level])
	case *extended.Strikethrough:
		return wrap("~")
	case *ast.CodeSpan:
		return wrap("`")
	case *ast.Link:
		return link(unescape(n.Destination), wrap(""))
	case *ast.Image:
		return link(unescape(n.Destination), wrap(""))
	case *ast.Blockquote:
		return "> " + strings.ReplaceAll(r.children(n, "\n", depth), "\n", "\n> ")
	case *ast.List:
		return r.list(n, depth)
	default:
		return wrap("")
	}
}

func (r renderer) text(n *ast.Text) string {
	value := string(n.Segment.Value(r.source))
	if !n.IsRaw() {
		value = unescape([]byte(value))
	}
	if n.SoftLineBreak() || n.HardLineBreak() {
		value += "\n"
	}
	return escape(value)
}

// unescape follows Markdown, where an entity needs its semicolon: "&copy=1" in an address is none.
func unescape(source []byte) string {
	return string(util.ResolveEntityNames(util.ResolveNumericReferences(util.UnescapePunctuations(source))))
}

func (r renderer) lines(n ast.Node) string {
	return escape(strings.TrimRight(string(n.Lines().Value(r.source)), "\n"))
}

func (r renderer) list(list *ast.List, depth int) string {
	var items []string
	for item := list.FirstChild(); item != nil; item = item.NextSibling() {
		bullet := "• "
		if list.IsOrdered() {
			bullet = strconv.Itoa(list.Start+len(items)) + ". "
		}
		items = append(items, bullet+strings.ReplaceAll(r.children(item, "\n", depth), "\n", "\n    "))
	}
	return strings.Join(items, "\n")
}

// link takes a label that is escaped already. A target that is no address, such as !channel, stays text.
func link(target, label string) string {
	switch {
	case label == "" || label == escape(target):
		if safeLink.MatchString(target) {
			return "<" + escape(target) + ">"
		}
		return escape(target)
	case safeLink.MatchString(target) && !strings.Contains(label, "<"):
		return "<" + escape(target) + "|" + label + ">"
	default:
		return label + " (" + escape(target) + ")"
	}
}
