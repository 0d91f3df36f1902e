package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"chatgateway/internal/testkit/apptest"
)

const (
	readerToken = "reader-token-0123456789abcdef0123456789"
	refunds     = "# Refunds\n\n## By card\n\nA refund reaches a card within **five** days.\n\n" +
		"## By transfer\n\nA refund by transfer takes longer than one to a card.\n"
	refundQuestion = "When does a refund reach my card?"
)

// withBases configures the channel "help", the base "docs" with a page and a file that cannot be read,
// and the base "lost", whose folder is not there.
func withBases(t *testing.T, page, unreadable string) string {
	t.Helper()
	folder := t.TempDir()
	for name, content := range map[string]string{"refunds.md": page, unreadable: "Words"} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return fmt.Sprintf(`  help: {kind: webhook, agent: reader, secrets: ["${SECRET}"]}
knowledge:
  docs: {paths: [%q], base_url: "https://example.com/docs/"}
  lost: {paths: [%q]}
`, folder, filepath.Join(folder, "lost"))
}

func hostileBases(t *testing.T) string {
	t.Helper()
	page := fmt.Sprintf("%s\n## `%s`\n\nA refund to a card may reach `%[2]s`.\n", refunds, hostileText[:28])
	return withBases(t, page, hostileText[:28]+".docx")
}

// askReader writes to "help", and returns the conversation's path and the turn.
func (r *consoleRig) askReader(key, text string) (string, claimedTurn) {
	r.T.Helper()
	r.Await("/v1/knowledge", `items.#(id=="docs").state`, "ready")
	path := apptest.Conversation(r.Say("help", key, key, text).Expect(http.StatusAccepted))
	got := r.As(readerToken).Post("/v1/agent/claim", `{"wait": "30s"}`).Expect(http.StatusOK).Has("items.#", "1")
	got.Result = got.Get("items.0")
	return path, r.claimed(got)
}

// answerFromPassage has the agent cite the second passage that it is given.
func (r *consoleRig) answerFromPassage() string {
	r.T.Helper()
	path, turn := r.askReader("refund", refundQuestion)
	turn.do("reply", fmt.Sprintf(`{"messages": [{"text": "Soon.", "sources": [{"title": "Refunds", "url": %q}]}]}`,
		turn.Text("passages.1.url"))).Expect(http.StatusOK)
	return path
}

const gapReply = `{"messages": [{"text": "I do not know."}], "gap": true}`

func (r *consoleRig) leaveGap(key, question string) string {
	r.T.Helper()
	path, turn := r.askReader(key, question)
	turn.do("reply", gapReply).Expect(http.StatusOK)
	return path
}

func (r *consoleRig) replyAsOwner(path, text string) {
	r.T.Helper()
	r.Post(path+"/messages", fmt.Sprintf(`{"text": %q}`, text)).Expect(http.StatusCreated)
}

// fillKnowledge leaves a hostile gap and taught answer, and returns a conversation with passages.
func (r *consoleRig) fillKnowledge() string {
	r.T.Helper()
	path := r.answerFromPassage()
	r.replyAsOwner(path, "It left us today.")
	r.replyAsOwner(r.leaveGap("hostile gap", hostileText), hostileText)
	r.Post("/v1/knowledge/docs/answers", fmt.Sprintf(`{"question": %q, "answer": %[1]q}`, hostileText)).
		Expect(http.StatusCreated)
	return path
}

// inspectKnowledge opens what is folded or waits for a search.
func (s *seat) inspectKnowledge(t *testing.T, path string) {
	t.Helper()
	s.visit("Knowledge")
	s.Click(".left-out summary")
	s.Type("#knowledge-query", refundQuestion)
	s.press("find")
	s.AwaitText(".found", hostileText[:28])
	s.inspect(t, "knowledge")
	s.read(path)
	s.Click(".given summary")
	s.inspect(t, "passages")
	s.press("teach")
	s.inspect(t, "teach")
	s.answerDialog("personal details", "cancel")
	s.press("lookup")
	s.AwaitText(".lookup", hostileText[:28])
	s.inspect(t, "lookup")
}

func (s *seat) awaitLesson(question, answer string) {
	s.AwaitValue(`[...document.querySelectorAll("dialog textarea")].map(e => e.value).join("|")`, question+"|"+answer)
}

