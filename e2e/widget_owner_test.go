package e2e

import (
	"net/http"
	"os"
	"testing"
	"time"

	"chatgateway/internal/testkit/apptest"
	"chatgateway/internal/testkit/browsertest"
)

// One person's words never reach another.
func widgetOwnerCases() widgetCases {
	return widgetCases{
		"reset clears every tab": widgetResetClearsEveryTab, "nothing survives reset": widgetNothingSurvivesReset,
		"another user": widgetAnotherUser, "signed out by navigation": widgetSignedOutByNavigation,
		"late identify": widgetLateIdentify, "signing in": widgetSigningIn, "cached loader": widgetCachedLoader,
	}
}

func widgetResetClearsEveryTab(t *testing.T, browser *browsertest.Browser) {
	s := newWidgetSite(t, browser, "", apptest.Echo)
	ada := s.visitor(signIdentity("ada", time.Hour))
	visitorSays(ada, "1", "Ada's")
	left := s.sibling(s.page + "/account")
	left.tab.Await("window.ChatGateway")
	left.identify("ada", time.Hour)
	left.open()
	left.shows("Ada's", "re: Ada's")
	left.tab.Go(s.URL + "/healthz")
	other := s.sibling(s.pageOf("ada"))
	other.open()
	other.shows("Ada's", "re: Ada's")
	other.chat.Type("#text", "Ada's draft")
	s.tab.Front()
	s.tab.Go(s.pageOf("ada"))
	s.open()

	tabs := []widgetTab{s.widgetTab, other}
	for _, w := range tabs {
		w.tab.Eval("void (window.adas = " + browsertest.Find(widgetFrame) + ")")
	}
	release := s.hang()
	s.tab.Eval("ChatGateway.reset()")
	s.identify("grace", time.Hour)
	for _, w := range tabs {
		w.tab.Await("!adas.isConnected")
		w.tab.AwaitText(widgetNotice, "Loading")
	}
	release()
	other.tab.Front()
	other.works()
	other.write("Nobody's")
	other.shows("Nobody's", "re: Nobody's")
	ada.Get(widgetMessages).Has(widgetTexts, `["Ada's","re: Ada's"]`)

	left.tab.Front()
	left.tab.Back()
	left.shows("Nobody's", "re: Nobody's")
}

func widgetNothingSurvivesReset(t *testing.T, browser *browsertest.Browser) {
	s := newWidgetSite(t, browser, "", apptest.Echo)
	s.visit()
	s.tab.Offline(true)
	s.attach("passport.txt", []byte("private"))
	s.write("Unsent")
	s.chat.Type("#text", "Draft")
	s.chat.AwaitValue(widgetKept, "UnsentDraft1")
	s.tab.Eval("ChatGateway.reset()")
	s.identify("grace", time.Hour)
	s.tab.AwaitText(widgetNotice, "Reconnecting")
	s.tab.Offline(false)
	s.works()
	s.chat.AwaitValue(widgetKept, "0")
	s.write("Grace's")
	s.shows("Grace's", "re: Grace's")
	s.stored("Grace's")
}

func widgetAnotherUser(t *testing.T, browser *browsertest.Browser) {
	s := newWidgetSite(t, browser, "", apptest.Echo)
	visitorSays(s.visitor(signIdentity("grace", time.Hour)), "1", "Grace's")
	other := s.sibling(s.pageOf("ada"))
	other.open()
	other.write("Ada's")
	other.shows("Ada's", "re: Ada's")
	s.tab.Front()
	s.tab.Go(s.pageOf("ada"))
	s.open()
	s.refuse(http.StatusBadGateway, "POST "+widgetMessages)
	s.write("Ada's unsent")
	s.chat.AwaitText("#pending", "Trying again")
	s.chat.Type("#text", "Ada's draft")

	s.identify("grace", time.Hour)
	s.shows("Grace's", "re: Grace's")
	s.chat.AwaitValue(widgetDraft, "")
	s.chat.AwaitValue(widgetKept, "0")
	other.tab.Front()
	other.chat.Await(`document.body.dataset.state && !document.querySelector("#log .row")`)
}

