package github

import (
	"context"
	"net/http"
	"net/url"
	"regexp"
	"time"

	"github.com/tidwall/gjson"

	"chatgateway/channels"
	"chatgateway/internal/lib/httpcall"
	"chatgateway/internal/lib/payload"
	"chatgateway/internal/remote"
)

const (
	// maxAnswer holds a page of the longest comments.
	maxAnswer = 64 << 20
	pageSize  = "100"
)

var nextLink = regexp.MustCompile(`<([^>]*)>;\s*rel="next"`)

// client makes single calls to GitHub's API. Its errors are [*channels.SendError]s.
type client struct {
	http            *http.Client
	restURL, gqlURL string
	// One of token and app is set.
	token channels.Secret
	app   *appAuth
}

// scope says which of an App's installations makes a call. The zero value is
// the App itself. A token is the same in every scope.
type scope struct {
	// owner is the path of a repository or an organisation.
	owner string
	// installation is looked up by owner if it is zero.
	installation int64
}

// call is one request, and the only status that means it worked.
type call struct {
	scope  scope
	method string
	url    string
	body   []byte
	want   int
	// needs is the permission that it takes, for a refusal's cure.
	needs string
}

// answer is a response from GitHub. json is empty if the body is not JSON.
type answer struct {
	httpcall.Response
	json gjson.Result
	// token is what the request carried, to be kept out of errors.
	token string
}

func newAnswer(resp httpcall.Response, token string) answer {
	parsed, _ := payload.JSON(payload.UTF8(resp.Body))
	return answer{Response: resp, json: parsed, token: token}
}

// newClient returns nil if the settings hold no credentials.
func newClient(s Settings, base *http.Client) (c *client, err error) {
	if !s.canCall() {
		return nil, nil
	}
	c = &client{http: base, restURL: s.APIURL, gqlURL: graphQLURL(s.APIURL), token: s.Token}
	if s.App != nil {
		c.app, err = newAppAuth(*s.App, c)
	}
	return c, err
}

// do follows the redirects of a renamed or transferred repository.
func (c *client) do(ctx context.Context, call call) (answer, error) {
	for redirects := 0; ; redirects++ {
		a, err := c.doOnce(ctx, call)
		next, follow := c.redirect(call, a)
		if !follow || redirects == maxRedirects {
			return a, err
		}
		call.url = next
	}
}

func (c *client) doOnce(ctx context.Context, call call) (answer, error) {
	token, err := c.bearer(ctx, call.scope)
	if err != nil {
		return answer{}, remote.NothingSent(err)
	}
	a, err := c.exchange(ctx, call, token)
	asInstallation := c.app != nil && call.scope != scope{}
	switch {
	case err != nil, a.Status == call.want:
		return a, err
	case a.Status == http.StatusUnauthorized && asInstallation:
		c.app.forget()
		return a, channels.Fail(channels.Temporary,
			"GitHub no longer takes the App's installation token; the next attempt gets a new one")
	}
	return a, a.failure(call.needs, time.Now())
}

// bearer returns the token for the calls in a scope.
func (c *client) bearer(ctx context.Context, in scope) (string, error) {
	switch {
	case c.app == nil:
		return string(c.token), nil
	case in == scope{}:
		return c.app.signJWT(time.Now())
	}
	return c.app.token(ctx, in)
}

// exchange makes one request, and fails only if no answer comes.
func (c *client) exchange(ctx context.Context, call call, token string) (answer, error) {
	header := http.Header{
		"Authorization":        {"Bearer " + token},
		"Accept":               {"application/vnd.github+json"},
		"X-GitHub-Api-Version": {"2022-11-28"},
	}
	request := httpcall.Request{Method: call.method, URL: call.url, Header: header, Body: call.body}
	resp, err := remote.Do(ctx, c.http, request, maxAnswer)
	if err != nil {
		return answer{}, err
	}
	return newAnswer(resp, token), nil
}

// get reads a path under the REST address.
func (c *client) get(ctx context.Context, in scope, path, needs string) (answer, error) {
	a, err := c.do(ctx, call{scope: in, method: http.MethodGet, url: c.restURL + path, want: http.StatusOK, needs: needs})
	if err == nil && !a.json.Exists() {
		err = unreadable()
	}
	return a, remote.NothingSent(err)
}

// each visits the items of a paged list until visit returns false.
func (c *client) each(
	ctx context.Context, in scope, path string, query url.Values, needs string, visit func(gjson.Result) bool,
) error {
	query.Set("per_page", pageSize)
	seen := map[string]bool{}
	for page := query.Encode(); !seen[page]; {
		seen[page] = true
		a, err := c.get(ctx, in, path+"?"+page, needs)
		if err != nil {
			return err
		} else if !a.json.IsArray() {
			return remote.NothingSent(unreadable())
		}
		for _, item := range a.json.Array() {
			if !visit(item) {
				return nil
			}
		}
		link := nextLink.FindStringSubmatch(a.Header.Get("Link"))
		if link == nil {
			return nil
		}
		// Only the link's query is taken, so that credentials go nowhere but to api_url.
		next, err := url.Parse(link[1])
		if err != nil {
			break
		}
		page = next.RawQuery
	}
	return channels.Fail(channels.Temporary, "GitHub's links between the pages of a list lead nowhere")
}

// account is who the credentials belong to.
type account struct {
	login string
	// permissions, by name, and events are an App's.
	permissions, events gjson.Result
	// header describes a token.
	header http.Header
}

func (c *client) self(ctx context.Context) (account, error) {
	path, field := "/user", "login"
	if c.app != nil {
		path, field = "/app", "slug"
	}
	a, err := c.get(ctx, scope{}, path, "")
	self := account{
		login: bareLogin(a.json.Get(field).Str), header: a.Header,
		permissions: a.json.Get("permissions"), events: a.json.Get("events"),
	}
	if err == nil && self.login == "" {
		err = remote.NothingSent(unreadable())
	}
	return self, err
}
