package markup

import (
	"strings"
	"unicode"

	"github.com/yuin/goldmark/ast"
	"golang.org/x/text/width"
)

// maxGridWidth is in columns. A wider code block wraps in a chat window, and is a table no more.
const maxGridWidth = 60

// grid sets a table in columns. It does not fit if it is too wide, or has a link, which code would disable.
func (w writer) grid(table ast.Node) (text string, fits bool) {
	const gap = "  "
	if !w.grids || contains(table, isLink) {
		return "", false
	}
	rows, widths := writer{dialect: plainText(), source: w.source}.cells(table)
	total, rule := -len(gap), make([]string, len(widths))
	for i, n := range widths {
		total += n + len(gap)
		rule[i] = strings.Repeat("-", n)
	}
	if total > maxGridWidth {
		return "", false
	}
	var lines []string
	for _, row := range append([][]string{rows[0], rule}, rows[1:]...) {
		var line strings.Builder
		for i, cell := range row {
			line.WriteString(cell + strings.Repeat(" ", widths[i]-columns(cell)) + gap)
		}
		lines = append(lines, strings.TrimRight(line.String(), " "))
	}
	return strings.Join(lines, "\n"), true
}

// cells returns a table's texts, and the width of each column.
func (w writer) cells(table ast.Node) (rows [][]string, widths []int) {
	for row := table.FirstChild(); row != nil; row = row.NextSibling() {
		var texts []string
		for cell := row.FirstChild(); cell != nil; cell = cell.NextSibling() {
			i, text := len(texts), w.inlines(cell)
			if i == len(widths) {
				widths = append(widths, 0)
			}
			texts, widths[i] = append(texts, text), max(widths[i], columns(text))
		}
		rows = append(rows, texts)
	}
	return rows, widths
}

func columns(text string) (n int) {
	for _, r := range text {
		switch kind := width.LookupRune(r).Kind(); {
		case unicode.In(r, unicode.Mn, unicode.Cf):
		case kind == width.EastAsianWide, kind == width.EastAsianFullwidth:
			n += 2
		default:
			n++
		}
	}
	return n
}

func isLink(node ast.Node) bool {
	return node.Kind() == ast.KindLink || node.Kind() == ast.KindAutoLink || node.Kind() == ast.KindImage
}

func contains(parent ast.Node, is func(ast.Node) bool) bool {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		if is(node) || contains(node, is) {
			return true
		}
	}
	return false
}
