package search

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"chatgateway/internal/lib/payload"
)

// A snippet has this many characters, of which few precede the match, so that a narrow list still shows it.
const (
	snippetLength = 160
	snippetLead   = 24
)

// Piece is a stretch of a snippet.
type Piece struct {
	Text string `json:"text"`
	// Hit says that the query matched it.
	Hit bool `json:"hit,omitempty"`
}

// word is a word of a text, or one character of an unspaced script, by its bytes.
type word struct {
	start, end int
	folded     string
	// worth is 2 for a word of the query, 1 for one that it begins, and else 0.
	worth int
}

// Snippet returns the words around the best match, in the first of the texts that has any.
func (q Query) Snippet(texts ...string) []Piece {
	var text string
	var runs []word
	for i := 0; i < len(texts) && len(runs) == 0; i++ {
		text = payload.OneLine(texts[i])
		runs = q.matches(text)
	}
	var best word
	for _, run := range runs {
		if run.worth > best.worth {
			best = run
		}
	}
	return cut(text, runs, startBefore(text, best.start))
}

// matches returns the runs of neighbouring words that the query matches. A run in the query's order is worth most.
func (q Query) matches(text string) (runs []word) {
	words := wordsIn(text)
	for i, w := range words {
		w.worth = q.worth(words, i)
		if w.worth == 0 {
			continue
		}
		last := len(runs) - 1
		if last < 0 || runs[last].end != words[i-1].end || w.start-runs[last].end > 1 {
			runs = append(runs, w)
			continue
		}
		if slices.Index(q.words, runs[last].folded) < slices.Index(q.words, w.folded) {
			w.worth++
		}
		runs[last] = word{runs[last].start, w.end, w.folded, runs[last].worth + w.worth}
	}
	return runs
}

func (q Query) worth(words []word, i int) int {
	w := words[i]
	if first, _ := utf8.DecodeRuneInString(w.folded); unspaced(first) {
		if q.hasCharacter(words, i) {
			return 2
		}
		return 0
	}
	if slices.Contains(q.words, w.folded) {
		return 2
	}
	if start := q.unfinished(); start != "" && strings.HasPrefix(w.folded, start) {
		return 1
	}
	return 0
}

// hasCharacter takes a character of an unspaced script only beside its neighbour in the query, if it has one there.
func (q Query) hasCharacter(words []word, i int) bool {
	character := words[i].folded
	isLonger := func(term string) bool { return term != character && strings.Contains(term, character) }
	if !slices.ContainsFunc(q.words, isLonger) {
		return slices.Contains(q.words, character)
	}
	return (i > 0 && slices.Contains(q.words, words[i-1].folded+character)) ||
		(i+1 < len(words) && slices.Contains(q.words, character+words[i+1].folded))
}

func wordsIn(text string) (words []word) {
	joins := false
	for at, r := range text {
		if !inWord(r) {
			joins = false
			continue
		}
		end, last := at+utf8.RuneLen(r), len(words)-1
		accent := unicode.IsMark(r) && !unspaced(r) && last >= 0 && words[last].end == at
		if accent || (joins && !unspaced(r)) {
			words[last].end = end
			continue
		}
		words, joins = append(words, word{start: at, end: end}), !unspaced(r)
	}
	folded := map[string]string{} // a long text has few different words
	for i, w := range words {
		written := text[w.start:w.end]
		if _, known := folded[written]; !known {
			folded[written] = clipWord(fold(written))
		}
		words[i].folded = folded[written]
	}
	return words
}

// startBefore returns where a snippet begins, at a word if it can, for a match at this byte.
func startBefore(text string, match int) int {
	start := match
	for range snippetLead {
		_, size := utf8.DecodeLastRuneInString(text[:start])
		start -= size
	}
	if space := strings.IndexByte(text[start:match], ' '); start > 0 && space >= 0 {
		return start + space + 1
	}
	return start
}

func cut(text string, runs []word, start int) []Piece {
	end := start
	for range snippetLength {
		_, size := utf8.DecodeRuneInString(text[end:])
		end += size
	}
	pieces := []Piece{}
	add := func(part string, hit bool) {
		if part != "" {
			pieces = append(pieces, Piece{part, hit})
		}
	}
	if start > 0 {
		add("…", false)
	}
	for _, run := range runs {
		if from, to := max(start, run.start), min(end, run.end); from < to {
			add(text[start:from], false)
			add(text[from:to], true)
			start = to
		}
	}
	add(text[start:end], false)
	if end < len(text) {
		add("…", false)
	}
	return pieces
}
