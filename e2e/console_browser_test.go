package e2e

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"chatgateway/internal/testkit/apptest"
	"chatgateway/internal/testkit/browsertest"
	"chatgateway/internal/testkit/need"
)

const slowLine = 300 * time.Millisecond

const operatorTexts = `items.#(author.role=="operator")#|#(kind=="message")#.text`

type scenario struct {
	name string
	run  func(*testing.T, workplace)
}

func runScenarios(t *testing.T, place workplace, scenarios []scenario) {
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) { s.run(t, place) })
	}
}

// consoleMainPaths are what every operator does, on any screen, line and browser.
func consoleMainPaths() []scenario {
	return []scenario{
		{"every link of the sidebar", consoleFollowsTheSidebar},
		{"a visitor and two operators", consoleServesAVisitor},
		{"drafts and suppressed replies", consoleApprovesReplies},
		{"trouble", consoleMendsTrouble},
	}
}

func TestConsoleMainPaths(t *testing.T) {
	t.Parallel()
	chromium := browsertest.Start(t)
	t.Run("desktop", func(t *testing.T) { runScenarios(t, workplace{browser: chromium}, consoleMainPaths()) })
	t.Run("phone on a slow line", func(t *testing.T) {
		onceIsEnough(t)
		need.AllChecks(t)
		runScenarios(t, workplace{browser: chromium, phone: true, latency: slowLine}, consoleMainPaths())
	})
}

func TestConsoleInFirefox(t *testing.T) {
	t.Parallel()
	onceIsEnough(t)
	runScenarios(t, workplace{browser: browsertest.StartFirefox(t)}, append(consoleMainPaths(),
		scenario{"Markdown", consoleRendersReplies},
		scenario{"stray keys", consoleEndsNothingByAStrayKey},
		scenario{"a long conversation", consoleKeepsTheReadersPlace}))
}

func TestConsoleInABrowser(t *testing.T) {
	t.Parallel()
	onceIsEnough(t)
	runScenarios(t, workplace{browser: browsertest.Start(t)}, []scenario{
		{"signing in and out", consoleSignsInAndOut},
		{"what is left to set up", consoleShowsWhatIsLeftToSetUp},
		{"the tick for documents", consoleTicksDocumentsThatAnAgentReads},
		{"a proxy that buffers", consolePollsWithoutAStream},
		{"queues and keys", consoleFindsConversations},
		{"contacts and shared work", consoleSharesWork},
		{"saved replies", consoleUsesSavedReplies},
		{"notifications and a second tab", consoleNotifies},
		{"bans and forgetting", consoleBansAndForgets},
		{"an operator's channels", consoleKeepsToAnOperatorsChannels},
		{"a phone's keyboard", consoleFitsAPhone},
		{"an uncertain reply", consoleAsksBeforeRepeating},
		{"figures that cannot be read", consoleShowsNoStaleFigures},
		{"a holder from a platform", consoleNamesAHolderFromAPlatform},
		{"a channel that needs no address", consoleGivesOnlyStepsThatApply},
		{"held mail and context", consoleShowsHeldMailAndContext},
		{"knowledge", consoleLearnsFromAGap},
		{"teaching", consoleLearnsFromAReply},
		{"gaps without a base", consoleShowsGapsWithoutABase},
		{"files and Markdown", consoleSendsFiles},
		{"an agent's rich reply", consoleFollowsARichReply},
		{"edited, erased and cut messages", consoleShowsWhatBecameOfMessages},
	})
}

func consoleFollowsTheSidebar(t *testing.T, place workplace) {
	s := newConsoleRig(t, place, nil, "").seat(apptest.OwnerToken)
	labels := s.Eval(`[...document.querySelectorAll(".sidebar a")].map(link => link.textContent)`).Array()
	if len(labels) < 14 {
		t.Fatalf("the sidebar has only %v", labels)
	}
	s.awaitAll(".folding a:not([hidden])", "")
	for _, label := range labels {
		s.visit(label.Str)
	}
	if !s.phone {
		s.Press(kb.Tab, chromedp.ModifierShift)
		s.Press(kb.Enter)
		s.AwaitText("h1", labels[len(labels)-2].Str)
		s.press("fold-settings")
		s.Reload()
		s.awaitAll(`[aria-label="Settings"] a:not([hidden])`, labels[len(labels)-2].Str)
		s.AwaitVisible(`.sidebar a[href="#/turns"]`)
	}
}

