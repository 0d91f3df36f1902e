package e2e

import (
	"bytes"
	"fmt"
	"html"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"

	"chatgateway/internal/testkit/apptest"
	"chatgateway/internal/testkit/browsertest"
	"chatgateway/internal/testkit/dbtest"
)

const (
	widgetLauncher = "#chat-gateway >>> button"
	widgetNotice   = "#chat-gateway >>> .notice"
	widgetFrame    = "#chat-gateway >>> iframe"
	widgetBubbles  = `[...document.querySelectorAll("#log .bubble, #pending .bubble")]
		.map(b => b.textContent.trim()).join("|")`
	widgetDraft = `document.querySelector("#text").value`
	// widgetKept is everything in the frame's storage: its texts, and the number of its files.
	widgetKept = `(async () => {
		const done = (request) => new Promise((resolve) => request.onsuccess = () => resolve(request.result));
		let files = 0;
		for (const {name} of await indexedDB.databases()) {
			const database = await done(indexedDB.open(name));
			files += await done(database.transaction("files").objectStore("files").count());
			database.close();
		}
		const kept = [...Object.values(localStorage), ...Object.values(sessionStorage)];
		return kept.map((value) => JSON.parse(value).text).join("") + files;
	})()`
)

// widgetSite is another site, under a strict content policy, that reaches the gateway through a proxy.
// A page's query may give it an identity, a nonce that alone allows scripts, or a style in place of the policy.
type widgetSite struct {
	*widgetRig
	widgetTab
	page string
	// The proxy's faults. Under stalled, streams swallow what they are sent.
	buffering, stalled, loseReceipt atomic.Bool
	// fault reports whether it has dealt with a request in the gateway's place.
	fault atomic.Pointer[proxyFault]
}

type proxyFault func(http.ResponseWriter, *http.Request) bool

// widgetTab is one of a visitor's tabs.
type widgetTab struct {
	t    *testing.T
	tab  *browsertest.Tab
	chat browsertest.Document
}

// newWidgetSite leaves its tab empty.
func newWidgetSite(
	t *testing.T, browser *browsertest.Browser, keys string, agent func(*apptest.Call), channels ...string,
) *widgetSite {
	t.Helper()
	s := &widgetSite{}
	site, proxy := httptest.NewUnstartedServer(nil), httptest.NewUnstartedServer(nil)
	s.page = "http://" + strings.Replace(site.Listener.Addr().String(), "127.0.0.1", "localhost", 1)
	keys = fmt.Sprintf("origins: [%q], %s", s.page, keys)
	s.widgetRig = newWidgetRig(t, dbtest.Chosen(t), keys, strings.Join(channels, "\n"), agent)
	proxy.Config.Handler = s.proxy()
	site.Config.Handler = shopPages("http://" + proxy.Listener.Addr().String())
	for _, server := range []*httptest.Server{site, proxy} {
		server.Start()
		t.Cleanup(server.Close)
	}
	s.widgetTab = newWidgetTab(t, browser.Tab(t))
	return s
}

func newWidgetTab(t *testing.T, tab *browsertest.Tab) widgetTab {
	return widgetTab{t, tab, tab.Frame()}
}

func shopPages(gateway string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		style, nonce, scripts := r.FormValue("style"), html.EscapeString(r.FormValue("nonce")), gateway
		if nonce != "" {
			scripts = "'nonce-" + nonce + "'"
		}
		if style == "" {
			const policy = "default-src 'none'; script-src %[2]s; connect-src %[1]s; frame-src %[1]s; img-src 'self'; "
			w.Header().Set("Content-Security-Policy", fmt.Sprintf(policy+"require-trusted-types-for 'script'", gateway, scripts))
		} else {
			style = "<style>" + style + "</style>"
		}
		fmt.Fprintf(w, `<!doctype html><html lang="en"><meta name="viewport" content="width=device-width">
			<title>Shop</title>%s<h1>Shop</h1><p>See the <a href="/next">next page</a>.</p>
			<script src="%s/widget.js" data-channel="site" data-identity="%s" nonce="%s" async></script>`,
			style, gateway, html.EscapeString(r.FormValue("identity")), nonce)
	}
}

func (s *widgetSite) proxy() http.HandlerFunc {
	target, _ := url.Parse(s.URL)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ErrorLog = log.New(io.Discard, "", 0)
	proxy.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	proxy.ModifyResponse = func(resp *http.Response) error {
		switch {
		case resp.StatusCode == http.StatusAccepted && s.loseReceipt.Swap(false):
			return io.ErrUnexpectedEOF
		case s.buffering.Load():
			body, err := io.ReadAll(resp.Body)
			_ = resp.Body.Close()
			resp.Body = io.NopCloser(bytes.NewReader(body))
			return err
		case strings.HasSuffix(resp.Request.URL.Path, "/stream"):
			resp.Body = stallingBody{resp.Body, &s.stalled}
		}
		return nil
	}
	return func(w http.ResponseWriter, r *http.Request) {
		if fault := s.fault.Load(); fault == nil || !(*fault)(w, r) {
			proxy.ServeHTTP(w, r)
		}
	}
}

