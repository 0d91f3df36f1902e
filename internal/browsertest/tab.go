package browsertest

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// object is the parameters of a DevTools command.
type object = map[string]any

// Tab is one tab. Its [Document] is the top page.
type Tab struct {
	Document
	// Context is for chromedp's own actions.
	Context context.Context
	t       testing.TB

	mu       sync.Mutex
	problems []string
	// worlds maps a frame's id to its latest execution context.
	worlds map[string]int64
}

func newTab(t testing.TB, parent context.Context, options ...chromedp.ContextOption) *Tab {
	t.Helper()
	ctx, closeTab := chromedp.NewContext(parent, options...)
	t.Cleanup(closeTab)
	if err := chromedp.Do(ctx); err != nil {
		t.Fatalf("open a tab: %v", err)
	}
	tab := &Tab{Context: ctx, t: t, worlds: map[string]int64{}}
	tab.Document = Document{tab: tab}
	tab.collectProblems()
	tab.trackWorlds()
	tab.Resize(1280, 800)
	tab.Scheme("light")
	return tab
}

// Sibling opens a tab that shares this one's cookies and storage.
func (tab *Tab) Sibling() *Tab { tab.t.Helper(); return newTab(tab.t, tab.Context) }

func (tab *Tab) collectProblems() {
	messages := chromedp.Console(tab.Context)
	go func() {
		for m, err := range messages {
			if err != nil {
				return
			}
			if (m.Type == chromedp.ConsoleError || m.IsException()) && !strings.HasSuffix(m.URL, "/favicon.ico") {
				tab.mu.Lock()
				tab.problems = append(tab.problems, m.Text+" "+m.URL)
				tab.mu.Unlock()
			}
		}
	}()
}

func (tab *Tab) trackWorlds() {
	created, stop := chromedp.FromContext(tab.Context).Target.Subscribe("Runtime.executionContextCreated")
	context.AfterFunc(tab.Context, stop)
	go func() {
		for raw := range created {
			var event struct {
				Context struct {
					ID      int64
					AuxData struct {
						FrameID   string
						IsDefault bool
					}
				}
			}
			if json.Unmarshal(raw, &event) == nil && event.Context.AuxData.IsDefault {
				tab.mu.Lock()
				tab.worlds[event.Context.AuxData.FrameID] = event.Context.ID
				tab.mu.Unlock()
			}
		}
	}()
}

// Problems returns the console errors, uncaught exceptions, failed requests and
// content-policy violations so far, frames included.
func (tab *Tab) Problems() []string {
	tab.mu.Lock()
	defer tab.mu.Unlock()
	return slices.Clone(tab.problems)
}

// ExpectNoProblems fails the test for each problem that holds none of the expected texts.
func (tab *Tab) ExpectNoProblems(expected ...string) {
	tab.t.Helper()
	for _, problem := range tab.Problems() {
		if !slices.ContainsFunc(expected, func(text string) bool { return strings.Contains(problem, text) }) {
			tab.t.Errorf("the browser reported: %s", problem)
		}
	}
}

// Do runs chromedp actions.
func (tab *Tab) Do(actions ...chromedp.Action[chromedp.Void]) {
	tab.t.Helper()
	ctx, cancel := context.WithTimeout(tab.Context, patience)
	defer cancel()
	tab.must(chromedp.Do(ctx, actions...))
}

// Command sends a DevTools command, such as Network.emulateNetworkConditions.
func (tab *Tab) Command(method string, params map[string]any) {
	tab.t.Helper()
	tab.must(call(tab, method, params, &struct{}{}))
}

func call[T any](tab *Tab, method string, params object, result *T) error {
	ctx, cancel := context.WithTimeout(tab.Context, patience)
	defer cancel()
	var raw json.RawMessage
	if err := chromedp.FromContext(ctx).Target.Call(ctx, method, params, &raw); err != nil {
		return err
	}
	return json.Unmarshal(raw, result)
}

func (tab *Tab) must(err error) {
	tab.t.Helper()
	if err != nil {
		tab.t.Fatalf("%v; the browser reported %q", err, tab.Problems())
	}
}

// Go loads a page.
func (tab *Tab) Go(url string) { tab.t.Helper(); tab.Do(chromedp.Navigate(url)) }

// Reload loads the page again.
func (tab *Tab) Reload() { tab.t.Helper(); tab.Do(chromedp.Reload()) }

// Resize sets the viewport.
func (tab *Tab) Resize(width, height int64) {
	tab.t.Helper()
	tab.Do(chromedp.EmulateViewport(width, height))
}

// Phone sets the viewport of a touch screen.
func (tab *Tab) Phone(width, height int64) {
	tab.t.Helper()
	tab.Do(chromedp.EmulateViewport(width, height, chromedp.EmulateMobile, chromedp.EmulateTouch))
}

// Scheme sets the preferred colour scheme: light or dark. Motion is always
// reduced, so that no click or screenshot meets an animation midway.
func (tab *Tab) Scheme(scheme string) {
	tab.t.Helper()
	tab.Command("Emulation.setEmulatedMedia", object{"features": []object{
		{"name": "prefers-color-scheme", "value": scheme}, {"name": "prefers-reduced-motion", "value": "reduce"},
	}})
}

// Press sends keys to whatever has the focus. Package chromedp/kb names the special ones.
func (tab *Tab) Press(keys string, modifiers ...chromedp.Modifier) {
	tab.t.Helper()
	if keys != kb.Enter {
		tab.Do(chromedp.KeyEvent(keys, chromedp.KeyModifiers(modifiers...)))
		return
	}
	// chromedp types the line break even where the page prevents it, which no keyboard does.
	var held chromedp.Modifier
	for _, modifier := range modifiers {
		held |= modifier
	}
	for _, phase := range []string{"keyDown", "keyUp"} {
		tab.Command("Input.dispatchKeyEvent", object{
			"type": phase, "key": "Enter", "code": "Enter", "windowsVirtualKeyCode": 13, "text": "\r", "modifiers": int64(held),
		})
	}
}

// Screenshot saves the viewport as name.png in the folder that GATEWAY_TEST_SCREENSHOTS names, if any.
func (tab *Tab) Screenshot(name string) {
	tab.t.Helper()
	dir := os.Getenv("GATEWAY_TEST_SCREENSHOTS")
	if dir == "" {
		return
	}
	var shot struct{ Data []byte }
	tab.must(call(tab, "Page.captureScreenshot", object{}, &shot))
	tab.must(os.MkdirAll(dir, 0o750))
	tab.must(os.WriteFile(filepath.Join(dir, name+".png"), shot.Data, 0o600))
}
