package e2e

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"

	"chatgateway/internal/testkit/apptest"
	"chatgateway/internal/testkit/browsertest"
	"chatgateway/internal/testkit/need"
)

type widgetCases map[string]func(*testing.T, *browsertest.Browser)

func TestWidgetInBrowser(t *testing.T) {
	t.Parallel()
	browser := browsertest.Start(t)
	t.Run("conversation", func(t *testing.T) { widgetConversation(t, browser) })
	if mainPathsOnly() {
		return
	}
	for _, cases := range []widgetCases{
		widgetTalkCases(), widgetOwnerCases(), widgetOutboxCases(), widgetRecoveryCases(), widgetDisplayCases(),
		widgetHabitCases(), widgetReplyCases(),
	} {
		for name, test := range cases {
			t.Run(name, func(t *testing.T) { test(t, browser) })
		}
	}
}

func TestWidgetInFirefox(t *testing.T) {
	t.Parallel()
	if mainPathsOnly() {
		t.Skip("this run takes only the main path, in Chromium")
	}
	browser := browsertest.StartFirefox(t)
	cases := widgetCases{
		"conversation": widgetConversation, "direction": widgetDirection, "another user": widgetAnotherUser,
	}
	for name, test := range cases {
		t.Run(name, func(t *testing.T) { test(t, browser) })
	}
}

func widgetTalkCases() widgetCases {
	return widgetCases{
		"slow phone": widgetOnSlowPhone, "input methods": widgetInputMethods, "refusals": widgetRefusals,
		"read elsewhere": widgetReadElsewhere, "email": widgetEmail, "demo": widgetDemo, "sweep": widgetSweep,
	}
}

// widgetConversation is the main path.
func widgetConversation(t *testing.T, browser *browsertest.Browser) {
	s := newWidgetSite(t, browser, "ask_rating: true,", nil)
	s.visit()
	s.tab.AwaitValue("getComputedStyle("+browsertest.Find(widgetLauncher)+").backgroundColor", "rgb(79, 70, 229)")
	s.chat.AwaitValue("document.activeElement.id", "text")
	s.attach("order.txt", []byte("1042"))
	s.tab.Press("Hi <b>" + kb.Enter)
	s.chat.AwaitVisible("#typing")
	turn := s.agent.Next()
	turn.Has("messages.0.text", "Hi <b>", "messages.0.attachments.0.size", "4", "conversation.url", s.page+"/")
	turn.Reply("**Hi** <img src=x> [go](javascript:alert(1))")
	s.shows("Hi <b>", "Hi <img src=x> go")
	s.chat.AwaitText("#spoken", "Assistant: Hi")

	s.chat.Click("#person")
	s.chat.AwaitText("#status", "Waiting for a person")
	s.tab.Press(kb.Escape)
	s.tab.Await(`document.activeElement.shadowRoot?.activeElement?.ariaExpanded === "false"`)
	s.operatorSays("Lead here")
	s.unread("1")
	s.tab.Click("a")
	s.tab.AwaitValue("location.pathname", "/next")
	s.unread("1")
	s.tab.ExpectAccessible()
	s.open()
	s.shows("Hi <b>", "Hi <img src=x> go", "Lead here")
	s.chat.AwaitText("#status", "You are talking to Lead")
	s.unread("")

	s.Post(s.conversation()+"/close", "").Expect(http.StatusOK)
	s.chat.AwaitVisible("#closed")
	s.chat.AwaitText("#status", "has ended")
	s.chat.Click(`#stars [value="4"]`)
	s.chat.Type("#comment", "Quick")
	s.chat.ExpectAccessible()
	s.tab.Screenshot("widget-ended-" + browser.Name())
	s.chat.Click("#commenting button")
	s.Await(s.conversation()+"/entries", `items.#(action=="rate")#.[score,text]`, `[[4,""],[4,"Quick"]]`)
	s.Post(s.conversation()+"/reopen", "").Expect(http.StatusOK)
	s.chat.Await(`document.querySelector("#closed").hidden && document.body.dataset.state !== "closed"`)
	s.chat.Click("#close")
	s.isClosed()
	s.expectLeavePrompts(0)
}

