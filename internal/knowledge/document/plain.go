package document

import (
	"strings"

	"golang.org/x/net/html"
)

func fromText(data []byte) (page, error) {
	root, err := parseHTML(paragraphs(lines(data)))
	return page{root: root}, err
}

func paragraphs(text string) string {
	return "<p>" + strings.NewReplacer("\n\n", "<p>", "\n", "<br>").Replace(html.EscapeString(text))
}
