package e2e

import (
	"bytes"
	"fmt"
	"mime/multipart"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"chatgateway/internal/testkit/apptest"
	"chatgateway/internal/testkit/browsertest"
	"chatgateway/internal/testkit/need"
	"chatgateway/internal/testkit/standin/githubtest"
	"chatgateway/internal/testkit/standin/telegramtest"
)

func consoleMendsTrouble(t *testing.T, place workplace) {
	var mended atomic.Bool
	r := newConsoleRig(t, place, func(c *apptest.Call) {
		if mended.Load() {
			apptest.Accept(c)
		} else {
			c.Respond(http.StatusBadRequest, "")
		}
	}, "")
	s := r.seat(apptest.OwnerToken)

	s.visit("Dead turns")
	path := r.open("k", "Hello")
	r.nextTurn().do("fail", `{"error": "the model is out of credit"}`).Expect(http.StatusOK)
	s.AwaitText(".record", "the model is out of credit")
	s.visit("Channels")
	s.AwaitText(".page", "pull, answers app")
	s.visit("Dead turns")
	s.AwaitText(".record", "Hello")
	const deadTurns = `.sidebar a[href="#/turns"] .total`
	s.awaitAll(deadTurns, "1")
	s.press("retry-all")
	s.AwaitText(".page", "No dead turns")
	s.awaitAll(deadTurns, "")
	r.nextTurn().say("Here after all")

	s.visit("Undelivered")
	s.AwaitText(".record", "Here after all")
	s.read(path)
	s.AwaitText(".failed .outcome", "400")
	mended.Store(true)
	s.visit("Undelivered")
	s.press("retry-all")
	s.answerDialog("oldest first", "accept")
	s.AwaitText(".page", "Nothing is undelivered")
	r.Await(path+"/entries", agentEntry+".delivery.state", "sent")

	long := strings.Repeat(".", 300)
	for _, id := range []string{"a", "b", "c"} {
		r.Say("app", id, "wordy", id+long).Expect(http.StatusUnprocessableEntity)
	}
	r.Hook("app", "linked", `{"conversation": "k", "text": "*Still* there?", "url": "https://forum.example/t/1"}`)
	r.Post(path+"/ban", "").Expect(http.StatusOK)
	r.Say("app", "d", "k", "From the banned").Expect(http.StatusForbidden)
	s.visit("Quarantine")
	s.AwaitText(".selection", "Choose all 4")
	s.Click(".record:nth-child(3) [name=discard]")
	s.answerDialog("If the sender tries again", "accept")
	s.AwaitText(".selection", "Choose all 3")
	s.press("all")
	s.press("release-selected")
	s.AwaitText("#toasts", "Released 2 events")
	s.awaitAll(".record button", "Discard")
	s.AwaitText(".record", "Lift the ban to release it")
	s.Click(".tabs a :text(All)")
	s.AwaitText(".record :text(Event c)", "Discarded by Lead")
	s.AwaitText(".record :text(Event b)", "Released by Lead")
	r.Get("/v1/conversations/conv_2/entries").Has("items.#.text", apptest.JSON([]string{"a" + long, "b" + long}))

	s.visit("Inbox")
	s.AwaitText(".record q", "Hello / *Still* there?")
	s.AwaitText(`.record a[href="https://forum.example/t/1"]`, "Open on forum.example")
	s.Click(".unread [name=read]")
	s.AwaitVisible(".record.read")
	s.press("archive-all")
	s.AwaitText(".page", "No alerts here")
	r.Get("/v1/inbox/count").Has("unread", "0")
}

func consoleAsksBeforeRepeating(t *testing.T, place workplace) {
	r := newConsoleRig(t, place, func(*apptest.Call) {}, "")
	path, s := r.open("k", "Hello"), r.seat(apptest.OwnerToken)
	r.nextTurn().say("Perhaps")
	unacknowledged := r.party.Next()
	r.Post(path+"/takeover", "").Expect(http.StatusOK)
	unacknowledged.Drop()
	s.visit("Undelivered")
	s.AwaitText(".record", "May not have arrived")
	s.press("retry")
	s.AwaitText("dialog", "may have arrived already")
	s.answerDialog("Send it again?", "accept")
	again := r.party.Next()
	again.Has("text", "Perhaps", "author.role", "operator")
	apptest.Accept(again)
	s.AwaitText(".page", "Nothing is undelivered")
}

