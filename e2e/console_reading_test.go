package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"chatgateway/internal/testkit/apptest"
	"chatgateway/internal/testkit/browsertest"
)

func TestConsoleFindsAndShowsWhatWasSaid(t *testing.T) {
	t.Parallel()
	onceIsEnough(t)
	runScenarios(t, workplace{browser: browsertest.Start(t)}, []scenario{
		{"Markdown", consoleRendersReplies},
		{"an agent's note", consoleShowsAnAgentsNote},
		{"Enter in search", consoleOpensTheFirstResult},
		{"a long conversation", consoleKeepsTheReadersPlace},
	})
}

func consoleRendersReplies(t *testing.T, place workplace) {
	r := newConsoleRig(t, place, nil, "")
	path := r.open("k", "My **own** stars\nשלום ./run.sh בבקשה +972 3 555 0100")
	r.nextTurn().say("# Steps\n\n1. Open [your orders](https://example.com/orders)\n2. Choose **Edit** <b>\n\n" +
		"```\ngo run .\n```\n\n|Plan|Price|\n|-|-:|\n|Pro|9|")
	s := r.seat(apptest.OwnerToken)
	s.read(path)
	s.awaitAll(".agent .bubble :is(ol a, ol strong, pre, td)", "your orders|Edit|go run .|Pro|9")
	s.AwaitText(".agent .bubble", "<b>")
	s.AwaitText(".party .bubble", "My **own** stars")
	s.awaitAll(".party .bubble [dir=ltr]", "./run.sh|+972 3 555 0100")
	s.AwaitText(".row-preview", "Agent: Steps Open your orders Choose Edit")
	s.inspect(t, "markdown")
}

func consoleOpensTheFirstResult(t *testing.T, place workplace) {
	place.latency = slowLine
	r := newConsoleRig(t, place, nil, "")
	r.open("sought", "Where is order ORD-48213?")
	r.askForPerson("listed")
	s := r.seat(apptest.OwnerToken)
	s.Type("#search", "ord-48213")
	s.Press(kb.Enter + kb.Enter)
	s.AwaitText(".exchange h2", "sought")
	s.awaitAll("mark", "ORD-48213|ORD-48213")
	s.inspect(t, "search")
}

func consoleKeepsTheReadersPlace(t *testing.T, place workplace) {
	r := newConsoleRig(t, place, nil, "")
	path, _ := r.draft("k", "An early draft")
	for i := range 700 {
		r.Post(path+"/messages", fmt.Sprintf(`{"text": "Note n%dx", "note": true}`, i)).Expect(http.StatusCreated)
	}
	s := r.seat(apptest.OwnerToken)
	s.Allow("409 POST")
	s.read(path)
	s.Await(inView(".draft [name=approve]"))

	// expectStill fails unless the last or first line in view stays where it is.
	expectStill := func(text string, during func()) {
		t.Helper()
		foot := browsertest.Find(".message :text("+text+")") + ".getBoundingClientRect().bottom"
		before := s.Eval(foot).String()
		during()
		s.AwaitValue("Math.abs("+foot+" - "+before+") < 2", "true")
	}
	for first := 600; first > 200; first -= 100 {
		apptest.Until(t, "the wheel reaches the top", func() bool { // a busy browser can drop a turn
			s.Wheel("#transcript", -100_000)
			return s.Eval(`document.getElementById("transcript").scrollTop === 0`).Bool()
		})
		expectStill(fmt.Sprintf("n%dx", first), func() {
			s.press("earlier")
			s.AwaitText(".message", fmt.Sprintf("n%dx", first-100))
		})
	}
	s.AwaitValue(`document.querySelectorAll(".note").length`, "300")

	// Typing touches nothing in the transcript, nor any element's attribute in the list.
	s.Type("#composer", "A")
	s.AwaitText(".row", "Unsent text")
	s.Eval(`window.reads = 0; for (const log of document.querySelectorAll(".lines, .rows")) {
		const nodes = log.childNodes;
		Object.defineProperty(log, "childNodes", {get: () => (window.event?.type === "input" && reads++, nodes)});
	}`)
	s.Press(" few words")
	s.awaitBox("A few words")
	s.AwaitValue("reads", "0")

	expectStill("n300x", func() {
		r.Say("review", "news", "k", "News, while the operator reads further up").Expect(http.StatusAccepted)
		s.AwaitText("[name=latest]", "New messages")
	})
	s.press("close")
	s.answerDialog("Close the conversation?", "accept")
	s.AwaitText("#toasts", "a message that you have not seen")
	s.Await(inView(".party :text(News)"))

	s.Click("#search")
	s.Press("a", chromedp.ModifierCtrl)
	s.Press("n123x")
	s.Click(".row mark")
	s.Await(inView(".sought mark"))
	s.Wheel("#transcript", 100_000)
	s.Await(inView("[name=later]"))
	expectStill("n173x", func() {
		s.press("later")
		s.AwaitText(".lines", "n273x")
	})
	// An erasure is recorded far beyond what is on the screen.
	r.Do(http.MethodDelete, path+"/entries/176", "").Expect(http.StatusNoContent)
	s.awaitAll(`[data-seq="176"] .bubble`, "Erased")
	s.press("latest")
	s.Await(inView(".party :text(News)"))
}
