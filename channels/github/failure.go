package github

import (
	"cmp"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"chatgateway/channels"
	"chatgateway/internal/lib/httpcall"
)

// secondaryWait is what GitHub asks for after a rate limit that names no time.
const secondaryWait = time.Minute

var (
	limitWords = regexp.MustCompile(`(?i)rate limit|abuse detection|submitted too quickly|temporarily blocked`)
	// credential matches tokens and JWTs, in case a proxy repeats a request in its error.
	credential = regexp.MustCompile(`\b(?:gh[a-z]_|github_pat_|eyJ)[\w.-]+`)
)

func unreadable() error {
	return channels.Fail(channels.Unknown, "GitHub's answer broke off or is not what its API sends; check api_url")
}

// words returns GitHub's own explanation of a failure, made safe to show.
func (a answer) words() string {
	words := []string{a.json.Get("message").Str}
	for _, detail := range a.json.Get("errors").Array() {
		words = append(words, cmp.Or(detail.Get("message").Str, detail.Get("code").Str, detail.Str))
	}
	return httpcall.Quote(credential.ReplaceAllString(strings.Join(words, " "), "[secret]"), a.token)
}

func (a answer) spent() bool { return a.Header.Get("X-RateLimit-Remaining") == "0" }

// pause is how long the primary rate limit forbids another call.
func (a answer) pause(now time.Time) time.Duration {
	if !a.spent() {
		return 0
	}
	reset, err := strconv.ParseInt(a.Header.Get("X-RateLimit-Reset"), 10, 64)
	if err != nil {
		return secondaryWait
	}
	// The reset is a time on GitHub's clock, which may differ from ours.
	if theirs, err := http.ParseTime(a.Header.Get("Date")); err == nil {
		now = theirs
	}
	return max(httpcall.Wait(time.Unix(reset, 0).Sub(now).Seconds()), time.Second)
}

func (a answer) rateLimited() bool {
	switch a.Status {
	case http.StatusTooManyRequests:
		return true
	case http.StatusForbidden:
		return a.spent() || a.Header.Get("Retry-After") != "" || limitWords.MatchString(a.words())
	case http.StatusUnprocessableEntity:
		return limitWords.MatchString(a.words())
	}
	return false
}

func (a answer) limitFailure(now time.Time) *channels.SendError {
	wait := cmp.Or(a.RetryAfter(now), a.pause(now), secondaryWait)
	failure := channels.Fail(channels.Temporary,
		"GitHub's rate limit is reached; the channel waits %v", wait.Round(time.Second))
	failure.RetryAfter, failure.WholeChannel = wait, true
	return failure
}

// failure classifies an answer whose status is not the one for success.
func (a answer) failure(needs string, now time.Time) *channels.SendError {
	if a.rateLimited() {
		return a.limitFailure(now)
	}
	failure := channels.Fail(channels.Permanent, "GitHub answered %s", a.StatusLine())
	if words := a.words(); words != "" && words != http.StatusText(a.Status) {
		failure.Reason += " (" + words + ")"
	}
	if cure := cure(a.Status, needs); cure != "" {
		failure.Reason += "; " + cure
	}
	switch {
	case a.Status >= 500, a.OK():
		failure.Outcome, failure.RetryAfter = channels.Unknown, a.RetryAfter(now)
	case a.Status == http.StatusRequestTimeout:
		failure.Outcome = channels.Temporary
	}
	return failure
}

func cure(status int, needs string) string {
	permission := ""
	if needs != "" {
		permission = ", and has the permission " + needs
	}
	switch {
	case status == http.StatusUnauthorized:
		return "the token is wrong or has expired, or app.id, app.private_key or this server's clock is wrong; " +
			"correct it and restart"
	case status == http.StatusForbidden:
		return "check that nothing is locked, archived or suspended, and that the token or App is allowed there" + permission
	case status == http.StatusNotFound:
		return "it was deleted or is hidden; check api_url, and that the token or App can see it" + permission
	case status == http.StatusGone:
		return "the thread was deleted or its kind is switched off in the repository; reach its author another way"
	case status == http.StatusUnprocessableEntity:
		return "GitHub will not take this as it is; change the text or answer on GitHub"
	case status/100 == 3:
		return "the thread was transferred to where the token or App cannot see it, or api_url is not the final address"
	case status/100 == 2:
		return "that is not how its API confirms this; check api_url"
	}
	return ""
}
