package e2e

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"testing"

	"chatgateway/internal/testkit/apptest"
	"chatgateway/internal/testkit/standin/githubtest"
)

// githubRig is a gateway with the channel repo, between a stand-in for GitHub and an agent.
type githubRig struct {
	*apptest.Gateway
	hub   *githubtest.Server
	agent *apptest.Peer
}

// startGitHub adds keys to the channel. Unless they say otherwise it posts under a person's token, without pauses.
func startGitHub(t *testing.T, hub *githubtest.Server, script func(*apptest.Call), keys map[string]string) githubRig {
	t.Helper()
	agent := apptest.NewPeer(t, script)
	settings := map[string]string{
		"kind": "github", "agent": "bot", "secrets": fmt.Sprintf("[%q]", githubtest.Secret),
		"token": githubtest.Token, "api_url": hub.URL, "write_interval": "0s",
	}
	maps.Copy(settings, keys)
	config := fmt.Sprintf("agents:\n  bot: {kind: webhook, url: %q, secret: \"${SECRET}\"}\nchannels:\n  repo:\n",
		agent.URL)
	for key, value := range settings {
		if value != "" {
			config += "    " + key + ": " + value + "\n"
		}
	}
	return githubRig{apptest.Start(t, config), hub, agent}
}

func (r githubRig) deliver(d githubtest.Delivery) apptest.Answer {
	r.T.Helper()
	return r.Send(http.MethodPost, "/hooks/repo", d.Header(), d.Body)
}

func (r githubRig) issue(title string) *githubtest.Thread {
	return r.hub.Open(githubtest.Issue, githubtest.Visitor(), title, "")
}

// ask has a visitor open an issue, and returns it with its conversation's path.
func (r githubRig) ask(title string) (*githubtest.Thread, string) {
	r.T.Helper()
	thread := r.issue(title)
	return thread, apptest.Conversation(r.deliver(thread.Opened()).Expect(202).Has("status", "accepted"))
}

// awaitSent waits until the agent's first reply in a conversation is on record as sent.
func (r githubRig) awaitSent(conversation string) {
	r.T.Helper()
	r.Await(conversation+"/entries", `items.#(author.role=="agent").delivery.state`, "sent")
}

// wantPosted waits for as many comments as there are texts, and fails unless they are all there is.
func (r githubRig) wantPosted(texts ...string) {
	r.T.Helper()
	r.hub.AwaitPosted(len(texts))
	var posted []string
	for _, comment := range r.hub.Posted() {
		posted = append(posted, comment.Text())
	}
	if !slices.Equal(posted, texts) {
		r.T.Fatalf("GitHub got %q, want %q", posted, texts)
	}
}

func (r githubRig) thinking() func(text string) string { return thinking(r.Gateway, r.agent) }
