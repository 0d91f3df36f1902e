package httpcall

import (
	"io"
	"math"
	"net/http"
	"strconv"
	"strings"
	"time"

	"chatgateway/internal/lib/payload"
)

// maxRetryAfter keeps one wrong header from stopping work for days.
const maxRetryAfter = 6 * time.Hour

// Response is an answer with its body read.
type Response struct {
	Status int
	Header http.Header
	Body   []byte
	// Cut reports that the body broke off or was longer than the limit.
	Cut bool
}

// Read reads at most limit bytes of an answer and closes it.
func Read(resp *http.Response, limit int64) Response {
	defer resp.Body.Close()
	body, err := io.ReadAll(io.LimitReader(resp.Body, limit+1))
	return Response{
		Status: resp.StatusCode,
		Header: resp.Header,
		Body:   body[:min(int64(len(body)), limit)],
		Cut:    err != nil || int64(len(body)) > limit,
	}
}

// OK reports a 2xx status.
func (r Response) OK() bool { return r.Status/100 == 2 }

// StatusLine returns the status with its standard name.
func (r Response) StatusLine() string {
	return strings.TrimSpace(strconv.Itoa(r.Status) + " " + http.StatusText(r.Status))
}

// RetryAfter reads the Retry-After header, as seconds or as a date.
func (r Response) RetryAfter(now time.Time) time.Duration {
	value := r.Header.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(value, 64); err == nil {
		return Wait(seconds)
	}
	if at, err := http.ParseTime(value); err == nil {
		return Wait(at.Sub(now).Seconds())
	}
	return 0
}

// Wait turns a number of seconds from a remote party into a sane duration.
func Wait(seconds float64) time.Duration {
	if math.IsNaN(seconds) || seconds <= 0 {
		return 0
	}
	return time.Duration(min(seconds, maxRetryAfter.Seconds()) * float64(time.Second))
}

// Quote makes a remote party's words fit for an error: one short line without
// any of the given secrets.
func Quote(words string, secrets ...string) string {
	for _, secret := range secrets {
		if secret != "" {
			words = strings.ReplaceAll(words, secret, "[secret]")
		}
	}
	return payload.Clip(payload.OneLine(words), 300)
}
