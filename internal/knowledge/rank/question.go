package rank

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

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
	exact bool
}

// evidence is how many words the term is worth, in telling a match from chance.
func (t term) evidence() uint8 {
	if t.exact {
		return 2
	}
	return 1
}

// Indexes are searched as one. They share a language.
type Indexes []*Index

// chatter is what people say around a question, spaced on both sides.
const chatter = ` hi hello hey dear thanks thank regards sorry help question possible able anybody someone something` +
	` trying try tried figure out find explain really actually exactly currently still again happen happens mean means` +
	` work works working best right good go going make put give let new here now all more many long often id ill ok `

var address = regexp.MustCompile(`https?://\S+`)

// word is a term as a question has it.
type word struct {
	text string
	// exact marks an identifier such as max_attempts, which says more of a question than its rarity shows.
	exact bool
}

// termsOf returns a text's terms without repeats. An identifier that the documents have stays
// whole, and so does a name such as WhatsApp, which is not about apps.
func (xs Indexes) termsOf(text string) (distinct []word) {
	add := func(text string, exact bool) {
		if !slices.ContainsFunc(distinct, func(w word) bool { return w.text == text }) && len(distinct) < maxTerms {
			distinct = append(distinct, word{text, exact})
		}
	}
	for run := range terms.Runs(address.ReplaceAllString(text, " ")) {
		token, joined := xs[0].language.Token(run), strings.Contains(run, "_")
		first, _ := utf8.DecodeRuneInString(run)
		switch passages, _ := xs.holders(token.Whole); {
		case passages > 0, token.Whole != "" && unicode.IsUpper(first) && !joined:
			add(token.Whole, joined)
		case !strings.Contains(chatter, " "+strings.ToLower(run)+" "):
			for _, stem := range token.Stems {
				add(stem, false)
			}
		}
	}
	return distinct
}

// weigh returns the terms of a question, and after them those of its context.
func (xs Indexes) weigh(question, context string) (weighed []term) {
	const contextWeight, exactWeight = 0.6, 2
	var allPassages, allPages int
	for _, x := range xs {
		allPassages, allPages = allPassages+len(x.passages), allPages+len(x.pages)
	}
	add := func(w word, weight float64, asked bool) {
		if w.exact {
			weight *= exactWeight
		}
		passages, pages := xs.holders(w.text)
		t := term{w.text, weight * rarity(passages, allPassages), weight * rarity(pages, allPages), asked, w.exact}
		weighed = append(weighed, t)
	}
	asked := xs.termsOf(question)
	for _, w := range asked {
		add(w, 1, true)
	}
	for _, w := range xs.termsOf(context) {
		if !slices.ContainsFunc(asked, func(a word) bool { return a.text == w.text }) {
			add(w, contextWeight, false)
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
