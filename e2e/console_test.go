package e2e

import (
	"bufio"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"chatgateway/internal/testkit/apptest"
	"chatgateway/internal/testkit/dbtest"
)

// cookieHolder calls the API as a browser that has signed in.
type cookieHolder struct {
	client *apptest.Client
	cookie *http.Cookie
}

func signInWith(c *apptest.Client, field, value string) apptest.Answer {
	c.T.Helper()
	return c.Send(http.MethodPost, "/v1/session", nil, []byte(apptest.JSON(map[string]string{field: value})))
}

func holdCookie(c *apptest.Client, token string) cookieHolder {
	c.T.Helper()
	cookie, err := http.ParseSetCookie(signInWith(c, "token", token).Expect(http.StatusOK).Header.Get("Set-Cookie"))
	if err != nil {
		c.T.Fatal(err)
	}
	return cookieHolder{c, cookie}
}

func (h cookieHolder) header(namesAndValues ...string) http.Header {
	header := http.Header{"Cookie": {h.cookie.Name + "=" + h.cookie.Value}}
	for i := 0; i < len(namesAndValues); i += 2 {
		header.Set(namesAndValues[i], namesAndValues[i+1])
	}
	return header
}

func (h cookieHolder) do(method, path string, headers ...string) apptest.Answer {
	h.client.T.Helper()
	return h.client.Send(method, path, h.header(headers...), nil)
}

// changes returns the names of the stream's events, and is closed at its end.
func (h cookieHolder) changes() <-chan string {
	t := h.client.T
	t.Helper()
	req, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, h.client.URL+"/v1/stream", nil)
	req.Header = h.header()
	resp, err := h.client.HTTP.Do(req) //nolint:bodyclose // closed by its reader
	if err != nil || resp.StatusCode != http.StatusOK {
		t.Fatalf("open the stream: %v, %v", resp, err)
	}
	events := make(chan string, 1000)
	go func() {
		defer close(events)
		defer resp.Body.Close()
		for lines := bufio.NewScanner(resp.Body); lines.Scan(); {
			if name, ok := strings.CutPrefix(lines.Text(), "event: "); ok {
				events <- name
			}
		}
	}()
	return events
}

func TestASessionEndsAtSignOutOrWithItsToken(t *testing.T) {
	withRig(t, setup{pull: true}, func(t *testing.T, r *rig) {
		signInWith(r.Client, "token", "a-token-of-nobody").Expect(401, "unauthorized")
		signInWith(r.Client, "token", "").Expect(401, "unauthorized")
		signInWith(r.Client, "token", apptest.WorkerToken).Expect(401, "unauthorized")
		lead := holdCookie(r.Client, apptest.OwnerToken)
		left := holdCookie(r.Client, apptest.OwnerToken)
		second := holdCookie(r.Client, apptest.ColleagueToken)
		if c := lead.cookie; !c.HttpOnly || c.SameSite != http.SameSiteStrictMode ||
			strings.Contains(c.Value, apptest.OwnerToken) {
			t.Errorf("the cookie is %v", c)
		}
		lead.do(http.MethodGet, "/v1/session").
			Has("operator.id", "lead", "roles", `["owner"]`, "team.#.name", `["Lead","Second"]`)

		left.do(http.MethodDelete, "/v1/session").Expect(204)
		left.do(http.MethodGet, "/v1/session").Expect(401, "unauthorized")
		r.Restart()
		left.do(http.MethodGet, "/v1/session").Expect(401, "unauthorized")
		lead.do(http.MethodGet, "/v1/conversations").Expect(200)

		link := r.Post("/v1/sign-in-links", "").Expect(201).Text("url")
		r.Config += "\noperators:\n  lead: {token: the-new-token-of-lead}\n  second: {token: \"${COLLEAGUE_TOKEN}\"}\n"
		r.Restart()
		lead.do(http.MethodGet, "/v1/conversations").Expect(401, "unauthorized")
		signInWith(r.Client, "link", strings.TrimPrefix(link, r.URL+"/console#link=")).Expect(401, "unauthorized")
		second.do(http.MethodGet, "/v1/conversations").Expect(200)
		if strings.Contains(r.Log(), lead.cookie.Value) {
			t.Error("the log holds a session")
		}
	})
}

func TestALinkSignsInOnce(t *testing.T) {
	withRig(t, setup{pull: true}, func(t *testing.T, r *rig) {
		link := r.As(apptest.ColleagueToken).Post("/v1/sign-in-links", "").Expect(201).Text("url")
		var admitted atomic.Int32
		var tries sync.WaitGroup
		for range 8 {
			tries.Go(func() {
				if signInWith(r.Client, "link", strings.TrimPrefix(link, r.URL+"/console#link=")).Text("operator.id") == "second" {
					admitted.Add(1)
				}
			})
		}
		tries.Wait()
		if admitted.Load() != 1 {
			t.Errorf("the link signed in %d times", admitted.Load())
		}
		holdCookie(r.Client, apptest.OwnerToken).do(http.MethodPost, "/v1/sign-in-links").Expect(401, "unauthorized")
	})
}

