package telegram

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/go-telegram/bot/models"
	"github.com/tidwall/gjson"

	"chatgateway/channels"
	"chatgateway/internal/lib/payload"
	"chatgateway/internal/testkit/standin/telegramtest"
)

// eventOf reads a message as the library encodes it.
func eventOf(t *testing.T, chat int64, fields string) channels.Event {
	return helperBot().event(t.Context(), gjson.ParseBytes(telegramtest.Encode(t, 1, chat, 7, fields)))
}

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

func TestEveryKindOfMessageIsReadOrCalledUnreadable(t *testing.T) {
	const place = `{"latitude": 1.5, "longitude": 2}`
	for fields, want := range map[string]string{
		`"location": ` + place: "Location: 1.5, 2",
		`"location": ` + place + `, "venue": {"title": "Shop", ` +
			`"address": "1 High St"}`: "Location: 1.5, 2 Shop {embed|Address|1 High St}",

		`"contact": {"first_name": "Bo", "last_name": "Li", "phone_number": "+1"}`: "Contact: Bo, +1 {embed|Last name|Li}",

		`"poll": {"question": "When?", "options": [{"text": "Now"}, {"text": "Later"}]}`: "When? {embed|Poll|- Now\n- Later}",
		`"sticker": {"emoji": "👍"}`:                                          "👍",
		`"sticker": {"file_id": "s"}`:                                        "Sticker",
		`"dice": {"emoji": "🎲", "value": 4}`:                                 "Dice: 🎲 4",
		`"game": {"title": "Chess", "description": "Play"}`:                  "Game: Chess\nPlay",
		`"animation": {"file_id": "gif"}`:                                    "file:gif",
		`"live_photo": {"file_id": "clip"}, "photo": [{"file_id": "still"}]`: "file:still",

		`"story": {"id": 1, "chat": {"id": 2}}`: "unreadable:a Telegram story message",

		`"caption": "Look", "paid_media": {"star_count": 5}`: "Look unreadable:a Telegram paid media message",

		`"widget": {"html": "<p>x</p>"}`: "unreadable:a Telegram widget message",

		`"has_protected_content": true`: "unreadable:a Telegram message of an unknown kind",

		`"text": "See", "link_preview_options": {"url": "https://a.b"}`: "See {embed|https://a.b}",

		`"checklist": {"title": "Do", "tasks": [{"text": "a", ` +
			`"completion_date": 1}, {"text": "b"}]}`: "Checklist: Do\n- [x] a\n- b",

		`"new_chat_title": "Ours"`: "it is a service message",
	} {
		if got := describe(eventOf(t, 7, fields)); got != want {
			t.Errorf("%s\n got %q\nwant %q", fields, got, want)
		}
	}
	future := helperBot().event(t.Context(), gjson.Parse(inGroup(`"hologram": {"id": 1}`)))
	if future.Unreadable != "a Telegram message of the kind hologram" || future.Aside == "" || future.Ignore != "" {
		t.Errorf("a new kind of message, not addressed to the bot, gives %+v", future)
	}
}

// A newer library that knows a new kind of message fails this test until the kind is read or listed.
func TestEveryObjectOfTheLibrarysMessageIsContentServiceOrEnvelope(t *testing.T) {
	for field := range reflect.TypeFor[models.Message]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if field.Type.Kind() != reflect.Pointer || slices.Contains(strings.Fields(envelopeFields), name) {
			continue
		}
		m := gjson.Parse(`{"` + name + `": {"question": "?", "blocks": [{"text": "x"}]}}`)
		if contentOf(m).isEmpty() != isService(m) {
			t.Errorf("%s is both content and a service message, or neither", name)
		}
	}
}

