package discord

import (
	"errors"
	"strings"
	"testing"

	"chatgateway/channels"
	"chatgateway/internal/standin/discordtest"
)

func TestFaultySettingsNameTheirKey(t *testing.T) {
	for _, c := range []struct {
		key string
		s   Settings
	}{
		{"application_id", Settings{ApplicationID: "my-app", Token: "t"}},
		{"token", Settings{ApplicationID: "1"}},
		{"token", Settings{ApplicationID: "1", Token: "two\nlines"}},
		{"public_key", Settings{ApplicationID: "1", PublicKey: "abcd"}},
		{"api_url", Settings{ApplicationID: "1", Token: "t", APIURL: "discord.test"}},
		{"guilds", Settings{ApplicationID: "1", Token: "t", Guilds: []string{"My Server"}}},
		{"watch", Settings{ApplicationID: "1", Token: "t", Watch: []string{"2"}, MessageContent: new(false)}},
	} {
		fault, ok := errors.AsType[*channels.SettingError](errorOf(New(c.s, channels.Env{})))
		if !ok || fault.Key != c.key {
			t.Errorf("got %v, want a fault in %s", fault, c.key)
		}
	}
}

func TestAPIURL(t *testing.T) {
	for given, want := range map[string]string{
		"":                           "https://discord.com/api/v9",
		"http://proxy.test/":         "http://proxy.test/api/v9",
		"http://proxy.test/d/api/":   "http://proxy.test/d/api/v9",
		"http://proxy.test/api/v10/": "http://proxy.test/api/v10",
	} {
		same(t, given, Settings{APIURL: given}.apiBase().String(), want)
	}
}

func TestCheck(t *testing.T) {
	check := func(options discordtest.Options, adjust func(*Settings)) string {
		findings, err := newRig(t, options, adjust).bot.Check(t.Context())
		if err != nil {
			return "error: " + err.Error()
		}
		return strings.Join(findings, "\n")
	}
	plain := discordtest.Options{}
	for want, got := range map[string]string{
		"client_id=" + discordtest.ApplicationID + "&scope=bot+applications.commands&permissions=309237713920": check(plain, func(*Settings) {}),

		"error: Discord rejects the bot token": check(plain, func(s *Settings) { s.Token = "wrong" }),
		"error: token belongs to":              check(plain, func(s *Settings) { s.ApplicationID = "1" }),
		"error: public_key is not":             check(plain, func(s *Settings) { s.PublicKey = strings.Repeat("a", 64) }),
		"error: watch: 5":                      check(plain, watching("5")),
		"not in the server 5":                  check(plain, func(s *Settings) { s.Guilds = []string{"5"} }),
		"without the Message Content intent":   check(discordtest.Options{NoContentIntent: true}, func(*Settings) {}),
	} {
		if !strings.Contains(got, want) {
			t.Errorf("got %q, want %q in it", got, want)
		}
	}
}