func consoleLearnsFromAGap(t *testing.T, place workplace) {
	r := newConsoleRig(t, place, nil, withBases(t, refunds, "terms.docx"))
	informed := r.answerFromPassage()
	r.leaveGap("rare", "Are dogs welcome?")
	r.leaveGap("first", "Do you ship to Norway?")
	r.replyAsOwner(r.leaveGap("second", "Do you ship to Norway?"), "Yes.")
	s := r.seat(apptest.OwnerToken)

	s.read(informed)
	s.Click(".given summary")
	s.awaitAll(".given :is(summary, a, .badge)", "Given 2 passages · 1 used|Refunds › By transfer|Used|Refunds › By card")
	s.AwaitText(".given", "**five**")
	s.Type("#composer", "See")
	s.Press("k", kb.ModifierCtrl)
	s.AwaitValue(`document.activeElement.value`, refundQuestion)
	s.press("insert-link")
	link := "[Refunds › By card](" + r.Get(informed+"/turns").Text("items.0.passages.0.url") + ")"
	s.awaitBox("See\n" + link)
	s.press("lookup")
	s.Press("transfer" + kb.Enter)
	s.awaitAll(".lookup .passage-head a", "Refunds › By transfer")
	s.press("insert-text")
	reply := "See\n" + link + "\nA refund by transfer takes longer than one to a card."
	s.awaitBox(reply)
	s.press("send")
	s.press("teach")
	s.awaitLesson(refundQuestion, reply)
	s.answerDialog("Any party may get this answer", "cancel")
	r.Get("/v1/knowledge/docs/answers").Has("items.#", "0")

	s.visit("Gaps")
	s.awaitAll(".record-title", "Do you ship to Norway?Asked 2 times|Are dogs welcome?Asked once")
	s.Click(".askings a")
	s.AwaitText(".sought", "Norway")
	s.visit("Gaps")
	s.press("teach")
	s.awaitLesson("Do you ship to Norway?", "Yes.")
	s.answerDialog("Knowledge base", "accept")
	s.awaitAll(".record-title bdi", "Are dogs welcome?")
	s.press("dismiss")
	s.AwaitText(".page", "No gaps")

	s.visit("Inbox")
	s.Click(".record a :text(cannot be read)")
	s.awaitAll(".base-card .badge", "Ready|Failed")
	s.Click(".left-out summary")
	s.AwaitText(".left-out li", "terms.docx its format is not read")
	s.Type("#knowledge-query", "ship to Norway")
	s.Press(kb.Enter)
	s.awaitAll(".found :is(.badge, .markup)", "Taught|Yes.")
	s.press("edit")
	s.Type("dialog [name=answer]", " By sea.")
	s.answerDialog("Edit the taught answer", "accept")
	s.AwaitText(".record", "By sea.")
	s.press("delete")
	s.answerDialog("Norway", "accept")
	s.AwaitText(".page", "Nothing taught yet")
	s.press("add")
	s.Type("dialog [name=question]", "Open on Sundays?")
	s.Type("dialog [name=answer]", "No.")
	s.answerDialog("Teach an answer", "accept")
	r.Get("/v1/knowledge/docs/answers").Has("items.#.answer", `["No."]`)
}

func consoleLearnsFromAReply(t *testing.T, place workplace) {
	long := refunds + strings.Repeat("\n## By voucher\n"+strings.Repeat("\nA refund may reach a card.\n", 6), 3)
	r := newConsoleRig(t, place, nil, withBases(t, long, "terms.docx"))
	informed := r.answerFromPassage()
	r.leaveGap("other", "Are dogs welcome?")
	answered := r.leaveGap("answered", "Do you ship to Norway?")
	r.replyAsOwner(answered, "Yes.")
	s := r.seat(apptest.OwnerToken)

	s.read(answered)
	s.press("teach")
	s.answerDialog("Teach an answer", "accept")
	r.Await("/v1/gaps", "items.#.question", `["Are dogs welcome?"]`)

	// The passages are taller than the transcript, and the first of them is the one to see.
	s.Resize(1280, 500)
	s.read(informed)
	s.Click(".given summary")
	s.Await(`document.querySelector("[name=latest]") !== null`)
	s.Await(`document.querySelector(".given summary").getBoundingClientRect().top + 1 >=
		document.querySelector("#transcript").getBoundingClientRect().top`)
}

func consoleShowsGapsWithoutABase(t *testing.T, place workplace) {
	const offers = `[href="#/knowledge"], [href="#/gaps"], [name=teach], [name=lookup]`
	r := newConsoleRig(t, place, nil, "")
	path := r.open("k", "Are dogs welcome?")
	turn, s := r.nextTurn(), r.seat(apptest.OwnerToken)
	s.read(path)
	s.awaitAll(offers, "")
	turn.do("reply", gapReply).Expect(http.StatusOK)
	r.replyAsOwner(path, "Yes.")
	s.Reload()
	s.AwaitText(".operator .bubble", "Yes.")
	s.awaitAll(offers, "Knowledge|Gaps")
	s.visit("Gaps")
	s.awaitAll(".record button", "Dismiss")
}
