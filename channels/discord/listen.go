package discord

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"chatgateway/internal/remote"

	"github.com/bwmarrin/discordgo"

	"chatgateway/channels"
	"chatgateway/internal/lib/backoff"
	"chatgateway/internal/lib/panics"
)

const (
	queueLength     = 1024
	maxInteractions = 256
)

// pace holds the listener's timings.
type pace struct {
	// retryBase is the first wait after any failure. It doubles up to retryMax.
	retryBase, retryMax time.Duration
	// handshake bounds the time from dialling to READY or RESUMED.
	handshake time.Duration
	// identifyEvery is the rate of identifies once identifyBurst is spent.
	identifyEvery time.Duration
	// step spaces the calls of a catch-up.
	step time.Duration
	// lookUp bounds a call that an event can do without, since all later events wait for it.
	lookUp time.Duration
}

func defaultPace() pace {
	return pace{
		retryBase: 250 * time.Millisecond, retryMax: time.Minute, handshake: 30 * time.Second,
		identifyEvery: 3 * time.Minute, step: 50 * time.Millisecond, lookUp: 2 * time.Second,
	}
}

func (p pace) retry(failures int, err error) time.Duration {
	return max(min(backoff.Delay(p.retryBase, failures, time.Now().UnixNano()), p.retryMax), retryAfter(err))
}

// dispatch is an event from the websocket.
type dispatch struct {
	kind string
	data json.RawMessage
}

// disconnected is the kind of a dispatch of our own, which follows a connection's last.
const disconnected = "disconnected"

// listener is one run of Listen. The connection feeds a queue, from which one
// reader stores messages in order. Commands cannot wait, so they go past it.
type listener struct {
	*bot
	host    channels.Host
	status  *status
	queue   chan dispatch
	unknown *unknownThreads
	tasks   sync.WaitGroup
	slots   chan struct{}
	stop    context.CancelCauseFunc

	hasContentIntent atomic.Bool
}

// Listen stays connected until ctx ends, or Discord says that trying again is pointless.
func (b *bot) Listen(ctx context.Context, host channels.Host) error {
	cursors, err := loadCursors(ctx, host, time.Now())
	if err != nil {
		return fmt.Errorf("the stored cursors could not be read: %w", err)
	}
	running, stop := context.WithCancelCause(ctx)
	l := &listener{
		bot: b, host: host, status: &status{report: host.Report}, stop: stop,
		queue: make(chan dispatch, queueLength), slots: make(chan struct{}, maxInteractions),
		unknown: newUnknownThreads(b.key == nil),
	}
	l.spawn(func() { newReader(l, cursors).run(running) })
	if orYes(b.settings.RegisterCommands) {
		l.spawn(func() { l.keepRegistering(running) })
	}
	l.spawn(func() { stop((&connector{listener: l}).run(running)) })
	<-running.Done()
	l.tasks.Wait()
	if ctx.Err() != nil {
		return nil
	}
	return context.Cause(running)
}

// spawn runs a task that Listen waits for, and whose panic ends only Listen.
func (l *listener) spawn(task func()) {
	l.tasks.Go(func() {
		defer func() {
			if p := recover(); p != nil {
				l.stop(panics.Brief("the adapter", p))
			}
		}()
		task()
	})
}

// offer waits for room, and reports whether the event was taken.
func (l *listener) offer(ctx context.Context, d dispatch) bool {
	if d.kind == "INTERACTION_CREATE" {
		select {
		case l.slots <- struct{}{}:
		case <-ctx.Done():
			return false
		}
		l.spawn(func() {
			defer func() { <-l.slots }()
			l.answer(ctx, d.data)
		})
		return true
	}
	select {
	case l.queue <- d:
		return true
	case <-ctx.Done():
		return false
	}
}

// answer stores a command or a press that came over the websocket, and responds to it.
func (l *listener) answer(ctx context.Context, data json.RawMessage) {
	var in interaction
	if json.Unmarshal(data, &in) != nil || !in.complete() {
		l.env.Log.Warn("Discord sent an interaction that could not be read", "channel", l.env.Channel)
		return
	}
	v := l.rules.invoke(&in, time.Now())
	if v.foreign {
		return
	}
	l.unknown.noteCommand(in.room().ID)
	storing, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	receipt, err := l.host.Admit(storing, v.event)
	if refusal, _ := errors.AsType[*channels.Refusal](err); v.isUnknownButton(refusal) {
		return // another program may be there to answer it
	}
	answer, stored := v.respond(receipt, err)
	if !stored {
		answer = ephemeral("That may not have been received. If nothing follows, try again in a moment.")
	}
	// A stored command is owed its response even while the gateway stops.
	responding, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
	defer cancel()
	_, err = asInteraction[nothing](responding, l.rest, in.Token, func(s *discordgo.Session) error {
		return errorOf(s.Request(http.MethodPost, discordgo.EndpointInteractionResponse(string(in.ID), in.Token), answer))
	})
	if err != nil && !hasCode(err, discordgo.ErrCodeInteractionHasAlreadyBeenAcknowledged) {
		l.env.Log.Warn("Discord did not take the response to a command", "channel", l.env.Channel, "error", err)
	}
}

func (l *listener) keepRegistering(ctx context.Context) {
	for failures := 1; ; failures++ {
		err := l.registerCommands(ctx)
		if ctx.Err() != nil {
			return
		}
		l.status.remark(aboutCommands, "the slash commands are not registered", err)
		if err == nil || remote.IsPermanent(err) || !backoff.Sleep(ctx, l.pace.retry(failures, err)) {
			return
		}
	}
}
