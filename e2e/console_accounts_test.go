package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"chatgateway/internal/testkit/apptest"
	"chatgateway/internal/testkit/browsertest"
)

func TestAnOwnerInvitesAColleagueInTheConsole(t *testing.T) {
	t.Parallel()
	onceIsEnough(t)
	r := newConsoleRig(t, workplace{browser: browsertest.Start(t)}, nil, "")
	path := r.open("k", "Hello")
	lead := r.seat(apptest.OwnerToken)
	lead.visit("Team")
	lead.press("invite")
	lead.Click(`dialog [name="name"]`)
	lead.Press("Ann Lee" + kb.Tab + kb.Enter)
	lead.AwaitText("dialog", "The invitation for Ann Lee")
	link := lead.Eval(`document.querySelector("dialog pre").textContent`).String()

	ann := r.emptySeat()
	ann.Go(strings.Replace(link, r.URL+"/console", ann.console, 1))
	ann.Click("#password")
	ann.Press(password + kb.Tab + password + kb.Enter)
	ann.AwaitVisible(".shell")
	ann.read(path)
	ann.AwaitVisible(`[name="takeover"]`)

	ann.Allow("/presence") // a sign may be on its way, and is refused
	r.Do(http.MethodPatch, "/v1/operators/ann", `{"read_only": true}`).Expect(http.StatusOK)
	ann.AwaitText(".account", "Read-only")
	if ann.shows(`[name="takeover"]`) || ann.shows(`[name="close"]`) || ann.shows("#composer") {
		t.Error("a read-only operator is offered a change")
	}
	r.Post(path+"/assign", `{"operator": "lead"}`).Expect(http.StatusOK)
	ann.AwaitText(".triage .badge", "Assigned to Lead")
	ann.Allow("401 ", "/v1/stream")
	ann.press("sign-out")
	ann.Click("#login")
	ann.Press("ann" + kb.Tab + password + kb.Enter)
	ann.AwaitVisible(".shell")
	r.Do(http.MethodDelete, "/v1/operators/ann", "").Expect(http.StatusNoContent)
	ann.AwaitText(".sign-in .failure", "Your session has ended")
}
