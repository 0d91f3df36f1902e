package slack

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// emojiOrCode finds code, where a name stays as it is, and else an emoji's name with its skin tone.
var emojiOrCode = regexp.MustCompile("```(?s:.*?)```|`[^`\n]+`|:[\\w+'-]+:(?::skin-tone-[2-6]:)?")

// withEmoji puts characters in place of Slack's names for them, which mean nothing to a party elsewhere.
// A message's blocks have them, except for a workspace's own.
func withEmoji(text string, blocks gjson.Result) string {
	known := map[string]string{}
	collectEmoji(blocks, known)
	return emojiOrCode.ReplaceAllStringFunc(text, func(found string) string { return cmp.Or(known[found], found) })
}

func collectEmoji(elements gjson.Result, known map[string]string) {
	for _, e := range elements.Array() {
		if e.Get("type").Str != "emoji" {
			collectEmoji(e.Get("elements"), known)
			continue
		}
		name := ":" + e.Get("name").Str + ":"
		if tone := e.Get("skin_tone").Int(); tone > 1 {
			name += ":skin-tone-" + strconv.FormatInt(tone, 10) + ":"
		}
		known[name] = characters(e.Get("unicode").Str)
	}
}

// characters reads code points such as 1f44d-1f3fd, or returns "".
func characters(points string) string {
	var all []rune
	for digits := range strings.SplitSeq(points, "-") {
		point, err := strconv.ParseInt(digits, 16, 32)
		if err != nil {
			return ""
		}
		all = append(all, rune(point))
	}
	return string(all)
}