func TestASessionWorksOnlyFromTheConsolesOrigin(t *testing.T) {
	t.Parallel()
	const public = "https://chat.example.com"
	r := newRig(t, dbtest.Chosen(t), setup{pull: true, more: "public_url: " + public})
	path, lead := r.open("k", "Hello"), holdCookie(r.Client, apptest.OwnerToken)
	if !lead.cookie.Secure || !strings.HasPrefix(lead.cookie.Name, "__Host-") {
		t.Errorf("under https the cookie is %v", lead.cookie)
	}
	for _, foreign := range [][]string{
		{"Sec-Fetch-Site", "cross-site", "Origin", "https://example.org"},
		{"Sec-Fetch-Site", "same-site", "Origin", "https://www.example.com"},
		{"Origin", "https://example.org"},
		{"Origin", "null"},
	} {
		lead.do(http.MethodPost, path+"/takeover", foreign...).Expect(403, "cross_origin")
		lead.do(http.MethodDelete, path, foreign...).Expect(403, "cross_origin")
		lead.do(http.MethodDelete, "/v1/session", foreign...).Expect(403, "cross_origin")
		lead.do(http.MethodPost, "/v1/session", foreign...).Expect(403, "cross_origin")
		if allowed := lead.do(http.MethodGet, path, foreign...).Header.Get("Access-Control-Allow-Origin"); allowed != "" {
			t.Errorf("%s may read a conversation", allowed)
		}
	}
	r.Get(path).Has("handoff.state", "agent")
	lead.do(http.MethodPost, path+"/takeover", "Sec-Fetch-Site", "same-origin").Has("handoff.operator", "lead")
	lead.do(http.MethodPost, path+"/handback", "Origin", public).Has("handoff.state", "agent")
}

func TestTheConsoleIsServedUnderAStrictPolicy(t *testing.T) {
	t.Parallel()
	r := newRig(t, dbtest.Chosen(t), setup{pull: true})
	page := r.As("").Get("/console").Expect(200)
	policy := page.Header.Get("Content-Security-Policy")
	for _, directive := range []string{
		"default-src 'none'", "script-src 'self';", "frame-ancestors 'none'", "require-trusted-types-for 'script'",
	} {
		if !strings.Contains(policy, directive) || strings.Contains(policy, "unsafe") {
			t.Errorf("the policy %q is not strict in %s", policy, directive)
		}
	}
	for _, asset := range regexp.MustCompile(`console/assets/[\w./-]+`).FindAllString(page.Raw, -1) {
		tag := r.Get("/" + asset).Expect(200).Header.Get("ETag")
		r.Send(http.MethodGet, "/"+asset, http.Header{"If-None-Match": {tag}}, nil).Expect(http.StatusNotModified)
	}
	r.Get("/console/assets/absent.js").Expect(404, "not_found")
}

func TestTheStreamTellsOfChangesUntilItsSessionEnds(t *testing.T) {
	withRig(t, setup{pull: true}, func(t *testing.T, r *rig) {
		r.As("").Get("/v1/stream").Expect(401, "unauthorized")
		lead := holdCookie(r.Client, apptest.OwnerToken)
		events := lead.changes()
		expect := func(want string) {
			t.Helper()
			if got := apptest.Next(t, events); got != want {
				t.Fatalf("the stream gave %q, want %q", got, want)
			}
		}
		expect("changed")
		r.Post("/v1/inbox", `{"operator": "lead", "subject": "Look"}`).Expect(201)
		expect("changed")
		path := r.open("k", "Hello")
		expect("changed")
		lead.do(http.MethodDelete, "/v1/session").Expect(204)
		r.Post(path+"/takeover", "").Expect(200)
		for apptest.Next(t, events) != "" {
		}
	})
}

func TestSavedRepliesAreSharedAndChangedByTheirAuthorOrAnOwner(t *testing.T) {
	withRig(t, setup{pull: true}, func(t *testing.T, r *rig) {
		const list = "/v1/saved-replies"
		second := r.As(apptest.ColleagueToken)
		r.Get(list).Has("items", "[]")
		leads := list + "/" + r.Post(list, `{"title": " refund ", "text": "It is on its way."}`).Expect(201).
			Has("title", "refund", "author", "lead").Text("id")
		seconds := list + "/" + second.Post(list, `{"title": "Thanks", "text": "Thank you."}`).Expect(201).Text("id")
		second.Get(list).Has("items.#.title", `["refund","Thanks"]`)

		second.Do(http.MethodPut, leads, `{"title": "Mine", "text": "Now"}`).Expect(403, "forbidden")
		second.Do(http.MethodDelete, leads, "").Expect(403, "forbidden")
		second.Do(http.MethodPut, seconds, `{"title": "Bye", "text": "Goodbye."}`).Has("text", "Goodbye.", "author", "second")
		r.Get(list).Has("items.#.title", `["Bye","refund"]`)
		r.Do(http.MethodDelete, seconds, "").Expect(204)
		r.Do(http.MethodDelete, seconds, "").Expect(404, "not_found")

		for _, wording := range [][2]string{
			{" ", "Text"}, {"Title", ""}, {strings.Repeat("語", 81), "Text"}, {"Title", strings.Repeat("x", 10_001)},
		} {
			r.Post(list, fmt.Sprintf(`{"title": %q, "text": %q}`, wording[0], wording[1])).Expect(400, "malformed")
		}
		r.As("").Get(list).Expect(401, "unauthorized")
	})
}
