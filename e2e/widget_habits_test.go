package e2e

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"chatgateway/internal/testkit/apptest"
	"chatgateway/internal/testkit/browsertest"
)

// What ordinary sites and proxies do around the widget.
func widgetHabitCases() widgetCases {
	return widgetCases{
		"swapped body": widgetUnderASwappedBody, "modal dialog": widgetUnderAModal, "wide page": widgetOnAWidePage,
		"quick sign-in": widgetQuickSignIn, "sign-in elsewhere": widgetSignInElsewhere, "next user": widgetNextUser,
		"reset at each start": widgetResetAtEachStart, "proxy's refusals": widgetProxyRefusals,
		"crossing writes": widgetCrossingWrites, "room for one key": widgetRoomForOneKey,
		"lost decision": widgetLostDecision, "closed tab": widgetClosedTab, "cached scripts": widgetCachedScripts,
	}
}

func widgetUnderASwappedBody(t *testing.T, browser *browsertest.Browser) {
	s := newWidgetSite(t, browser, "", apptest.Echo)
	s.tab.Go(s.pageOf("ada") + "&style=p{}")
	s.open()
	s.write("Ada's")
	s.shows("Ada's", "re: Ada's")
	s.tab.Eval(`window.source = document.querySelector("script").src, document.body = document.createElement("body"), 0`)
	s.chat.Await(`document.body.dataset.state && !document.querySelector("#log .row")`)

	visitorSays(s.visitor(signIdentity("grace", time.Hour)), "1", "Grace's")
	s.tab.Eval(fmt.Sprintf(`{ const tag = Object.assign(document.createElement("script"), {src: source});
		Object.assign(tag.dataset, {channel: "site", identity: %q}); document.body.append(tag); }`, signIdentity("grace",
		time.Hour)))
	s.shows("Grace's", "re: Grace's")
}

func widgetUnderAModal(t *testing.T, browser *browsertest.Browser) {
	s := newWidgetSite(t, browser, "", nil)
	s.tab.Phone(390, 844)
	s.tab.Allow("/config")
	s.refuse(http.StatusBadGateway, "/config")
	s.tab.Go(s.page + "/?style=p{}")
	s.tab.Eval(
		`document.body.insertAdjacentHTML("beforeend", "<dialog><form method=dialog><button>Accept</button></form></dialog>");
		document.querySelector("dialog").showModal()`)
	s.mend()
	s.tab.Await(browsertest.Find(widgetLauncher))
	s.tab.Eval("ChatGateway.open()")
	s.works()
	s.tab.AwaitValue(browsertest.Find("#chat-gateway >>> .layer")+`.matches(":popover-open")`, "false")
	s.tab.Click("dialog button")
	s.chat.Click("#close")
	s.isClosed()

	s.tab.Eval(`document.querySelector("a").focus(), ChatGateway.close()`)
	s.tab.AwaitValue("document.activeElement.localName", "a")
}

func widgetOnAWidePage(t *testing.T, browser *browsertest.Browser) {
	s := newWidgetSite(t, browser, "", nil)
	s.tab.Phone(390, 844)
	s.tab.Go(s.page + "/?style=h1{width:900px}")
	s.tab.Eval(`document.querySelector("meta").content += ", initial-scale=1"`)
	s.tab.Await("window.ChatGateway && innerWidth > visualViewport.width")
	s.tab.Eval("ChatGateway.open()")
	s.works()
	s.chat.AwaitValue("innerWidth", "390")
}

// leaveUnsent has an anonymous visitor send one message in vain, and begin another.
func (s *widgetSite) leaveUnsent() {
	s.visit()
	s.refuse(http.StatusBadGateway, "POST")
	s.write("Unsent")
	s.chat.Type("#text", "Draft")
}

func widgetQuickSignIn(t *testing.T, browser *browsertest.Browser) {
	s := newWidgetSite(t, browser, "", nil)
	s.leaveUnsent()
	s.refuse(http.StatusBadGateway, "/frame")
	for range 2 {
		s.tab.Go(s.pageOf("ada"))
		s.tab.Await("window.ChatGateway")
	}
	s.mend()
	s.open()
	s.chat.AwaitText("#pending .refused", "Unsent")
	s.chat.AwaitValue(widgetDraft, "Draft")
}

func widgetSignInElsewhere(t *testing.T, browser *browsertest.Browser) {
	s := newWidgetSite(t, browser, "", apptest.Echo)
	s.visit()
	s.write("Hello")
	s.shows("Hello", "re: Hello")
	s.chat.Type("#text", "Draft")
	s.sibling(s.pageOf("ada")).tab.Await("window.ChatGateway")
	s.tab.Front()
	s.shows()
	s.chat.AwaitValue(widgetDraft, "Draft")
}

