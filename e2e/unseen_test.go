package e2e

import (
	"net/http"
	"testing"

	"chatgateway/internal/testkit/apptest"
)

func TestNoActionLandsOnAMessageThatWasNotSeen(t *testing.T) {
	withRig(t, setup{pull: true}, func(t *testing.T, r *rig) {
		for _, action := range []string{"close", "handback", "dismiss"} {
			path := r.askForPerson(action)
			if action == "handback" {
				r.Post(path+"/takeover", "").Expect(http.StatusOK)
			}
			seen := func() string { return `{"resume": false, "expected_seq": ` + r.Get(path).Text("last_seq") + `}` }
			stale := seen()
			r.post(action, "One more thing")
			before := r.Get(path).Text("handoff")
			r.Post(path+"/"+action, stale).Expect(http.StatusConflict, "new_messages")
			r.Get(path).Has("handoff", before, "unanswered", "1")

			fresh := seen()
			r.Post(path+"/messages", `{"text": "A note is no news", "note": true}`).Expect(http.StatusCreated)
			r.Post(path+"/"+action, fresh).Expect(http.StatusOK).Has("unanswered", "0")
		}
		path := r.open("forgotten", "One")
		r.post("forgotten", "Two")
		r.Do(http.MethodDelete, path+"?expected_seq=1", "").Expect(http.StatusConflict, "new_messages")
		r.Do(http.MethodDelete, path+"?expected_seq=2", "").Expect(http.StatusNoContent)
	})
}

func TestAReplyAnswersOnlyWhatItsWriterSaw(t *testing.T) {
	withRig(t, setup{pull: true}, func(t *testing.T, r *rig) {
		path := r.open("k", "Seen")
		r.post("k", "Not seen")
		r.Post(path+"/messages", `{"text": "An answer", "seen_seq": 1}`).Expect(http.StatusCreated)
		r.Get(path).Has("unanswered", "1", "waiting", "true")
		r.Post(path+"/handback", "").Expect(http.StatusOK)
		r.nextTurn().Has(messageList, `["Not seen"]`)
	})
}

func TestAnApprovalIsRefusedOnceTheConversationHasMovedOn(t *testing.T) {
	withRig(t, setup{pull: true, channelKeys: "mode: approve,"}, func(t *testing.T, r *rig) {
		path := r.open("k", "Hello")
		r.nextTurn().say("A draft")
		approve := "/v1/deliveries/" + r.Get(path+"/entries").Text("items.1.delivery.id") + "/approve"
		r.post("k", "Never mind")
		r.Post(approve, `{"expected_seq": 2}`).Expect(http.StatusConflict, "new_messages")
		r.Post(path+"/close", "").Expect(http.StatusOK)
		r.Post(approve, `{"expected_version": 0}`).Expect(http.StatusConflict, "version_conflict")
		r.Get(path+"/entries").Has("items.1.delivery.actions", `["approve"]`, "items.1.delivery.takes_over", "true")
		r.Post(path+"/ban", "").Expect(http.StatusOK)
		r.Post(approve, "").Expect(http.StatusForbidden, "banned")
		r.Get(path+"/entries").Has("items.1.delivery.actions", "")
		r.Get(path).Has("closed", "true")
	})
}

func TestACloseCanBeUndone(t *testing.T) {
	withRig(t, setup{pull: true}, func(t *testing.T, r *rig) {
		undo := func(path string, want ...string) {
			t.Helper()
			r.Post(path+"/close", `{"confirm": true}`).Expect(http.StatusOK).Has("closed", "true", "unanswered", "0")
			r.Post(path+"/reopen", "").Expect(http.StatusOK).Has("closed", "false").Has(want...)
			r.Post(path+"/reopen", "").Expect(http.StatusOK).Has(want...)
		}
		path := r.askForPerson("k")
		undo(path, "handoff.state", "requested", "handoff.reason", "it is beyond me")
		r.Post(path+"/takeover", "").Expect(http.StatusOK)
		undo(path, "handoff.operator", "lead", "waiting", "true")
		r.post("k", "Still there?")
		undo(path, "handoff.operator", "lead", "unanswered", "1")

		undo(r.open("agent", "Hello"), "handoff.state", "agent", "unanswered", "1")
		r.nextTurn().Has(messageList, `["Hello"]`)
		r.As(apptest.ColleagueToken).Post(path+"/takeover", `{"confirm": true}`).Expect(http.StatusOK)
		undo(path, "handoff.state", "requested", "unanswered", "1")
		expectSoundRecord(r.Gateway)
	})
}
