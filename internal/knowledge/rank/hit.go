package rank

import (
	"cmp"
	"slices"

	"chatgateway/internal/knowledge/document"
)

// Hit is a passage that was found. Scores compare only within one search.
type Hit struct {
	Document *document.Document
	Passage  document.Passage
	Score    float64
	// held is the share of the question, by weight, that the passage has.
	held float64
	// shared counts those terms, and named is the share of its title or heading that the question has.
	shared uint8
	named  float64
	key    key
}

// key names a passage among [Indexes].
type key struct {
	index   *Index
	passage int32
}

func (k key) hit(score float64) Hit {
	d, p := k.index.passage(k.passage)
	return Hit{Document: d, Passage: p, Score: score, key: k}
}

// opensSection reports a passage that is not the rest of the one before it.
func (k key) opensSection() bool {
	at := k.index.passages[k.passage]
	all := k.index.pages[at.page].Passages
	return at.place == 0 || !slices.Equal(all[at.place-1].Headings, all[at.place].Headings)
}

// fits takes one word of several, met in passing, for chance. It asks less of a passage whose whole name is asked for.
func (h Hit) fits(enough float64) bool {
	const nearlyAll, most, lenience = 0.9, 0.5, 0.8
	if h.named > nearlyAll && h.shared > 1 {
		enough *= lenience
	}
	return h.held >= enough && (h.shared > 1 || h.named > most || h.held > nearlyAll)
}

// isOtherQuestion reports an answer whose own question only resembles the one asked, as "Do you sell wine?" does
// "Do you sell bread?". Either must have most of the other.
func (h Hit) isOtherQuestion() bool {
	const most = 0.75
	return h.key.index.answers && h.held < most && h.named < most
}

func bestFirst(a, b Hit) int { return cmp.Compare(b.Score, a.Score) }

const (
	// MaxHits bounds what one search finds.
	MaxHits = 50
	// mostOfPage keeps one long page from taking every place.
	mostOfPage = 5
)

// shortlist holds the best hits so far, best first.
type shortlist []Hit

func (s *shortlist) add(h Hit) {
	list := *s
	if len(list) == MaxHits && h.Score <= list[MaxHits-1].Score {
		return
	}
	at, _ := slices.BinarySearchFunc(list, h, func(a, b Hit) int { return cmp.Or(bestFirst(a, b), -1) })
	ofPage := 0
	list = slices.DeleteFunc(slices.Insert(list, at, h), func(other Hit) bool {
		if other.Document == h.Document {
			ofPage++
			return ofPage > mostOfPage
		}
		return false
	})
	*s = list[:min(len(list), MaxHits)]
}

// spread halves the score of each further passage of a page, so that the first few show several pages.
func spread(hits []Hit) []Hit {
	share := map[*document.Document]float64{}
	for i, h := range hits {
		share[h.Document] = cmp.Or(share[h.Document]/2, 1)
		hits[i].Score *= share[h.Document]
	}
	slices.SortStableFunc(hits, bestFirst)
	return hits
}
