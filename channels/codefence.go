package channels

import (
	"math"
	"strings"
)

// codeFence is an open code block. The zero value is none.
type codeFence struct{ marker, info string }

func (f codeFence) reopening() string {
	if f.marker == "" {
		return ""
	}
	return f.marker + f.info + "\n"
}

func (f codeFence) close(part string) string {
	if f.marker == "" {
		return strings.TrimRight(part, " \r\n")
	}
	return strings.TrimSuffix(part, "\n") + "\n" + f.marker
}

// scan follows the fences of text, given the one that is open at its start.
func (s splitter) scan(text string, open codeFence, midLine bool) codeFence {
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if midLine || !isFence(line) {
			midLine = false
			continue
		}
		info := strings.TrimLeft(line, line[:1])
		marker := line[:len(line)-len(info)]
		switch {
		case open.marker != "":
			if info == "" && strings.HasPrefix(marker, open.marker) {
				open = codeFence{}
			}
		case strings.Contains(info, "`"): // inline code
		// What is repeated in every part must leave room for the text.
		case s.weight(line) <= s.limit/4:
			open = codeFence{marker, info}
		case s.weight(marker) <= s.limit/4:
			open = codeFence{marker: marker}
		}
	}
	return open
}

// closedBy returns what follows the block's closing fence, if text starts with that.
func (f codeFence) closedBy(text string) (rest string, closes bool) {
	const longestLine = 64
	text = strings.TrimPrefix(text, "\n")
	line, _, whole := strings.Cut(text[:min(len(text), longestLine)], "\n")
	if f.marker == "" || strings.TrimSpace(line) != f.marker || !whole && len(text) > longestLine {
		return "", false
	}
	return strings.TrimPrefix(text[len(line):], "\n"), true
}

func isFence(line string) bool {
	line = strings.TrimLeft(line, " \t")
	return strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~")
}

// keepsFences reports whether a cut neither makes a fence of the middle of a line nor breaks a marker.
func keepsFences(text string, cut int) bool {
	const nearby = 16
	if text[cut-1] == '\n' || cut == len(text) {
		return true
	}
	inMarker := text[cut] == text[cut-1] && (text[cut] == '`' || text[cut] == '~')
	return !inMarker && !isFence(text[cut:min(len(text), cut+nearby)])
}

// lastLine returns where the last line that is not blank starts.
func lastLine(text string) int {
	return strings.LastIndexByte(strings.TrimRight(text, " \r\n"), '\n') + 1
}

// Append adds each paragraph that is not empty to a Markdown text, after closing a code block that it leaves open.
func Append(text string, paragraphs ...string) string {
	for _, paragraph := range paragraphs {
		switch {
		case paragraph == "":
		case strings.TrimSpace(text) == "":
			text = paragraph
		default:
			unbounded := splitter{limit: math.MaxInt, weigh: func(rune) int { return 1 }}
			text = unbounded.scan(text, codeFence{}, false).close(text) + "\n\n" + paragraph
		}
	}
	return text
}
