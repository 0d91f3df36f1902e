package knowledge

import (
	"fmt"
	"html"
	"slices"

	"chatgateway/internal/knowledge/document"
	"chatgateway/internal/lib/markup"
)

// PagePolicy is the content policy of a [Page].
const PagePolicy = "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'"

const pageHead = `<!doctype html><html><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>%[1]s</title><style>
:root { color-scheme: light dark; font: 16px/1.55 system-ui, sans-serif }
main { max-width: 48rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word }
pre, code, :target { background: #8882; border-radius: 4px }
pre { padding: .75rem; overflow: auto } pre code { background: none }
table { display: block; overflow: auto; border-collapse: collapse; margin: 1rem 0 }
th, td { border: 1px solid #8885; padding: .3rem .6rem; text-align: start; vertical-align: top }
</style><main dir="auto"><h1>%[1]s</h1>`

// maxPage is where a page ends, since anyone may ask for it.
const maxPage = 1 << 20

// Page returns a document as it was read, as harmless HTML in which each passage's link has its anchor.
func Page(d *document.Document, markdown markup.Markdown) []byte {
	page := fmt.Appendf(nil, pageHead, html.EscapeString(d.Title))
	var above []string
	for _, p := range d.Passages {
		if len(page) > maxPage {
			return append(page, "<p>The rest is too long to show.</p></main>"...)
		}
		for depth, heading := range p.Headings {
			if depth < len(above) && slices.Equal(above[:depth+1], p.Headings[:depth+1]) {
				continue
			}
			id := ""
			if depth+1 == len(p.Headings) && p.Anchor != "" {
				id = ` id="` + html.EscapeString(p.Anchor) + `"`
			}
			page = fmt.Appendf(page, "<h%d%s>%s</h%[1]d>", min(depth+2, 6), id, html.EscapeString(heading))
		}
		above, page = p.Headings, append(page, markdown.HTML(p.Text)...)
	}
	return append(page, "</main>"...)
}
