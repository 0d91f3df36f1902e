package reply

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"chatgateway/internal/lib/payload"
)

// maxPattern is the longest line that can be an introduction, a rule or a program's signature.
const maxPattern = 400

// Introductions and header blocks are looked for only so far into a text, which bounds the cost of their patterns.
const maxSearchedLines, maxSearchedBytes = 2000, 64 << 10

// maxLines bounds a text that is taken apart, since each line costs some hundred bytes however short it is.
const maxLines = 20_000

var (
	plainRule = regexp.MustCompile(`^[-_=*~#+—─]{3,}$`)
	// otherMark is a quote mark only right below an introduction: elsewhere it is a table or a prompt.
	otherMark = payload.LazyPattern(`^(\||\pL{1,12}>)( |$)`)
	// comparison is "more than", as in ">100 euros", unless it stands in a quote or below an introduction.
	comparison = regexp.MustCompile(`^>(=|\p{Sc}?\d)`)
	// brokenAddress is an address or a link that was wrapped before its ">", which then looks like a quote mark.
	brokenAddress = regexp.MustCompile(`<[^<>\s]+(@|://)[^<>\s]+$`)
)

type line struct {
	// raw is the line as it came, and text is without quote marks and outer space.
	raw, text string
	// depth counts the quote marks.
	depth int
	// searched is unset on a line that is too far down to begin an earlier mail.
	searched bool
}

func (l line) blank() bool  { return l.text == "" }
func (l line) isRule() bool { return len(l.text) <= maxPattern && plainRule.MatchString(l.text) }

func (l line) endsInColon() bool {
	return strings.HasSuffix(l.text, ":") || strings.HasSuffix(l.text, "：")
}

// readLines returns the first maxLines of a text.
func readLines(body string) []line {
	lines := make([]line, 0, min(maxLines, strings.Count(body, "\n")+1))
	offset := 0
	var above line // the last with text
	for raw := range strings.SplitSeq(body, "\n") {
		if len(lines) == maxLines {
			break
		}
		l := line{raw: raw, text: raw, searched: len(lines) < maxSearchedLines && offset < maxSearchedBytes}
		offset += len(raw)
		if strings.HasPrefix(raw, ">") && (above.depth > 0 || above.endsInColon() || !comparison.MatchString(raw)) {
			l.text = strings.TrimLeft(raw, "> ")
			l.depth = strings.Count(raw[:len(raw)-len(l.text)], ">")
		}
		if n := len(lines); n > 0 && l.depth == lines[n-1].depth+1 && endsInsideAddress(lines[n-1].text) {
			l.depth, l.text = l.depth-1, "> "+l.text
		}
		l.text = strings.TrimSpace(strings.Map(visible, l.text))
		lines = append(lines, l)
		if !l.blank() {
			above = l
		}
	}
	return lines
}

func endsInsideAddress(text string) bool {
	return len(text) <= maxPattern && strings.Contains(text, "<") && brokenAddress.MatchString(text)
}

// visible drops the marks of direction that surround dates and names, and makes every space a plain one.
func visible(r rune) rune {
	switch {
	case r < unicode.MaxASCII:
		return r
	case unicode.Is(unicode.Bidi_Control, r), r == '\ufeff', r == '\u200b':
		return -1
	case unicode.IsSpace(r):
		return ' '
	}
	return r
}

// readOtherMarks takes "| " or "Ann> " for quote marks where lines begin with one of them.
func readOtherMarks(lines []line) {
	if len(lines) == 0 || lines[0].depth > 0 {
		return
	}
	mark := strings.TrimSpace(otherMark().FindString(lines[0].text))
	for i := 0; mark != "" && i < len(lines) && strings.HasPrefix(lines[i].text, mark); i++ {
		lines[i].depth, lines[i].text = 1, strings.TrimSpace(lines[i].text[len(mark):])
	}
}

// nextText returns the index of the first line with text from i on, or len(lines).
func nextText(lines []line, i int) int {
	for i < len(lines) && lines[i].blank() {
		i++
	}
	return i
}

func trimEnd(lines []line, filler func(line) bool) []line {
	for len(lines) > 0 && filler(lines[len(lines)-1]) {
		lines = lines[:len(lines)-1]
	}
	return lines
}

func hasText(lines []line) bool {
	return slices.ContainsFunc(lines, func(l line) bool { return !l.blank() })
}

func rawText(lines []line) string {
	var text strings.Builder
	for _, l := range lines {
		text.WriteString(l.raw + "\n")
	}
	return text.String()
}
