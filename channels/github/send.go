package github

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"time"

	"github.com/tidwall/gjson"

	"chatgateway/channels"
)

const (
	// clockSlack is how far our clock may be ahead of GitHub's when a comment is looked for.
	clockSlack    = 15 * time.Minute
	needsComments = `"Issues: write" or "Pull requests: write"`
)

func (a *adapter) destination(p channels.Part) (route, error) {
	if a.api == nil {
		return route{}, channels.Fail(channels.Permanent, "the channel has neither token nor app; set one to post replies")
	}
	to, err := decodeRoute(p.Route)
	// GitHub redirects an old name only until another repository takes it.
	if latest, known := a.latest.Get(to.RepositoryID); known && latest.Repository != to.Repository {
		to.Repository, to.Installation = latest.Repository, latest.Installation
	}
	return to, err
}

func (a *adapter) Send(ctx context.Context, p channels.Part) (sent channels.Sent, err error) {
	to, err := a.destination(p)
	if err != nil {
		return sent, err
	}
	if p.Author.Role == channels.RoleAgent {
		if err := a.doubts.yieldToStaff(ctx, to, time.Now()); err != nil {
			return sent, err
		}
	}
	post, body := a.api.postComment, a.compose(p)
	if to.Discussion != "" {
		post = a.api.postInDiscussion
	}
	names, err := a.api.atThread(ctx, to, func(to route) (err error) {
		sent, err = post(ctx, to, body)
		if err == nil {
			sent.MessageID = to.posted(sent.ID)
		}
		return err
	})
	sent.Names = names
	return sent, err
}

func (c *client) postComment(ctx context.Context, to route, text string) (channels.Sent, error) {
	body, _ := json.Marshal(struct {
		Body string `json:"body"`
	}{text})
	a, err := c.do(ctx, call{
		scope: to.scope(), method: http.MethodPost, url: c.restURL + to.postPath(), body: body,
		want: http.StatusCreated, needs: needsComments,
	})
	if err != nil {
		return channels.Sent{}, err
	}
	return channels.Sent{ID: a.json.Get("id").String(), Pause: a.pause(time.Now())}, nil
}

// Find looks for the part's marker, since GitHub has no idempotency key.
func (a *adapter) Find(ctx context.Context, p channels.Part) (sent channels.Sent, found bool, err error) {
	to, err := a.destination(p)
	if err != nil {
		return sent, false, err
	}
	look := func(comment gjson.Result) bool {
		if key, ours := a.marker.keyOf(comment.Get("body").Str); ours && key == p.Key {
			sent.ID, found = comment.Get("id").String(), true
			sent.MessageID = to.posted(sent.ID)
		}
		return !found
	}
	since := p.Queued.Add(-clockSlack).UTC()
	names, err := a.api.atThread(ctx, to, func(to route) error {
		if to.Discussion != "" {
			return a.api.eachInDiscussion(ctx, to, since, look)
		}
		query := url.Values{"since": {since.Format(time.RFC3339)}}
		return a.api.each(ctx, to.scope(), to.listPath(), query, needsComments, look)
	})
	sent.Names = names
	return sent, found, err
}
