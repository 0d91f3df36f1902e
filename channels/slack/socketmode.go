package slack

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"chatgateway/channels"
	"chatgateway/internal/lib/backoff"
	"chatgateway/internal/lib/panics"
	"chatgateway/internal/lib/payload"
	"chatgateway/internal/remote"
)

const (
	// maxSilence is how long a socket may bring nothing, not even a ping, before it is replaced.
	maxSilence = 30 * time.Second
	// handoverTime is how long a replaced socket is still read. Slack warns 10 s before it closes one.
	handoverTime = 15 * time.Second
	// These keep a Slack that asks for one new socket after another from making a busy loop.
	openGap, openBurst = 5 * time.Second, 3
	// maxWaiting envelopes are read ahead of the store.
	maxWaiting = 32
)

// socketMode is one run of the listener of a channel with an app token.
type socketMode struct {
	*adapter
	lease     channels.Host
	silence   time.Duration
	envelopes chan envelope
	tasks     sync.WaitGroup
	// fail ends the run.
	fail context.CancelCauseFunc

	mu sync.Mutex
	// These are the parts of the connection's detail.
	sharing, history string
}

// listenOnSocket takes events until a socket is lost. Each run also catches up, since one may follow a gap.
func (a *adapter) listenOnSocket(ctx context.Context, host channels.Host, silence time.Duration) error {
	m := &socketMode{adapter: a, lease: host, silence: silence, envelopes: make(chan envelope, maxWaiting)}
	ctx, m.fail = context.WithCancelCause(ctx)
	m.fail(m.keepOpen(ctx))
	m.tasks.Wait()
	return context.Cause(ctx)
}

// start runs a task whose panic ends the run, as one in Listen itself would.
func (m *socketMode) start(ctx context.Context, task func(context.Context)) {
	m.tasks.Go(func() {
		defer func() {
			if p := recover(); p != nil {
				m.fail(panics.Brief("the adapter", p))
			}
		}()
		task(ctx)
	})
}

// keepOpen replaces each socket that Slack is about to close, while the old one is still read.
func (m *socketMode) keepOpen(ctx context.Context) error {
	pace := rate.NewLimiter(rate.Every(openGap), openBurst)
	for first := true; pace.Wait(ctx) == nil; first = false {
		ended, err := m.open(ctx, first)
		if err != nil {
			return err
		}
		if first {
			m.start(ctx, m.takeEnvelopes)
			m.start(ctx, m.keepCaughtUp)
		}
		if err := <-ended; !errors.Is(err, errRefresh) {
			return err
		}
	}
	return ctx.Err()
}

// open starts to read a new socket. The channel gets the first reason for which it will not last.
func (m *socketMode) open(ctx context.Context, first bool) (<-chan error, error) {
	ctx, hangUp := context.WithCancel(ctx)
	s, err := m.openSocket(ctx, m.silence)
	if err != nil {
		hangUp()
		return nil, err
	}
	others := s.peers - 1
	if !first {
		others-- // the one that it replaces
	}
	m.report(&m.sharing, sharingRemark(others))

	ended := make(chan error, 1)
	var once sync.Once
	end := func(why error) {
		once.Do(func() {
			ended <- why
			time.AfterFunc(handoverTime, hangUp)
		})
	}
	m.start(ctx, s.keepAlive)
	m.start(ctx, func(ctx context.Context) {
		defer hangUp()
		defer end(context.Canceled)
		end(m.read(ctx, s, end))
	})
	return ended, nil
}

func sharingRemark(others int) string {
	if others <= 0 {
		return ""
	}
	return fmt.Sprintf("other sockets of this app, which take a share of its events: %d", others)
}

// read passes on envelopes until the socket is gone.
func (m *socketMode) read(ctx context.Context, s *socket, warn func(error)) error {
	for {
		f, err := s.next()
		switch {
		case err != nil:
			return err
		case f.field("envelope_id").String() != "":
			select {
			case m.envelopes <- envelope{f, s}:
			case <-ctx.Done():
				return ctx.Err()
			}
		case f.field("type").String() == "disconnect":
			warn(disconnection(f))
		}
	}
}

// keepCaughtUp retries by itself, since history that cannot be read is no reason to give up the socket.
func (m *socketMode) keepCaughtUp(ctx context.Context) {
	host := m.lease
	failures := 0
	host.Report = func(_ bool, detail string) {
		failures = 0
		m.report(&m.history, detail)
	}
	for {
		err := m.catchUpInRounds(ctx, host)
		if err == nil || ctx.Err() != nil {
			return
		}
		failures++
		m.report(&m.history, "catching up fails: "+err.Error())
		wait := backoff.Delay(time.Second, failures, m.started.UnixNano())
		if !backoff.Sleep(ctx, max(wait, remote.AsFailure(err).RetryAfter)) {
			return
		}
	}
}

// report sets one part of the connection's detail.
func (m *socketMode) report(part *string, text string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	*part = text
	m.lease.Report(true, payload.Join("; ", "connected by Socket Mode", m.sharing, m.history))
}
