package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"testing"

	"chatgateway/internal/testkit/apptest"
)

// invoiceReply has a file with the bytes invoiceBytes, two choices to press and one to follow, and a source.
const (
	invoiceBytes = "%PDF-1.7"
	invoiceReply = `{"messages": [{"text": "Here is your **invoice**.",
 "attachments": [{"name": "invoice.pdf", "data": "JVBERi0xLjc="}],
 "choices": [{"id": "paid", "label": "I have paid"}, {"id": "later", "label": "Remind me later"},
  {"label": "Pay now", "url": "https://shop.example/pay"}],
 "sources": [{"title": "Billing", "url": "https://shop.example/billing"}]}]}`
)

func TestWebhookRepliesCarryEveryFieldAndPressesComeBack(t *testing.T) {
	t.Parallel()
	agent, party := apptest.NewPeer(t, nil), apptest.NewPeer(t, nil)
	g := apptest.Start(t, fmt.Sprintf(`
agents:
  bot: {kind: webhook, url: %q, secret: "${SECRET}"}
channels:
  app: {kind: webhook, agent: bot, secrets: ["${SECRET}"], reply_url: %q}
  own: {kind: webhook, agent: bot, secrets: ["${SECRET}"], paths: {title: subject}}
`, agent.URL, party.URL))
	g.Say("app", "1", "t", "My invoice?").Expect(202)
	agent.Next().Respond(http.StatusOK, invoiceReply)
	reply := party.Next()
	apptest.Accept(reply)
	reply.Has("text", "Here is your **invoice**.", "choices.#.id", `["paid","later"]`, "sources.0.title", "Billing",
		"attachments.0.@keys", `["name","content_type","size","url"]`)
	link, err := url.Parse(reply.Text("attachments.0.url"))
	if err != nil || g.As("").Get(link.Path).Expect(200).Raw != invoiceBytes {
		t.Errorf("the file is not at %v: %v", link, err)
	}

	press := `{"conversation": "t", "choice": {"id": "paid", "seq": ` + reply.Text("seq") + `}}`
	g.Hook("app", "2", press).Expect(202)
	g.Hook("app", "3", press).Expect(200).Has("duplicate", "true")
	turn := agent.Next()
	turn.Has(messageList, `["I have paid"]`, "messages.0.choice.id", "paid")
	turn.Respond(http.StatusNoContent, "")
	g.Hook("app", "4", `{"conversation": "t", "choice": {"id": "free", "seq": 2}}`).Expect(400)

	for i, c := range []struct{ channel, fields string }{
		{"app", `"text": "Hi", "choice": {"id": "a", "seq": 2}`},
		{"app", `"poll": 7, "choice": {"id": "a", "seq": 2}`},
		{"app", `"choice": {"id": "a", "seq": 2, "votes": 3}`},
		{"app", `"choice": "red"`},
		{"own", `"choice": {"id": "a", "seq": 2}`},
	} {
		body := fmt.Sprintf(`{"conversation": "%d", %s}`, i, c.fields)
		want := body
		if i == 0 {
			want = "Hi"
		}
		conversation := apptest.Conversation(g.Hook(c.channel, fmt.Sprint("other-", i), body).Expect(202))
		g.Get(conversation+"/entries").Has("items.0.text", want, "items.0.choice", "")
	}
}
