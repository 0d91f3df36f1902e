package browsertest_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"runtime"
	"slices"
	"strings"
	"testing"

	"chatgateway/internal/testkit/browsertest"
	"chatgateway/internal/testkit/need"
)

// scenarios maps a subtest's name to its body.
type scenarios map[string]func(*testing.T, *browsertest.Browser)

func inEachBrowser(t *testing.T, tests scenarios) {
	need.AllChecks(t)
	t.Parallel()
	for name, start := range map[string]func(testing.TB) *browsertest.Browser{
		"chromium": browsertest.Start, "firefox": browsertest.StartFirefox,
	} {
		t.Run(name, func(t *testing.T) {
			browser := start(t)
			if browser.Name() != name {
				t.Fatalf("the browser is %s", browser.Name())
			}
			for name, test := range tests {
				t.Run(name, func(t *testing.T) { test(t, browser) })
			}
		})
	}
}

// site serves pages. In them, OTHER stands for the same site under another origin.
type site struct {
	*http.ServeMux
	URL, other string
}

func newSite(t testing.TB, home string) *site {
	s := &site{ServeMux: http.NewServeMux()}
	server := httptest.NewServer(s)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	s.URL = server.URL
	s.other = strings.Replace(server.URL, "127.0.0.1", "localhost", 1)
	s.page("/{$}", home)
	return s
}

func (s *site) page(path, body string) {
	const head = `<!doctype html><html lang="en"><meta charset="utf-8"><title>Page</title>
		<meta name="viewport" content="width=device-width"><script>const heard = []</script>`
	s.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, head+strings.ReplaceAll(body, "OTHER", s.other))
	})
}

// stream serves at /stream each line that it is given, and never ends.
func (s *site) stream() chan<- string {
	lines := make(chan string, 10)
	s.HandleFunc("/stream", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		w.Header().Set("Cache-Control", "no-store")
		for line := "open"; ; {
			_, _ = fmt.Fprintf(w, "data: %s\n\n", line)
			_ = http.NewResponseController(w).Flush()
			select {
			case line = <-lines:
			case <-r.Context().Done():
				return
			}
		}
	})
	return lines
}

// show opens a tab on a site of one page.
func show(t testing.TB, browser *browsertest.Browser, body string) *browsertest.Tab {
	s := newSite(t, body)
	tab := browser.Tab(t)
	tab.Go(s.URL)
	return tab
}

// doomed stands in for a test that is meant to fail.
type doomed struct {
	testing.TB
	ctx      context.Context
	cleanups []func()
	failures []string
}

func (d *doomed) Context() context.Context { return d.ctx }

func (d *doomed) Cleanup(cleanup func()) { d.cleanups = append(d.cleanups, cleanup) }

func (d *doomed) Errorf(format string, args ...any) {
	d.failures = append(d.failures, fmt.Sprintf(format, args...))
}

func (d *doomed) Fatalf(format string, args ...any) {
	d.Errorf(format, args...)
	runtime.Goexit()
}

// expectFailures runs test to its end, and wants one failure for each text and no other.
func expectFailures(t *testing.T, test func(testing.TB), texts ...string) {
	t.Helper()
	ctx, end := context.WithCancel(t.Context())
	d := &doomed{TB: t, ctx: ctx}
	go func() {
		defer end()
		test(d)
	}()
	<-ctx.Done()
	for _, cleanup := range slices.Backward(d.cleanups) {
		cleanup()
	}
	for _, text := range texts {
		i := slices.IndexFunc(d.failures, func(failure string) bool { return strings.Contains(failure, text) })
		if i < 0 {
			t.Errorf("no failure says %q", text)
			continue
		}
		d.failures = slices.Delete(d.failures, i, i+1)
	}
	for _, failure := range d.failures {
		t.Errorf("unexpected failure: %s", failure)
	}
}
