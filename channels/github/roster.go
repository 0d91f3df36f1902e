package github

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"chatgateway/internal/lib/cache"
	"chatgateway/internal/remote"

	"golang.org/x/sync/singleflight"

	"chatgateway/channels"
)

const (
	// standingLife is how long GitHub's word on someone's permission is kept.
	standingLife    = 5 * time.Minute
	standingTimeout = 10 * time.Second
)

// standing says whether someone works on a repository.
type standing int

const (
	outsider standing = iota
	insider
	// unknownStanding is for as long as GitHub fails to answer.
	unknownStanding
)

// commenter is someone who wrote in a thread.
type commenter struct {
	user
	thread route
}

// roster asks GitHub for people's permissions, since a delivery calls a private member of an organisation a stranger.
type roster struct {
	api *client
	log *slog.Logger

	asking singleflight.Group
	known  *lru.Cache[string, knownStanding]
	// resumeAt is when a rate limit ends, in Unix nanoseconds.
	resumeAt atomic.Int64
}

type knownStanding struct {
	standing standing
	at       time.Time
}

func newRoster(api *client, log *slog.Logger) *roster {
	return &roster{api: api, log: log, known: cache.New[string, knownStanding](cacheSize)}
}

// standingOf waits no longer than ctx. Without a new answer an old one stands.
func (r *roster) standingOf(ctx context.Context, who commenter, now time.Time) standing {
	if r.api == nil {
		return outsider
	}
	key := fmt.Sprintf("%d:%d", who.thread.RepositoryID, who.id)
	last, known := r.known.Get(key)
	if fresh := known && now.Sub(last.at) < standingLife; !fresh && now.UnixNano() >= r.resumeAt.Load() {
		// The look-up outlives the delivery, so that a slow answer still serves the next one.
		answered := r.asking.DoChan(key, func() (any, error) {
			if s := r.ask(context.WithoutCancel(ctx), who); s != unknownStanding {
				r.known.Add(key, knownStanding{s, now})
			}
			return nil, nil
		})
		select {
		case <-answered:
		case <-ctx.Done():
		}
		last, known = r.known.Get(key)
	}
	if !known {
		return unknownStanding
	}
	return last.standing
}

func (r *roster) ask(ctx context.Context, who commenter) standing {
	ctx, cancel := context.WithTimeout(ctx, standingTimeout)
	defer cancel()
	s, err := r.api.standingOf(ctx, who.thread, who.login)
	if err != nil && remote.AsFailure(err).Outcome == channels.Permanent {
		s, err = r.api.standingAsAssignee(ctx, who.thread, who.login)
	}
	if err == nil {
		return s
	}
	failure := remote.AsFailure(err)
	r.log.Warn("GitHub did not say whether a commenter is staff",
		"repository", who.thread.Repository, "error", failure.Reason)
	if failure.Outcome == channels.Permanent { // the token cannot read the repository, so no reply can follow either
		return outsider
	}
	if failure.WholeChannel {
		r.resumeAt.Store(time.Now().Add(failure.RetryAfter).UnixNano())
	}
	return unknownStanding
}

// standingOf counts the Triage role and above. Everyone may read a public repository.
func (c *client) standingOf(ctx context.Context, in route, login string) (standing, error) {
	path := "/repos/" + in.Repository + "/collaborators/" + url.PathEscape(login) + "/permission"
	a, err := c.get(ctx, in.scope(), path, `"Metadata: read", with the Write role for a token's account`)
	if err != nil {
		return unknownStanding, err
	}
	roles := []string{"admin", "maintain", "write", "triage"}
	if slices.Contains(roles, a.json.Get("permission").Str) || slices.Contains(roles, a.json.Get("role_name").Str) ||
		a.json.Get("user.permissions.triage").Bool() {
		return insider, nil
	}
	return outsider, nil
}

// standingAsAssignee counts those to whom an issue can be assigned, which any reader of a repository may ask.
func (c *client) standingAsAssignee(ctx context.Context, in route, login string) (standing, error) {
	a, err := c.do(ctx, call{
		scope: in.scope(), method: http.MethodGet, want: http.StatusNoContent, needs: needsComments,
		url: c.restURL + "/repos/" + in.Repository + "/assignees/" + url.PathEscape(login),
	})
	switch {
	case err == nil:
		return insider, nil
	case a.Status == http.StatusNotFound:
		return outsider, nil
	}
	return unknownStanding, remote.NothingSent(err)
}
