package e2e

import (
	"net/http"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"

	"chatgateway/internal/testkit/apptest"
)

func consoleSharesWork(t *testing.T, place workplace) {
	r := newConsoleRig(t, place, nil, "")
	postAs(r.Gateway, "review", "x", "ann@example.org", "A. Berg", "My last order never came")
	ann := apptest.Conversation(postAs(r.Gateway, "app", "a", "ann@example.org", "Ann *Berg*", "Where is my parcel?"))
	bob := apptest.Conversation(postAs(r.Gateway, "app", "b", "bob", "Bob", "Cheap watches"))
	r.Post("/v1/saved-replies", `{"title": "Hello", "text": "Hello {party|there}, this is {operator}."}`)
	r.Post("/v1/saved-replies", `{"title": "Bye", "text": "Goodbye {party}."}`)

	s := r.seat(apptest.OwnerToken)
	s.read(ann)
	s.Type("#composer", "/hello")
	s.Click("#picker li")
	s.awaitBox(`Hello Ann \*Berg\*, this is Lead.`)
	r.As(apptest.ColleagueToken).Await(ann, "viewers.0.name", "Lead")
	s.press("send")
	s.press("note")
	s.Type("#composer", "Yours, @se")
	s.press("mention-second")
	s.press("send")
	s.AwaitText(".note .outcome", "Alerted Second")
	r.As(apptest.ColleagueToken).Do(http.MethodPut, ann+"/presence", `{"typing": true}`)
	s.AwaitText(".viewers", "is typing")

	s.showDetails()
	s.press("assign")
	s.Click(`dialog [value="second"]`)
	s.answerDialog("Assign to", "accept")
	s.AwaitText(".triage", "Assigned to Second")
	s.Click(`.triage [name="tag"]`)
	s.Type(`dialog [name="tag"]`, "Shipping")
	s.answerDialog("Add a tag", "accept")
	s.AwaitText(".triage", "shipping")
	s.press("merge")
	s.answerDialog("one person", "accept")
	s.AwaitText(".earlier", "My last order never came")
	s.Screenshot("team-conversation")
	s.press("snooze")
	s.Screenshot("team-snooze")
	s.answerDialog("Snooze until", "accept")
	until := r.Get(ann).Has("assignee", "second", "tags", `["shipping"]`).Get("snoozed_until").Time()
	if time.Until(until) < time.Hour {
		t.Errorf("it is snoozed until %v", until)
	}

	s.visit("With the agent")
	s.press("choose-several")
	s.press("choose-all")
	s.Screenshot("team-several")
	s.press("check-chosen")
	s.answerDialog("Close 2 conversations", "accept")
	r.Get(bob).Has("closed", "true")

	s.press("write-first")
	s.Type(`dialog [name="to"]`, "carol")
	s.Type(`dialog [name="text"]`, "Your order has left.")
	s.Screenshot("team-first")
	s.answerDialog("Write first", "accept")
	s.AwaitText(".bubble", "Your order has left.")
	s.Type("#composer", "/bye")
	s.Click("#picker li")
	s.awaitBox("Goodbye.")

	s.visit("Overview")
	s.AwaitText(".comparison", "Needed a person")
	s.Wheel(".page-scroll", 2000)
	s.Screenshot("team-overview")
	s.visit("Contacts")
	s.Screenshot("team-contacts")
	s.Type("#search", "berg"+kb.Enter)
	s.AwaitValue(`document.querySelectorAll(".record").length`, "1")
	s.Click(".record a")
	s.press("add-attribute")
	s.Type(`dialog [name="name"]`, "plan")
	s.Type(`dialog [name="value"]`, "pro")
	s.answerDialog("Add an attribute", "accept")
	s.AwaitText(".contact", "merged in")
	if s.shows(`.contact [name="write"]`) {
		t.Error("a webhook party's id is offered as the key of a conversation")
	}
	s.Screenshot("team-contact")
	s.ExpectAccessible()
	s.Allow("404 GET") // a live update may still ask for the contact
	s.press("forget")
	s.answerDialog("Forget this person", "accept")
	s.awaitAll(".record-title", "carol|Bob")
}
