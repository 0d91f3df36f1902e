package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"chatgateway/internal/testkit/apptest"
)

const (
	thirdToken    = "third-token-for-tests"
	outsiderToken = "outsider-token-for-tests"
	// supportTeam also adds the channel "shop", which is all that the outsider may see.
	supportTeam = `  shop: {kind: webhook, agent: bot, secrets: ["${SECRET}"]}
operators:
  lead: {name: Lead, roles: [owner], token: "${OWNER_TOKEN}"}
  second: {name: Second, roles: [support], token: "${COLLEAGUE_TOKEN}"}
  third: {name: Third, roles: [support], token: ` + thirdToken + `}
  outsider: {name: Outsider, roles: [support], channels: [shop], token: ` + outsiderToken + `}
`
)

func idOf(conversation string) string { return strings.TrimPrefix(conversation, "/v1/conversations/") }

// wantListed fails unless a filter lists these conversations, in this order.
func wantListed(c *apptest.Client, filter string, conversations ...string) {
	c.T.Helper()
	c.Get("/v1/conversations?"+filter).Expect(http.StatusOK).
		Has("items.#.id", apptest.JSON(append([]string{}, textsOf(conversations, idOf)...)))
}

func (r *rig) requestPerson(key string) string {
	r.T.Helper()
	conversation := r.open(key, "Help")
	r.nextTurn().do("reply", `{"handoff": {"reason": "stuck"}}`).Expect(http.StatusOK)
	return conversation
}

func TestRequestsAreSharedInTurnAmongThoseWhoAreThere(t *testing.T) {
	withRig(t, setup{pull: true, channelKeys: "assign_to: support,", more: supportTeam}, func(_ *testing.T, r *rig) {
		second, third := r.As(apptest.ColleagueToken), r.As(thirdToken)
		a, b := r.requestPerson("a"), r.requestPerson("b")
		r.Get(a).Has("assignee", "second", "handoff.state", "requested")
		r.Get(b).Has("assignee", "third")
		second.Get("/v1/inbox").Has("items.#.payload.conversation_id", `["`+idOf(a)+`"]`)
		r.Get("/v1/inbox").Has("items", "[]")

		second.Do(http.MethodPut, "/v1/away", "").Expect(http.StatusNoContent)
		r.Get("/v1/team?channel=app").Has("items.#.[id,away]", `[["lead",false],["second",true],["third",false]]`)
		c := r.requestPerson("c")
		wantListed(r.Client, "assignee=third", c, b)
		third.Get("/v1/queues").Has("assigned", "2", "requested", "3")

		third.Do(http.MethodPut, "/v1/away", "")
		r.Get(r.requestPerson("d")).Has("assignee", "")
		r.Get("/v1/inbox").Has("items.#", "1")

		// Only the assignee knew of it, so everyone hears once it is nobody's.
		r.Post(b+"/assign", `{"operator": null}`).Expect(http.StatusOK).Has("assignee", "")
		r.Get("/v1/inbox").Has("items.0.payload.conversation_id", idOf(b))

		r.Config = strings.Replace(r.Config, "Second, roles: [support],", "Second, channels: [shop],", 1)
		r.Restart()
		r.Await(a, "assignee", "")
		r.Get("/v1/inbox").Has("items.0.payload.conversation_id", idOf(a))
	})
}

func TestAnAssignmentAndAMentionTellAColleagueAndLeaveTheHandoff(t *testing.T) {
	withRig(t, setup{pull: true, more: supportTeam}, func(_ *testing.T, r *rig) {
		conversation := r.open("a", "Hello")
		turn := r.nextTurn()
		for range 2 {
			r.Post(conversation+"/assign", `{"operator": "second"}`).Expect(http.StatusOK).
				Has("assignee", "second", "handoff.state", "agent", "handoff.version", "0", "last_seq", "2")
		}
		turn.say("Hi").Has("messages.0.decision", "deliver")
		for _, bad := range []string{`{}`, `{"operator": "outsider"}`, `{"operator": "nobody"}`} {
			r.Post(conversation+"/assign", bad).Expect(http.StatusBadRequest, "malformed")
		}

		note := `{"id": "n", "note": true, "text": "@Second, (@outsider) @lead: ask a@third.example"}`
		r.Post(conversation+"/messages", note).Expect(http.StatusCreated).Has("mentions", `["second"]`)
		r.Post(conversation+"/messages", note).Expect(http.StatusOK)
		r.As(apptest.ColleagueToken).Get("/v1/inbox").Has("items.#.kind", `["mentioned","assigned"]`)
		for _, token := range []string{thirdToken, outsiderToken} {
			r.As(token).Get("/v1/inbox").Has("items", "[]")
		}
	})
}

