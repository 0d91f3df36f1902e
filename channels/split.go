package channels

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Split cuts text into parts that each weigh at most limit, and drops nothing
// but blank space at a cut. It cuts at a paragraph, a line or a word where it
// can. A Markdown code block that spans a cut is closed there and opened again
// in the next part. A nil weigh counts code points; a limit of 0 never cuts.
func Split(text string, limit int, weigh func(rune) int) []string {
	s := splitter{limit: limit, weigh: weigh}
	if weigh == nil {
		s.weigh = func(rune) int { return 1 }
	}
	if limit <= 0 || s.fit(text, limit) == len(text) {
		return []string{text}
	}
	var parts []string
	var open fence
	for midLine := false; text != ""; {
		head := open.reopening()
		room := limit - s.weight(head)
		end := s.fit(text, room)
		if end == len(text) {
			return appendPart(parts, head+text)
		}
		cut, after := s.cut(text, end, room, open, midLine)
		parts = appendPart(parts, head+after.close(text[:cut]))
		open, midLine, text = after, text[cut-1] != '\n', text[cut:]
	}
	return parts
}

func appendPart(parts []string, part string) []string {
	if strings.TrimSpace(part) == "" {
		return parts
	}
	return append(parts, part)
}

type splitter struct {
	limit int
	weigh func(rune) int
}

func (s splitter) weight(text string) (total int) {
	for _, r := range text {
		total += s.weigh(r)
	}
	return total
}

// fit returns the length of the longest prefix within room, and at least one rune.
func (s splitter) fit(text string, room int) int {
	for i, r := range text {
		if room -= s.weigh(r); room < 0 && i > 0 {
			return i
		}
	}
	return len(text)
}

// cut chooses where the part ends, and returns the code block open there.
func (s splitter) cut(text string, end, room int, open fence, midLine bool) (int, fence) {
	for {
		cut := breakPoint(text, end)
		after := s.scan(text[:cut], open, midLine)
		spare := room - s.weight(after.close(""))
		shorter := s.fit(text[:cut], spare)
		if shorter == cut {
			return cut, after
		}
		end = shorter
	}
}

// breakPoint returns the best cut in the second half of text[:end].
func breakPoint(text string, end int) int {
	for _, gap := range []string{"\n\n", "\n", ". ", " "} {
		if i := strings.LastIndex(text[:end], gap); i >= end/2 {
			return i + len(gap)
		}
	}
	// Keep an accent or a joined emoji with what it belongs to.
	for cut := end; cut > end/2; {
		next, _ := utf8.DecodeRuneInString(text[cut:])
		last, size := utf8.DecodeLastRuneInString(text[:cut])
		if !unicode.IsMark(next) && next != zeroWidthJoiner && last != zeroWidthJoiner {
			return cut
		}
		cut -= size
	}
	return end
}

const zeroWidthJoiner = '\u200d'

// fence is an open code block. The zero value is none.
type fence struct{ marker, info string }

func (f fence) reopening() string {
	if f.marker == "" {
		return ""
	}
	return f.marker + f.info + "\n"
}

func (f fence) close(part string) string {
	if f.marker == "" {
		return strings.TrimRight(part, " \r\n")
	}
	return strings.TrimSuffix(part, "\n") + "\n" + f.marker
}

// scan follows the fences of text, given the one that is open at its start.
func (s splitter) scan(text string, open fence, midLine bool) fence {
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if midLine || !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
			midLine = false
			continue
		}
		info := strings.TrimLeft(line, line[:1])
		marker := line[:len(line)-len(info)]
		switch {
		case open.marker != "":
			if info == "" && strings.HasPrefix(marker, open.marker) {
				open = fence{}
			}
		case strings.Contains(info, "`"): // inline code
		// What is repeated in every part must leave room for the text.
		case s.weight(line) <= s.limit/4:
			open = fence{marker, info}
		case s.weight(marker) <= s.limit/4:
			open = fence{marker: marker}
		}
	}
	return open
}
