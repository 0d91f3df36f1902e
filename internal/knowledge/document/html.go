package document

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"chatgateway/internal/lib/payload"

	"github.com/JohannesKaufmann/dom"
	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"
)

var (
	furnitureTags = []string{
		"nav", "footer", "header", "aside", "dialog", "svg", "template", "noscript", "select",
	}
	furnitureRoles = []string{"navigation", "banner", "contentinfo", "search", "complementary"}
	furnitureName  = regexp.MustCompile(`(?i)(?:^|[\s_-])(?:nav|navbar|navigation|navheader|navfooter|sidebar|footer|` +
		`breadcrumbs?|toc|menu|cookies?|consent|pagination|headerlink|sr-only|skip-link|linenos)(?:$|[\s_-])`)
	calloutName = regexp.MustCompile(`note|admonition|callout|warning|tip|caution|aside`)
)

func parseHTML(text string) (*html.Node, error) {
	root, err := html.Parse(strings.NewReader(text))
	if err != nil {
		return nil, errors.New("its HTML is nested too deeply; close its tags")
	}
	return root, nil
}

func attribute(n *html.Node, name string) string { return dom.GetAttributeOr(n, name, "") }

func named(names ...string) func(*html.Node) bool {
	return func(n *html.Node) bool { return n.Type == html.ElementNode && slices.Contains(names, n.Data) }
}

// all returns the nodes below root that match, in the order of the text.
func all(root *html.Node, matches func(*html.Node) bool) (found []*html.Node) {
	for n := range root.Descendants() {
		if matches(n) {
			found = append(found, n)
		}
	}
	return found
}

func fromHTML(data []byte) (page, error) {
	if declared, _, _ := charset.DetermineEncoding(data, ""); !utf8.Valid(data) {
		data, _ = declared.NewDecoder().Bytes(data) // it replaces what it cannot read
	}
	root, err := parseHTML(lines(data))
	if err != nil {
		return page{}, err
	}
	var title string
	if titles := all(root, named("title")); len(titles) > 0 {
		title = dom.CollectText(titles[0])
	}
	root = mainPart(root)
	for _, n := range all(root, isFurniture) {
		dom.RemoveNode(n)
	}
	dropContents(root)
	if isIndex(root) {
		return page{}, errors.New("it is an index of other pages")
	}
	if len(all(root, named("h1"))) > 0 {
		title = "" // a page's own heading comes without the site's name
	}
	return page{root: root, title: title}, nil
}

// mainPart returns the element that a page marks as its content, or else all of it.
func mainPart(root *html.Node) *html.Node {
	isMain := func(n *html.Node) bool { return named("main")(n) || attribute(n, "role") == "main" }
	if found := all(root, isMain); len(found) > 0 {
		root = found[0]
	}
	if found := all(root, named("article")); len(found) == 1 && len(all(found[0], named("h1"))) > 0 {
		return found[0]
	}
	return root
}

// isFurniture reports what a site puts around every page. What holds the title or code is only named like it.
func isFurniture(n *html.Node) bool {
	if n.Type != html.ElementNode || named("html", "body")(n) {
		return false
	}
	class := attribute(n, "class")
	if !named("section", "h1", "h2", "h3", "h4", "h5", "h6")(n) && !dom.ContainsNode(n, isHeading) {
		class += " " + attribute(n, "id") // which for a section is made of its heading
	}
	switch {
	case named("aside")(n) && calloutName.MatchString(class), attribute(n, "role") == "tabpanel":
		return false
	case named("button")(n):
		_, unfolds := dom.GetAttribute(n, "aria-expanded")
		return !unfolds && !isHeading(n.Parent) && !strings.ContainsAny(dom.CollectText(n), "?？")
	case named(furnitureTags...)(n), slices.Contains(furnitureRoles, attribute(n, "role")):
		return !dom.ContainsNode(n, named("h1"))
	default:
		return furnitureName.MatchString(class) && !dom.ContainsNode(n, named("h1", "pre")) && !isTopic(n)
	}
}

// isTopic reports a part with a heading of its own that the page counts as its content.
func isTopic(n *html.Node) bool {
	inContent := named("section")(n)
	for parent := range n.Ancestors() {
		inContent = inContent || named("main", "article")(parent) || attribute(parent, "role") == "main"
	}
	return inContent && dom.ContainsNode(n, isHeading)
}

// dropContents removes lists that are nothing but links to the same documentation.
func dropContents(root *html.Node) {
	for _, list := range all(root, named("ul", "ol")) {
		if !named("li")(list.Parent) && onlyLeadsElsewhere(list) {
			if label := dom.PrevSiblingElement(list); label != nil && isContentsLabel(dom.CollectText(label)) {
				dom.RemoveNode(label)
			}
			dom.RemoveNode(list)
		}
	}
}

// isIndex reports a page of many links to the same documentation, and little else.
func isIndex(root *html.Node) bool {
	const many = 200
	links, linked := all(root, leadsInward), 0
	for _, link := range links {
		linked += len(payload.OneLine(dom.CollectText(link)))
	}
	return len(links) >= many && 2*linked > len(payload.OneLine(dom.CollectText(root)))
}

func leadsInward(n *html.Node) bool {
	return named("a")(n) && !strings.Contains(attribute(n, "href"), ":")
}

func isContentsLabel(text string) bool {
	return slices.Contains([]string{"topics", "contents", "table of contents"}, strings.ToLower(payload.OneLine(text)))
}

func onlyLeadsElsewhere(parent *html.Node) bool {
	for n := range parent.ChildNodes() {
		hasWords := n.Type == html.TextNode && strings.TrimSpace(n.Data) != ""
		if !leadsInward(n) && (hasWords || !onlyLeadsElsewhere(n)) {
			return false
		}
	}
	return true
}

// relink makes links work away from their page, and leaves the words of those that cannot, and of pictures.
func relink(root *html.Node, locate func(string) string) {
	for _, n := range all(root, named("a", "img")) {
		address := ""
		if target := attribute(n, "href"); target != "" {
			address = locate(target)
		}
		switch {
		case n.Data == "img":
			dom.ReplaceNode(n, &html.Node{Type: html.TextNode, Data: attribute(n, "alt")})
		case address == "" || strings.TrimSpace(dom.CollectText(n)) == "":
			dom.UnwrapNode(n)
		default:
			n.Attr = []html.Attribute{{Key: "href", Val: address}}
		}
	}
}

func toMarkdown(root *html.Node) (string, error) {
	tables := table.NewTablePlugin(table.WithCellPaddingBehavior(table.CellPaddingBehaviorMinimal),
		table.WithNewlineBehavior(table.NewlineBehaviorPreserve), table.WithHeaderPromotion(true))
	c := converter.NewConverter(converter.WithPlugins(base.NewBasePlugin(),
		commonmark.NewCommonmarkPlugin(commonmark.WithListEndComment(false)), tables))
	text, err := c.ConvertNode(root)
	// A reply shows HTML as text.
	return strings.ReplaceAll(string(text), "<br />", " "), err
}
