package telegram

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"chatgateway/channels"
	"chatgateway/internal/lib/httpcall"
	"chatgateway/internal/lib/payload"
	"chatgateway/internal/remote"
)

const (
	maxAnswer = 16 << 20
	// A look-up of the bot's name must not hold an event up, nor be repeated for each.
	nameTimeout = time.Second
	nameRetry   = time.Minute
	// sendGap keeps to the 30 messages a second that Telegram takes from a bot.
	sendGap = time.Second / 30
)

// call runs one Bot API method and returns the whole answer, also beside an error.
func call[T any](ctx context.Context, a *adapter, method string, request T) (gjson.Result, error) {
	body, err := json.Marshal(request)
	if err != nil {
		return gjson.Result{}, err
	}
	return a.post(ctx, method, "application/json", body)
}

// post is call for a body of any type. The token is in the address, which remote keeps out of errors.
func (a *adapter) post(ctx context.Context, method, contentType string, body []byte) (gjson.Result, error) {
	request := httpcall.Request{
		Method: http.MethodPost, URL: a.APIURL + "/bot" + string(a.Token) + "/" + method,
		Header: http.Header{"Content-Type": {contentType}}, Body: body,
	}
	resp, err := remote.Do(ctx, a.client, request, maxAnswer)
	if err != nil {
		return gjson.Result{}, err
	}
	text := payload.UTF8(resp.Body)
	answer, err := payload.JSON(text)
	if errors.Is(err, payload.ErrTooDeep) && json.Valid([]byte(text)) {
		answer = gjson.Parse(text) // one update must not block the others, so poll looks at each
	}
	if code := int(answer.Get("error_code").Int()); code != 0 {
		resp.Status = code
	}
	switch {
	case answer.Get("ok").Bool():
		return answer, nil
	case resp.OK():
		return answer, channels.Fail(channels.Unknown, "the answer is not Telegram's, or broke off; check api_url")
	}
	failure := remote.Failure(resp, "Telegram", time.Now())
	if err == nil {
		failure.Reason += ": " + a.withoutSecrets(answer.Get("description").String())
		failure.Gone = topicIsGone(answer.Get("description").String())
		failure.RetryAfter = max(failure.RetryAfter, httpcall.Wait(answer.Get("parameters.retry_after").Float()))
	}
	if resp.Status == http.StatusUnauthorized || resp.Status == http.StatusNotFound {
		failure.Reason += "; set token to the bot's current token from BotFather"
	}
	return answer, failure
}

func (a *adapter) Probe(ctx context.Context) error {
	_, err := call(ctx, a, "getMe", struct{}{})
	return err
}

func (a *adapter) withoutSecrets(words string) string {
	return httpcall.Quote(words, append(channels.Reveal(a.Secrets), string(a.Token))...)
}

// name returns the bot's username in lower case, or "" while Telegram cannot be asked.
func (a *adapter) name(ctx context.Context) string {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.username == "" && a.Token != "" && time.Since(a.askedAt) > nameRetry {
		ctx, cancel := context.WithTimeout(ctx, nameTimeout)
		defer cancel()
		answer, _ := call(ctx, a, "getMe", struct{}{})
		a.username, a.askedAt = strings.ToLower(answer.Get("result.username").String()), time.Now()
	}
	return a.username
}