type stallingBody struct {
	io.ReadCloser
	stalled *atomic.Bool
}

func (b stallingBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if b.stalled.Load() {
		n = 0
	}
	return n, err
}

func (s *widgetSite) setFault(fault proxyFault) { s.fault.Store(&fault) }

// refuse has the proxy answer with a status where the method and the path hold a text.
func (s *widgetSite) refuse(status int, text string) {
	s.tab.Allow(fmt.Sprint(status))
	s.setFault(func(w http.ResponseWriter, r *http.Request) bool {
		refused := strings.Contains(r.Method+" "+r.URL.Path, text)
		if refused {
			w.WriteHeader(status)
		}
		return refused
	})
}

func (s *widgetSite) mend() { s.fault.Store(nil) }

// hang has the proxy answer nothing until the returned function is called.
func (s *widgetSite) hang() (release func()) {
	released := make(chan struct{})
	s.setFault(func(_ http.ResponseWriter, r *http.Request) bool {
		select {
		case <-released:
		case <-s.t.Context().Done():
		case <-r.Context().Done():
		}
		return false
	})
	return func() { close(released) }
}

// visit loads the site's first page, and opens the chat.
func (s *widgetSite) visit() {
	s.t.Helper()
	s.tab.Go(s.page)
	s.open()
}

// pageOf returns the address of a page on which a user is signed in.
func (s *widgetSite) pageOf(subject string) string {
	return s.page + "/?identity=" + signIdentity(subject, time.Hour)
}

func (s *widgetSite) sibling(address string) widgetTab {
	s.t.Helper()
	other := newWidgetTab(s.t, s.tab.Sibling())
	other.tab.Go(address)
	return other
}

// stored waits until the texts of the visitor's messages in the one conversation are these.
func (s *widgetSite) stored(texts ...string) apptest.Answer {
	s.t.Helper()
	const said = `items.#(author.role=="party")#|#(kind=="message")#.text`
	return s.Await(s.conversation()+"/entries", said, apptest.JSON(texts))
}

func (s *widgetSite) conversation() string {
	s.T.Helper()
	return "/v1/conversations/" + s.Await("/v1/conversations", "items.#", "1").Text("items.0.id")
}

func (s *widgetSite) operatorSays(text string) {
	s.T.Helper()
	s.Post(s.conversation()+"/messages", apptest.JSON(map[string]string{"text": text})).Expect(http.StatusCreated)
}

func (s *widgetSite) setHidden(hidden bool) {
	s.T.Helper()
	s.chat.Eval(fmt.Sprintf(`Object.defineProperty(document, "hidden", {value: %t, configurable: true});
		document.dispatchEvent(new Event("visibilitychange"))`, hidden))
}

func (w widgetTab) open() {
	w.t.Helper()
	w.tab.Click(widgetLauncher)
	w.works()
}

// works waits for an open chat that is ready for the visitor.
func (w widgetTab) works() {
	w.t.Helper()
	w.tab.AwaitVisible(widgetFrame)
	w.chat.Await(`document.body.dataset.state`)
}

func (w widgetTab) isClosed() {
	w.t.Helper()
	w.tab.AwaitValue(browsertest.Find(widgetLauncher)+".ariaExpanded", "false")
}

func (w widgetTab) unread(badge string) {
	w.t.Helper()
	w.tab.AwaitValue(browsertest.Find(widgetLauncher)+"?.textContent", badge)
}

func (w widgetTab) write(text string) {
	w.t.Helper()
	w.chat.Type("#text", text)
	w.tab.Press(kb.Enter)
	w.chat.AwaitValue(widgetDraft, "")
}

func (w widgetTab) shows(bubbles ...string) {
	w.t.Helper()
	w.chat.AwaitValue(widgetBubbles, strings.Join(bubbles, "|"))
}

func (w widgetTab) identify(subject string, life time.Duration) {
	w.t.Helper()
	w.tab.Eval(`ChatGateway.identify("` + signIdentity(subject, life) + `")`)
}

// attach picks a new file, and returns its path.
func (w widgetTab) attach(name string, data []byte) string {
	w.t.Helper()
	path := w.pick(name, data)
	w.chat.AwaitText("#chosen", name)
	return path
}

func (w widgetTab) pick(name string, data []byte) string {
	w.t.Helper()
	path := filepath.Join(w.t.TempDir(), name)
	if err := os.WriteFile(path, data, 0o600); err != nil {
		w.t.Fatal(err)
	}
	w.chat.Choose("#files", path)
	return path
}

// hurry returns once an expression holds in the chat, and meanwhile ends its pauses between attempts.
func (w widgetTab) hurry(expression string) {
	w.t.Helper()
	w.chat.Await(`(` + expression + `) || !dispatchEvent(new Event("online"))`)
}

func (w widgetTab) expectLeavePrompts(want int) {
	w.t.Helper()
	if got := w.tab.LeavePrompts(); got != want {
		w.t.Errorf("the page has asked %d times before it was left, want %d", got, want)
	}
}
