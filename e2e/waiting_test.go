package e2e

import (
	"net/http"
	"strings"
	"testing"

	"chatgateway/internal/record/archive"
	"chatgateway/internal/testkit/apptest"
	"chatgateway/internal/testkit/dbtest"
	"chatgateway/sqlstore"
)

func expectSoundRecord(r *apptest.Gateway) {
	r.T.Helper()
	r.Get("/v1/stats").Expect(http.StatusOK)
	db := dbtest.Open(r.T, r.Database, sqlstore.Options{ReadOnly: true})
	if report, err := archive.Verify(r.T.Context(), db, archive.Silent); err != nil || !report.Intact() {
		r.T.Errorf("verify: %s, %v", apptest.JSON(report), err)
	}
}

// lastDelivery returns the path of the newest delivery, once it is in a state.
func (r *rig) lastDelivery(state string) string {
	r.T.Helper()
	return "/v1/deliveries/" + r.Await("/v1/deliveries", "items.0.state", state).Text("items.0.id")
}

func TestAWithdrawnDraftLeavesThePartyWaiting(t *testing.T) {
	withRig(t, setup{pull: true, channelKeys: "mode: approve,"}, func(t *testing.T, r *rig) {
		path := r.open("k", "Where is it?")
		r.nextTurn().say("One", "Two")
		drafts := r.Get("/v1/deliveries").Get("items.#.id").Array()
		r.Post("/v1/deliveries/"+drafts[0].Str+"/withdraw", "").Expect(http.StatusOK).Has("reason", "withdrawn by Lead")
		r.Get(path).Has("waiting", "false")
		r.Post("/v1/deliveries/"+drafts[1].Str+"/withdraw", "").Expect(http.StatusOK)
		r.Get("/v1/conversations?state=requested").
			Has("items.0.preview.text", "Where is it?", "items.0.unanswered", "1", "items.0.waiting", "true")
		r.expectNoTurn()
		r.Post(path+"/dismiss", "").Expect(http.StatusOK)
		r.nextTurn().Has(messageList, `["Where is it?"]`)
		expectSoundRecord(r.Gateway)
	})
}

func TestAReplyThatFailsLeavesThePartyWaitingUntilItIsSentAgain(t *testing.T) {
	withRig(t, setup{pull: true, party: func(*apptest.Call) {}}, func(t *testing.T, r *rig) {
		refuse := func() string {
			r.party.Next().Respond(http.StatusBadRequest, "")
			return r.lastDelivery("failed")
		}
		path := r.open("k", "Where is it?")
		r.nextTurn().say("On its way")
		failed := refuse()
		reason := r.Get(path).Has("preview.text", "Where is it?", "unanswered", "1", "waiting", "true").Text("handoff.reason")
		if !strings.HasPrefix(reason, "the agent's reply could not be sent: ") {
			t.Errorf("the reason is %q", reason)
		}
		r.Post(failed+"/retry", "").Expect(http.StatusOK)
		apptest.Accept(r.party.Next())
		r.Await(path, "handoff.state", "agent").Has("preview.text", "On its way", "unanswered", "0")

		r.Post(path+"/takeover", "").Has("waiting", "false")
		r.post("k", "And the invoice?")
		r.Get("/v1/queues").Has("your_turn", "1")
		r.Post(path+"/messages", `{"text": "Here"}`).Expect(http.StatusCreated)
		r.Get("/v1/queues").Has("your_turn", "0")
		failed = refuse()
		r.Get(path).Has("preview.text", "And the invoice?", "unanswered", "1", "waiting", "true")

		r.Post(failed+"/retry", "").Expect(http.StatusOK)
		r.Post(path+"/close", "").Expect(http.StatusOK)
		refuse()
		r.Get(path).Has("handoff.state", "requested", "unanswered", "1")
		r.Post(path+"/close", "").Expect(http.StatusOK)
		r.Post(failed+"/withdraw", "").Expect(http.StatusOK)
		r.Get(path).Has("closed", "true")
		expectSoundRecord(r.Gateway)
	})
}

