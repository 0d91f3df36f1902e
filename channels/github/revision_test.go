package github

import (
	"bytes"
	"testing"

	gh "chatgateway/internal/testkit/standin/githubtest"
)

func TestOnlyAnEditThatAddsAMentionCallsOnTheAgent(t *testing.T) {
	r := newRig(t)
	thread := r.issue()
	for _, c := range []struct {
		author, editor gh.User
		from, to       string
		calls          bool
		operator       string
	}{
		{gh.Visitor(), gh.Visitor(), "Hi", "Hello", false, ""},
		{gh.Bystander(), gh.Bystander(), "Hi", "Hi @helper", true, ""},
		{gh.Bystander(), gh.Bystander(), "`@helper`", "@helper", true, ""},
		{gh.Bystander(), gh.Bystander(), "Hi @helper", "Hello @helper", false, ""},
		{gh.Bystander(), gh.Bystander(), "Hi", "> @helper", false, ""},
		{gh.Visitor(), gh.AppBot(), "Hi", "Hi @helper", false, ""},
		{gh.Visitor(), gh.Owner(), "Hi", "Hello", false, "github:103"},
		{gh.Visitor(), lead(), "Hi", "Hello", false, "lead"},
		{gh.Owner(), gh.Owner(), "Hi", "Hello", false, "github:103"},
		{gh.Owner(), gh.Owner(), "Hi", "Hi @helper", true, ""},
	} {
		ev, operator := r.receive(thread.Comment(c.author, c.from).Edit(c.editor, c.to)), ""
		if ev.Operator != nil {
			operator = ev.Operator.ID
		}
		if ev.Text != c.to || (ev.Aside == "") != c.calls || operator != c.operator || ev.Party.Name != c.editor.Login {
			t.Errorf("%+v gave %q by %s, as operator %q, aside %q", c, ev.Text, ev.Party.Name, operator, ev.Aside)
		}
	}
}

func TestAReviewsEditNamesIt(t *testing.T) {
	r := newRig(t)
	submitted := r.Open(gh.PullRequest, gh.Visitor(), "Fix", "").Reviewed(gh.Bystander(), "Good, @helper")
	// GitHub sends such an edit, which changes nothing, with a new review.
	edited := gh.NewDelivery(submitted.Event, bytes.Replace(submitted.Body, []byte("submitted"), []byte("edited"), 1))
	ev := r.receive(edited)
	equal(t, "outcome", outcome(ev), "edit")
	equal(t, "message", ev.MessageID, r.receive(submitted).MessageID)
	equal(t, "it calls on the agent", ev.Aside == "", false)
}

func TestOurCommentsHaveTheIDOfTheirDeletion(t *testing.T) {
	r := newRig(t)
	for _, asked := range []*gh.Comment{
		r.issue().Comment(gh.Visitor(), "Hi"),
		r.Open(gh.PullRequest, gh.Visitor(), "Fix", "").CommentOnDiff(gh.Visitor(), "Hi"),
		r.Open(gh.Discussion, gh.Visitor(), "Why", "").Comment(gh.Visitor(), "Hi"),
	} {
		p := r.answer(asked.Created(), "Hello")
		sent, err := r.adapter.Send(t.Context(), p)
		equal(t, "error", err, nil)
		found, _, _ := r.adapter.(*adapter).Find(t.Context(), p)
		equal(t, "found as", found.MessageID, sent.MessageID)
		ours := r.Posted()[len(r.Posted())-1]
		equal(t, "its edit", outcome(r.receive(ours.Edit(gh.Owner(), "Bye"))), "ignore")
		equal(t, "its deletion", r.receive(ours.Delete(gh.Owner())).MessageID, sent.MessageID)
	}
}
