package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"chatgateway/internal/testkit/apptest"
	"chatgateway/internal/testkit/browsertest"
)

func TestConsoleLosesAndMisdirectsNoWord(t *testing.T) {
	t.Parallel()
	onceIsEnough(t)
	runScenarios(t, workplace{browser: browsertest.Start(t)}, []scenario{
		{"Enter during a composition", consoleLetsACompositionEnd},
		{"a lost answer", consoleRetriesUnderOneID},
		{"a slash", consoleNeverSendsASearch},
		{"typing at once on a slow line", consoleTakesKeysAtOnce},
		{"keys that overtake a link", consoleTakesKeysThatOvertakeALink},
		{"a row that leaves its list", consoleSendsBeforeTheTranscriptHasCome},
		{"stray keys", consoleEndsNothingByAStrayKey},
		{"a dropped connection", consoleCatchesUpWithAColleague},
		{"giving up and signing out", consoleReturnsUnsentWords},
		{"leaving a draft's dialog", consoleKeepsAnEdit},
		{"a late question", consoleLetsAQuestionWait},
	})
}

func consoleLetsACompositionEnd(t *testing.T, place workplace) {
	r := newConsoleRig(t, place, nil, "")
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
}

func consoleRetriesUnderOneID(t *testing.T, place workplace) {
	r := newConsoleRig(t, place, nil, "")
	path, s := r.open("k", "Hello"), r.seat(apptest.OwnerToken)
	s.read(path)
	s.Allow("502 POST", "409 POST") // the second is written before the first is known to have taken over
	s.loseAnswer.Store(true)
	s.write("Once")
	s.write("Then this")
	r.Await(path+"/entries", operatorTexts, `["Once","Then this"]`)
	s.awaitAll(".operator:not(.unsent) .bubble", "Once|Then this")
	s.Await(`!document.querySelector(".unsent")`)
	s.Type("#composer", "Half a thought")
	s.Reload()
	s.AwaitValue(`document.getElementById("composer")?.value`, "Half a thought")
	s.awaitAll(".operator .bubble", "Once|Then this")
	if s.loseAnswer.Load() {
		t.Error("no answer was lost")
	}
}

func consoleNeverSendsASearch(t *testing.T, place workplace) {
	r := newConsoleRig(t, place, nil, "")
	r.Post("/v1/saved-replies", `{"title": "Réfund", "text": "It is on its way."}`).Expect(http.StatusCreated)
	path, other, s := r.open("k", "Hello"), r.open("other", "Hello"), r.seat(apptest.OwnerToken)
	s.read(path)
	s.Type("#composer", "/refund")
	s.AwaitText(".picker", "Réfund")
	s.press("send")
	s.awaitBox("It is on its way.")

	s.Press("a", chromedp.ModifierCtrl)
	s.Press("/refund")
	s.open(other)
	s.AwaitText(".row :text(Unsent text)", "k")
	s.open(path)
	s.Click("#composer")
	s.AwaitText(".picker", "Réfund")
	s.Press(kb.Enter)
	s.awaitBox("It is on its way.")

	s.Press("a", chromedp.ModifierCtrl)
	s.Press("/usr/bin" + kb.Enter)
	s.press("send")
	s.press("literal")
	r.Get(path+"/entries").Has(operatorTexts, "[]")
	s.Press(kb.Enter)
	r.Await(path+"/entries", operatorTexts, `["/usr/bin"]`)
}

func consoleTakesKeysThatOvertakeALink(t *testing.T, place workplace) {
	r := newConsoleRig(t, place, nil, "")
	path, s := r.askForPerson("k"), r.seat(apptest.OwnerToken)
	s.Eval(`addEventListener("hashchange", e => e.stopImmediatePropagation(), {capture: true, once: true})`)
	s.Click(".row")
	s.Press("One moment please" + kb.Enter)
	r.Await(path+"/entries", operatorTexts, `["One moment please"]`)
}

