package agents

import (
	"regexp"
	"strings"
)

var (
	// reasoningTag finds the tags that models put around their reasoning. Group 1 or 2 is set in a closing one.
	reasoningTag = regexp.MustCompile(`(?i:<(/)?(?:think|thinking|thought|reasoning)>)|\[(/)?THINK\]`)
	// foldedReasoning is how some flow builders rewrite those tags for a browser.
	foldedReasoning = regexp.MustCompile(`(?is)<details[^>]*>\s*<summary>\s*Thinking\.*\s*</summary>.*?</details>`)
)

// The channels of gpt-oss, which a server without a parser for them passes on.
const (
	analysisChannel = "<|channel|>analysis"
	finalChannel    = "<|channel|>final<|message|>"
)

// withoutReasoning removes a model's reasoning. whole is false if the text ends inside it.
func withoutReasoning(text string) (answer string, whole bool) {
	if at := strings.LastIndex(text, finalChannel); at >= 0 {
		text = strings.TrimSuffix(strings.TrimSpace(text[at+len(finalChannel):]), "<|return|>")
	} else if strings.Contains(text, analysisChannel) {
		return "", false
	}
	text = foldedReasoning.ReplaceAllString(text, "")

	var kept strings.Builder
	from, inside := 0, false
	for _, tag := range reasoningTag.FindAllStringSubmatchIndex(text, -1) {
		start, end, closes := tag[0], tag[1], tag[2] >= 0 || tag[4] >= 0
		switch {
		case strings.HasSuffix(text[:start], "`") && strings.HasPrefix(text[end:], "`"):
			continue // an answer that speaks of the tag
		case closes && !inside:
			kept.Reset() // the opening tag was in the prompt's template
		case !inside:
			kept.WriteString(text[from:start])
		}
		from, inside = end, !closes
	}
	if inside {
		return "", false
	}
	return kept.String() + text[from:], true
}