func TestARichMessageIsReadAsMarkdown(t *testing.T) {
	paragraph := func(text string) string { return `{"type": "paragraph", "text": ` + text + `}` }
	for blocks, want := range map[string]string{
		`{"type": "heading", "size": 1, "text": "Heading"}`: "# Heading",
		paragraph(`["Not ", {"type": "strikethrough", "text": {"type": "bold", "text": "this"}}, ", ",
			{"type": "url", "text": "that", "url": "https://a.b"}, {"type": "custom_emoji", "alternative_text": "👍"},
			{"type": "mathematical_expression", "expression": " x^2"}]`): "Not ~~this~~, that (https://a.b)👍 x^2",
		`{"type": "list", "items": [{"label": "1.", "blocks": [` + paragraph(`"a"`) + `, {"type": "list", "items": [
			{"label": "•", "has_checkbox": true, "blocks": [` + paragraph(`"b"`) + `]}]}]}]}`: "1. a\n   \n   - [ ] b",
		`{"type": "table", "caption": "Stock", "cells": [[{"text": "a|b"}, {"text": "n"}], ` +
			`[{}, {"text": "2"}]]}`: "| a\\|b | n |\n| --- | --- |\n|  | 2 |\n\nStock",
		`{"type": "pre", "language": "go", "text": "x := 1"}, ` +
			`{"type": "divider"}, {"type": "anchor"}`: "```go\nx := 1\n```\n\n---",

		`{"type": "blockquote", "credit": "Bo", "blocks": [` + paragraph(`"a"`) + `]}`: "> a\n> \n> Bo",

		`{"type": "details", "summary": "More", "blocks": [{"type": "footer", "text": "small"}]}`: "More\n\nsmall",

		`{"type": "buttons", "buttons": [{"text": "Pay", "url": "https://a.b"}]}`: "Pay (https://a.b)",

		`{"type": "map", "location": {"latitude": 1, "longitude": 2}}`: "Location: 1, 2",

		`{"type": "collage", "caption": {"text": "Both", "credit": "Bo"}, "blocks": [
			{"type": "photo", "photo": [{"file_id": "p"}]},
			{"type": "voice_note", "voice_note": {"file_id": "v"}}]}`: "Both\n\nBo file:p file:v",
		paragraph(`"a"`) + `, {"type": "hologram"}`: "a unreadable:a part of a Telegram rich message (hologram)",
	} {
		if got := describe(eventOf(t, 7, `"rich_message": {"blocks": [`+blocks+`]}`)); got != want {
			t.Errorf("%s\n got %q\nwant %q", blocks, got, want)
		}
	}
	for text, action := range map[string]channels.Action{
		`{"type": "mention", "text": "@HelperBot", "username": "HelperBot"}`:      channels.Say,
		`{"type": "text_mention", "text": "Helper", "user": {"id": 4242}}`:        channels.Say,
		`[{"type": "bot_command", "text": "/human", "bot_command": "human"}, ""]`: channels.Ask,
	} {
		if ev := eventOf(t, -7, `"rich_message": {"blocks": [`+paragraph(text)+`]}`); ev.Aside != "" || ev.Action != action {
			t.Errorf("%s in a group gives %+v", text, ev)
		}
	}
}

func TestWhatAMessageAnswersOrForwardsComesWithIt(t *testing.T) {
	const post = `{"type": "channel", "chat": {"title": "News", "username": "news"}, "message_id": 9}`
	reply := func(fields string) string {
		return `"reply_to_message": {"from": {"first_name": "Bo"}, ` + fields + `}`
	}
	for fields, want := range map[string]string{
		reply(`"text": "Error 42"`): "{quote|Bo|Error 42}",

		reply(`"text": "Error 42"`) + `, "quote": {"text": "42"}`: "{quote|Bo|42}",

		reply(`"caption": "Mine", "photo": [{"file_id": "p"}]`): "{quote|Bo|Mine\n[photo.jpg]} file:p",

		reply(`"rich_message": {"blocks": [{"type": "footer", "text": "a"}]}`):                          "{quote|Bo|a}",
		reply(`"forum_topic_created": {"name": "Help"}`):                                                "",
		reply(`"checklist": {"tasks": [{"id": 2, "text": "b"}]}`) + `, "reply_to_checklist_task_id": 2`: "{quote|Bo|b}",

		`"external_reply": {"origin": ` + post + `}, "quote": {"text": "Sale"}`: "{quote|News|https://t.me/news/9|Sale}",

		`"external_reply": {"origin": ` + post + `, "document": {"file_id": "d", ` +
			`"file_name": "a.pdf"}}`: "{quote|News|https://t.me/news/9|[a.pdf]} file:d",

		`"reply_to_story": {"chat": {"title": "News"}}`: "{quote|News|[a Telegram story]}",

		`"forward_origin": ` + post: "{forward|News|https://t.me/news/9}",

		`"forward_origin": {"type": "hidden_user", "sender_user_name": "X"}`: "{forward|X}",
	} {
		if got, want := describe(eventOf(t, 7, `"text": "Why?", `+fields)), payload.Join(" ", "Why?", want); got != want {
			t.Errorf("%s\n got %q\nwant %q", fields, got, want)
		}
	}
}
