package crawl_test

import (
	"io"
	"net/http"
	"net/url"
	"path"
	"strings"
	"testing"

	"chatgateway/internal/knowledge/crawl"
)

// site answers without a network, and notes what it was asked for.
type site struct {
	robots, sitemap, page, redirect string
	asked                           []*url.URL
}

func (s *site) RoundTrip(r *http.Request) (*http.Response, error) {
	s.asked = append(s.asked, r.URL)
	resp := &http.Response{StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {"text/html"}}}
	body := ""
	switch r.URL.Path {
	case "/robots.txt":
		body = s.robots
	case "/sitemap.xml":
		body = s.sitemap
	case "/docs/", "/docs/page":
		body = s.page
	case "/docs/moved":
		resp.StatusCode = http.StatusFound
		resp.Header.Set("Location", s.redirect)
	default:
		resp.StatusCode = http.StatusNotFound
	}
	resp.Body = io.NopCloser(strings.NewReader(body))
	return resp, nil
}

func FuzzNothingASiteSaysLeadsAwayFromIt(f *testing.F) {
	f.Add("User-agent: *\nDisallow: /docs/old\nSitemap: //other.example/map.xml", "",
		`<base href="/docs/x/.."><p>Text <a href="moved">a</a> <a href="//other.example/docs/">b</a>`, "page")
	f.Add("Sitemap: /sitemap.xml", `<urlset><url><loc>/docs/moved</loc></url><url><loc>/docs/page</loc></url></urlset>`,
		`<meta name="robots" content="nofollow"><h1>A</h1><p>Text`, "https://me@site.example/docs/../admin")
	f.Fuzz(func(t *testing.T, robots, sitemap, page, redirect string) {
		if strings.Contains(strings.ToLower(robots), "delay") {
			t.Skip("the crawl would wait")
		}
		s := &site{robots: robots, sitemap: sitemap, page: page, redirect: redirect}
		stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
		client := &http.Client{Transport: s, CheckRedirect: stay}
		result, _ := crawl.Site(t.Context(), client, "https://site.example/docs/", nil)
		for _, u := range s.asked {
			if u.Scheme != "https" || !strings.EqualFold(u.Host, "site.example") || u.User != nil {
				t.Fatalf("it asked for %s", u)
			}
		}
		for _, d := range result.Documents {
			if u, err := url.Parse(d.Path); err != nil || !strings.HasPrefix(path.Clean(u.Path), "/docs") {
				t.Fatalf("it kept %s", d.Path)
			}
		}
	})
}
