package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"chatgateway/internal/testkit/apptest"
	"chatgateway/internal/testkit/standin"
	"chatgateway/internal/testkit/standin/whatsapptest"
)

func TestWhatsAppsHandshakeAndARequestWithSeveralMessages(t *testing.T) {
	keys := whatsappWith(", limits: {messages_per_party_per_day: 3}")
	onPhone(t, keys, func(t *testing.T, g subject, _ *whatsapptest.Server) {
		const handshake = "/hooks/it?hub.mode=subscribe&hub.challenge=1158201444&hub.verify_token="
		if got := g.As("").Get(handshake + whatsapptest.VerifyToken).Expect(http.StatusOK).Raw; got != "1158201444" {
			t.Errorf("the handshake is answered with %q", got)
		}
		g.As("").Get(handshake+"guess").Expect(http.StatusUnauthorized, "bad_signature")

		ada := whatsapptest.Ada()
		postWhatsApp(g.Gateway, "messages", ada.Says("One"), ada.Says("Zwei, grüß dich 👋"))()
		overLimit := whatsapptest.Webhook("messages", ada.Says("Three"), ada.Says("Four"))
		for range 2 {
			hook(g.Gateway, whatsapptest.Sign(overLimit), overLimit).Expect(http.StatusTooManyRequests)
		}
		g.nextTurn().Has(messageList, `["One","Zwei, grüß dich 👋","Three"]`, "conversation.party.name", "Ada",
			"conversation.metadata.phone", "+"+ada.Phone, "conversation.carries.buttons", "true")
		g.Get("/v1/quarantine").Has("items.#", "1")
	})
}

func TestReportsComeInAnyOrderAndALateFailureReachesAPerson(t *testing.T) {
	onPhone(t, whatsappWith(""), func(t *testing.T, g subject, s *whatsapptest.Server) {
		report := func(m int, statuses ...string) {
			for _, status := range statuses {
				postWhatsApp(g.Gateway, "statuses", s.Posted()[m].Status(status))()
			}
		}
		postWhatsApp(g.Gateway, "messages", whatsapptest.Ada().Says("Hello"))
		g.nextTurn().say("First")
		g.awaitReplies("sent")
		report(0, "read", "sent", "failed", "delivered")
		first := g.Get("/v1/deliveries").Has("items.0.state", "sent")
		if first.Text("items.0.delivered_at") == "" || first.Text("items.0.read_at") == "" {
			t.Errorf("a reply that was read is %s", first.Raw)
		}

		postWhatsApp(g.Gateway, "messages", whatsapptest.Ada().Says("And?"))
		g.nextTurn().say("Second")
		g.awaitReplies("sent", "sent")
		report(1, "failed", "sent")
		failed := g.awaitReplies("sent", "failed").Get("items.#.delivery|1")
		g.Get(g.thread()).Has("handoff.state", "requested", "unanswered", "1")
		if !strings.Contains(failed.Get("reason").Str, "131026") || g.alerts("delivery_failed") != 1 {
			t.Errorf("the failure shows as %s, with %d alerts", failed.Raw, g.alerts("delivery_failed"))
		}

		g.Post("/v1/deliveries/"+failed.Get("id").Str+"/retry", "").Expect(http.StatusOK)
		g.awaitReplies("sent", "sent")
		report(1, "failed") // that of the first try, once more
		g.Get(g.thread()).Has("handoff.state", "agent", "unanswered", "0")
		report(2, "failed", "delivered")
		g.awaitReplies("sent", "sent")
		g.Get(g.thread()).Has("handoff.state", "agent", "unanswered", "0")
	})
}

func TestAReportSettlesASendThatHasNotReturnedOrWasLeftInDoubt(t *testing.T) {
	onPhone(t, whatsappWith(""), func(t *testing.T, g subject, s *whatsapptest.Server) {
		postWhatsApp(g.Gateway, "messages", whatsapptest.Ada().Says("Hello"))
		turn := g.nextTurn()
		held, release := make(chan struct{}), make(chan struct{})
		end := g.Divert(func(r *http.Request, next http.RoundTripper) (*http.Response, error) {
			answer, err := next.RoundTrip(r)
			if len(s.Posted()) == 1 {
				select { // the sign of typing may be on its way too
				case held <- struct{}{}:
					<-release
				case <-release:
				}
			}
			return answer, err
		})
		turn.say("First")
		apptest.Next(t, held)
		end()
		postWhatsApp(g.Gateway, "statuses", s.Posted()[0].Status("delivered"))
		close(release)
		g.awaitReplies("sent")

		postWhatsApp(g.Gateway, "messages", whatsapptest.Ada().Says("And?"))
		s.Inject(standin.Fault{Apply: true})
		g.nextTurn().say("Second")
		g.Await("/v1/deliveries", "items.0.in_doubt", "true")
		g.Post(g.thread()+"/takeover", "").Expect(http.StatusOK) // which waits for no report
		g.awaitReplies("sent", "uncertain")
		postWhatsApp(g.Gateway, "statuses", s.Posted()[1].Status("sent"))
		g.awaitReplies("sent", "sent")
		if got := shownTexts(s.Shown)(); !slices.Equal(got, []string{"First", "Second"}) {
			t.Errorf("the party has %q", got)
		}
	})
}

