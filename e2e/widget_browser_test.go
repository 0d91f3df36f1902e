package e2e

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"io"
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

	"chatgateway/internal/apptest"
	"chatgateway/internal/browsertest"
	"chatgateway/internal/dbtest"
)

const (
	widgetLauncher = "#chat-gateway >>> button"
	widgetBubbles  = `[...document.querySelectorAll("#log .bubble, #pending .bubble")].map(b => b.textContent.trim()).join("|")`
)

// widgetSite is a page of another site, under a strict content policy, that reaches the gateway through a proxy.
type widgetSite struct {
	*widgetRig
	tab  *browsertest.Tab
	chat browsertest.Document
	page string
	// The proxy's faults. Under stalled, streams swallow what they are sent.
	buffering, stalled, loseReceipt atomic.Bool
}

func newWidgetSite(t *testing.T, browser *browsertest.Browser, keys string, agent func(*apptest.Call), channels ...string) *widgetSite {
	t.Helper()
	s := &widgetSite{}
	site, proxy := httptest.NewUnstartedServer(nil), httptest.NewUnstartedServer(nil)
	gateway := "http://" + proxy.Listener.Addr().String()
	s.page = "http://" + strings.Replace(site.Listener.Addr().String(), "127.0.0.1", "localhost", 1)
	s.widgetRig = newWidgetRig(t, dbtest.Chosen(t), fmt.Sprintf("origins: [%q], %s", s.page, keys), strings.Join(channels, "\n"), agent)
	proxy.Config.Handler = s.proxy()
	site.Config.Handler = http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Security-Policy", "default-src "+gateway+"; require-trusted-types-for 'script'")
		fmt.Fprintf(w, `<!doctype html><html lang="en"><meta name="viewport" content="width=device-width"><title>Shop</title>
			<h1>Shop</h1><script src="%s/widget.js" data-channel="site" async></script>`, gateway)
	})
	for _, server := range []*httptest.Server{site, proxy} {
		server.Start()
		t.Cleanup(server.Close)
	}
	s.tab = browser.Tab(t)
	s.chat = s.tab.Frame()
	s.tab.Go(s.page)
	return s
}

