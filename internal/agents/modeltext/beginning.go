package modeltext

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// unsure finds where something begins that only its end can tell from a call, a marker or reasoning.
	unsure = anyOf(
		`[<◁✿【](?:[^\s\d=]|\z)|\[(?:\[|\\\[|[A-Z_]{4})|\]<`,
		`\[[^\]]*\]?\z|\]\z|\{[^}]*\z|\{\s*["']|`+"`|~~~",
		`(?i:\b(?:request|stay)\\?_?(?:person|silent)|\b(?:request|stay)\\?_\w*\z)`,
		`(?m:^[*# ]*`+either(quotedEach(callOpeners())...)+`)`,
	)
	// tokenAndWord may yet become a longer token.
	tokenAndWord = regexp.MustCompile(`(?:<\|\w+\|>\w*)+(?:<[|\w]*)?\z`)
	lastWord     = regexp.MustCompile(`[\w\\]+\z`)
)

// callOpeners are the plain words with which some families begin the line of a call.
func callOpeners() []string {
	return []string{
		"Action:", "Tool call", "Function call", "call:", "to=", "functions.", "functools", "print(", ">>>",
		"assistant", "commentary",
	}
}

func quotedEach(words []string) (patterns []string) {
	for _, word := range words {
		patterns = append(patterns, regexp.QuoteMeta(word))
	}
	return patterns
}

// Beginning returns as much of an unfinished text as is surely answer.
func Beginning(text string) string {
	answer := Read(strings.TrimSuffix(text, tokenAndWord.FindString(lastBytes(text, maxLookAhead)))).Answer
	if at := unsure.FindStringIndex(masked(answer)); at != nil {
		answer = answer[:at[0]]
	}
	if line := answer[strings.LastIndexByte(answer, '\n')+1:]; beginsAny(strings.TrimSpace(line), callOpeners()...) {
		answer = strings.TrimSuffix(answer, line)
	}
	word := lastWord.FindString(lastBytes(answer, len(RequestPerson)))
	if beginsAny(strings.ToLower(word), RequestPerson, StaySilent) {
		answer = strings.TrimSuffix(answer, word)
	}
	return strings.TrimSpace(answer)
}

func lastBytes(text string, n int) string { return text[max(0, len(text)-n):] }

func beginsAny(start string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(word, start) })
}

// ReasoningEnd reports whether a text has the end of reasoning, and whether it lacks the
// start. A chat template then holds the start, and the text cannot be judged before that end.
func ReasoningEnd(text string) (found, unopened bool) {
	for i, at := range reasoningMarker.all(text) {
		if closesAlone(text[at[0]:at[1]]) {
			return true, i == 0 && masked(text)[at[0]] != 0
		}
	}
	return false, false
}
