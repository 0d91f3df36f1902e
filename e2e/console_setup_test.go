package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"chatgateway/internal/testkit/apptest"
	"chatgateway/internal/testkit/dbtest"
	"chatgateway/internal/testkit/need"
)

func consoleShowsWhatIsLeftToSetUp(t *testing.T, place workplace) {
	r := newConsoleRig(t, place, nil, `
operators:
  lead: {roles: [owner], token: "${OWNER_TOKEN}"}`)
	s := r.seat(apptest.OwnerToken)
	const done = ".steps .done strong"
	s.awaitAll(done, "Attach an agent")
	s.AwaitText("#step-message-app [open] .snippet", r.URL+"/hooks/app")
	s.AwaitText("#step-replies", "Replies on review are recorded")
	s.Click("#step-message-site summary")
	s.AwaitVisible(`#step-message-site a[href="widget/site/demo"]`)

	s.Click("#step-colleague summary")
	s.press("invite")
	s.Click(`dialog [name="name"]`)
	s.Press("Ann")
	s.Click(`dialog [name="email"]`)
	s.Press(kb.Enter)
	s.answerDialog("The invitation for Ann", "cancel")
	path := r.open("k", "Hello")
	const ticked = "Get a first message on app|Attach an agent|Invite a colleague"
	s.awaitAll(done, ticked)
	s.Click("#step-message-app a")
	s.AwaitText(".row", "Hello")

	r.Post(path+"/close", "").Expect(http.StatusOK)
	s.Reload()
	s.AwaitText(".conversation", "Choose a conversation")
	s.visit("Set-up")
	s.awaitAll(done, ticked)

	colleague := newConsoleRig(t, place, nil, "").seat(apptest.ColleagueToken)
	colleague.AwaitText(".conversation", "No conversations yet")
	colleague.awaitAll(`.steps, .sidebar [href="#/set-up"]`, "")
}

func consoleTicksDocumentsThatAnAgentReads(t *testing.T, place workplace) {
	folder := t.TempDir()
	need.NoError(t, os.WriteFile(filepath.Join(folder, "refunds.md"), []byte("# Refunds\nFive days."), 0o600))
	base := fmt.Sprintf("\nknowledge:\n  docs: {paths: [%q]}", folder)
	s := newConsoleRig(t, place, nil, base).seat(apptest.OwnerToken)
	s.AwaitText("#step-documents:not(.done)", "No channel's agent is given docs.")

	s = newConsoleRig(t, place, nil, "  help: {kind: widget, agent: reader}"+base).seat(apptest.OwnerToken)
	s.AwaitText("#step-documents.done", "1 document read.")
}

func TestChannelsSayWhatIsSetUp(t *testing.T) {
	t.Parallel()
	g := apptest.StartOn(t, dbtest.Chosen(t), fmt.Sprintf(`
channels:
  app: {kind: webhook, secrets: ["${SECRET}"]}
  site: {kind: widget, demo: true}
  shop: {kind: widget}
notify:
  phone: {kind: ntfy, url: %q, operator: lead}`, apptest.NewPeer(t, apptest.Accept).URL))
	g.Get("/v1/channels").Has("items.#.id", `["app","shop","site"]`, "items.#.sends", "[false,true,true]",
		"items.#(demo==true)#.id", `["site"]`, "items.#.notifies", "[true,true,true]")
	g.As(apptest.ColleagueToken).Get("/v1/channels").Has("items.#.notifies", "[false,false,false]")
}
