//go:build unix

package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"chatgateway/internal/testkit/standin/discordtest"
	"chatgateway/internal/testkit/standin/githubtest"
)

func firstYAML(t *testing.T, page string) string {
	return examples(project(t, "^"+page+"$")[page], "yaml")[0]
}

// The examples are run as printed, but for credentials and the addresses of the stand-ins.
func TestTheManualsExamplesGiveThreeBotsOnOneModel(t *testing.T) {
	hub, discord := githubtest.New(t), discordtest.New(t, discordtest.Options{})
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `{"choices": [{"message": {"content": "Hello"}, "finish_reason": "stop"}]}`)
	}))
	t.Cleanup(model.Close)
	head, _, _ := strings.Cut(firstYAML(t, "README.md"), "channels:")
	channel := func(kind string) string {
		return strings.TrimPrefix(firstYAML(t, "docs/channels/"+kind+".md"), "\nchannels:\n")
	}
	config := fmt.Sprintf("listen: ${GATEWAY_LISTEN}%schannels:\n%s    api_url: %s\n%s    api_url: %s\n%s",
		head, channel("github"), hub.URL, channel("discord"), discord.URL, channel("widget"))
	s := newFolder(t, strings.NewReplacer(
		"agent: bot", "agent: model", "http://127.0.0.1:11434", model.URL, "${GITHUB_SECRET}", githubtest.Secret,
		"${GITHUB_TOKEN}", githubtest.Token, "1234567890123456789", discordtest.ApplicationID, "${DISCORD_TOKEN}",
		discordtest.Token,
	).Replace(config)).serve()

	opened := hub.Open(githubtest.Issue, githubtest.Visitor(), "It fails", "").Opened()
	s.Send(http.MethodPost, "/hooks/repo", opened.Header(), opened.Body).Expect(202)
	discord.AwaitConnected()
	room := discord.DM()
	discord.Say(room, discordtest.User{ID: "101", Name: "ada"}, "Help")
	visitor := s.As(s.Post("/widget/site/visitors", "").Expect(201).Text("token"))
	visitor.Post("/widget/site/messages", `{"text": "Help"}`).Expect(202)

	visitor.Await("/widget/site/messages", "items.1.text", "Hello")
	discord.AwaitBotTexts(room, 1)
	if comment, message := hub.AwaitPosted(1).Text(), discord.BotTexts(room)[0]; comment != "Hello" || message != "Hello" {
		t.Errorf("GitHub got %q and Discord %q", comment, message)
	}
}
