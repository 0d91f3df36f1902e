package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"chatgateway/internal/apptest"
	"chatgateway/internal/browsertest"
)

const operatorTexts = `items.#(author.role=="operator")#|#(kind=="message")#.text`

func TestConsoleInABrowser(t *testing.T) {
	t.Parallel()
	browser := browsertest.Start(t)
	for _, scenario := range []struct {
		name string
		run  func(*testing.T, *browsertest.Browser)
	}{
		{"signing in and out", consoleSignsInAndOut},
		{"a visitor and two operators", consoleServesAVisitor},
		{"Enter during a composition", consoleLetsACompositionEnd},
		{"a dropped connection", consoleCatchesUpWithAColleague},
		{"a proxy that buffers", consolePollsWithoutAStream},
		{"a lost answer", consoleRetriesUnderOneID},
		{"drafts and suppressed replies", consoleApprovesReplies},
		{"queues, search and keys", consoleFindsConversations},
		{"saved replies", consoleUsesSavedReplies},
		{"a long conversation", consoleReachesBack},
		{"notifications and a second tab", consoleNotifies},
		{"bans and forgetting", consoleBansAndForgets},
		{"an operator's channels", consoleKeepsToAnOperatorsChannels},
		{"a phone", consoleFitsAPhone},
		{"trouble", consoleMendsTrouble},
		{"an uncertain reply", consoleAsksBeforeRepeating},
		{"hostile text and accessibility", consoleShowsEveryPageSafely},
	} {
		t.Run(scenario.name, func(t *testing.T) { scenario.run(t, browser) })
	}
}

func consoleSignsInAndOut(t *testing.T, browser *browsertest.Browser) {
	r := newConsoleRig(t, browser, nil, "")
	path := r.askForPerson("k")
	s := r.emptySeat()
	link := r.link(s, apptest.OwnerToken)
	s.Go(link)
	s.AwaitValue("document.title", "(1) Needs a person · Chat Gateway")
	s.AwaitValue("location.hash + document.cookie", "")
	s.press("sign-out")
	s.AwaitVisible("#token")
	s.Eval(fmt.Sprintf("location.href = %q", link))
	s.AwaitText(".failure", "This link has been used")

	s.visit(path[len("/v1/"):])
	s.Type("#token", "a-token-of-nobody")
	s.Press(kb.Enter)
	s.AwaitText(".failure", "No operator has this token")
	s.Eval(`document.getElementById("token").value = ""`)
	s.Type("#token", apptest.OwnerToken)
	s.Press(kb.Enter)
	s.AwaitText(".handoff", "It is beyond me")

	r.Config += "\noperators:\n  lead: {token: the-new-token-of-lead}\n"
	r.Restart()
	s.AwaitText(".sign-in .failure", "Your session has ended")
	s.ExpectNoProblems("401", "502", "/v1/stream")
}

