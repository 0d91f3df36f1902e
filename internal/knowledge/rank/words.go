package rank

import (
	"slices"
	"strings"
)

// BM25's usual constants, and how many mentions in a text one in a heading or a title is worth.
const (
	saturation    = 1.2
	lengthPenalty = 0.75
	nameWeight    = 2
)

// What words side by side add to a score, and a title or heading that the question says much of.
const (
	pairShare = 0.5
	nameShare = 0.5
)

// pageShare is how much a term of the question counts as held if only the rest of the page has it.
const pageShare = 0.3

// byWords returns the passages that share most with the terms, best first. Each is scored together with its page.
func (xs Indexes) byWords(question []term) []Hit {
	var words, passages, pages, asked float64
	for _, x := range xs {
		words, passages, pages = words+float64(x.words), passages+float64(len(x.passages)), pages+float64(len(x.pages))
	}
	for _, t := range question {
		if t.asked {
			asked += t.inPassage
		}
	}
	var best shortlist
	for _, x := range xs {
		s := x.score(question, max(1, words/passages), max(1, words/pages))
		for id, held := range s.held {
			if held > 0 {
				page := x.passages[id].page
				h := key{x, int32(id)}.hit(float64(s.passages[id] + s.pages[page]))
				h.held, h.shared = float64(held+pageShare*(s.heldByPage[page]-held))/asked, s.shared[id]
				best.add(h)
			}
		}
	}
	read := newReader(xs[0].language)
	for i := range best {
		best[i].reread(question, read)
	}
	best = slices.DeleteFunc(best, Hit.isOtherQuestion)
	slices.SortStableFunc(best, bestFirst)
	return best
}

// reread adds what only a passage's own words show: their order, and how much of its title or heading is asked for.
func (h *Hit) reread(question []term, read reader) {
	h.Score += pairShare * pairsIn(*h, question, read)
	weight, share := named(h.Document.Title, question, read)
	h.Score, h.named = h.Score+nameShare*weight*share, share
	if last := len(h.Passage.Headings) - 1; last >= 0 && h.key.opensSection() {
		weight, share = named(h.Passage.Headings[last], question, read)
		h.Score, h.named = h.Score+nameShare*weight*share, max(h.named, share)
	}
}

// scores are those of every passage and page of an index.
type scores struct {
	passages, held, pages, heldByPage []float32
	// shared adds up the evidence of the question's terms in each passage.
	shared []uint8
}

func (x *Index) score(question []term, meanPassage, meanPage float64) scores {
	n, pages := len(x.passages), len(x.pages)
	s := scores{make([]float32, n), make([]float32, n), make([]float32, pages), make([]float32, pages), make([]uint8, n)}
	for _, t := range question {
		var inPage mentions
		list := x.postings[t.text]
		for i, p := range list {
			at := x.passages[p.passage]
			here := mentions{float64(p.text), float64(p.heading), float64(p.title)}
			s.passages[p.passage] += float32(t.inPassage * here.worth(float64(at.words)/meanPassage))
			if t.asked {
				s.held[p.passage] += float32(t.inPassage)
				s.shared[p.passage] += t.evidence()
			}
			inPage = mentions{inPage.text + here.text, max(inPage.heading, here.heading), here.title}
			if i+1 == len(list) || x.passages[list[i+1].passage].page != at.page {
				s.pages[at.page] += float32(t.inPage * inPage.worth(float64(x.pages[at.page].words)/meanPage))
				if t.asked {
					s.heldByPage[at.page] += float32(t.inPassage)
				}
				inPage = mentions{}
			}
		}
	}
	return s
}

type mentions struct{ text, heading, title float64 }

// worth is between 0 and 1. length is that of the text, against the mean.
func (m mentions) worth(length float64) float64 {
	count := m.text/(1-lengthPenalty+lengthPenalty*length) + nameWeight*(m.heading+m.title)
	return count / (count + saturation)
}

// pairsIn weighs the neighbours of the question that are neighbours in the passage too.
func pairsIn(h Hit, question []term, read reader) (weight float64) {
	const reach = 2
	text := h.Document.Title + "\n" + strings.Join(h.Passage.Headings, "\n") + "\n" + h.Passage.Text
	places := map[string][]int{}
	for _, t := range question {
		places[t.text] = nil
	}
	place := 0
	for found := range read.terms(text) {
		if earlier, wanted := places[found]; wanted {
			places[found] = append(earlier, place)
		}
		place++
	}
	for i := 1; i < len(question); i++ {
		first, second := question[i-1], question[i]
		if slices.ContainsFunc(places[first.text], func(at int) bool {
			next, _ := slices.BinarySearch(places[second.text], at-reach)
			return next < len(places[second.text]) && places[second.text][next] <= at+reach
		}) {
			weight += (first.inPassage + second.inPassage) / 2
		}
	}
	return weight
}

// named returns the weight of what a question says of a title or a heading, and the share of that name that it is.
func named(name string, question []term, read reader) (weight, share float64) {
	var said, all float64
	for text := range read.terms(name) {
		all++
		if at := slices.IndexFunc(question, func(t term) bool { return t.text == text }); at >= 0 {
			weight, said = weight+question[at].inPassage, said+1
		}
	}
	return weight, said / max(all, 1)
}
