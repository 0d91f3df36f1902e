package markup

import (
	"cmp"
	"regexp"
	"strings"
)

var (
	webOrMail    = regexp.MustCompile(`^(?i:https?://|mailto:)[^\s|"]+$`)
	languageName = regexp.MustCompile(`^[\w+#.-]{1,30}$`)
)

// Text returns a reply as plain text, with its lists and the addresses of its links.
func (m Markdown) Text(reply string) string { return m.render(reply, plainText()) }

func plainText() dialect {
	return dialect{
		most:   maxHTML,
		escape: func(text string) string { return text },
		span: func(s style, text string) string {
			if s == struck { // without its marks it would say the opposite
				return "~~" + text + "~~"
			}
			return text
		},
		link: func(address, label string) string {
			return withAddress(label, strings.TrimPrefix(address, "mailto:"))
		},
		codeBlock: func(_, text string) string { return text },
		quote:     quoteLines,
	}
}

// Slack returns a reply as mrkdwn, in which nothing pings.
func (m Markdown) Slack(reply string) string { return m.render(reply, slackDialect()) }

// SlackVerbatim is Slack for a block's verbatim text, in which a bare address would be no link.
func (m Markdown) SlackVerbatim(reply string) string {
	d := slackDialect()
	d.linksBare = true
	return m.render(reply, d)
}

func slackDialect() dialect {
	return dialect{
		most:   39_000, // Slack cuts a text at 40,000 characters
		escape: escapeTags,
		span:   slackSpan,
		link: func(address, label string) string {
			if label == "" || label == address {
				return "<" + address + ">"
			}
			return "<" + address + "|" + strings.ReplaceAll(label, "\n", " ") + ">"
		},
		codeBlock: func(_, text string) string { return "```\n" + text + "\n```" },
		quote:     quoteLines,
		boundary:  "\u200b", // Slack takes a mark that touches a letter for text
	}
}

// slackSpan marks each line, since no span of Slack's crosses a line's end.
func slackSpan(s style, text string) string {
	mark := map[style]string{bold: "*", italic: "_", struck: "~", code: "`"}[s]
	return mark + strings.ReplaceAll(text, "\n", mark+"\n"+mark) + mark
}

// WhatsApp returns a reply in WhatsApp's markup, which has Slack's marks, no labelled links and no escapes.
func (m Markdown) WhatsApp(reply string) string {
	d := plainText()
	d.span, d.grids = slackSpan, true
	d.codeBlock = func(_, text string) string { return "```" + text + "```" }
	return m.render(reply, d)
}

// Telegram returns a reply in the HTML that Telegram takes.
func (m Markdown) Telegram(reply string) string {
	return m.render(reply, dialect{
		most:   maxHTML,
		escape: escapeTags,
		span: func(s style, text string) string {
			return element(map[style]string{bold: "b", italic: "i", struck: "s", code: "code"}[s], text)
		},
		link: func(address, label string) string {
			if strings.HasPrefix(strings.ToLower(address), "mailto:") { // Telegram links no such address, but finds a bare one
				return withAddress(label, address[len("mailto:"):])
			}
			return `<a href="` + address + `">` + cmp.Or(label, address) + "</a>"
		},
		codeBlock: func(language, text string) string {
			if languageName.MatchString(language) {
				text = `<code class="language-` + language + `">` + text + "</code>"
			}
			return element("pre", text)
		},
		quote: func(text string) string { return element("blockquote", text) },
	})
}

func withAddress(label, address string) string {
	switch {
	case label == "" || label == address:
		return address
	case address == "":
		return label
	default:
		return label + " (" + address + ")"
	}
}

func element(name, content string) string { return "<" + name + ">" + content + "</" + name + ">" }

func quoteLines(text string) string { return "> " + strings.ReplaceAll(text, "\n", "\n> ") }

// escapeTags knows only the three entities that both Slack and Telegram do.
func escapeTags(text string) string {
	text = strings.ReplaceAll(text, "&", "&amp;")
	text = strings.ReplaceAll(text, "<", "&lt;")
	return strings.ReplaceAll(text, ">", "&gt;")
}
