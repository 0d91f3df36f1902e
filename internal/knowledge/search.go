package knowledge

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"chatgateway/internal/knowledge/rank"
	"chatgateway/internal/lib/payload"
)

// maxQuestion is how many characters of a question are read.
const maxQuestion = 4000

// Passage is one that was found. Its Text is Markdown, and its Score compares only within one search.
type Passage struct {
	Path    string  `json:"path"`
	Title   string  `json:"title"`
	Heading string  `json:"heading"`
	URL     string  `json:"url"`
	Text    string  `json:"text"`
	Score   float64 `json:"score"`
	// Taught says that an operator wrote it. Its Path is then the answer's id, and its Title the question.
	Taught bool `json:"taught,omitempty"`
}

// Question is what is looked for.
type Question struct {
	Text string
	// Context is what Text follows up on, if it does.
	Context string
}

// Search returns up to limit passages that fit, best first, or none.
func (b *Base) Search(ctx context.Context, q Question, limit int) []Passage {
	s := b.shelf.Load()
	query := rank.Query{Text: payload.Clip(q.Text, maxQuestion), Context: payload.Clip(q.Context, maxQuestion)}
	if s.embedded && s.index.Passages() > 0 {
		if vector, ok := b.embedder.question(ctx, payload.Join("\n", query.Text, query.Context)); ok {
			query.Meaning = &rank.Meaning{Vector: vector, Stray: s.stray}
		}
	}
	found := []Passage{}
	for _, hit := range (rank.Indexes{b.taughtNow(ctx).index, s.index}).Search(query, limit) {
		d, p := hit.Document, hit.Passage
		found = append(found, Passage{
			Path: d.Path, Title: d.Title, Heading: strings.Join(p.Headings, " › "), URL: d.Link(p), Text: p.Text,
			Score: math.Round(hit.Score*1000) / 1000, Taught: isTaught(d),
		})
	}
	return found
}

// What an agent gets: a few pages' best passages, and more of the best page, where the answer most likely is.
const (
	briefPages    = 4
	briefPassages = 6
)

// Brief returns the passages for an agent from several bases, whose best take turns.
func (l Library) Brief(ctx context.Context, ids []string, q Question) (brief []Passage) {
	var rankings [][]Passage
	for _, id := range ids {
		if found := l[id].Search(ctx, q, rank.MaxHits); len(found) > 0 {
			rankings = append(rankings, found)
		}
	}
	slices.SortStableFunc(rankings, func(a, b []Passage) int { return cmp.Compare(b[0].Score, a[0].Score) })
	for place := range rank.MaxHits {
		for _, found := range rankings {
			if place >= len(found) || len(brief) == briefPassages {
				continue
			}
			if len(brief) < briefPages || found[place].Path == brief[0].Path {
				brief = append(brief, found[place])
			}
		}
	}
	return brief
}
