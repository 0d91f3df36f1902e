package github

import (
	"context"
	"net/http"
	"testing"
	"time"

	"chatgateway/channels"
	gh "chatgateway/internal/testkit/standin/githubtest"
)

func (r *rig) permissionCalls() int { return len(r.Calls("GET", "/permission")) }

func permissionFails(status int) gh.Fault { return gh.Fault{Suffix: "/permission", Status: status} }

func TestPrivateMembersTakeOver(t *testing.T) {
	for _, options := range [][]option{nil, {asApp}} {
		r := newRig(t, options...)
		thread := r.issue()
		for range 2 {
			for by, want := range map[gh.User]string{
				gh.PrivateMember(): "takeover by github:106", gh.Triager(): "takeover by github:107",
				gh.Bystander(): "aside",
				gh.Visitor():   "answer", gh.Owner(): "takeover by github:103",
			} {
				equal(t, by.Login, outcome(r.receive(thread.Comment(by, "Well.").Created())), want)
			}
		}
		equal(t, "look-ups, for neither the opener nor the owner", r.permissionCalls(), 3)
	}
	r := newRig(t, set(func(s *Settings) { s.Staff = []string{"owner"} }))
	equal(t, "where members are not staff",
		outcome(r.receive(r.issue().Comment(gh.PrivateMember(), "Hm").Created())), "aside")
}

func TestAStandingIsAskedForAgainAndOutlastsAFailure(t *testing.T) {
	r := newRig(t)
	people := r.adapter.(*adapter).roster
	who := commenter{user{id: 106, login: gh.PrivateMember().Login}, route{Repository: gh.Repository}}
	equal(t, "at first", people.standingOf(t.Context(), who, time.Now()), insider)
	r.Script(permissionFails(http.StatusBadGateway))
	equal(t, "later", people.standingOf(t.Context(), who, time.Now().Add(standingLife)), insider)
	equal(t, "look-ups", r.permissionCalls(), 2)
}

func TestAPersonsRepositoryHasNoMembersToAskAbout(t *testing.T) {
	r := newRig(t)
	thread := r.issue()
	thread.Personal = true
	equal(t, "a comment", outcome(r.receive(thread.Comment(gh.Bystander(), "+1").Created())), "aside")
	equal(t, "look-ups", r.permissionCalls(), 0)
}

func TestASlowAnswerHoldsUpNoDelivery(t *testing.T) {
	r := newRig(t)
	r.Script(gh.Fault{Suffix: "/permission", Hang: true})
	d := r.issue().Comment(gh.PrivateMember(), "Mine.").Created()
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	in, err := r.adapter.Receive(ctx, channels.Request{Header: d.Header(), Body: d.Body, At: time.Now()})
	if err != nil || in.Event.Cursor.Name == "" || in.Event.Text != "Mine." {
		t.Errorf("got %+v, %v", in.Event, err)
	}
}

func TestARateLimitStopsTheAsking(t *testing.T) {
	r := newRig(t)
	r.Limit(0, time.Now().Add(time.Hour))
	for _, by := range []gh.User{gh.Bystander(), gh.Triager()} {
		equal(t, "in doubt", r.receive(r.issue().Comment(by, "Hm").Created()).Cursor.Name != "", true)
	}
	equal(t, "look-ups", r.permissionCalls(), 1)
}

func TestATokenThatMayNotAskGoesByWhoCanBeAssigned(t *testing.T) {
	r := newRig(t)
	r.Configure(func(s *gh.Setup) { s.NoPushAccess = true })
	for range 2 {
		ev := r.receive(r.issue().Comment(gh.Bystander(), "+1").Created())
		equal(t, "an aside and no more", ev.Aside != "" && !ev.Doubtful, true)
		ev = r.receive(r.issue().Comment(gh.PrivateMember(), "Mine.").Created())
		equal(t, "a private member", outcome(ev), "takeover by github:106")
	}
	equal(t, "look-ups", r.permissionCalls(), 2)
}
