package modeltext

import "strings"

// quotation finds where an answer shows markup instead of using it: in Markdown's
// code, and as a word of a sentence, as in "the <think> tag".
var quotation = anyOf(
	"(?s:````.*?````|```.*?```|~~~.*?~~~)",
	"``[^`\n][^\n]*?``|`[^`\n]+`",
	`:\n\n(?:(?: {4}|\t)[^\n]*\n?)+`,
	`\pL </\w+>(?: \p{Ll}|[.,])`,
	`\pL <\w+`+attributes+`>(?:(?: \pL{1,3} |…|\.\.\.)?</\w+>)?(?: \pL|[.,])`,
	`\pL (?:["“'‘«]|\*\*)<\w+>(?:["”'’»]|\*\*)(?: \pL{1,3} \S{1,2}</\w+>)?`,
	`\pL ?<\w+> ?(?:标签|標籤|タグ|태그)`, // "tag", where no spaces set a word apart
)

// masked returns text with its quotations blanked out, so that a place in one is that place in the other.
func masked(text string) string {
	return quotation.ReplaceAllStringFunc(text, func(quoted string) string {
		return strings.Repeat("\x00", len(quoted))
	})
}

// quotations walks forward through a text's quotations. Unlike [masked], it can
// pass over reasoning, whose backticks need not pair up.
type quotations struct {
	text       string
	start, end int
}

// cover reports whether a quotation that starts at from or later holds the byte at.
// Neither argument may fall from one call to the next.
func (q *quotations) cover(from, at int) bool {
	for q.start < from || q.end <= at {
		next := q.end
		if q.start < from {
			next = from
		}
		found := quotation.FindStringIndex(q.text[next:])
		if found == nil {
			q.start, q.end = len(q.text), len(q.text)+1
			break
		}
		q.start, q.end = next+found[0], next+found[1]
	}
	return q.start <= at
}
