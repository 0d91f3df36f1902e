package e2e

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"chatgateway/internal/testkit/apptest"
	"chatgateway/internal/testkit/standin/githubtest"
)

func TestGitHubCommentIsAnsweredUntilAnOwnerTakesOver(t *testing.T) {
	r := startGitHub(t, githubtest.New(t), nil, nil)
	thread := r.hub.Open(githubtest.Issue, githubtest.Visitor(), "It crashes", "On start.")
	conversation := apptest.Conversation(r.deliver(thread.Comment(githubtest.Visitor(), "Any idea?").Created()).
		Expect(202))
	turn := r.agent.Next()
	turn.Has("messages.0.text", "Any idea?", "messages.0.author.id", "101", "history.0.text", "It crashes\n\nOn start.",
		"conversation.url", thread.URL(), "conversation.metadata.repo", githubtest.Repository)
	turn.Reply("Which version?")
	r.awaitSent(conversation)

	r.deliver(thread.Comment(githubtest.Visitor(), "1.2").Created()).Expect(202)
	reply := r.thinking()
	r.deliver(thread.Comment(githubtest.Owner(), "I'll take this.").Created()).Expect(202)
	r.Get(conversation).Has("handoff.state", "person", "handoff.operator", "github:103", "holder_name", "the-owner")
	if decision := reply("Too late"); decision != "suppress" {
		t.Fatalf("the late answer's decision is %q", decision)
	}
	r.Get(conversation+"/entries").Has(`items.#(text=="Too late").decision`, "suppress")

	// Replies go out in order, so anything queued before this one would show first.
	r.Post(conversation+"/messages", `{"text": "Fixed, @visitor.", "confirm": true}`).Expect(201)
	r.wantPosted("Which version?", "**Lead** wrote:\n\nFixed, @visitor.")
}

func TestGitHubAnswersLandInTheirPlace(t *testing.T) {
	hub, visitor := githubtest.New(t), githubtest.Visitor()
	r := startGitHub(t, hub, apptest.Echo, map[string]string{
		"threads": "[issues, pull_requests, discussions]", "api_url": hub.URL + "/api/v3",
		"token": "", "app": fmt.Sprintf("{id: %d, private_key: %q}", githubtest.AppID, hub.AppKey()),
	})
	issue := r.issue("issue")
	pull := hub.Open(githubtest.PullRequest, visitor, "pull", "")
	discussion := hub.Open(githubtest.Discussion, visitor, "discussion", "")
	onDiff := pull.CommentOnDiff(visitor, "on the diff")
	elsewhere := pull.CommentOnDiff(visitor, "elsewhere")
	top := discussion.Comment(visitor, "top")
	for i, c := range []struct {
		delivery githubtest.Delivery
		text     string
		thread   *githubtest.Thread
		parent   *githubtest.Comment
	}{
		{issue.Opened().AsForm(), "issue", issue, nil},
		{pull.Opened(), "pull", pull, nil},
		{pull.Comment(visitor, "comment").Created(), "comment", pull, nil},
		{pull.Reviewed(visitor, "review"), "review", pull, nil},
		{onDiff.Created(), "on the diff", pull, onDiff},
		{elsewhere.Reply(visitor, "reply").Created(), "reply", pull, elsewhere},
		{discussion.Opened(), "discussion", discussion, nil},
		{top.Created(), "top", discussion, top},
		{top.Reply(visitor, "nested").Created(), "nested", discussion, top},
	} {
		r.deliver(c.delivery).Expect(202)
		if got := hub.AwaitPosted(i + 1); got.Text() != "re: "+c.text || got.Thread != c.thread || got.Parent != c.parent ||
			got.Author != githubtest.AppBot() {
			t.Errorf("the answer to %q is %+v", c.text, got)
		}
	}
}

