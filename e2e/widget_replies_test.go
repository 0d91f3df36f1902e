package e2e

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"

	"chatgateway/internal/testkit/apptest"
	"chatgateway/internal/testkit/browsertest"
)

// What a reply carries beside its words, and how it grows.
func widgetReplyCases() widgetCases {
	return widgetCases{"rich replies": widgetRichReplies, "growing answer": widgetGrowingAnswer}
}

// widgetOffers is each button of each offer: - if it is spent, and + if it was chosen.
const widgetOffers = `[...document.querySelectorAll(".choices button")]
	.map((b) => (b.ariaCurrent ? "+" : b.disabled ? "-" : "") + b.textContent).join("|")`

func widgetUpload(name string, data []byte) string {
	return apptest.JSON(map[string]string{"name": name, "data": base64.StdEncoding.EncodeToString(data)})
}

func widgetPicture() []byte {
	picture := image.NewRGBA(image.Rect(0, 0, 240, 90))
	for i := range 240 * 90 {
		picture.Set(i%240, i/240, color.RGBA{uint8(i % 240), 140, uint8(250 - i/240), 255})
	}
	var encoded bytes.Buffer
	_ = png.Encode(&encoded, picture)
	return encoded.Bytes()
}

func (w widgetTab) looksRight(name string) {
	w.t.Helper()
	for _, scheme := range []string{"dark", "light"} {
		w.tab.Scheme(scheme)
		w.chat.Await(`matchMedia("(prefers-color-scheme: ` + scheme + `)").matches`)
		w.chat.ExpectAccessible()
		w.tab.Screenshot(name + "-" + scheme)
	}
}

// erase has an owner erase the first entry that a query finds.
func (s *widgetSite) erase(query string) {
	s.t.Helper()
	entries := s.conversation() + "/entries"
	s.Do(http.MethodDelete, entries+"/"+s.Get(entries).Text("items.#("+query+").seq"), "").Expect(http.StatusNoContent)
}

func widgetRichReplies(t *testing.T, browser *browsertest.Browser) {
	s := newWidgetSite(t, browser, "", nil)
	s.visit()
	followed := make(chan string, 10)
	s.setFault(func(w http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path == "/pay" {
			followed <- "referrer: " + r.Referer()
			w.WriteHeader(http.StatusNoContent)
		}
		return r.URL.Path == "/pay"
	})
	s.write("My card is 4111 1111")
	s.agent.Next().Respond(http.StatusOK, fmt.Sprintf(`{"messages": [{"attachments": [%s]},
		{"text": "Here is your **invoice**.", "attachments": [%s],
		 "sources": [{"title": "Billing <b>", "url": "https://www.shop.example/billing"}, {"title": "Price list"}],
		 "choices": [{"id": "paid", "label": "I have paid"}, {"label": "Later"}, {"label": "Pay now", "url": "%s/pay"}]}]}`,
		widgetUpload("parcel.png", widgetPicture()), widgetUpload("invoice.pdf", []byte("%PDF-1.7")),
		s.chat.Eval("location.origin")))
	s.chat.AwaitValue(`document.querySelector(".picture img")?.naturalWidth`, "240")
	s.chat.AwaitText("#spoken", "Assistant: parcel.png")
	s.chat.AwaitText("#spoken", "Choices: I have paid, Later, Pay now")
	s.chat.AwaitValue(`fetch(document.querySelector("a.file").href).then((file) => file.text())`, "%PDF-1.7")
	s.chat.AwaitText(".sources a", "Billing <b>shop.example")
	s.looksRight("widget-rich")

	s.chat.Click(".choices a")
	if got := apptest.Next(t, followed); got != "referrer: " {
		t.Errorf("a link button was followed with a %s", got)
	}
	s.tab.Front()
	s.chat.AwaitValue(`document.querySelector(".choices a[target=_blank]").rel`, "noopener noreferrer")

	// A double click whose receipt is lost.
	s.tab.Allow("502")
	s.stalled.Store(true)
	s.loseReceipt.Store(true)
	s.chat.DoubleClick(".choices button", 50*time.Millisecond)
	turn := s.agent.Next()
	turn.Has("messages.#", "1", "messages.0.text", "I have paid", "messages.0.choice.id", "paid")
	s.chat.Await(`document.querySelector("#pending .sent")`)
	s.chat.AwaitValue(widgetOffers, "+I have paid|-Later")
	s.stalled.Store(false)
	s.setHidden(false) // a new line, in place of the one that swallowed
	s.chat.AwaitText("#log > :last-child .plain", "I have paid")
	turn.Respond(http.StatusOK, `{"messages": [{"text": "A receipt?", "choices": [{"label": "Yes"}, {"label": "No"}]}]}`)
	s.chat.AwaitValue(widgetOffers, "+I have paid|-Later|Yes|No")

	// A press by keys, after a takeover, that waits over a reload.
	s.operatorSays("Lead here")
	s.chat.AwaitText("#status", "Lead")
	s.refuse(http.StatusBadGateway, "POST "+widgetMessages)
	s.chat.Eval(`document.querySelector(".choices a").focus()`)
	s.tab.Press(kb.Tab + kb.Tab + kb.Enter)
	s.chat.AwaitText("#pending .retrying", "No")
	s.chat.AwaitValue("document.activeElement.id", "text")
	s.tab.Reload()
	s.open()
	s.chat.AwaitValue(widgetOffers, "+I have paid|-Later|-Yes|+No")
	s.mend()
	s.chat.Eval(`dispatchEvent(new Event("online"))`)
	s.stored("My card is 4111 1111", "I have paid", "No").Has("items.#.choice.id", `["paid","No"]`)
	s.chat.Await(`!document.querySelector("#pending .row")`)
	s.tab.Screenshot("widget-spent")

	const removed = "This message was removed."
	s.chat.Eval(`void (window.picture = document.querySelector(".picture img"))`)
	s.erase(`text%"My card*"`)
	s.erase(`text%"Here is*"`)
	s.shows(removed, removed, "I have paid", "A receipt?", "Lead here", "No")
	s.chat.Await(`picture.isConnected && !/4111|invoice|Billing|Later|Pay now/.test(document.body.textContent)`)
	s.chat.Wheel("main", -1000)
	s.looksRight("widget-erased")
}

