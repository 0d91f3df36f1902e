package telegram

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"chatgateway/channels"
	"chatgateway/internal/lib/markup"
	"chatgateway/internal/lib/payload"
)

// maxIndent keeps the text in line with the message's size. Deeper lists and quotes are not indented further.
const maxIndent = 8

// richReader writes a rich message as Markdown, and collects what is not text.
type richReader struct {
	files     []channels.Attachment
	summonses []summons
	// begun says that some text has been read.
	begun bool
	// unknown is the type of a part in which nothing could be read.
	unknown string
}

func (r *richReader) blocks(blocks gjson.Result, depth int) string {
	var texts []string
	for _, block := range blocks.Array() {
		texts = append(texts, r.block(block, depth))
	}
	return payload.Join("\n\n", texts...)
}

func (r *richReader) block(b gjson.Result, depth int) string {
	switch kind := b.Get("type").String(); kind {
	case "anchor":
		return ""
	case "divider":
		return "---"
	case "heading":
		return strings.Repeat("#", int(min(max(b.Get("size").Int(), 1), 6))) + " " + r.text(b.Get("text"))
	case "pre":
		return "```" + b.Get("language").String() + "\n" + r.text(b.Get("text")) + "\n```"
	case "list":
		return r.list(b, depth)
	case "blockquote", "expandable_blockquote", "pullquote":
		return r.quote(b, depth)
	case "paragraph", "footer": // an empty one is a blank line
		return r.text(b.Get("text"))
	default:
		files := len(r.files)
		text := r.parts(b, depth)
		if text == "" && files == len(r.files) {
			r.unknown = cmp.Or(kind, "no type")
		}
		return text
	}
}

// parts reads the fields that blocks of many types share, and so most of a type that is new.
func (r *richReader) parts(b gjson.Result, depth int) string {
	r.files = append(r.files, filesOf(b)...)
	texts := []string{
		r.text(b.Get("summary")), r.text(b.Get("text")), b.Get("expression").String(),
		r.blocks(b.Get("blocks"), depth), r.table(b.Get("cells")),
	}
	if location := b.Get("location"); location.Exists() {
		texts = append(texts, locationText(location))
	}
	for _, button := range b.Get("buttons").Array() {
		texts = append(texts, r.text(button))
	}
	texts = append(texts, r.text(b.Get("caption")), r.text(b.Get("caption.credit")), r.text(b.Get("credit")))
	return payload.Join("\n\n", texts...)
}

func (r *richReader) quote(b gjson.Result, depth int) string {
	before := len(r.summonses)
	text := r.parts(b, depth+1)
	for i := before; i < len(r.summonses); i++ {
		r.summonses[i].quoted = true
	}
	return "> " + indent(text, "> ", depth)
}

func (r *richReader) list(list gjson.Result, depth int) string {
	var items []string
	for _, item := range list.Get("items").Array() {
		bullet := "- "
		if label := item.Get("label").String(); label != "" && label != "•" {
			bullet = label + " "
		}
		if item.Get("is_checked").Bool() {
			bullet += "[x] "
		} else if item.Get("has_checkbox").Bool() {
			bullet += "[ ] "
		}
		items = append(items, bullet+indent(r.parts(item, depth+1), "   ", depth))
	}
	return lines(items...)
}

func indent(text, margin string, depth int) string {
	if depth >= maxIndent {
		return text
	}
	return strings.ReplaceAll(text, "\n", "\n"+margin)
}

func (r *richReader) table(cells gjson.Result) string {
	var rows [][]string
	for _, row := range cells.Array() {
		var texts []string
		for _, cell := range row.Array() {
			texts = append(texts, r.text(cell.Get("text")))
		}
		rows = append(rows, texts)
	}
	return markup.Table(rows)
}

// text reads rich text: a string, a list of texts, or a span around one.
func (r *richReader) text(t gjson.Result) string {
	switch {
	case t.IsArray():
		var all strings.Builder
		for _, part := range t.Array() {
			all.WriteString(r.text(part))
		}
		return all.String()
	case t.IsObject():
		return r.span(t)
	}
	r.begun = r.begun || t.String() != ""
	return t.String()
}

func (r *richReader) span(s gjson.Result) string {
	leads, kind := !r.begun, s.Get("type").String()
	text := cmp.Or(
		r.text(s.Get("text")), r.text(s.Get("alternative_text")), r.text(s.Get("expression")), r.text(s.Get("button")),
	)
	switch kind {
	case "mention":
		name := strings.TrimPrefix(cmp.Or(s.Get("username").String(), text), "@")
		r.summonses = append(r.summonses, summons{word: "@" + name, leads: leads})
	case "bot_command":
		r.summonses = append(r.summonses, summons{word: text, leads: leads})
	case "text_mention":
		r.summonses = append(r.summonses, summons{user: s.Get("user")})
	case "strikethrough": // without its marks it would say the opposite
		return "~~" + text + "~~"
	case "code":
		return "`" + text + "`"
	case "superscript":
		return "^" + text
	}
	hidden := cmp.Or(s.Get("url").String(), s.Get("email_address").String(), s.Get("phone_number").String())
	if hidden != "" && hidden != text {
		return text + " (" + hidden + ")"
	}
	if text == "" && kind != "" && kind != "anchor" && !s.Get("text").Exists() {
		r.unknown = kind
	}
	return text
}