func TestGitHubReviewThreadsNeverShareATurn(t *testing.T) {
	r := startGitHub(t, githubtest.New(t), nil, map[string]string{"threads": "[pull_requests]"})
	pull := r.hub.Open(githubtest.PullRequest, githubtest.Visitor(), "pull", "")
	r.deliver(pull.Opened()).Expect(202)
	busy := r.agent.Next()
	waiting := []*githubtest.Comment{
		pull.CommentOnDiff(githubtest.Visitor(), "a"), pull.CommentOnDiff(githubtest.Visitor(), "b"),
	}
	for _, comment := range waiting {
		r.deliver(comment.Created()).Expect(202)
	}
	busy.Respond(http.StatusNoContent, "")
	for i, comment := range waiting {
		turn := r.agent.Next()
		turn.Has("messages.#", "1", "messages.0.text", comment.Body)
		turn.Reply("ok")
		if got := r.hub.AwaitPosted(i + 1); got.Parent != comment {
			t.Errorf("the answer to %q went under %+v", comment.Body, got.Parent)
		}
	}
}

func TestGitHubEchoIsKnownUnderAPersonsToken(t *testing.T) {
	r := startGitHub(t, githubtest.New(t), apptest.Echo, map[string]string{"respond": "all"})
	thread, conversation := r.ask("Help")
	r.deliver(r.hub.AwaitPosted(1).Created()).Expect(200).Has("status", "ignored")
	r.Get(conversation).Has("handoff.state", "agent")
	r.deliver(thread.Comment(githubtest.TokenOwner(), "re: Help").Created()).Expect(202)
	r.Get(conversation).Has("handoff.state", "person", "handoff.operator", "github:104")
}

func TestGitHubCopiesOfADeliveryMakeOneEntry(t *testing.T) {
	r := startGitHub(t, githubtest.New(t), apptest.Echo, nil)
	d := r.issue("Help").Comment(githubtest.Visitor(), "Once").Created()
	statuses := make([]int, 100)
	var copies sync.WaitGroup
	for i := range statuses {
		copies.Go(func() { statuses[i] = untilTaken(t, func() apptest.Answer { return r.deliver(d) }).Status })
	}
	copies.Wait()
	slices.Sort(statuses)
	if statuses[0] != 200 || statuses[98] != 200 || statuses[99] != 202 {
		t.Fatalf("statuses: %v", statuses)
	}
	r.deliver(githubtest.NewDelivery(d.Event, d.Body)).Expect(200).Has("duplicate", "true")
	conversation := apptest.Conversation(r.deliver(d.AsForm()).Expect(200).Has("duplicate", "true"))
	r.awaitSent(conversation)
	r.Get(conversation+"/entries").Has("items.#.text", `["Once","re: Once"]`)
	r.wantPosted("re: Once")
}

func TestGitHubRecordedPayloads(t *testing.T) {
	corpus := githubtest.Corpus(t)
	r := startGitHub(t, githubtest.New(t), apptest.Echo,
		map[string]string{"token": "", "threads": "[issues, pull_requests, discussions]"})
	// In the order of a thread's life, with the key of the conversation that each must reach.
	stored := [][2]string{
		{"issues/opened.payload.json", "186853002#1"},
		{"issues/opened.with-empty-body.payload.json", "186853002#1"},
		{"issue_comment/created.payload.json", "186853002#1"},
		{"pull_request/opened.payload.json", "186853002#2"},
		{"pull_request/opened.with-null-body.json", "186853002#2"},
		{"pull_request_review_comment/created.payload.json", "186853002#2"},
		{"pull_request/closed.payload.json", "186853002#2"},
		{"discussion/created.payload.json", "186853002/discussions#4"},
		{"discussion_comment/created.payload.json", "186853002/discussions#4"},
		{"discussion/transferred.payload.json", "186853002/discussions#4"},
	}
	for _, file := range stored {
		receipt := r.deliver(corpus[file[0]]).Expect(202).Has("status", "accepted")
		r.Get(apptest.Conversation(receipt)).Has("key", file[1], "closed", fmt.Sprint(strings.Contains(file[0], "closed")))
		r.deliver(corpus[file[0]]).Expect(200).Has("duplicate", "true")
		delete(corpus, file[0])
	}
	for _, event := range []string{"issue_comment", "issues", "pull_request_review_comment", "discussion_comment"} {
		r.deliver(corpus[event+"/deleted.payload.json"]).Expect(202).Has("reason", "it changes an earlier message")
	}
	for name, d := range corpus {
		receipt := r.deliver(d)
		recorded := strings.Contains(name, "/edited") && receipt.Status == 202
		if !recorded && (receipt.Status != 200 || receipt.Text("status") != "ignored" || receipt.Text("reason") == "") {
			t.Errorf("%s: %d %s", name, receipt.Status, receipt.Raw)
		}
	}
	r.Get("/v1/conversations").Has("items.#", "3")
}

