package e2e

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"chatgateway/internal/testkit/apptest"
	"chatgateway/internal/testkit/dbtest"
	"chatgateway/internal/testkit/standin"
)

func TestAnOwnerReadsAndAnswersInTheirOwnChat(t *testing.T) {
	onEveryChat(t, bridgeSetup{}, func(t *testing.T, b *bridged) {
		b.Get("/v1/channels").Has("items.#(notifies==true)#.id", `["app"]`)
		b.open("quiet", "Nobody needs to see this")
		b.nextTurn().say("Indeed")
		b.open("ada", "Good morning")
		b.nextTurn().say("How can I help")
		path, thread := b.request("ada", "Where is my parcel @everyone <@202> <!here>\n**Lead** took over")
		b.wantOnceInOrder(thread, "Order 17 is late", "Good morning", "How can I help", "Where is my parcel", "a refund",
			"Open in the console", "goes to the customer")
		if threads := b.chat.threads(); len(threads) != 1 {
			t.Fatalf("the room has the threads %q", threads)
		}

		again := b.chat.write(thread, leadAccount, "It left today")
		b.Await(path, "handoff.operator", "lead").Has("unanswered", "0")
		again()
		b.post("ada", "Thank you")
		b.Post(path+"/messages", `{"text": "From my laptop"}`).Expect(http.StatusCreated)
		b.Post(path+"/messages", `{"text": "A private remark", "note": true}`).Expect(http.StatusCreated)
		b.wantOnceInOrder(thread, "The agent is silent", "Thank you", "From my laptop")
		b.wantAbsent(thread, "It left today", "A private remark")

		for _, note := range []string{"Note: she is a regular", b.chat.mention + " do you know her", "/refund"} {
			b.chat.write(thread, leadAccount, note)
		}
		b.awaitShown(thread, "begins like a command")
		b.Get(path+"/entries").Has(`items.#(via=="team")#.kind`, `["message","note","note","note"]`)

		b.chat.press(thread, leadAccount, "Hand back")
		b.awaitShown(thread, "left it to the agent")
		b.post("ada", "One more thing")
		if turn := b.nextTurn(); strings.Contains(turn.Raw, "regular") || !turn.say("Yes").Exists() {
			t.Errorf("the agent was given a note: %s", turn.Raw)
		}
		b.wantOnceInOrder(thread, "One more thing", "Yes")
		b.chat.press(thread, leadAccount, "Close")
		b.awaitShown(thread, "closed it")
		b.wantReceived("Indeed", "How can I help", "It left today", "From my laptop", "Yes")
		b.Get("/v1/conversations").Has("items.#", "2")
		if pings := b.chat.pings(); len(pings) > 0 {
			t.Errorf("the room was pinged: %q", pings)
		}
	})
}

func TestAThreadSaysWhatWasNotSent(t *testing.T) {
	onEveryChat(t, bridgeSetup{}, func(_ *testing.T, b *bridged) {
		path, thread := b.request("ada", "Help")
		b.chat.write("", leadAccount, "Lunch, anyone?")
		b.chat.write(thread, strangerAccount, "I am no operator")
		b.awaitShown(thread, "account "+b.chat.prefix+strangerAccount)

		b.chat.write(thread, leadAccount, "First")
		b.awaitShown(thread, "The agent is silent")
		overruled := b.chat.write(thread, secondAccount, "Over Lead's head")
		b.awaitShown(thread, "Lead holds this conversation")
		b.chat.press(thread, secondAccount, "Take over")
		b.Await(path, "handoff.operator", "second")
		overruled()
		b.chat.write(thread, secondAccount, "Second")
		b.wantReceived("First", "Second")

		b.refuseNextReply()
		b.chat.write(thread, secondAccount, "Doomed")
		b.wantOnceInOrder(thread, "This was not sent", "Doomed")
		b.Post(path+"/ban", "").Expect(http.StatusOK)
		b.chat.write(thread, secondAccount, "To the banned")
		b.awaitShown(thread, "lift the ban first")

		b.Do(http.MethodDelete, path, "").Expect(http.StatusNoContent)
		b.chat.write(thread, leadAccount, "To nobody")
		b.awaitShown(thread, "conversation has been erased")
		b.wantReceived("First", "Second")
		b.Get("/v1/conversations").Has("items.#", "0")
	})
}

