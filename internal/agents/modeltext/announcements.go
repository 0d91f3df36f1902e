package modeltext

import (
	"regexp"
	"strings"
)

var (
	sentence  = regexp.MustCompile(`(?:[^.!?。！？\n]|[.!?]+[^\s.!?])+(?:[.!?]+[ \t]*|[。！？]+)?`)
	clauseEnd = regexp.MustCompile(`[,;，；、]|(?i:\b(?:so|and|but|because|since|as)\b)`)

	// firstPerson is how a model speaks of itself, in English, German, French, Spanish,
	// Portuguese, Italian, Dutch, Chinese and Japanese.
	firstPerson = anyOf(`\bI\b|我|呼び出します`,
		`(?i:\b(?:let me|let's|we (?:need to|should|must)|ich|je|j'|voy a|vou|chiamo|ik)\b|\buserò)`,
		`\A\s*(?:Calling|Invoking) \S+(?: now)?[.…\s]*\z`)
	// using is how it speaks of using a tool, in the same languages. "I should stay_silent" has the tool as its verb.
	using = anyOf(`调用|使用|呼び出`,
		`(?i:\b(?:call|us(?:e|ing|ar|o)|invo[kcq]|trigger|run|execut|tool|(?:auf)?ruf|verwend|(?:be)?nutz))`,
		`(?i:\b(?:appel|utili[sz]|llam|cham|chiam|(?:aan)?roep|gebruik))`,
		`(?i:(?:\b(?:will|should|must|to|me|not|now|just)|['’](?:ll|t)) \W?(?:request|stay)\\?_)`)
	advice    = regexp.MustCompile(`(?i)\bI(?: would|['’]d)? (?:suggest|recommend)\b|\bI(?: would|[’']d) use\b`)
	denial    = regexp.MustCompile(`(?i:n['’]t\b|\b(?:not|cannot|no need|nicht|pas|no voy|não|non|niet)\b)|不|无需`)
	offer     = regexp.MustCompile(`(?i)\bI (?:can|could)\b`)
	condition = regexp.MustCompile(`(?i)\bif you\b`)
)

// withoutAnnouncements takes out the sentences in which a model speaks of using one of our tools,
// and returns the calls that it promised in them.
func withoutAnnouncements(text string) (answer string, calls []Call) {
	if anySpelling.first(text) == nil {
		return text, nil
	}
	var kept strings.Builder
	plain, from := masked(text), 0
	for _, at := range sentence.FindAllStringIndex(plain, -1) {
		written, words := text[at[0]:at[1]], plain[at[0]:at[1]]
		mentions := mentionsIn(written)
		if mentions == nil || !announces(written, words) {
			continue
		}
		kept.WriteString(text[from:at[0]])
		from = at[1]
		last := mentions[len(mentions)-1]
		// In "I can't refund it, so I will call…", the denial is of something else.
		clause := clauseAround(words, last.start)
		if !denial.MatchString(clause) && !offer.MatchString(clause) && !condition.MatchString(words) {
			calls = append(calls, Call{Tool: last.tool})
		}
	}
	return strings.TrimSpace(kept.String() + text[from:]), calls
}

// announces takes a sentence that names a tool, as it was written and with its quotations masked.
func announces(written, words string) bool {
	return !strings.Contains(written, "\n") &&
		firstPerson.MatchString(words) && using.MatchString(written) && !advice.MatchString(words)
}

func clauseAround(words string, at int) string {
	start := 0
	for _, end := range clauseEnd.FindAllStringIndex(words, -1) {
		if end[0] > at {
			return words[start:end[0]]
		}
		start = end[1]
	}
	return words[start:]
}