func consoleTakesKeysAtOnce(t *testing.T, place workplace) {
	place.latency = slowLine
	r := newConsoleRig(t, place, nil, "")
	path, s := r.askForPerson("k"), r.seat(apptest.OwnerToken)
	s.Allow("409 POST") // the reply may be sent before the takeover is known
	s.Click(".row")
	s.Press("tOne moment please" + kb.Enter)
	r.Await(path+"/entries", operatorTexts, `["One moment please"]`).Has(`items.#(kind=="note")#`, "[]")

	s.shortcut("nFor the team")
	s.shortcut("r" + kb.Enter)
	r.Await(path+"/entries", `items.#(kind=="note").text`, "For the team")

	s.Press(kb.Escape + "Done" + kb.Enter + "Bye" + kb.Enter)
	s.press("close")
	r.Await(path, "closed", "true")
	r.Get(path+"/entries").Has(operatorTexts, `["One moment please","Done","Bye"]`)
}

func consoleSendsBeforeTheTranscriptHasCome(t *testing.T, place workplace) {
	r := newConsoleRig(t, place, nil, "")
	path, s := r.askForPerson("k"), r.seat(apptest.OwnerToken)
	s.Allow("409 POST") // the row's version is from before the takeover
	arrive := make(chan struct{})
	defer close(arrive)
	holdTranscript := func(_ http.ResponseWriter, req *http.Request) bool {
		if strings.HasSuffix(req.URL.Path, "/entries") {
			<-arrive
		}
		return false
	}
	s.intercept.Store(&holdTranscript)
	s.Click(".row")
	s.AwaitVisible("#composer")
	r.Post(path+"/takeover", "").Expect(http.StatusOK)
	s.awaitAll(".row-name", "")
	s.write("One moment")
	r.Await(path+"/entries", operatorTexts, `["One moment"]`)
}

func consoleEndsNothingByAStrayKey(t *testing.T, place workplace) {
	r := newConsoleRig(t, place, nil, "")
	r.askForPerson("below")
	path, s := r.askForPerson("k"), r.seat(apptest.OwnerToken)
	for _, words := range []string{
		"Hello there", "excuse me", "dear Ada", "e mail", "good morning", "just a moment", "kind regards", "thanks",
		"no problem", "i will",
	} {
		s.open(path)
		s.Press(words)
		s.awaitBox(words)
		s.Press("a", chromedp.ModifierCtrl)
		s.Press(kb.Backspace)
	}
	s.shortcut("excuse me")
	s.awaitBox("excuse me")
	// A busy page hands some letters over later than any word's gap.
	s.Eval(`for (const late of "ua") addEventListener("keydown", function stall({key}) {
		if (key !== late) return;
		removeEventListener("keydown", stall, true);
		for (const until = performance.now() + 700; performance.now() < until; );
	}, true)`)
	s.shortcut("just a moment" + kb.Enter)
	s.AwaitText("#toasts", "That was taken as shortcuts")
	s.awaitBox("")
	r.Get("/v1/conversations").Has("items.#.handoff.version", "[1,1]")
	s.press("toast-hide")
	s.open(path)

	s.press("close")
	s.answerDialog("ends the request for a person", "accept")
	s.awaitAll(".row-name", "below")
	s.Click(".toast button :text(Undo)")
	s.AwaitText(".handoff", "Needs a person. It is beyond me")
	s.press("takeover")
	s.visit("Mine")
	s.AwaitText(".row", "Your turn")
}

