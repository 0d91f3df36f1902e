package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"chatgateway/internal/testkit/dbtest"
	"chatgateway/internal/testkit/standin/telegramtest"
)

// reconfigure restarts the gateway with one piece of its configuration replaced.
func (b *bridged) reconfigure(old, changed string) {
	b.Stop()
	b.Config = strings.Replace(b.Config, old, changed, 1)
	b.Start()
}

func TestARenamedOrMovedBridgeKeepsItsConversations(t *testing.T) {
	t.Parallel()
	b := newBridged(t, dbtest.SQLite(t), telegramRoom(t), bridgeSetup{})
	_, thread := b.request("ada", "Help")
	b.chat.write(thread, leadAccount, "One moment")
	b.awaitShown(thread, "The agent is silent")

	mend := b.Divert(func(r *http.Request, next http.RoundTripper) (*http.Response, error) {
		if !posting.MatchString(r.URL.Path) {
			return next.RoundTrip(r)
		}
		return &http.Response{StatusCode: http.StatusTooManyRequests, Body: http.NoBody, Header: http.Header{}}, nil
	})
	b.post("ada", "While it was renamed")
	b.Stop()
	mend()
	b.reconfigure("  team: {", "  crew: {")
	b.wantOnceInOrder(thread, "Help", "While it was renamed")

	b.reconfigure(b.chat.room, fmt.Sprint(telegramtest.ForumWithoutRole))
	b.post("ada", "After it has moved")
	b.until("the new room is asked for a topic", func() bool {
		return strings.Contains(b.Get("/v1/deliveries").Raw, "not enough rights to create a topic")
	})
}

func TestWhatOnlyTelegramHasStaysInTheRoom(t *testing.T) {
	t.Parallel()
	b := newBridged(t, dbtest.SQLite(t), telegramRoom(t), bridgeSetup{})
	_, thread := b.request("ada", "Help")
	const (
		anonymous = `"sender_chat": {"id": -1009001, "type": "supergroup", "title": "Team"}`
		command   = `"text": "/ids", "entities": [{"type": "bot_command", "offset": 0, "length": 4}]`
		origin    = `{"type": "hidden_user", "date": 1, "sender_user_name": "Bo"}`
	)
	for want, fields := range map[string]string{
		"take part in a poll":      `"poll": {"question": "Do we refund?", "options": [{"text": "No"}]}`,
		"from somewhere else":      `"text": "He is right", "external_reply": {"origin": ` + origin + `}`,
		"stop writing anonymously": `"text": "Hello", ` + anonymous,
		"hides your account":       command + ", " + anonymous,
	} {
		b.chat.writeFields(thread, leadAccount, fields)
		b.awaitShown(thread, want)
	}
	b.wantReceived()
}
