package e2e

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"chatgateway/internal/testkit/apptest"
	"chatgateway/internal/testkit/browsertest"
)

// The widget can always be closed, and loads by itself when it can.
func widgetRecoveryCases() widgetCases {
	return widgetCases{
		"frame fails": widgetFrameFails, "frame goes silent": widgetFrameGoesSilent,
		"gateway away": widgetGatewayAway, "host pages": widgetHostPages,
	}
}

func widgetFrameFails(t *testing.T, browser *browsertest.Browser) {
	for _, part := range []string{"/bridge.js", "/site/frame", "/frame.js", "/frame.css"} {
		s := newWidgetSite(t, browser, "", nil) // with an empty cache
		s.tab.Phone(390, 844)
		s.tab.Allow(part)
		s.refuse(http.StatusBadGateway, part)
		s.tab.Go(s.page)
		s.tab.Click(widgetLauncher)
		s.tab.AwaitText(widgetNotice, "Reconnecting")
		s.tab.Screenshot("widget-away")
		s.tab.Click(widgetLauncher)
		s.isClosed()
		s.tab.Click(widgetLauncher)
		s.mend()
		s.works()
	}
}

func widgetFrameGoesSilent(t *testing.T, browser *browsertest.Browser) {
	s := newWidgetSite(t, browser, "", nil)
	s.tab.Phone(390, 844)
	s.visit()
	s.chat.Eval(`document.open()`) // drops every listener, as a crash would
	s.tab.Click(widgetLauncher)
	s.isClosed()
}

func widgetGatewayAway(t *testing.T, browser *browsertest.Browser) {
	s := newWidgetSite(t, browser, "", nil)
	s.tab.Allow("/config")
	attempts := make(chan bool, 100)
	s.setFault(func(w http.ResponseWriter, r *http.Request) bool {
		if !strings.HasSuffix(r.URL.Path, "/config") {
			return false
		}
		w.WriteHeader(http.StatusBadGateway)
		attempts <- true
		return true
	})
	s.tab.Go(s.page)
	// With a clock a thousand times as fast, these attempts span over five minutes.
	s.tab.Eval(`{ const wait = setTimeout; window.setTimeout = (then, delay) => wait(then, delay / 1000); }`)
	for range 18 {
		apptest.Next(t, attempts)
	}
	s.mend()
	s.tab.AwaitVisible(widgetLauncher)

	s.tab.Allow("may not use the channel")
	s.tab.Go(strings.Replace(s.page, "localhost", "127.0.0.1", 1))
	apptest.Until(t, "the loader says that the origin is refused", func() bool {
		return strings.Contains(strings.Join(s.tab.Problems(), " "), "add the site to origins")
	})
}

func widgetHostPages(t *testing.T, browser *browsertest.Browser) {
	s := newWidgetSite(t, browser, "", nil)
	s.tab.Go(s.page + "/?nonce=abcd")
	s.tab.AwaitVisible(widgetLauncher)
	s.tab.AwaitValue(`performance.getEntriesByType("resource").some(({name}) => name.includes("bridge.js"))`, "false")
	s.open()

	for _, style := range []string{
		"div:empty, span:empty {display: none !important}",
		"body {transform: translateZ(0); height: 3000px} html {filter: invert(0); contain: paint; height: 3000px}",
		"body ~ *, body ~ ::before {all: unset !important}",
		`* {position: static !important; opacity: .9 !important; transform: scale(1) !important; direction: rtl !important;
			overflow: hidden !important; pointer-events: none !important; font-size: 40px !important}`,
	} {
		s.tab.Go(s.page + "/?style=" + url.QueryEscape(style))
		s.tab.AwaitVisible(widgetLauncher)
		s.tab.AwaitValue(`((box) => [document.documentElement.clientWidth - box.right, innerHeight - box.bottom])(`+
			browsertest.Find(widgetLauncher)+`.getBoundingClientRect())
			.map((gap) => Math.abs(gap - 20) < 3).join()`, "true,true")
		s.open()
		s.chat.Click("#close")
		s.isClosed()
	}

	s.open()
	s.chat.Type("#text", "Draft")
	s.chat.Eval("window.same = true")
	s.tab.Eval(`document.body.replaceChildren(); document.body.replaceWith(document.createElement("body"))`)
	s.chat.Await("window.same")
	s.tab.Eval(`document.documentElement.replaceChildren(document.head, document.body)`)
	s.chat.AwaitValue("!window.same && "+widgetDraft, "Draft")
	s.works()
}
