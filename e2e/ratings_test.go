package e2e

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"chatgateway/internal/testkit/apptest"
	"chatgateway/internal/testkit/dbtest"
)

func TestAVisitorRatesACloseAndTheOverviewComparesTheSides(t *testing.T) {
	withWidget(t, "ask_rating: true,", "", func(_ *testing.T, r *widgetRig) {
		const rating = "/widget/site/rating"
		ann, bob := r.visitor(""), r.visitor("")
		ann.Post(rating, `{"score": 5}`).Expect(http.StatusConflict, "wrong_state")
		byAgent := apptest.Conversation(visitorSays(ann, "1", "Hello"))
		r.agent.Next().Respond(http.StatusOK, `{"messages": [{"text": "Hi"}], "tags": ["greeting"]}`)
		r.Await(byAgent, "tags", `["greeting"]`)
		ann.Post(rating, `{"score": 5}`).Expect(http.StatusConflict, "wrong_state")
		byPerson := apptest.Conversation(visitorSays(bob, "1", "Hello"))
		r.As(apptest.ColleagueToken).Post(byPerson+"/messages", `{"text": "Yes?"}`)
		r.Post(byAgent+"/close", "")
		r.Post(byPerson+"/close", `{"confirm": true}`)

		ann.Get(widgetMessages).Has("status.takes_rating", "true")
		ann.Post(rating, `{"score": 6}`).Expect(http.StatusBadRequest, "malformed")
		const second = `{"score": 2, "comment": "Too slow"}`
		for _, body := range []string{`{"score": 1}`, second, second} {
			ann.Post(rating, body).Expect(http.StatusNoContent)
		}
		bob.Post(rating, `{"score": 5}`).Expect(http.StatusNoContent)
		r.Get(byAgent).Has("closed", "true", "score", "2")
		seq := r.Get(byAgent+"/entries").Has(`items.#(action=="rate")#.text`, `["","Too slow"]`).Text(`items.#(score==2).seq`)
		r.Do(http.MethodDelete, byAgent+"/entries/"+seq, "").Expect(http.StatusNoContent)
		wantListed(r.Client, "q=slow")

		const sides = "[key,agent.conversations,agent.mean_score,people.conversations,people.mean_score]"
		r.Get("/v1/stats/comparison").Has("items.#."+sides, `[["site",1,2,1,5]]`, "total.agent.ratings", "1")
		r.Get("/v1/stats/comparison?by=tag").Has("items.#."+sides, `[["greeting",1,2,0,null]]`)
		r.Get("/v1/stats/comparison?by=operator").Has("items.#."+sides, `[["second",0,null,1,5]]`)

		visitorSays(ann, "2", "One more thing")
		ann.Post(rating, `{"score": 5}`).Expect(http.StatusConflict, "wrong_state")
	})
}

func TestASignedInUserIsWrittenToFirst(t *testing.T) {
	withWidget(t, "", "", func(_ *testing.T, r *widgetRig) {
		stream := openVisitorStream(r.visitor(signIdentity("42", time.Hour)), "")
		r.Post("/v1/conversations", `{"channel": "site", "to": "anon:1", "text": "Hi"}`).Expect(http.StatusBadRequest)
		r.Post("/v1/conversations", `{"channel": "site", "to": "user:42", "text": "Hi"}`).Expect(http.StatusCreated)
		stream.expectText("Hi")
	})
}

func TestASubscriptionHearsOfOpeningsMessagesAndRatingsOnlyIfItAsks(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, database string) {
		keen, usual := apptest.NewPeer(t, apptest.Accept), apptest.NewPeer(t, apptest.Accept)
		r := newWidgetRig(t, database, "ask_rating: true, mode: approve,", fmt.Sprintf(`subscriptions:
  keen: {url: %q, secret: "${SECRET}", types: [conversation.opened, message.created, conversation.rated]}
  usual: {url: %q, secret: "${SECRET}"}`, keen.URL, usual.URL), apptest.Echo)
		visitor := r.visitor(signIdentity("42", time.Hour))
		conversation := apptest.Conversation(visitorSays(visitor, "1", "Hello"))
		r.Await(conversation, "drafts", "1")
		r.Post(conversation+"/messages", `{"text": "Only for us", "note": true}`)
		r.Post(conversation+"/messages", `{"text": "Yes?"}`)
		r.Post(conversation+"/close", "")
		visitor.Post("/widget/site/rating", `{"score": 4, "comment": "Quick"}`)

		keen.Next().Has("type", "conversation.opened", "party.id", "user:42")
		keen.Next().Has("type", "message.created", "text", "Hello", "author.role", "party")
		keen.Next().Has("type", "message.created", "text", "Yes?", "author.id", "lead")
		keen.Next().Has("type", "conversation.rated", "score", "4", "comment", "Quick", "operator", "lead")
		usual.Next().Has("type", "handoff.changed")
		r.Get("/v1/deliveries").Has(`items.#(kind=="event")#|#(text%"*Hello*")#`, "[]")
	})
}