func TestTagsFilterEveryQueueInOrderOfActivity(t *testing.T) {
	withRig(t, setup{pull: true, more: supportTeam}, func(_ *testing.T, r *rig) {
		a := r.open("a", "Where is my money?")
		turn := r.nextTurn()
		turn.do("reply", `{"tags": ["<b>"]}`).Expect(http.StatusBadRequest)
		turn.do("reply", `{"tags": ["Billing", "billing"]}`).Expect(http.StatusOK)
		b := r.open("b", "And mine?")
		for _, tag := range []string{"billing", "Rückgabe 2", "billing"} {
			r.Do(http.MethodPut, b+"/tags/"+url.PathEscape(tag), "").Expect(http.StatusOK)
		}
		r.Get(b+"/entries").Has(`items.#(action=="tag")#.tag`, `["billing","rückgabe 2"]`)
		r.Do(http.MethodPut, b+"/tags/a,b", "").Expect(http.StatusBadRequest, "malformed")
		r.Get("/v1/tags").Has("items.#.name", `["billing","rückgabe 2"]`)
		r.As(outsiderToken).Get("/v1/tags").Has("items", "[]")

		wantListed(r.Client, "tag=BILLING", b, a)
		r.post("a", "Still waiting")
		wantListed(r.Client, "tag=billing", a, b)
		page := r.Get("/v1/conversations?tag=billing&limit=1")
		wantListed(r.Client, "tag=billing&cursor="+page.Text("next_cursor"), b)
		wantListed(r.Client, "tag=billing&q=money", a)
		r.Post(a+"/close", "")
		wantListed(r.Client, "tag=billing&closed=false", b)
		r.Do(http.MethodDelete, b+"/tags/billing", "").Has("tags", `["rückgabe 2"]`)
		r.Do(http.MethodDelete, a, "").Expect(http.StatusNoContent)
		r.Get("/v1/tags").Has("items.#.name", `["rückgabe 2"]`)

		for i := range 19 {
			r.Do(http.MethodPut, fmt.Sprint(b, "/tags/t", i), "").Expect(http.StatusOK)
		}
		r.Do(http.MethodPut, b+"/tags/more", "").Expect(http.StatusBadRequest, "malformed")
	})
}

func TestASnoozeEmptiesTheQueuesUntilThePartyWrites(t *testing.T) {
	withRig(t, setup{pull: true, more: supportTeam}, func(_ *testing.T, r *rig) {
		second, conversation := r.As(apptest.ColleagueToken), r.open("a", "Hello")
		second.Post(conversation+"/takeover", "")
		tomorrow := `"until": "` + time.Now().Add(24*time.Hour).Format(time.RFC3339) + `"`
		for _, bad := range []string{`{}`, `{"until": "Monday"}`, `{"until": "2001-01-01T00:00:00Z"}`} {
			r.Post(conversation+"/snooze", bad).Expect(http.StatusBadRequest, "malformed")
		}
		r.Post(conversation+"/snooze", `{`+tomorrow+`, "expected_seq": 0}`).Expect(http.StatusConflict, "new_messages")
		r.Post(conversation+"/snooze", `{`+tomorrow+`}`).Expect(http.StatusOK).Has("handoff.operator", "second")
		wantListed(second, "operator=second")
		wantListed(second, "snoozed=true", conversation)
		second.Get("/v1/queues").Has("mine", "0", "your_turn", "0", "snoozed", "1")

		r.post("a", "Any news?")
		wantListed(second, "operator=second", conversation)
		second.Get("/v1/inbox").Has("items.#.kind", `["snooze_ended"]`)
		r.expectNoTurn()

		r.Post(conversation+"/snooze", `{`+tomorrow+`}`)
		r.Post(conversation+"/snooze", `{"until": null}`).Has("snoozed_until", "")
		r.Post(conversation+"/snooze", `{`+tomorrow+`}`)
		second.Post(conversation+"/close", "").Has("snoozed_until", "")
		r.Post(conversation+"/snooze", `{`+tomorrow+`}`).Expect(http.StatusConflict, "wrong_state")
	})
}