func (s *widgetSite) proxy() http.Handler {
	target, _ := url.Parse(s.URL)
	proxy := httputil.NewSingleHostReverseProxy(target)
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
	return proxy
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

func (s *widgetSite) open() {
	s.T.Helper()
	s.tab.Click(widgetLauncher)
	s.chat.Await(`document.body.dataset.state && document.activeElement !== document.body`)
}

func (s *widgetSite) write(text string) {
	s.T.Helper()
	s.chat.Type("#text", text)
	s.tab.Press(kb.Enter)
}

func (s *widgetSite) shows(bubbles ...string) {
	s.T.Helper()
	s.chat.AwaitValue(widgetBubbles, strings.Join(bubbles, "|"))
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

func TestWidgetInBrowser(t *testing.T) {
	t.Parallel()
	browser := browsertest.Start(t)
	for name, test := range map[string]func(*testing.T, *browsertest.Browser){
		"conversation": widgetConversation, "network": widgetNetwork, "buffering": widgetBuffering, "phone": widgetPhone,
		"files": widgetFiles, "identity": widgetIdentity, "email": widgetEmail, "demo": widgetDemo,
	} {
		t.Run(name, func(t *testing.T) { test(t, browser) })
	}
}

func widgetConversation(t *testing.T, browser *browsertest.Browser) {
	s := newWidgetSite(t, browser, "", nil)
	s.open()
	s.tab.AwaitValue("getComputedStyle("+browsertest.Find(widgetLauncher)+").backgroundColor", "rgb(79, 70, 229)")
	sibling := s.tab.Sibling()
	sibling.Go(s.page)

	s.chat.Type("#text", "こんにちは")
	for _, confirming := range []string{"isComposing: true", "keyCode: 229"} {
		s.chat.Eval(`document.activeElement.dispatchEvent(new KeyboardEvent("keydown", {key: "Enter", ` + confirming + `}))`)
	}
	s.shows()
	s.write(" <b>")
	s.chat.AwaitVisible("#typing")
	s.chat.AwaitValue(`document.querySelector("#text").value`, "")
	turn := s.agent.Next()
	turn.Has("messages.0.text", "こんにちは <b>", "conversation.url", s.page+"/")
	turn.Reply("**Hi** <img src=x> [go](javascript:alert(1))")
	s.shows("こんにちは <b>", "Hi <img src=x> go")
	s.chat.AwaitText("#spoken", "Assistant: Hi")

	s.chat.Click("#person")
	s.chat.AwaitText("#status", "Waiting for a person")
	s.tab.Press(kb.Escape)
	s.tab.Await(`document.activeElement.shadowRoot?.activeElement?.ariaExpanded === "false"`)
	s.operatorSays("Lead here")
	s.tab.AwaitText(widgetLauncher, "1")
	s.tab.Reload()
	s.tab.AwaitText(widgetLauncher, "1")
	s.tab.ExpectAccessible()

	sibling.Click(widgetLauncher)
	sibling.Frame().AwaitValue(widgetBubbles, "こんにちは <b>|Hi <img src=x> go|Lead here")
	sibling.Frame().AwaitText("#status", "You are talking to Lead")
	s.tab.AwaitValue(browsertest.Find(widgetLauncher)+".textContent", "")
	s.tab.ExpectNoProblems()

	s.Post(s.conversation()+"/ban", "").Expect(http.StatusOK)
	s.open()
	s.write("More")
	s.chat.AwaitText("#pending", "You can no longer write")
	s.chat.ExpectAccessible()
	s.tab.Screenshot("widget-refused")
	s.Do(http.MethodDelete, s.conversation(), "")
	s.shows("More")
}

func widgetNetwork(t *testing.T, browser *browsertest.Browser) {
	s := newWidgetSite(t, browser, "", apptest.Echo)
	s.open()
	s.write("One")
	s.shows("One", "re: One")

	s.stalled.Store(true)
	s.setHidden(true)
	s.operatorSays("A")
	s.operatorSays("B")
	s.stalled.Store(false)
	s.setHidden(false)
	s.shows("One", "re: One", "A", "B")

	s.stalled.Store(true)
	s.loseReceipt.Store(true)
	s.write("Two")
	s.chat.Await(`document.querySelector("#pending .sent")`)
	s.Stop()
	s.stalled.Store(false)
	s.write("Three")
	s.chat.AwaitText("#pending", "Trying again")
	s.chat.AwaitText("#status", "Reconnecting")
	s.Start()
	s.chat.AwaitText("#log", "Three")
	s.shows("One", "re: One", "A", "B", "Two", "Three")
}

func widgetBuffering(t *testing.T, browser *browsertest.Browser) {
	s := newWidgetSite(t, browser, "", apptest.Echo)
	s.buffering.Store(true)
	s.open()
	s.write("One")
	s.shows("One", "re: One")
	s.Stop()
	s.chat.AwaitText("#status", "Reconnecting")
	s.Start()
	s.operatorSays("Back")
	s.shows("One", "re: One", "Back")
	s.chat.AwaitText("#status", "Lead")
}

func widgetPhone(t *testing.T, browser *browsertest.Browser) {
	s := newWidgetSite(t, browser, `language: he, position: left, color: "#fbbf24", title: דברו איתנו, greeting: שלום! איך אפשר לעזור?,
		strings: {placeholder: כתבו הודעה…, agent: עוזר, ask_person: לדבר עם נציג, status_agent: שאלו אותנו},`, nil)
	s.tab.Phone(390, 844)
	s.open()
	s.write("מתי ההזמנה שלי תגיע?")
	s.agent.Next().Reply(strings.Repeat("ההזמנה יצאה מהמחסן הבוקר.\n\n", 18), "Order **1042** ships today.")
	s.chat.AwaitText("#log", "1042")
	s.chat.AwaitValue(`document.dir + " " + innerWidth + " " + innerHeight`, "rtl 390 844")
	s.chat.ExpectAccessible()
	s.chat.Click("#text")
	s.tab.Scheme("dark")
	s.tab.Phone(390, 450)
	s.chat.AwaitValue("innerHeight", "450")
	s.chat.Await(`((box) => box("#text").bottom <= 450 && box("#log > :last-child").bottom <= box("main").bottom &&
		box("#log > :last-child").top >= box("main").top)((selector) => document.querySelector(selector).getBoundingClientRect())`)
	s.chat.Await(`parseFloat(getComputedStyle(document.querySelector("#text")).fontSize) >= 16`)
	s.tab.Screenshot("widget-phone-rtl")
	s.tab.ExpectNoProblems()
}

func widgetFiles(t *testing.T, browser *browsertest.Browser) {
	s := newWidgetSite(t, browser, "", nil)
	var picture bytes.Buffer
	_ = png.Encode(&picture, image.NewGray(image.Rect(0, 0, 160, 90)))
	dir := t.TempDir()
	for name, data := range map[string][]byte{"shot.png": picture.Bytes(), "trace.bin": make([]byte, 2<<20), "huge.bin": make([]byte, 11<<20)} {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	s.open()
	s.chat.Choose("#files", filepath.Join(dir, "huge.bin"))
	s.chat.AwaitText("#problem", "10 MB")
	s.chat.Choose("#files", filepath.Join(dir, "shot.png"), filepath.Join(dir, "trace.bin"))
	s.chat.AwaitText("#chosen", "trace.bin")
	s.write("Look")
	s.agent.Next().Has("messages.0.text", "Look", "messages.0.attachments.0.content_type", "image/png", "messages.0.attachments.1.size", "2097152")
	s.chat.AwaitValue(`document.querySelector("#log img")?.naturalWidth`, "160")
	s.chat.AwaitVisible("#typing")
	s.chat.ExpectAccessible()
	s.tab.Screenshot("widget-files")
	s.tab.ExpectNoProblems()
}

func widgetIdentity(t *testing.T, browser *browsertest.Browser) {
	s := newWidgetSite(t, browser, "", apptest.Echo)
	visitorSays(s.visitor(signIdentity("grace", time.Hour)), "1", "Grace's")
	identify := func(subject string, life time.Duration) {
		s.tab.Eval(`ChatGateway.identify("` + signIdentity(subject, life) + `")`)
	}
	s.open()
	s.tab.Eval(`addEventListener("chatgateway:expired", () => document.title = "expired")`)
	identify("ada", -time.Hour)
	s.tab.AwaitValue("document.title", "expired")
	s.chat.AwaitText("#problem", "sign in again")
	identify("ada", time.Hour)
	s.write("Ada's")
	s.shows("Ada's", "re: Ada's")
	s.chat.Type("#text", "Ada's draft")

	identify("grace", time.Hour)
	s.shows("Grace's", "re: Grace's")
	s.chat.AwaitValue(`document.querySelector("#text").value`, "")
	s.tab.Reload()
	s.open()
	s.write("Nobody's")
	s.shows("Nobody's", "re: Nobody's")
}

func widgetEmail(t *testing.T, browser *browsertest.Browser) {
	_, carrier := newCarrier(t)
	s := newWidgetSite(t, browser, "email_via: mail, email_after: 1h,", apptest.Echo, carrier)
	s.open()
	s.write("Can I pay by invoice?")
	s.chat.AwaitText("#log", "re: ")
	s.chat.Await(`document.querySelector("#email").hidden`)
	s.chat.Click("#person")
	s.chat.Type("#address", "ann@example")
	s.tab.Press(kb.Enter)
	s.chat.AwaitText("#address-problem", "cannot be used")
	s.chat.ExpectAccessible()
	s.tab.Screenshot("widget-email")
	s.tab.Press(".org")
	s.tab.Press(kb.Enter)
	s.chat.AwaitText("#mailed", mailedTo)

	s.operatorSays("Seen")
	s.Await("/v1/deliveries", copyStates, `["withdrawn"]`)
	s.tab.Screenshot("widget-email-saved")
	s.chat.Click("#change")
	s.chat.AwaitValue("document.activeElement.value", mailedTo)
	s.tab.Press(kb.Escape)
	s.tab.Await(`document.activeElement.shadowRoot?.activeElement?.ariaExpanded === "false"`)
	s.operatorSays("Missed")
	s.tab.AwaitText(widgetLauncher, "1")
	s.Get("/v1/deliveries").Has(copyStates, `["pending","withdrawn"]`)
	s.tab.ExpectNoProblems("400")
}

func widgetDemo(t *testing.T, browser *browsertest.Browser) {
	s := newWidgetSite(t, browser, `demo: true, suggestions: ["Can I change my order?", "Where is my parcel?"],`, nil)
	s.tab.Go(s.URL + "/widget/site/demo")
	s.tab.AwaitVisible(widgetLauncher)
	s.tab.Screenshot("widget-closed")
	s.open()
	s.tab.Screenshot("widget-empty")
	s.chat.Click("#suggestions button")
	s.agent.Next().Reply("Yes, until it ships:\n\n1. Open [your orders](https://shop.example.com/orders)\n2. Choose **Edit order**")
	s.chat.AwaitText("#log", "Edit order")
	s.write("It shipped an hour ago, to my old address.")
	s.agent.Next()
	s.operatorSays("I have asked the courier to redirect it. It will reach you on Friday.")
	s.chat.AwaitText("#log", "Friday")
	for _, scheme := range []string{"light", "dark"} {
		s.tab.Scheme(scheme)
		s.chat.Await(`matchMedia("(prefers-color-scheme: ` + scheme + `)").matches`)
		s.tab.ExpectAccessible()
		s.chat.ExpectAccessible()
		s.tab.Screenshot("widget-" + scheme)
	}
	s.tab.ExpectNoProblems()
}
