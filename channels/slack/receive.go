package slack

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"github.com/tidwall/gjson"

	"chatgateway/channels"
	"chatgateway/webhooks"
)

const (
	// patience keeps the answer inside the 3 s that Slack waits.
	patience = 2500 * time.Millisecond
	// lookUpTime is the share of that for asking Slack what the event leaves out.
	lookUpTime = time.Second
)

func (a *adapter) Receive(ctx context.Context, r channels.Request) (channels.Inbound, error) {
	if a.scheme == nil {
		return channels.Inbound{}, channels.Refuse(channels.BadSignature,
			"this channel takes its events by Socket Mode; give it secrets to take them here")
	}
	if _, err := a.scheme.Verify(webhooks.Request{Header: r.Header, Body: r.Body}, r.At); err != nil {
		return channels.Inbound{}, channels.Refuse(channels.BadSignature, "%v", err)
	}
	in := channels.Inbound{Patience: patience, Respond: respond}
	body, err := jsonOf(r.Body)
	if err != nil {
		return in, channels.Refuse(channels.Malformed, "%v; this address takes the Events API and interactions only", err)
	}
	return a.translate(ctx, body), nil
}

// translate reads what came by the hook or in an envelope.
func (a *adapter) translate(ctx context.Context, body gjson.Result) channels.Inbound {
	in := channels.Inbound{Patience: patience, Respond: respond}
	switch kind := body.Get("type").String(); kind {
	case "event_callback":
		return a.receiveEvent(ctx, body)
	case "block_actions":
		in.Event = a.press(body)
	case "url_verification":
		in.Event.Ignore = kind
		in.Respond = func(channels.Receipt, error) *channels.Response {
			answer, _ := json.Marshal(map[string]string{"challenge": body.Get("challenge").String()}) // strings always marshal
			return &channels.Response{Status: http.StatusOK, JSON: answer}
		}
	case "app_rate_limited":
		in.Event.Ignore = "Slack is dropping events, because the workspace sent the app over 30,000 in an hour; " +
			"subscribe to fewer"
		a.log.Warn(in.Event.Ignore)
	default:
		in.Event.Ignore = "a Slack request of type " + kind + " is not a message"
	}
	return in
}

func (a *adapter) receiveEvent(ctx context.Context, body gjson.Result) channels.Inbound {
	began := time.Now()
	asking, cancel := context.WithTimeout(ctx, lookUpTime)
	defer cancel()
	m := messageOfEvent(body)
	if m.self == "" && a.Token != "" { // Slack names one authorization only, which may be a user's
		me, _ := a.whoAmI(asking) // without it an app_mention still counts
		m.self = me.user
	}
	ev, m := a.read(m)
	// An event's text may have grown since an older version stored it. Under a scope of its
	// own the id is no conflict then, and the twins find the first copy.
	ev.ID, ev.Scope = body.Get("event_id").String(), "event"
	if ev.Ignore == "" && ev.Action != channels.Delete && a.Token != "" {
		a.readWhatCameBefore(asking, m)
		a.addRoot(asking, &ev, m)
		a.describeStubs(asking, ev.Attachments)
	}
	return channels.Inbound{
		Event:    ev,
		Patience: patience - min(time.Since(began), lookUpTime),
		Respond: func(receipt channels.Receipt, err error) *channels.Response {
			if a.host.Save != nil && a.Token != "" {
				noting, cancel := context.WithDeadline(ctx, began.Add(patience))
				defer cancel()
				noteOutcome(noting, a.host, m, ev, receipt, err)
			}
			return respond(receipt, err)
		},
	}
}

// respond acknowledges what is stored, in quarantine too, since Slack switches
// off an app that keeps failing. Only a rate limit is worth Slack's retries.
func respond(receipt channels.Receipt, err error) *channels.Response {
	if refusal, refused := errors.AsType[*channels.Refusal](err); refused && refusal.Code != channels.RateLimited {
		return channels.Acknowledge(receipt, refusal)
	} else if err == nil {
		return channels.Acknowledge(receipt, nil)
	}
	return nil
}
