package slack

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"chatgateway/channels"
	"chatgateway/internal/lib/httpcall"
	"chatgateway/internal/lib/payload"
	"chatgateway/internal/remote"
)

const maxAnswer = 8 << 20

// call runs one Web API method: with a JSON body, or else with form fields.
func (a *adapter) call(
	ctx context.Context, method string, body []byte, fields url.Values,
) (gjson.Result, http.Header, error) {
	return a.callAs(ctx, a.Token, method, body, fields)
}

func (a *adapter) callAs(
	ctx context.Context, token channels.Secret, method string, body []byte, fields url.Values,
) (gjson.Result, http.Header, error) {
	header := bearer(token)
	header.Set("Content-Type", "application/json; charset=utf-8")
	if body == nil {
		header.Set("Content-Type", "application/x-www-form-urlencoded")
		body = []byte(fields.Encode())
	}
	request := httpcall.Request{Method: http.MethodPost, URL: a.APIURL + "/" + method, Header: header, Body: body}
	resp, err := remote.Do(ctx, a.client, request, maxAnswer)
	if err != nil {
		return gjson.Result{}, nil, err
	}
	if !resp.OK() {
		return gjson.Result{}, nil, remote.Failure(resp, "Slack", time.Now())
	}
	answer, _ := payload.JSON(payload.UTF8(resp.Body)) // what is not JSON has no ok
	switch ok := answer.Get("ok"); {
	case resp.Cut || !ok.IsBool():
		return answer, nil, channels.Fail(channels.Unknown, "the answer is not Slack's, or broke off; check api_url")
	case !ok.Bool():
		code := httpcall.Quote(answer.Get("error").String(), string(token))
		neededScope := httpcall.Quote(answer.Get("needed").String(), string(token))
		failure := classify(code, neededScope)
		failure.RetryAfter = resp.RetryAfter(time.Now())
		return answer, nil, failure
	}
	return answer, resp.Header, nil
}

func (a *adapter) authorization() http.Header { return bearer(a.Token) }

func bearer(token channels.Secret) http.Header {
	return http.Header{"Authorization": {"Bearer " + string(token)}}
}

// classify reads the error of an answer with ok:false, which comes under HTTP 200.
func classify(code, neededScope string) *channels.SendError {
	outcome, cure := channels.Permanent, ""
	switch code {
	case "ratelimited", "rate_limited", "service_unavailable", "request_timeout", "team_added_to_org":
		outcome = channels.Temporary
	case "internal_error", "fatal_error":
		outcome = channels.Unknown
	case "missing_scope":
		cure = "; give the app the scope " + neededScope + " and install it again"
	case "not_in_channel", "channel_not_found":
		cure = "; invite the bot to the channel"
	case "not_allowed_token_type":
		cure = "; set token to the Bot User OAuth Token, which starts with xoxb-"
	case "messages_tab_disabled":
		cure = "; switch the Messages Tab on under the app's App Home"
	case "is_archived":
		cure = "; the channel is archived"
	}
	if isBadToken(code) {
		cure = "; set token to the app's current bot token"
	}
	failure := channels.Fail(outcome, "Slack answered %s%s", code, cure)
	failure.Gone = threadIsGone(code)
	return failure
}

func isBadToken(code string) bool {
	codes := []string{"invalid_auth", "not_authed", "token_revoked", "token_expired", "account_inactive"}
	return slices.Contains(codes, code)
}

// asker runs a method that reads, in its own way of meeting rate limits.
type asker func(ctx context.Context, method string, fields url.Values) (gjson.Result, error)

// ask is the asker that never waits.
func (a *adapter) ask(ctx context.Context, method string, fields url.Values) (gjson.Result, error) {
	answer, _, err := a.call(ctx, method, nil, fields)
	return answer, err
}

// pages hands each page of a list to more, while that returns true. It reports whether most pages were too few.
func (ask asker) pages(
	ctx context.Context, method string, fields url.Values, most int, more func(gjson.Result) bool,
) (cut bool, err error) {
	for range most {
		page, err := ask(ctx, method, fields)
		if err != nil {
			return false, err
		}
		next := page.Get("response_metadata.next_cursor").String()
		if !more(page) || next == "" {
			return false, nil
		}
		fields.Set("cursor", next)
	}
	return true, nil
}
