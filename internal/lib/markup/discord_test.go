package markup

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func TestDiscordGetsOnlyTheMarkdownThatItHas(t *testing.T) {
	const (
		table = "Plan|Price\n-|-\n**Enterprise**|9\n無料|0"
		own   = "### Hi\n||secret|| __under__ <t:1:R>\n-# small\n\n* a\n```\n#### b\n```"
	)
	m := New()
	expectRendered(t, func(reply string) string { return m.Discord(reply, 2000) }, map[string]string{
		own:   own,
		table: "```\nPlan        Price\n----------  -----\nEnterprise  9\n無料        0\n```",

		"a|b\n-|-\n[c](https://x.example)|d":       "**a | b**\n[c](<https://x.example>) | d",
		"# A\n#### B **c**\n---":                   "# A\n\n**B c**\n\n———",
		"![A cat](https://x.example/a_(1).png)":    "[A cat](<https://x.example/a_(1).png>)",
		"![](https://x.example/a.png)":             "https://x.example/a.png",
		"#### A\n\\*b\\* `` c`d `` ||e|| <#1>":     "**A**\n\n\\*b\\* `` c`d `` ||e|| <#1>",
		"#### A\n````go\nx := `*`\n```\n````\n> b": "**A**\n\n```go\nx := `*`\n`\u200b`\u200b`\n```\n\n> b",
	})
	expectRendered(t, func(reply string) string { return m.Discord(reply, 45) },
		map[string]string{table: "**Plan | Price**\n**Enterprise** | 9\n無料 | 0"})
	expectRendered(t, func(reply string) string { return m.Discord(reply, 38) }, map[string]string{table: table})
}

func FuzzWhatFitsDiscordStillFitsOnceRendered(f *testing.F) {
	f.Add("a|b\n-|-\nc\nd|e|f\n\n#### ![g](h)")
	f.Add("|\n|-|\n\n> ***")
	m := New()
	f.Fuzz(func(t *testing.T, reply string) {
		most := utf8.RuneCountInString(reply) + 10
		got := m.Discord(reply, most)
		if utf8.RuneCountInString(got) > most || (strings.TrimSpace(got) == "") != (strings.TrimSpace(reply) == "") {
			t.Fatalf("Discord gets %q", got)
		}
	})
}
