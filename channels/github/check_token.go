package github

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

const (
	// maxTried bounds the repositories that a check looks into.
	maxTried          = 5
	fineGrainedPrefix = "github_pat_"
	fineGrainedCure   = "a fine-grained token writes only in repositories of its resource owner, never as a mere " +
		"collaborator, and needs write access to Issues, Pull requests and Discussions; " +
		"grant that, or use a classic token"
)

func (a *adapter) checkToken(ctx context.Context, r *report, self account, named []string) {
	r.note("the token works, and replies are posted as %s", self.login)
	if expiry := self.header.Get("GitHub-Authentication-Token-Expiration"); expiry != "" {
		r.note("it expires at %s", expiry)
	}
	if scopes, classic := scopesOf(self.header); classic && !slices.Contains(scopes, "repo") {
		if !slices.Contains(scopes, "public_repo") {
			r.fail("the token cannot comment; give it the scope repo, or public_repo for public repositories alone")
			return
		}
		r.note("with the scope public_repo it can comment in public repositories alone")
	}
	repositories := named
	if len(named) == 0 {
		repositories = a.listRepositories(ctx, r, self)
	}
	usable := a.checkRepositories(ctx, r, self, repositories)
	switch {
	case len(usable) < len(named), len(usable) == 0 && len(repositories) > 0:
		refusing := slices.DeleteFunc(repositories, func(name string) bool { return slices.Contains(usable, name) })
		r.fail("the token cannot comment in %s; see above for why", strings.Join(refusing, ", "))
	case a.api.isFineGrained():
		r.note("where it cannot comment: %s", fineGrainedCure)
	}
	a.checkHooks(ctx, r, usable)
}

// listRepositories returns where to try the token when the settings name no repository.
func (a *adapter) listRepositories(ctx context.Context, r *report, self account) []string {
	repositories, err := a.api.repositories(ctx)
	switch {
	case err != nil:
		r.note("its repositories could not be listed, so nothing was tried in them: %v", err)
	case len(repositories) == 0 && a.api.isFineGrained():
		r.fail("the token reaches no repository: %s", fineGrainedCure)
	case len(repositories) == 0:
		r.note("%s belongs to no repository, so it can answer in public ones alone; "+
			"has it accepted its invitation?", self.login)
	}
	return repositories
}

// checkRepositories returns those in which nothing is seen to keep the token from commenting.
func (a *adapter) checkRepositories(ctx context.Context, r *report, self account, names []string) (usable []string) {
	for _, name := range names {
		if err := a.tryRepository(ctx, r, name); err != nil {
			r.note("it cannot comment in %s: %v", name, err)
			continue
		}
		usable = append(usable, name)
		if !slices.Contains(a.audience.staff, memberAssociation) {
			continue
		}
		if _, err := a.api.standingOf(ctx, route{Repository: name}, self.login); err != nil {
			r.note("in %s it cannot ask who is staff, and counts whoever can be assigned an issue; "+
				"give %s the Write role there", name, self.login)
		}
	}
	return usable
}

// tryRepository posts a comment without a body, since nothing else shows what a fine-grained
// token may do. GitHub refuses it as forbidden, or if the token may comment, as invalid.
func (a *adapter) tryRepository(ctx context.Context, r *report, name string) error {
	in := route{Repository: name}
	threads, err := a.api.get(ctx, in.scope(), in.scope().owner+"/issues?state=all&per_page="+pageSize, needsComments)
	if err != nil || !a.api.isFineGrained() {
		return err
	}
	for _, kind := range []threadKind{issues, pullRequests} {
		if !slices.Contains(a.audience.threads, string(kind)) {
			continue
		}
		in.Number = firstUnlocked(threads.json, kind)
		if in.Number == 0 {
			r.note("%s has no %s in which to try the token", name, kind)
			continue
		}
		refused, err := a.api.do(ctx, call{
			scope: in.scope(), method: http.MethodPost, url: a.api.restURL + in.postPath(), body: []byte("{}"),
			want: http.StatusUnprocessableEntity,
		})
		if refused.Status == http.StatusForbidden && !refused.rateLimited() {
			return fmt.Errorf("GitHub refuses it in %s; %s", kind, fineGrainedCure)
		} else if err != nil {
			return err
		}
		r.note("it may comment in the %s of %s", kind, name)
	}
	return nil
}

func firstUnlocked(threads gjson.Result, kind threadKind) int64 {
	for _, t := range threads.Array() {
		if !t.Get("locked").Bool() && t.Get("pull_request").IsObject() == (kind == pullRequests) {
			return t.Get("number").Int()
		}
	}
	return 0
}

// scopesOf reads a classic token's scopes. No other kind has the header.
func scopesOf(h http.Header) (scopes []string, classic bool) {
	values := h.Values("X-OAuth-Scopes")
	return strings.Fields(strings.ReplaceAll(strings.Join(values, " "), ",", " ")), len(values) > 0
}

func (c *client) isFineGrained() bool { return strings.HasPrefix(string(c.token), fineGrainedPrefix) }

// repositories names those of the token's account that were last pushed to.
func (c *client) repositories(ctx context.Context) (names []string, err error) {
	listed, err := c.get(ctx, scope{}, "/user/repos?sort=pushed&per_page="+pageSize, "")
	for _, repository := range listed.json.Array() {
		name := repository.Get("full_name").Str
		if len(names) < maxTried && repositoryName.MatchString(name) && !repository.Get("archived").Bool() {
			names = append(names, name)
		}
	}
	return names, err
}
