package document

import (
	"regexp"
	"strings"
)

var (
	moduleStatement = regexp.MustCompile(`(?ms)^(?:import|export) .*?(?:\n\n|\z)`)
	// component matches a code span too, which then stays.
	component = regexp.MustCompile("`[^`\n]*`" + `|(?s:\{/\*.*?\*/\})|</?>` +
		`|</?[A-Z][\w.]*(?:\s(?:[^<>{}"]|"[^"]*"|\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\})*)?/?>`)
	componentTitle = regexp.MustCompile(`\s(?:title|label)="([^"]*)"`)
)

func fromMDX(data []byte) (page, error) {
	return markdownPage(lines(data), func(text string) string { return withoutBoxes(withoutJSX(text)) })
}

// withoutJSX leaves the Markdown between components, and their titles.
func withoutJSX(text string) string {
	var out, prose strings.Builder
	var code fence
	flush := func() {
		out.WriteString(component.ReplaceAllStringFunc(moduleStatement.ReplaceAllString(prose.String(), ""), wordsOfTag))
		prose.Reset()
	}
	for line := range strings.Lines(withoutNesting(text)) {
		if code.covers(line) {
			flush()
			out.WriteString(line)
		} else {
			prose.WriteString(line)
		}
	}
	flush()
	return out.String()
}

func wordsOfTag(tag string) string {
	if tag[0] == '`' {
		return tag
	}
	if title := componentTitle.FindStringSubmatch(tag); title != nil {
		return "\n**" + title[1] + "**\n\n"
	}
	return ""
}

// withoutNesting takes off the indentation of what stands in a component, since MDX has no indented code.
func withoutNesting(text string) string {
	var out strings.Builder
	var code fence
	indent, afterTag := 0, false
	for line := range strings.Lines(text) {
		bare := strings.TrimLeft(line, " \t")
		depth := len(line) - len(bare)
		if bare != "\n" {
			if afterTag {
				indent = depth
			}
			afterTag = !code.covers(line) && strings.HasSuffix(strings.TrimSpace(line), ">")
		}
		out.WriteString(line[min(depth, indent):])
	}
	return out.String()
}
