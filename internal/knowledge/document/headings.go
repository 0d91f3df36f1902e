package document

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/JohannesKaufmann/dom"
	"golang.org/x/net/html"
	"golang.org/x/text/unicode/norm"

	"chatgateway/internal/lib/payload"
)

// headingMark and a number stand for a heading while its page becomes Markdown.
const headingMark = "\uE000"

type heading struct {
	level        int
	text, anchor string
}

func isHeading(n *html.Node) bool { return n.Type == html.ElementNode && dom.NameIsHeading(n.Data) }

var ownAnchor = regexp.MustCompile(`\s*\{:? *#([^\s}]+)[^}]*\}\s*$`)

func wordsOf(n *html.Node) string {
	text := ownAnchor.ReplaceAllString(dom.CollectText(n), "")
	return strings.TrimSpace(strings.TrimRight(payload.OneLine(text), "¶\u200b"))
}

// anchorOf finds the id that leads to a heading: its own, one inside or just before it, or its section's.
func anchorOf(n *html.Node) string {
	if own := ownAnchor.FindStringSubmatch(dom.CollectText(n)); own != nil {
		return own[1]
	}
	near := append([]*html.Node{n}, all(n, named("a", "span"))...)
	for parent := n.Parent; parent != nil && named("section", "div")(parent); parent = parent.Parent {
		if dom.FindFirstNode(parent, isHeading) != n {
			break
		}
		near = append(near, parent)
	}
	if before := dom.PrevSiblingElement(n); before != nil && named("a", "span")(before) {
		near = append(near, before)
	}
	for _, element := range near {
		if id := cmp.Or(attribute(element, "id"), attribute(element, "name")); id != "" {
			return id
		}
	}
	return ""
}

// nameHeadings gives headings the ids that GitHub and most generators do.
func nameHeadings(root *html.Node) {
	seen := map[string]int{}
	giveIDs(root, func(text string) string {
		slug := strings.Map(func(r rune) rune {
			switch {
			case r == ' ':
				return '-'
			case r == '-', r == '_', unicode.In(r, unicode.L, unicode.N, unicode.M):
				return unicode.ToLower(r)
			}
			return -1
		}, text)
		seen[slug]++
		if seen[slug] > 1 {
			slug += "-" + strconv.Itoa(seen[slug]-1)
		}
		return slug
	})
}

var (
	accents     = regexp.MustCompile(`\p{M}`)
	notInRestID = regexp.MustCompile(`[^a-z0-9]+`)
)

// nameSections gives headings the ids that Sphinx does.
func nameSections(root *html.Node) {
	giveIDs(root, func(text string) string {
		plain := accents.ReplaceAllString(norm.NFKD.String(strings.ToLower(text)), "")
		return strings.TrimRight(strings.TrimLeft(notInRestID.ReplaceAllString(plain, "-"), "-0123456789"), "-")
	})
}

func giveIDs(root *html.Node, idOf func(text string) string) {
	for _, n := range all(root, isHeading) {
		id := idOf(wordsOf(n))
		n.Attr = []html.Attribute{{Key: "id", Val: cmp.Or(anchorOf(n), id)}}
	}
}

// takeHeadings puts a marked paragraph in the place of each heading that begins a section.
func takeHeadings(root *html.Node) (headings []heading) {
	var takers []*html.Node
	for _, n := range all(root, isHeading) {
		if text := wordsOf(n); text != "" && !isInset(n) {
			headings = append(headings, heading{int(n.Data[1] - '0'), payload.Clip(text, maxHeading), anchorOf(n)})
			takers = append(takers, n)
		}
	}
	for i, n := range takers {
		mark := &html.Node{Type: html.ElementNode, Data: "p"}
		mark.AppendChild(&html.Node{Type: html.TextNode, Data: headingMark + strconv.Itoa(i)})
		dom.ReplaceNode(n, mark)
	}
	return headings
}

var calloutClass = regexp.MustCompile(`(?i)(?:^|\s)(?:note|tip|warning|caution|important|admonition|callout)(?:$|\s)`)

// isInset reports the label of a box, or a heading inside something that Markdown cannot cut in two.
func isInset(n *html.Node) bool {
	if named("div", "aside")(n.Parent) && calloutClass.MatchString(attribute(n.Parent, "class")) && n.Data > "h2" {
		return true
	}
	for parent := range n.Ancestors() {
		isSpan := named("b", "i", "em", "strong", "code")(parent) || attribute(parent, "href") != ""
		if isSpan || isHeading(parent) || named("li", "blockquote", "table", "pre")(parent) {
			return true
		}
	}
	return false
}
