package telegram_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/go-telegram/bot/models"

	"chatgateway/channels"
	"chatgateway/channels/telegram"
	"chatgateway/internal/lib/httpcall"
	"chatgateway/internal/testkit/standin"
	"chatgateway/internal/testkit/standin/telegramtest"
)

const hookURL = "https://chat.example.com/hooks/chat"

func hooked(t *testing.T, s *telegramtest.Server, env channels.Env) channels.Adapter {
	t.Helper()
	env.HTTP = httpcall.NewClient()
	a, err := telegram.New(telegram.Settings{
		Token: telegramtest.Token, APIURL: s.URL, Secrets: []channels.Secret{telegramtest.Secret}, SetWebhook: true,
	}, env)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func TestRegisteringGivesUpOnlyWhereTheConfigurationMustChange(t *testing.T) {
	s := telegramtest.New(t)
	for why, want := range map[string]channels.Outcome{
		"Failed to resolve host: Temporary failure in name resolution": channels.Temporary,
		"Failed to resolve host: Name or service not known":            channels.Temporary,
		"IP address 0.0.0.0 is reserved":                               channels.Temporary,
		"Webhook can be set up only on ports 80, 88, 443 or 8443":      channels.Permanent,
		"An HTTPS URL must be provided for webhook":                    channels.Permanent,
	} {
		body := fmt.Sprintf(`{"ok": false, "error_code": 400, "description": "Bad Request: bad webhook: %s"}`, why)
		s.WebhookFaults.Inject(standin.Fault{Status: 400, Body: body})
		err := hooked(t, s, channels.Env{HookURL: hookURL}).(channels.Listener).Listen(t.Context(), channels.Host{})
		if failure, _ := errors.AsType[*channels.SendError](err); failure == nil || failure.Outcome != want {
			t.Errorf("%s gives %#v, want the outcome %d", why, err, want)
		}
	}
}

func TestCheckReadsWhatTelegramKnowsOfTheWebhook(t *testing.T) {
	s := telegramtest.New(t)
	now, yesterday := int(time.Now().Unix()), int(time.Now().Add(-24*time.Hour).Unix())
	failed := func(why string, at, waiting int) models.WebhookInfo {
		return models.WebhookInfo{URL: hookURL, LastErrorMessage: why, LastErrorDate: at, PendingUpdateCount: waiting}
	}
	for _, c := range []struct {
		info  models.WebhookInfo
		fails bool
		says  string
	}{
		{models.WebhookInfo{URL: hookURL}, false, "remove the bot from each group and add it again"},
		{models.WebhookInfo{}, false, "not registered yet"},
		{models.WebhookInfo{URL: hookURL, AllowedUpdates: []string{"channel_post"}}, true, "allowed_updates lack message"},
		{models.WebhookInfo{URL: hookURL, AllowedUpdates: []string{"message"}}, false, "lack edited_message, callback_query"},
		{failed("Connection timed out", now, 0), true, "Connection timed out; see that public_url"},
		{failed("Wrong response from the webhook: 401 Unauthorized", yesterday, 3), true, "none of the channel's secrets"},
		{failed("Connection refused", yesterday, 0), false, "Connection refused"},
	} {
		s.SetWebhookInfo(c.info)
		findings, err := hooked(t, s, channels.Env{HookURL: hookURL}).(channels.Checker).Check(t.Context())
		if got := fmt.Sprint(findings, err); (err != nil) != c.fails || !strings.Contains(got, c.says) {
			t.Errorf("%+v gives %s", c.info, got)
		}
	}
}

func TestCheckFailsOnAWebhookThatWillNeverBringPresses(t *testing.T) {
	s := telegramtest.New(t)
	s.SetWebhookInfo(models.WebhookInfo{URL: hookURL, AllowedUpdates: []string{"message", "edited_message"}})
	settings := telegram.Settings{Token: telegramtest.Token, APIURL: s.URL}
	settings.Secrets = []channels.Secret{telegramtest.Secret}
	env := channels.Env{HookURL: hookURL, HTTP: httpcall.NewClient()}
	byHand, err := telegram.New(settings, env)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := byHand.(channels.Checker).Check(t.Context()); !strings.Contains(fmt.Sprint(err), "lack callback_query;") {
		t.Errorf("got %v", err)
	}
	host := channels.Host{Report: func(bool, string) {}}
	if err := hooked(t, s, env).(channels.Listener).Listen(t.Context(), host); err != nil {
		t.Fatal(err)
	}
	if _, err := byHand.(channels.Checker).Check(t.Context()); err != nil {
		t.Errorf("once the gateway has registered it: %v", err)
	}
}

func TestFaultsThatShowWithoutAskingTelegram(t *testing.T) {
	s := telegramtest.New(t)
	for want, env := range map[string]channels.Env{
		"only https":      {HookURL: "http://chat.example.com/hooks/chat"},
		"not 8080":        {HookURL: "https://chat.example.com:8080/hooks/chat"},
		"public IPv4":     {HookURL: "https://10.0.0.5/hooks/chat"},
		"numeric user id": {HookURL: hookURL, Operators: map[string]channels.Operator{"@lead": {ID: "lead"}}},
		"":                {HookURL: "https://chat.example.com:8443/hooks/chat"},
	} {
		hints := strings.Join(hooked(t, s, env).(channels.Adviser).Hints(), "\n")
		if !strings.Contains(hints, want) || (hints == "") != (want == "") {
			t.Errorf("%+v gives %q, want %q", env, hints, want)
		}
	}
}
