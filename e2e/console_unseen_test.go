package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"chatgateway/internal/testkit/apptest"
	"chatgateway/internal/testkit/browsertest"
)

func TestConsoleActsOnlyOnWhatWasSeen(t *testing.T) {
	t.Parallel()
	onceIsEnough(t)
	runScenarios(t, workplace{browser: browsertest.Start(t)}, []scenario{
		{"a message during a close", consoleClosesOverNothingNew},
		{"a double click", consoleActsOnOneRow},
		{"a draft that was overtaken", consoleAsksBeforeASecondAnswer},
		{"an old reply", consoleSaysWhatSendingAgainDoes},
		{"a message behind the details", consoleForgetsNothingCovered},
		{"an event that a colleague released", consoleSaysWhatWasDiscarded},
	})
}

func consoleClosesOverNothingNew(t *testing.T, place workplace) {
	r := newConsoleRig(t, place, nil, "")
	path, s := r.askForPerson("k"), r.seat(apptest.OwnerToken)
	s.Allow("409 POST")
	s.read(path)
	s.write("Anything else?")
	s.AwaitText(".handoff", "You are answering")
	s.before("/close", func() { r.post("k", "Just before the click") })
	s.press("close")
	s.AwaitText("#toasts", "a message that you have not seen")
	s.AwaitText(".lines", "Just before the click")

	for i, action := range []string{"close", "handback"} {
		s.press("toast-hide")
		s.press(action)
		s.AwaitText("dialog", fmt.Sprint(i+1, " unanswered message"))
		r.post("k", "During the "+action)
		s.AwaitText(".lines", "During the "+action)
		s.answerDialog("unanswered message", "accept")
		s.AwaitText("#toasts", "a message that you have not seen")
	}
	r.Get(path).Has("handoff.operator", "lead", "unanswered", "3")
}

func consoleActsOnOneRow(t *testing.T, place workplace) {
	r := newConsoleRig(t, place, nil, "")
	for i := range 5 {
		r.Post(r.open(fmt.Sprint("k", i), "Spam")+"/ban", "").Expect(http.StatusOK)
		r.Say("app", fmt.Sprint("long", i), "wordy", strings.Repeat("x", 301)).Expect(http.StatusUnprocessableEntity)
	}
	s := r.seat(apptest.OwnerToken)
	for _, page := range []struct{ label, button, list string }{
		{"Bans", "lift", "/v1/bans"}, {"Quarantine", "release", "/v1/quarantine"},
	} {
		s.visit(page.label)
		for i, gap := range []time.Duration{60 * time.Millisecond, 300 * time.Millisecond} {
			s.DoubleClick(`[name="`+page.button+`"]`, gap)
			s.Await(`!document.querySelector("[aria-busy]")`)
			r.Get(page.list).Has("items.#", fmt.Sprint(4-i))
		}
	}

	// A colleague deals with the row under the pointer.
	s.Eval(`new MutationObserver(() => { window.wasHeld ||= !!document.querySelector("[name=release][aria-disabled]") })
		.observe(document.body, {subtree: true, attributes: true})`)
	r.Post("/v1/quarantine/"+r.Get("/v1/quarantine?order=oldest").Text("items.0.id")+"/discard", "").Expect(http.StatusOK)
	s.Await("window.wasHeld")

	// The keyboard goes on from the next row, but not from its button.
	s.press("release")
	s.AwaitText(".selection", "Choose all 1")
	s.Await(`document.activeElement.matches(".record")`)
}

func consoleAsksBeforeASecondAnswer(t *testing.T, place workplace) {
	r := newConsoleRig(t, place, nil, "")
	path, _ := r.draft("k", "Nearly")
	s, colleague := r.seat(apptest.OwnerToken), r.As(apptest.ColleagueToken)
	s.Allow("409 POST")
	s.read(path)
	s.press("edit")
	s.Type("dialog textarea", " right")
	colleague.Post(path+"/messages", `{"text": "All done"}`).Expect(http.StatusCreated)
	colleague.Post(path+"/close", "").Expect(http.StatusOK)
	s.AwaitText(".handoff", "Closed.")
	s.press("accept")
	s.AwaitText("dialog .failure", "The conversation was closed. Sending reopens it")
	s.AwaitText("dialog .failure", "All done")
	s.Screenshot("console-second-answer")
	r.Get(path).Has("closed", "true")
	s.answerDialog("Send anyway", "accept")
	r.Get(path+"/entries").Has(operatorTexts, `["All done","Nearly right"]`)

	path, _ = r.draft("withdrawn", "No good")
	s.open(path)
	s.press("withdraw")
	s.visit("Needs a person")
	s.awaitAll(".row-preview", "Hello")
}

func consoleSaysWhatSendingAgainDoes(t *testing.T, place workplace) {
	r := newConsoleRig(t, place, refuseReplies, "")
	path := r.open("k", "Hello")
	r.nextTurn().say("An **old** reply")
	r.lastDelivery("failed")
	r.Post(path+"/close", "").Expect(http.StatusOK)
	s := r.seat(apptest.OwnerToken)
	s.visit("Undelivered")
	s.AwaitText(".record", "An old reply")
	s.press("retry")
	s.answerDialog("It goes as your own reply. The conversation was closed. Sending reopens it", "cancel")
	r.Post(path+"/ban", "").Has("closed", "true")
	s.awaitAll(".record button", "Withdraw")

	path = r.open("contradicted", "A refund, please")
	r.Post(path+"/messages", `{"text": "We refund it"}`).Expect(http.StatusCreated)
	r.As(apptest.ColleagueToken).Post(path+"/takeover", `{"confirm": true}`).Expect(http.StatusOK)
	r.post("contradicted", "Never mind")
	s.press("retry")
	s.AwaitText("dialog", "Second is answering now")
	s.answerDialog("Never mind", "cancel")
}

func consoleForgetsNothingCovered(t *testing.T, place workplace) {
	place.phone = true
	r := newConsoleRig(t, place, nil, "")
	path, s := r.open("k", "Hello"), r.seat(apptest.OwnerToken)
	s.Allow("409 DELETE")
	s.read(path)
	s.showDetails()
	r.post("k", "Behind the panel")
	s.AwaitText(".lines", "Behind the panel")
	s.press("forget")
	s.press("accept")
	s.AwaitText("dialog .failure", "a message that you have not seen")
}

func consoleSaysWhatWasDiscarded(t *testing.T, place workplace) {
	r := newConsoleRig(t, place, nil, "")
	for range 3 {
		r.Hook("app", "broken", "{").Expect(http.StatusBadRequest)
		r.Say("app", "long", "k", strings.Repeat("x", 301)).Expect(http.StatusUnprocessableEntity)
	}
	s := r.seat(apptest.OwnerToken)
	s.visit("Quarantine")
	s.awaitAll(".record button", "Discard|Discard|Release")
	s.Click(".record:nth-child(2) [name=discard]")
	r.As(apptest.ColleagueToken).Post("/v1/quarantine/qua_2/release", "").Expect(http.StatusOK)
	s.answerDialog("Discard 1 event?", "accept")
	s.AwaitText("#toasts", "Discarded nothing; 1 refused: it had already got in")
}
