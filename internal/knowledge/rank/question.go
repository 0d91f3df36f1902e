package rank

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"

	"chatgateway/internal/lib/terms"
)

// maxTerms bounds the terms of one search. The first are kept.
const maxTerms = 64

// term is one of a question's, weighed by how rare it is among passages and among pages.
type term struct {
	text              string
	inPassage, inPage float64
	// asked is false for a term of the context, which ranks but need not be found.
	asked bool
}

// Indexes are searched as one. They share a language.
type Indexes []*Index

// chatter is what people say around a question, spaced on both sides.
const chatter = ` hi hello hey dear thanks thank regards sorry help question possible able anybody someone something` +
	` trying try tried figure out find explain really actually exactly currently still again happen happens mean means` +
	` work works working best right good go going make put give let new here now all more many long often id ill ok `

var address = regexp.MustCompile(`https?://\S+`)

// termsOf returns a text's terms without repeats. An identifier that the documents have stays whole.
func (xs Indexes) termsOf(text string) []string {
	var meant []string
	for run := range terms.Runs(address.ReplaceAllString(text, " ")) {
		token := xs[0].language.Token(run)
		switch passages, _ := xs.holders(token.Whole); {
		case passages > 0:
			meant = append(meant, token.Whole)
		case !strings.Contains(chatter, " "+strings.ToLower(run)+" "):
			meant = append(meant, token.Stems...)
		}
	}
	var distinct []string
	for _, text := range meant {
		if !slices.Contains(distinct, text) && len(distinct) < maxTerms {
			distinct = append(distinct, text)
		}
	}
	return distinct
}

// weigh returns the terms of a question, and after them those of its context.
func (xs Indexes) weigh(question, context string) (weighed []term) {
	const contextWeight = 0.6
	var allPassages, allPages int
	for _, x := range xs {
		allPassages, allPages = allPassages+len(x.passages), allPages+len(x.pages)
	}
	add := func(text string, weight float64) {
		passages, pages := xs.holders(text)
		t := term{text, weight * rarity(passages, allPassages), weight * rarity(pages, allPages), weight == 1}
		weighed = append(weighed, t)
	}
	asked := xs.termsOf(question)
	for _, text := range asked {
		add(text, 1)
	}
	for _, text := range xs.termsOf(context) {
		if !slices.Contains(asked, text) {
			add(text, contextWeight)
		}
	}
	return weighed
}

// rarity is BM25's. A term that nothing holds counts as the rarest do.
func rarity(holders, all int) float64 {
	n := float64(cmp.Or(holders, 1))
	return math.Log(1 + (max(float64(all), n)-n+0.5)/(n+0.5))
}

func (xs Indexes) holders(term string) (passages, pages int) {
	for _, x := range xs {
		last := int32(-1)
		for _, p := range x.postings[term] {
			if page := x.passages[p.passage].page; page != last {
				pages, last = pages+1, page
			}
		}
		passages += len(x.postings[term])
	}
	return passages, pages
}
