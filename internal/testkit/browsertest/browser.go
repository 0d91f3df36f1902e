// Package browsertest drives a headless browser for tests, with the input that a person gives.
package browsertest

import (
	"os/exec"
	"testing"
	"time"

	"chatgateway/internal/testkit/need"
)

// patience is how long a test waits for the browser or a page.
const patience = 40 * time.Second

// Browser is a running browser.
type Browser struct {
	name string
	tabs opener
}

// Name is "chromium" or "firefox".
func (b *Browser) Name() string { return b.name }

// Tab opens a 1280×800 tab with cookies and storage of its own, until the test ends.
// The test fails then for each of the tab's [Tab.Problems] that it did not [Tab.Allow].
func (b *Browser) Tab(t testing.TB) *Tab {
	t.Helper()
	return newTab(t, b.tabs)
}

// findProgram returns the path of the first of names that is on PATH.
func findProgram(t testing.TB, names ...string) string {
	t.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	need.Missing(t, "no "+names[0]+" on PATH")
	return ""
}
