package agents

import (
	"errors"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"chatgateway/channels"
	"chatgateway/internal/lib/httpcall"
	"chatgateway/internal/lib/payload"
	"chatgateway/internal/remote"
)

const maxRefusalBytes = 64 << 10

// errorCode is the shape of a code such as "insufficient_quota".
var errorCode = payload.LazyPattern(`^[a-z]{1,20}(_[a-z]{1,20}){1,5}$`)

// Refusal is a service's own report of an error. Its Status is 0 if it came after one of success.
// Its words may repeat a key or the party's message, so they can be searched but are never shown.
type Refusal struct {
	Failure
	words string
}

// Unwrap returns the failure that the status alone makes it.
func (r *Refusal) Unwrap() error { return &r.Failure }

func (s *Service) refusal(resp httpcall.Response, now time.Time) *Refusal {
	byStatus := remote.Failure(resp, s.Name, now)
	r := &Refusal{Failure: Failure{
		Status: resp.Status,
		Reason: byStatus.Reason, Permanent: byStatus.Outcome == channels.Permanent, RetryAfter: byStatus.RetryAfter,
	}}
	s.read(r, payload.UTF8(resp.Body))
	return r
}

// Reported returns the refusal in an error object that came after a status of success.
func (s *Service) Reported(report gjson.Result) *Refusal {
	r := &Refusal{Failure: Failure{Reason: s.Name + " reported an error"}}
	s.read(r, report.Raw)
	return r
}

func (s *Service) read(r *Refusal, body string) {
	r.words = strings.ToLower(body)
	report, _ := payload.JSON(body)
	for _, path := range []string{"error.code", "code", "error.type", "type"} {
		if code := report.Get(path).Str; errorCode().MatchString(code) && !s.sends(code) {
			r.Reason += " (" + code + ")"
			return
		}
	}
}

// sends reports whether text is part of a header or of another credential, and so may be a secret.
func (s *Service) sends(text string) bool {
	sent := channels.Reveal(s.secrets)
	for _, values := range s.header {
		sent = append(sent, values...)
	}
	return strings.Contains(strings.Join(sent, " "), text)
}

// Mentions reports whether the service's words hold any of these lower-case phrases.
func (r *Refusal) Mentions(phrases ...string) bool {
	for _, phrase := range phrases {
		if strings.Contains(r.words, phrase) {
			return true
		}
	}
	return false
}

// Matches reports whether the service's words, in lower case, match a pattern.
func (r *Refusal) Matches(pattern *regexp.Regexp) bool { return pattern.MatchString(r.words) }

// Unauthorized reports a status that blames the credentials.
func (r *Refusal) Unauthorized() bool {
	return r.Status == http.StatusUnauthorized || r.Status == http.StatusForbidden
}

// GiveUp returns a failure that is not retried, with advice for the operator.
func (r *Refusal) GiveUp(advice string) *Failure {
	return &Failure{Reason: r.Reason + "; " + advice, Permanent: true, Status: r.Status}
}

// Retry returns a failure that is retried, with advice for the operator.
func (r *Refusal) Retry(advice string) *Failure {
	return &Failure{Reason: r.Reason + "; " + advice, RetryAfter: r.RetryAfter, Status: r.Status}
}

// Unexplained returns the failure that the status alone makes it.
func (r *Refusal) Unexplained() *Failure {
	failure := r.Failure
	switch {
	case r.Status == http.StatusTooManyRequests:
		failure.Reason += "; lower concurrency, or raise its rate limit"
	case r.Status/100 != 3:
		failure.Reason += "; its own log says why"
	}
	return &failure
}

// Explain has a kind put a refusal in its own words. Other errors pass through.
func Explain(err error, explain func(*Refusal) *Failure) error {
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		return explain(refusal)
	}
	return err
}
