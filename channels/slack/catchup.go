package slack

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"chatgateway/internal/remote"

	"github.com/tidwall/gjson"
	"golang.org/x/time/rate"

	"chatgateway/channels"
	"chatgateway/internal/lib/backoff"
)

const (
	// reach is how far back messages are read. A forgotten message stays a duplicate for as long.
	reach = 7 * 24 * time.Hour
	// roundPause lies between two rounds, which also find what an outage in front of the gateway has cost.
	roundPause = 10 * time.Minute
	// overlap allows for Slack's clock being behind ours.
	overlap = time.Minute
	// Slack allows 50 calls a minute to each method that is used here.
	callGap, callBurst = 1500 * time.Millisecond, 10
	callTimeout        = 30 * time.Second
	maxRateLimits      = 5
	// maxFailedRooms ends a round in which Slack itself seems to be away.
	maxFailedRooms = 3
)

// Listen catches up, and with an app token also holds the socket.
func (a *adapter) Listen(ctx context.Context, host channels.Host) error {
	if a.AppToken != "" {
		return a.listenOnSocket(ctx, host, maxSilence)
	}
	return a.catchUpInRounds(ctx, host)
}

// catchUpInRounds reads what the events did not bring, since Slack gives one up after five minutes.
func (a *adapter) catchUpInRounds(ctx context.Context, host channels.Host) error {
	if a.Token == "" {
		return nil
	}
	ask := a.paced()
	for {
		remarks, err := a.catchUp(ctx, host, ask, time.Now())
		if err != nil {
			return err
		}
		a.caughtUp.Store(true)
		if len(remarks) == 0 {
			host.Report(true, "caught up")
		} else {
			host.Report(true, "catching up is limited: "+strings.Join(remarks, "; "))
		}
		if !backoff.Sleep(ctx, roundPause) {
			return nil
		}
	}
}

// catchUp makes one round, and returns what it had to leave out. The mark moves only after a whole one.
func (a *adapter) catchUp(ctx context.Context, host channels.Host, ask asker, now time.Time) ([]string, error) {
	stored, err := loadCursors(ctx, host)
	if err != nil {
		return nil, err
	}
	firstStart := stored.mark == 0
	if firstStart {
		if err := host.Save(ctx, markValue, stampAt(now).String()); err != nil {
			return nil, fmt.Errorf("store the mark: %w", err)
		}
		a.caughtUp.Store(true) // what was written before is not answered
	}
	if err := stored.prune(ctx, host, now); err != nil {
		return nil, fmt.Errorf("remove old cursors: %w", err)
	}
	me, answer, err := a.identify(ctx)
	switch {
	case remote.IsPermanent(err) && !isBadToken(answer.Get("error").String()):
		return []string{err.Error()}, nil
	case err != nil:
		return nil, err
	case firstStart:
		return a.scopeRemarks(me), nil
	}
	r := reader{adapter: a, host: host, ask: ask, me: me, cursors: stored, since: stored.since(now)}
	remarks, err := r.readRooms(ctx)
	if err != nil {
		return nil, err
	}
	// A token revoked midway would have passed for rooms that are closed to it.
	if _, _, err := a.identify(ctx); err != nil {
		return nil, err
	}
	if r.since > stored.mark {
		if err := r.tellOfGap(ctx, "what was written over seven days ago was not read"); err != nil {
			return nil, err
		}
	}
	mark := max(stored.mark, stampAt(now.Add(-overlap)))
	return append(a.scopeRemarks(me), remarks...), host.Save(ctx, markValue, mark.String())
}

// readRooms goes on past a room that fails, so that one cannot hold up the others.
func (r *reader) readRooms(ctx context.Context) (remarks []string, err error) {
	rooms, remarks, err := r.rooms(ctx)
	var failures []error
	if err != nil {
		failures = append(failures, err)
	}
	for _, room := range rooms {
		switch err := r.readRoom(ctx, room); {
		case remote.IsPermanent(err):
			if remark := "a channel or DM cannot be read: " + err.Error(); !slices.Contains(remarks, remark) {
				remarks = append(remarks, remark)
			}
		case err != nil:
			failures = append(failures, err)
		}
		if len(failures) >= maxFailedRooms {
			break
		}
	}
	if len(failures) > 0 {
		return nil, fmt.Errorf("catch up with Slack: %w", failures[0])
	}
	return remarks, nil
}

// paced returns an asker that keeps within Slack's rate limits, and waits if it meets one all the same.
func (a *adapter) paced() asker {
	limiters := map[string]*rate.Limiter{}
	return func(ctx context.Context, method string, fields url.Values) (gjson.Result, error) {
		if limiters[method] == nil {
			limiters[method] = rate.NewLimiter(rate.Every(callGap), callBurst)
		}
		for waits := 0; ; waits++ {
			if err := limiters[method].Wait(ctx); err != nil {
				return gjson.Result{}, err
			}
			asking, cancel := context.WithTimeout(ctx, callTimeout)
			answer, err := a.ask(asking, method, fields)
			cancel()
			failure, _ := errors.AsType[*channels.SendError](err)
			limited := failure != nil && failure.RetryAfter > 0
			if !limited || waits == maxRateLimits || !backoff.Sleep(ctx, failure.RetryAfter) {
				return answer, err
			}
		}
	}
}