func consoleServesAVisitor(t *testing.T, browser *browsertest.Browser) {
	r := newConsoleRig(t, browser, nil, "")
	lead, second, visitor := r.seat(apptest.OwnerToken), r.seat(apptest.ColleagueToken), browser.Tab(t)
	visitor.Go(r.URL + "/widget/site/demo")
	visitor.Click("#chat-gateway >>> button")
	chat := visitor.Frame()
	chat.Await(`document.body.dataset.state && document.activeElement !== document.body`)
	say := func(text string) {
		chat.Type("#text", text)
		visitor.Press(kb.Enter)
	}
	say("Can my parcel go to Mars?")
	for _, s := range []*seat{lead, second} {
		s.AwaitValue("document.title", "(1) Needs a person · Chat Gateway")
		s.Click(".row")
		s.AwaitText(".lines", "The agent asked for a person")
	}
	r.Await("/v1/inbox/count", "unread", "0")

	lead.press("note")
	lead.write("They may mean the town.")
	second.AwaitText(".message.note", "They may mean the town.")
	lead.press("reply")
	lead.write("Which Mars do you mean?")
	chat.AwaitText("#log", "Which Mars do you mean?")
	lead.AwaitText(".message.operator.sent .outcome", "Sent")
	say("The planet")
	lead.AwaitText(".lines", "Not given to the agent: a person holds the conversation")
	lead.AwaitValue("document.title", "(1) Needs a person · Chat Gateway")

	second.AwaitText(".handoff", "Lead is answering")
	second.press("takeover")
	second.answerDialog("Lead is answering it", "cancel")
	r.Get("/v1/conversations/conv_1").Has("handoff.operator", "lead")
	second.press("takeover")
	second.answerDialog("Lead is answering it", "accept")
	lead.AwaitText(".lines", "Second took over from Lead")

	second.AwaitText(".handoff", "You are answering")
	second.press("handback")
	second.Click(`dialog [name="resume"]`)
	second.answerDialog("1 unanswered message", "accept")
	lead.AwaitText(".lines", "Second handed back to the agent, passing over 1 message")
	say("Which channels are supported?")
	lead.AwaitText(".message.agent:last-of-type", "GitHub, Discord")
	lead.press("close")
	second.AwaitText(".handoff", "Closed.")
	chat.AwaitText("#log", "GitHub, Discord")
	chat.AwaitValue(`document.body.textContent.includes("the town")`, "false")
	lead.ExpectNoProblems()
	second.ExpectNoProblems()
}

