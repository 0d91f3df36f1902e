package whatsapp

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"github.com/tidwall/gjson"

	"chatgateway/channels"
	"chatgateway/internal/lib/httpcall"
	"chatgateway/internal/lib/payload"
	"chatgateway/internal/remote"
)

const maxAnswer = 1 << 20

// Meta's codes of error that change what the gateway does.
const (
	codeAppRate      = 4
	codeAccountRate  = 80007
	codeNumberRate   = 130429
	codeUnavailable  = 131016
	codeWindowClosed = 131047
	codePairRate     = 131056
	codeMaintenance  = 131057
)

// pairGap is how often one person may be written to, once a burst is spent.
const pairGap = 6 * time.Second

func (a *adapter) authorization() http.Header {
	return http.Header{"Authorization": {"Bearer " + string(a.Token)}}
}

// call makes one call to the Graph API. Without a body it is a GET.
func (a *adapter) call(ctx context.Context, path, contentType string, body []byte) (gjson.Result, error) {
	request := httpcall.Request{Method: http.MethodGet, URL: a.APIURL + "/" + path, Header: a.authorization(), Body: body}
	if body != nil {
		request.Method = http.MethodPost
		request.Header.Set("Content-Type", contentType)
	}
	resp, err := remote.Do(ctx, a.client, request, maxAnswer)
	if err != nil {
		return gjson.Result{}, err
	}
	answer, err := payload.JSON(payload.UTF8(resp.Body))
	switch refusal := answer.Get("error"); {
	case refusal.Get("code").Exists():
		failure := a.failureOf(refusal)
		if byStatus := remote.Failure(resp, "WhatsApp", time.Now()); failure.Outcome == channels.Permanent {
			failure.Outcome, failure.RetryAfter = byStatus.Outcome, byStatus.RetryAfter
		}
		return answer, failure
	case !resp.OK():
		return answer, remote.Failure(resp, "WhatsApp", time.Now())
	case err != nil:
		return answer, channels.Fail(channels.Unknown, "the answer is not WhatsApp's, or broke off; check api_url")
	}
	return answer, nil
}

func post[T any](ctx context.Context, a *adapter, request T) (gjson.Result, error) {
	body, _ := json.Marshal(request) // this package's own structs always marshal
	return a.call(ctx, a.PhoneNumberID+"/messages", "application/json", body)
}

// failureOf reads an error, from an answer or from a status.
func (a *adapter) failureOf(refusal gjson.Result) *channels.SendError {
	code := refusal.Get("code").Int()
	words := payload.Join(": ", refusal.Get("title").Str, refusal.Get("error_data.details").Str)
	if !refusal.Get("title").Exists() {
		words = payload.Join(": ", refusal.Get("message").Str, words)
	}
	words = fmt.Sprintf("WhatsApp error %d: %s", code, httpcall.Quote(words, string(a.Token)))
	failure := channels.Fail(channels.Permanent, "%s", payload.Join("; ", words, cureFor(code)))
	switch code {
	case codeAppRate, codeAccountRate, codeNumberRate:
		failure.Outcome, failure.RetryAfter, failure.WholeChannel = channels.Temporary, time.Second, true
	case codePairRate:
		failure.Outcome, failure.RetryAfter = channels.Temporary, pairGap
	case codeUnavailable, codeMaintenance:
		failure.Outcome = channels.Temporary
	case codeWindowClosed:
		failure.WindowClosed = true
	}
	return failure
}

func cureFor(code int64) string {
	switch code {
	case 190:
		return "set token to a system user's token that does not expire"
	case 131030:
		return "a test number writes only to those on its list; add this one under API Setup"
	case 131042:
		return "add a payment method to the WhatsApp Business account"
	case 132000:
		return "reopen_template must name a template without variables"
	case 132001:
		return "reopen_template must name an approved template, and its language exactly"
	}
	return ""
}

func (a *adapter) Probe(ctx context.Context) error {
	_, err := a.call(ctx, a.PhoneNumberID, "", nil)
	return err
}
