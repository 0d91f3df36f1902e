package browsertest

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// Tab is one tab. Its [Document] is the top page.
type Tab struct {
	Document
	// Context is for chromedp's own actions, and nil in other browsers.
	Context context.Context

	t        testing.TB
	driver   driver
	events   *journal
	patience time.Duration
	// screenshots is the folder for them, or empty.
	screenshots string

	screen     screen
	connection connection
	lastTap    tapMade

	allowed []string
	// judged is how many of the problems have been checked.
	judged int
}

func newTab(t testing.TB, parent opener) *Tab {
	t.Helper()
	events := newJournal(t.Context())
	opened, closeTab, err := parent.open(events)
	if err != nil {
		t.Fatalf("open a tab: %v", err)
	}
	t.Cleanup(closeTab)
	tab := &Tab{t: t, driver: opened, events: events, patience: patience}
	tab.screenshots = os.Getenv("GATEWAY_TEST_SCREENSHOTS")
	tab.Document = Document{tab: tab}
	if c, ok := opened.(*chromiumTab); ok {
		tab.Context = c.ctx
	}
	t.Cleanup(func() {
		t.Helper()
		tab.ExpectNoProblems()
	})
	tab.Resize(1280, 800)
	tab.Scheme("light")
	return tab
}

// Sibling opens a tab that shares this one's cookies and storage.
func (tab *Tab) Sibling() *Tab {
	tab.t.Helper()
	return newTab(tab.t, tab.driver)
}

func (tab *Tab) must(err error) {
	tab.t.Helper()
	if err != nil {
		tab.t.Fatalf("%v; the browser reported %q", err, tab.Problems())
	}
}

// Go loads a page.
func (tab *Tab) Go(url string) {
	tab.t.Helper()
	tab.must(tab.driver.navigate(url))
}

// Reload loads the page again.
func (tab *Tab) Reload() {
	tab.t.Helper()
	tab.must(tab.driver.reload())
}

// Back presses the browser's back button.
func (tab *Tab) Back() {
	tab.t.Helper()
	tab.must(tab.driver.back())
}

// Front brings the tab to the front.
func (tab *Tab) Front() {
	tab.t.Helper()
	tab.must(tab.driver.front())
}

// Resize sets the viewport of a screen with a mouse.
func (tab *Tab) Resize(width, height int64) {
	tab.t.Helper()
	tab.screen = screen{width: width, height: height}
	tab.must(tab.driver.setScreen(tab.screen))
}

// Phone sets the viewport of a touch screen, on which a click is a tap.
func (tab *Tab) Phone(width, height int64) {
	tab.t.Helper()
	tab.screen = screen{width: width, height: height, touch: true}
	tab.must(tab.driver.setScreen(tab.screen))
}

// Scheme sets the preferred colour scheme: light or dark. Motion is always
// reduced, so that no click or screenshot meets an animation midway.
func (tab *Tab) Scheme(scheme string) {
	tab.t.Helper()
	tab.must(tab.driver.setScheme(scheme))
}

// Latency delays the answer to each request of the page and its frames. An open stream flows without delay.
func (tab *Tab) Latency(d time.Duration) {
	tab.t.Helper()
	tab.connection.latency = d
	tab.must(tab.driver.setConnection(tab.connection))
}

// Offline takes the network from the page and its frames, or gives it back.
// A stream that is already open goes on flowing; cut it at its server.
func (tab *Tab) Offline(offline bool) {
	tab.t.Helper()
	tab.connection.offline = offline
	tab.must(tab.driver.setConnection(tab.connection))
}

// Screenshot saves the viewport as name.png in the folder that GATEWAY_TEST_SCREENSHOTS names, if any.
func (tab *Tab) Screenshot(name string) {
	tab.t.Helper()
	dir := tab.screenshots
	if dir == "" {
		return
	}
	shot, err := tab.driver.screenshot()
	tab.must(err)
	tab.must(os.MkdirAll(dir, 0o750))
	tab.must(os.WriteFile(filepath.Join(dir, name+".png"), shot, 0o600))
}
