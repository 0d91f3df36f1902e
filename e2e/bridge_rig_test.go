package e2e

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"chatgateway/internal/testkit/apptest"
	"chatgateway/internal/testkit/dbtest"
	"chatgateway/internal/testkit/standin"
)

// bridged is a rig whose channel app has a bridge.
type bridged struct {
	*rig
	chat teamChat
	// meddle, if set, runs at each look of a wait.
	meddle func()

	mu sync.Mutex
	// replies are what the party has had, each once, as a receiver that heeds webhook-id has them.
	replies, replyIDs []string
	// refusal is the party's answer to the next reply, if it is not 0.
	refusal int
}

// bridgeSetup varies a bridged rig. Keys are YAML flow entries, each followed by a comma.
type bridgeSetup struct{ channelKeys, bridgeKeys string }

// onEveryChat runs a test on each platform, with the engines in turn.
func onEveryChat(t *testing.T, s bridgeSetup, test func(*testing.T, *bridged)) {
	t.Parallel()
	for name, start := range teamChats() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			database := dbtest.SQLite
			if name == "telegram" {
				database = dbtest.Postgres
			}
			test(t, newBridged(t, database(t), start(t), s))
		})
	}
}

func newBridged(t *testing.T, database string, chat teamChat, s bridgeSetup) *bridged {
	b := &bridged{chat: chat}
	b.rig = newRig(t, database, setup{pull: true, channelKeys: s.channelKeys, party: b.receive, more: fmt.Sprintf(`
  chat: {kind: %[1]s, bridge_only: true, %[2]s}
bridges:
  team: {%[3]s via: chat, room: "%[4]s", channels: [app], send_interval: 1ms}
operators:
  lead: {name: Lead, roles: [owner], token: "${OWNER_TOKEN}", accounts: {%[1]s: "%[5]s201"}}
  second: {name: Second, token: "${COLLEAGUE_TOKEN}", accounts: {%[1]s: "%[5]s202"}}
`, chat.kind, chat.keys, s.bridgeKeys, chat.room, chat.prefix)})
	chat.ready()
	return b
}

func (b *bridged) receive(c *apptest.Call) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if status := b.refusal; status != 0 {
		b.refusal = 0
		c.Respond(status, "")
		return
	}
	if id := c.Header.Get("Webhook-Id"); !slices.Contains(b.replyIDs, id) {
		b.replyIDs, b.replies = append(b.replyIDs, id), append(b.replies, c.Text("text")+c.Text("attachments.0.url"))
	}
	c.Respond(http.StatusOK, "")
}

func (b *bridged) refuseNextReply() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.refusal = http.StatusGone
}

func (b *bridged) received() []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.replies)
}

func (b *bridged) until(what string, holds func() bool) {
	b.T.Helper()
	apptest.Until(b.T, what, func() bool {
		if b.meddle != nil {
			b.meddle()
		}
		return holds()
	})
}

// awaitQuiet waits until nothing is on its way, to the party or to the room.
func (b *bridged) awaitQuiet() {
	b.T.Helper()
	b.until("all is sent", func() bool { return b.Get("/v1/channels").Text(`items.#(id=="app").unsent`) == "0" })
}

func (b *bridged) wantReceived(want ...string) {
	b.T.Helper()
	b.until("the party has every reply", func() bool { return len(b.received()) >= len(want) })
	b.awaitQuiet()
	if got := b.received(); !slices.Equal(got, want) {
		b.T.Fatalf("the party has %q, want %q", got, want)
	}
}

// request has the agent ask for a person, and returns the conversation's path and its thread.
func (b *bridged) request(key, text string) (path, thread string) {
	b.T.Helper()
	path = b.open(key, text)
	b.nextTurn().do("reply", `{"handoff": {"reason": "a refund", "summary": "Order 17 is late"}}`).Expect(http.StatusOK)
	return path, b.latestThread()
}

func (b *bridged) latestThread() string {
	b.T.Helper()
	b.awaitQuiet()
	threads := b.chat.threads()
	if len(threads) == 0 {
		b.T.Fatal("there is no thread")
	}
	return threads[len(threads)-1]
}

func (b *bridged) text(thread string) string {
	return strings.Join(textsOf(b.chat.shown(thread), func(m standin.Shown) string { return m.Text }), "\n")
}

// awaitShown waits until a thread has some words, and has nothing more coming.
func (b *bridged) awaitShown(thread, words string) {
	b.T.Helper()
	defer func() {
		if b.T.Failed() {
			b.T.Log("the thread:\n" + b.text(thread))
		}
	}()
	b.until("the thread shows "+words, func() bool { return strings.Contains(b.text(thread), words) })
	b.awaitQuiet()
}

// wantOnceInOrder checks what a thread has of the given words.
func (b *bridged) wantOnceInOrder(thread string, all ...string) {
	b.T.Helper()
	b.awaitShown(thread, all[len(all)-1])
	text, at := b.text(thread), 0
	for _, words := range all {
		next := strings.Index(text, words)
		if next < at || strings.Count(text, words) != 1 {
			b.T.Fatalf("%q is not there once, in its place:\n%s", words, text)
		}
		at = next
	}
}

func (b *bridged) wantAbsent(thread string, all ...string) {
	b.T.Helper()
	for _, words := range all {
		if text := b.text(thread); strings.Contains(text, words) {
			b.T.Fatalf("the thread has %q:\n%s", words, text)
		}
	}
}

func download(t *testing.T, address string) string {
	t.Helper()
	answer, err := http.Get(address)
	if err != nil {
		t.Fatal(err)
	}
	defer answer.Body.Close()
	content, _ := io.ReadAll(answer.Body) // what has come is compared
	return string(content)
}
