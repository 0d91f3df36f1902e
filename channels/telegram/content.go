package telegram

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"chatgateway/channels"
	"chatgateway/internal/lib/payload"
)

// content is what a message holds, whoever it is for.
type content struct {
	text      string
	files     []channels.Attachment
	embeds    []channels.Excerpt
	summonses []summons
	// unreadable names a part that could not be read.
	unreadable string
}

func (c content) isEmpty() bool {
	return c.text == "" && len(c.files) == 0 && len(c.embeds) == 0 && c.unreadable == ""
}

// contentOf reads a message, or the part of one that an external reply shows.
//
// An update that comes again must have the text that it was stored with, also by an older
// version. What more is learnt of a kind that had a text therefore goes into an embed.
func contentOf(m gjson.Result) content {
	marked := markedTextOf(m)
	c := content{text: marked.withLinks(), files: filesOf(m), summonses: marked.summonses()}
	if rich := m.Get("rich_message"); rich.Exists() {
		c.addRich(rich)
	}
	c.addStructured(m)
	if address := m.Get("link_preview_options.url").String(); address != "" && !strings.Contains(c.text, address) {
		c.embeds = append(c.embeds, channels.Excerpt{Kind: channels.Embed, URL: address})
	}
	for _, kind := range []string{"story", "paid_media", "widget", "passport_data"} {
		if m.Get(kind).Exists() {
			c.unreadable = "a Telegram " + withSpaces(kind) + " message"
		}
	}
	return c
}

func (c *content) addRich(rich gjson.Result) {
	var r richReader
	text := r.blocks(rich.Get("blocks"), 0)
	c.files, c.summonses = append(c.files, r.files...), append(c.summonses, r.summonses...)
	if r.unknown != "" {
		c.unreadable = "a part of a Telegram rich message (" + r.unknown + ")"
	}
	if c.text == "" {
		c.text = text
	} else if text != c.text {
		c.embed("The message in full", text)
	}
}

// addStructured reads the kinds whose content is in fields of their own.
func (c *content) addStructured(m gjson.Result) {
	field := func(path string) string { return m.Get(path).String() }
	has := func(path string) bool { return m.Get(path).Exists() }
	switch {
	case has("location") || has("venue"):
		location := m.Get("location")
		if !location.Exists() {
			location = m.Get("venue.location")
		}
		c.text = strings.TrimSpace(locationText(location) + " " + field("venue.title"))
		c.embed("Address", field("venue.address"))
	case has("contact"):
		c.text = fmt.Sprintf("Contact: %s, %s", field("contact.first_name"), field("contact.phone_number"))
		c.embed("Last name", field("contact.last_name"))
		c.embed("vCard", field("contact.vcard"))
	case has("poll"):
		c.text = cmp.Or(c.text, field("poll.question"))
		c.embed("Poll", lines(field("poll.description"), listOf(m.Get("poll.options")), field("poll.explanation")))
		c.files = append(c.files, filesOf(m.Get("poll.media"))...)
	case has("sticker"):
		c.text = cmp.Or(c.text, field("sticker.emoji"), "Sticker")
	case has("checklist"):
		c.text = lines("Checklist: "+field("checklist.title"), listOf(m.Get("checklist.tasks")))
	case has("dice"):
		c.text = fmt.Sprintf("Dice: %s %s", field("dice.emoji"), field("dice.value"))
	case has("game"):
		c.text = lines("Game: "+field("game.title"), field("game.description"), field("game.text"))
	case has("invoice"):
		c.text = lines("Invoice: "+field("invoice.title"), field("invoice.description"))
	case has("giveaway"):
		c.text = lines("Giveaway", field("giveaway.prize_description"))
	}
}

func (c *content) embed(title, text string) {
	if text != "" {
		c.embeds = append(c.embeds, channels.Excerpt{Kind: channels.Embed, Title: title, Text: text})
	}
}

func locationText(location gjson.Result) string {
	return fmt.Sprintf("Location: %s, %s", location.Get("latitude").Raw, location.Get("longitude").Raw)
}

// listOf writes a poll's options or a checklist's tasks.
func listOf(items gjson.Result) string {
	var list []string
	for _, item := range items.Array() {
		bullet := "- "
		if item.Get("completion_date").Int() != 0 {
			bullet = "- [x] "
		}
		list = append(list, bullet+item.Get("text").String())
	}
	return lines(list...)
}

func lines(texts ...string) string { return payload.Join("\n", texts...) }

func withSpaces(field string) string { return strings.ReplaceAll(field, "_", " ") }
