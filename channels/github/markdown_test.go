package github

import (
	"bytes"
	"html"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	renderer "github.com/yuin/goldmark/renderer/html"
	"pgregory.net/rapid"

	"chatgateway/channels"
)

func TestMentions(t *testing.T) {
	for markdown, want := range map[string]string{
		"@Bot, (@a-b) and **@c_corp**.":         "bot a-b c_corp",
		"one\n@bot":                             "bot",
		"- _@bot_":                              "bot",
		"`x`@bot":                               "bot",
		"@org/team":                             "org/team",
		"`@bot` ``a ` @bot``":                   "",
		"```\n@bot\n```\n\n    @bot":            "",
		"> @bot\ncontinued @bot":                "",
		"<!-- ask @bot -->\ntext <!-- @bot -->": "",
		"me@bot.com me@bot https://x.com/@bot":  "",
	} {
		equal(t, markdown, strings.Join(mentionsIn(markdown), " "), want)
	}
}

func TestMentionsInLongText(t *testing.T) {
	const tail = "\n\n@a `@no`\n> @no\n\n````\n```\n@no\n````\n    @no\n<!-- @no\n-->https://x.com/@no\n```x``` @b"
	began := time.Now()
	for _, slowToParse := range []string{"- ", ">", "*a_", "[a]("} {
		equal(t, slowToParse, strings.Join(mentionsIn(strings.Repeat(slowToParse, 30_000)+tail), " "), "a b")
	}
	if took := time.Since(began); took > 5*time.Second {
		t.Errorf("it took %v", took)
	}
}

func TestDefuse(t *testing.T) {
	// A caret stands for the zero-width space.
	for _, want := range []string{
		"cc @^org/team and @^user.",
		`_@^a_ \@^b é@^c x@@^d <b>@^e</b> @^&#117;ser`,
		"&#64;^a &#x40;^b &commat;^c &#0064;^d &#640; &#x40a;",
		"<div>\n`@^a` &#64^b &#32@^c\n</div>",
		"`@Override` and `` @a ``, but ` @^b",
		"```java\n@Override\n```\n@^a\n\n    @indented",
		"me@example.com,you@example.com, 3 @ 5",
		"https://x.com@^a me@example.com@^b",
		"https://medium.com/@a <https://x.com/@b> [@^c](https://npmjs.com/@d/e) xhttps://x/@^f",
		"[a][1]\n\n[1]: https://x.com/@a",
		"a[^1]\n\n[^1]: @^b",
		"| a | b |\n|-|-|\n| `x | @^a` |",
	} {
		unfootnoted := strings.NewReplacer("[^", "[^", "^", "")
		marked := strings.NewReplacer("[^", "[^", "^", zeroWidthSpace)
		equal(t, "defused", defuse(unfootnoted.Replace(want)), marked.Replace(want))
	}
}

func TestOpenFencesAreClosed(t *testing.T) {
	for markdown, added := range map[string]string{
		"plain":              "",
		"```\nclosed\n```":   "",
		"```go\nopen":        "\n```",
		"````\n```\nopen":    "\n````",
		"~~~\n```\nopen":     "\n~~~",
		"- ```\n  in a list": "",
	} {
		equal(t, markdown, closeFence(markdown), markdown+added)
	}
}

func TestAnyAgentTextRendersWithoutPingsOrAVisibleMarker(t *testing.T) {
	a := &adapter{marker: marker{secrets: []channels.Secret{"s"}}}
	markdown := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(renderer.WithUnsafe()))
	inert, ping := regexp.MustCompile(`(?s)<code.*?</code>|<a .*?</a>|<[^>]*>`), regexp.MustCompile(`(^|\W)@user`)
	pieces := rapid.SampledFrom([]string{
		"@user", "&#64;user", "@", "user", " ", "    ", "\n", "\n\n", "`", "```", "~~~", "> ", "- ", "*", "_", `\`, "[", "](", ")", "<b>", "|", "https://x.com/",
	})
	rapid.Check(t, func(t *rapid.T) {
		body := a.compose(channels.Part{Key: "k0", Text: strings.Join(rapid.SliceOfN(pieces, 1, 25).Draw(t, "text"), "")})
		var page bytes.Buffer
		if err := markdown.Convert([]byte(body), &page); err != nil {
			t.Fatal(err)
		}
		shown := html.UnescapeString(inert.ReplaceAllString(page.String(), " "))
		if _, ours := a.marker.keyOf(body); !ours || ping.MatchString(shown) || !strings.Contains(page.String(), markerStart[1:]) {
			t.Fatalf("%q renders as %q", body, page.String())
		}
	})
}
