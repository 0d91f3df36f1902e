package slack

import (
	"fmt"
	"testing"

	library "github.com/slack-go/slack"

	"chatgateway/channels"
	"chatgateway/internal/lib/payload"
	"chatgateway/internal/testkit/standin/slacktest"
)

// describe writes all that the agent gets of an event.
func describe(ev channels.Event) string {
	all := []string{ev.Ignore, ev.Text}
	for _, e := range ev.Context {
		all = append(all, fmt.Sprintf("{%s}", payload.Join("|", string(e.Kind), e.Author, e.Title, e.URL, e.Text)))
	}
	for _, file := range ev.Attachments {
		all = append(all, "file:"+file.Ref)
	}
	if ev.Unreadable != "" {
		all = append(all, "unreadable:"+ev.Unreadable)
	}
	return payload.Join(" ", all...)
}

func TestWhatIsPastedSharedOrUnfurledIsRead(t *testing.T) {
	section := func(text string, more ...library.RichTextSectionElement) *library.RichTextSection {
		first := library.NewRichTextSectionTextElement(text, nil)
		return library.NewRichTextSection(append([]library.RichTextSectionElement{first}, more...)...)
	}
	rich := func(elements ...library.RichTextElement) library.Blocks {
		return library.Blocks{BlockSet: []library.Block{library.NewRichTextBlock("b", elements...)}}
	}
	table := library.Blocks{
		BlockSet: []library.Block{&library.TableBlock{Type: library.MBTTable, Rows: [][]library.TableCell{
			{library.NewTableRichTextCell(section("Name")), library.NewTableRawTextCell("a < b | c")},
			{nil, library.NewTableRawNumberCell(1200.5)},
		}}},
	}
	const cells = "| Name | a < b \\| c |\n| --- | --- |\n|  | 1200.5 |"
	pasted := library.Attachment{Fallback: "[no preview available]", Blocks: table}
	link := library.NewRichTextSectionLinkElement("https://a.b/?x&y", "docs", nil)
	list := library.NewRichTextList(library.RTEListOrdered, 0, section("one"), section("two"))

	for _, c := range []struct {
		message slacktest.Message
		want    string
	}{
		{slacktest.Message{Text: "Which?", Attachments: []library.Attachment{pasted}}, "Which?\n\n" + cells},
		{slacktest.Message{Attachments: []library.Attachment{pasted}}, cells},
		{slacktest.Message{Text: "Which?", Blocks: table}, "Which?\n\n" + cells},
		{slacktest.Message{Text: "*a* &amp; b", Blocks: rich(section("a & b"))}, "*a* & b"},
		{slacktest.Message{Blocks: rich(section("See ", link), list)}, "See [docs](https://a.b/?x&y)\n1. one\n2. two"},
		{slacktest.Message{Text: "It was cut", Blocks: rich(section("It was cut short"))}, "It was cut short"},
		{slacktest.Message{Text: "Why?", Attachments: []library.Attachment{{
			IsShare: true, AuthorName: "Bo", FromURL: "https://a.b/p1", Text: "It broke", Blocks: table,
			Files: []library.File{{URLPrivate: "https://a.b/f"}},
		}}}, "Why?\n\n> It broke\n> \n" + quoted(cells) + " {forward|Bo|https://a.b/p1} file:https://a.b/f"},
		{slacktest.Message{Text: "<https://a.b>", Attachments: []library.Attachment{{
			ServiceName: "Status", Title: "Down", FromURL: "https://a.b", Text: "Since 9",
			Fields: []library.AttachmentField{{Title: "Region", Value: "EU"}},
		}}}, "https://a.b {embed|Status|Down|https://a.b|Since 9\nRegion: EU}"},
		{slacktest.Message{}, "unreadable:a Slack message without text"},
		{slacktest.Message{Text: "Hi", Subtype: "hologram"}, "Hi unreadable:a Slack message of the subtype hologram"},
		{slacktest.Message{Text: "Hi", Blocks: library.Blocks{BlockSet: []library.Block{library.NewCallBlock("R1")}}},
			"Hi unreadable:a part of a Slack message (call)"},
	} {
		m := c.message
		m.Type, m.Channel, m.User, m.TS = "message", "D1", "U1", "1.000100"
		if got := describe(eventOf(string(slacktest.Event(m)))); got != c.want {
			t.Errorf("%s\n got %q\nwant %q", slacktest.Event(m), got, c.want)
		}
	}
}

// These have the fields that public bug reports and Slack's own SDK tests show, which the library lacks in part.
func TestReportedShapesAreRead(t *testing.T) {
	richText := func(element string) string {
		return `{"type": "rich_text", "elements": [{"type": "rich_text_section", "elements": [` + element + `]}]}`
	}
	mail := richText(`{"type": "link", "url": "mailto:bo@example.org", "text": "bo@example.org"}`)
	original := `"message_blocks": [{"team": "T1", "message": {"blocks": [` + richText(
		`{"type": "text", "text": "It broke"}`,
	) + `]}}]`
	for fields, want := range map[string]string{
		`"attachments": [{"id": 1, "fallback": "[no preview available]", "blocks": [{"type": "table", "rows": [[` + mail +
			`, {"type": "raw_text", "text": "R&D"}]]}]}]`: "| bo@example.org | R&D |\n| --- | --- |",
		`"attachments": [{"is_share": true, "is_msg_unfurl": true, "author_name": "Bo", "text": "It broke", ` + original +
			`}]`: "> It broke {forward|Bo}",
		`"text": "See", "attachments": [{"is_msg_unfurl": true, ` +
			`"author_name": "Bo", ` + original + `}]`: "See {embed|Bo|It broke}",
		`"text": "When?", "user_team": "T1", "source_team": "T2", "user_profile": {},
			"thread_ts": "0.5", "parent_user_id": "UBOT",
			"assistant_thread": {"action_token": "x"}`: "When?",

		`"blocks": [{"type": "table", "rows": [[{"type": "table", "rows": [["a"], ["b"]]}]]}]`: "| a b |\n| --- |",

		`"subtype": "file_share", "files": [{"id": "F1", ` +
			`"mode": "file_access", "file_access": "check_file_info"}]`: "file:id:F1",
	} {
		if got := describe(eventOf(callback(`"channel_type": "im", ` + fields))); got != want {
			t.Errorf("%s\n got %q\nwant %q", fields, got, want)
		}
	}
}