func TestGitHubTakeoverSurvivesARestart(t *testing.T) {
	r := startGitHub(t, githubtest.New(t), nil, nil)
	thread, conversation := r.ask("Help")
	reply := r.thinking()
	r.deliver(thread.Comment(githubtest.Owner(), "Mine.").Created()).Expect(202)
	r.Restart()
	if decision := reply("Too late"); decision != "suppress" {
		t.Fatalf("the late answer's decision is %q", decision)
	}
	r.deliver(thread.Comment(githubtest.Visitor(), "thanks").Created()).Expect(202).Has("status", "held")

	r.ask("Another thread")
	apptest.Echo(r.agent.Next())
	r.wantPosted("re: Another thread")
	r.Get(conversation+"/turns").Has("items.#.state", `["cancelled"]`)
}

func TestGitHubUnknownOutcomeIsLookedUp(t *testing.T) {
	for name, c := range map[string]struct {
		fault    githubtest.Fault
		restarts int
		writes   int
	}{
		"taken, then dropped":       {githubtest.Fault{Method: "POST", Accept: true}, 0, 1},
		"taken, then two restarts":  {githubtest.Fault{Method: "POST", Accept: true, Hang: true}, 2, 1},
		"lost behind a bad gateway": {githubtest.Fault{Method: "POST", Status: 502}, 0, 2},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := startGitHub(t, githubtest.New(t), apptest.Echo, nil)
			r.hub.Script(c.fault)
			_, conversation := r.ask("Help")
			r.hub.AwaitPosted(1)
			for range c.restarts {
				r.Restart()
			}
			r.awaitSent(conversation)
			r.wantPosted("re: Help")
			writes, reads := len(r.hub.Calls("POST", "/comments")), len(r.hub.Calls("GET", "/comments"))
			if writes != c.writes || reads == 0 {
				t.Errorf("%d writes and %d look-ups, want %d writes and a look-up", writes, reads, c.writes)
			}
		})
	}
}

func TestGitHubAgentPingsNobody(t *testing.T) {
	r := startGitHub(t, githubtest.New(t), apptest.Echo, nil)
	r.ask("@org/team &#64;all `@Override`")
	r.wantPosted("re: @\u200borg/team &#64;\u200ball `@Override`")
}

func TestGitHubRateLimitsHoldBackTheWholeChannel(t *testing.T) {
	for name, c := range map[string]struct {
		limit    func(*githubtest.Server)
		interval string
		writes   int
	}{
		"secondary": {writes: 3, limit: func(hub *githubtest.Server) {
			hub.Script(githubtest.Fault{Method: "POST", Status: 403, Header: http.Header{"Retry-After": {"2"}}})
		}},
		"primary":        {writes: 2, limit: func(hub *githubtest.Server) { hub.Limit(1, time.Now().Add(5*time.Second)) }},
		"write_interval": {writes: 2, limit: func(*githubtest.Server) {}, interval: "2s"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := startGitHub(t, githubtest.New(t), apptest.Echo,
				map[string]string{"write_interval": cmp.Or(c.interval, "500ms")})
			c.limit(r.hub)
			_, first := r.ask("one")
			_, second := r.ask("two")
			r.awaitSent(first)
			r.awaitSent(second)
			writes := r.hub.Calls("POST", "/comments")
			if len(writes) != c.writes || writes[1].At.Sub(writes[0].At) < 1500*time.Millisecond {
				t.Errorf("want %d writes with a wait after the first, got %v", c.writes, writes)
			}
		})
	}
}

