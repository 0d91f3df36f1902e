package telegram

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"chatgateway/channels"
	"chatgateway/internal/lib/payload"
)

func inGroup(fields string) string {
	return `{"update_id": 1, "message": {` + fields +
		`, "message_id": 2, "chat": {"id": -1001234567890123, "type": "supergroup"}, "from": {"id": 3}}}`
}

func helperBot() *adapter { return &adapter{botID: "4242", username: "helperbot"} }

func TestWhatAGroupMessageSays(t *testing.T) {
	for fields, want := range map[string]struct {
		text, party string
		action      channels.Action
		addressed   bool
	}{
		`"text": "😀 see this now", ` +
			`"entities": [{"type": "text_link", "offset": 7, "length": 4, "url": "https://a.b"}]`: {
			text: "😀 see this (https://a.b) now", party: "3",
		},
		`"caption": "@HelperBot", "caption_entities": [{"type": "mention", "offset": 0, "length": 10}]`: {
			text: "@HelperBot", party: "3", addressed: true,
		},
		`"text": "@HelperBot", "entities": [{"type": "mention", "offset": 1, "length": 10}]`: {
			text: "@HelperBot", party: "3",
		},
		`"text": "/human\nit broke", "entities": [{"type": "bot_command", "offset": 0, "length": 6}]`: {
			text: "it broke", party: "3", action: channels.Ask, addressed: true,
		},
		`"text": "Yes", "reply_to_message": {"from": {"id": 4242}}`: {
			text: "Yes", party: "3", addressed: true,
		},
		`"text": "Hi", "from": {"id": 1, "is_bot": true}, "sender_chat": {"id": -5}`: {
			text: "Hi", party: "-5",
		},
	} {
		ev := helperBot().event(t.Context(), gjson.Parse(inGroup(fields)))
		if ev.Ignore != "" || ev.Thread.Key != "-1001234567890123" || ev.Text != want.text || ev.Party.ID != want.party ||
			ev.Action != want.action ||
			(ev.Aside == "") != want.addressed {
			t.Errorf("%s gives %+v, want %+v", fields, ev, want)
		}
	}
}

func TestAnOperatorWhoOnlyPassesOnAMentionTakesOver(t *testing.T) {
	const (
		mention = `{"type": "mention", "offset": 2, "length": 10}`
		text    = `"text": "a\n@helperbot\nI will.", "entities": `
		rich    = `{"type": "paragraph", "text": {"type": "mention", "text": "@helperbot"}}`
	)
	quote := func(kind, length string) string {
		return text + `[{"type": "` + kind + `", "offset": 0, "length": ` + length + `}, ` + mention + `]`
	}
	for _, c := range []struct {
		fields    string
		takesOver bool
	}{
		{quote("blockquote", "12"), true},
		{quote("expandable_blockquote", "12"), true},
		{quote("blockquote", "1"), false},
		{text + `[` + mention + `], "forward_origin": {"type": "hidden_user"}`, true},
		{`"rich_message": {"blocks": [{"type": "blockquote", "blocks": [` + rich + `]}]}`, true},
		{`"rich_message": {"blocks": [{"type": "blockquote", "text": "a"}, ` + rich + `]}`, false},
	} {
		a, update := helperBot(), gjson.Parse(inGroup(c.fields))
		if ev := a.event(t.Context(), update); ev.Aside != "" {
			t.Errorf("a party's %s is not for the bot", c.fields)
		}
		a.operators = channels.Env{Operators: map[string]channels.Operator{"3": {ID: "lead"}}}.Staff()
		if ev := a.event(t.Context(), update); (ev.Operator != nil) != c.takesOver {
			t.Errorf("an operator's %s gives %+v", c.fields, ev)
		}
	}
}

func TestAnOperatorsMentionIsNotGuessedToBeTheBots(t *testing.T) {
	staff := channels.Env{Operators: map[string]channels.Operator{"3": {ID: "lead"}}}.Staff()
	a := &adapter{botID: "4242", operators: staff}
	fields := `"text": "@ada I will.", "entities": [{"type": "mention", "offset": 0, "length": 4}]`
	if ev := a.event(t.Context(), gjson.Parse(inGroup(fields))); ev.Operator == nil {
		t.Errorf("while the bot's name is unknown, got %+v", ev)
	}
}

