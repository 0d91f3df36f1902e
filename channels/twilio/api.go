package twilio

import (
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/tidwall/gjson"

	"chatgateway/channels"
	"chatgateway/internal/lib/httpcall"
	"chatgateway/internal/lib/payload"
	"chatgateway/internal/remote"
)

const (
	apiVersion = "/2010-04-01"
	maxAnswer  = 8 << 20

	codeOptedOut     = 21610
	codeWindowClosed = 63016
)

// account is the path under which all else lies.
func (a *adapter) account() string { return apiVersion + "/Accounts/" + a.AccountSID }

func (a *adapter) authorization() http.Header {
	credentials := base64.StdEncoding.EncodeToString([]byte(a.AccountSID + ":" + string(a.Secrets[0])))
	return http.Header{"Authorization": {"Basic " + credentials}}
}

// call makes one call to a path of the API. Without a form it is a GET.
func (a *adapter) call(ctx context.Context, path string, form url.Values) (gjson.Result, error) {
	request := httpcall.Request{Method: http.MethodGet, URL: a.APIURL + path, Header: a.authorization()}
	if form != nil {
		request.Method, request.Body = http.MethodPost, []byte(form.Encode())
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	resp, err := remote.Do(ctx, a.client, request, maxAnswer)
	if err != nil {
		return gjson.Result{}, err
	}
	answer, err := payload.JSON(payload.UTF8(resp.Body))
	switch code := answer.Get("code").Int(); {
	case resp.OK() && err != nil:
		return answer, channels.Fail(channels.Unknown, "the answer is not Twilio's, or broke off; check api_url")
	case resp.OK():
		return answer, nil
	case code == 0:
		return answer, remote.Failure(resp, "Twilio", time.Now())
	default:
		secrets := append(channels.Reveal(a.Secrets), request.Header.Get("Authorization")[len("Basic "):])
		failure := failureOf(code, httpcall.Quote(answer.Get("message").Str, secrets...))
		byStatus := remote.Failure(resp, "Twilio", time.Now())
		failure.Outcome, failure.RetryAfter = byStatus.Outcome, byStatus.RetryAfter
		return answer, failure
	}
}

// failureOf words an error, from an answer or from a status.
func failureOf(code int64, words string) *channels.SendError {
	if code != 0 {
		words = fmt.Sprintf("Twilio error %d: %s", code, words)
	}
	failure := channels.Fail(channels.Permanent, "%s", payload.Join("; ", words, meaningOf(code)))
	failure.OptedOut, failure.WindowClosed = code == codeOptedOut, code == codeWindowClosed
	return failure
}

func meaningOf(code int64) string {
	return map[int64]string{
		20003:            "check account_sid, and that the first of secrets is the account's Auth Token",
		21408:            "allow that country under Messaging's Geo permissions",
		21608:            "a trial account writes only to verified numbers",
		codeOptedOut:     "the party has opted out",
		30003:            "their phone cannot be reached",
		30005:            "the number is unknown",
		30006:            "the number is a landline, or its carrier cannot be reached",
		30007:            "a carrier has filtered it out",
		30032:            "the toll-free number must be verified first",
		30034:            "the number must be registered for A2P 10DLC first",
		codeWindowClosed: "more than 24 hours have passed since the party's last message",
	}[code]
}

func (a *adapter) Probe(ctx context.Context) error {
	_, err := a.call(ctx, a.account()+".json", nil)
	return err
}
