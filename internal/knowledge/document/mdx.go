package document

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

var (
	moduleStatement = regexp.MustCompile(`\A\n*(?:import .*(?:['"{*]|from)|export (?:const|default|function|let|\{))`)
	// component matches a code span too, which then stays.
	component = regexp.MustCompile("`[^`\n]*`" + `|(?s:\{/\*.*?\*/\})|</?>` +
		`|</?[A-Z][\w.]*(?:\s(?:[^<>{}"]|"[^"]*"|\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\})*)?/?>`)
	componentTitle = regexp.MustCompile(`\s(title|label|name|path|query|body|header|type|default)="([^"]*)"`)
)

func fromMDX(data []byte) (page, error) {
	return markdownPage(lines(data), func(text string) string { return withoutBoxes(withoutJSX(text)) })
}

// withoutJSX leaves the Markdown between components, and their titles.
func withoutJSX(text string) string {
	var out, prose strings.Builder
	var code fence
	flush := func() {
		out.WriteString(component.ReplaceAllStringFunc(withoutStatements(prose.String()), wordsOfTag))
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

func withoutStatements(prose string) string {
	return strings.Join(slices.DeleteFunc(strings.Split(prose, "\n\n"), moduleStatement.MatchString), "\n\n")
}

func wordsOfTag(tag string) string {
	if tag[0] == '`' {
		return tag
	}
	var name, details string
	for _, field := range componentTitle.FindAllStringSubmatch(tag, -1) {
		if field[1] == "type" || field[1] == "default" {
			details += ", " + field[1] + " " + field[2]
		} else {
			name = cmp.Or(name, field[2])
		}
	}
	if name == "" || strings.HasPrefix(tag, "<Icon") {
		return ""
	}
	return "\n**" + name + "**" + details + "\n\n"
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