func consoleShowsNoStaleFigures(t *testing.T, place workplace) {
	r := newConsoleRig(t, place, nil, "")
	r.open("k", "Hello")
	s := r.seat(apptest.OwnerToken)
	s.visit("Overview")
	s.AwaitText(".figure", "1")
	refuse := func(w http.ResponseWriter, req *http.Request) bool {
		if req.URL.Path == "/v1/stats" {
			w.WriteHeader(http.StatusBadGateway)
		}
		return req.URL.Path == "/v1/stats"
	}
	s.Allow("502 ")
	s.intercept.Store(&refuse)
	s.Click(".tabs a :text(30 days)")
	s.AwaitText(".page", "This could not be loaded")
	s.awaitAll(".figure", "")
}

func consoleGivesOnlyStepsThatApply(t *testing.T, place workplace) {
	telegram := telegramtest.New(t)
	r := newConsoleRig(t, place, nil,
		fmt.Sprintf("  chat: {kind: telegram, token: %q, api_url: %q}", telegramtest.Token, telegram.URL))
	s := r.seat(apptest.OwnerToken)
	s.visit("Channels")
	s.Click(`a[href="#/channels/chat"]`)
	s.awaitAll(".snippet", "gateway check --channel chat")
}

func consoleNamesAHolderFromAPlatform(t *testing.T, place workplace) {
	hub := githubtest.New(t)
	r := newConsoleRig(t, place, nil, repoChannel(hub))
	github := githubRig{Gateway: r.Gateway, hub: hub}
	thread, path := github.ask("It crashes")
	r.nextTurn().do("reply", `{"handoff": {}}`)
	github.deliver(thread.Comment(githubtest.Owner(), "I'll take this.").Created()).Expect(http.StatusAccepted)
	s := r.seat(apptest.OwnerToken)
	s.read(path)
	s.AwaitText(".handoff", "the-owner is answering.")
	s.AwaitText(".lines", "The agent asked for a person")
	s.AwaitValue(`document.querySelector(".lines").textContent.split("asked for a person").length`, "2")
}

const hostileText = `<img src=x onerror=alert(1)><script>alert(2)</script>"'&amp;[a](javascript:alert(3))`

// fillWithHostileText puts it wherever text from outside goes.
// It returns each conversation and page with the places that must show it.
func (r *consoleRig) fillWithHostileText(hub *githubtest.Server) [][2]string {
	h := hostileText
	event := func(channel, id, key, text string) apptest.Answer {
		return r.Hook(channel, id, fmt.Sprintf(`{"conversation": %q, "text": %q, "title": %[3]q, "url": "javascript:alert(4)",
			"party": {"id": %[1]q, "name": %[3]q}, "metadata": {%[3]q: %[3]q}}`, key, text, h))
	}
	path := apptest.Conversation(event("app", h, h, h+"\u202e "+strings.Repeat("W", 150)).Expect(http.StatusAccepted))
	r.nextTurn().do("fail", fmt.Sprintf(`{"error": %q}`, h)).Expect(http.StatusOK)
	r.Post(path+"/messages", fmt.Sprintf(`{"text": %q, "note": true}`, h)).Expect(http.StatusCreated)
	r.As(apptest.ColleagueToken).Post(path+"/messages", fmt.Sprintf(`{"text": %q}`, h+" `code` https://example.com/a")).
		Expect(http.StatusCreated)
	r.Await("/v1/deliveries?state=failed", "items.#", "1")
	event("app", "long", h, h+strings.Repeat("W", 300)).Expect(http.StatusUnprocessableEntity)
	banned := apptest.Conversation(event("review", "banned", h, h).Expect(http.StatusAccepted))
	r.Post(banned+"/ban", "").Expect(http.StatusOK)
	drafted := apptest.Conversation(event("review", "drafted", "drafted", h).Expect(http.StatusAccepted))
	r.nextTurn().do("reply", fmt.Sprintf(`{"messages": [%s], "handoff": {"reason": %q, "summary": %[2]q}}`,
		richMessage(h, h[:28]), h)).Expect(http.StatusOK)
	thread := hub.Open(githubtest.Issue, githubtest.Visitor(), "Revised", "")
	edited, deleted := thread.Comment(githubtest.Visitor(), h), thread.Comment(githubtest.Visitor(), h+"!")
	revised := r.fromRepo(edited.Created())
	r.Post(revised+"/takeover", "").Expect(http.StatusOK)
	r.fromRepo(deleted.Created())
	r.fromRepo(edited.Edit(githubtest.Visitor(), h+" again"))
	r.fromRepo(deleted.Delete(githubtest.Visitor()))
	note := r.Post(revised+"/messages", `{"text": "Oops", "note": true}`).Text("seq")
	r.Do(http.MethodDelete, revised+"/entries/"+note, "").Expect(http.StatusNoContent)
	r.Post(revised+"/messages", fmt.Sprintf(`{"text": %q, "draft": true}`, h)).Expect(http.StatusCreated)
	r.Post("/v1/saved-replies", fmt.Sprintf(`{"title": %q, "text": %q}`, h[:80], h)).Expect(http.StatusCreated)
	r.Post("/v1/inbox", fmt.Sprintf(
		`{"operator": "lead", "subject": %q, "body": %[1]q, "payload": {"conversation_id": "\ud800", "channel": %[1]q}}`, h)).
		Expect(http.StatusCreated)
	informed := r.fillKnowledge()

	return [][2]string{
		{path, ".row-name, .row-title, .exchange h2, .party .bubble, .note .bubble, .failed .bubble, .event.bad, .details"},
		{drafted, ".handoff, .briefing, .draft .bubble, .attachment, .choices, .sources"},
		{r.uploadPicture(), ".attachment:not(.picture)"},
		{revised, ".party .bubble, .versions, .draft .bubble"},
		{informed, ".given .passage-head, .given .plain"},
		{"Knowledge", ".left-out, .record-title, .excerpt"}, {"Gaps", ".record-title, .excerpt"},
		{"Inbox", ".record-title, .excerpt"}, {"Dead turns", ".excerpt"}, {"Undelivered", ".excerpt"},
		{"Quarantine", ".excerpt, .meta"},
		{"Bans", ".record-title"}, {"Saved replies", ".excerpt"}, {"Overview", ""}, {"Set-up", ""},
		{"Channels", ""},
	}
}

