package e2e

import (
	"testing"

	"chatgateway/internal/testkit/apptest"
	"chatgateway/internal/testkit/standin/githubtest"
)

func TestStaffHandBackAndAskFromGitHubComments(t *testing.T) {
	t.Parallel()
	r := startGitHub(t, githubtest.New(t), apptest.Echo, nil)
	thread, conversation := r.ask("Help")
	r.awaitSent(conversation)
	staff := func(text string) githubtest.Delivery { return thread.Comment(githubtest.Owner(), text).Created() }
	wantHandoff := func(state, version string) {
		t.Helper()
		r.Get(conversation).Has("handoff.state", state, "handoff.version", version)
	}

	r.deliver(staff("/handback")).Has("status", "held")
	wantHandoff("agent", "0")
	r.deliver(staff("Looking."))
	r.deliver(thread.Comment(githubtest.Visitor(), "/handback").Created()).Has("status", "held")
	wantHandoff("person", "1")
	alone := staff("/handback")
	r.deliver(alone).Has("status", "accepted")
	wantHandoff("agent", "2")
	r.Await(conversation+"/turns", "items.#.state", `["done","done"]`)

	withReply := staff("Fixed.\n/handback")
	r.deliver(withReply).Has("status", "accepted")
	wantHandoff("agent", "4")
	r.deliver(staff("/ask Since when?")).Has("status", "accepted")
	r.Await(conversation+"/turns", "items.#.state", `["done","done","done"]`)

	r.deliver(staff("Mine again."))
	r.deliver(alone).Has("duplicate", "true")
	r.deliver(withReply).Has("duplicate", "true")
	wantHandoff("person", "5")
	r.Get(conversation+"/entries").
		Has(`items.#(kind=="message")#|#(author.role=="operator")#.text`, `["Looking.","Fixed.","Mine again."]`)
}