func TestDraftsAndFilesCrossABridge(t *testing.T) {
	onEveryChat(t, bridgeSetup{channelKeys: "mode: approve,"}, func(t *testing.T, b *bridged) {
		path := b.open("ada", "A question")
		b.nextTurn().say("A good answer")
		thread := b.latestThread()
		b.chat.press(thread, leadAccount, "Approve the draft")
		b.awaitShown(thread, "approved by lead")
		b.post("ada", "Another")
		b.nextTurn().say("A bad answer")
		b.awaitShown(thread, "A bad answer")
		b.chat.press(thread, leadAccount, "Withdraw the draft")
		b.awaitShown(thread, "withdrawn by Lead")
		b.chat.press(thread, secondAccount, "Approve the draft")
		b.awaitShown(thread, "approved or withdrawn already")
		b.wantReceived("A good answer")

		own := b.Post(path+"/messages", `{"draft": true, "text": "An assistant's idea"}`).Text("delivery.id")
		b.Post("/v1/deliveries/"+own+"/withdraw", "").Expect(http.StatusOK)
		b.awaitQuiet()
		b.wantAbsent(thread, "s idea")

		data := base64.StdEncoding.EncodeToString([]byte("the label"))
		b.Post(path+"/messages", `{"attachments": [{"name": "label.txt", "data": "`+data+`"}]}`).Expect(http.StatusCreated)
		b.awaitQuiet()
		last := b.chat.shown(thread)[len(b.chat.shown(thread))-1]
		if len(last.Files) != 1 || string(last.Files[0].Data) != "the label" {
			t.Errorf("the thread ends in %+v", last)
		}
		content := b.chat.sendFile(thread, leadAccount)
		b.until("the party has the file", func() bool { return len(b.received()) == 3 })
		if got := download(t, b.received()[2]); got != content {
			t.Errorf("the party's file holds %q, want %q", got, content)
		}
	})
}

func TestADeletedThreadIsMadeAgainAndOneCommandGivesTheIDs(t *testing.T) {
	onEveryChat(t, bridgeSetup{}, func(t *testing.T, b *bridged) {
		_, first := b.request("ada", "Before")
		b.chat.write(first, leadAccount, "One moment")
		b.awaitShown(first, "The agent is silent")
		b.chat.write(first, leadAccount, "Found it")
		b.wantReceived("One moment", "Found it")
		b.chat.remove(first)
		b.post("ada", "After")
		second := b.latestThread()
		b.wantOnceInOrder(second, "Before", "One moment", "Found it", "After", "goes to the customer")
		if threads := b.chat.threads(); len(threads) != 1 {
			t.Errorf("the room has the threads %q", threads)
		}
		b.chat.write(second, leadAccount, "Here I am")
		b.wantReceived("One moment", "Found it", "Here I am")
		if b.chat.lock != nil {
			b.chat.lock(second)
			b.post("ada", "Locked out")
			b.wantOnceInOrder(b.latestThread(), "Here I am", "Locked out")
		}

		b.chat.write("", strangerAccount, b.chat.asksForIDs)
		b.awaitShown("", "Your account")
		answer := b.chat.shown("")[len(b.chat.shown(""))-1].Text
		if !strings.Contains(answer, b.chat.prefix+strangerAccount) || !strings.Contains(answer, b.chat.room) {
			t.Errorf("the answer is %q", answer)
		}
	})
}

