package github

import (
	"cmp"
	"strconv"
	"strings"
	"testing"

	gogithub "github.com/google/go-github/v93/github"
	"github.com/tidwall/gjson"

	"chatgateway/channels"
	gh "chatgateway/internal/testkit/standin/githubtest"
)

func TestRecordedPayloads(t *testing.T) {
	corpus := gh.Corpus(t)
	// Every other file must be ignored.
	want := map[string]string{
		"issues/opened.payload.json":                       "answer",
		"issues/opened.with-empty-body.payload.json":       "answer",
		"issues/transferred.payload.json":                  "move",
		"issue_comment/created.payload.json":               "answer",
		"pull_request/opened.payload.json":                 "answer",
		"pull_request/opened.with-null-body.json":          "answer",
		"pull_request/closed.payload.json":                 "close",
		"pull_request_review_comment/created.payload.json": "answer",
		"discussion/created.payload.json":                  "answer",
		"discussion/transferred.payload.json":              "move",
		"discussion_comment/created.payload.json":          "answer",
	}
	for _, event := range []string{"issues", "issue_comment", "pull_request_review_comment", "discussion_comment"} {
		want[event+"/edited.payload.json"], want[event+"/deleted.payload.json"] = "edit", "delete"
	}
	want["discussion/edited.payload.json"] = "edit"
	for name := range want {
		if _, present := corpus[name]; !present {
			t.Errorf("the corpus lacks %s", name)
		}
	}
	r := newRig(t, set(func(s *Settings) { s.Threads = []string{"issues", "pull_requests", "discussions"} }))
	for name, d := range corpus {
		ev := r.receive(d)
		equal(t, name, outcome(ev), cmp.Or(want[name], "ignore"))
		equal(t, name+" as a form", outcome(r.receive(d.AsForm())), outcome(ev))
		equal(t, name+" by its fields", inferEvent(gjson.ParseBytes(d.Body)), d.Event)
		if want[name] == "answer" || want[name] == "edit" {
			author, text := independentReading(t, d)
			equal(t, name+" author", ev.Party.ID, strconv.FormatInt(author.GetID(), 10))
			equal(t, name+" text", ev.Text, strings.TrimSuffix(text, "\n\n"))
		}
	}
}

func TestRecordedRevisionsNameTheirMessage(t *testing.T) {
	corpus, r := gh.Corpus(t), newRig(t)
	for event, want := range map[string]string{
		"issues": "444500041", "issue_comment": "492700400", "pull_request_review_comment": "284312630",
		"discussion_comment": "MDE3OkRpc2N1c3Npb25Db21tZW50NTUwMDYy",
	} {
		edit := r.receive(corpus[event+"/edited.payload.json"])
		equal(t, "an edit", edit.MessageID, event+":"+want)
		equal(t, "a deletion", r.receive(corpus[event+"/deleted.payload.json"]).MessageID, edit.MessageID)
		equal(t, event+" calls on the agent, or has no time", edit.Aside == "" || edit.At.IsZero(), false)
	}
}

func TestRecordedPayloadsGiveTheirTimesAndHunks(t *testing.T) {
	corpus, r := gh.Corpus(t), newRig(t)
	read := func(name string) (channels.Event, any) {
		parsed, err := gogithub.ParseWebHook(corpus[name].Event, corpus[name].Body)
		if err != nil {
			t.Fatal(err)
		}
		return r.receive(corpus[name]), parsed
	}
	ev, parsed := read("pull_request_review_comment/created.payload.json")
	comment := parsed.(*gogithub.PullRequestReviewCommentEvent).Comment
	equal(t, "the hunk", ev.Context[0].Text, comment.GetDiffHunk())
	equal(t, "the comment's time", ev.At.Unix(), comment.GetCreatedAt().Unix())
	ev, parsed = read("pull_request/closed.payload.json")
	equal(t, "the close's time", ev.At.Unix(), parsed.(*gogithub.PullRequestEvent).PullRequest.GetClosedAt().Unix())
	ev, _ = read("ping/payload.json")
	equal(t, "a hook of all events lacks one", strings.Contains(ev.Ignore, "lacks"), false)
}

func independentReading(t *testing.T, d gh.Delivery) (author *gogithub.User, text string) {
	parsed, err := gogithub.ParseWebHook(d.Event, d.Body)
	switch e := parsed.(type) {
	case *gogithub.IssuesEvent:
		return e.Issue.User, e.Issue.GetTitle() + "\n\n" + e.Issue.GetBody()
	case *gogithub.PullRequestEvent:
		return e.PullRequest.User, e.PullRequest.GetTitle() + "\n\n" + e.PullRequest.GetBody()
	case *gogithub.DiscussionEvent:
		return e.Discussion.User, e.Discussion.GetTitle() + "\n\n" + e.Discussion.GetBody()
	case *gogithub.IssueCommentEvent:
		return e.Comment.User, e.Comment.GetBody()
	case *gogithub.PullRequestReviewCommentEvent:
		return e.Comment.User, e.Comment.GetBody()
	case *gogithub.DiscussionCommentEvent:
		return e.Comment.User, e.Comment.GetBody()
	}
	t.Fatalf("go-github read %T, %v", parsed, err)
	return nil, ""
}
