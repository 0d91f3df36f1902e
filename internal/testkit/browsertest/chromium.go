package browsertest

import (
	"context"
	"os"
	"slices"
	"testing"

	"github.com/chromedp/chromedp"
)

// Start runs the Chromium on PATH until the test ends. Its headless shell needs far less processor time.
func Start(t testing.TB) *Browser {
	t.Helper()
	options := append(slices.Clone(chromedp.DefaultExecAllocatorOptions[:]),
		chromedp.ExecPath(findProgram(t, "chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")),
		chromedp.DisableGPU,
		chromedp.WSURLReadTimeout(patience),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // it will not start as root otherwise
		chromedp.Flag("disable-background-networking", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-smooth-scrolling", true),
		// A mouse for media queries, which a headless Chromium otherwise lacks.
		chromedp.Flag("blink-settings",
			"primaryPointerType=4,availablePointerTypes=4,primaryHoverType=2,availableHoverTypes=2"),
		// Keeps frames in their tab's process, within reach. Origins stay apart.
		chromedp.Flag("disable-site-isolation-trials", true),
	)
	allocator, release := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, stop := chromedp.NewContext(allocator)
	t.Cleanup(func() {
		_ = chromedp.Cancel(ctx) // a gentle end, so that the profile can be removed
		stop()
		release()
	})
	if err := chromedp.Do(ctx); err != nil {
		t.Fatalf("start Chromium: %v", err)
	}
	return &Browser{name: "chromium", tabs: chromium{ctx}}
}

type chromium struct{ ctx context.Context }

func (c chromium) open(events *journal) (driver, func(), error) {
	return openChromiumTab(c.ctx, events, chromedp.WithNewBrowserContext())
}

// Command sends a DevTools command, such as Input.imeSetComposition. It works in Chromium only.
func (tab *Tab) Command(method string, params map[string]any) {
	tab.t.Helper()
	_, err := tab.devTools(method).call(method, params)
	tab.must(err)
}

func (tab *Tab) devTools(wanted string) *chromiumTab {
	tab.t.Helper()
	c, ok := tab.driver.(*chromiumTab)
	if !ok {
		tab.t.Fatalf("%s needs DevTools, which only Chromium has; ask Browser.Name first", wanted)
	}
	return c
}