// writeYesterday has Ada write so long ago that the window has closed.
func writeYesterday(g subject) {
	yesterday := time.Now().Add(-25 * time.Hour)
	postWhatsApp(g.Gateway, "messages", whatsapptest.Ada().Sends(yesterday, "text", `{"body": "Hello"}`))
}

func TestAfterTheWindowAReplyIsRefusedWithItsReason(t *testing.T) {
	onPhone(t, whatsappWith(""), func(t *testing.T, g subject, s *whatsapptest.Server) {
		writeYesterday(g)
		g.nextTurn().say("Too late")
		g.awaitReplies("failed")
		g.Get(g.thread()).Has("handoff.state", "requested", "window.invites", "false")
		g.Post(g.thread()+"/messages", `{"text": "Hello?"}`).Expect(http.StatusConflict, "window_closed")
		postWhatsApp(g.Gateway, "messages", whatsapptest.Ada().Says("Anyone?"))
		if left := time.Until(g.Get(g.thread()).Get("window.ends_at").Time()); left < 23*time.Hour || len(s.Posted()) > 0 {
			t.Errorf("%v are left, and %d messages were sent", left, len(s.Posted()))
		}
		g.Post(g.thread()+"/messages", `{"text": "Here"}`).Expect(http.StatusCreated)
		g.awaitReplies("failed", "sent")
	})
}

func TestAfterTheWindowRepliesWaitWhileOneTemplateInvitesTheParty(t *testing.T) {
	onPhone(t, whatsappWith(reopenTemplate), func(t *testing.T, g subject, s *whatsapptest.Server) {
		s.ReportTo(g.URL + "/hooks/it")
		g.Post("/v1/conversations", `{"channel": "it", "to": "+1 650 555 1234", "text": "It has left"}`).
			Expect(http.StatusCreated).Has("window.ends_at", "")
		g.Post(g.thread()+"/messages", `{"text": "And arrived"}`).Expect(http.StatusCreated)
		g.Await(g.thread()+"/entries", `items.#(action=="invite")#|#`, "1")
		g.Restart()
		g.awaitReplies("pending", "pending")

		postWhatsApp(g.Gateway, "messages", whatsapptest.Ada().Says("Yes?"))
		g.awaitReplies("sent", "sent")
		want := []string{whatsapptest.Template, "*Lead*\nIt has left", "*Lead*\nAnd arrived"}
		if got := shownTexts(s.Shown)(); !slices.Equal(got, want) {
			t.Errorf("the party has %q", got)
		}
	})
}

func TestAReplyThatWaitsForThePartyFailsInSightIfTheyCannotOrDoNotCome(t *testing.T) {
	onPhone(t, whatsappWith(reopenTemplate), func(_ *testing.T, g subject, s *whatsapptest.Server) {
		writeYesterday(g)
		g.Post(g.thread()+"/messages", `{"text": "Hello?"}`).Expect(http.StatusCreated)
		g.Await(g.thread()+"/entries", `items.#(action=="invite")#|#`, "1")
		postWhatsApp(g.Gateway, "statuses", s.Posted()[0].Status("failed"))
		id := g.awaitReplies("failed").Text("items.#.delivery.id|0")

		g.Stop()
		g.Config = strings.Replace(g.Config, "debounce: 0s", "debounce: 0s, give_up_after: 1s", 1)
		g.Start()
		g.Post("/v1/deliveries/"+id+"/retry", "").Expect(http.StatusOK)
		g.Await(g.thread()+"/entries", `items.#(action=="invite")#|#`, "2")
		g.awaitReplies("failed")
		g.Get(g.thread()).Has("waiting", "true")
	})
}