func widgetOnSlowPhone(t *testing.T, browser *browsertest.Browser) {
	s := newWidgetSite(t, browser, `suggestions: ["Where is my parcel?"],`, apptest.Echo)
	s.tab.Phone(390, 844)
	s.tab.Latency(300 * time.Millisecond)
	s.visit()
	s.chat.AwaitValue(`document.activeElement.id + " " + getComputedStyle(document.activeElement).outlineStyle`,
		"scroller none")
	s.chat.ExpectTouchTargets()
	s.chat.DoubleClick("#suggestions button", 50*time.Millisecond)
	s.chat.Type("#text", "Order 1042")
	s.chat.Click("#send")
	s.chat.DoubleClick("#person", 50*time.Millisecond)
	s.chat.AwaitText("#status", "Waiting for a person")
	s.stored("Where is my parcel?", "Order 1042")
	s.chat.ExpectAccessible()
	s.tab.Screenshot("widget-phone")
	s.chat.Click("#close")
	s.isClosed()
	s.tab.AwaitValue("getComputedStyle("+browsertest.Find(widgetLauncher)+").outlineStyle", "none")
	s.tab.ExpectTouchTargets()
	s.tab.ExpectAccessible()
}

func widgetInputMethods(t *testing.T, browser *browsertest.Browser) {
	s := newWidgetSite(t, browser, "", nil)
	s.visit()
	s.chat.Type("#text", "こんにちは")
	for _, confirming := range []string{"isComposing: true", "keyCode: 229"} {
		s.chat.Eval(`document.activeElement.dispatchEvent(new KeyboardEvent("keydown", {key: "Enter", ` + confirming + `}))`)
	}
	s.write("!")
	s.stored("こんにちは!")
}

func widgetRefusals(t *testing.T, browser *browsertest.Browser) {
	s := newWidgetSite(t, browser, "limits: {chars_per_message: 5},", nil)
	s.tab.Phone(390, 844)
	s.visit()
	s.chat.Type("#text", "Hello!")
	s.tab.Press(kb.Enter)
	s.chat.AwaitText("#problem", "within 5 characters")
	s.tab.Press(kb.Backspace)
	s.chat.AwaitValue(`document.querySelector("#problem").textContent`, "")
	s.tab.Press(kb.Enter)
	s.stored("Hello")

	s.tab.Allow("403 POST")
	s.Post(s.conversation()+"/ban", "").Expect(http.StatusOK)
	s.write("More")
	s.chat.AwaitText("#pending", "You can no longer write")
	s.chat.ExpectAccessible()
	s.chat.ExpectTouchTargets()
	s.tab.Screenshot("widget-refused")
	s.Do(http.MethodDelete, s.conversation(), "")
	s.shows("More")
	s.chat.Click("#pending .discard")
	s.shows()
}

func widgetReadElsewhere(t *testing.T, browser *browsertest.Browser) {
	s := newWidgetSite(t, browser, "", apptest.Echo)
	ada := s.visitor(signIdentity("ada", time.Hour))
	s.tab.Go(s.pageOf("ada"))
	s.open()
	s.write("One")
	s.shows("One", "re: One")
	ada.Await(widgetMessages, "status.seen", ada.Get(widgetMessages).Text("items.1.seq"))
	s.chat.Click("#close")
	s.isClosed()

	var reports atomic.Int32
	s.setFault(func(_ http.ResponseWriter, r *http.Request) bool {
		if strings.HasSuffix(r.URL.Path, "/seen") {
			reports.Add(1)
		}
		return false
	})
	second := newWidgetTab(t, browser.Tab(t))
	second.tab.Go(s.pageOf("ada"))
	second.shows("One", "re: One")
	s.operatorSays("Two")
	second.chat.AwaitText("#log", "Two")
	second.unread("1")
	s.unread("1")
	second.open()
	s.unread("")
	s.open()
	s.write("Three")
	s.chat.AwaitText("#log", "Three")
	if n := reports.Load(); n != 1 {
		t.Errorf("one reply was reported as seen %d times", n)
	}
}

