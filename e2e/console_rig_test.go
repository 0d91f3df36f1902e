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
	"time"

	"github.com/chromedp/chromedp/kb"

	"chatgateway/internal/testkit/apptest"
	"chatgateway/internal/testkit/browsertest"
	"chatgateway/internal/testkit/dbtest"
)

// consoleRig adds to a rig the widget "site", which the faq agent answers, and "review", whose replies are drafts.
type consoleRig struct {
	*rig
	workplace
}

// workplace is what an operator works with.
type workplace struct {
	browser *browsertest.Browser
	phone   bool
	latency time.Duration
}

// newConsoleRig takes the script of app's receiver, which may be nil, and more of the configuration.
// If that has knowledge, the agent "reader" answers from the base "docs".
func newConsoleRig(t *testing.T, place workplace, party func(*apptest.Call), more string) *consoleRig {
	t.Helper()
	if party == nil {
		party = apptest.Accept
	}
	var agents string
	if strings.Contains(more, "\nknowledge:") {
		agents = `  reader: {kind: pull, token: "` + readerToken + `", knowledge: [docs]}` + "\n"
	}
	r := &rig{party: apptest.NewPeer(t, party)}
	r.Gateway = apptest.StartOn(t, dbtest.Chosen(t), fmt.Sprintf(`
agents:
  bot: {kind: pull, token: "${WORKER_TOKEN}", max_attempts: 1}
  faq: {kind: faq}
%schannels:
  app: {kind: webhook, agent: bot, secrets: ["${SECRET}"], reply_url: %q, limits: {chars_per_message: 300}}
  review: {kind: webhook, agent: bot, secrets: ["${SECRET}"], mode: approve}
  site: {kind: widget, agent: faq, demo: true, debounce: 0s}
%s`, agents, r.party.URL, more))
	return &consoleRig{r, place}
}

// seat is an operator's tab. It reaches the gateway through a proxy of its own, under a prefix.
type seat struct {
	*browsertest.Tab
	workplace
	console string
	proxy   *httptest.Server
	// The proxy's faults.
	down, buffering, loseAnswer atomic.Bool
	// intercept, if set, sees each request first, and reports whether it has answered it.
	intercept atomic.Pointer[func(http.ResponseWriter, *http.Request) bool]
}

func (r *consoleRig) emptySeat() *seat {
	s := &seat{workplace: r.workplace}
	target, _ := url.Parse(r.URL)
	forward := httputil.NewSingleHostReverseProxy(target)
	forward.ErrorLog = log.New(io.Discard, "", 0)
	forward.ModifyResponse = func(resp *http.Response) error {
		if s.down.Load() || (resp.StatusCode == http.StatusCreated && s.loseAnswer.Swap(false)) {
			return errors.New("lost")
		}
		return nil
	}
	s.proxy = httptest.NewServer(http.StripPrefix("/support",
		http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
			if s.down.Load() {
				w.WriteHeader(http.StatusBadGateway)
				return
			}
			if intercept := s.intercept.Load(); intercept != nil && (*intercept)(w, req) {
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
	if r.phone {
		s.Phone(390, 844)
	}
	s.Allow("401 GET " + s.proxy.URL + "/support/v1/session") // how the page learns that nobody is signed in
	return s
}

// link returns a sign-in link that leads through the seat's proxy.
func (r *consoleRig) link(s *seat, token string) string {
	r.T.Helper()
	return strings.Replace(r.As(token).Post("/v1/sign-in-links", "").Text("url"), r.URL+"/console", s.console, 1)
}

// seat signs an operator in.
func (r *consoleRig) seat(token string) *seat {
	r.T.Helper()
	s := r.emptySeat()
	s.Go(s.console)
	s.AwaitVisible("#token")
	if r.latency > 0 {
		s.Latency(r.latency)
	}
	s.signIn(token)
	return s
}

func (s *seat) signIn(token string) {
	s.Type("#token", token)
	s.Click(".sign-in button")
	s.AwaitVisible(".shell")
	s.awaitLoaded()
}

func (s *seat) awaitLoaded() { s.Await(`!document.querySelector(".loading")`) }

func (s *seat) disconnect() {
	s.Allow("502 ", "/v1/stream", "net::ERR_")
	s.down.Store(true)
	s.proxy.CloseClientConnections()
}

// before has something happen just before the next request to a path that ends so reaches the gateway.
func (s *seat) before(ending string, happen func()) {
	intercept := func(_ http.ResponseWriter, req *http.Request) bool {
		if strings.HasSuffix(req.URL.Path, ending) && s.intercept.Swap(nil) != nil {
			happen()
		}
		return false
	}
	s.intercept.Store(&intercept)
}

func (s *seat) shows(selector string) bool {
	return s.Eval(browsertest.Find(selector) + "?.checkVisibility() ?? false").Bool()
}

// openMenu brings the sidebar into view, where it is not.
func (s *seat) openMenu() {
	if s.shows(".sidebar") {
		return
	}
	if s.shows(".details") {
		s.press("hide-details")
	}
	if s.shows(".back") {
		s.Click(".back")
	}
	s.Click(".menu-button")
}

// visit follows the sidebar's link, and first unfolds its group.
func (s *seat) visit(label string) {
	s.openMenu()
	link := fmt.Sprintf(`[...document.querySelectorAll(".sidebar a")].find(a => a.textContent.startsWith(%q))`, label)
	s.Await(link)
	if fold := s.Eval(link + `.parentElement.querySelector("[aria-expanded=false]")?.name ?? ""`).Str; fold != "" {
		s.press(fold)
	}
	s.Click(".sidebar a :text(" + label + ")")
	s.AwaitText("h1", label)
	s.awaitLoaded()
}

// read opens the conversation at an API path from the list.
func (s *seat) read(path string) {
	s.visit("All open")
	s.open(path)
}

func (s *seat) open(path string) {
	row := "#" + strings.TrimPrefix(path, "/v1/conversations/")
	s.Click(row)
	s.Await(fmt.Sprintf(`document.querySelector("%s[aria-current]") && document.getElementById("transcript")`, row))
}

func (s *seat) showDetails() {
	if !s.shows(".details") {
		s.press("details")
	}
}

func (s *seat) write(text string) {
	s.Type("#composer", text)
	if s.phone {
		s.press("send")
	} else {
		s.Press(kb.Enter)
	}
}

func (s *seat) awaitBox(text string) {
	s.AwaitValue(`document.getElementById("composer")?.value`, text)
}

// press clicks a button by its name.
func (s *seat) press(name string) { s.Click(`[name="` + name + `"]`) }

// answerDialog presses a button of the dialog that says text.
func (s *seat) answerDialog(text, button string) {
	s.AwaitText("dialog", text)
	s.Eval(`void (window.answered = document.querySelector("dialog"))`)
	s.Click(`dialog [name="` + button + `"]`)
	s.Await(`!answered.isConnected`)
}

// awaitAll waits until the texts of all that match, joined by "|", are want.
func (s *seat) awaitAll(selector, want string) {
	s.AwaitValue(fmt.Sprintf(`[...document.querySelectorAll(%q)].map(e => e.textContent.trim()).join("|")`, selector),
		want)
}

// shortcut leaves any field and presses keys.
func (s *seat) shortcut(keys string) {
	s.Press(kb.Escape)
	s.Press(keys)
}

func inView(selector string) string {
	return "(box => box?.top >= 0 && box.bottom <= innerHeight && box.right <= innerWidth)(" + browsertest.Find(selector) +
		"?.getBoundingClientRect())"
}
