//go:build unix

package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"chatgateway/internal/testkit/apptest"
)

func TestFromInitToAnAnswer(t *testing.T) {
	f := newFolder(t, "")
	f.expect(0, "Wrote gateway.yaml", "init")
	f.expect(1, "left alone", "init")
	f.expect(0, "Wrote other.yaml", "init", "other.yaml")
	if info, err := os.Stat(filepath.Join(f.dir, usualConfig)); err != nil || info.Mode().Perm() != 0o600 ||
		f.read(usualConfig) == f.read("other.yaml") {
		t.Errorf("the secrets are not private and fresh: %v, %v", info, err)
	}
	f.expect(0, "The configuration is valid.", "check")

	s := f.serve("serve")
	s.Token = regexp.MustCompile(`token: (\w+)`).FindStringSubmatch(f.read(usualConfig))[1]
	f.expect(0, "", "health", "--url", s.URL)
	f.write(usualConfig,
		strings.Replace(f.read(usualConfig), "${GATEWAY_LISTEN:-127.0.0.1:8080}", strings.TrimPrefix(s.URL, "http://"), 1))
	f.expect(0, "", "health")
	f.expect(0, `"status":"accepted"`, "send", "app", "What is Chat Gateway?", "--id", "e1")
	f.expect(0, `"duplicate":true`, "send", "app", "What is Chat Gateway?", "--id", "e1")
	f.expect(1, "event_conflict", "send", "app", "Something else", "--id", "e1")
	s.Await("/v1/conversations/conv_1/entries", "items.1.author.role", "agent")

	f.write("event.json", `{"conversation": "saved", "text": "Hello"}`)
	f.expect(0, `"conversation_id":"conv_2"`, "send", "app", "--file", "event.json")
	f.expect(0, `"status":"accepted"`, "send", "repo", "Hello")
	f.expect(1, "bad_signature", "send", "app", "--config", "other.yaml", "--url", s.URL)
	f.expect(1, "the configuration has: app, repo", "send", "ap")
	f.expect(1, "another gateway is using", "serve", "--config", "other.yaml")
	f.expect(0, "", "health")
}

func TestMistakesExitWithOne(t *testing.T) {
	f := newFolder(t, "listne: 80\nchannels:\n  app: {kind: webhok}\n")
	const faults = "gateway.yaml:1: listne: unknown key; did you mean \"listen\"?\n" +
		"gateway.yaml:3: channels.app.kind: \"webhok\" is unknown; did you mean \"webhook\"?\n"
	f.expect(1, faults, "check")
	f.expect(1, faults, "serve")
	f.expect(1, "standard output", "backup", "-")
	f.expect(1, "`gateway init` writes one", "serve", "--config", "absent.yaml")
	f.expect(1, "use text or json", "serve", "--log-format", "xml")
	f.expect(1, "Did you mean", "chek")
	f.expect(1, "Usage: gateway reply ID TEXT", "reply", "conv_1")
	f.expect(1, "Usage: gateway verify", "verify", "--jsno")
	f.expect(1, "must begin with http://", "health", "--url", "localhost:1")
	f.expect(0, "gateway 1.2.3 go", "version")
}

func TestCheckTriesAnAgent(t *testing.T) {
	agent := apptest.NewPeer(t, func(c *apptest.Call) {
		if c.Text("messages.0.text") == "break" {
			c.Respond(500, "")
		} else {
			apptest.Echo(c)
		}
	})
	f := newFolder(t, between(agent, apptest.NewPeer(t, nil)))
	f.expect(0, `It said: "re: ping"`, "check", "--agent", "bot", "--text", "ping")
	f.expect(1, "500", "check", "--agent", "bot", "--text", "break")
	f.expect(1, "the configuration has: bot", "check", "--agent", "bto")
	f.expect(0, "no credentials to try", "check", "--channel", "app")
}
