package github

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"chatgateway/channels"
	"chatgateway/internal/remote"
)

// Discussions have no REST API.
const (
	addCommentMutation = `mutation AddComment($id: ID!, $body: String!, $replyTo: ID) {
  addDiscussionComment(input: {discussionId: $id, body: $body, replyToId: $replyTo}) { comment { id } }
}`
	parentQuery = `query Parent($id: ID!) {
  node(id: $id) { ... on DiscussionComment { replyTo { id } } }
}`
	commentsQuery = `query Comments($id: ID!, $before: String) {
  node(id: $id) { ... on Discussion { page: comments(last: 100, before: $before) { ` + pageFields + ` } } }
}`
	repliesQuery = `query Replies($id: ID!, $before: String) {
  node(id: $id) { ... on DiscussionComment { page: replies(last: 100, before: $before) { ` + pageFields + ` } } }
}`
	pageFields = `nodes { id body createdAt } pageInfo { hasPreviousPage startCursor }`

	needsDiscussions = `"Discussions: write"`
)

type variables struct {
	ID      string `json:"id"`
	Body    string `json:"body,omitempty"`
	ReplyTo string `json:"replyTo,omitempty"`
	Before  string `json:"before,omitempty"`
}

// graphQL runs an operation and returns what its data holds at path.
func (c *client) graphQL(
	ctx context.Context, in scope, query string, v variables, path string,
) (gjson.Result, answer, error) {
	body, _ := json.Marshal(struct {
		Query     string    `json:"query"`
		Variables variables `json:"variables"`
	}{query, v})
	a, err := c.do(ctx, call{
		scope: in, method: http.MethodPost, url: c.gqlURL, body: body, want: http.StatusOK, needs: needsDiscussions,
	})
	result := a.json.Get("data." + path)
	if err == nil && result.Type == gjson.Null {
		err = a.graphQLFailure(time.Now())
	}
	return result, a, err
}

// graphQLFailure classifies an answer of 200 that lacks what was asked for.
func (a answer) graphQLFailure(now time.Time) error {
	first := a.json.Get("errors.0")
	kind := first.Get("type").Str
	refused := func(like int) error {
		return channels.Fail(channels.Permanent, "GitHub refused it (%s); %s", a.words(), cure(like, needsDiscussions))
	}
	switch {
	case !first.Exists():
		return unreadable()
	case strings.HasPrefix(kind, "RATE_LIMIT"), limitWords.MatchString(a.words()):
		return a.limitFailure(now)
	case kind == "NOT_FOUND":
		return refused(http.StatusNotFound)
	case kind == "FORBIDDEN", kind == "INSUFFICIENT_SCOPES":
		return refused(http.StatusForbidden)
	case kind == "UNPROCESSABLE":
		return refused(http.StatusUnprocessableEntity)
	}
	// A time-out or an internal error may come after the comment was made.
	return channels.Fail(channels.Unknown, "GitHub failed to finish it (%s)", a.words())
}

// topLevelComment returns the node id of the comment to reply under, if any.
func (c *client) topLevelComment(ctx context.Context, to route) (string, error) {
	if !to.Nested {
		return to.Comment, nil
	}
	parent, _, err := c.graphQL(ctx, to.scope(), parentQuery, variables{ID: to.Comment}, "node.replyTo.id")
	return parent.Str, remote.NothingSent(err)
}

func (c *client) postInDiscussion(ctx context.Context, to route, body string) (channels.Sent, error) {
	parent, err := c.topLevelComment(ctx, to)
	if err != nil {
		return channels.Sent{}, err
	}
	v := variables{ID: to.Discussion, Body: body, ReplyTo: parent}
	id, a, err := c.graphQL(ctx, to.scope(), addCommentMutation, v, "addDiscussionComment.comment.id")
	if err != nil {
		return channels.Sent{}, err
	}
	return channels.Sent{ID: id.Str, Pause: a.pause(time.Now())}, nil
}

// eachInDiscussion visits the comments beside which a reply appears, a page at
// a time from the newest back to since, until visit returns false.
func (c *client) eachInDiscussion(ctx context.Context, to route, since time.Time, visit func(gjson.Result) bool) error {
	parent, err := c.topLevelComment(ctx, to)
	if err != nil {
		return err
	}
	query, v := commentsQuery, variables{ID: to.Discussion}
	if parent != "" {
		query, v.ID = repliesQuery, parent
	}
	for {
		page, _, err := c.graphQL(ctx, to.scope(), query, v, "node.page")
		if err != nil {
			return remote.NothingSent(err)
		}
		for _, comment := range page.Get("nodes").Array() {
			if !visit(comment) {
				return nil
			}
		}
		oldest := page.Get("nodes.0.createdAt").Time()
		if !page.Get("pageInfo.hasPreviousPage").Bool() || !oldest.IsZero() && oldest.Before(since) {
			return nil
		}
		cursor := page.Get("pageInfo.startCursor").Str
		if cursor == v.Before {
			return remote.NothingSent(unreadable())
		}
		v.Before = cursor
	}
}