func TestAQuestionComesBackWhicheverOfItsRepliesFallsLast(t *testing.T) {
	withRig(t, setup{pull: true, channelKeys: "mode: approve,", party: refuseReplies}, func(t *testing.T, r *rig) {
		for key, order := range map[string][]int{"oldest first": {0, 1}, "newest first": {1, 0}} {
			var drafts []string
			var path string
			for _, question := range []string{"One", "Two"} {
				path = r.open(key, question)
				r.nextTurn().say("About " + question)
				drafts = append(drafts, r.lastDelivery("draft"))
			}
			for _, i := range order {
				r.Post(drafts[i]+"/withdraw", "").Expect(http.StatusOK)
			}
			r.Get(path).Has("unanswered", "2", "waiting", "true")
		}

		path := r.open("unseen", "One")
		r.post("unseen", "Two")
		for _, reply := range []string{`{"text": "About One", "seen_seq": 1}`, `{"text": "About both"}`} {
			r.Post(path+"/messages", reply).Expect(http.StatusCreated)
			r.lastDelivery("failed")
			r.Get(path).Has("unanswered", "2")
		}
		expectSoundRecord(r.Gateway)
	})
}

func TestNoReplyGoesToTheBannedButOthersInTheirThreadAreAnswered(t *testing.T) {
	withRig(t, setup{pull: true}, func(t *testing.T, r *rig) {
		from := func(party string) string {
			return apptest.Conversation(r.Hook("app", party,
				`{"conversation": "k", "text": "Hi", "party": {"id": "`+party+`"}}`).Expect(202))
		}
		path := from("opener")
		r.Post(path+"/ban", `{"party": true}`).Has("replies_refused", "true")
		r.Post(path+"/messages", `{"text": "Go away"}`).Expect(http.StatusForbidden, "banned")
		r.Post(path+"/messages", `{"text": "For the team", "note": true}`).Expect(http.StatusCreated)
		from("bystander")
		r.Post(path+"/messages", `{"text": "Welcome"}`).Expect(http.StatusCreated)
	})
}

func TestOnlyWhatWouldWorkIsOffered(t *testing.T) {
	busy := func(c *apptest.Call) { c.Respond(http.StatusServiceUnavailable, "") }
	withRig(t, setup{
		pull: true, party: busy, agentKeys: "max_attempts: 1,", channelKeys: "while_requested: silent,",
	}, func(t *testing.T, r *rig) {
		dead := r.open("dead", "Hello")
		r.nextTurn().do("fail", "").Expect(http.StatusOK)
		r.Get("/v1/turns?state=dead").Has("items.0.retryable", "true")
		r.Post(dead+"/takeover", "").Expect(http.StatusOK)
		r.Get("/v1/turns?state=dead").
			Has("items.0.stranded", "true", "items.0.retryable", "false", "items.0.party_name", "dead")

		path := r.open("queued", "Hello")
		r.nextTurn().say("First", "Second")
		r.Await(path+"/entries", "items.#.delivery.actions", `[["retry","withdraw"],["withdraw"]]`)

		r.Hook("app", "broken", "{").Expect(http.StatusBadRequest)
		r.Post(path+"/ban", "").Expect(http.StatusOK)
		r.Say("app", "banned", "queued", "Again").Expect(http.StatusForbidden)
		r.Get("/v1/quarantine").Has("items.#.releasable", "[false,false]")
		r.Do(http.MethodDelete, "/v1/bans/"+r.Get("/v1/bans").Text("items.0.id"), "").Expect(http.StatusNoContent)
		r.Get("/v1/quarantine").Has("items.#.releasable", "[true,false]")
		r.Get(path+"/entries").Has("items|@reverse|0.action", "unban")
	})
}

func TestARepeatedAlertMovesUp(t *testing.T) {
	withRig(t, setup{pull: true}, func(t *testing.T, r *rig) {
		r.Hook("app", "1", "{").Expect(http.StatusBadRequest)
		r.askForPerson("k")
		r.Hook("app", "2", "[").Expect(http.StatusBadRequest)
		first := r.Get("/v1/inbox?limit=1").Has("items.0.kind", "quarantine", "items.0.count", "2")
		r.Get("/v1/inbox?cursor="+first.Text("next_cursor")).Has("items.#.kind", `["handoff_requested"]`)
	})
}
