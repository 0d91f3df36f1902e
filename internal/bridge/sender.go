// Package bridge lets the team work from a room of their own chat. It words a conversation for
// its thread there, and carries out what operators write and press in that thread.
package bridge

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"chatgateway/channels"
	"chatgateway/internal/content"
	"chatgateway/internal/ledger"
	"chatgateway/internal/remote"
)

// probeTime fits into what a delivery's lease has left after a call that timed out.
const probeTime = 4 * time.Second

// Carrier is the adapter of a channel that can have bridges.
type Carrier interface {
	channels.Adapter
	channels.Bridger
}

// Sender sends one bridge's deliveries through its carrier.
type Sender struct {
	Carrier   Carrier
	Room      string
	Gap       time.Duration
	PublicURL string
}

// address is the route of a mirror: a thread, or the title of the one to make.
type address struct {
	Thread string `json:"thread,omitempty"`
	Title  string `json:"title,omitempty"`
}

// Traits are the carrier's, at the pace of the room.
func (s Sender) Traits() channels.Traits {
	carried := s.Carrier.Traits()
	return channels.Traits{
		Outlet: channels.Pushed, MaxText: carried.MaxText, Weigh: carried.Weigh, Forms: carried.Forms,
		Gap: s.Gap, MaxSends: 1,
	}
}

// Word turns a mirror's report into what is sent.
func (s Sender) Word(cargo ledger.Cargo) ledger.Cargo {
	r, to := cargo.Report, address{Thread: cargo.Report.Thread}
	if r.Opens {
		cargo.Text, to.Title = heading(r), title(r)
	} else {
		cargo.Text = message(r, s.PublicURL+"/console#/conversations/"+r.Conversation.String())
		cargo.Facts = ledger.Facts{Attachments: uploads(r), Choices: choices(r.Buttons)}
	}
	cargo.Author = ledger.System()
	cargo.Route, _ = json.Marshal(to) // strings always marshal
	return cargo
}

// carried returns a part as the carrier takes it, and where it goes.
func (s Sender) carried(p channels.Part) (_ channels.Part, to address) {
	_ = json.Unmarshal(p.Route, &to) // Word has written it
	p.Route = s.Carrier.RouteTo(s.Room, to.Thread)
	return p, to
}

// Send makes a thread, or posts in one. Only a file is ever refused for good, so that it goes as a link.
func (s Sender) Send(ctx context.Context, p channels.Part) (channels.Sent, error) {
	p, to := s.carried(p)
	if to.Thread == "" {
		return s.open(ctx, channels.Opening{Part: p, Title: to.Title})
	}
	sent, err := s.Carrier.Send(ctx, p)
	if isRefusal(err) && len(p.Attachments) > 0 {
		return channels.Sent{}, err
	}
	if isRefusal(err) {
		// If the room takes other words, these were at fault, and must not hold up the rest.
		p.Text = "⚠️ A message could not be shown here, so read it in the console: " + content.Literal(err.Error())
		p.Choices = nil
		sent, err = s.Carrier.Send(ctx, p)
	}
	if err != nil && (remote.IsPermanent(err) || s.isDown(ctx, err)) {
		err = worthRepeating(err)
	}
	return channels.Sent{ID: sent.ID, Pause: sent.Pause}, err
}

func (s Sender) open(ctx context.Context, o channels.Opening) (channels.Sent, error) {
	thread, err := s.Carrier.OpenThread(ctx, s.Room, o)
	if err == nil {
		return channels.Sent{ID: thread}, nil
	}
	again := worthRepeating(err)
	again.Gone = false // it is the room that is missing, which people must be told
	return channels.Sent{}, again
}

func isRefusal(err error) bool {
	failure, classified := errors.AsType[*channels.SendError](err)
	return classified && failure.Outcome == channels.Permanent && !failure.Gone
}

// worthRepeating has a failure tried again: a room's rights can be mended.
func worthRepeating(err error) *channels.SendError {
	again := channels.SendError{Reason: err.Error()}
	if failure, classified := errors.AsType[*channels.SendError](err); classified {
		again = *failure
	}
	again.Outcome = channels.Temporary
	return &again
}

// isDown reports that a send, which nothing can look up, met a platform that answers nothing else either.
// It has then very likely not arrived, and leaving it would lose a message to every outage.
func (s Sender) isDown(ctx context.Context, err error) bool {
	_, canFind := s.Carrier.(channels.Finder)
	failure, classified := errors.AsType[*channels.SendError](err)
	if canFind || (classified && failure.Outcome != channels.Unknown) {
		return false
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), probeTime)
	defer cancel()
	return s.Probe(ctx) != nil
}

// Probe asks the carrier, if that can be asked.
func (s Sender) Probe(ctx context.Context) error {
	if prober, canAsk := s.Carrier.(channels.Prober); canAsk {
		return prober.Probe(ctx)
	}
	return nil
}

// Find looks a part up. The making of a thread is always safe to repeat.
func (s Sender) Find(ctx context.Context, p channels.Part) (channels.Sent, bool, error) {
	p, to := s.carried(p)
	finder, canFind := s.Carrier.(channels.Finder)
	switch {
	case to.Thread == "":
		return channels.Sent{}, false, nil
	case !canFind:
		return channels.Sent{}, false, channels.Fail(channels.Permanent, "the platform cannot tell whether it arrived")
	}
	sent, found, err := finder.Find(ctx, p)
	return channels.Sent{ID: sent.ID}, found, err
}
