package github

import (
	"regexp"
	"slices"
	"strings"

	"chatgateway/internal/lib/payload"
)

// A comment that was sent by mail holds the notification that it answers, and nothing
// in a delivery says so. Many mail programs put no > before that history.

const (
	// minHeaderLines is From, Sent and Subject, in whatever language.
	minHeaderLines = 3
	// maxIntroLines is how far "On …, someone wrote:" may be wrapped.
	maxIntroLines = 3
)

var (
	footerSign = regexp.MustCompile(`(?i)reply to this email directly|you are receiving this because|` +
		`/notifications/(unsubscribe|beacon)`)
	// hiddenMarkup is how GitHub wraps what it has itself taken for history.
	hiddenMarkup = regexp.MustCompile(`<\w+ class=\W{0,2}email-(hidden|quoted)-`)
	// notificationSign matches GitHub's mask for addresses, its sender, and a notification's subject and first line.
	notificationSign = regexp.MustCompile(`(\\?\*){3}@(\\?\*){3}|\bnotifications@|@(no)?reply\.github\.com|` +
		`[:：]\W{0,4}\[[\w.-]+/[\w.-]+\\?\] |(left a comment|created an issue) \([\w.-]+/[\w.-]+#\d+\)`)
	// divider matches Outlook's rule, and "-----Original Message-----" in any language.
	divider = regexp.MustCompile(`^\s*((\\?_){20,}|-{3,}[^-|]*\pL[^-|]*-{3,})`)
	// intro matches the like of "On 5 May 2024, Ann wrote:", by a date or an address and how the line ends.
	intro = regexp.MustCompile(`(\b20\d\d|\d:\d\d|@[\w.-]+>).*\pL.*[:：]\s*$|\b20\d\d.*@[\w.-]+>\s*$|` +
		`^\s*On .*( wrote:\s*$|\b20\d\d.*\d:\d\d)`)
	headerLine = payload.LazyPattern(`^[\s*_]*\pL[\pL\pM .-]{0,24}[*_\s\x{a0}]*[:：]($|[^/])`)
	// linkedMention is a notification's link to a profile, as a mail program writes it in plain text.
	linkedMention = regexp.MustCompile(`@[\w-]+ ?(<|&lt;|\[)https?://[^\s/]+/(apps/)?[\w-]+(>|&gt;|\])`)
)

// mailParts is a comment cut where a mail's history may begin. It serves to weigh mentions: the text is stored whole.
type mailParts struct {
	own string
	// doubtful is what may be either history or the author's words. What is surely history is in neither.
	doubtful string
}

func splitMail(body string) mailParts {
	if !strings.Contains(body, "@") {
		return mailParts{own: body}
	}
	text := linkedMention.ReplaceAllString(body, "")
	lines := slices.Collect(strings.Lines(text))
	prose := unquoted(lines)
	start, allProse := historyStart(lines, prose), strings.Join(prose, "")
	footers := footerSign.FindAllStringIndex(allProse, -1)
	switch hidden := hiddenMarkup.FindStringIndex(allProse); {
	case hidden != nil:
		return mailParts{own: text[:min(start, hidden[0])]}
	case len(footers) == 0:
		return mailParts{own: text[:start], doubtful: text[start:]}
	case footers[0][0] < start: // there is history, and nothing shows where it begins
		return mailParts{doubtful: text}
	}
	return mailParts{own: text[:start], doubtful: text[footers[len(footers)-1][1]:]}
}

// unquoted returns the lines with quotes and fenced code made blank, each at its own length.
func unquoted(lines []string) []string {
	prose := slices.Clone(lines)
	var code codeFence
	for i, line := range lines {
		if code.covers(line) || isQuoted(line) {
			prose[i] = strings.Repeat(" ", len(line))
		}
	}
	return prose
}

func isQuoted(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), ">") }

// historyStart returns the offset of history that is not marked as a quote, or else that of the end.
func historyStart(lines, prose []string) (offset int) {
	for i, line := range prose {
		sign := notificationSign.FindStringIndex(line)
		switch {
		case sign != nil && !introducesQuote(lines[i+1:]): // some programs leave the author's words on the same line
			return offset + sign[0]
		case startsHeaders(prose[i:]):
			return offset
		case introducesQuote(lines[i+1:]):
		case divider.MatchString(line), intro.MatchString(line):
			return offset
		}
		offset += len(line)
	}
	return offset
}

func startsHeaders(lines []string) bool {
	isOther := func(line string) bool { return !headerLine().MatchString(line) }
	return len(lines) >= minHeaderLines && !slices.ContainsFunc(lines[:minHeaderLines], isOther)
}

func introducesQuote(following []string) bool {
	for _, line := range following[:min(len(following), maxIntroLines)] {
		if isQuoted(line) {
			return true
		}
		if text := strings.TrimSpace(line); text != "" && !strings.HasSuffix(text, ":") {
			return false
		}
	}
	return false
}