func consoleCatchesUpWithAColleague(t *testing.T, place workplace) {
	r := newConsoleRig(t, place, nil, "")
	path, other := r.askForPerson("k"), r.askForPerson("other")
	s := r.seat(apptest.OwnerToken)
	s.Allow("409 POST")
	s.read(path)
	s.disconnect()
	s.AwaitVisible(".offline")
	r.As(apptest.ColleagueToken).Post(path+"/messages", `{"text": "I have it"}`).Expect(http.StatusCreated)
	s.write("Written in the dark")
	s.write("And more")
	s.AwaitText(".unsent", "Trying again")
	s.Click("#" + other[len("/v1/conversations/"):])
	s.Type("#composer", "Typing")

	s.down.Store(false)
	s.AwaitText(".notice.bad", "Your message to k was not sent")
	s.AwaitText(".row :text(Not sent)", "k")
	s.Press(" on")
	s.awaitBox("Typing on")
	r.Get(path+"/entries").Has(operatorTexts, `["I have it"]`)

	s.Click(".notice.bad a")
	s.AwaitText(".unsent", "Second is answering. Sending takes it from them.")
	s.press("resend")
	s.awaitAll(".operator:not(.unsent) .bubble", "I have it|Written in the dark|And more")

	s.before("/messages", func() { r.Post(path+"/close", "") })
	s.write("One more thing")
	s.AwaitText(".unsent", "The conversation was closed")
	s.press("rewrite")
	s.awaitBox("One more thing")
	r.Get(path).Has("closed", "true")
}

func consoleReturnsUnsentWords(t *testing.T, place workplace) {
	r := newConsoleRig(t, place, nil, "")
	path, s := r.open("k", "Hello"), r.seat(apptest.OwnerToken)
	s.read(path)
	s.disconnect()
	s.write("First")
	s.press("give-up")
	s.awaitBox("First")
	s.Press(kb.Enter)
	s.Type("#composer", "Second")
	s.press("sign-out")
	s.AwaitText("dialog", "FirstSecond")
	s.answerDialog("discard what you have not sent", "cancel")
	s.down.Store(false)
	r.Await(path+"/entries", operatorTexts, `["First"]`)

	later := &seat{Tab: s.Sibling(), workplace: place}
	later.Go(s.console)
	later.AwaitVisible(".sidebar")
	later.read(path)
	later.awaitBox("Second")
	s.Allow("401 ")
	later.Allow("401 ")
	later.press("sign-out")
	later.answerDialog("Second", "accept")
	later.signIn(apptest.OwnerToken)
	later.awaitBox("")
}

// draft has the agent write one on the channel "review", and returns its conversation's and its delivery's path.
func (r *consoleRig) draft(key, text string) (conversation, delivery string) {
	r.T.Helper()
	conversation = apptest.Conversation(r.Say("review", key, key, "Hello").Expect(http.StatusAccepted))
	r.nextTurn().say(text)
	return conversation, r.lastDelivery("draft")
}

func consoleKeepsAnEdit(t *testing.T, place workplace) {
	r := newConsoleRig(t, place, nil, "")
	path, _ := r.draft("k", "Nearly")
	s := r.seat(apptest.OwnerToken)
	s.read(path)
	s.Press("a")
	s.Type("dialog textarea", " right")
	s.Press(kb.Escape)
	s.AwaitText("dialog", "Discard what you typed?")
	s.Press(kb.Escape + kb.Escape + kb.Escape)
	s.AwaitValue(`document.activeElement.value`, "Nearly right")
	s.Reload()
	s.awaitBox("Nearly right")

	s.press("edit")
	s.Type("dialog textarea", " wrong")
	s.press("cancel")
	s.answerDialog("Discard what you typed?", "discard")
	r.Get(path).Has("drafts", "1")
}

func consoleLetsAQuestionWait(t *testing.T, place workplace) {
	r := newConsoleRig(t, place, nil, "")
	path, delivery := r.draft("k", "Mine")
	s := r.seat(apptest.OwnerToken)
	s.read(path)
	typing := make(chan struct{})
	s.before("/approve", func() {
		r.As(apptest.ColleagueToken).Post(delivery+"/approve", `{"text": "Theirs"}`)
		apptest.Next(t, typing)
	})
	s.press("approve")
	s.Type("#composer", "Meanwhile")
	close(typing)
	s.AwaitText("#toasts", "Send it all the same?")
	s.Press(" I type")
	s.awaitBox("Meanwhile I type")
	s.Click(".toast button :text(Decide)")
	s.answerDialog("in other words:Theirs", "cancel")
	r.Get(path+"/entries").Has(`items.#(delivery.state=="recorded")#.text`, `["Theirs"]`)
}
