package modeltext

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
)

// maxArguments bounds how many are read.
const maxArguments = 16

var (
	ownToolName  = regexp.MustCompile(ownTool)
	argumentName = regexp.MustCompile(`(?i)\b(?:reason|summary|message)["'*]{0,2}\s*[:=]`)

	// decoratedName is ours with the namespace or the token that a server's parser left on it.
	decoratedName = regexp.MustCompile(`\A\s*(?:\w+[.:])?(` + ownTool + `)\s*(?:<\|.*)?\z`)

	emptyFrame = regexp.MustCompile(`\A<\w+>[\s\[\]{}]*</\w+>\z`)

	// encodedArguments are JSON inside a JSON string, as OpenAI's API has them.
	encodedArguments = regexp.MustCompile(`"arguments":\s*("(?:[^"\\]|\\.)*")`)

	// argument is a name with a value between tags, between quotes, or bare.
	argument = regexp.MustCompile(`(?s)\b(?P<name>reason|summary|message)` + either(
		either(
			`</arg_key[^<>]*>\s*<arg_value[^<>]*>`,             // GLM
			`:\s*(?:<\|"\|>|<escape>)`,                         // Gemma
			`"?(?: \w+="\w*")*(?:>|<\|sep\|>)(?:<!\[CDATA\[)?`, // XML and its likenesses
		)+`(?P<tagged>.*?)(?:(?P<tagEnd>(?:\]\]>|\]<\]minimax\[>\[)?<(?:/|[|｜]|escape>|parameter))|\z)`,
		`["']?\s*[:=]\s*`+either(
			`(?P<quoted>"(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'?)(?P<quoteEnd>\s*(?:[,})\]/>]|\w+=))?`,
			`(?P<bare>\pL[^\n}<]*)`,
		),
	))
)

// callsIn reads the calls of a stretch of text that holds nothing else.
func callsIn(written string) (calls []Call) {
	if strings.Contains(written, RequestPerson) {
		calls = append(calls, NewCall(RequestPerson, written))
	}
	// Inside an argument, the name is only a word.
	if strings.Contains(argument.ReplaceAllString(written, ""), StaySilent) {
		calls = append(calls, Call{Tool: StaySilent})
	}
	if calls == nil && !emptyFrame.MatchString(written) {
		return []Call{{}}
	}
	return calls
}

// NewCall reads a call's arguments in any syntax, also if they are damaged.
// It takes no message that may have been cut short.
func NewCall(tool, arguments string) Call {
	if encoded := encodedArguments.FindStringSubmatch(arguments); encoded != nil {
		arguments = gjson.Parse(encoded[1]).Str
	}
	call := Call{Tool: decoratedName.ReplaceAllString(tool, "$1")}
	for _, found := range argument.FindAllStringSubmatch(arguments, maxArguments) {
		group := func(name string) string { return found[argument.SubexpIndex(name)] }
		value := strings.TrimSpace(group("tagged") + unquoted(group("quoted")) + group("bare"))
		closed := group("tagEnd") != "" || group("quoteEnd") != ""
		switch name := group("name"); {
		case name == "reason":
			call.Reason = cmp.Or(call.Reason, value)
		case name == "summary":
			call.Summary = cmp.Or(call.Summary, value)
		case closed:
			call.Message = cmp.Or(call.Message, value)
		}
	}
	return call
}

// unquoted reads a string of JSON or Python, whose closing quote may be missing.
func unquoted(quoted string) string {
	if quoted == "" {
		return ""
	}
	inner := strings.TrimSuffix(quoted[1:], quoted[:1])
	asJSON := strings.NewReplacer(`\\`, `\\`, `\'`, `'`, `\"`, `\"`, `"`, `\"`, "\n", `\n`, "\t", `\t`, "\r", "")
	return gjson.Parse(`"` + asJSON.Replace(inner) + `"`).Str
}
