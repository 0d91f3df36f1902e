package modeltext

import (
	"regexp"
	"slices"
	"strings"
)

// reasoningStyle is how a family of models marks its reasoning.
type reasoningStyle struct {
	open, close *regexp.Regexp
	// paired says that close is also ordinary text, and counts only after open.
	// Any other counts alone, since a chat template may hold the opening.
	paired bool
}

func tokens(open, close string) reasoningStyle {
	return reasoningStyle{open: anyOf(open), close: anyOf(close)}
}

func phrases(open, close string) reasoningStyle {
	return reasoningStyle{open: anyOf(open), close: anyOf(close), paired: true}
}

// promptedTag is one that prompts teach a model to reason in.
func promptedTag(name string) reasoningStyle {
	return phrases(`(?i:<`+name+attributes+`>)`, `(?i:</`+name+`\s?>)`)
}

const (
	// attributes may follow the name in an opening tag.
	attributes = `(?:\s+[\w:-]+\s*=[^<>\n]*[^<>\n/])?\s?`

	// thinkTag may have a namespace or a suffix, as in seed:think and think:opensource.
	thinkTag = `(?i:(?:\w{1,12}:)?(?:think|thinking|thought|reasoning|scratchpad|longcat_think)(?::\w{1,20})?)`

	// In the harmony format, a header says whom the next message is for.
	harmonyStart = `(?:<\|(?:end|eom)\|>\s*)?(?:<\|start\|>assistant ?)?`
	harmonyFinal = harmonyStart + `(?:<\|channel\|>final[^<\n]{0,20}(?:<\|constrain\|>\w*)?|to=user)<\|message\|>`
)

var reasoningStyles = []reasoningStyle{
	tokens(`<`+thinkTag+attributes+`>`, `</`+thinkTag+`\s?>`), // DeepSeek, Qwen, GLM, MiniMax, Seed and most others
	tokens(`\[THINK\]`, `\[/THINK\]`),                         // Mistral
	tokens(`◁think▷`, `◁/think▷`),                             // Kimi
	tokens(`<\|open\|>think<\|sep\|>`, `<\|close\|>think<\|sep\|>`),
	tokens(`<\|channel>|\Athought\n`, `<channel\|>`), // Gemma, also once its tokens are stripped
	tokens(`<unused94>`, `<unused95>`),
	tokens(`<\|START_THINKING\|>`, `<\|END_THINKING\|>`), // Cohere
	tokens(`<\|begin_of_thought\|>`, `<\|end_of_thought\|>`),
	tokens(`<\|inner_prefix\|>`, `<\|inner_suffix\|>`),                   // Apertus
	tokens(`<\|think\|>`, `<\|content\|>`),                               // Solar
	tokens(`<\|content_thinking\|>`, `<\|content_text\|>`),               // Inkling
	tokens(`\AHere are my reasoning steps:`, `\[BEGIN FINAL RESPONSE\]`), // Apriel
	tokens( // gpt-oss, also once its tokens are stripped, and Muse
		harmonyStart+`(?:<\|channel\|>(?:analysis|commentary<\|message\|>)|to=self<\|message\|>)|\Aanalysis[A-Z]`,
		harmonyFinal+`|assistantfinal`),
	phrases(`\AHere(?: is|'s) my thought process:`, `Here(?: is|'s) my response:`), // Granite
	phrases(`\AThought:`, `\nFinal Answer:`),                                       // ReAct agents
	promptedTag("analysis"),
	promptedTag("reflection"),
	promptedTag("inner_monologue"),
	phrases( // how flow builders fold reasoning for a browser
		`(?i:<details[^<>]{0,300}>\s*<summary>\s*Thinking[.…]*\s*</summary>|<details type="reasoning")`,
		`(?i:</details>)`),
}

var reasoningMarker = screenedAnyOf(reasoningPatterns()...)

func reasoningPatterns() (patterns []string) {
	for _, style := range reasoningStyles {
		patterns = append(patterns, style.open.String(), style.close.String())
	}
	return patterns
}

// answerWrapper is what Hunyuan, ERNIE, Granite and Reflection put around the answer that follows reasoning.
var answerWrapper = regexp.MustCompile(
	`(?s)\A\s*<(?:answer|response|output)>(.*?)(?:</(?:answer|response|output)>(.*))?\z`)

// withoutReasoning removes a model's reasoning. If the text ends inside it, that part stays.
func withoutReasoning(text string) (rest string, unfinished bool) {
	var kept strings.Builder
	var inside *reasoningStyle
	quoted := quotations{text: text}
	from := 0
	for _, found := range reasoningMarker.all(text) {
		start, end := found[0], found[1]
		marker := text[start:end]
		switch {
		case inside != nil:
			named := strings.HasSuffix(text[:start], "`") && strings.HasPrefix(text[end:], "`")
			if !named && (inside.close.MatchString(marker) || closesAlone(marker) && !inside.paired) {
				inside, from = nil, end
			}
		case quoted.cover(from, start):
		case closesAlone(marker):
			kept.Reset()
			from = end
		default:
			inside = openedBy(marker)
			if inside != nil {
				kept.WriteString(text[from:start])
				from = start
			}
		}
	}
	kept.WriteString(text[from:])
	if inside != nil || from == 0 {
		return kept.String(), inside != nil
	}
	return answerWrapper.ReplaceAllString(kept.String(), "$1$2"), false
}

func closesAlone(marker string) bool {
	return slices.ContainsFunc(reasoningStyles, func(style reasoningStyle) bool {
		return !style.paired && style.close.MatchString(marker)
	})
}

func openedBy(marker string) *reasoningStyle {
	for _, style := range reasoningStyles {
		if style.open.MatchString(marker) {
			return &style
		}
	}
	return nil
}
