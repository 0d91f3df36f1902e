package main

import (
	"fmt"
	"testing"

	"chatgateway/internal/testkit/standin/discordtest"
	"chatgateway/internal/testkit/standin/slacktest"
	"chatgateway/internal/testkit/standin/telegramtest"
)

func TestCheckFindsAWrongRoomOrAMissingRight(t *testing.T) {
	f := newFolder(t, "")
	telegram := fmt.Sprintf(`kind: telegram, token: %q, api_url: %q`, telegramtest.Token, telegramtest.New(t).URL)
	slack := fmt.Sprintf(`kind: slack, token: %s, app_token: %s, api_url: %q`,
		slacktest.Token, slacktest.AppToken, slacktest.New(t).URL)
	discord := func(options discordtest.Options) string {
		return fmt.Sprintf(`kind: discord, application_id: %s, token: %s, api_url: %q`,
			discordtest.ApplicationID, discordtest.Token, discordtest.New(t, options).URL)
	}
	const works = "can make threads"
	for _, test := range []struct {
		channel string
		room    any
		want    string
	}{
		{telegram, telegramtest.Forum, works},
		{telegram, telegramtest.ForumWithoutRole, "allow Manage Topics"},
		{telegram, telegramtest.Supergroup, "switch Topics on"},
		{telegram, -5, "add the bot to the group"},
		{telegram, "Team", "write /ids"},
		{slack, slacktest.Room, works},
		{slack, "COTHER", "invite the bot"},
		{discord(discordtest.Options{}), discordtest.General, works},
		{discord(discordtest.Options{}), discordtest.Forum, "an ordinary text channel"},
		{discord(discordtest.Options{NoThreads: true}), discordtest.General, "lacks Create Public Threads"},
		{discord(discordtest.Options{NoContentIntent: true}), discordtest.General, "Message Content intent"},
		{"kind: widget", 1, "has no rooms for a team"},
	} {
		f.write(usualConfig, fmt.Sprintf("channels:\n  chat: {%s}\nbridges:\n  team: {via: chat, room: %v}\n",
			test.channel, test.room))
		code := 1
		if test.want == works {
			code = 0
			f.expect(0, "No operator has accounts.", "check")
		}
		f.expect(code, test.want, "check", "--bridge", "team")
	}
}
