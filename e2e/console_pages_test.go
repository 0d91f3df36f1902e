package e2e

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"mime/multipart"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"chatgateway/internal/apptest"
	"chatgateway/internal/browsertest"
)

func consoleMendsTrouble(t *testing.T, browser *browsertest.Browser) {
	var mended atomic.Bool
	r := newConsoleRig(t, browser, func(c *apptest.Call) {
		if mended.Load() {
			apptest.Accept(c)
		} else {
			c.Respond(http.StatusBadRequest, "")
		}
	}, "")
	s := r.seat(apptest.OwnerToken)

	s.visit("turns")
	path := r.open("k", "Hello")
	r.nextTurn().do("fail", `{"error": "the model is out of credit"}`).Expect(http.StatusOK)
	s.AwaitText(".record", "the model is out of credit")
	s.press("retry")
	r.nextTurn().say("Here after all")

	s.visit("deliveries")
	s.AwaitText(".record", "Here after all")
	s.read(path)
	s.AwaitText(".failed .outcome", "400")
	mended.Store(true)
	s.visit("deliveries")
	s.press("retry")
	s.AwaitText(".page", "Nothing is undelivered")
	r.Await(path+"/entries", agentEntry+".delivery.state", "sent")

	long := strings.Repeat(".", 300)
	for _, id := range []string{"a", "b", "c"} {
		r.Say("app", id, "wordy", id+long).Expect(http.StatusUnprocessableEntity)
	}
	r.Post(path+"/ban", "").Expect(http.StatusOK)
	r.Say("app", "d", "k", "From the banned").Expect(http.StatusForbidden)
	s.visit("quarantine")
	s.AwaitText(".selection", "Select all 4")
	s.Click(".record:nth-child(2) [name=discard]")
	s.answerDialog("Discard 1 event?", "accept")
	s.AwaitText(".selection", "Select all 3")
	s.press("all")
	s.press("release-selected")
	s.AwaitText("#toasts", "Released 2 events; 1 refused")
	s.AwaitText(".record .failure", "banned")
	r.Get("/v1/conversations/conv_2/entries").Has("items.#.text", apptest.JSON([]string{"a" + long, "b" + long}))

	s.visit("inbox")
	s.Click(".unread [name=read]")
	s.AwaitVisible(".record.read")
	s.press("archive-all")
	s.AwaitText(".page", "No alerts here")
	r.Get("/v1/inbox/count").Has("unread", "0")
	s.ExpectNoProblems()
}

func consoleAsksBeforeRepeating(t *testing.T, browser *browsertest.Browser) {
	r := newConsoleRig(t, browser, func(*apptest.Call) {}, "")
	path, s := r.open("k", "Hello"), r.seat(apptest.OwnerToken)
	r.nextTurn().say("Perhaps")
	unacknowledged := r.party.Next()
	r.Post(path+"/takeover", "").Expect(http.StatusOK)
	unacknowledged.Drop()
	s.visit("deliveries")
	s.AwaitText(".record", "May not have arrived")
	s.press("retry")
	s.answerDialog("may have arrived already", "accept")
	again := r.party.Next()
	again.Has("text", "Perhaps", "author.role", "operator")
	apptest.Accept(again)
	s.AwaitText(".page", "Nothing is undelivered")
}

const hostileText = `<img src=x onerror=alert(1)><script>alert(2)</script>"'&amp;[a](javascript:alert(3))`