func TestActingOnManyRefusesEachByItsOwnRules(t *testing.T) {
	withRig(t, setup{pull: true, more: supportTeam}, func(_ *testing.T, r *rig) {
		quiet, held, talking := r.open("a", "One"), r.open("b", "Two"), r.open("c", "Three")
		r.As(apptest.ColleagueToken).Post(held+"/takeover", "")
		r.post("c", "Wait")
		ids := `"ids": ` + apptest.JSON(textsOf([]string{quiet, held, talking, "conv_999"}, idOf))

		r.Post("/v1/conversations/bulk", `{`+ids+`, "action": "tag", "tag": "spam"}`).
			Has("items.#.status", `["done","done","done","refused"]`)
		r.Post("/v1/conversations/bulk", `{`+ids+`, "action": "close", "expected_seqs": {"`+idOf(talking)+`": 1}}`).
			Has("items.#.code", `["not_holder","new_messages","not_found"]`)
		wantListed(r.Client, "tag=spam&closed=true", quiet)
		r.Post("/v1/conversations/bulk", `{`+ids+`, "action": "assign"}`).Expect(http.StatusBadRequest, "malformed")
	})
}

func TestAColleagueIsSeenViewingAndTyping(t *testing.T) {
	withRig(t, setup{pull: true}, func(_ *testing.T, r *rig) {
		second, conversation := r.As(apptest.ColleagueToken), r.open("a", "Hello")
		second.Do(http.MethodPut, conversation+"/presence", `{"typing": true}`).Expect(http.StatusNoContent)
		r.Do(http.MethodPut, conversation+"/presence", "")
		r.Get(conversation).Has("viewers", `[{"id":"second","name":"Second","typing":true}]`, "last_seq", "1")
		second.Do(http.MethodDelete, conversation+"/presence", "")
		r.Get(conversation).Has("viewers", "")
	})
}

func TestWritingFirstIsRefusedWithItsReason(t *testing.T) {
	withRig(t, setup{pull: true, more: supportTeam}, func(_ *testing.T, r *rig) {
		write := func(as *apptest.Client, id, channel, to string) apptest.Answer {
			body := fmt.Sprintf(`{"id": %q, "channel": %q, "to": %q, "text": "Hi"}`, id, channel, to)
			return as.Post("/v1/conversations", body)
		}
		first := write(r.Client, "1", "app", "ann").Expect(http.StatusCreated)
		r.Get("/v1/contacts").Has("items.#.id", `["`+first.Text("contact_id")+`"]`)
		write(r.Client, "1", "app", "bob").Expect(http.StatusConflict, "event_conflict")
		write(r.Client, "2", "app", " ").Expect(http.StatusBadRequest, "malformed")
		write(r.Client, "2", "shop", "ann").Expect(http.StatusUnprocessableEntity, "cannot_address")
		write(r.As(outsiderToken), "2", "app", "ann").Expect(http.StatusNotFound, "unknown_channel")
		write(r.As(thirdToken), "1", "app", "ann").Expect(http.StatusConflict, "confirmation_required")

		conversation := "/v1/conversations/" + first.Text("id")
		r.Post(conversation+"/ban", `{"party": true}`)
		r.Do(http.MethodDelete, conversation, "")
		write(r.Client, "3", "app", "ann").Expect(http.StatusForbidden, "banned")
		wantListed(r.Client, "")
	})
}

func TestWritingFirstAnswersNothingThatWaitsAndCanNameItsParty(t *testing.T) {
	withRig(t, setup{pull: true}, func(_ *testing.T, r *rig) {
		r.open("ann", "Cancel my order")
		r.Post("/v1/conversations", `{"channel": "app", "to": "ann", "text": "Our offer"}`).Has("unanswered", "1")
		r.Post("/v1/conversations", `{"channel": "app", "to": "order-5", "party_id": "cust-9", "text": "Hi"}`).
			Has("party.id", "cust-9")
	})
}

func TestAReopenedConversationLosesAnAssigneeWhoHasGone(t *testing.T) {
	withRig(t, setup{pull: true}, func(_ *testing.T, r *rig) {
		r.Post("/v1/operators", `{"id": "ben"}`).Expect(http.StatusCreated)
		conversation := r.open("ann", "Hello")
		r.Post(conversation+"/assign", `{"operator": "ben"}`).Has("assignee", "ben")
		r.Post(conversation+"/close", "").Expect(http.StatusOK)
		r.Do(http.MethodDelete, "/v1/operators/ben", "").Expect(http.StatusNoContent)
		r.post("ann", "Hello again")
		r.Get(conversation).Has("assignee", "")
	})
}
