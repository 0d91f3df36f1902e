package github

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"chatgateway/internal/remote"

	"github.com/tidwall/gjson"

	"chatgateway/channels"
	"chatgateway/internal/lib/backoff"
)

const needsWebhooks = `"Webhooks: write"`

// catchingUp is an adapter that asks GitHub, which never retries by itself, for what it failed to deliver.
type catchingUp struct {
	*adapter
	hooks  []Hook
	window time.Duration
	log    *slog.Logger
	// asked holds the GUIDs asked for, so that a run that resumes repeats none. Listen never runs twice at once.
	asked map[string]bool
}

// redeliveryWindow is how long GitHub keeps a delivery.
func redeliveryWindow(apiURL string) time.Duration {
	if strings.HasSuffix(apiURL, enterprisePath) {
		return 7 * 24 * time.Hour
	}
	return 3 * 24 * time.Hour
}

func (h Hook) scope() scope {
	switch {
	case h.Repository != "":
		return scope{owner: "/repos/" + h.Repository}
	case h.Organization != "":
		return scope{owner: "/orgs/" + h.Organization}
	}
	return scope{}
}

func (h Hook) deliveriesPath() string {
	if h.App {
		return "/app/hook/deliveries"
	}
	return fmt.Sprintf("%s/hooks/%d/deliveries", h.scope().owner, h.ID)
}

func (h Hook) name() string {
	if h.App {
		return "the App's hook"
	}
	return fmt.Sprintf("hook %d of %s", h.ID, cmp.Or(h.Repository, h.Organization))
}

// failure names the hook in an error.
func (h Hook) failure(err error) *channels.SendError {
	failure := *remote.AsFailure(err)
	failure.Reason = "cannot catch up on " + h.name() + ": " + failure.Reason
	return &failure
}

// attempt is one try of GitHub's at a delivery.
type attempt struct {
	hook      Hook
	id        int64
	guid      string
	at        time.Time
	succeeded bool
}

// missed returns the first attempt of each delivery that never succeeded, oldest first.
func missed(attempts []attempt) []attempt {
	skip := map[string]bool{}
	for _, a := range attempts {
		skip[a.guid] = skip[a.guid] || a.succeeded
	}
	var first []attempt
	byAge := func(a, b attempt) int { return cmp.Or(a.at.Compare(b.at), cmp.Compare(a.id, b.id)) }
	for _, a := range slices.SortedFunc(slices.Values(attempts), byAge) {
		if !skip[a.guid] {
			skip[a.guid] = true
			first = append(first, a)
		}
	}
	return first
}

// Listen asks for every missed delivery once. They arrive at the hook like any other.
func (c *catchingUp) Listen(ctx context.Context, host channels.Host) error {
	var attempts []attempt
	// A hook that is closed to us does not keep the others from catching up.
	var refused error
	for _, hook := range c.hooks {
		listed, err := c.list(ctx, hook)
		if err != nil {
			refused = hook.failure(err)
			if !remote.IsPermanent(err) {
				return refused
			}
		}
		attempts = append(attempts, listed...)
	}
	var wait time.Duration
	for _, a := range missed(attempts) {
		if c.asked[a.guid] {
			continue
		}
		if !backoff.Sleep(ctx, wait) {
			return ctx.Err()
		}
		answered, err := c.redeliver(ctx, a)
		switch {
		case err == nil:
			c.asked[a.guid] = true
		case !remote.IsPermanent(err):
			return a.hook.failure(err)
		case answered.Status == http.StatusBadRequest, answered.Status == http.StatusUnprocessableEntity:
			c.log.Warn("GitHub will not repeat a delivery", "guid", a.guid, "error", err)
		default:
			refused = a.hook.failure(err)
		}
		wait = max(c.gap, answered.pause(time.Now()))
	}
	if refused == nil {
		host.Report(true, fmt.Sprintf("caught up; deliveries asked for again: %d", len(c.asked)))
	}
	return refused
}

// list returns the hook's attempts, within the window, at events that the channel reads.
func (c *catchingUp) list(ctx context.Context, hook Hook) (attempts []attempt, err error) {
	oldest := time.Now().Add(-c.window)
	err = c.api.each(ctx, hook.scope(), hook.deliveriesPath(), url.Values{}, needsWebhooks, func(item gjson.Result) bool {
		a := attempt{
			hook: hook, id: item.Get("id").Int(), guid: item.Get("guid").Str,
			at: item.Get("delivered_at").Time(), succeeded: item.Get("status_code").Int()/100 == 2,
		}
		if a.at.Before(oldest) {
			return false // the list runs from the newest back
		}
		if _, read := shapeOf(item.Get("event").Str); read {
			attempts = append(attempts, a)
		}
		return true
	})
	return attempts, err
}

func (c *catchingUp) redeliver(ctx context.Context, a attempt) (answer, error) {
	address := fmt.Sprintf("%s%s/%d/attempts", c.api.restURL, a.hook.deliveriesPath(), a.id)
	return c.api.do(ctx, call{
		scope: a.hook.scope(), method: http.MethodPost, url: address,
		want: http.StatusAccepted, needs: needsWebhooks,
	})
}