func TestOnePersonStaysOneConversationWhateverTheirIDs(t *testing.T) {
	onPhone(t, whatsappWith(""), func(t *testing.T, g subject, s *whatsapptest.Server) {
		ada := whatsapptest.Ada()
		renumbered := whatsapptest.Person{User: "US.2222"}
		change := `{"type": "user_changed_user_id", "body": "", "user_id": "US.2222", "previous_user_id": "` + ada.User + `"}`
		postWhatsApp(g.Gateway, "messages", whatsapptest.Person{Phone: ada.Phone}.Says("By number"), ada.Says("By both"),
			whatsapptest.Person{User: ada.User}.Says("Hidden"), ada.Sends(time.Now(), "system", change),
			renumbered.Says("Renumbered"))()
		turn := g.nextTurn()
		turn.Has("messages.#", "4", "messages.3.author.id", ada.Phone)
		turn.say("Hello")
		g.awaitReplies("sent")
		if sent := s.Posted()[0].Request; sent.Get("recipient").Str != renumbered.User || sent.Get("to").Exists() {
			t.Errorf("the reply is %s", sent.Raw)
		}
		g.Get("/v1/contacts").Has("items.#", "1")
	})
}

func TestAMessageThatOvertakesItsChangeOfIDKeepsItsHolderOrItsOptOut(t *testing.T) {
	onPhone(t, whatsappWith(""), func(_ *testing.T, g subject, _ *whatsapptest.Server) {
		for n, c := range []struct{ first, action, field, want string }{
			{"Hello", "/takeover", "handoff.state", "person"},
			{"STOP", "", `@keys.#(=="opted_out_at")`, "opted_out_at"},
			{"Hello", "", "handoff.state", "requested"},
			{"Hello", "/ban", "replies_refused", "true"},
		} {
			was, now := whatsapptest.Person{User: fmt.Sprint("US.1", n)}, whatsapptest.Person{User: fmt.Sprint("US.2", n)}
			path := func(p whatsapptest.Person) string {
				return "/v1/conversations/" + g.Get("/v1/conversations").Text(`items.#(key=="`+p.User+`").id`)
			}
			postWhatsApp(g.Gateway, "messages", was.Says(c.first), now.Says("Early"))
			if c.action != "" {
				g.Post(path(was)+c.action, "").Expect(http.StatusOK)
			}
			change := fmt.Sprintf(`{"type": "user_changed_user_id", "user_id": %q}`, now.User)
			postWhatsApp(g.Gateway, "messages", was.Sends(time.Now(), "system", change))()
			g.Get(path(now)).Has(c.field, c.want)
			g.Get(path(was)+"/entries").Has(`items.#(text%"They go on in*")#|#`, "1")
		}
	})
}

func TestStopUnderANewIDHoldsInTheConversationOfTheFormerOne(t *testing.T) {
	onPhone(t, whatsappWith(""), func(_ *testing.T, g subject, _ *whatsapptest.Server) {
		was, now := whatsapptest.Person{User: "US.1"}, whatsapptest.Person{User: "US.2"}
		postWhatsApp(g.Gateway, "messages", was.Says("Hello"), now.Says("STOP"))
		former := "/v1/conversations/" + g.Get("/v1/conversations").Text(`items.#(key=="US.1").id`)
		change := was.Sends(time.Now(), "system", `{"type": "user_changed_user_id", "user_id": "US.2"}`)
		postWhatsApp(g.Gateway, "messages", change)
		g.Post(former+"/messages", `{"text": "Hi"}`).Has("code", "opted_out")
		postWhatsApp(g.Gateway, "messages", now.Says("START"))
		g.Post(former+"/messages", `{"text": "Hi"}`).Expect(http.StatusCreated)
		postWhatsApp(g.Gateway, "messages", now.Says("STOP"))
		g.Post(former+"/messages", `{"text": "Hi"}`).Has("code", "opted_out")
	})
}

func TestTheRecordVerifiesAfterAFirstReplyHasFailedLate(t *testing.T) {
	onPhone(t, whatsappWith(""), func(_ *testing.T, g subject, s *whatsapptest.Server) {
		postWhatsApp(g.Gateway, "messages", whatsapptest.Ada().Says("Hello"))
		g.nextTurn().say("First")
		g.awaitReplies("sent")
		expectSoundRecord(g.Gateway)
		postWhatsApp(g.Gateway, "statuses", s.Posted()[0].Status("failed"))
		failed := g.awaitReplies("failed").Text("items.#.delivery|0.id")
		expectSoundRecord(g.Gateway)
		g.Post("/v1/deliveries/"+failed+"/retry", "").Expect(http.StatusOK)
		g.awaitReplies("sent")
		expectSoundRecord(g.Gateway)
	})
}

