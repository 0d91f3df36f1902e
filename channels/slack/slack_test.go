package slack

import (
	"net/url"
	"strings"
	"testing"

	"chatgateway/channels"
	"chatgateway/internal/lib/payload"
)

func TestMrkdwnBecomesPlainText(t *testing.T) {
	for text, want := range map[string]string{
		"<@UBOT> ask <@U1> in <#C1|help> <!here>":               "ask @U1 in #help @here",
		"<https://a.b|docs> <https://a.b> <mailto:a@b.c|a@b.c>": "[docs](https://a.b) https://a.b a@b.c",
		"&lt;@UBOT&gt; &amp;lt;":                                "<@UBOT> &lt;",
		"<https://a.b/docs|docs> <http://a.b|a.b> " +
			"<https://x.y/a.b|a.b>": "[docs](https://a.b/docs) a.b [a.b](https://x.y/a.b)",
		"<@UBOT>": "<@UBOT>",
	} {
		if got := fromMrkdwn(text, "UBOT"); got != want {
			t.Errorf("%q\n got %q\nwant %q", text, got, want)
		}
	}
}

func eventOf(body string) channels.Event {
	parsed, _ := payload.JSON(body)
	a := adapter{operators: channels.Env{Operators: map[string]channels.Operator{"ULEAD": {ID: "lead"}}}.Staff()}
	ev, _ := a.read(messageOfEvent(parsed))
	return ev
}

func callback(fields string) string {
	return `{"team_id": "T1", "event_id": "Ev1", "authorizations": [{"user_id": "UBOT", "is_bot": true}],
		"event": {` + fields + `, "type": "message", "channel": "C1", "user": "U1", "ts": "1.000100"}}`
}

func TestWhatCountsAsAMessageForTheBot(t *testing.T) {
	for fields, want := range map[string]string{
		`"text": "<@UBOT> hi"`:                                                       "hi",
		`"text": "<@UBOT|helper> hi"`:                                                "hi",
		`"text": "<@UBOT> waves", "subtype": "me_message"`:                           "waves",
		`"text": "<@UBOT2> hi"`:                                                      "",
		`"text": "<@UBOT> hi", "bot_id": "B2"`:                                       "",
		`"text": "<@UBOT> hi", "user": "UBOT"`:                                       "",
		`"text": "<@UBOT> joined", "subtype": "channel_join"`:                        "",
		`"text": "<@UBOT> hi", "user": "USLACKBOT"`:                                  "",
		`"text": "I have this", "thread_ts": "1.0", "user": "ULEAD", "bot_id": "B2"`: "I have this",
		`"text": "hi", "channel_type": "im"`:                                         "hi",
		`"channel_type": "im", "attachments": [{"is_share": true, "text": "a\nb"}, {"text": "a preview"}]`: "> a\n> b",
	} {
		if ev := eventOf(callback(fields)); ev.Text != want || (ev.Ignore == "") != (want != "") {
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

func FuzzAnEventIsIgnoredOrCanBeAnswered(f *testing.F) {
	f.Add(callback(`"text": "<@UBOT> <https://a.b|c> <!here> <#C1|d> <>", "thread_ts": "1.0", "parent_user_id": "U2"`))
	f.Add(
		callback(
			`"channel_type": "im", "subtype": "file_share", "files": [{"url_private": "https://files.slack.com/a", ` +
				`"size": 1}, 5]`,
		),
	)
	f.Add(
		callback(
			`"channel_type": "im", "attachments": [{"blocks": [{"type": "table", "rows": [[null, ` +
				`{"type": "rich_text_list"}]]}]}]`,
		),
	)
	f.Add(callback(`"subtype": "message_changed", "previous_message": {"text": "a"}, ` +
		`"message": {"type": "message", "user": "U1", "ts": "1.0", "text": "<@UBOT>", "edited": {"ts": "2"}}`))
	f.Add(callback(`"subtype": "message_changed", "message": {"subtype": "tombstone", "ts": "1.0"}`))
	f.Add(callback(`"subtype": "message_deleted", "deleted_ts": "1.0", "previous_message": 5`))
	f.Add(callback(`"type": "app_mention", "edited": {"ts": "99999999999999999999"}`))
	f.Fuzz(func(t *testing.T, body string) {
		ev := eventOf(body)
		_, err := decodeRoute(ev.Route)
		answerable := err == nil && ev.Thread.Key != "" && ev.Party.ID != ""
		named := ev.MessageID != "" && len(ev.Twins) > 0
		if ev.Ignore == "" && (!named || !answerable && ev.Action != channels.Delete) {
			t.Fatalf("%+v: %v", ev, err)
		}
	})
}

func FuzzAPressIsIgnoredOrHasATokenAndAParty(f *testing.F) {
	const press = `{"user": {"id": "U1"}, "container": {"channel_id": "D1", "thread_ts": "1.0"},
		"actions": [{"action_id": "choice-0", "value": "t", "action_ts": "2.0"}]}`
	for _, seed := range []string{press, "payload=" + url.QueryEscape(press), "payload=%ff%00", "payload=%", "a=b"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		parsed, _ := jsonOf(body)
		if ev := new(adapter).press(parsed); ev.Ignore == "" && (ev.Pressed == "" || ev.Party.ID == "") {
			t.Fatalf("%+v", ev)
		}
	})
}