func widgetNextUser(t *testing.T, browser *browsertest.Browser) {
	s := newWidgetSite(t, browser, "", nil)
	s.tab.Go(s.pageOf("ada"))
	s.open()
	s.leaveUnsent()
	s.identify("grace", time.Hour)
	s.chat.AwaitValue(widgetKept, "0")
	s.shows()
}

func widgetResetAtEachStart(t *testing.T, browser *browsertest.Browser) {
	s := newWidgetSite(t, browser, "", apptest.Echo)
	s.tab.Go(s.pageOf("ada"))
	s.open()
	s.write("Ada's")
	other := s.sibling(s.pageOf("ada"))
	other.tab.Await("window.ChatGateway")
	other.tab.Eval("ChatGateway.reset()")
	s.tab.Front()
	s.chat.Await(`document.body.dataset.state && !document.querySelector("#log .row")`)
	other.identify("ada", time.Hour)
	s.shows("Ada's", "re: Ada's")

	s.tab.Eval(`addEventListener("chatgateway:expired", () => document.title = "expired")`)
	other.tab.Eval("localStorage.clear()")
	s.tab.AwaitValue("document.title", "expired")
}

// A tab hears of another's write a moment later, so its own may be made without it and land on top of it.
func widgetCrossingWrites(t *testing.T, browser *browsertest.Browser) {
	s := newWidgetSite(t, browser, "", apptest.Echo)
	s.tab.Go(s.pageOf("ada"))
	s.open()
	s.write("Ada's")
	other := s.sibling(s.page)
	other.tab.Await("window.ChatGateway")
	s.tab.Front()
	crossed := func(decision string) {
		other.tab.Eval(`{ const key = Object.keys(localStorage).find((key) => key.endsWith("/site/"));
			const stale = localStorage[key];
			` + decision + `;
			localStorage[key] = stale; }`)
	}
	s.shows("Ada's", "re: Ada's")
	crossed("ChatGateway.reset()")
	s.shows()
	s.works()
	s.write("Guest's")
	s.shows("Guest's", "re: Guest's")
	other.tab.Await(`Object.values(localStorage).some((saved) => saved.includes("token"))`)
	crossed(`ChatGateway.identify("` + signIdentity("ada", time.Hour) + `")`)
	s.shows("Ada's", "re: Ada's")
}

func widgetRoomForOneKey(t *testing.T, browser *browsertest.Browser) {
	s := newWidgetSite(t, browser, "", apptest.Echo)
	s.tab.Go(s.page)
	s.tab.Eval(`{ let filling = "";
		for (let more = 1 << 23; more; more >>= 1) {
			try { filling = localStorage.filling = filling + "x".repeat(more); } catch {}
		}
		localStorage.filling = filling.slice(220); }`)
	s.tab.Go(s.pageOf("ada"))
	s.open()
	s.write("Ada's")
	s.shows("Ada's", "re: Ada's")
	other := s.sibling(s.pageOf("ada"))
	other.tab.Await("window.ChatGateway")
	other.tab.Eval("ChatGateway.reset()")
	s.tab.Front()
	s.shows()
}

func widgetLostDecision(t *testing.T, browser *browsertest.Browser) {
	s := newWidgetSite(t, browser, "", apptest.Echo)
	s.tab.Go(s.pageOf("ada"))
	s.tab.Await("window.ChatGateway")
	s.visit()
	s.write("Mine")
	s.shows("Mine", "re: Mine")
	s.tab.Eval(`localStorage.removeItem(Object.keys(localStorage).find((key) => key.endsWith("/decided")))`)
	s.visit()
	s.shows("Mine", "re: Mine")
}

func widgetProxyRefusals(t *testing.T, browser *browsertest.Browser) {
	s := newWidgetSite(t, browser, "", nil)
	s.visit()
	s.refuse(http.StatusNotFound, "POST")
	s.write("First")
	s.chat.AwaitText("#pending", "Trying again")
	s.mend()
	s.write("Second")
	s.stored("First", "Second")

	s.refuse(http.StatusForbidden, "POST "+widgetMessages)
	s.write("Third")
	s.chat.Click("#close")
	s.unread("!")
}

func widgetClosedTab(t *testing.T, browser *browsertest.Browser) {
	s := newWidgetSite(t, browser, "", nil)
	s.visit()
	other := s.sibling(s.page)
	other.tab.Allow("502")
	other.open()
	s.refuse(http.StatusBadGateway, "POST")
	other.write("First")
	other.tab.Go(s.URL + "/healthz")
	s.mend()
	s.tab.Front()
	s.write("Second")
	s.stored("First", "Second")
}

func widgetCachedScripts(t *testing.T, browser *browsertest.Browser) {
	s := newWidgetSite(t, browser, "", nil)
	s.visit()
	s.refuse(http.StatusBadGateway, "/widget-assets/")
	s.visit()
	s.write("Hello")
	s.stored("Hello")
}
