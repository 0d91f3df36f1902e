package document

import (
	"regexp"
	"strings"
)

// Sphinx's Markdown writes its boxes as fenced code, and its references as code spans.
var (
	mystDirective = regexp.MustCompile("^\\s*(`{3,})\\{([\\w-]+)\\} *(.*)")
	mystBox       = regexp.MustCompile(`^(?:note|admonition|attention|caution|danger|hint|important|seealso|tip|warning|` +
		`tab|tab-set|tab-item|dropdown|versionadded|versionchanged|deprecated|toctree|contents)$`)
	mystReference = regexp.MustCompile("\\{(?:ref|doc|term)\\}`([^`<]+?)\\s*(?:<[^`>]+>)?`|\\{[a-z:]+\\}(`[^`]+`)")
	mystLabel     = regexp.MustCompile(`^\(.+\)=\s*$`)
)

// withoutMyST leaves the title and content of boxes, and nothing of a table of contents.
func withoutMyST(text string) string {
	if !strings.Contains(text, "`{") && !strings.Contains(text, "}`") {
		return text
	}
	var out strings.Builder
	var code fence
	var open []string // the fences of the boxes that the line is in
	contents := false
	for line := range strings.Lines(text) {
		directive, bare := mystDirective.FindStringSubmatch(line), strings.TrimSpace(line)
		switch {
		case code == "" && directive != nil && mystBox.MatchString(directive[2]):
			open, contents = append(open, directive[1]), directive[2] == "toctree" || directive[2] == "contents"
			line = "\n" + directive[3] + "\n\n"
		case code == "" && len(open) > 0 && bare == open[len(open)-1]:
			open, contents, line = open[:len(open)-1], false, "\n"
		case code.covers(line):
		case contents, mystLabel.MatchString(line), len(open) > 0 && restOption.MatchString(bare):
			line = ""
		default:
			line = mystReference.ReplaceAllString(line, "$1$2")
		}
		out.WriteString(line)
	}
	return out.String()
}
