//go:build unix

package main

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"chatgateway/internal/testkit/apptest"
	"chatgateway/internal/testkit/standin/discordtest"
	"chatgateway/internal/testkit/standin/githubtest"
	"chatgateway/internal/testkit/standin/mailtest"
	"chatgateway/internal/testkit/standin/slacktest"
	"chatgateway/internal/testkit/standin/telegramtest"
)

func TestCheckTriesEachPlatformsCredentials(t *testing.T) {
	const wrong = "1:not-the-credential"
	smtp, imap := mailtest.NewSMTP(t, mailtest.Options{}), mailtest.NewIMAP(t, mailtest.Options{})
	withToken := func(token, url string) string { return fmt.Sprintf("token: %q, api_url: %q", token, url) }
	for kind, c := range map[string]struct{ keys, credential, works, fails string }{
		"github": {
			"secrets: [s], " + withToken(githubtest.Token, githubtest.New(t).URL), githubtest.Token,
			"replies are posted as", "401",
		},
		"discord": {
			"application_id: " + discordtest.ApplicationID + ", " +
				withToken(discordtest.Token, discordtest.New(t, discordtest.Options{}).URL),
			discordtest.Token, "the token belongs to the application", "token",
		},
		"slack": {
			"secrets: [s], " + withToken(slacktest.Token, slacktest.New(t).URL), slacktest.Token,
			"It lacks the scope files:read", "invalid_auth",
		},
		"telegram": {
			withToken(telegramtest.Token, telegramtest.New(t).URL), telegramtest.Token, "@" + telegramtest.Username, "BotFather",
		},
		"email": {
			fmt.Sprintf("address: %s, smtp: %s, imap: %s", mailtest.Address, smtp.Keys(), imap.Keys()),
			mailtest.Password, "a person's reply in Sent takes over", "refused the sign-in",
		},
	} {
		t.Run(kind, func(t *testing.T) {
			f := newFolder(t, fmt.Sprintf("channels:\n  good: {kind: %s, %s}\n  bad: {kind: %[1]s, %[3]s}", kind, c.keys,
				strings.ReplaceAll(c.keys, c.credential, wrong)))
			f.expect(0, c.works, "check", "--channel", "good")
			cmd := f.command("check", "--channel", "bad")
			out, _ := cmd.CombinedOutput()
			if _, why, _ := strings.Cut(string(out), "the channel bad does not work"); cmd.ProcessState.ExitCode() != 1 ||
				!strings.Contains(why, c.fails) || strings.Contains(string(out), wrong) {
				t.Errorf("with a wrong credential: exit code %d after %s", cmd.ProcessState.ExitCode(), out)
			}
		})
	}
}

func TestCheckGivesAHookOnlyToChannelsThatTakeOne(t *testing.T) {
	f := newFolder(t, fmt.Sprintf(`channels:
  polls: {kind: telegram, token: %[1]q}
  hooked: {kind: telegram, token: %[1]q, secrets: [a-secret-of-the-hook]}
  socket: {kind: discord, application_id: %s, token: %q}`, telegramtest.Token, discordtest.ApplicationID,
		discordtest.Token))
	for _, want := range []string{
		"polls (telegram) fetches its events", "socket (discord) fetches its events", "hooked (telegram) takes events at",
	} {
		f.expect(0, want, "check")
	}
}

func TestTheExamplesChannelsAreValidOnceUncommented(t *testing.T) {
	example, err := os.ReadFile("../../config.example.yaml")
	if err != nil {
		t.Fatal(err)
	}
	text := regexp.MustCompile(`(?m)^( +)# ( *\w+:)`).ReplaceAllString(string(example), "$1$2")
	text = strings.NewReplacer("${DISCORD_APPLICATION_ID}", discordtest.ApplicationID, "${TELEGRAM_TOKEN}",
		telegramtest.Token, "${LEAD_TOKEN}", apptest.OwnerToken,
		"${TWILIO_ACCOUNT_SID}", "AC"+strings.Repeat("0", 32)).Replace(text)
	f := newFolder(t, regexp.MustCompile(`\$\{\w+\}`).ReplaceAllLiteralString(text, apptest.Secret))
	for _, want := range []string{
		"guild (discord)", "mail (email)", "team (slack)", "chat (telegram)", "wa (whatsapp)", "sms (twilio)",
		"site (widget) serves visitors at https://chat.example.com/widget/site",
	} {
		f.expect(0, want, "check")
	}
}

func TestEmailViaMustNameAChannelThatCanMail(t *testing.T) {
	f := newFolder(t, `channels:
  a: {kind: widget, email_via: mial}
  b: {kind: widget, email_via: hook}
  c: {kind: widget, email_via: mail}
  hook: {kind: webhook, secrets: ["${SECRET}"], email_via: mail}
  mail: {kind: email, address: help@example.com, secrets: ["${SECRET}"]}`)
	for _, want := range []string{
		`2: channels.a.email_via: "mial" is unknown`, "3: channels.b.email_via: must name an email channel",
		"4: channels.c.email_via: names a channel that cannot send", "5: channels.hook.email_via: is for a widget",
	} {
		f.expect(1, want, "check")
	}
}
