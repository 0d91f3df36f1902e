package e2e

import (
	"net/http"
	"strings"
	"testing"

	"chatgateway/internal/testkit/apptest"
	"chatgateway/internal/testkit/standin/githubtest"
)

func TestGitHubGetsLinksAndAListThatPingNobody(t *testing.T) {
	t.Parallel()
	r := startGitHub(t, githubtest.New(t), nil, nil)
	thread, conversation := r.ask("My invoice?")
	r.agent.Next().Respond(http.StatusOK, invoiceReply)
	text := r.hub.AwaitPosted(1).Text()
	if !strings.HasPrefix(text, "Here is your **invoice**.\n\n📎 [invoice.pdf](<http") ||
		!strings.Contains(text, "- [Billing](<https://shop.example/billing>)\n\n1. I have paid\n2. Remind me later") {
		t.Errorf("GitHub got %q", text)
	}
	r.deliver(thread.Comment(githubtest.Visitor(), "2").Created()).Expect(202)
	r.agent.Next().Has(messageList, `["Remind me later"]`, "messages.0.choice.id", "later")

	r.Post(conversation+"/takeover", "{}").Expect(200)
	r.Post(conversation+"/messages", `{"text": "Ask @ann", "sources": [{"title": "By @acme/all"}],
		"choices": [{"label": "@bob"}, {"label": "a@example.org"}]}`)
	const want = "Ask @ann\n\n- By @\u200bacme/all\n\n1. @\u200bbob\n2. a@example.org"
	if text := r.hub.AwaitPosted(2).Text(); !strings.HasSuffix(text, want) {
		t.Errorf("an operator's reply reads %q", text)
	}
}

func TestGitHubEditsAndDeletionsAreOnRecord(t *testing.T) {
	t.Parallel()
	r := startGitHub(t, githubtest.New(t), apptest.Echo, nil)
	visitor, bystander, owner := githubtest.Visitor(), githubtest.Bystander(), githubtest.Owner()
	thread, conversation := r.ask("It crashes")
	r.awaitSent(conversation)
	aside := thread.Comment(bystander, "Me too")
	r.deliver(aside.Created())
	edit := thread.Edit(visitor, "On start")
	r.deliver(edit)
	r.deliver(edit)
	r.deliver(aside.Edit(owner, "Me too (moved)"))
	r.deliver(aside.Edit(bystander, "Me too, @helper"))
	r.wantPosted("re: It crashes", "re: Me too, @\u200bhelper")
	r.deliver(aside.Delete(bystander))
	r.deliver(r.hub.Posted()[0].Delete(owner))
	r.Get(conversation+"/entries").Has(
		`items.#(kind=="edit")#.of`, "[1,3,3]", `items.#(kind=="edit")#.author.role`, `["party","operator","party"]`,
		`items.#(kind=="deletion")#.of`, "[3,2]", `items.#(kind=="handoff")#`, "[]")

	// Staff call on the bot in a thread that the gateway has no part in.
	late := r.hub.Open(githubtest.PullRequest, visitor, "Fix", "").Comment(owner, "Hm")
	r.deliver(late.Edit(owner, "Hmm")).Has("status", "ignored")
	r.deliver(late.Edit(owner, "@helper why?")).Has("status", "accepted")
	r.wantPosted("re: It crashes", "re: Me too, @\u200bhelper", "re: @\u200bhelper why?")
}
