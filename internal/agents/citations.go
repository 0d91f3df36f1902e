package agents

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	// citation matches code too, which then stays.
	citation = regexp.MustCompile("(?s:```.*?```)|`[^`\n]*`" + `|[ \t]*(?:\[\[?\^?|【|\()` +
		`(?i:(?:sources?|passages?):? *)?S\d+(?:(?:[,;，、]| and) *S?\d+)*(?:\]\]?(?:\([^\s)]*\))?|】|\))`)
	passageNumber = regexp.MustCompile(`\d+`)
	// sourcesLabel is what stays of a last line that only lists citations.
	sourcesLabel = regexp.MustCompile(`(?i)\n\s*[*_]*(?:sources?|references?)[*_]*:[*_,.\s-]*\z`)
)

// WithoutCitations returns an answer as the party reads it, and the places of the passages that it cites, as [S1].
func (t Turn) WithoutCitations(text string) (plain string, cited []int) {
	given := len(t.Passages)
	if given == 0 {
		return text, nil
	}
	plain = citation.ReplaceAllStringFunc(text, func(mark string) string {
		ids, address, isLink := strings.Cut(mark, "](")
		leadsTo := func(p Passage) bool { return p.URL+")" == address }
		if isLink && !slices.ContainsFunc(t.Passages, leadsTo) {
			return mark
		}
		var places []int
		for _, digits := range passageNumber.FindAllString(ids, -1) {
			if n, _ := strconv.Atoi(digits); n >= 1 && n <= given {
				places = append(places, n-1)
			}
		}
		bare := strings.TrimSpace(mark)
		mayBeName := bare[0] == '(' && !strings.ContainsAny(bare, ":, ") // as in "storage (S3)"
		if bare[0] == '`' || mayBeName {
			return mark
		}
		cited = append(cited, places...)
		return ""
	})
	return strings.TrimSpace(sourcesLabel.ReplaceAllString(plain, "")), cited
}
