package slack

import (
	"cmp"
	"strconv"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"chatgateway/internal/lib/markup"
	"chatgateway/internal/lib/payload"
)

const (
	maxIndent = 8
	// maxQuoting bounds the quotes in quotes that are marked, which keeps the text in line with the message's size.
	maxQuoting = 2
)

// blockReader writes Block Kit as mrkdwn.
type blockReader struct {
	// words are the plain texts read so far.
	words   strings.Builder
	quoting int
	inTable bool
	// unknown is the type of a block in which nothing could be read.
	unknown string
}

// body returns a message's words. text usually repeats its blocks, but may be
// missing or cut short, and never has the tables.
func (r *blockReader) body(text string, blocks gjson.Result) string {
	var all, prose, tables []string
	var proseWords strings.Builder
	for _, block := range blocks.Array() {
		r.words.Reset()
		written := r.block(block)
		all = append(all, written)
		if block.Get("rows").Exists() {
			tables = append(tables, written)
		} else {
			prose = append(prose, written)
			proseWords.WriteString(r.words.String())
		}
	}
	switch {
	case text != "" && hasLettersOf(text, proseWords.String()):
		return paragraphs(text, paragraphs(tables...))
	case hasLettersOf(strings.Join(prose, ""), text):
		return paragraphs(all...)
	}
	return paragraphs(text, paragraphs(all...))
}

// hasLettersOf reports whether text has all the letters and digits of words, in their order.
func hasLettersOf(text, words string) bool {
	for _, r := range words {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			continue
		}
		_, rest, found := strings.Cut(text, string(r))
		if !found {
			return false
		}
		text = rest
	}
	return true
}

func (r *blockReader) block(b gjson.Result) string {
	written := r.element(b)
	kind := b.Get("type").String()
	mayBeBlank := kind == "rich_text" || kind == "divider" || kind == "actions" || kind == "file"
	if written == "" && !mayBeBlank {
		r.unknown = cmp.Or(kind, "no type")
	}
	return written
}

func (r *blockReader) each(elements gjson.Result) (all []string) {
	for _, e := range elements.Array() {
		all = append(all, r.element(e))
	}
	return all
}

func (r *blockReader) inline(e gjson.Result) string {
	return strings.Join(r.each(e.Get("elements")), "")
}

func (r *blockReader) element(e gjson.Result) string {
	field := func(name string) string { return e.Get(name).String() }
	if e.Type == gjson.String {
		return r.plain(e.Str)
	}
	switch field("type") {
	case "rich_text_section":
		return strings.TrimSuffix(r.inline(e), "\n")
	case "rich_text_preformatted":
		return "```\n" + r.inline(e) + "\n```"
	case "rich_text_quote":
		return r.quote(e)
	case "rich_text_list":
		return r.list(e)
	case "text":
		return styled(r.plain(field("text")), e.Get("style"))
	case "mrkdwn":
		r.words.WriteString(field("text"))
		return field("text")
	case "raw_number":
		return escape(cmp.Or(field("text"), field("value")))
	case "user":
		return "<@" + escape(field("user_id")) + ">"
	case "channel":
		return "<#" + escape(field("channel_id")) + ">"
	case "usergroup":
		return "@" + escape(field("usergroup_id"))
	case "broadcast":
		return "@" + escape(field("range"))
	case "emoji":
		return ":" + escape(field("name")) + ":"
	case "date":
		return escape(cmp.Or(field("fallback"), field("timestamp")))
	case "color":
		return escape(field("value"))
	}
	return r.parts(e)
}

// parts reads the fields that elements of many types share, and so most of a type that is new.
func (r *blockReader) parts(e gjson.Result) string {
	if !e.IsObject() {
		return ""
	}
	if rows := e.Get("rows"); rows.Exists() {
		return r.table(rows)
	}
	var all []string
	for _, name := range []string{"title", "text", "alt_text", "fields", "elements", "blocks"} {
		all = append(all, r.each(e.Get(name))...)
	}
	text := payload.Join("\n", all...)
	if address := cmp.Or(e.Get("url").String(), e.Get("image_url").String()); address != "" {
		return "<" + payload.Join("|", strings.ReplaceAll(escape(address), "|", "%7C"), text) + ">"
	}
	return text
}

func (r *blockReader) table(rows gjson.Result) string {
	if r.inTable { // each level would escape the next again
		return strings.Join(r.each(rows.Get("@flatten")), " ")
	}
	r.inTable = true
	defer func() { r.inTable = false }()
	var table [][]string
	for _, row := range rows.Array() {
		cells := r.each(row)
		for i, cell := range cells {
			cells[i] = escape(fromMrkdwn(cell, "")) // the bar in a link would end the cell
		}
		table = append(table, cells)
	}
	return markup.Table(table)
}

func (r *blockReader) plain(text string) string {
	r.words.WriteString(text)
	return escape(text)
}

// styled keeps the marks that change what a text means.
func styled(text string, style gjson.Result) string {
	if style.Get("code").Bool() {
		text = "`" + text + "`"
	}
	if style.Get("strike").Bool() {
		text = "~" + text + "~"
	}
	return text
}

func (r *blockReader) quote(e gjson.Result) string {
	r.quoting++
	text := r.inline(e)
	r.quoting--
	if r.quoting >= maxQuoting {
		return text
	}
	return "&gt; " + strings.ReplaceAll(text, "\n", "\n&gt; ")
}

func (r *blockReader) list(e gjson.Result) string {
	margin := strings.Repeat("    ", int(min(max(e.Get("indent").Int(), 0), maxIndent)))
	ordered, before := e.Get("style").String() == "ordered", int(e.Get("offset").Int())
	items := r.each(e.Get("elements"))
	for i, item := range items {
		bullet := "• "
		if ordered {
			bullet = strconv.Itoa(before+i+1) + ". "
		}
		items[i] = margin + bullet + item
	}
	return strings.Join(items, "\n")
}
