package content

import (
	"fmt"
	"regexp"
	"strings"

	"chatgateway/channels"
)

// FileList links to files, a line each.
func FileList(files []channels.Attachment) string {
	var lines []string
	for _, file := range files {
		lines = append(lines, "📎 "+linkTo(file.Name, file.URL))
	}
	return strings.Join(lines, "\n")
}

// SourceList links to sources, an item each.
func SourceList(sources []channels.Source) string {
	var lines []string
	for _, source := range sources {
		lines = append(lines, "- "+linkTo(source.Title, source.URL))
	}
	return strings.Join(lines, "\n")
}

// ChoiceList numbers the choices that can be pressed, and then links to the others.
func ChoiceList(choices []channels.Choice) string {
	var numbered, links []string
	for _, choice := range choices {
		if choice.URL == "" {
			numbered = append(numbered, fmt.Sprintf("%d. %s", len(numbered)+1, Literal(choice.Label)))
		} else {
			links = append(links, "→ "+linkTo(choice.Label, choice.URL))
		}
	}
	return channels.Append(strings.Join(numbered, "\n"), strings.Join(links, "\n"))
}

// Link returns a link in Markdown, or nothing unless the address is a web page's.
func Link(label, address string) string {
	address, linkable := link(address)
	if !linkable || address == "" {
		return ""
	}
	return linkTo(cleanLine(label), address)
}

func linkTo(label, address string) string {
	if address == "" {
		return Literal(label)
	}
	return "[" + Literal(label) + "](<" + address + ">)"
}

// markup finds what Markdown would act on: anywhere, or at the start of a list's item.
var markup = regexp.MustCompile("[\\\\`*\\[\\]<>|~]|\\b_|_\\b|&#?\\w+;|^[-+#=]|^\\d+[.)]( |$)")

// Literal returns one line of text as Markdown that shows it and pings nobody.
// It escapes no more than it must, since some platforms show an escape inside a link.
func Literal(text string) string {
	return markup.ReplaceAllStringFunc(withoutMentions(text), func(found string) string {
		digits := len(found) - len(strings.TrimLeft(found, "0123456789"))
		return found[:digits] + `\` + found[digits:]
	})
}

var (
	wordWithAt  = regexp.MustCompile(`\S*@\S+`)
	mailAddress = regexp.MustCompile(`^[\w.+-]*[A-Za-z0-9]@[\w.-]+$`)
)

// withoutMentions puts a zero-width space after each @ that could ping. An adapter
// cannot do that, where it lets the mentions in an operator's own words stand.
func withoutMentions(text string) string {
	return wordWithAt.ReplaceAllStringFunc(text, func(word string) string {
		if mailAddress.MatchString(word) {
			return word
		}
		return strings.ReplaceAll(word, "@", "@\u200b")
	})
}
