package e2e

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"chatgateway/internal/testkit/standin/twiliotest"
)

func TestAfterStopNothingIsSentAndNoTurnStartsUntilStart(t *testing.T) {
	onPhone(t, twilioFrom(twiliotest.Number, ""), func(t *testing.T, g subject, s *twiliotest.Server) {
		say := func(text string) { postTwilio(g.Gateway, s, s.Receive(twiliotest.Ada, twiliotest.Number, text, false)) }
		say("Yes")
		turn := g.nextTurn()
		turn.Has("conversation.carries.markup", "none")
		say("Stop")
		turn.say("Too late").Has("messages.0.decision", "suppress")
		say("Why the silence?")
		g.expectNoTurn()
		g.Get(g.thread()).Has("replies_refused", "true", "unanswered", "0")
		g.Post(g.thread()+"/messages", `{"text": "Please stay"}`).Expect(http.StatusConflict, "opted_out")
		g.Post("/v1/conversations", `{"channel": "it", "to": "`+twiliotest.Ada+`", "text": "An offer"}`).
			Expect(http.StatusConflict, "opted_out")

		say("yes")
		g.expectNoTurn()
		say("I am back")
		turn = g.nextTurn()
		turn.Has(messageList, `["I am back"]`)
		s.Receive(twiliotest.Ada, twiliotest.Number, "CANCEL", false) // whose webhook is lost
		turn.say("Welcome", "back")
		g.awaitReplies("withdrawn", "failed", "withdrawn")
		g.Get(g.thread()).Has("replies_refused", "true", "handoff.state", "agent")
		g.Get(g.thread()+"/entries").Has(`items.#(action%"opt_*")#.action`, `["opt_out","opt_in","opt_out"]`)
		if len(s.Posted()) > 0 {
			t.Errorf("the party has %+v", s.Posted())
		}
	})
}

func TestALateRefusalDoesNotUndoAStartThatCameSince(t *testing.T) {
	onPhone(t, twilioFrom(twiliotest.Number, ""), func(_ *testing.T, g subject, s *twiliotest.Server) {
		say := func(text string) {
			postTwilio(g.Gateway, s, s.Receive(twiliotest.Ada, twiliotest.Number, text, false))
		}
		say("Hello")
		g.nextTurn().say("Hi")
		g.awaitReplies("sent")
		say("STOP")
		say("START")
		postTwilio(g.Gateway, s, url.Values{
			"MessageSid": {s.Posted()[0].SID}, "MessageStatus": {"failed"}, "ErrorCode": {"21610"},
		})
		g.awaitReplies("failed")
		g.Get(g.thread()).Has("opted_out_at", "")
	})
}

func TestWhatTwilioCouldNotHandOverIsCaughtUpOnce(t *testing.T) {
	onPhone(t, twilioFrom(twiliotest.Number, ""), func(t *testing.T, g subject, s *twiliotest.Server) {
		g.Await("/v1/channels", "items.0.connection.up", "true")
		postTwilio(g.Gateway, s, s.Receive(twiliotest.Ada, twiliotest.Number, "Hello", false))
		g.nextTurn().say("Hi")
		g.awaitReplies("sent")
		g.Stop()
		s.Age(s.Posted()[0], 48*time.Hour)
		s.Report(s.Posted()[0], "undelivered")
		late := s.Receive(twiliotest.Ada, twiliotest.Number, "One", false)
		s.Receive(twiliotest.Ada, twiliotest.Number, "Two", true)
		s.Receive(twiliotest.Ada, twiliotest.Number, "Three", false)
		g.Start()
		g.awaitReplies("failed")
		postTwilio(g.Gateway, s, late)
		entries := g.Get(g.thread()+"/entries").Has(`items.#(author.role=="party")#.text`, `["Hello","One","Two","Three"]`,
			`items.#(text=="Two").context.0.text`, "Bob Stone\n+1 555 0199")
		if got := download(t, entries.Text(`items.#(text=="Two").attachments.0.url`)); got != twiliotest.Card {
			t.Errorf("the card holds %q", got)
		}
	})
}

func TestTwiliosSignatureHoldsBehindAProxyAndItsAnswerTextsNothing(t *testing.T) {
	keys := twilioFrom(twiliotest.Number, "}\npublic_url: https://chat.example.com/support\nsubscriptions: {")
	onPhone(t, keys, func(t *testing.T, g subject, s *twiliotest.Server) {
		for _, called := range []string{"https://chat.example.com", "https://chat.example.com:443"} {
			form := s.Receive(twiliotest.Ada, twiliotest.Number, "Grüße & 1+1", false)
			header := s.Sign(called+"/support/hooks/it?a=b%20c", form)
			answer := g.Send(http.MethodPost, "/hooks/it?a=b%20c", header, []byte(form.Encode())).Expect(http.StatusOK)
			if answer.Header.Get("Content-Type") != "text/xml" {
				t.Errorf("Twilio is answered with %v", answer.Header)
			}
			g.Send(http.MethodPost, "/hooks/it?a=other", header, []byte(form.Encode())).Expect(http.StatusUnauthorized)
		}
		g.nextTurn().Has("messages.#", "2", "messages.0.text", "Grüße & 1+1")
	})
}

func TestATextIsOneMessageWithoutMarkupOrCostlySigns(t *testing.T) {
	onPhone(t, twilioFrom(twiliotest.Number, ""), func(t *testing.T, g subject, s *twiliotest.Server) {
		postTwilio(g.Gateway, s, s.Receive(twiliotest.Ada, twiliotest.Number, "Hello", false))
		const picture = `{"name": "a.png", "data": "iVBORw0KGgoAAAANSUhEUg=="}`
		g.nextTurn().do("reply", `{"messages": [{"text": "# Steps\n\n* **Open** [it](https://a.example)\n* Wait",
			"attachments": [`+picture+`], "choices": [{"label": "Done"}, {"label": "Help", "url": "https://b.example"}]}]}`)
		g.awaitReplies("sent")
		const want = "Steps\n\n- Open it (https://a.example)\n- Wait\n\n1. Done\n\nHelp (https://b.example)"
		if posted := s.Posted(); len(posted) != 1 || posted[0].Body != want || len(posted[0].Media) != 1 {
			t.Errorf("the party has %+v", posted)
		}
		s.Report(s.Posted()[0], "delivered")
		if reply := g.Get(g.thread() + "/entries").Get(agentEntry + ".delivery"); !reply.Get("delivered_at").Exists() {
			t.Errorf("the reply is %s", reply.Raw)
		}
	})
}

func TestWhatsAppThroughTwilioHasTheWindowAndNoCarriersWords(t *testing.T) {
	keys := twilioFrom(twiliotest.WhatsApp, ", reopen_template: {content_sid: "+twiliotest.Template+"}")
	onPhone(t, keys, func(t *testing.T, g subject, s *twiliotest.Server) {
		g.Post("/v1/conversations", `{"channel": "it", "to": "`+twiliotest.Ada+`", "text": "It has **left**"}`).
			Expect(http.StatusCreated)
		g.Await(g.thread()+"/entries", `items.#(action=="invite")#|#`, "1")
		postTwilio(g.Gateway, s, s.Receive("whatsapp:"+twiliotest.Ada, twiliotest.WhatsApp, "Cancel", false))
		g.awaitReplies("sent")
		if got := shownTexts(s.Shown)(); !slices.Equal(got, []string{twiliotest.Template, "It has *left*"}) {
			t.Errorf("the party has %s", strings.Join(got, " / "))
		}
	})
}