func consoleLetsACompositionEnd(t *testing.T, browser *browsertest.Browser) {
	r := newConsoleRig(t, browser, nil, "")
	path, s := r.open("k", "Hello"), r.seat(apptest.OwnerToken)
	s.read(path)
	s.Click("#composer")
	s.Command("Input.imeSetComposition", map[string]any{"text": "にほん", "selectionStart": 3, "selectionEnd": 3})
	r.post("k", "A live update midway")
	s.AwaitText(".lines", "A live update midway")
	s.Command("Input.dispatchKeyEvent", map[string]any{"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 13})
	s.Command("Input.insertText", map[string]any{"text": "日本"})
	s.Command("Input.dispatchKeyEvent", map[string]any{"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 229})
	s.Press(kb.Enter, chromedp.ModifierShift)
	s.Command("Input.insertText", map[string]any{"text": "語"})
	s.Press(kb.Enter)
	r.Await(path+"/entries", operatorTexts, `["日本\n語"]`)
	s.ExpectNoProblems()
}

func consoleCatchesUpWithAColleague(t *testing.T, browser *browsertest.Browser) {
	r := newConsoleRig(t, browser, nil, "")
	path, lead, second := r.askForPerson("k"), r.seat(apptest.OwnerToken), r.seat(apptest.ColleagueToken)
	lead.read(path)
	second.read(path)
	lead.disconnect()
	lead.AwaitVisible(".offline")
	second.write("I have it")
	r.Await(path, "handoff.operator", "second")
	lead.write("Written in the dark")
	lead.AwaitText(".unsent", "Trying again")

	lead.down.Store(false)
	lead.AwaitText(".lines", "I have it")
	lead.answerDialog("Second is answering it", "cancel")
	lead.AwaitText(".unsent", "Not sent")
	lead.Await(`!document.querySelector(".offline")`)
	r.Get(path+"/entries").Has(operatorTexts, `["I have it"]`)
	lead.press("resend")
	lead.answerDialog("Second is answering it", "accept")

	second.AwaitText(".handoff", "Lead is answering")
	second.write("And back")
	second.answerDialog("Lead is answering it", "accept")
	lead.awaitAll(".operator .bubble", "I have it|Written in the dark|And back")

	second.awaitAll(".operator:not(.unsent) .bubble", "I have it|Written in the dark|And back")
	second.disconnect()
	second.AwaitVisible(".offline")
	r.Post(path+"/close", `{"confirm": true}`).Expect(http.StatusOK)
	second.write("One more thing")
	second.down.Store(false)
	second.answerDialog("It was closed", "cancel")
	second.press("rewrite")
	second.AwaitValue(`document.getElementById("composer").value`, "One more thing")
	r.Get(path).Has("closed", "true")
}

func consolePollsWithoutAStream(t *testing.T, browser *browsertest.Browser) {
	r := newConsoleRig(t, browser, nil, "")
	s := r.emptySeat()
	s.buffering.Store(true)
	s.Go(r.link(s, apptest.OwnerToken))
	s.AwaitText(".queue", "Nobody is waiting")
	r.askForPerson("k")
	s.awaitAll(".row-name", "k")
}

func consoleRetriesUnderOneID(t *testing.T, browser *browsertest.Browser) {
	r := newConsoleRig(t, browser, nil, "")
	path, s := r.open("k", "Hello"), r.seat(apptest.OwnerToken)
	s.read(path)
	s.loseAnswer.Store(true)
	s.write("Once")
	s.write("Then this")
	r.Await(path+"/entries", operatorTexts, `["Once","Then this"]`)
	s.awaitAll(".operator:not(.unsent) .bubble", "Once|Then this")
	s.Type("#composer", "Half a thought")
	s.Reload()
	s.AwaitValue(`document.getElementById("composer")?.value`, "Half a thought")
	s.awaitAll(".operator .bubble", "Once|Then this")
	if s.loseAnswer.Load() {
		t.Error("no answer was lost")
	}
}

func consoleApprovesReplies(t *testing.T, browser *browsertest.Browser) {
	r := newConsoleRig(t, browser, nil, "")
	drafted := apptest.Conversation(r.Say("review", "e1", "k", "Hello").Expect(http.StatusAccepted))
	r.nextTurn().say("Good", "Nearly", "Bad")
	s := r.seat(apptest.OwnerToken)
	s.shortcut("gd")
	s.Click(".row")
	s.press("approve")
	s.awaitAll(".draft .bubble", "Nearly|Bad")
	s.shortcut("a")
	s.Type("dialog textarea", " right")
	s.answerDialog("Review the draft", "accept")
	s.awaitAll(".draft .bubble", "Bad")
	s.press("withdraw")
	s.AwaitText(".queue", "No drafts to approve")
	r.Get(drafted+"/entries").Has(`items.#(delivery.state=="recorded")#.text`, `["Good","Nearly right"]`)

	fenced := r.open("fenced", "Hello")
	late := r.nextTurn()
	s.read(fenced)
	s.AwaitText(".lines", "The agent is working")
	s.shortcut("t")
	s.AwaitText(".lines", "The agent was stopped before it answered")
	late.say("Too late")
	s.AwaitText(".withdrawn .outcome", "Suppressed")
	r.As(apptest.ColleagueToken).Post(fenced+"/takeover", `{"confirm": true}`).Expect(http.StatusOK)
	s.press("approve")
	s.answerDialog("takes the conversation from them", "accept")
	r.party.Next().Has("text", "Too late", "author.role", "operator")
	s.awaitAll(".message-actions button", "")
	s.ExpectNoProblems("409")
}

func consoleFindsConversations(t *testing.T, browser *browsertest.Browser) {
	r := newConsoleRig(t, browser, nil, "")
	s := r.seat(apptest.OwnerToken)
	s.AwaitText(".queue", "Nobody is waiting")
	for _, key := range []string{"first", "second", "third"} {
		r.askForPerson(key)
	}
	r.Say("review", "e1", "fourth", "Where is my invoice?").Expect(http.StatusAccepted)
	r.nextTurn().say()
	s.awaitAll(".row-name", "third|second|first")

	for _, name := range []string{"third", "second"} {
		s.shortcut("j")
		s.AwaitText(".exchange h2", name)
	}
	s.shortcut("d")
	s.awaitAll(".row-name", "third|first")
	s.shortcut("j")
	s.AwaitText(".exchange h2", "first")
	s.shortcut("t")
	s.Await(`document.activeElement.id === "composer"`)
	s.awaitAll(".row-name", "third")
	s.shortcut("k")
	s.AwaitText(".exchange h2", "third")
	s.shortcut("e")
	s.AwaitText(".handoff", "Closed.")
	for _, queue := range [][2]string{{"gm", "first"}, {"gc", "third"}, {"ga", "second|fourth"}} {
		s.shortcut(queue[0])
		s.awaitAll(".row-name", queue[1])
	}
	s.Eval(`document.querySelector("select").focus()`)
	s.Press("r")
	s.awaitAll(".row-name", "fourth")

	s.visit("inbox")
	s.shortcut("/")
	s.Await(`document.activeElement.id === "search"`)
	s.Press("invoi")
	s.awaitAll(".row-name", "fourth")
	s.Click(".row")
	s.AwaitText(".lines", "The agent read this and wrote no reply")
	s.shortcut("?")
	s.answerDialog("Keyboard shortcuts", "cancel")
	s.ExpectNoProblems()
}

func consoleUsesSavedReplies(t *testing.T, browser *browsertest.Browser) {
	r := newConsoleRig(t, browser, nil, "")
	r.Post("/v1/saved-replies", `{"title": "Greeting", "text": "Hello there."}`).Expect(http.StatusCreated)
	path, s := r.open("k", "Hello"), r.seat(apptest.ColleagueToken)
	s.visit("saved-replies")
	s.press("add")
	s.Type(`dialog [name="title"]`, "Refund")
	s.Type(`dialog [name="text"]`, " ")
	s.press("accept")
	s.AwaitText("dialog .failure", "text must have")
	s.Type(`dialog [name="text"]`, "It is on its way.")
	s.answerDialog("New saved reply", "accept")
	s.awaitAll(".record:has([name=edit]) .record-title", "Refund")

	s.read(path)
	s.shortcut("r/")
	s.awaitAll(".picker li > :first-child", "Greeting|Refund")
	s.Press("ref")
	s.awaitAll(".picker li > :first-child", "Refund")
	s.Press(kb.Enter)
	s.Press(kb.Enter)
	r.party.Next().Has("text", "It is on its way.", "author.name", "Second")

	s.visit("saved-replies")
	s.press("delete")
	s.answerDialog("Refund", "accept")
	s.awaitAll(".record-title", "Greeting")
	s.ExpectNoProblems("400")
}

func consoleReachesBack(t *testing.T, browser *browsertest.Browser) {
	r := newConsoleRig(t, browser, nil, "")
	path := r.open("k", "The start")
	for i := range 120 {
		r.Post(path+"/messages", fmt.Sprintf(`{"text": "Note %d", "note": true}`, i)).Expect(http.StatusCreated)
	}
	s := r.seat(apptest.OwnerToken)
	s.read(path)
	s.AwaitValue(`document.querySelectorAll(".message").length`, "100")
	s.Await(inView(".message:last-of-type"))
	s.press("earlier")
	s.AwaitText(".message", "The start")

	const top = `document.querySelectorAll(".message")[21].getBoundingClientRect().top`
	before := s.Eval(top).String()
	r.post("k", "News, while the operator reads further up")
	s.AwaitText(".message:last-of-type", "News")
	s.AwaitValue("Math.abs("+top+" - "+before+") < 2", "true")
}

func inView(selector string) string {
	return "(box => box.top >= 0 && box.bottom <= innerHeight && box.right <= innerWidth)(" + browsertest.Find(selector) + ".getBoundingClientRect())"
}

func consoleNotifies(t *testing.T, browser *browsertest.Browser) {
	r := newConsoleRig(t, browser, nil, "")
	r.askForPerson("before")
	s := r.seat(apptest.OwnerToken)
	// Headless Chromium has no desktop to show one on.
	s.Eval(`window.shown = [], document.hasFocus = () => false, void (window.Notification = class {
		static permission = "granted";
		static requestPermission = async () => "granted";
		constructor(title, {body}) { shown.push(title + ": " + body); }
	})`)
	s.press("notify")
	s.AwaitVisible(`[name="notify"][aria-pressed="true"]`)
	other := s.Sibling()
	other.Go(s.console)
	other.AwaitValue("document.title", "(1) Needs a person · Chat Gateway")

	path := r.askForPerson("after")
	other.AwaitValue("document.title", "(2) Needs a person · Chat Gateway")
	s.AwaitValue("shown.length", "1")
	r.Post(path+"/takeover", "").Expect(http.StatusOK)
	r.post("after", "Are you there?")
	s.AwaitValue(`shown.join("|")`, "A person is needed: after: it is beyond me|after: Are you there?")
	s.AwaitValue(`navigator.locks.query().then(({held, pending}) => [held.length, pending.length].join())`, "1,1")

	other.Eval(fmt.Sprintf("location.href = %q", r.link(s, apptest.ColleagueToken)))
	s.AwaitText(".account", "Second")
}

func consoleBansAndForgets(t *testing.T, browser *browsertest.Browser) {
	r := newConsoleRig(t, browser, nil, "")
	path, s := r.open("spammer", "Buy now"), r.seat(apptest.OwnerToken)
	s.read(path)
	s.press("details")
	s.press("ban")
	s.Click(`dialog [name="party"]`)
	s.answerDialog("Ban spammer on all of app", "accept")
	s.AwaitText(".handoff", "Banned.")
	r.Say("app", "again", "spammer", "Buy more").Expect(http.StatusForbidden, "banned")
	s.press("forget")
	s.answerDialog("cannot be undone", "accept")
	r.Get(path).Expect(http.StatusNotFound)
	s.visit("bans")
	s.awaitAll(".record-title", "spammerParty")
	s.press("lift")
	s.AwaitText(".page", "Nobody is banned")
	s.ExpectNoProblems("404")
}

func consoleKeepsToAnOperatorsChannels(t *testing.T, browser *browsertest.Browser) {
	r := newConsoleRig(t, browser, nil, `
operators:
  lead: {roles: [owner], token: "${OWNER_TOKEN}"}
  second: {token: "${COLLEAGUE_TOKEN}", channels: [review]}`)
	hidden := r.askForPerson("hidden")
	own := apptest.Conversation(r.Say("review", "e1", "own", "Help").Expect(http.StatusAccepted))
	s := r.seat(apptest.ColleagueToken)
	s.read(own)
	s.awaitAll(".row-name", "own")
	s.awaitAll("select option", "All channels|review")
	s.awaitAll(".sidebar .total", "")
	s.press("details")
	s.awaitAll(".grave button", "Ban…")
	s.visit(hidden[len("/v1/"):] + "?q=help")
	s.AwaitText(".conversation", "This conversation is not here")
	s.awaitAll(".row-name", "own")
	s.visit("channels")
	s.awaitAll(".channel-card h2", "review")
}

func consoleFitsAPhone(t *testing.T, browser *browsertest.Browser) {
	r := newConsoleRig(t, browser, nil, "")
	path := r.askForPerson("k")
	for i := range 12 {
		r.post("k", fmt.Sprint("Message ", i))
	}
	s := r.seat(apptest.OwnerToken)
	s.Phone(390, 844)
	s.Click(".row")
	s.Type("#composer", "From a phone")
	s.Phone(390, 450)
	s.Await(inView("#composer") + " && " + inView(".message:last-of-type"))
	s.AwaitValue(`getComputedStyle(document.getElementById("composer")).fontSize`, "16px")
	s.press("send")
	r.Await(path+"/entries", operatorTexts, `["From a phone"]`)
	s.Click(".back")
	s.Click(".menu-button")
	s.Click(`.sidebar [href$="queue=mine"]`)
	s.AwaitText(".row", "Team: From a phone")
	s.Await(`!document.querySelector(".sidebar").checkVisibility()`)
	s.ExpectNoProblems()
}
