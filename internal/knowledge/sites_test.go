package knowledge_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"chatgateway/internal/knowledge"
	"chatgateway/internal/testkit/apptest"
	"chatgateway/internal/testkit/dbtest"
	"chatgateway/internal/testkit/need"
	"chatgateway/sqlstore"
)

// site serves pages, in which HOST stands for its address. "503" fails, and "-> PATH" redirects.
type site struct {
	URL   string
	mu    sync.Mutex
	pages files
	asked []string
}

func newSite(t *testing.T, pages files) *site {
	s := &site{pages: pages}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.asked = append(s.asked, r.URL.Path)
		page := strings.ReplaceAll(s.pages[r.URL.Path], "HOST", s.URL)
		switch to, moved := strings.CutPrefix(page, "-> "); {
		case moved:
			http.Redirect(w, r, to, http.StatusFound)
		case page == "":
			http.NotFound(w, r)
		case page == "503":
			w.WriteHeader(http.StatusServiceUnavailable)
		default:
			fmt.Fprint(w, page)
		}
	}))
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

func (s *site) set(path, page string) { s.mu.Lock(); defer s.mu.Unlock(); s.pages[path] = page }

func (s *site) takeAsked() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	asked := slices.Sorted(slices.Values(s.asked))
	s.asked = nil
	return strings.Join(asked, " ")
}

func TestASiteIsReadByItsLinksOnlyUnderItsAddressAndAsRobotsAllow(t *testing.T) {
	other := newSite(t, files{})
	s := newSite(t, files{
		"/robots.txt": "User-agent: *\nDisallow: /help/private",
		"/help/": `<html><h1>Help</h1><p>Welcome.<nav><a href="a#x">a</a> <a href="a?again">a</a> <a href="private">p</a>` +
			`<a href="/helper">h</a> <a href="/help/%2e%2e/admin">u</a> <a href="old">o</a> <a href="away">w</a> ` +
			`<a href="quiet">q</a> <a href="gone">g</a> <a href="` + other.URL + `/help/">e</a></nav>`,
		"/help/a":     `<html><h1>Fruit</h1><h2 id="ap">Apples</h2><p>They are red.`,
		"/help/old":   "-> /help/new",
		"/help/new":   `<html><p>Pears are green.`,
		"/help/away":  "-> " + other.URL,
		"/help/quiet": `<html><meta name="robots" content="noindex"><p>Plums.`,
	})
	b := loaded(t, nil, knowledge.Settings{Sites: []string{s.URL + "/help/"}})
	const want = "/help/ /help/a /help/a /help/away /help/gone /help/new /help/old /help/quiet /help/sitemap.xml " +
		"/robots.txt /sitemap.xml"
	if asked := s.takeAsked() + other.takeAsked(); asked != want {
		t.Errorf("it asked for %s", asked)
	}
	status := b.Status()
	if status.Documents != 3 || status.SkippedCount != 4 || best(t, b, "apples").URL != s.URL+"/help/a#ap" {
		t.Errorf("%+v", status)
	}
}

func TestASitemapsPagesAreStoredAndOutliveTheSitesFailures(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, database string) {
		db := dbtest.Open(t, database, sqlstore.Options{})
		s := newSite(t, files{
			"/robots.txt": "Sitemap: HOST/maps.xml",
			"/maps.xml":   `<sitemapindex><sitemap><loc>HOST/one.xml</loc></sitemap></sitemapindex>`,
			"/one.xml":    `<urlset><url><loc> HOST/a </loc></url><url><loc>HOST/b</loc></url></urlset>`,
			"/a":          `<html><p>Apples, and <a href="/c">more</a>.`,
			"/b":          `<html><p>Pears.`,
		})
		settings := knowledge.Settings{Sites: []string{s.URL}, Refresh: time.Hour}
		running(t, db, settings)
		if asked := s.takeAsked(); asked != "/a /b /maps.xml /one.xml /robots.txt /sitemap.xml" {
			t.Errorf("it asked for %s", asked)
		}
		if next := running(t, db, settings); best(t, next, "pears").Path == "" || s.takeAsked() != "" {
			t.Error("the next start did not take the stored pages")
		}

		s.set("/a", "503")
		s.set("/b", "<html><p>Plums.")
		settings.Refresh = 10 * time.Millisecond
		b := running(t, db, settings)
		apptest.Until(t, "the change is read", func() bool { return best(t, b, "plums").Path != "" })
		s.set("/robots.txt", "503")
		awaitState(t, b, knowledge.Failed)
		if best(t, b, "apples").Path == "" || best(t, b, "plums").Path == "" {
			t.Errorf("pages were lost: %+v", b.Status())
		}

		need.NoError(t, knowledge.Library{}.Sweep(t.Context(), envOn(db)))
		if left := loaded(t, db, settings).Status(); left.Documents > 0 {
			t.Errorf("a sweep left %+v", left)
		}
	})
}
