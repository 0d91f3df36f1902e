// Package rank finds the passages that fit a question, and tells when none does.
package rank

import (
	"iter"
	"math"
	"path"
	"slices"
	"strings"

	"chatgateway/internal/knowledge/document"
	"chatgateway/internal/lib/terms"
)

// Index holds the words of some documents. It never changes, so it is safe for concurrent use.
type Index struct {
	language terms.Language
	pages    []page
	passages []passage
	postings map[string][]posting
	// words counts those of all passages.
	words int
	// answers says that each title is a question, and its text answers only that.
	answers bool
	// vectors is nil, or has a place for each passage.
	vectors []Vector
}

type page struct {
	*document.Document
	words int
}

type passage struct {
	page, place, words int32
}

// posting says how often a passage has a term: in its text, its headings and its page's title.
type posting struct {
	passage        int32
	text           uint16
	heading, title uint8
}

// NewIndex indexes documents.
func NewIndex(documents []*document.Document, language terms.Language) *Index {
	x := &Index{language: language, postings: map[string][]posting{}}
	read := newReader(language)
	for _, d := range documents {
		x.pages = append(x.pages, page{Document: d})
		for place := range d.Passages {
			x.add(read, place)
		}
	}
	for term, list := range x.postings {
		x.postings[term] = slices.Clone(list) // without the room that appending left
	}
	return x
}

// NewAnswers indexes documents that each answer the question in their title.
func NewAnswers(documents []*document.Document, language terms.Language) *Index {
	x := NewIndex(documents, language)
	x.answers = true
	return x
}

// add indexes a passage of the last page.
func (x *Index) add(read reader, place int) {
	last := len(x.pages) - 1
	d, id, words := &x.pages[last], int32(len(x.passages)), 0
	at := func(term string) *posting {
		list := x.postings[term]
		if len(list) == 0 || list[len(list)-1].passage != id {
			list = append(list, posting{passage: id})
			x.postings[term] = list
		}
		return &list[len(list)-1]
	}
	for term := range read.terms(d.Passages[place].Text) {
		if p := at(term); p.text < math.MaxUint16 {
			p.text++
		}
		words++
	}
	for term := range read.terms(strings.Join(d.Passages[place].Headings, " ")) {
		at(term).heading = 1
	}
	for term := range read.terms(d.Title + " " + strings.TrimSuffix(d.Path, path.Ext(d.Path))) {
		at(term).title = 1
	}
	x.passages = append(x.passages, passage{int32(last), int32(place), int32(words)})
	d.words += words
	x.words += words
}

// Passages counts them.
func (x *Index) Passages() int { return len(x.passages) }

// All yields every passage with its document, in the order that [Index.WithVectors] takes.
func (x *Index) All() iter.Seq2[*document.Document, document.Passage] {
	return func(yield func(*document.Document, document.Passage) bool) {
		for id := range x.passages {
			if !yield(x.passage(int32(id))) {
				return
			}
		}
	}
}

func (x *Index) passage(id int32) (*document.Document, document.Passage) {
	p := x.passages[id]
	d := x.pages[p.page].Document
	return d, d.Passages[p.place]
}

// reader remembers the terms of the words that it has met.
type reader struct {
	language terms.Language
	known    map[string]terms.Token
}

func newReader(language terms.Language) reader { return reader{language, map[string]terms.Token{}} }

func (r reader) token(run string) terms.Token {
	const longestKept = 40
	token, known := r.known[run]
	if !known {
		token = r.language.Token(run)
		if len(run) <= longestKept {
			r.known[run] = token
		}
	}
	return token
}

// terms yields those of Markdown, without its links' addresses.
func (r reader) terms(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for text != "" {
			shown, link, _ := strings.Cut(text, "](")
			_, text, _ = strings.Cut(link, ")")
			for run := range terms.Runs(shown) {
				token := r.token(run)
				for _, stem := range token.Stems {
					if !yield(stem) {
						return
					}
				}
				if token.Whole != "" && !yield(token.Whole) {
					return
				}
			}
		}
	}
}
