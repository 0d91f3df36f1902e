package faq

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"chatgateway/internal/agents/intent"
	"chatgateway/internal/lib/terms"
)

// BM25's usual constants, and how many mentions in an answer one in its heading is worth.
const (
	saturation    = 1.2
	lengthPenalty = 0.75
	headingWeight = 5
)

// A rank says only which section is best. Whether that one fits is told by
// shares of weight, which mean the same in a file of any size.
const (
	// answerCredit is what a term counts for when only the answer has it.
	answerCredit = 0.6
	// enoughOfQuestion is the share of a question that a section must hold.
	enoughOfQuestion = 0.5
	// A wordy question needs only someOfQuestion, if it holds mostOfHeading.
	someOfQuestion = 0.25
	mostOfHeading  = 0.75
)

var sentenceEnd = regexp.MustCompile(`[.!?]\s|[\n。！？]`)

type index struct {
	documents []document
	sections  int
	// holders counts the sections that hold each term.
	holders    map[string]int
	byHeading  map[string]*section
	meanLength float64
}

// document is a section under one of its headings.
type document struct {
	section *section
	heading []string
	counts  map[string]float64
	length  float64
}

func newIndex(sections []section) *index {
	x := &index{holders: map[string]int{}, byHeading: map[string]*section{}}
	for i := range sections {
		s := &sections[i]
		prose, counts, held := termsOf(s.prose), map[string]float64{}, map[string]bool{}
		for _, term := range prose {
			counts[term]++
			held[term] = true
		}
		for _, heading := range s.headings {
			d := document{section: s, heading: distinct(termsOf(heading)), counts: counts, length: float64(len(prose))}
			for _, term := range d.heading {
				held[term] = true
			}
			x.documents = append(x.documents, d)
			if key := strings.Join(terms.Words(heading), " "); key != "" && x.byHeading[key] == nil {
				x.byHeading[key] = s
			}
		}
		for term := range held {
			x.holders[term]++
		}
		x.meanLength += float64(len(prose)) / float64(len(sections))
	}
	x.sections = len(sections)
	return x
}

func distinct(terms []string) []string {
	slices.Sort(terms)
	return slices.Compact(terms)
}

// exact returns the section with just these words as a heading, or nil.
func (x *index) exact(said []string) *section { return x.byHeading[strings.Join(said, " ")] }

// find returns the section that best fits a text or, failing that, one of its questions. It is nil if none fits well.
func (x *index) find(text string) *section {
	if s := x.best(text); s != nil {
		return s
	}
	from := 0
	for _, end := range sentenceEnd.FindAllStringIndex(text+"\n", -1) {
		sentence := text[from:min(end[1], len(text))]
		from += len(sentence)
		if intent.IsQuestion(sentence) {
			if s := x.best(sentence); s != nil {
				return s
			}
		}
	}
	return nil
}

func (x *index) best(text string) (found *section) {
	question := distinct(termsOf(text))
	top := 0.0
	for _, d := range x.documents {
		if score := x.score(d, question); score > top && x.fits(d, question) {
			found, top = d.section, score
		}
	}
	return found
}

// weight is a term's inverse document frequency. One that the file lacks counts as its rarest do.
func (x *index) weight(term string) float64 {
	holders := float64(max(x.holders[term], 1))
	return math.Log(1 + (float64(x.sections)-holders+0.5)/(holders+0.5))
}

func (x *index) score(d document, question []string) (score float64) {
	for _, term := range question {
		count := d.counts[term] / (1 - lengthPenalty + lengthPenalty*d.length/max(x.meanLength, 1))
		if slices.Contains(d.heading, term) {
			count += headingWeight
		}
		if count > 0 {
			score += x.weight(term) * count / (count + saturation)
		}
	}
	return score
}

func (x *index) fits(d document, question []string) bool {
	var asked, inHeading, inAnswer, heading float64
	shared := 0
	for _, term := range question {
		weight := x.weight(term)
		asked += weight
		if slices.Contains(d.heading, term) {
			inHeading += weight
			shared++
		} else if d.counts[term] > 0 {
			inAnswer += weight
		}
	}
	for _, term := range d.heading {
		heading += x.weight(term)
	}
	held := (inHeading + answerCredit*inAnswer) / asked
	wholeHeading := shared > 0 && inHeading >= mostOfHeading*heading
	return held > enoughOfQuestion || wholeHeading && (held >= enoughOfQuestion || shared > 1 && held >= someOfQuestion)
}
