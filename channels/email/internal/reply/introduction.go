package reply

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// An introduction is known by its shape: a date, an address in brackets, a colon, and few other words.
// The verbs stand in where a program leaves out the date or the address.
var (
	clock   = regexp.MustCompile(`\d[:.h]\d\d(\D|$)`)
	date    = regexp.MustCompile(`(^|\D)(\d\d?\D.*(19|20|25)\d\d(\D|$)|(19|20)\d\d\D.*\d|\d\d?[./-]\d\d?[./-]\d\d)`)
	address = regexp.MustCompile(`(<|\(|\[|&lt;) ?(mailto:)?[^\s<>()@]+@[^\s<>()]+(<[^<>]*>)? ?(>|\)|\]|&gt;)`)
	wrote   = regexp.MustCompile(`(?i)wrote|writes|schrieb|a écrit|escribió|va escriure|escreveu|` +
		`ha scritto|schreef|geschreven|skrev|kirjoitti|kirjutas|napisa|nap[sí]+al|pisze|írta|a scris|yazdı|` +
		`rašė|rakstīja|menulis|đã viết|έγραψε|написа|пишет|пише|כתב|كتب|نوشت|` +
		`लिखा|เขียน|写道|寫道|書きました|のメール|작성`)

	// opener begins an introduction, so what stands before it on the line is the sender's.
	opener = regexp.MustCompile(`\S ?(On|Am|Le|El|Il|Op|Den|Em|Dne|Dnia) `)
	// ownVoice is how a person introduces a quote, and hardly a program.
	ownVoice    = regexp.MustCompile(`(?i)\b(you|i|we|he|she|they)\b`)
	sentenceEnd = regexp.MustCompile(`[!?。！？]|(^| )\p{Lu}?\p{Ll}{2,}\. \p{Lu}`)
)

const (
	maxIntroductionLines = 4
	maxIntroductionWords = 16
	// Before the date stand a few words, such as "On Monday, May", or else a name.
	maxWordsBeforeDate, maxNameWords = 3, 6
	// wrappedWidth is the least that a line and the next word measure where a program wrapped them.
	wrappedWidth = 60
)

// introductionAt reads "On Monday, Ann <ann@example.org> wrote:" from lines[i] on.
func introductionAt(lines []line, i int) (boundary, bool) {
	text := ""
	for end := i; end < min(len(lines), i+maxIntroductionLines); end++ {
		l := lines[end]
		if l.blank() || l.depth != lines[i].depth || len(text)+len(l.text) > maxPattern {
			break
		}
		if end > i && (!wraps(lines[end-1], l) || !startsAbove(text, l.text)) {
			break
		}
		text = strings.TrimSpace(text + " " + l.text)
		next := nextText(lines, end+1)
		marked := next < len(lines) && (lines[next].depth > l.depth || otherMark().MatchString(lines[next].text))
		if introduces(text, marked) {
			return boundary{end: end + 1, subject: strings.Trim(text, "-:： ")}, true
		}
	}
	return boundary{}, false
}

// wraps reports whether a program, not a person, broke the line between a and b.
func wraps(a, b line) bool {
	atAddress := strings.HasSuffix(a.text, "<") || strings.HasSuffix(a.text, ">") || strings.HasSuffix(a.text, "mailto:")
	if atAddress || strings.IndexAny(b.text, "<>") == 0 {
		return true
	}
	word, _, _ := strings.Cut(b.text, " ")
	return len(a.raw)+len(word) >= wrappedWidth
}

// startsAbove reports whether head belongs to an introduction that goes on with tail. If tail
// could be one by itself, head must end soon after its date, as a sentence would not.
func startsAbove(head, tail string) bool {
	const maxWordsAfterDate = 6
	if strings.IndexAny(tail, "<>") == 0 || strings.HasSuffix(head, "<") || !introduces(tail, true) {
		return true
	}
	afterDate := head[strings.LastIndexAny(head, "0123456789")+1:]
	return !date.MatchString(tail) && date.MatchString(head) && clock.MatchString(head) &&
		!ownVoice.MatchString(head) && countWords(afterDate) <= maxWordsAfterDate
}

// introduces reports whether text is a program's introduction. It takes more if no marked quote follows.
func introduces(text string, marked bool) bool {
	dashed := strings.HasPrefix(text, "--") && strings.HasSuffix(text, "--")
	closed := dashed || line{text: text}.endsInColon()
	if !closed && (!marked || !strings.HasSuffix(text, ">")) {
		return false
	}
	if strings.Count(text, " ") > 2*maxIntroductionWords {
		return false
	}
	where := address.FindStringIndex(text)
	rest := address.ReplaceAllString(text, " ")
	named, dated, timed, verb := where != nil, date.MatchString(rest), clock.MatchString(rest), wrote.MatchString(rest)
	switch {
	case countWords(rest) > maxIntroductionWords || !startsCleanly(text, where):
		return false
	case ownVoice.MatchString(rest):
		return marked && dated && timed && verb
	case !named:
		return verb && (dated && timed || marked && (dated || timed))
	case dated:
		return timed || verb || marked
	default:
		return closed && (verb || marked && (timed || isName(text[:where[0]])))
	}
}

// startsCleanly reports whether nothing of the sender's stands before the date or the name.
func startsCleanly(text string, addressAt []int) bool {
	lead, limit := text, maxWordsBeforeDate
	if digit := strings.IndexFunc(text, unicode.IsDigit); digit >= 0 {
		lead = text[:digit]
	}
	if addressAt != nil && addressAt[0] <= len(lead) {
		lead, limit = text[:addressAt[0]], maxNameWords
	}
	if verb := wrote.FindStringIndex(lead); verb != nil {
		lead, limit = lead[:verb[0]], maxNameWords
	}
	lead = strings.TrimLeft(lead, "- ")
	return countWords(lead) <= limit && !opener.MatchString(lead) && !sentenceEnd.MatchString(lead)
}

// isName reports whether no word begins in lower case.
func isName(text string) bool {
	for word := range strings.FieldsSeq(text) {
		if initial, _ := utf8.DecodeRuneInString(word); unicode.IsLower(initial) {
			return false
		}
	}
	return true
}

// countWords leaves out numbers and punctuation.
func countWords(text string) (n int) {
	for word := range strings.FieldsSeq(text) {
		if strings.ContainsFunc(word, unicode.IsLetter) && !strings.ContainsFunc(word, unicode.IsDigit) {
			n++
		}
	}
	return n
}
