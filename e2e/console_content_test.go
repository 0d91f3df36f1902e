package e2e

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"chatgateway/internal/testkit/apptest"
	"chatgateway/internal/testkit/standin"
	"chatgateway/internal/testkit/standin/githubtest"
	"chatgateway/internal/testkit/standin/telegramtest"
)

// screenPicture is a PNG that is 160 pixels wide.
func screenPicture() []byte {
	picture := image.NewRGBA(image.Rect(0, 0, 160, 90))
	draw.Draw(picture, picture.Rect, image.NewUniform(color.RGBA{70, 150, 170, 255}), image.Point{}, draw.Src)
	var encoded bytes.Buffer
	_ = png.Encode(&encoded, picture) // a buffer takes everything
	return encoded.Bytes()
}

// richMessage is an agent's message with a picture, another file, choices and sources, all named after label.
func richMessage(text, label string) string {
	return fmt.Sprintf(`{"text": %q,
		"attachments": [{"name": "chart.png", "data": %q}, {"name": %[3]q, "data": "aGVsbG8="}],
		"choices": [{"id": "yes", "label": %[3]q}, {"label": "Not yet"},
			{"label": "Pay", "url": "https://example.com/pay"}],
		"sources": [{"title": %[3]q, "url": "https://example.com/billing"}, {"title": "Handbook"}]}`,
		text, base64.StdEncoding.EncodeToString(screenPicture()), label)
}