func TestAMessageWithoutAChatGoesToQuarantine(t *testing.T) {
	ev := helperBot().event(t.Context(), gjson.Parse(`{"update_id": 1, "message": {"text": "Help", "chat": 5}}`))
	if ev.Malformed == "" || ev.Ignore != "" || ev.Text != "Help" {
		t.Errorf("got %+v", ev)
	}
}

func edited(fields string) string {
	return strings.Replace(inGroup(fields+`, "date": 100, "edit_date": 101`), `"message"`, `"edited_message"`, 1)
}

func TestAnEditCallsOnTheBotOnlyIfAPartyAddressesItInTime(t *testing.T) {
	const mention = `"text": "@helperbot", "entities": [{"type": "mention", "length": 10}]`
	const toBot = `"text": "Yes", "reply_to_message": {"from": {"id": 4242}}`
	a := helperBot()
	a.operators = channels.Env{Operators: map[string]channels.Operator{"9": {ID: "lead"}}}.Staff()
	original := a.event(t.Context(), gjson.Parse(inGroup(mention)))
	for fields, calls := range map[string]bool{
		mention: true, toBot: true, `"text": "lunch?"`: false,
		toBot + `, "from": {"id": 9}`: false, mention + `, "edit_date": 200000`: false,
	} {
		ev := a.event(t.Context(), gjson.Parse(edited(fields)))
		if ev.Action != channels.Edit || ev.MessageID != original.MessageID || (ev.Aside == "") != calls {
			t.Errorf("%s gives %+v", fields, ev)
		}
	}
	first := a.event(t.Context(), gjson.Parse(edited(mention)))
	second := a.event(t.Context(), gjson.Parse(strings.Replace(edited(mention), `"update_id": 1`, `"update_id": 2`, 1)))
	if first.At.Unix() != 101 || !first.At.Before(second.At) {
		t.Errorf("two edits of one second are at %v and %v", first.At, second.At)
	}
}

func TestEditsAndPressesThatAreNoPersonsWordsAreIgnored(t *testing.T) {
	for _, update := range []string{
		edited(`"location": {"latitude": 1, "longitude": 2, "live_period": 60}`),
		edited(`"text": "Hi", "from": {"id": 5, "is_bot": true}`),
		`{"update_id": 1, "callback_query": {"id": "1", "from": {"id": 5, "is_bot": true}, "data": "t"}}`,
		`{"update_id": 1, "callback_query": {"id": "1", "from": {"id": 5}, "game_short_name": "g"}}`,
	} {
		if ev := helperBot().event(t.Context(), gjson.Parse(update)); ev.Ignore == "" {
			t.Errorf("%s gives %+v", update, ev)
		}
	}
}

func FuzzAnUpdateIsIgnoredOrCanBeAnswered(f *testing.F) {
	f.Add(
		inGroup(
			`"text": "/human@helperbot 😀", "entities": [{"type": "bot_command", "offset": 0, "length": 16}, ` +
				`{"type": "text_link", "offset": 17, "length": 1}]`,
		),
	)
	f.Add(inGroup(`"photo": [{"file_id": "a", "file_size": 1}], "is_topic_message": true, "message_thread_id": 4`))
	f.Add(inGroup(`"migrate_to_chat_id": -2`))
	f.Add(
		inGroup(
			`"rich_message": {"blocks": [{"type": "list", "items": [{"blocks": [{"type": "table", ` +
				`"cells": [[{"text": ["a"]}]]}]}]}]}`,
		),
	)
	f.Add(
		inGroup(`"text": "a", "direct_messages_topic": {"topic_id": 5}, "sender_chat": {}, "reply_to_message": {"poll": {}}`),
	)
	f.Add(`{"update_id": 1, "message": {"text": "no chat"}}`)
	f.Add(edited(`"caption": "/human a", "caption_entities": [{"type": "bot_command", "length": 6}]`))
	f.Add(edited(`"text": "a", "message_id": 0, "edit_date": 1e30`))
	f.Add(`{"update_id": 1, "callback_query": {"id": "1", "from": {"id": 5}, "data": "t", "message": {"date": 0}}}`)
	f.Fuzz(func(t *testing.T, body string) {
		update, _ := payload.JSON(body)
		ev := helperBot().event(t.Context(), update)
		_, err := decodeRoute(ev.Route)
		placed := err == nil || ev.Pressed != ""
		named := ev.Action != channels.Edit || ev.MessageID != ""
		if ev.Ignore+ev.Malformed == "" && (!placed || !named || ev.Party.ID == "") {
			t.Fatalf("%+v: %v", ev, err)
		}
	})
}