func TestGitHubRefusalRequestsAPerson(t *testing.T) {
	r := startGitHub(t, githubtest.New(t), apptest.Echo, map[string]string{"token": "ghp_expired"})
	_, conversation := r.ask("Help")
	r.Await(conversation, "handoff.state", "requested")
	failed := r.Get("/v1/deliveries?state=failed").Has("items.#", "1").Raw
	if !strings.Contains(failed, "401") || strings.Contains(failed+r.Log(), "ghp_expired") {
		t.Errorf("want the cause and never the token, got %s", failed)
	}
}

func TestGitHubConversationFollowsATransferAndAClose(t *testing.T) {
	r := startGitHub(t, githubtest.New(t), nil, nil)
	thread, conversation := r.ask("Help")
	turn := r.agent.Next()
	moved, left, arrived := thread.Transfer(githubtest.Owner())
	r.deliver(arrived).Expect(202)
	r.deliver(left).Expect(200).Has("duplicate", "true")
	turn.Reply("Over here")
	if got := r.hub.AwaitPosted(1); got.Thread != moved {
		t.Errorf("the answer went to %s", got.Thread.URL())
	}
	r.deliver(moved.Event("closed", githubtest.Owner())).Expect(202)
	r.Get(conversation).Has("closed", "true", "url", moved.URL())
	r.deliver(moved.Comment(githubtest.Visitor(), "It is back").Created()).Expect(202)
	r.Get(conversation).Has("closed", "false")
	apptest.Echo(r.agent.Next())
	r.wantPosted("Over here", "re: It is back")
}

func TestGitHubClosingWithACommentLeavesItClosed(t *testing.T) {
	t.Parallel()
	r := startGitHub(t, githubtest.New(t), apptest.Echo, map[string]string{"token": ""})
	for _, by := range []githubtest.User{githubtest.Owner(), githubtest.Visitor()} {
		for _, order := range [][]int{{0, 1}, {1, 0}, {1, 2}} {
			thread, conversation := r.ask("Help")
			comment := thread.Comment(by, "Done.")
			// GitHub may describe the thread before or after it has closed it.
			deliveries := []githubtest.Delivery{comment.Created(), thread.Close(by), comment.Created()}
			for _, i := range order {
				r.deliver(deliveries[i]).Expect(202)
			}
			r.Get(conversation).Has("closed", "true", "handoff.state", "agent")
			r.Get(conversation+"/entries").Has(`items.#(text=="Done.").kind`, "message")
		}
	}
	unknown := r.issue("Never seen")
	comment := unknown.Comment(githubtest.Owner(), "Done.")
	r.deliver(unknown.Close(githubtest.Owner())).Expect(200)
	r.deliver(comment.Created()).Expect(200).Has("status", "ignored")

	thread, conversation := r.ask("Held")
	r.deliver(thread.Comment(githubtest.Owner(), "Mine.").Created()).Expect(202)
	r.deliver(thread.Close(githubtest.User{ID: 9, Login: "stale[bot]"})).Expect(202)
	r.Get(conversation).Has("handoff.state", "person")
}

// doubted has someone comment while GitHub will not say who they are, the next so many times that it is asked.
func (r githubRig) doubted(thread *githubtest.Thread, by githubtest.User, failures int) githubtest.Delivery {
	r.T.Helper()
	failure := githubtest.Fault{Suffix: "/permission", Status: http.StatusBadGateway}
	r.hub.Script(slices.Repeat([]githubtest.Fault{failure}, failures)...)
	comment := thread.Comment(by, "I'll look.").Created()
	r.deliver(comment).Expect(202).Has("status", "held")
	return comment
}

