package agents

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"time"

	"chatgateway/channels"
	"chatgateway/internal/lib/httpcall"
	"chatgateway/internal/remote"
	"chatgateway/webhooks"
)

// WebhookSettings configure an agent that takes each turn as a signed POST.
type WebhookSettings struct {
	URL    channels.Secret `yaml:"url" validate:"required,http_url"`
	Secret channels.Secret `yaml:"secret"`
}

type webhook struct {
	url    string
	scheme *webhooks.Scheme
	env    Env
}

// NewWebhook returns the caller of a webhook agent. Without a secret, calls go unsigned.
func NewWebhook(s WebhookSettings, env Env) (Caller, error) {
	w := &webhook{url: string(s.URL), env: env}
	if s.Secret == "" {
		return w, nil
	}
	scheme, err := webhooks.Standard(string(s.Secret))
	if err != nil {
		return nil, &channels.SettingError{Key: "secret", Problem: strings.TrimPrefix(err.Error(), "secret 1 ")}
	}
	w.scheme = scheme
	return w, nil
}

func (w *webhook) Call(ctx context.Context, turn Turn) (Answer, error) {
	body, err := json.Marshal(turn)
	if err != nil {
		return Answer{}, fmt.Errorf("encode turn %s: %w", turn.ID, err)
	}
	header := http.Header{}
	maps.Copy(header, w.env.Header)
	if w.scheme != nil {
		// Each attempt has its own id: an agent that dedupes must not drop the one with the live token.
		maps.Copy(header, w.scheme.Sign(turn.ID+"_"+strconv.FormatInt(turn.Epoch, 10), body, time.Now()).Header)
	}
	post := httpcall.Request{Method: http.MethodPost, URL: w.url, Header: header, Body: body}
	resp, err := remote.Do(ctx, w.env.HTTP, post, MaxReplyBody)
	if err != nil {
		return Answer{}, err
	}
	return webhookAnswer(resp, time.Now())
}

func webhookAnswer(resp httpcall.Response, now time.Time) (Answer, error) {
	text := strings.TrimSpace(string(resp.Body))
	switch {
	case resp.Status == http.StatusAccepted:
		return Answer{Later: true}, nil
	case resp.Status == http.StatusNoContent:
		return Answer{}, nil
	case !resp.OK():
		failure := remote.Failure(resp, "the agent", now)
		return Answer{}, &Failure{Reason: failure.Reason, RetryAfter: failure.RetryAfter, Status: resp.Status}
	case resp.Cut:
		return Answer{}, Fail("the agent's answer broke off or is over %d bytes", MaxReplyBody)
	case text == "":
		const cure = "send " + replyShape + ", 204 for silence, or 202 to reply later"
		return Answer{}, Fail("the agent answered %s with no body; %s", resp.StatusLine(), cure)
	case strings.HasPrefix(text, "<"):
		const cure = "check that url is the agent itself and not a page or a sign-in"
		return Answer{}, Fail("the agent answered with HTML, not JSON; %s", cure)
	}
	reply, err := ParseReply(resp.Body)
	if err != nil {
		return Answer{}, Fail("the agent's answer is not a reply: %v", err)
	}
	return Answer{Reply: reply}, nil
}
