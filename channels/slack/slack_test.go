package slack

import (
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"chatgateway/channels"
	"chatgateway/internal/httpcall"
	"chatgateway/internal/standin/slacktest"
)

func TestMarkdownBecomesMrkdwn(t *testing.T) {
	for markdown, want := range map[string]string{
		"# Title\n\n**bold**, *slanted*, ~~gone~~":       "*Title*\n\n*bold*, _slanted_, ~gone~",
		"- one\n  - inner\n- two\n\n3. three\n4. four":   "• one\n    • inner\n• two\n\n3. three\n4. four",
		"```go\nif a < b && **c** {}\n```":               "```\nif a &lt; b &amp;&amp; **c** {}\n```",
		"`<b> &amp;` and &amp; \\*":                      "`&lt;b&gt; &amp;amp;` and &amp; *",
		"> quoted\n> on":                                 "> quoted\n> on",
		"[docs](https://example.com/?a=1&b=2)":           "<https://example.com/?a=1&amp;b=2|docs>",
		"<https://example.com> ![](https://a.b/c.png)":   "<https://example.com> <https://a.b/c.png>",
		"[x](@U1) [y](<!here>) &lt;!here&gt;":            "x (@U1) y (!here) &lt;!here&gt;",
		"<!channel>\nhello":                              "&lt;!channel&gt;\nhello",
		"## **Bold** title":                              "*Bold title*",
		"https://a.b/?x=1&copy=2&region=eu &copy; &#65;": "https://a.b/?x=1&amp;copy=2&amp;region=eu © A",
		"[a](https://a.b/x\\_y?a=1&amp;b=2)":             "<https://a.b/x_y?a=1&amp;b=2|a>",
		"[unused]: https://example.com":                  "[unused]: https://example.com",
	} {
		if got := toMrkdwn(markdown); got != want {
			t.Errorf("%q\n got %q\nwant %q", markdown, got, want)
		}
	}
}

func TestMrkdwnBecomesPlainText(t *testing.T) {
	for text, want := range map[string]string{
		"<@UBOT> ask <@U1> in <#C1|help> <!here>":                        "ask @U1 in #help @here",
		"<https://a.b|docs> <https://a.b> <mailto:a@b.c|a@b.c>":          "[docs](https://a.b) https://a.b a@b.c",
		"&lt;@UBOT&gt; &amp;lt;":                                         "<@UBOT> &lt;",
		"<https://a.b/docs|docs> <http://a.b|a.b> <https://x.y/a.b|a.b>": "[docs](https://a.b/docs) a.b [a.b](https://x.y/a.b)",
		"<@UBOT>": "<@UBOT>",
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

func callback(fields string) string {
	return `{"team_id": "T1", "event_id": "Ev1", "authorizations": [{"user_id": "UBOT", "is_bot": true}],
		"event": {` + fields + `, "type": "message", "channel": "C1", "user": "U1", "ts": "1.000100"}}`
}

func TestWhatCountsAsAMessageForTheBot(t *testing.T) {
	for fields, want := range map[string]string{
		`"text": "<@UBOT> hi"`:                                "hi",
		`"text": "<@UBOT|helper> hi"`:                         "hi",
		`"text": "<@UBOT> waves", "subtype": "me_message"`:    "waves",
		`"text": "<@UBOT2> hi"`:                               "",
		`"text": "<@UBOT> hi", "bot_id": "B2"`:                "",
		`"text": "<@UBOT> hi", "user": "UBOT"`:                "",
		`"text": "<@UBOT> joined", "subtype": "channel_join"`: "",
		`"text": "hi", "channel_type": "im"`:                  "hi",
		`"channel_type": "im", "attachments": [{"is_share": true, "text": "a\nb"}, {"text": "a preview"}]`: "> a\n> b",
	} {
		if ev := new(adapter).event(gjson.Parse(callback(fields))); ev.Text != want || (ev.Ignore == "") != (want != "") {
			t.Errorf("%s gives %q, ignored as %q; want %q", fields, ev.Text, ev.Ignore, want)
		}
	}
}

func TestFailuresUnderHTTP200AreClassified(t *testing.T) {
	for want, codes := range map[channels.Outcome]string{
		channels.Permanent: "channel_not_found not_in_channel is_archived invalid_auth token_revoked missing_scope",
		channels.Temporary: "ratelimited service_unavailable",
		channels.Unknown:   "internal_error fatal_error",
	} {
		for code := range strings.FieldsSeq(codes) {
			if got := classify(code, "").Outcome; got != want {
				t.Errorf("%s has the outcome %d, want %d", code, got, want)
			}
		}
	}
}

func FuzzAReplyPingsNobodyAndIsNotCutOff(f *testing.F) {
	for _, seed := range []string{
		"<!channel> &lt;@U1&gt; &#60;!here>", "[<#C1>](https://a.b|c>) ![x](<!here>) <mailto:a@b.c>", "# *a* `<b>`\n> - ~~c~~\n\n<div>\n<@U1>",
		strings.Repeat("[a] ", 400) + "\n\n[a]: https://a.b/" + strings.Repeat("x", 1000),
	} {
		f.Add(seed)
	}
	notALink := regexp.MustCompile(`(?i)<([^hm]|$)`)
	f.Fuzz(func(t *testing.T, markdown string) {
		if got := toMrkdwn(markdown); notALink.MatchString(got) || len(got) > max(maxRendered, len(escape(markdown))) || (got == "") != (markdown == "") {
			t.Fatalf("%q gives %.500q", markdown, got)
		}
	})
}

func FuzzAnEventIsIgnoredOrCanBeAnswered(f *testing.F) {
	f.Add(callback(`"text": "<@UBOT> <https://a.b|c> <!here> <#C1|d> <>", "thread_ts": "1.0", "parent_user_id": "U2"`))
	f.Add(callback(`"channel_type": "im", "subtype": "file_share", "files": [{"url_private": "https://files.slack.com/a", "size": 1}, 5]`))
	f.Fuzz(func(t *testing.T, body string) {
		ev := new(adapter).event(gjson.Parse(body))
		if _, err := decodeRoute(ev.Route); ev.Ignore == "" && (err != nil || ev.Thread.Key == "" || ev.Party.ID == "" || len(ev.Twins) != 1) {
			t.Fatalf("%+v: %v", ev, err)
		}
	})
}
