package github

import (
	"cmp"
	"regexp"
	"strings"

	"chatgateway/channels"
	"chatgateway/internal/lib/payload"
)

const (
	// maxComment is GitHub's bound, in code points.
	maxComment = 65_536
	maxByline  = 100
	// maxText leaves room for the marker and for a byline with every character escaped.
	maxText = maxComment - 512
)

var punctuation = regexp.MustCompile(`[[:punct:]]`)

// weigh counts twice what may add a character: an @ or an entity that is
// defused, and a fence that must be closed.
func weigh(r rune) int {
	if strings.ContainsRune("@&`~", r) {
		return 2
	}
	return 1
}

// compose returns the body of the comment for a part.
func (a *adapter) compose(p channels.Part) string {
	text := closeFence(p.Text)
	if p.Author.Role == channels.RoleOperator {
		return a.marker.mark(p.Key, byline(p.Author)+text)
	}
	return a.marker.mark(p.Key, defuse(text))
}

// byline tells an operator's words from the agent's, which come from the same account.
func byline(author channels.Author) string {
	name := cmp.Or(payload.OneLine(author.Name), author.ID, "An operator")
	return "**" + defuse(punctuation.ReplaceAllString(payload.Clip(name, maxByline), `\$0`)) + "** wrote:\n\n"
}