func widgetEmail(t *testing.T, browser *browsertest.Browser) {
	_, carrier := newCarrier(t)
	s := newWidgetSite(t, browser, "email_via: mail, email_after: 1h,", apptest.Echo, carrier)
	s.tab.Phone(390, 844)
	s.visit()
	s.write("Can I pay by invoice?")
	s.chat.AwaitText("#log", "re: ")
	s.chat.Await(`document.querySelector("#email").hidden`)
	s.chat.Click("#person")
	s.chat.Type("#address", "ann@example")
	s.tab.Allow("400 POST")
	s.tab.Press(kb.Enter)
	s.chat.AwaitText("#address-problem", "cannot be used")
	s.chat.ExpectAccessible()
	s.chat.ExpectTouchTargets()
	s.tab.Screenshot("widget-email")
	s.tab.Press(".org")
	s.chat.AwaitValue(`document.querySelector("#address-problem").textContent`, "")

	s.refuse(http.StatusBadGateway, "/email")
	s.tab.Press(kb.Enter)
	s.chat.AwaitText("#pending", "Trying again")
	s.tab.Reload()
	s.mend()
	s.open()
	s.chat.AwaitText("#mailed", mailedTo)

	s.operatorSays("Seen")
	s.Await("/v1/deliveries", copyStates, `["withdrawn"]`)
	s.chat.Click("#change")
	s.chat.AwaitValue("document.activeElement.value", mailedTo)
	s.tab.Press(kb.Escape)
	s.isClosed()
	s.operatorSays("Missed")
	s.unread("1")
	s.Get("/v1/deliveries").Has(copyStates, `["pending","withdrawn"]`)
}

// widgetSweep operates every control of the page, and of a chat that has something of each kind in it.
func widgetSweep(t *testing.T, browser *browsertest.Browser) {
	need.AllChecks(t)
	_, carrier := newCarrier(t)
	s := newWidgetSite(t, browser, `email_via: mail, suggestions: [Hello],`, apptest.Echo, carrier)
	sweep := func(leave string, want ...string) {
		t.Helper()
		options := browsertest.SweepOptions{Leave: []string{leave}, Last: []string{"#close"}}
		operated := strings.Join(s.chat.Sweep(options).Operated, "\n")
		for _, name := range want {
			if !strings.Contains(operated, name) {
				t.Errorf("the sweep did not operate %s, only:\n%s", name, operated)
			}
		}
		s.isClosed()
		s.open()
	}
	s.tab.Go(s.page)
	s.tab.AwaitVisible(widgetLauncher)
	s.tab.Sweep(browsertest.SweepOptions{})
	s.visit()
	sweep("#person", "Hello", "Attach a file", "Close chat")

	s.attach("bill.pdf", []byte("%PDF-1.7"))
	s.write("https://example.com/order")
	s.chat.AwaitVisible("#log .bubble a")
	s.refuse(http.StatusForbidden, "POST "+widgetMessages)
	s.write("Refused")
	s.chat.AwaitVisible("#pending .retry")
	s.attach("more.txt", []byte("x"))
	sweep("#send", "bill.pdf", "example.com", "Try again", "Discard", "more.txt", "Talk to a person")
}

func widgetDemo(t *testing.T, browser *browsertest.Browser) {
	s := newWidgetSite(t, browser, `demo: true, suggestions: ["Can I change my order?", "Where is my parcel?"],`, nil)
	s.tab.Go(s.URL + "/widget/site/demo")
	s.tab.AwaitVisible(widgetLauncher)
	s.tab.Screenshot("widget-closed")
	s.open()
	s.tab.Screenshot("widget-empty")
	s.chat.Click("#suggestions button")
	s.agent.Next().
		Reply("Yes, until it ships:\n\n1. Open [your orders](https://shop.example.com/orders)\n2. Choose **Edit order**")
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
}
