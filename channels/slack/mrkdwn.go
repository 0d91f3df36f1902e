package slack

import (
	"cmp"
	"regexp"
	"strings"
)

var (
	control = regexp.MustCompile(`<([^<>|]*)(?:\|([^<>]*))?>`)
	// scheme is what Slack adds to an address that was typed without it.
	scheme = regexp.MustCompile(`^(https?://|mailto:|tel:)`)
	// quoteOrCode is Slack's two kinds of quote, and its code.
	quoteOrCode = regexp.MustCompile("(?m)^ *(&gt;){3}(?s:.*)|^ *&gt;.*|```(?s:.*?)```|`[^`\n]+`")
)

// entity returns the escape of a character with which Slack's markup could ping or link.
func entity(r rune) string {
	switch r {
	case '&':
		return "&amp;"
	case '<':
		return "&lt;"
	case '>':
		return "&gt;"
	}
	return ""
}

func weigh(r rune) int { return max(1, len(entity(r))) }

func escape(s string) string {
	for _, r := range "&<>" {
		s = strings.ReplaceAll(s, string(r), entity(r))
	}
	return s
}

// fromMrkdwn turns Slack's text into plain Markdown, without the mention of the bot unless that is all there is.
func fromMrkdwn(source, self string) string {
	plain := control.ReplaceAllStringFunc(source, func(match string) string {
		parts := control.FindStringSubmatch(match)
		switch target, label := parts[1], parts[2]; {
		case target == "" || target == "@"+self:
			return ""
		case target[0] == '@' || target[0] == '#':
			return target[:1] + cmp.Or(label, target[1:])
		case target[0] == '!':
			return cmp.Or(label, "@"+target[1:])
		case label == "" || label == target || label == scheme.ReplaceAllString(target, ""):
			return cmp.Or(label, target)
		default:
			return "[" + label + "](" + target + ")"
		}
	})
	plain = strings.NewReplacer(entity('<'), "<", entity('>'), ">", entity('&'), "&").Replace(strings.TrimSpace(plain))
	return cmp.Or(plain, source)
}