func fileOnDisk(t *testing.T, name string, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// drop drags files from the desktop onto the transcript.
func (s *seat) drop(t *testing.T, paths ...string) {
	t.Helper()
	box := s.Eval(`document.getElementById("transcript").getBoundingClientRect().toJSON()`)
	drag := func(phase string) {
		err := chromedp.FromContext(s.Context).Target.Call(s.Context, "Input.dispatchDragEvent", map[string]any{
			"type": phase, "x": box.Get("x").Float() + 50, "y": box.Get("y").Float() + 50,
			"data": map[string]any{"items": []string{}, "files": paths, "dragOperationsMask": 1},
		}, &struct{}{})
		if err != nil {
			t.Fatalf("%s: %v", phase, err)
		}
	}
	drag("dragEnter")
	drag("dragOver")
	s.AwaitText(".drop-target", "Drop to attach")
	s.Screenshot("console-dropping")
	drag("drop")
	s.awaitAll(".drop-target", "")
}

// pastePicture makes the event itself, since a page may not put a picture on a headless browser's clipboard.
func (s *seat) pastePicture() {
	s.Eval(fmt.Sprintf(`(clipboardData => {
		const bytes = Uint8Array.from(atob(%q), c => c.charCodeAt());
		clipboardData.items.add(new File([bytes], "image.png", {type: "image/png"}));
		document.activeElement.dispatchEvent(new ClipboardEvent("paste", {clipboardData, bubbles: true}));
	})(new DataTransfer())`, base64.StdEncoding.EncodeToString(screenPicture())))
}

func consoleSendsFiles(t *testing.T, place workplace) {
	const listed, sendable = ".composer .enclosures bdi", `!document.querySelector("[name=send]").disabled`
	r := newConsoleRig(t, place, nil, "")
	path, other := r.askForPerson("k"), r.askForPerson("other")
	invoice := fileOnDisk(t, "invoice.txt", []byte("Total: 17"))
	s := r.seat(apptest.OwnerToken)
	s.read(path)

	s.Type("#composer", "Your **invoice**")
	s.press("preview")
	s.awaitAll(".preview strong", "invoice")
	s.Press(", `now`")
	s.awaitAll(".preview code", "now")
	s.Choose("#files", invoice)
	s.pastePicture()
	s.AwaitValue(`document.querySelector(".thumbnail img")?.naturalWidth`, "160")
	s.drop(t, fileOnDisk(t, "film.bin", make([]byte, 10<<20)))
	s.awaitAll(listed, "invoice.txt|image.png|film.bin")
	s.AwaitText(".composer-notice", "A message takes 10 MiB")
	s.Press(kb.Enter)
	s.Screenshot("console-too-large")
	s.Click(`[aria-label="Remove film.bin"]`)
	s.Choose("#files", invoice, invoice, invoice, invoice)
	s.AwaitText(".composer-notice", "A message takes 5 files. Remove 1 file")
	s.AwaitValue(sendable, "false")
	s.Click(".enclosures li:last-child [name=detach]")
	s.AwaitValue(sendable, "true")

	// The files wait through another conversation, and the retry of a lost answer stores nothing twice.
	s.open(other)
	s.awaitAll(listed, "")
	s.open(path)
	s.Allow("502 POST")
	s.loseAnswer.Store(true)
	s.press("send")
	s.AwaitValue(`document.querySelector(".operator .picture img")?.naturalWidth`, "160")
	s.AwaitValue(`Object.keys(sessionStorage).filter(name => name.includes("outbox")).length`, "0")
	r.Get(path+"/entries").Has(operatorTexts, apptest.JSON([]string{"Your **invoice**, `now`"}))
	link := s.Eval(`document.querySelector(".operator .attachment a").href`).Str
	s.AwaitValue(fmt.Sprintf(`fetch(%q).then(answer => answer.text())`, link), "Total: 17")

	// A reload takes the bytes, of a note that is on its way and of what is in the box, and says so.
	refuse := func(w http.ResponseWriter, req *http.Request) bool {
		refused := strings.HasSuffix(req.URL.Path, "/messages")
		if refused {
			w.WriteHeader(http.StatusBadGateway)
		}
		return refused
	}
	s.intercept.Store(&refuse)
	s.press("note")
	s.Choose("#files", invoice)
	s.press("send")
	s.AwaitText(".unsent", "Trying again")
	s.Choose("#files", fileOnDisk(t, "screen.png", screenPicture()))
	s.awaitAll(listed, "screen.png")
	s.Reload()
	s.intercept.Store(nil)
	if s.LeavePrompts() != 1 {
		t.Errorf("the reload was asked about %d times", s.LeavePrompts())
	}
	s.AwaitText(".unsent", "Its files did not survive the reload")
	s.AwaitText(".composer-notice", "does not survive a reload")
	s.Screenshot("console-missing-files")
	s.press("rewrite")
	s.awaitAll(".composer .missing bdi", "invoice.txt|screen.png")
	s.Click(`[aria-label="Remove screen.png"]`)
	s.Choose("#files", invoice)
	s.awaitAll(listed, "invoice.txt")
	s.press("send")
	s.awaitAll(".note:not(.unsent) .attachment bdi", "invoice.txt")
}

func consoleFollowsARichReply(t *testing.T, place workplace) {
	r := newConsoleRig(t, place, nil, "")
	path := apptest.Conversation(r.Say("review", "1", "k", "Where is my invoice?").Expect(http.StatusAccepted))
	s := r.seat(apptest.OwnerToken)
	s.read(path)
	turn := r.nextTurn()
	turn.do("preview", `{"text": "Here is"}`).Expect(http.StatusOK)
	s.awaitAll(".growing[aria-hidden=true]", "Here is")
	turn.do("preview", `{"text": "Here is your **invoice**"}`).Expect(http.StatusOK)
	s.awaitAll(".growing strong", "invoice")
	s.Screenshot("console-growing")

	// Nothing waits for the words of a conversation that is not open.
	s.Eval(`void (window.polls = [], window.fetch = (send => (address, request) => {
		if (address.includes("/preview")) polls.push(request.signal);
		return send(address, request);
	})(fetch))`)
	const waiting = `polls.filter(signal => !signal.aborted).length`
	turn.do("preview", `{"text": "Here is your **invoice**."}`).Expect(http.StatusOK)
	s.AwaitValue(waiting, "1")
	s.visit("Bans")
	s.AwaitValue(waiting, "0")
	s.read(path)
	s.awaitAll(".growing", "Here is your invoice.")

	turn.do("reply", `{"messages": [`+richMessage("Here is your **invoice**.", "Paid")+`]}`).Expect(http.StatusOK)
	s.awaitAll(".draft .choices li", "Paid|Not yet|Pay")
	s.awaitAll(".growing", "")
	s.AwaitValue(waiting, "0")
	s.press("edit")
	s.awaitAll("dialog :is(.attachment bdi, .choices li, .sources li)", "Paid|Paid|Not yet|Pay|Paid|Handbook")
	s.Screenshot("console-rich-draft")
	s.answerDialog("Review the draft", "accept")
	s.awaitAll(".recorded .sources a", "Paid")
	seq := r.Get(path + "/entries").Text(`items.#(approves>0).seq`)
	r.Hook("review", "2", `{"conversation": "k", "choice": {"id": "yes", "seq": `+seq+`}}`).
		Expect(http.StatusAccepted)
	s.awaitAll(".choices .chosen bdi", "Paid")
	s.awaitAll(".party .outcome .status", "Chosen from the reply's choices")

	r.nextTurn().do("reply", `{"messages": [{"attachments": [{"name": "receipt.txt", "data": "aGVsbG8="}]}]}`).
		Expect(http.StatusOK)
	s.press("approve")
	s.awaitAll(".recorded .attachment bdi", "Paid|receipt.txt")
	r.Say("review", "3", "k", "I paid twice").Expect(http.StatusAccepted)
	r.nextTurn().do("reply", `{"handoff": {"reason": "a refund", "summary": "They paid invoice 17 **twice**."}}`).
		Expect(http.StatusOK)
	s.awaitAll(".briefing[open] .briefing-text strong", "twice")
	s.press("takeover")
	s.AwaitText(".handoff", "Your turn")
	s.Await(inView(".briefing[open] .briefing-text"))
	s.Screenshot("console-summary")
	s.write("I will refund it")
	s.AwaitVisible(".briefing:not([open])")
}

// repoChannel is the configuration of the channel "repo", which the pull agent answers.
func repoChannel(hub *githubtest.Server) string {
	return fmt.Sprintf("  repo: {kind: github, agent: bot, debounce: 0s, secrets: [%q], token: %s, api_url: %q}\n",
		githubtest.Secret, githubtest.Token, hub.URL)
}

// fromRepo delivers an event to "repo", and returns its conversation's path.
func (r *consoleRig) fromRepo(d githubtest.Delivery) string {
	r.T.Helper()
	return apptest.Conversation(r.Send(http.MethodPost, "/hooks/repo", d.Header(), d.Body))
}

func consoleShowsWhatBecameOfMessages(t *testing.T, place workplace) {
	hub, telegram, visitor := githubtest.New(t), telegramtest.New(t), githubtest.Visitor()
	r := newConsoleRig(t, place, nil, repoChannel(hub)+fmt.Sprintf(
		"  chat: {kind: telegram, agent: bot, debounce: 0s, secrets: [%s], %s}",
		telegramtest.Secret, telegramKeys(telegram)))
	thread := hub.Open(githubtest.Issue, visitor, "Billing", "")
	card := thread.Comment(visitor, "My card is 4111 1111")
	path := r.fromRepo(card.Created())
	r.nextTurn().do("reply", `{"handoff": {"reason": "they wrote: My card is 4111 1111"}}`).Expect(http.StatusOK)
	owner, colleague := r.seat(apptest.OwnerToken), r.seat(apptest.ColleagueToken)
	owner.read(path)
	colleague.read(path)

	rash := thread.Comment(visitor, "Thieves!")
	r.fromRepo(rash.Created())
	r.fromRepo(rash.Delete(visitor))
	r.fromRepo(card.Edit(visitor, "My card is 4111 2222"))
	r.Post(path+"/messages", `{"note": true, "attachments": [{"name": "4111.txt", "data": "aGVsbG8="}]}`).
		Expect(http.StatusCreated)
	colleague.awaitAll(".party .bubble", "My card is 4111 2222|Deleted on the platform")
	colleague.AwaitText(".lines", "visitor edited a message")
	colleague.Click(".versions summary")
	colleague.AwaitVisible(".versions li :text(4111 1111)")
	colleague.Screenshot("console-edited")
	colleague.showDetails()
	colleague.awaitAll(".grave button", "Ban…")

	for _, message := range []string{".party", ".note"} {
		owner.showDetails()
		owner.press("choose-to-erase")
		owner.Click(message + " [name=erase]")
		owner.AwaitText("dialog blockquote", "4111")
		owner.Screenshot("console-erasing")
		owner.answerDialog("The platform's own copy stays", "accept")
	}
	colleague.awaitAll(".bubble", "Erased|Deleted on the platform|Erased")
	colleague.AwaitText(".lines", "asked for a person (the reason was erased)")
	colleague.AwaitText(".lines", "Lead erased a message")
	colleague.Await(`!document.body.textContent.includes("4111")`)
	colleague.Screenshot("console-erased")
	r.Post(path+"/takeover", "").Expect(http.StatusOK) // so that no turn of it is left to claim

	// Of two long replies, one loses the answer to its first part. A takeover meets the other between its parts.
	longReply := func(chat int64, faults ...standin.Fault) string {
		for _, fault := range faults {
			telegram.Inject(fault)
		}
		update := telegram.Update(chat, chat, `"text": "Tell me all"`)
		path := apptest.Conversation(r.Send(http.MethodPost, "/hooks/chat", telegramtest.Header(), update))
		r.nextTurn().say(strings.Repeat("Word ", 1000))
		return path
	}
	owner.open(longReply(1, standin.Fault{Apply: true}))
	owner.press("withdraw")
	owner.answerDialog("Withdraw it?", "accept")
	owner.AwaitText(".withdrawn .outcome", "It may have arrived")
	cut := longReply(2, standin.Fault{Apply: true, Status: 200, Body: `{"ok": true, "result": {"message_id": 90}}`},
		standin.Fault{Status: 429, Body: `{"ok": false, "error_code": 429, "parameters": {"retry_after": 600}}`})
	owner.open(cut)
	owner.AwaitVisible(".pending [name=withdraw]")
	owner.press("takeover")
	owner.AwaitText(".withdrawn .outcome", "Part of it arrived")
	owner.press("edit")
	owner.AwaitText("dialog", "all of it goes again")
	owner.Screenshot("console-cut")
}
