// Package remote calls platforms, agents and subscribers over HTTP, and gives
// each failure as a [*channels.SendError], which says whether to try again.
package remote

import (
	"context"
	"errors"
	"net/http"
	"time"

	"chatgateway/channels"
	"chatgateway/internal/lib/httpcall"
	"chatgateway/webhooks"
)

// UserAgent names the gateway to those it calls.
const UserAgent = "ChatGateway"

// Open sends r and leaves the body to the caller. A failure is Temporary if nothing was sent, else Unknown.
func Open(ctx context.Context, client *http.Client, r httpcall.Request) (*http.Response, error) {
	r.UserAgent = UserAgent
	resp, err := httpcall.Open(ctx, client, r)
	if failed, ok := errors.AsType[*httpcall.Error](err); ok {
		return nil, classify(failed)
	}
	return resp, err
}

func classify(err *httpcall.Error) *channels.SendError {
	failure := channels.Fail(channels.Unknown, "%v", err)
	switch err.Kind {
	case httpcall.BadURL:
		failure.Outcome = channels.Permanent
	case httpcall.NotConnected:
		failure.Outcome = channels.Temporary
	case httpcall.NoFileDescriptors:
		failure.Outcome, failure.Shortage = channels.Temporary, true
		failure.Reason = "the gateway has run out of file descriptors; raise its limit of open files"
	}
	return failure
}

// Do sends r and reads at most limit bytes of the answer. It fails as Open does.
func Do(ctx context.Context, client *http.Client, r httpcall.Request, limit int64) (httpcall.Response, error) {
	resp, err := Open(ctx, client, r) //nolint:bodyclose // Read closes it.
	if err != nil {
		return httpcall.Response{}, err
	}
	return httpcall.Read(resp, limit), nil
}

// Failure classifies an answer that is not a success by its status alone. Its reason calls the other side who.
func Failure(r httpcall.Response, who string, now time.Time) *channels.SendError {
	failure := channels.Fail(channels.Permanent, "%s answered %s", who, r.StatusLine())
	switch {
	case r.Status/100 == 3:
		failure.Reason += "; redirects are not followed, so configure the final address"
	case r.Status == http.StatusTooManyRequests, r.Status == http.StatusRequestTimeout,
		r.Status == http.StatusTooEarly, r.Status == http.StatusServiceUnavailable:
		failure.Outcome, failure.RetryAfter = channels.Temporary, r.RetryAfter(now)
	case r.Status >= 500:
		failure.Outcome, failure.RetryAfter = channels.Unknown, r.RetryAfter(now)
	}
	return failure
}

// IsPermanent reports a failure after which another attempt is pointless.
func IsPermanent(err error) bool {
	failure, classified := errors.AsType[*channels.SendError](err)
	return classified && failure.Outcome == channels.Permanent
}

// PostSigned delivers a webhook. Any 2xx is success; anything else is a [Failure].
func PostSigned(ctx context.Context, client *http.Client, url string, signed webhooks.Request, who string) error {
	const enoughToReuseTheConnection = 64 << 10
	request := httpcall.Request{Method: http.MethodPost, URL: url, Header: signed.Header, Body: signed.Body}
	resp, err := Do(ctx, client, request, enoughToReuseTheConnection)
	if err != nil || resp.OK() {
		return err
	}
	return Failure(resp, who, time.Now())
}

// AsFailure returns err's classification. An error without one has an unknown outcome.
func AsFailure(err error) *channels.SendError {
	if failure, classified := errors.AsType[*channels.SendError](err); classified {
		return failure
	}
	return channels.Fail(channels.Unknown, "%v", err)
}

// NothingSent reclassifies the failure of a call that sends no message, so that no outcome is in doubt.
func NothingSent(err error) error {
	if err == nil || AsFailure(err).Outcome != channels.Unknown {
		return err
	}
	failure := *AsFailure(err)
	failure.Outcome = channels.Temporary
	return &failure
}
