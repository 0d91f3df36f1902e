package github

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"chatgateway/channels"
	"chatgateway/internal/lib/payload"
	"chatgateway/webhooks"
)

const (
	eventHeader = "X-GitHub-Event"
	// lookUpPatience is how much of the 10 s that GitHub waits goes to asking it about a post.
	lookUpPatience = 2 * time.Second
)

func (a *adapter) Receive(ctx context.Context, r channels.Request) (channels.Inbound, error) {
	proof, err := a.scheme.Verify(webhooks.Request{Header: r.Header, Body: r.Body}, r.At)
	if err != nil {
		return channels.Inbound{}, channels.Refuse(channels.BadSignature, "%v", err)
	}
	ev, err := a.read(ctx, r)
	if err != nil {
		return channels.Inbound{Event: channels.Event{ID: proof.ID}}, err
	}
	ev.ID = proof.ID
	// A twin comes from the signed body, so it knows a replay under another id already.
	if len(ev.Twins) == 0 && ev.Ignore == "" {
		digest := sha256.Sum256(r.Body)
		ev.BodyDigest = digest[:]
	}
	return channels.Inbound{Event: ev}, nil
}

func ignore(format string, args ...any) (channels.Event, error) {
	return channels.Event{Ignore: fmt.Sprintf(format, args...)}, nil
}

func (a *adapter) read(ctx context.Context, r channels.Request) (channels.Event, error) {
	event := r.Header.Get(eventHeader)
	shape, known := shapeOf(event)
	switch {
	case event == "":
		return channels.Event{}, channels.Refuse(channels.Malformed,
			"the %s header is missing; check that no proxy removes it", eventHeader)
	case event == "ping":
		return a.readPing(r)
	case !known:
		return ignore("%s events hold no message; "+
			"a webhook channel with verifier github can take them", payload.Clip(event, 60))
	}
	parsed, err := parseBody(r.Header.Get("Content-Type"), r.Body)
	if err != nil {
		return channels.Event{}, err
	}
	d := delivery{event: event, shape: shape, payload: parsed.Map()}
	switch action := d.payload.Get("action").Str; {
	case action == "":
		return channels.Event{}, incomplete("an action")
	case action == "transferred" && shape.aboutThread(), action == shape.writes && d.arrivesByTransfer():
		return d.transfer()
	case action == shape.writes:
		return a.readMessage(ctx, d)
	case action == "edited":
		return a.readRevision(ctx, d, channels.Edit)
	case action == "deleted":
		return a.readRevision(ctx, d, channels.Delete)
	case action == "closed" && shape.aboutThread():
		return a.readClose(ctx, d)
	default:
		return ignore("%s.%s brings no new message", event, payload.Clip(action, 60))
	}
}

// readPing says what the hook lacks, since GitHub shows the answer to whoever sets it up.
func (a *adapter) readPing(r channels.Request) (channels.Event, error) {
	const right = "a ping: the address and the secret are right"
	parsed, _ := parseBody(r.Header.Get("Content-Type"), r.Body) // one that cannot be read lists nothing
	events := parsed.Get("hook.events")
	if missing := a.audience.missingEvents(events); missing != "" && events.IsArray() {
		return ignore("%s, but the hook lacks the events %s", right, missing)
	}
	return ignore(right)
}

func (a *adapter) readClose(ctx context.Context, d delivery) (channels.Event, error) {
	t, err := d.thread()
	if err != nil {
		return channels.Event{}, err
	}
	ev := d.closing(t)
	ev.Operator = a.audience.configured(ev.Party)
	if ev.Doubtful {
		return ev, nil
	}
	return ev, a.doubts.end(ctx, t.route(0), 0, time.Now())
}

// parseBody reads a payload in either of a hook's content types.
func parseBody(contentType string, body []byte) (gjson.Result, error) {
	text := payload.Text(body)
	if form, isForm := payload.Form(contentType, text); isForm {
		text = payload.Text([]byte(form.Get("payload")))
	}
	parsed, err := payload.JSON(text)
	if err != nil {
		return parsed, channels.Refuse(channels.Malformed, "%v", err)
	}
	return parsed, nil
}

func (a *adapter) readMessage(ctx context.Context, d delivery) (channels.Event, error) {
	t, err := d.thread()
	if err != nil {
		return channels.Event{}, err
	}
	to := t.route(d.installation())
	a.latest.Add(t.repositoryID, to)
	p := readPost(d.payload.Get(d.shape.post).Map())
	_, ours := a.marker.keyOf(p.body)
	switch {
	case p.id == 0:
		return channels.Event{}, incomplete("the " + d.shape.post + "'s id")
	case ours:
		return ignore("the gateway's own comment")
	case p.author.bot:
		return ignore("%s is a bot", p.author.login)
	case strings.TrimSpace(p.text()) == "":
		return ignore("the %s has no text", d.shape.post)
	}
	ev, err := d.message(t, p)
	if err != nil {
		return ev, err
	}
	deadline := time.Now().Add(lookUpPatience)
	if err := a.decide(ctx, &ev, t, to, p, deadline); err != nil {
		return ev, err
	}
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	// Nothing would close a conversation that such a post began, if the close has come and gone.
	ev.KnownOnly = ev.KnownOnly || (t.closedWith(p) && !d.shape.aboutThread())
	if takesOver := ev.Operator != nil && !t.openedBy(p.author); !takesOver && (ev.Aside == "" || ev.Doubtful) {
		ev.Context = append(ev.Context, a.repliedTo(ctx, d, to)...)
	}
	return ev, nil
}
