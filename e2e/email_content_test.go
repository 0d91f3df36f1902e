package e2e

import (
	"net/http"
	"strings"
	"testing"

	"chatgateway/internal/testkit/standin/mailtest"
)

func TestEmailCarriesFilesAndTakesANumberForAChoice(t *testing.T) {
	const text = "Here is your invoice.\n\n• Billing (https://shop.example/billing)\n\n" +
		"1. I have paid\n2. Remind me later\n\n→ Pay now (https://shop.example/pay)"
	r := startMail(t, nil)
	r.relay(mailAnn, "Subject: Invoice", "Message-ID: <1@example.org>", "My invoice?")
	r.agent.Next().Respond(http.StatusOK, invoiceReply)
	ours := r.wantMail("ann@example.org", text)
	if len(ours.Files) != 1 || ours.Files[0].Name != "invoice.pdf" || string(ours.Files[0].Data) != invoiceBytes {
		t.Errorf("the mail has the files %q", ours.Files)
	}

	r.post(ours.Answer("2")).Expect(202)
	turn := r.agent.Next()
	turn.Has(messageList, `["Remind me later"]`, "messages.0.choice.id", "later", "messages.0.context", "")

	r.smtp.Script(mailtest.Response{AtEnd: 552})
	turn.Respond(http.StatusOK, invoiceReply)
	linked := r.smtp.Next()
	if len(linked.Files) != 0 || !strings.HasPrefix(linked.Text, text+"\n\n📎 invoice.pdf (http") {
		t.Errorf("in place of a mail that was too large came %q", linked.Text)
	}
	r.post(linked.Answer("1.\n\n-- \nAnn")).Expect(202)
	turn = r.agent.Next()
	turn.Has(messageList, `["I have paid"]`, "messages.0.context.#.kind", `["signature"]`)

	// As Gmail quotes: our HTML, with its lists and links.
	r.smtp.Script(mailtest.Response{AtEnd: 552})
	turn.Respond(http.StatusOK, invoiceReply)
	linked = r.smtp.Next()
	r.relay(mailAnn, "Message-ID: <4@example.org>", "References: <1@example.org>",
		"Content-Type: text/html; charset=utf-8", `<div>2</div><div class="gmail_quote"><div class="gmail_attr">`+
			`On Mon, May 6, 2024 at 10:30 AM Help &lt;help@example.com&gt; wrote:</div><blockquote class="gmail_quote">`+
			linked.HTML+"</blockquote></div>")
	r.agent.Next().Has(messageList, `["Remind me later"]`, "messages.0.context", "")
}