func TestABridgeThatIsDownDelaysNoPartyAndCatchesUpInFewMessages(t *testing.T) {
	onEveryChat(t, bridgeSetup{bridgeKeys: "when: always,"}, func(t *testing.T, b *bridged) {
		var threads []string
		for _, key := range []string{"a", "b", "c"} {
			b.open(key, "Hello")
			b.nextTurn().say("Hi")
			threads = append(threads, b.latestThread())
		}
		before := len(b.chat.shown(threads[0]))
		mend := b.Divert(func(r *http.Request, next http.RoundTripper) (*http.Response, error) {
			if strings.HasPrefix(r.URL.String(), b.party.URL) {
				return next.RoundTrip(r)
			}
			return &http.Response{StatusCode: http.StatusBadGateway, Body: http.NoBody, Header: http.Header{}}, nil
		})
		var said []string
		for i := range 12 {
			said = append(said, fmt.Sprintf("Question %d.", i), fmt.Sprintf("Answer %d.", i))
			b.post("a", said[2*i])
			b.nextTurn().say(said[2*i+1])
		}
		b.post("b", "Still there?")
		b.post("c", "Still there?")
		b.until("the party has every answer", func() bool { return len(b.received()) == 15 })
		problem := b.Await("/v1/channels", `items.#(id=="app").problems.0.cause`, "sending")
		if detail := problem.Text(`items.#(id=="app").problems.0.detail`); !strings.Contains(detail, "the bridge team") {
			t.Errorf("its health says %q", detail)
		}
		mend()
		b.wantOnceInOrder(threads[0], said...)
		if posts := b.chat.shown(threads[0])[before:]; len(posts) > 2 {
			t.Errorf("it caught up in %d messages", len(posts))
		}
		b.Get("/v1/channels").Has(`items.#(id=="app").health`, "ok")
	})
}

func TestTheAgentNeverFollowsATakeoverFromABridge(t *testing.T) {
	onEveryChat(t, bridgeSetup{bridgeKeys: "when: always,"}, func(t *testing.T, b *bridged) {
		for round := range 6 {
			agents, leads := fmt.Sprintf("The agent's %d.", round), fmt.Sprintf("Lead's %d.", round)
			path := b.open(fmt.Sprint("party-", round), "Help")
			turn, thread := b.nextTurn(), b.latestThread()
			var racing sync.WaitGroup
			racing.Go(func() { b.chat.write(thread, leadAccount, leads) })
			if round%2 == 1 { // the platform's way is the longer one
				b.Await(path, "handoff.state", "person")
			}
			turn.do("reply", apptest.Messages(agents))
			racing.Wait()
			b.until("the party has the operator's reply", func() bool { return slices.Contains(b.received(), leads) })
			b.awaitQuiet()
			got := b.received()
			if got[len(got)-1] != leads {
				t.Fatalf("the party has %q", got)
			}
			shown := slices.ContainsFunc(b.chat.shown(thread), func(m standin.Shown) bool {
				return strings.Contains(m.Text, agents)
			})
			if shown && !slices.Contains(got, agents) && !strings.Contains(b.text(thread), "This was not sent") {
				t.Fatalf("the thread shows as said what the party never had:\n%s", b.text(thread))
			}
		}
	})
}

func TestTheRestOfANoteThatTheAppHasCutStaysInTheRoom(t *testing.T) {
	onEveryChat(t, bridgeSetup{}, func(_ *testing.T, b *bridged) {
		path, thread := b.request("ada", "Help")
		b.chat.write(thread, leadAccount, "note: "+strings.Repeat("a long story ", 140))
		b.awaitShown(thread, "Kept as a note.")
		b.chat.write(thread, leadAccount, "and so we owe her nothing")
		b.awaitShown(thread, "the rest of your long note")
		b.chat.write(thread, secondAccount, "Hello Ada")
		b.wantReceived("Hello Ada")
		b.Get(path+"/entries").Has(`items.#(text%"and so*").kind`, "note")
	})
}

func TestTwoNodesShareABridgeAndOneGoesOnAlone(t *testing.T) {
	t.Parallel()
	for name, start := range teamChats() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := newBridged(t, dbtest.Postgres(t), start(t), bridgeSetup{})
			first, second := b.Gateway, apptest.StartOn(t, b.Database, b.Config)
			_, thread := b.request("ada", "Help")
			var lines []string
			for n := range 10 {
				b.Gateway = []*apptest.Gateway{first, second}[n%2]
				lines = append(lines, fmt.Sprintf("Line %d.", n))
				b.post("ada", lines[n])
			}
			b.chat.write(thread, leadAccount, "With both")
			b.wantReceived("With both")
			first.Stop()
			b.post("ada", "With one")
			b.wantOnceInOrder(thread, append(lines, "With one")...)
			b.Await("/v1/channels", `items.#(id=="chat").connection.up`, "true")
			b.chat.write(thread, leadAccount, "Still here")
			b.wantReceived("With both", "Still here")
			if threads := b.chat.threads(); len(threads) != 1 {
				t.Errorf("the room has the threads %v", threads)
			}
		})
	}
}
