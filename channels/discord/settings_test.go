package discord

import (
	"errors"
	"strings"
	"testing"

	"github.com/bwmarrin/discordgo"

	"chatgateway/channels"
	"chatgateway/internal/testkit/standin/discordtest"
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
		"client_id=" + discordtest.ApplicationID +
			"&scope=bot+applications.commands&permissions=309237746688": check(plain, func(*Settings) {}),

		"error: Discord rejects the bot token": check(plain, func(s *Settings) { s.Token = "wrong" }),
		"error: token belongs to":              check(plain, func(s *Settings) { s.ApplicationID = "1" }),
		"error: public_key is not": check(plain,
			func(s *Settings) { s.PublicKey = strings.Repeat("a", 64) }),
		"error: watch: 5":     check(plain, watching("5")),
		"not in the server 5": check(plain, func(s *Settings) { s.Guilds = []string{"5"} }),
		"error: watch: without the Message": check(discordtest.Options{NoContentIntent: true},
			watching(discordtest.Forum)),
		"error: operator_roles: no server": check(plain, func(s *Settings) { s.OperatorRoles = []string{"5"} }),
		"is not in guilds": check(plain,
			func(s *Settings) { s.Guilds, s.Watch = []string{"5"}, []string{discordtest.Forum} }),
		"/human is not registered":              check(plain, func(s *Settings) { s.RegisterCommands = new(false) }),
		"Requires OAuth2 Code Grant":            check(discordtest.Options{CodeGrant: true}, watching()),
		"give the bot View Audit Log":           check(plain, watching()),
		"#general of Acme the bot lacks Create": check(discordtest.Options{NoThreads: true}, watching()),
		"the bot lacks Read Message History there": check(discordtest.Options{NoHistory: true},
			watching(discordtest.Forum)),
		"without the Message Content intent": check(discordtest.Options{NoContentIntent: true},
			func(*Settings) {}),
	} {
		if !strings.Contains(got, want) {
			t.Errorf("got %q, want %q in it", got, want)
		}
	}
}

func TestCheckHeedsAChannelsOwnPermissions(t *testing.T) {
	r := newRig(t, discordtest.Options{AuditLog: true}, watching(discordtest.Forum))
	r.Deny(discordtest.Forum, discordgo.PermissionCreatePublicThreads) // which a forum does not take
	if findings, err := r.bot.Check(t.Context()); err != nil || len(findings) != 2 {
		t.Errorf("a sound set-up gave %q and %v", findings, err)
	}
	r.Deny(discordtest.Forum, discordgo.PermissionAttachFiles)
	if findings, err := r.bot.Check(t.Context()); err != nil || !strings.Contains(findings[2], "lacks Attach Files") {
		t.Errorf("without Attach Files it gave %q and %v", findings, err)
	}
	r.Deny(discordtest.Forum, discordgo.PermissionSendMessagesInThreads)
	if _, err := r.bot.Check(t.Context()); err == nil ||
		!strings.Contains(err.Error(), "lacks Send Messages in Threads") {
		t.Errorf("got %v", err)
	}
}
