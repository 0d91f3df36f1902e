package slack

import (
	"context"
	"time"

	"chatgateway/channels"
	"chatgateway/internal/lib/payload"
)

const (
	// storeTime is longer than Slack waits: an envelope that is stored late only comes again as a duplicate.
	storeTime = 10 * time.Second
	// maxKept is how many characters of an unreadable envelope go to quarantine.
	maxKept = 4000
)

// envelope holds what would otherwise be posted to the hook.
type envelope struct {
	frame
	from *socket
}

// takeEnvelopes stores one at a time, so that a thread keeps its order.
func (m *socketMode) takeEnvelopes(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case e := <-m.envelopes:
			if m.store(ctx, e.frame) {
				_ = e.from.acknowledge(e.field("envelope_id").String()) // else it comes again, and is a duplicate
			}
		}
	}
}

// store reports whether the hook would have acknowledged the envelope.
func (m *socketMode) store(ctx context.Context, f frame) bool {
	storing, cancel := context.WithTimeout(ctx, storeTime)
	defer cancel()
	in := m.unwrap(storing, f)
	receipt, err := m.lease.Admit(storing, in.Event)
	if unlessRefused(err) != nil && ctx.Err() == nil {
		m.log.Error("an event from Slack could not be stored, and is not acknowledged", "error", err)
	}
	return in.Respond(receipt, err) != nil
}

func (a *adapter) unwrap(ctx context.Context, f frame) channels.Inbound {
	in := channels.Inbound{Respond: respond}
	whole, err := payload.JSON(f.text)
	switch kind := whole.Get("type").String(); {
	case f.cut:
		in.Event = unreadable(f, "Slack sent an envelope of over 1 MiB; look in Slack")
	case err != nil:
		in.Event = unreadable(f, "Slack sent an envelope that cannot be read: "+err.Error())
	case kind == "events_api", kind == "interactive":
		return a.translate(ctx, whole.Get("payload"))
	default:
		in.Event.Ignore = "an envelope of type " + payload.Clip(kind, 60) + " is not a message"
	}
	return in
}

// unreadable keeps the envelope's event, and not the verification token beside it.
func unreadable(f frame, why string) channels.Event {
	return channels.Event{
		ID: f.field("envelope_id").String(), Scope: "envelope", Malformed: why,
		Text: payload.Clip(payload.Clean(f.field("payload.event").Raw), maxKept),
	}
}
