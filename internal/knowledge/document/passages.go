package document

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// A passage ends at a block's end once it has fullBytes, and inside a block before it passes mostBytes.
const (
	fullBytes = 900
	mostBytes = 1600
)

// passagesOf cuts Markdown at the marks of its headings, and long sections further.
func passagesOf(text string, headings []heading, title string) (passages []Passage) {
	var trail []heading
	for i, section := range strings.Split("\n"+text, "\n"+headingMark) {
		number, body, _ := strings.Cut(section, "\n")
		if n, err := strconv.Atoi(strings.TrimSpace(number)); err == nil && i > 0 && n >= 0 && n < len(headings) {
			trail = slices.DeleteFunc(trail, func(above heading) bool { return above.level >= headings[n].level })
			trail = append(trail, headings[n])
		}
		var p Passage
		for _, h := range trail {
			if h.text != title {
				p.Headings, p.Anchor = append(p.Headings, h.text), h.anchor
			}
		}
		for _, p.Text = range piecesOf(body) {
			passages = append(passages, p)
		}
	}
	return passages
}

// piecesOf joins a section's blocks into texts of about one size.
func piecesOf(section string) (pieces []string) {
	for _, block := range blocksOf(section) {
		for _, part := range partsOf(block) {
			last := len(pieces) - 1
			if last >= 0 && joins(pieces[last], part) {
				pieces[last] += "\n\n" + part
			} else {
				pieces = append(pieces, strings.Clone(part)) // or it would hold on to the whole page
			}
		}
	}
	return pieces
}

// joins keeps a short opening, and a sentence that ends in a colon, with what follows.
func joins(before, next string) bool {
	const opening = 300
	fits := len(before)+len(next) <= mostBytes
	return len(before) < opening || fits && (len(before) < fullBytes || strings.HasSuffix(before, ":"))
}

// blocksOf cuts at blank lines outside code.
func blocksOf(section string) (blocks []string) {
	var code fence
	start, at := 0, 0
	for line := range strings.Lines(section + "\n\n") {
		if !code.covers(line) && line == "\n" || at >= len(section) {
			if block := strings.TrimRight(section[min(start, len(section)):min(at, len(section))], " \n"); block != "" {
				blocks = append(blocks, block)
			}
			start = at + len(line)
		}
		at += len(line)
	}
	return blocks
}

var tableHead = regexp.MustCompile(`\A\|.*\n\|[-:| ]+\n`)

// partsOf cuts a long block. Each part of a table has its head, and each part of code its fences.
func partsOf(block string) (parts []string) {
	if len(block) <= mostBytes {
		return []string{block}
	}
	var code fence
	head, foot := tableHead.FindString(block), ""
	if first, _, _ := strings.Cut(block, "\n"); code.covers(first) {
		head, foot = first+"\n", "\n"+string(code)
	}
	if len(head) > mostBytes/2 {
		head, foot = "", ""
	}
	rest := strings.TrimSuffix(block[len(head):], foot)
	for rest != "" {
		end := cutBefore(rest, mostBytes-len(head))
		parts = append(parts, head+strings.TrimRight(rest[:end], " \n")+foot)
		rest = rest[end:]
	}
	return parts
}

// cutBefore returns the best place to cut within room: after a line, a sentence, a word, or else a character.
func cutBefore(text string, room int) int {
	if len(text) <= room {
		return len(text)
	}
	for _, end := range []string{"\n", ". ", "。", " "} {
		if at := strings.LastIndex(text[:room], end); at > room/8 {
			return at + len(end)
		}
	}
	for !utf8.RuneStart(text[room]) {
		room--
	}
	return room
}