// fillWithHostileText puts it wherever text from outside goes, and returns each route with the places that must show it.
func (r *consoleRig) fillWithHostileText() [][2]string {
	h := hostileText
	event := func(channel, id, key, text string) apptest.Answer {
		return r.Hook(channel, id, fmt.Sprintf(`{"conversation": %q, "text": %q, "title": %[3]q, "url": "javascript:alert(4)",
			"party": {"id": %[1]q, "name": %[3]q}, "metadata": {%[3]q: %[3]q}}`, key, text, h))
	}
	path := apptest.Conversation(event("app", h, h, h+"\u202e "+strings.Repeat("W", 150)).Expect(http.StatusAccepted))
	r.nextTurn().do("fail", fmt.Sprintf(`{"error": %q}`, h)).Expect(http.StatusOK)
	r.Post(path+"/messages", fmt.Sprintf(`{"text": %q, "note": true}`, h)).Expect(http.StatusCreated)
	r.As(apptest.ColleagueToken).Post(path+"/messages", fmt.Sprintf(`{"text": %q}`, h+" `code` https://example.com/a")).Expect(http.StatusCreated)
	r.Await("/v1/deliveries?state=failed", "items.#", "1")
	event("app", "long", h, h+strings.Repeat("W", 300)).Expect(http.StatusUnprocessableEntity)
	banned := apptest.Conversation(event("review", "banned", h, h).Expect(http.StatusAccepted))
	r.Post(banned+"/ban", "").Expect(http.StatusOK)
	drafted := apptest.Conversation(event("review", "drafted", "drafted", h).Expect(http.StatusAccepted))
	r.nextTurn().do("reply", fmt.Sprintf(`{"messages": [{"text": %q}], "handoff": {"reason": %[1]q}}`, h)).Expect(http.StatusOK)
	r.Post("/v1/saved-replies", fmt.Sprintf(`{"title": %q, "text": %q}`, h[:80], h)).Expect(http.StatusCreated)
	r.Post("/v1/inbox", fmt.Sprintf(`{"operator": "lead", "subject": %q, "body": %[1]q, "payload": {"conversation_id": "\ud800", "channel": %[1]q}}`, h)).Expect(http.StatusCreated)

	route := func(path string) string { return strings.TrimPrefix(path, "/v1/") + "?queue=open" }
	return [][2]string{
		{route(path), ".row-name, .row-title, .exchange h2, .party .bubble, .note .bubble, .failed .bubble, .event.bad, .details"},
		{route(drafted), ".handoff, .draft .bubble"},
		{route(r.uploadPicture()), ".attachment:not(.picture)"},
		{"inbox", ".record-title, .excerpt"}, {"turns", ".excerpt"}, {"deliveries", ".excerpt"}, {"quarantine", ".excerpt, .meta"},
		{"bans", ".record-title"}, {"saved-replies", ".excerpt"}, {"channels/app", ".record-title"}, {"channels", ""}, {"overview", ""},
	}
}

// uploadPicture sends a picture and a page with a hostile name as a visitor, and returns the conversation's path.
func (r *consoleRig) uploadPicture() string {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	_, _ = form.WriteField("id", "1"), form.WriteField("text", "What is Chat Gateway?")
	picture, _ := form.CreateFormFile("file", "screen.png")
	_ = png.Encode(picture, image.NewGray(image.Rect(0, 0, 160, 90)))
	page, _ := form.CreateFormFile("file", hostileText[:28])
	_, _ = page.Write([]byte(hostileText))
	_ = form.Close()
	token := r.As("").Post("/widget/site/visitors", "").Text("token")
	header := http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {form.FormDataContentType()}}
	r.Send(http.MethodPost, "/widget/site/messages", header, body.Bytes()).Expect(http.StatusAccepted)
	return "/v1/conversations/" + r.Get("/v1/conversations?channel=site").Text("items.0.id")
}

func consoleShowsEveryPageSafely(t *testing.T, browser *browsertest.Browser) {
	r := newConsoleRig(t, browser, func(c *apptest.Call) { c.Respond(http.StatusBadRequest, "") }, "")
	pages, s := r.fillWithHostileText(), r.seat(apptest.OwnerToken)
	inspect := func(name string) {
		t.Helper()
		for _, scheme := range []string{"dark", "light"} {
			s.Scheme(scheme)
			s.ExpectAccessible()
			s.Screenshot("console-" + name + "-" + scheme)
		}
		const planted = `body script, [onerror], img[src="x"], a:not([href^="#/"], [href^="files/"], [href^="https://example.com/"])`
		s.AwaitValue(browsertest.Find(planted)+`?.outerHTML ?? ""`, "")
	}
	for i, page := range pages {
		s.Resize(1440, 900)
		s.visit(page[0])
		for place := range strings.SplitSeq(page[1], ", ") {
			if place != "" {
				s.Await(fmt.Sprintf(`[...document.querySelectorAll(%q)].some(e => e.textContent.includes(%q))`, place, hostileText[:28]))
			}
		}
		inspect(fmt.Sprint(i))
		s.Resize(390, 844)
		s.AwaitValue(`[...document.querySelectorAll("main, .page-scroll, .transcript")].filter(e => e.scrollWidth > e.clientWidth).map(e => e.className).join()`, "")
	}

	s.Resize(1440, 900)
	s.visit(pages[2][0])
	s.AwaitValue(`document.querySelector(".picture img")?.naturalWidth`, "160")
	s.press("saved")
	s.AwaitText(".picker", hostileText)
	inspect("picker")
	s.shortcut("?")
	inspect("shortcuts")
	s.answerDialog("Keyboard shortcuts", "cancel")
	s.ExpectNoProblems()
	s.press("sign-out")
	s.AwaitVisible("#token")
	inspect("sign-in")
}