func TestGitHubPrivateMemberTakesOverThoughGitHubWasDown(t *testing.T) {
	t.Parallel()
	r := startGitHub(t, githubtest.New(t), apptest.Echo, map[string]string{"notices": "{joined: Hello}"})
	thread, conversation := r.ask("Help")
	r.awaitSent(conversation)
	comment := r.doubted(thread, githubtest.PrivateMember(), 3)
	r.Restart()
	r.deliver(thread.Comment(githubtest.Visitor(), "Hello?").Created()).Expect(202).Has("status", "held")
	r.Get("/v1/inbox").Has("items.0.kind", "message_held")
	r.deliver(comment).Expect(200).Has("duplicate", "true")
	r.deliver(thread.Comment(githubtest.Visitor(), "Thanks").Created()).Expect(202).Has("status", "held")
	r.Get(conversation).Has("handoff.state", "person", "handoff.operator", "github:106")
	r.Get(conversation+"/turns").Has("items.#", "1")
	r.Get(conversation+"/entries").Has(`items.#(kind=="notice")#|#`, "0")

	r.Post(conversation+"/handback", `{"confirm": true}`).Expect(200)
	r.deliver(thread.Comment(githubtest.Visitor(), "More").Created()).Expect(202).Has("status", "accepted")
}

func TestAQuestionHeldInDoubtIsAnsweredOnceGitHubIsBack(t *testing.T) {
	t.Parallel()
	r := startGitHub(t, githubtest.New(t), apptest.Echo, nil)
	thread, conversation := r.ask("Help")
	r.awaitSent(conversation)
	r.doubted(thread, githubtest.Bystander(), 2)
	r.deliver(thread.Comment(githubtest.Visitor(), "Hello?").Created()).Expect(202).Has("status", "held")
	r.Restart() // instead of a minute's wait
	r.hub.AwaitPosted(2)
	r.Get(conversation+"/turns").Has("items.#.messages", "[1,1]")
}

func TestAReplyWaitsUntilGitHubSaysWhoCommented(t *testing.T) {
	t.Parallel()
	for by, want := range map[githubtest.User]string{
		githubtest.PrivateMember(): "withdrawn", githubtest.Bystander(): "sent",
	} {
		t.Run(by.Login, func(t *testing.T) {
			t.Parallel()
			r := startGitHub(t, githubtest.New(t), nil, nil)
			thread, conversation := r.ask("Help")
			reply := r.thinking()
			r.doubted(thread, by, 2)
			r.ask("Another thread goes on")
			reply("Try again.")
			r.Await(conversation+"/entries", `items.#(author.role=="agent").delivery.state`, want)
			if asked := len(r.hub.Calls("GET", "/permission")); asked != 3 {
				t.Errorf("GitHub was asked %d times, want 3", asked)
			}
		})
	}
}

func TestGitHubCatchUpFetchesWhatWasMissed(t *testing.T) {
	hub := githubtest.New(t)
	r := startGitHub(t, hub, apptest.Echo, map[string]string{
		"catch_up": fmt.Sprintf("[{repository: %s, hook_id: %d}]", githubtest.Repository, githubtest.HookID),
	})
	hub.SetHookURL(r.URL + "/hooks/repo")
	// Stored, though GitHub gave up waiting for the answer.
	slow := r.issue("slow").Opened()
	r.awaitSent(apptest.Conversation(r.deliver(slow).Expect(202)))
	r.Stop()

	missed := r.issue("missed").Opened()
	hub.Attempted(missed, time.Now().Add(-time.Minute), 0)
	hub.Attempted(slow, time.Now().Add(-time.Hour), 0)
	hub.Attempted(r.issue("arrived").Opened(), time.Now().Add(-time.Hour), 202)
	r.Start()
	r.wantPosted("re: slow", "re: missed")
	apptest.Until(t, "both are redelivered, oldest first", func() bool {
		return slices.Equal(hub.Redelivered(), []string{slow.GUID, missed.GUID})
	})
}
