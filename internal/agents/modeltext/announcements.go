package modeltext

import (
	"regexp"
	"strings"
)

var (
	// misspeltTool is one of our tools in any case, with its underscore dropped or escaped as if for Markdown.
	misspeltTool = screenedAnyOf(`(?i)\b(?:request(?:\\?_)?person|stay(?:\\?_)?silent)\b`)

	sentence = regexp.MustCompile(`(?:[^.!?。！？\n]|[.!?]+[^\s.!?])+(?:[.!?]+[ \t]*|[。！？]+)?`)
	// firstPerson is how a model speaks of itself, in English, German, French, Spanish,
	// Portuguese, Italian, Dutch, Chinese and Japanese.
	firstPerson = regexp.MustCompile(`\bI\b|(?i:\b(?:let me|let's|ich|je|j'|voy a|vou|chiamo|userò|ik)\b)|我|呼び出します`)
	denial      = regexp.MustCompile(`(?i:n['’]t\b|\b(?:not|no need|nicht|pas|no voy|não|non|niet)\b)|不|无需`)
	offer       = regexp.MustCompile(`(?i)\b(?:I can|I could|if you)\b`)
)

// respelt gives our tools their own names. In code, only an escaped underscore is mended.
func respelt(text string) string {
	text = strings.NewReplacer(`request\_person`, RequestPerson, `stay\_silent`, StaySilent).Replace(text)
	if misspeltTool.first(text) == nil { // masking costs more
		return text
	}
	var out strings.Builder
	from := 0
	for _, name := range misspeltTool.all(masked(text)) {
		tool := StaySilent
		if strings.EqualFold(text[name[0]:name[0]+1], "r") {
			tool = RequestPerson
		}
		out.WriteString(text[from:name[0]] + tool)
		from = name[1]
	}
	return out.String() + text[from:]
}

// withoutAnnouncements takes out the sentences in which a model speaks of using one of our tools,
// and returns the calls that it promised in them.
func withoutAnnouncements(text string) (answer string, calls []Call) {
	if !strings.Contains(text, RequestPerson) && !strings.Contains(text, StaySilent) {
		return text, nil
	}
	var kept strings.Builder
	plain, from := masked(text), 0
	for _, at := range sentence.FindAllStringIndex(plain, -1) {
		written, words := text[at[0]:at[1]], plain[at[0]:at[1]]
		tool := ownToolName.FindString(written)
		if tool == "" || strings.Contains(written, "\n") || !firstPerson.MatchString(words) {
			continue
		}
		kept.WriteString(text[from:at[0]])
		from = at[1]
		if !denial.MatchString(words) && !offer.MatchString(words) {
			calls = append(calls, Call{Tool: tool})
		}
	}
	return strings.TrimSpace(kept.String() + text[from:]), calls
}
