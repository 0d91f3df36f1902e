package slack

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"chatgateway/channels"
	"chatgateway/internal/lib/payload"
)

// content is what a message holds, whoever it is for.
type content struct {
	// own is what its author wrote, in mrkdwn. text adds what they shared, and is Markdown.
	own, text string
	files     []channels.Attachment
	context   []channels.Excerpt
	// unreadable names a part that could not be read.
	unreadable string
}

func contentOf(m message) content {
	var blocks blockReader
	c := content{files: attachments(m.raw.Get("files"))}
	c.own = blocks.body(m.raw.Get("text").String(), m.raw.Get("blocks"))
	var pasted, shared []string
	for _, card := range m.raw.Get("attachments").Array() {
		switch {
		case card.Get("is_share").Bool():
			shared = append(shared, quoted(cardText(card)))
			c.files = append(c.files, attachments(card.Get("files"))...)
			c.context = append(c.context, excerptOf(card, channels.Forward, ""))
		case isPasted(card):
			pasted = append(pasted, blocks.body("", card.Get("blocks")))
		default:
			embed := excerptOf(card, channels.Embed, fromMrkdwn(cardText(card), ""))
			if embed != (channels.Excerpt{Kind: channels.Embed}) {
				c.context = append(c.context, embed)
			}
		}
	}
	c.own = paragraphs(c.own, paragraphs(pasted...))
	c.text = fromMrkdwn(paragraphs(c.own, paragraphs(shared...)), m.self)

	known := []string{"", "file_share", "thread_broadcast", "reply_broadcast", "me_message"}
	switch subtype := m.raw.Get("subtype").String(); {
	case !slices.Contains(known, subtype):
		c.unreadable = "a Slack message of the subtype " + subtype
	case blocks.unknown != "":
		c.unreadable = "a part of a Slack message (" + blocks.unknown + ")"
	case c.text == "" && len(c.files) == 0 && len(c.context) == 0:
		c.unreadable = "a Slack message without text"
	}
	return c
}

// isPasted knows the attachment in which Slack puts cells that a person pasted.
func isPasted(card gjson.Result) bool {
	bare := excerptOf(card, "", card.Get("text").String()) == channels.Excerpt{}
	return bare && card.Get(`blocks.#(type%"*table")`).Exists()
}

// cardText returns the words of a shared message, a link's preview or an app's card, in mrkdwn.
func cardText(card gjson.Result) string {
	var blocks blockReader // what is unknown here is not the sender's own
	body := blocks.body(card.Get("text").String(), card.Get("blocks"))
	body = blocks.body(body, card.Get("message_blocks.0.message.blocks"))
	all := []string{card.Get("pretext").String(), body}
	for _, field := range card.Get("fields").Array() {
		all = append(all, payload.Join(": ", field.Get("title").String(), field.Get("value").String()))
	}
	if text := payload.Join("\n", all...); text != "" || card.Get("title").Exists() || card.Get("is_share").Bool() {
		return text
	}
	return card.Get("fallback").String()
}

func excerptOf(card gjson.Result, kind channels.ExcerptKind, text string) channels.Excerpt {
	field := func(name string) string { return card.Get(name).String() }
	return channels.Excerpt{
		Kind: kind, Text: text, Title: fromMrkdwn(field("title"), ""),
		Author: cmp.Or(field("author_name"), field("author_subname"), field("service_name")),
		URL:    cmp.Or(field("from_url"), field("title_link"), field("original_url"), field("app_unfurl_url")),
	}
}

// summary returns the whole content as one text.
func (c content) summary() string {
	all := []string{c.text}
	for _, excerpt := range c.context {
		if excerpt.Kind == channels.Embed {
			all = append(all, payload.Join("\n", excerpt.Title, excerpt.URL, excerpt.Text))
		}
	}
	for _, file := range c.files {
		all = append(all, "["+file.Name+"]")
	}
	return paragraphs(all...)
}

func quoted(text string) string {
	if text == "" {
		return ""
	}
	return "> " + strings.ReplaceAll(text, "\n", "\n> ")
}

func paragraphs(texts ...string) string { return payload.Join("\n\n", texts...) }
