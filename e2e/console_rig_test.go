package e2e

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"chatgateway/internal/apptest"
	"chatgateway/internal/browsertest"
	"chatgateway/internal/dbtest"
)

// consoleRig adds to a rig the widget "site", which the faq agent answers, and "review", whose replies are drafts.
type consoleRig struct {
	*rig
	browser *browsertest.Browser
}

// newConsoleRig takes the script of app's receiver, which may be nil, and more of the configuration.
func newConsoleRig(t *testing.T, browser *browsertest.Browser, party func(*apptest.Call), more string) *consoleRig {
	t.Helper()
	if party == nil {
		party = apptest.Accept
	}
	r := &rig{party: apptest.NewPeer(t, party)}
	r.Gateway = apptest.StartOn(t, dbtest.Chosen(t), fmt.Sprintf(`
agents:
  bot: {kind: pull, token: "${WORKER_TOKEN}", max_attempts: 1}
  faq: {kind: faq}
channels:
  app: {kind: webhook, agent: bot, secrets: ["${SECRET}"], reply_url: %q, limits: {chars_per_message: 300}}
  review: {kind: webhook, agent: bot, secrets: ["${SECRET}"], mode: approve}
  site: {kind: widget, agent: faq, demo: true, debounce: 0s}
%s`, r.party.URL, more))
	return &consoleRig{r, browser}
}

// seat is an operator's tab. It reaches the gateway through a proxy of its own, under a prefix.
type seat struct {
	*browsertest.Tab
	console string
	proxy   *httptest.Server
	// The proxy's faults.
	down, buffering, loseAnswer atomic.Bool
}

func (r *consoleRig) emptySeat() *seat {
	s := &seat{}
	target, _ := url.Parse(r.URL)
	forward := httputil.NewSingleHostReverseProxy(target)
	forward.ErrorLog = log.New(io.Discard, "", 0)
	forward.ModifyResponse = func(resp *http.Response) error {
		if s.down.Load() || (resp.StatusCode == http.StatusCreated && s.loseAnswer.Swap(false)) {
			return errors.New("lost")
		}
		return nil
	}
	s.proxy = httptest.NewServer(http.StripPrefix("/support", http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if s.down.Load() {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		ctx, cancel := context.WithCancel(req.Context())
		defer cancel()
		defer context.AfterFunc(r.T.Context(), cancel)() // an open stream would hold up Close
		if s.buffering.Load() && req.URL.Path == "/v1/stream" {
			<-ctx.Done()
			return
		}
		forward.ServeHTTP(w, req.WithContext(ctx))
	})))
	r.T.Cleanup(s.proxy.Close)
	s.Tab, s.console = r.browser.Tab(r.T), s.proxy.URL+"/support/console"
	return s
}

// link returns a sign-in link that leads through the seat's proxy.
func (r *consoleRig) link(s *seat, token string) string {
	r.T.Helper()
	return strings.Replace(r.As(token).Post("/v1/sign-in-links", "").Text("url"), r.URL+"/console", s.console, 1)
}

func (r *consoleRig) seat(token string) *seat {
	r.T.Helper()
	s := r.emptySeat()
	s.Go(r.link(s, token))
	s.AwaitVisible(".queue-scroll :is(.rows, .empty)")
	return s
}

func (s *seat) disconnect() {
	s.down.Store(true)
	s.proxy.CloseClientConnections()
}

func (s *seat) visit(route string) {
	s.Eval(fmt.Sprintf(`location.hash === %[1]q || new Promise(arrived => {
		addEventListener("hashchange", () => arrived(), {once: true});
		location.hash = %[1]q;
	})`, "#/"+route))
	s.Await(`!document.querySelector(".loading")`)
}

// read opens the conversation at an API path.
func (s *seat) read(path string) {
	s.visit(strings.TrimPrefix(path, "/v1/") + "?queue=open")
	s.AwaitVisible("#composer")
}

func (s *seat) write(text string) {
	s.Type("#composer", text)
	s.Press(kb.Enter)
}

// press clicks a button by its name, once it can be pressed.
func (s *seat) press(name string) { s.Click(`[name="` + name + `"]:enabled:not([aria-busy])`) }

// answerDialog presses a button of the dialog that says text.
func (s *seat) answerDialog(text, button string) {
	s.AwaitText("dialog", text)
	s.Eval(`void (window.answered = document.querySelector("dialog"))`)
	s.Click(`dialog [name="` + button + `"]`)
	s.Await(`!answered.isConnected`)
}

// awaitAll waits until the texts of all that match, joined by "|", are want.
func (s *seat) awaitAll(selector, want string) {
	s.AwaitValue(fmt.Sprintf(`[...document.querySelectorAll(%q)].map(e => e.textContent).join("|")`, selector), want)
}

// shortcut presses keys outside any field. Unlike Press, it types nothing that the page prevents.
func (s *seat) shortcut(keys string) {
	s.Eval(`document.activeElement.blur()`)
	for _, key := range keys {
		s.Command("Input.dispatchKeyEvent", map[string]any{"type": "keyDown", "key": string(key), "text": string(key)})
	}
}
