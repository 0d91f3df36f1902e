package e2e

import (
	"fmt"
	"strings"
	"testing"

	"chatgateway/internal/apptest"
	"chatgateway/internal/standin/telegramtest"
)

func TestTelegramPollingMissesNothingAcrossARestartOrAnIdleWeek(t *testing.T) {
	s := telegramtest.New(t)
	r := startPulled(t, "kind: telegram, "+telegramKeys(s))
	s.Update(1, 1, `"caption": "Look", "photo": [{"file_id": "small"}, {"file_id": "large"}]`)
	turn := r.nextTurn()
	link := turn.Has(messageList, `["Look"]`).Text("messages.0.attachments.0.url")
	if got := r.Get(strings.TrimPrefix(link, r.URL)).Expect(200).Raw; got != telegramtest.FileContent || strings.Contains(turn.Raw, telegramtest.Token) {
		t.Errorf("the file at %s holds %q", link, got)
	}
	if chat := apptest.Next(t, s.Typing); chat != 1 {
		t.Errorf("typing showed in chat %d", chat)
	}
	turn.say(strings.Repeat("😀", 3000))
	r.Await("/v1/deliveries", "items.0.state", "sent").Has("items.0.parts_sent", "2")

	r.Stop()
	s.Update(1, 1, `"text": "While you were down"`)
	r.Start()
	turn = r.nextTurn()
	turn.Has(messageList, `["While you were down"]`)
	turn.say()
	apptest.Until(t, "every update is confirmed", func() bool { return s.Unconfirmed() == 0 })
	r.Restart()
	r.Await("/v1/channels", "items.0.connection.up", "true")
	s.IdleAWeek()
	s.Update(1, 1, `"text": "A week later"`)
	r.nextTurn().Has(messageList, `["A week later"]`)
}

func TestTelegramGroupsTopicsMigrationsAndBlocks(t *testing.T) {
	s := telegramtest.New(t)
	r := startPulled(t, "kind: telegram, set_webhook: true, secrets: ["+telegramtest.Secret+"], "+telegramKeys(s))
	r.Await("/v1/channels", "items.0.connection.detail", "the webhook is registered")
	post := func(chat int64, fields string) apptest.Answer {
		return hook(r.Gateway, telegramtest.Header(), s.Update(chat, 1, fields)).Expect(200)
	}
	answer := func(state string) apptest.Answer {
		path := "/v1/conversations/" + func() string { turn := r.nextTurn(); turn.say("Hi"); return turn.Text("conversation.id") }()
		r.Await(path+"/entries", agentEntry+".delivery.state", state)
		return r.Get(path)
	}
	const mention = `"text": "😀 @helperbot hi", "entities": [{"type": "mention", "offset": 3, "length": 10}]`

	post(-7, `"text": "lunch?"`).Has("status", "ignored")
	post(-7, strings.Replace(mention, "helperbot", "other_bot", 1)).Has("status", "ignored")
	post(-7, mention+`, "message_thread_id": 9, "is_topic_message": true`)
	answer("sent").Has("key", "-7/9")
	post(-7, mention+`, "message_thread_id": 5`)
	answer("sent").Has("key", "-7")
	post(-7, `"text": "lunch?"`).Has("status", "held")
	path := apptest.Conversation(post(-7, `"text": "/human@HelperBot now", "entities": [{"type": "bot_command", "offset": 0, "length": 16}]`))
	r.Get(path).Has("handoff.reason", "the party asked for a person: now")

	old := post(telegramtest.Migrated, mention).Text("conversation_id")
	answer("sent")
	post(telegramtest.Migrated, fmt.Sprint(`"migrate_to_chat_id": `, telegramtest.Supergroup)).Has("duplicate", "false")
	post(telegramtest.Supergroup, fmt.Sprint(`"migrate_from_chat_id": `, telegramtest.Migrated)).Has("duplicate", "true")
	post(telegramtest.Supergroup, `"text": "lunch?"`).Has("conversation_id", old)
	if got := s.Posted(); len(got) != 3 || got[0].Topic != 9 || got[1].Topic != 0 || got[2].Chat != telegramtest.Supergroup {
		t.Errorf("posted %+v", got)
	}

	post(telegramtest.Blocked, `"text": "Hello"`)
	if reason := answer("failed").Text("handoff.reason"); !strings.Contains(reason, "blocked by the user") {
		t.Errorf("the reason is %q", reason)
	}
}

func TestAWrongTelegramTokenShowsNowhere(t *testing.T) {
	s := telegramtest.New(t)
	r := startPulled(t, fmt.Sprintf(`kind: telegram, token: "1:wrong-token", api_url: %q`, s.URL))
	shown := r.Await("/v1/channels", "items.0.health", "down").Raw
	if shown += r.Await("/v1/inbox", "items.0.kind", "channel_down").Raw + r.Log(); strings.Contains(shown, "wrong-token") || !strings.Contains(shown, "BotFather") {
		t.Errorf("operators see %s", shown)
	}
}
