package browsertest_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"chatgateway/internal/browsertest"
)

// Other tests rely on an empty list of problems meaning that there were none.
func TestTabsAreApartAndReportViolationsInFrames(t *testing.T) {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		page := `<!doctype html><html lang="en"><title>Top</title><iframe title="Inner" src="/inner"></iframe>`
		if r.URL.Path == "/inner" {
			w.Header().Set("Content-Security-Policy", "default-src 'none'")
			page = `<!doctype html><input><script>document.title = "ran"</script>`
		}
		_, _ = io.WriteString(w, page)
	}))
	t.Cleanup(site.Close)
	browser := browsertest.Start(t)
	tab := browser.Tab(t)
	tab.Go(site.URL)
	tab.Frame().Type("input", "typed")
	tab.Frame().AwaitValue(`document.querySelector("input").value`, "typed")
	tab.Eval(`localStorage.mark = "first"`)

	for other, want := range map[*browsertest.Tab]string{tab.Sibling(): "first", browser.Tab(t): ""} {
		other.Go(site.URL)
		if got := other.Eval("localStorage.mark").String(); got != want {
			t.Errorf("another tab's storage has %q, want %q", got, want)
		}
	}
	if problems := tab.Problems(); len(problems) != 1 || !strings.Contains(problems[0], "Content Security Policy") {
		t.Errorf("problems = %q, want the one violation", problems)
	}
	tab.ExpectAccessible()
}
