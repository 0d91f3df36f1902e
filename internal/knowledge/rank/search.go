package rank

import (
	"math"
	"regexp"
	"slices"
	"strings"
)

// Query is what is looked for.
type Query struct {
	Text string
	// Context is what Text follows up on. It helps to rank.
	Context string
	// Meaning is set if the passages have vectors.
	Meaning *Meaning
}

// Search returns the passages that fit, best first, or none.
func (xs Indexes) Search(q Query, limit int) []Hit {
	hits := xs.fittingWords(q)
	if q.Meaning != nil {
		hits = fuse(hits, xs.byMeaning(q.Meaning.Vector), q.Meaning.Stray)
	}
	return spread(hits)[:min(len(hits), limit)]
}

// fittingWords tries the whole text, and then the questions in it, since a long message fits no one passage.
func (xs Indexes) fittingWords(q Query) []Hit {
	if len(xs.termsOf(q.Text)) == 0 {
		return xs.fitting(q.Context, "")
	}
	hits := xs.fitting(q.Text, q.Context)
	for _, question := range questionsIn(q.Text) {
		if hits == nil && len(xs.termsOf(question)) > 1 {
			hits = xs.fitting(question, q.Text)
		}
	}
	return hits
}

// fitting returns nil unless one of the first passages holds enough of the question.
// A rank alone says only which is best.
func (xs Indexes) fitting(question, context string) []Hit {
	const first = 5
	hits, enough := xs.byWords(xs.weigh(question, context)), xs.enough()
	// A taught answer that fits says nothing for the documents.
	fitting := map[*Index]bool{}
	for _, h := range hits[:min(len(hits), first)] {
		if h.fits(enough) {
			fitting[h.key.index] = true
		}
	}
	if len(fitting) == 0 {
		return nil
	}
	return slices.DeleteFunc(hits, func(h Hit) bool { return !fitting[h.key.index] || h.held < enough/2 })
}

// enough is the share of a question that a passage must hold. It grows with the number of passages:
// among few, a fair question has words that none knows, and among many, some passage has any two words.
func (xs Indexes) enough() float64 {
	const least, most = 0.4, 0.65
	passages := 1
	for _, x := range xs {
		passages += len(x.passages)
	}
	return min(max(0.2+0.04*math.Log(float64(passages)), least), most)
}

var sentence = regexp.MustCompile(`(?:[^.!?\n。！？؟]|[.!?]\S)+[.!?。！？؟]*`)

// questionsIn returns the sentences that ask, and after them the first, which is often a subject.
func questionsIn(text string) (questions []string) {
	const most = 4
	sentences := sentence.FindAllString(text, -1)
	if len(sentences) < 2 {
		return nil
	}
	for _, s := range sentences {
		if strings.ContainsAny(s, "?？؟") && len(questions) < most {
			questions = append(questions, s)
		}
	}
	return append(questions, sentences[0])
}