func consoleSignsInAndOut(t *testing.T, place workplace) {
	r := newConsoleRig(t, place, nil, "")
	path := r.askForPerson("k")
	s := r.emptySeat()
	link := r.link(s, apptest.OwnerToken)
	s.Go(link)
	s.AwaitValue("document.title", "(1) Needs a person · Chat Gateway")
	s.AwaitValue("location.hash + document.cookie", "")
	s.Allow("401 ")
	s.Eval(fmt.Sprintf("location.href = %q", link))
	s.AwaitText("#toasts", "This link has been used or has expired")
	s.AwaitText("#toasts", "still signed in as Lead")
	s.press("sign-out")
	s.AwaitVisible("#token")
	s.Eval(fmt.Sprintf("location.href = %q", link))
	s.AwaitText(".failure", "This link has been used")

	// An alert's link leads to its conversation, by way of the sign-in page.
	s.Eval(fmt.Sprintf("location.href = %q", s.console+"#/"+path[len("/v1/"):]))
	s.Type("#token", "a-token-of-nobody")
	s.Press(kb.Enter)
	s.AwaitText(".failure", "No operator has this token")
	s.Press("a", chromedp.ModifierCtrl)
	s.Press(apptest.OwnerToken + kb.Enter)
	s.AwaitText(".handoff", "It is beyond me")

	s.Allow("502 ", "/v1/stream")
	r.Config += "\noperators:\n  lead: {token: the-new-token-of-lead}\n"
	r.Restart()
	s.AwaitText(".sign-in .failure", "Your session has ended")
}

func consoleServesAVisitor(t *testing.T, place workplace) {
	r := newConsoleRig(t, place, nil, "")
	lead, second, visitor := r.seat(apptest.OwnerToken), r.seat(apptest.ColleagueToken), place.browser.Tab(t)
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

	second.AwaitText(".handoff", "Your turn")
	second.press("handback")
	second.Click(`dialog [name="resume"]`)
	second.answerDialog("1 unanswered message", "accept")
	lead.AwaitText(".lines", "Second handed back to the agent, passing over 1 message")
	say("Which channels are supported?")
	lead.AwaitText(".message.agent:last-of-type", "GitHub, Discord")
	lead.AwaitText(".handoff", "The agent is answering")
	lead.press("close")
	second.AwaitText(".handoff", "Closed.")
	chat.AwaitText("#log", "GitHub, Discord")
	chat.AwaitValue(`document.body.textContent.includes("the town")`, "false")
}

func consolePollsWithoutAStream(t *testing.T, place workplace) {
	r := newConsoleRig(t, place, nil, "")
	s := r.emptySeat()
	s.buffering.Store(true)
	s.Go(s.console)
	s.signIn(apptest.OwnerToken)
	s.AwaitText(".queue", "Nobody is waiting")
	r.askForPerson("k")
	s.awaitAll(".row-name", "k")
}

func consoleApprovesReplies(t *testing.T, place workplace) {
	r := newConsoleRig(t, place, nil, "")
	drafted := apptest.Conversation(r.Say("review", "e1", "k", "Hello").Expect(http.StatusAccepted))
	r.nextTurn().say("Good", "Nearly", "Bad")
	s := r.seat(apptest.OwnerToken)
	s.visit("Drafts")
	s.open(drafted)
	s.press("approve")
	s.awaitAll(".draft .bubble", "Nearly|Bad")
	s.press("edit")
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
	s.press("takeover")
	s.AwaitText(".lines", "The agent was stopped before it answered")
	late.say("Too late")
	s.AwaitText(".withdrawn .outcome", "Suppressed")
	r.As(apptest.ColleagueToken).Post(fenced+"/takeover", `{"confirm": true}`).Expect(http.StatusOK)
	s.AwaitText(".handoff", "Second is answering")
	s.press("approve")
	s.answerDialog("Second is answering. Sending takes it from them", "accept")
	r.party.Next().Has("text", "Too late", "author.role", "operator")
	s.awaitAll(".message-actions button", "")
}

