// Package quoted finds what a sender typed into the messages that they quote, by comparing those with the record.
//
// It compares words, so wrapping, punctuation and emphasis do not count. Its cost is in line with the texts' length.
package quoted

import (
	"math/bits"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"chatgateway/internal/lib/payload"
)

// maxOriginals is how many texts a [Record] holds.
const maxOriginals = 64

const (
	// candidates is how many originals a quote is aligned with.
	candidates = 3
	// maxCue is how many words of the quote may stand before an answer, and a cue is filled up to minCue.
	maxCue, minCue = 40, 4
	minBanner      = 8
	maxLinks       = 50
)

// Record is what was said in a conversation.
type Record struct {
	originals [][]word
	// inOriginals has a bit for each original with a word, or with a word after another.
	inOriginals map[[2]string]uint64
}

// NewRecord takes the first [maxOriginals] of texts, which come latest first.
func NewRecord(texts []string) Record {
	r := Record{inOriginals: map[[2]string]uint64{}}
	for n, text := range texts[:min(len(texts), maxOriginals)] {
		words := split(text)
		r.originals = append(r.originals, words)
		for i, w := range words {
			r.inOriginals[[2]string{w.key}] |= 1 << n
			r.inOriginals[withPrevious(words, i)] |= 1 << n
		}
	}
	return r
}

func withPrevious(words []word, i int) [2]string {
	if i == 0 {
		return [2]string{words[0].key}
	}
	return [2]string{words[i].key, words[i-1].key}
}

// Answers returns what quote has beyond its original, each answer below the words that it follows, marked with ">".
// It reports false if the original is not on record. A nested quote is one within another: it may bring back
// answers that came before, and those are left out.
func (r Record) Answers(quote string, nested bool) (answers string, known bool) {
	words := split(quote)
	if len(words) == 0 {
		return "", false
	}
	a, known := r.closest(words)
	// Deep in a history, much text beside a known message is rather older mail than an answer.
	if !known || nested && quotedPerMatch*a.matched() < len(words) {
		return "", false
	}
	a.matchRewrittenLinks(quote)
	var found []string
	cueFrom := 0
	for start, end := range a.runs {
		if a.partner[start] != unmatched {
			continue
		}
		// A filter puts the same warning above each of our mails.
		banner := start == 0 && end >= minBanner
		if !nested && !banner || !r.contains(words[max(0, start-1):end]) {
			found = append(found, passage{quote, words}.answer(cueFrom, start, end))
		}
		cueFrom = end
	}
	return strings.Join(found, "\n\n"), true
}

// closest aligns words with the originals that share the most with them, and returns the best.
func (r Record) closest(words []word) (best alignment, found bool) {
	votes := make([]int, len(r.originals))
	for i, w := range words {
		for _, originals := range [2]uint64{r.inOriginals[[2]string{w.key}], r.inOriginals[withPrevious(words, i)]} {
			for ; originals != 0; originals &= originals - 1 {
				votes[bits.TrailingZeros64(originals)]++
			}
		}
	}
	for range min(candidates, len(votes)) {
		n := slices.Index(votes, slices.Max(votes))
		votes[n] = -1
		if a := align(words, r.originals[n]); a.isCopy() && a.matched() > best.matched() {
			best, found = a, true
		}
	}
	return best, found
}

// contains reports whether one original has each of words after the one before it.
func (r Record) contains(words []word) bool {
	originals := r.inOriginals[[2]string{words[0].key}]
	for i := range words {
		originals &= r.inOriginals[withPrevious(words, i)]
	}
	return originals != 0
}

// matchRewrittenLinks counts as quoted what a mail program or a filter made of a link or a picture of the original.
func (a alignment) matchRewrittenLinks(quote string) {
	var links []string
	for _, w := range a.original {
		if strings.Contains(w.key, "://") && len(links) < maxLinks {
			links = append(links, w.key)
		}
	}
	for i, w := range a.quote {
		if i == 0 || a.partner[i] != unmatched || a.partner[i-1] == unmatched {
			continue
		}
		target, err := url.QueryUnescape(w.key)
		if err != nil {
			target = w.key
		}
		label := a.quote[i-1]
		wrapsOurs := slices.ContainsFunc(links, func(link string) bool { return strings.Contains(target, "="+link) })
		repeatsLabel := w.bracketed && strings.TrimSpace(quote[label.end:w.start]) == "" &&
			strings.Contains(target, label.key)
		if wrapsOurs || repeatsLabel || w.bracketed && strings.HasPrefix(w.key, "tel:") {
			a.partner[i] = a.partner[i-1]
		}
	}
}

// passage is a quote with its words.
type passage struct {
	text  string
	words []word
}

// answer renders the words from start to end, below a cue taken from the words since cueFrom.
func (p passage) answer(cueFrom, start, end int) string {
	answer := strings.TrimSpace(p.text[p.edge(start):p.edge(end)])
	if cueFrom == start {
		return answer
	}
	first := start - 1
	for first > cueFrom && start-first < maxCue && !p.beginsCue(first, start) {
		first--
	}
	return "> " + payload.OneLine(p.text[p.edge(first):p.edge(start)]) + "\n" + answer
}

// beginsCue reports whether word i begins a paragraph, or a sentence that is long enough to make sense.
func (p passage) beginsCue(i, answerAt int) bool {
	before := p.text[p.words[i-1].end:p.words[i].start]
	listed := p.words[i].startsLine && (strings.ContainsAny(before, "-*•") || unicode.IsDigit(rune(p.words[i].key[0])))
	afterNumber := p.words[i-1].startsLine && unicode.IsDigit(rune(p.words[i-1].key[0]))
	endsSentence := strings.ContainsAny(before, "。！？") ||
		strings.ContainsAny(before, ".!?:") && strings.ContainsAny(before, " \n")
	return strings.Count(before, "\n") > 1 || listed || endsSentence && !afterNumber && answerAt-i >= minCue
}

// edge is where word i begins, with the punctuation that belongs to it and not to the word before.
func (p passage) edge(i int) int {
	switch i {
	case 0:
		return 0
	case len(p.words):
		return len(p.text)
	}
	from, to := p.words[i-1].end, p.words[i].start
	if lineEnd := strings.LastIndexByte(p.text[from:to], '\n'); lineEnd >= 0 {
		return from + lineEnd
	}
	if space := strings.LastIndexByte(p.text[from:to], ' '); space >= 0 {
		return from + space
	}
	return to
}
