package telegram

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"chatgateway/channels"
	"chatgateway/internal/lib/payload"
	"chatgateway/webhooks"
)

const (
	secretHeader = "X-Telegram-Bot-Api-Secret-Token"
	pollSeconds  = 45
	pollTimeout  = (pollSeconds + 15) * time.Second
)

// updateKinds are the updates that the channel reads.
func updateKinds() []string { return []string{"message", "edited_message", "callback_query"} }

func (a *adapter) Receive(ctx context.Context, r channels.Request) (channels.Inbound, error) {
	if a.scheme == nil {
		return channels.Inbound{}, channels.Refuse(channels.BadSignature,
			"the channel polls Telegram; set its secrets to take a webhook instead")
	}
	if _, err := a.scheme.Verify(webhooks.Request{PathSecret: r.Header.Get(secretHeader)}, r.At); err != nil {
		return channels.Inbound{}, channels.Refuse(channels.BadSignature,
			"%s must be one of the channel's secrets; give it to setWebhook as secret_token", secretHeader)
	}
	in := channels.Inbound{Respond: respond}
	update, err := payload.JSON(payload.UTF8(r.Body))
	if err != nil || !update.Get("update_id").Exists() {
		return in, channels.Refuse(channels.Malformed, "the body is not a Telegram update")
	}
	in.Event, err = a.read(ctx, a.host, update)
	in.Respond = func(receipt channels.Receipt, err error) *channels.Response {
		response := respond(receipt, err)
		if response != nil { // else the update comes again
			a.answerPress(ctx, update)
		}
		return response
	}
	return in, err
}

// respond acknowledges what is stored, in quarantine too: Telegram would
// otherwise repeat it for a day, with the chat's later messages behind it.
func respond(receipt channels.Receipt, err error) *channels.Response {
	if refusal, refused := errors.AsType[*channels.Refusal](err); refused || err == nil {
		return channels.Acknowledge(receipt, refusal)
	}
	return nil
}

// Listen polls for updates, or where a webhook brings them, registers it if asked to.
func (a *adapter) Listen(ctx context.Context, host channels.Host) error {
	switch {
	case a.scheme == nil:
		return a.poll(ctx, host)
	case !a.SetWebhook:
		return nil
	}
	return a.register(ctx, host)
}

func (a *adapter) register(ctx context.Context, host channels.Host) error {
	ctx, cancel := context.WithTimeout(ctx, pollTimeout)
	defer cancel()
	answer, err := call(ctx, a, "setWebhook", struct {
		URL     string   `json:"url"`
		Secret  string   `json:"secret_token"`
		Updates []string `json:"allowed_updates"`
	}{a.hookURL, string(a.Secrets[0]), updateKinds()})
	if err != nil {
		return registerFailure(answer, err)
	}
	host.Report(true, "the webhook is registered")
	return nil
}

// registerFailure gives up only where the configuration must change. Under the same
// status 400 Telegram says that it could not resolve or reach the host, which may pass.
func registerFailure(answer gjson.Result, err error) error {
	failure, classified := errors.AsType[*channels.SendError](err)
	code, description := answer.Get("error_code").Int(), strings.ToLower(answer.Get("description").String())
	switch {
	case !classified || code == http.StatusUnauthorized || code == http.StatusNotFound:
	case strings.Contains(description, "only on ports") || strings.Contains(description, "https url must"):
		failure.Reason += "; change public_url, or remove secrets to poll"
	default:
		failure.Outcome = channels.Temporary
	}
	return err
}

type getUpdates struct {
	Offset  int64    `json:"offset,omitempty"`
	Timeout int      `json:"timeout"`
	Updates []string `json:"allowed_updates"`
}

// poll keeps no cursor. An offset confirms what was stored just before it and is
// then dropped, since ids can start again lower; whatever is unconfirmed at a
// restart comes again, and is a duplicate.
func (a *adapter) poll(ctx context.Context, host channels.Host) error {
	// The first call returns at once, so that the connection's state is known.
	for request := (getUpdates{Updates: updateKinds()}); ; request.Timeout = pollSeconds {
		waiting, cancel := context.WithTimeout(ctx, pollTimeout)
		answer, err := call(waiting, a, "getUpdates", request)
		cancel()
		if err != nil {
			return pollFailure(answer.Get("error_code").Int(), err)
		}
		host.Report(true, "polling")
		request.Offset = 0
		for _, update := range answer.Get("result").Array() {
			err := a.admit(ctx, host, update)
			if _, refused := errors.AsType[*channels.Refusal](err); err != nil && !refused {
				return fmt.Errorf("store the Telegram update %s: %w", update.Get("update_id").Raw, err)
			}
			a.answerPress(ctx, update)
			request.Offset = update.Get("update_id").Int() + 1
		}
	}
}

func (a *adapter) admit(ctx context.Context, host channels.Host, update gjson.Result) error {
	if _, err := payload.JSON(update.Raw); err != nil {
		ev := channels.Event{ID: update.Get("update_id").Raw, Text: update.Raw, Malformed: err.Error()}
		_, err := host.Admit(ctx, ev)
		return err
	}
	ev, err := a.read(ctx, host, update)
	if err != nil {
		return err
	}
	_, err = host.Admit(ctx, ev)
	return err
}

// pollFailure ends polling for good only on Telegram's own word. A proxy's refusal may pass.
func pollFailure(code int64, err error) error {
	switch failure, classified := errors.AsType[*channels.SendError](err); {
	case code == http.StatusConflict:
		return channels.Fail(channels.Temporary, "Telegram refuses polling while the bot has a webhook or another poller; "+
			"stop that, or set secrets to take the webhook")
	case code == 0 && classified:
		failure.Outcome = channels.Temporary
	}
	return err
}