func consoleFindsConversations(t *testing.T, place workplace) {
	r := newConsoleRig(t, place, nil, "")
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
	s.AwaitVisible("[name=dismiss]")
	s.shortcut("d" + kb.Enter)
	s.awaitAll(".row-name", "third|first")
	s.shortcut("j")
	s.AwaitText(".exchange h2", "first")
	s.shortcut("t")
	s.Await(`document.activeElement.id === "composer"`)
	s.awaitAll(".row-name", "third")
	s.shortcut("k")
	s.AwaitText(".exchange h2", "third")
	s.AwaitVisible("[name=close]")
	s.shortcut("e" + kb.Enter)
	s.AwaitText(".handoff", "Closed.")
	for _, queue := range [][2]string{{"gm", "first"}, {"gc", "third"}, {"ga", "second|fourth"}} {
		s.shortcut(queue[0])
		s.awaitAll(".row-name", queue[1])
	}
	s.Press("/")
	s.Press(kb.Tab, chromedp.ModifierShift)
	s.Press("r")
	s.awaitAll(".row-name", "fourth")
	s.awaitAll(`.sidebar [href*="queue="] .total`, "")

	s.visit("Inbox")
	s.shortcut("/")
	s.Await(`document.activeElement.id === "search"`)
	s.Press("invoi")
	s.awaitAll(".row-name", "fourth")
	s.Click(".row")
	s.AwaitText(".lines", "The agent read this and wrote no reply")
	s.shortcut("?")
	s.answerDialog("Keyboard shortcuts", "cancel")
}

func consoleUsesSavedReplies(t *testing.T, place workplace) {
	r := newConsoleRig(t, place, nil, "")
	r.Post("/v1/saved-replies", `{"title": "Greeting", "text": "Hello there."}`).Expect(http.StatusCreated)
	path, s := r.open("k", "Hello"), r.seat(apptest.ColleagueToken)
	s.visit("Saved replies")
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
	s.awaitAll(".picker li > :first-child", "Greeting|Refund|Keep as text")
	s.Press("ref")
	s.awaitAll(".picker li > :first-child", "Refund|Keep as text")
	s.Press(kb.Enter)
	s.Press(kb.Enter)
	r.party.Next().Has("text", "It is on its way.", "author.name", "Second")

	s.visit("Saved replies")
	s.press("delete")
	s.answerDialog("Refund", "accept")
	s.awaitAll(".record-title", "Greeting")
	s.Allow("400")
}

func consoleNotifies(t *testing.T, place workplace) {
	r := newConsoleRig(t, place, nil, "")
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
	s.AwaitValue(`shown.join("|")`, "A person is needed: after: it is beyond me\nHelp|after: Are you there?")
	s.AwaitValue(`navigator.locks.query().then(({held, pending}) => [held.length, pending.length].join())`, "1,1")

	other.Eval(fmt.Sprintf("location.href = %q", r.link(s, apptest.ColleagueToken)))
	s.AwaitText(".account", "Second")
}

func consoleBansAndForgets(t *testing.T, place workplace) {
	r := newConsoleRig(t, place, nil, "")
	path, s := r.open("spammer", "Buy now"), r.seat(apptest.OwnerToken)
	s.Resize(1440, 900)
	s.read(path)
	s.showDetails()
	s.press("ban")
	s.Click(`dialog [name="party"]`)
	s.answerDialog("Ban spammer on all of app", "accept")
	s.AwaitText(".handoff", "Banned.")
	r.Say("app", "again", "spammer", "Buy more").Expect(http.StatusForbidden, "banned")
	s.Type("#composer", "Go away")
	s.Press(kb.Enter)
	s.AwaitText(".composer", "Nothing goes to the banned")
	s.awaitBox("Go away")
	r.Get(path+"/entries").Has(operatorTexts, "[]")
	s.press("forget")
	s.answerDialog("cannot be undone", "accept")
	r.Get(path).Expect(http.StatusNotFound)
	s.visit("Bans")
	s.awaitAll(".record-title", "spammerParty")
	s.press("lift")
	s.AwaitText(".page", "Nobody is banned")
	s.Allow("404")
}

func consoleKeepsToAnOperatorsChannels(t *testing.T, place workplace) {
	r := newConsoleRig(t, place, nil, `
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
	s.Allow("404 ")
	s.Eval(fmt.Sprintf("location.href = %q", s.console+"#/"+hidden[len("/v1/"):]+"?q=help")) // a colleague's link
	s.AwaitText(".conversation", "This conversation is not here")
	s.awaitAll(".row-name", "own")
	s.visit("Channels")
	s.awaitAll(".channel-card h2", "review")
}

func consoleFitsAPhone(t *testing.T, place workplace) {
	r := newConsoleRig(t, place, nil, "")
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
	s.visit("Mine")
	s.AwaitText(".row", "Team: From a phone")
	s.Await(`!document.querySelector(".sidebar").checkVisibility()`)
}
