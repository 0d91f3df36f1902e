package modeltext

import (
	"regexp"
	"strings"
)

// maxBeside is how much on each side of a name is read to tell what it is.
const maxBeside = 40

var (
	// anySpelling is one of our tools in any case, with its underscore dropped or escaped as if for Markdown.
	anySpelling = screenedAnyOf(`(?i)\b(?:request(?:\\?_)?person|stay(?:\\?_)?silent)\b`)

	// An answer may have such a name of its own: in an address, as a member, as a setting, or with other arguments.
	otherBefore  = regexp.MustCompile(`\w[./@-]\z`)
	otherAfter   = regexp.MustCompile(`\A(?:[./@-]\w|=|\(\w+[,.)])`)
	ownNamespace = regexp.MustCompile(`\b(?:functions|default_api|tools?)\.\z`)
	ownArguments = regexp.MustCompile(`\A(?:\(\s*(?:\)|reason\b|message\b)|["'],\s*["'](?:arguments|parameters))`)
)

// mention is a place where a text names one of our tools, in any spelling.
type mention struct {
	span
	tool string
}

func mentionsIn(text string) (found []mention) {
	for _, at := range anySpelling.all(text) {
		before, after := text[max(0, at[0]-maxBeside):at[0]], beside(text, at[1])
		if otherAfter.MatchString(after) || otherBefore.MatchString(before) && !ownNamespace.MatchString(before) {
			continue
		}
		tool := StaySilent
		if strings.EqualFold(text[at[0]:at[0]+1], "r") {
			tool = RequestPerson
		}
		found = append(found, mention{span{at[0], at[1]}, tool})
	}
	return found
}

func beside(text string, from int) string { return text[from:min(len(text), from+maxBeside)] }

// respelt gives our tools their own names. In code, that takes our arguments or an escaped underscore.
func respelt(text string) string {
	text = strings.NewReplacer(`request\_person`, RequestPerson, `stay\_silent`, StaySilent).Replace(text)
	mentions := mentionsIn(text)
	if mentions == nil { // masking costs more
		return text
	}
	var out strings.Builder
	plain, from := masked(text), 0
	for _, m := range mentions {
		if inCode := plain[m.start] == 0; !inCode || ownArguments.MatchString(beside(text, m.end)) {
			out.WriteString(text[from:m.start] + m.tool)
			from = m.end
		}
	}
	return out.String() + text[from:]
}

// withoutCallsInAnySpelling is [withoutCalls], and leaves a text that has no call as it was spelt.
func withoutCallsInAnySpelling(text string) (answer string, calls []Call) {
	mended := respelt(text)
	answer, calls = withoutCalls(mended)
	if calls == nil && mended != text {
		return withoutCalls(text)
	}
	return answer, calls
}
