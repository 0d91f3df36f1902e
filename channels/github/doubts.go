package github

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"chatgateway/channels"
)

const (
	doubtLife   = 24 * time.Hour
	doubtPrefix = "doubt/"
)

// doubt is a comment that may have been a takeover: GitHub did not say in time whether its author is staff.
// It is one of the channel's durable values, so that every gateway heeds it, also after a restart.
type doubt struct {
	Thread  route     `json:"thread"`
	Comment int64     `json:"comment"`
	UserID  int64     `json:"user_id"`
	Login   string    `json:"login"`
	At      time.Time `json:"at"`
}

func (d doubt) String() string { return "GitHub has not said whether " + d.Login + " is staff" }

func (d doubt) name() string { return fmt.Sprintf("%s%s/%d", doubtPrefix, d.Thread.key(), d.UserID) }

func (d doubt) author() user { return user{id: d.UserID, login: d.Login} }

// cursor has the doubt stored with its comment.
func (d doubt) cursor() channels.Cursor {
	encoded, _ := json.Marshal(d)
	return channels.Cursor{Name: d.name(), Value: string(encoded)}
}

// takeover is what the comment should have been. It ends the doubt as it is stored.
func (d doubt) takeover() channels.Event {
	return channels.Event{
		Action: channels.Takeover, Operator: d.author().asStaff(), Party: d.author().party(), Quiet: true,
		ID: fmt.Sprintf("staff/%d", d.Comment), Thread: channels.Thread{Key: d.Thread.key()}, KnownOnly: true,
		Cursor: channels.Cursor{Name: d.name()},
	}
}

// release has the messages answered that were held for the doubt, and ends it.
func (d doubt) release() channels.Event {
	return channels.Event{
		Action: channels.Release, Thread: channels.Thread{Key: d.Thread.key()}, Attended: true,
		Cursor: channels.Cursor{Name: d.name()},
	}
}

// doubts keep the agent out of a thread until GitHub has answered.
type doubts struct {
	roster *roster
	host   channels.Host
}

// all returns the doubts by their threads' keys, and removes those that are too old.
func (ds *doubts) all(ctx context.Context, now time.Time) (map[string][]doubt, error) {
	if ds.host.Admit == nil || ds.roster.api == nil {
		return nil, nil
	}
	values, err := ds.host.Values(ctx, doubtPrefix)
	if err != nil {
		return nil, fmt.Errorf("read who may be staff: %w", err)
	}
	open := map[string][]doubt{}
	for name, value := range values {
		var d doubt
		if json.Unmarshal([]byte(value), &d) == nil && now.Sub(d.At) <= doubtLife {
			open[d.Thread.key()] = append(open[d.Thread.key()], d)
		} else if err := ds.host.Save(ctx, name, ""); err != nil {
			return nil, fmt.Errorf("remove an old doubt: %w", err)
		}
	}
	return open, nil
}

// end removes a thread's doubts, but for one about the given comment: delivered again, that takes nothing over.
func (ds *doubts) end(ctx context.Context, thread route, comment int64, now time.Time) error {
	open, err := ds.all(ctx, now)
	if err != nil {
		return err
	}
	for _, d := range open[thread.key()] {
		if d.Comment == comment {
			continue
		}
		if err := ds.host.Save(ctx, d.name(), ""); err != nil {
			return fmt.Errorf("end a doubt: %w", err)
		}
	}
	return nil
}

// review asks GitHub again about a thread's doubts, until the deadline.
func (ds *doubts) review(ctx context.Context, thread route, now, deadline time.Time) (doubt, standing, error) {
	open, err := ds.all(ctx, now)
	if err != nil {
		return doubt{}, unknownStanding, err
	}
	return ds.resolve(ctx, open[thread.key()], now, deadline)
}

// reviewAll lets the threads go on in which nothing more is written.
func (ds *doubts) reviewAll(ctx context.Context, now time.Time) error {
	open, err := ds.all(ctx, now)
	if err != nil {
		return err
	}
	for _, ofThread := range open {
		if _, _, err := ds.resolve(ctx, ofThread, now, now.Add(standingTimeout)); err != nil {
			return err
		}
	}
	return nil
}

// resolve has a commenter who is staff take over, or releases the thread if none is.
// It returns that commenter's doubt, or else one that is still open, or else outsider.
func (ds *doubts) resolve(ctx context.Context, open []doubt, now, deadline time.Time) (doubt, standing, error) {
	if len(open) == 0 {
		return doubt{}, outsider, nil
	}
	asking, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	var unknown []doubt
	for _, d := range open {
		switch ds.roster.standingOf(asking, commenter{d.author(), d.Thread}, now) {
		case insider:
			return d, insider, ds.conclude(ctx, d, d.takeover(), now)
		case unknownStanding:
			unknown = append(unknown, d)
		case outsider:
		}
	}
	if len(unknown) > 0 {
		return unknown[0], unknownStanding, nil
	}
	return doubt{}, outsider, ds.conclude(ctx, open[0], open[0].release(), now)
}

// conclude stores what came of a thread's doubts, and ends them all. If that is refused, the messages stay held.
func (ds *doubts) conclude(ctx context.Context, d doubt, outcome channels.Event, now time.Time) error {
	_, err := ds.host.Admit(ctx, outcome)
	if _, refused := errors.AsType[*channels.Refusal](err); err != nil && !refused {
		return fmt.Errorf("store whether %s is staff: %w", d.Login, err)
	}
	return ds.end(ctx, d.Thread, 0, now)
}

// yieldToStaff fails if agent text must not go to a thread now. After a takeover the fence stops the next attempt.
func (ds *doubts) yieldToStaff(ctx context.Context, thread route, now time.Time) error {
	d, s, err := ds.review(ctx, thread, now, now.Add(standingTimeout))
	switch {
	case err != nil:
		return channels.Fail(channels.Temporary, "%v", err)
	case s == insider:
		return channels.Fail(channels.Temporary, "%s, who is staff, has answered on GitHub", d.Login)
	case s == unknownStanding:
		return channels.Fail(channels.Temporary, "%v, and the agent must not talk over staff", d)
	}
	return nil
}
