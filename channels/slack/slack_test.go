package slack

import (
	"strings"
	"testing"

	"chatgateway/channels"
	"chatgateway/internal/httpcall"
	"chatgateway/internal/standin/slacktest"
)

func TestMarkdownBecomesMrkdwn(t *testing.T) {
	for markdown, want := range map[string]string{
		"# Title\n\n**bold**, *slanted*, ~~gone~~":     "*Title*\n\n*bold*, _slanted_, ~gone~",
		"- one\n  - inner\n- two\n\n3. three\n4. four": "• one\n    • inner\n• two\n\n3. three\n4. four",
		"```go\nif a < b && **c** {}\n```":             "```\nif a &lt; b &amp;&amp; **c** {}\n```",
		"`<b> &amp;` and &amp; \\*":                    "`&lt;b&gt; &amp;amp;` and &amp; *",
		"> quoted\n> on":                               "> quoted\n> on",
		"[docs](https://example.com/?a=1&b=2)":         "<https://example.com/?a=1&amp;b=2|docs>",
		"<https://example.com> ![](https://a.b/c.png)": "<https://example.com> <https://a.b/c.png>",
		"[x](@U1) [y](<!here>) &lt;!here&gt;":          "x (@U1) y (!here) &lt;!here&gt;",
		"<!channel>\nhello":                            "&lt;!channel&gt;\nhello",
		"[unused]: https://example.com":                "[unused]: https://example.com",
	} {
		if got := toMrkdwn(markdown); got != want {
			t.Errorf("%q\n got %q\nwant %q", markdown, got, want)
		}
	}
}

func TestMrkdwnBecomesPlainText(t *testing.T) {
	for text, want := range map[string]string{
		"<@UBOT> ask <@U1> in <#C1|help> <!here>":               "ask @U1 in #help @here",
		"<https://a.b|docs> <https://a.b> <mailto:a@b.c|a@b.c>": "[docs](https://a.b) https://a.b a@b.c",
		"&lt;@UBOT&gt; &amp;lt;":                                "<@UBOT> &lt;",
		"<@UBOT>":                                               "<@UBOT>",
	} {
		if got := fromMrkdwn(text, "UBOT"); got != want {
			t.Errorf("%q\n got %q\nwant %q", text, got, want)
		}
	}
}

func TestCheckNamesWhatIsWrong(t *testing.T) {
	s := slacktest.New(t)
	check := func(token channels.Secret) ([]string, error) {
		a, err := New(Settings{Secrets: []channels.Secret{"s"}, Token: token, APIURL: s.URL}, channels.Env{HTTP: httpcall.NewClient()})
		if err != nil {
			t.Fatal(err)
		}
		return a.(channels.Checker).Check(t.Context())
	}
	if findings, err := check(slacktest.Token); err != nil || len(findings) != 2 || !strings.Contains(findings[1], "files:read") {
		t.Errorf("got %q, %v", findings, err)
	}
	if _, err := check("wrong"); err == nil || !strings.Contains(err.Error(), "invalid_auth; set token") {
		t.Errorf("got %v", err)
	}
}