func TestVoiceNotesPlacesCardsAndQuotesCanBeUsed(t *testing.T) {
	onPhone(t, whatsappWith(""), func(t *testing.T, g subject, s *whatsapptest.Server) {
		ada, now := whatsapptest.Ada(), time.Now()
		postWhatsApp(g.Gateway, "messages", ada.Says("Hello"))
		turn := g.nextTurn()
		apptest.Until(t, "typing shows", func() bool { return len(s.Typing()) > 0 })
		turn.say("Which order?")
		g.awaitReplies("sent")
		quoting := strings.Replace(ada.Says("This one"), "{", `{"context": {"id": "`+s.Posted()[0].ID+`"}, `, 1)
		postWhatsApp(g.Gateway, "messages", quoting,
			ada.Sends(now, "audio", `{"id": "`+whatsapptest.MediaID+`", "mime_type": "audio/ogg; codecs=opus", "voice": true}`),
			ada.Sends(now, "location", `{"latitude": 52.52, "longitude": 13.405, "name": "Home"}`),
			ada.Sends(now, "contacts", `[{"name": {"formatted_name": "Bob"}, "phones": [{"phone": "+1 555 0199"}]}]`),
			ada.Sends(now, "reaction", `{"message_id": "`+s.Posted()[0].ID+`", "emoji": "👍"}`))
		s.PassAWeek()
		turn = g.nextTurn()
		turn.Has("messages.#", "4", "messages.0.context.0.text", "Which order?",
			"messages.1.attachments.0.name", "voice-note.ogg", "messages.3.text", "Contact: Bob\n+1 555 0199",
			"messages.2.text", "Location: 52.52, 13.405\nHome\nhttps://www.openstreetmap.org/?mlat=52.52&mlon=13.405")
		if got := download(t, turn.Text("messages.1.attachments.0.url")); got != whatsapptest.MediaContent {
			t.Errorf("the voice note holds %q", got)
		}
		postWhatsApp(g.Gateway, "messages", ada.Sends(now, "unsupported", `{"type": "poll_creation"}`))
		g.Get(g.thread()).Has("handoff.state", "requested")
	})
}

func TestALateRefusalDoesNotCloseAWindowThatHasOpenedSince(t *testing.T) {
	onPhone(t, whatsappWith(""), func(_ *testing.T, g subject, s *whatsapptest.Server) {
		refuse := func(m int) {
			postWhatsApp(g.Gateway, "statuses", strings.Replace(s.Posted()[m].Status("failed"), "131026", "131047", 1))
		}
		ada, ahead := whatsapptest.Ada(), time.Now().Add(time.Hour) // which counts as the moment of its arrival
		postWhatsApp(g.Gateway, "messages", ada.Sends(time.Now().Add(-time.Hour), "text", `{"body": "Hello"}`))
		g.nextTurn().say("First")
		g.awaitReplies("sent")
		postWhatsApp(g.Gateway, "messages", ada.Sends(ahead, "text", `{"body": "Anyone?"}`))
		refuse(0)
		g.Post(g.thread()+"/messages", `{"text": "Here"}`).Expect(http.StatusCreated)
		g.awaitReplies("failed", "sent")
	})
}

func TestARetryLeavesTheReportsOfEarlierPartsInForce(t *testing.T) {
	onPhone(t, whatsappWith(""), func(t *testing.T, g subject, s *whatsapptest.Server) {
		report := func(m int, status string) {
			apptest.Until(t, "the part is sent", func() bool { return len(s.Posted()) > m })
			postWhatsApp(g.Gateway, "statuses", s.Posted()[m].Status(status))
		}
		postWhatsApp(g.Gateway, "messages", whatsapptest.Ada().Says("Hello"))
		g.nextTurn().say(strings.Repeat("word ", 1000))
		report(0, "sent")
		report(1, "failed")
		id := g.awaitReplies("failed").Text("items.#.delivery.id|0")
		g.Post("/v1/deliveries/"+id+"/retry", "").Expect(http.StatusOK)
		report(2, "delivered")
		report(1, "failed")
		g.Get("/v1/deliveries").Has("items.0.state", "sent")
		report(0, "failed")
		g.Get("/v1/deliveries").Has("items.0.state", "failed")
	})
}

func TestStopCountsFromATemplatesButtonAndOnASuspendedChannel(t *testing.T) {
	onPhone(t, whatsappWith(", suspended: true"), func(t *testing.T, g subject, _ *whatsapptest.Server) {
		postWhatsApp(g.Gateway, "messages", whatsapptest.Ada().Sends(time.Now(), "button", `{"text": "Stop"}`))
		if listed := g.Get("/v1/conversations"); listed.Text("items.0.opted_out_at") == "" {
			t.Errorf("the conversations are %s", listed.Raw)
		}
	})
}