// uploadPicture sends a picture and a page with a hostile name as a visitor, and returns the conversation's path.
func (r *consoleRig) uploadPicture() string {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	_, _ = form.WriteField("id", "1"), form.WriteField("text", "What is Chat Gateway?")
	picture, _ := form.CreateFormFile("file", "screen.png")
	_, _ = picture.Write(screenPicture())
	page, _ := form.CreateFormFile("file", hostileText[:28])
	_, _ = page.Write([]byte(hostileText))
	_ = form.Close()
	token := r.As("").Post("/widget/site/visitors", "").Text("token")
	header := http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {form.FormDataContentType()}}
	r.Send(http.MethodPost, "/widget/site/messages", header, body.Bytes()).Expect(http.StatusAccepted)
	return "/v1/conversations/" + r.Get("/v1/conversations?channel=site").Text("items.0.id")
}

// atBothWidths runs a test with a mouse on a wide screen, and with taps on a phone.
func atBothWidths(t *testing.T, test func(*testing.T, workplace)) {
	t.Parallel()
	onceIsEnough(t)
	browser := browsertest.Start(t)
	t.Run("desktop", func(t *testing.T) { test(t, workplace{browser: browser}) })
	t.Run("phone", func(t *testing.T) {
		need.AllChecks(t)
		test(t, workplace{browser: browser, phone: true})
	})
}

func refuseReplies(c *apptest.Call) { c.Respond(http.StatusBadRequest, "") }

func TestConsoleShowsEveryPageSafelyAndAccessibly(t *testing.T) {
	need.AllChecks(t)
	atBothWidths(t, func(t *testing.T, place workplace) {
		hub := githubtest.New(t)
		r := newConsoleRig(t, place, refuseReplies, repoChannel(hub)+hostileBases(t))
		pages, s := r.fillWithHostileText(hub), r.seat(apptest.OwnerToken)
		if !s.phone {
			s.Resize(1440, 900)
		}
		for i, page := range pages {
			if strings.HasPrefix(page[0], "/") {
				s.read(page[0])
				s.inspect(t, fmt.Sprint(i))
				s.showDetails()
			} else {
				s.visit(page[0])
			}
			for where := range strings.SplitSeq(page[1], ", ") {
				if where != "" {
					s.Await(fmt.Sprintf(`[...document.querySelectorAll(%q)].some(e => e.textContent.includes(%q))`, where,
						hostileText[:28]))
				}
			}
			if s.phone || !strings.HasPrefix(page[0], "/") {
				s.inspect(t, fmt.Sprint(i, "-whole"))
			}
		}
		s.Click(`a[href="#/channels/app"]`)
		s.AwaitText(".record-title :text(<img)", hostileText[:28])
		s.inspect(t, "channel")

		s.inspectKnowledge(t, pages[4][0])

		s.read(pages[3][0])
		s.Await(`getComputedStyle(document.querySelector(".operator.draft .bubble")).color ===
			getComputedStyle(document.querySelector(".party .bubble:not(.gone)")).color`)

		s.read(pages[1][0])
		s.press("edit")
		s.inspect(t, "draft")
		s.answerDialog("Goes with it", "cancel")
		s.showDetails()
		s.press("choose-to-erase")
		s.inspect(t, "erasing")
		s.press("erase")
		s.inspect(t, "erase")
		s.answerDialog("Erase this message?", "cancel")

		s.read(r.open("growing", "Hello"))
		// A preview stops before a tag that is not written as code.
		r.nextTurn().do("preview", fmt.Sprintf(`{"text": %q}`, "See https://example.com/a and `"+hostileText[:28]+"` now")).
			Expect(http.StatusOK)
		s.AwaitText(".growing", hostileText[:28])
		s.Type("#composer", "**Look** "+hostileText)
		s.press("preview")
		s.AwaitText(".preview", hostileText[:28])
		s.Choose("#files", fileOnDisk(t, "screen.png", screenPicture()), fileOnDisk(t, hostileText[:28], nil))
		s.AwaitText(".composer-notice", "An empty file cannot be sent")
		s.inspect(t, "writing")

		s.read(pages[2][0])
		s.AwaitValue(`document.querySelector(".picture img")?.naturalWidth`, "160")
		s.press("saved")
		s.AwaitText(".picker", hostileText)
		s.inspect(t, "picker")
		s.openMenu()
		s.inspect(t, "menu")
		s.press("shortcuts")
		s.inspect(t, "shortcuts")
		s.answerDialog("Keyboard shortcuts", "cancel")
		s.Allow("401 GET") // a live update may be on its way
		s.press("sign-out")
		s.answerDialog("screen.png", "accept")
		s.AwaitVisible("#token")
		s.inspect(t, "sign-in")
	})
}

