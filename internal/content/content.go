// Package content checks what agents and operators write: text, files, choices and sources.
package content

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"chatgateway/channels"
	"chatgateway/internal/lib/payload"
)

// The bounds of one message.
const (
	MaxFiles     = 5
	MaxFileBytes = 10 << 20
	MaxChoices   = 10
	MaxSources   = 20
	// MaxBody bounds JSON that holds a megabyte of text, and the files in base64 with line breaks.
	MaxBody = 16 << 20

	MaxLabel = 75 // Slack's, which is the least
	maxName  = 200
	maxURL   = 2000
)

// Check returns c as it is stored, or a [*channels.Refusal] that says what is wrong with it.
func Check(c channels.Content, note bool) (checked channels.Content, err error) {
	checked.Text = payload.Clean(c.Text)
	switch blank := strings.TrimSpace(c.Text) == ""; {
	case blank && len(c.Attachments) == 0:
		return c, malformed("text is missing or empty")
	case blank && len(c.Choices) > 0:
		return c, malformed("choices need a text that asks; add one")
	case note && len(c.Choices) > 0:
		return c, malformed("a note cannot have choices, since no party sees it; remove them")
	}
	checked.Attachments, err = checkFiles(c.Attachments)
	if err != nil {
		return c, err
	}
	checked.Choices, err = checkChoices(c.Choices)
	if err != nil {
		return c, err
	}
	checked.Sources, err = checkSources(c.Sources)
	return checked, err
}

func malformed(format string, args ...any) error {
	return channels.Refuse(channels.Malformed, format, args...)
}

func checkChoices(choices []channels.Choice) (checked []channels.Choice, err error) {
	if len(choices) > MaxChoices {
		return nil, malformed("there are %d choices and a message may have %d; offer fewer", len(choices), MaxChoices)
	}
	for i, given := range choices {
		c := channels.Choice{Label: cleanLine(given.Label)}
		if given.URL == "" {
			c.ID = cmp.Or(payload.Clean(given.ID), c.Label)
		}
		var linkable bool
		c.URL, linkable = link(given.URL)
		sameID := func(other channels.Choice) bool { return c.ID != "" && other.ID == c.ID }
		switch {
		case c.Label == "":
			return nil, malformed("choice %d has no label; give it one", i+1)
		case utf8.RuneCountInString(c.Label) > MaxLabel:
			return nil, malformed("the label of choice %d is over %d characters; shorten it", i+1, MaxLabel)
		case len(given.ID) > maxName:
			return nil, malformed("the id of choice %d is over %d bytes; shorten it", i+1, maxName)
		case !linkable:
			return nil, malformed("the url of choice %d must start with https:// or http://, within %d bytes", i+1, maxURL)
		case slices.ContainsFunc(checked, sameID):
			return nil, malformed("choice %d has the id of an earlier one; give each its own", i+1)
		}
		checked = append(checked, c)
	}
	return checked, nil
}

func checkSources(sources []channels.Source) (checked []channels.Source, err error) {
	if len(sources) > MaxSources {
		return nil, malformed("there are %d sources and a message may have %d; name fewer", len(sources), MaxSources)
	}
	for i, given := range sources {
		address, linkable := link(given.URL)
		title := payload.Clip(cmp.Or(cleanLine(given.Title), address), maxName)
		switch {
		case !linkable:
			return nil, malformed("the url of source %d must start with https:// or http://, within %d bytes", i+1, maxURL)
		case title == "":
			return nil, malformed("source %d has neither title nor url; give it one", i+1)
		}
		checked = append(checked, channels.Source{Title: title, URL: address})
	}
	return checked, nil
}

// unsafeInLink escapes what would end an address in some markup.
var unsafeInLink = strings.NewReplacer(" ", "%20", "<", "%3C", ">", "%3E", `"`, "%22", "|", "%7C", `\`, "%5C")

// Linkable reports whether an address can be a source's.
func Linkable(address string) bool {
	_, ok := link(address)
	return ok
}

// link reports whether an address is empty or leads to the web.
func link(given string) (address string, ok bool) {
	address = unsafeInLink.Replace(strings.TrimSpace(payload.Clean(given)))
	if given == "" {
		return "", true
	}
	_, ok = payload.WebAddress(address)
	return address, ok && len(address) <= maxURL
}

func cleanLine(text string) string { return payload.OneLine(payload.Clean(text)) }
