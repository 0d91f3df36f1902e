package telegram_test

import (
	"strings"
	"testing"

	"chatgateway/channels"
	"chatgateway/channels/telegram"
	"chatgateway/internal/httpcall"
	"chatgateway/internal/standin/telegramtest"
)

func TestSettingsAndCredentialsAreChecked(t *testing.T) {
	s := telegramtest.New(t)
	for want, settings := range map[string]telegram.Settings{
		"@" + telegramtest.Username:    {Token: telegramtest.Token},
		"the bot's webhook is not":     {Token: telegramtest.Token, Secrets: []channels.Secret{telegramtest.Secret}},
		"current token from BotFather": {Token: "1:private"},
		"token: is not a bot token":    {Token: "1:private/../x"},
		"token: is missing":            {},
		"at least one secret":          {Token: telegramtest.Token, SetWebhook: true},
		"letters, digits":              {Secrets: []channels.Secret{"private has spaces in it"}},
	} {
		settings.APIURL = s.URL
		var findings []string
		a, err := telegram.New(settings, channels.Env{HTTP: httpcall.NewClient(), HookURL: "https://example.com/hooks/chat"})
		if err == nil {
			findings, err = a.(channels.Checker).Check(t.Context())
		}
		if err != nil {
			findings = append(findings, err.Error())
		}
		if got := strings.Join(findings, "\n"); !strings.Contains(got, want) || strings.Contains(got, "private") {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
