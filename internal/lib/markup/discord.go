package markup

import (
	"strings"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	extended "github.com/yuin/goldmark/extension/ast"
)

const discordHeadings = 3

// Discord returns a reply in the Markdown that Discord has. It stays as it was written
// if it needs no other, or if that would take it past most characters.
func (m Markdown) Discord(reply string, most int) string {
	source := []byte(reply)
	document := m.parse(source)
	if document == nil || !contains(document, discordLacks) {
		return reply
	}
	for _, grids := range []bool{true, false} { // a grid is the longer form
		rendered := writer{dialect: discord(grids), source: source}.blocks(document, "\n\n")
		if strings.TrimSpace(rendered) != "" && utf8.RuneCountInString(rendered) <= most {
			return rendered
		}
	}
	return reply
}

func discordLacks(node ast.Node) bool {
	switch n := node.(type) {
	case *extended.Table, *ast.Image, *ast.ThematicBreak:
		return true
	case *ast.Heading:
		return n.Level > discordHeadings
	}
	return false
}

func discord(grids bool) dialect {
	return dialect{
		readsEscapes: true, headings: discordHeadings, grids: grids,
		escape: func(text string) string { return text },
		span:   discordSpan,
		link: func(address, label string) string {
			if label == "" || label == address || strings.HasPrefix(strings.ToLower(address), "mailto:") {
				return withAddress(label, strings.TrimPrefix(address, "mailto:"))
			}
			return "[" + label + "](<" + strings.ReplaceAll(address, ">", "%3E") + ">)"
		},
		codeBlock: func(language, text string) string {
			if !languageName.MatchString(language) {
				language = ""
			}
			// Discord has no longer fence, so one inside the code is broken up.
			return "```" + language + "\n" + strings.ReplaceAll(text, "```", "`\u200b`\u200b`") + "\n```"
		},
		quote: quoteLines,
	}
}

func discordSpan(s style, text string) string {
	if s == code && strings.Contains(text, "`") {
		return "`` " + text + " ``"
	}
	mark := map[style]string{bold: "**", italic: "*", struck: "~~", code: "`"}[s]
	return mark + text + mark
}