func widgetSignedOutByNavigation(t *testing.T, browser *browsertest.Browser) {
	s := newWidgetSite(t, browser, "", apptest.Echo)
	s.visit()
	s.write("Before signing in")
	s.shows("Before signing in", "re: Before signing in")
	s.tab.Go(s.pageOf("ada"))
	s.open()
	s.write("Ada's")
	s.shows("Ada's", "re: Ada's")
	s.visit()
	s.write("The next person's")
	s.shows("The next person's", "re: The next person's")
}

func widgetLateIdentify(t *testing.T, browser *browsertest.Browser) {
	s := newWidgetSite(t, browser, "", nil)
	s.tab.Go(s.pageOf("ada"))
	s.open()
	s.refuse(http.StatusBadGateway, "POST "+widgetMessages)
	s.write("Unsent")
	s.chat.Type("#text", "Draft")
	s.visit()
	s.mend()
	s.shows()
	s.chat.AwaitValue(widgetDraft, "")
	s.identify("ada", time.Hour)
	s.chat.AwaitValue(widgetDraft, "Draft")
	s.stored("Unsent")
	s.Get(s.conversation()).Has("party.id", "user:ada")
}

// widgetSigningIn: what was written just before is kept, but goes in the user's name only if they send it.
func widgetSigningIn(t *testing.T, browser *browsertest.Browser) {
	s := newWidgetSite(t, browser, "", nil)
	s.visit()
	s.refuse(http.StatusBadGateway, "POST")
	s.write("Unsent")
	s.chat.Type("#text", "Draft")
	s.identify("ada", time.Hour)
	s.chat.AwaitText("#pending .refused", "Unsent")
	s.chat.AwaitValue(widgetDraft, "Draft")
	s.mend()
	s.chat.Click("#pending .retry")
	s.stored("Unsent")
}

// widgetCachedLoader has the first release's loader meet this frame, and then this loader meet what it stored.
func widgetCachedLoader(t *testing.T, browser *browsertest.Browser) {
	loader, err := os.ReadFile("../internal/visitor/testdata/first-loader.js")
	if err != nil {
		t.Fatal(err)
	}
	s := newWidgetSite(t, browser, "", apptest.Echo)
	s.setFault(func(w http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path != "/widget.js" {
			return false
		}
		w.Header().Set("Content-Type", "text/javascript")
		w.Header().Set("Cache-Control", "no-store")
		_, _ = w.Write(loader)
		return true
	})
	s.page += "/?style=p{}" // it needs style-src
	s.visit()
	s.chat.Type("#text", "Draft")
	s.tab.Eval("ChatGateway.reset()")
	s.chat.AwaitValue(`document.body.dataset.state && `+widgetKept, "0")
	s.identify("ada", time.Hour)
	s.chat.Await(`Object.keys(sessionStorage).some((key) => key.includes("user:ada"))`)
	s.write("Ada's")
	s.shows("Ada's", "re: Ada's")
	s.visit()
	s.write("Mine")
	s.shows("Mine", "re: Mine")

	s.mend()
	s.tab.Eval(`for (const [key, saved] of Object.entries(localStorage)) {
		if (key.endsWith("/site/")) localStorage[key] = JSON.stringify({pass: JSON.parse(saved).pass});
		else localStorage.removeItem(key);
	}`)
	visitor := s.tab.Eval(`JSON.parse(Object.values(localStorage)[0]).pass.visitor_id`).String()
	s.chat.Eval(`Object.entries({owner: "` + visitor + `", draft: "Draft",
		outbox: '[{"id": "1", "text": "Unsent", "files": [], "state": "retrying"}]'})
		.forEach(([name, value]) => sessionStorage[location.pathname + name] = value)`)
	s.visit()
	s.shows("Mine", "re: Mine", "Unsent", "re: Unsent")
	s.chat.AwaitValue(widgetDraft, "Draft")
}