func widgetGrowingAnswer(t *testing.T, browser *browsertest.Browser) {
	const (
		line  = "ההזמנה שלך יצאה מהמחסן הבוקר, ותגיע אליך ביום שישי.\n\n"
		start = `Math.round([...document.querySelectorAll(".row.agent")].at(-1)
			.getBoundingClientRect().top - document.querySelector("main").getBoundingClientRect().top)`
		first   = `Math.round(document.querySelector("#log .row").getBoundingClientRect().top)`
		writing = `["typing", "preview"].filter((id) => !document.getElementById(id).hidden).join()`
	)
	s := newWidgetSite(t, browser, `language: he, title: דברו איתנו, greeting: "",
		strings: {agent: עוזר, choices: אפשרויות, sources: מקורות},`, nil)
	var turn *apptest.Call
	post := func(text string) {
		t.Helper()
		body := apptest.JSON(map[string]string{"text": text})
		s.As(turn.Text("token")).Post("/v1/turns/"+turn.Text("id")+"/preview", body).Expect(http.StatusOK)
	}
	grow := func(lines int, end string) {
		t.Helper()
		post(strings.Repeat(line, lines) + "**" + end + "**")
		s.chat.AwaitText("#preview strong", end)
	}
	ask := func(text string) {
		t.Helper()
		s.write(text)
		turn = s.agent.Next()
		s.chat.AwaitValue(writing, "typing")
	}
	s.tab.Phone(390, 844)
	s.visit()
	ask("איפה ההזמנה?")
	grow(1, "אחת")
	s.chat.AwaitValue(writing, "preview")
	s.looksRight("widget-growing")
	post("")
	s.chat.AwaitValue(writing, "typing")

	// A long answer stops at its start, and the reply takes its place with nothing between.
	grow(20, "שתיים")
	grow(25, "שלוש")
	s.chat.Await(`Math.abs(` + start + `) < 2 && !document.querySelector("#spoken").textContent.includes("המחסן")`)
	s.chat.Eval(`window.seen = new Set(); new MutationObserver(() =>
		seen.add([document.querySelectorAll(".agent .bubble").length, Math.abs(` + start + `) < 2].join()))
		.observe(document.querySelector("main"), {subtree: true, childList: true, attributes: true})`)
	turn.Respond(http.StatusOK, fmt.Sprintf(`{"messages": [{"text": %s, "attachments": [%s],
		"sources": [{"title": "זמני משלוח", "url": "https://shop.example/a"}, {"url": "https://shop.example/b"},
			{"title": "Returns"}, {"title": "מחירון 2026"}],
		"choices": [{"label": "תודה!"}, {"label": %q}, {"label": "מעקב", "url": "https://shop.example/track"}]}]}`,
		apptest.JSON(strings.Repeat(line, 26)), widgetUpload("חשבונית 17.pdf", []byte("%PDF-1.7")),
		strings.Repeat("לשנות את הכתובת ", 4)))
	s.chat.AwaitText("#spoken", "אפשרויות: תודה!")
	s.chat.AwaitValue(writing+` + [...seen]`, "1,true")
	s.chat.Click(".sources summary")
	s.chat.AwaitText(".sources[open]", "מקורות")
	s.chat.Wheel("main", 5000)
	s.chat.Await(`document.querySelector("main").scrollTop > -2`)
	s.chat.ExpectTouchTargets()
	s.looksRight("widget-rich-rtl")

	// Someone who has scrolled up stays there, also in a browser that would not see to it.
	ask("ומה עם השנייה?")
	s.chat.AwaitValue(`document.querySelectorAll(".choices button:enabled").length`, "0")
	s.chat.Eval(`document.querySelector("main").style.overflowAnchor = "none"`)
	grow(0, "ארבע")
	s.chat.Wheel("main", -400)
	s.chat.Await(`document.querySelector("main").scrollTop < -300`)
	stays := `Math.abs(` + first + ` - ` + s.chat.Eval(first).String() + `) < 2`
	grow(9, "חמש")
	s.chat.Await(stays)
	turn.Reply(strings.Repeat(line, 12))
	s.chat.AwaitValue(writing, "")
	s.chat.Await(stays)

	// Someone who reads along at the end is not sent back to the start.
	ask("ועוד?")
	grow(20, "שש")
	s.chat.Wheel("main", 5000)
	s.chat.Await(`document.querySelector("main").scrollTop > -2`)
	grow(22, "שבע")
	turn.Reply(strings.Repeat(line, 23))
	s.chat.AwaitValue(writing+` + (document.querySelector("main").scrollTop > -2)`, "true")

	ask("תודה")
	grow(0, "שמונה")
	s.refuse(http.StatusBadGateway, "/stream")
	s.setHidden(false) // drops the line
	s.chat.Await(`!document.querySelector("#preview").textContent`)
	s.mend()
	s.hurry(writing + ` === "preview"`)
	s.operatorSays("Lead here")
	s.chat.AwaitText("#status", "Lead")
	s.chat.AwaitValue(writing+` + document.body.textContent.includes("שמונה")`, "false")
}