// inspect holds what is on the screen to the rules of every page. Colours are the same at any width.
func (s *seat) inspect(t *testing.T, name string) {
	t.Helper()
	width, schemes := "desktop", []string{"dark", "light"}
	if s.browser.Name() == "firefox" {
		width, schemes = "firefox", []string{"light"}
	}
	if s.phone {
		width, schemes = "phone", []string{"light"}
		s.ExpectTouchTargets()
	}
	for _, scheme := range schemes {
		s.Scheme(scheme)
		s.ExpectAccessible()
		s.Screenshot("console-" + width + "-" + name + "-" + scheme)
	}
	const planted = `body script, [onerror], img[src="x"],
		a:not([href^="#/"], [href^="files/"], [href="widget/site/demo"], [href^="https://example.com/"],
			[href^="https://github.com/acme/"])`
	s.AwaitValue(browsertest.Find(planted)+`?.outerHTML ?? ""`, "")
	s.AwaitValue(`[...document.querySelectorAll("main, .page-scroll, .transcript")]
		.filter(e => e.scrollWidth > e.clientWidth).map(e => e.className).join()`, "")
}

// The sweeps are the longest tests. As subtests they would run in a row, or wait behind all others.
func TestEveryControlOfTheConsoleDoesSomething(t *testing.T) { sweepConsole(t, workplace{}) }

func TestEveryControlDoesSomethingOnAPhone(t *testing.T) { sweepConsole(t, workplace{phone: true}) }

func sweepConsole(t *testing.T, place workplace) {
	need.AllChecks(t)
	t.Parallel()
	onceIsEnough(t)
	place.browser = browsertest.Start(t)
	hub := githubtest.New(t)
	r := newConsoleRig(t, place, refuseReplies, repoChannel(hub)+hostileBases(t))
	r.fillWithHostileText(hub)
	// An action uses its row up, so each needs rows to spare.
	for _, key := range []string{"a", "b", "c"} {
		r.askForPerson("waiting " + key)
		r.draft("drafted "+key, "Good")
		r.leaveGap("gap "+key, "Is there a word for "+strings.Repeat(key, 5)+"?")
		r.Post(r.open("refused "+key, "Hello")+"/messages", `{"text": "Hi"}`).Expect(http.StatusCreated)
		r.open("dead "+key, "Hello")
		r.nextTurn().do("fail", "").Expect(http.StatusOK)
		r.Say("app", key, key, strings.Repeat("x", 301)).Expect(http.StatusUnprocessableEntity)
	}
	s := r.seat(apptest.OwnerToken)
	// A live update may still ask for what is being forgotten, and the page says that it has left it.
	s.Allow("404 GET", "/presence")
	// A gap's link opens at its question, where closing is refused until the rest has been seen.
	for _, id := range r.Get("/v1/gaps").Get("items.#.conversations.#.id|@flatten").Array() {
		s.Allow("409 POST " + s.proxy.URL + "/support/v1/conversations/" + id.String() + "/close")
	}
	swept := s.Sweep(browsertest.SweepOptions{
		Leave: []string{"[name=sign-out]"},
		Last:  []string{"dialog .danger", "[name=archive-all]"},
	})
	t.Logf("%d operated; gone before their turn:\n%s", len(swept.Operated), strings.Join(swept.NotReached, "\n"))
	if len(swept.Operated) < 100 {
		t.Errorf("only %d controls were operated", len(swept.Operated))
	}
}
