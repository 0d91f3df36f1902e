package slack

import (
	"context"
	"net/url"

	"github.com/tidwall/gjson"

	"chatgateway/channels"
	"chatgateway/internal/lib/payload"
)

const maxOpening = 10_000

// root is the message that a thread hangs from.
type root struct {
	text string
	// assistant says that Slack made it, to begin a chat with the app.
	assistant bool
}

func rootOf(m message) root {
	if m.raw.Get("subtype").String() == "assistant_app_thread" {
		return root{assistant: true}
	}
	return root{text: payload.Clip(contentOf(m).summary(), maxOpening)}
}

// addRoot adds the parent to a reply that may open a conversation. Without it the reply counts all the same.
func (a *adapter) addRoot(ctx context.Context, ev *channels.Event, m message) {
	if !m.isReply() || ev.KnownOnly || ev.Room != nil {
		return
	}
	parent, known := a.findRoot(ctx, m)
	if !known || parent.assistant {
		return
	}
	ev.Thread.Opening = parent.text
	if m.direct {
		ev.Refs = append(ev.Refs, m.room)
	}
}

func (a *adapter) findRoot(ctx context.Context, reply message) (root, bool) {
	thread := reply.route()
	if parent, known := a.roots.Get(thread); known {
		return parent, true
	}
	raw := reply.raw.Get("root") // a reply that is also sent to the channel has it
	if !raw.Exists() {
		raw = a.askForRoot(ctx, thread)
	}
	if raw.Get("ts").String() != thread.Thread {
		return root{}, false
	}
	parent := rootOf(messageOfHistory(raw, reply.room, identity{user: reply.self}))
	a.roots.Add(thread, parent)
	return parent, true
}

func (a *adapter) askForRoot(ctx context.Context, thread route) gjson.Result {
	fields := url.Values{"channel": {thread.Channel}, "ts": {thread.Thread}, "limit": {"1"}}
	answer, err := a.ask(ctx, "conversations.replies", fields)
	if err != nil {
		a.log.Warn("the first message of a Slack thread could not be read", "thread", thread.ref(), "error", err)
	}
	return answer.Get("messages.0")
}
