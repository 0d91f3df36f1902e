package github

import (
	"context"
	"encoding/json"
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
	Thread  string    `json:"thread"`
	Comment int64     `json:"comment"`
	UserID  int64     `json:"user_id"`
	Login   string    `json:"login"`
	At      time.Time `json:"at"`
}

func (d doubt) String() string { return "GitHub has not said whether " + d.Login + " is staff" }

func (d doubt) name() string { return fmt.Sprintf("%s%s/%d", doubtPrefix, d.Thread, d.UserID) }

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
		ID: fmt.Sprintf("staff/%d", d.Comment), Thread: channels.Thread{Key: d.Thread}, KnownOnly: true,
		Cursor: channels.Cursor{Name: d.name()},
	}
}

// doubts keep the agent out of a thread until GitHub has answered.
type doubts struct {
	roster *roster
	host   channels.Host
}

// in returns a thread's doubts, and removes any thread's that are too old.
func (ds *doubts) in(ctx context.Context, thread route, now time.Time) (open []doubt, err error) {
	if ds.host.Values == nil || ds.roster.api == nil {
		return nil, nil
	}
	values, err := ds.host.Values(ctx, doubtPrefix)
	if err != nil {
		return nil, fmt.Errorf("read who may be staff: %w", err)
	}
	for name, value := range values {
		var d doubt
		if json.Unmarshal([]byte(value), &d) != nil || now.Sub(d.At) > doubtLife {
			if err := ds.host.Save(ctx, name, ""); err != nil {
				return nil, fmt.Errorf("remove an old doubt: %w", err)
			}
		} else if d.Thread == thread.key() {
			open = append(open, d)
		}
	}
	return open, nil
}

// end removes a thread's doubts, but for one about the given comment: delivered again, that takes nothing over.
func (ds *doubts) end(ctx context.Context, thread route, comment int64, now time.Time) error {
	open, err := ds.in(ctx, thread, now)
	if err != nil {
		return err
	}
	for _, d := range open {
		if d.Comment == comment {
			continue
		}
		if err := ds.host.Save(ctx, d.name(), ""); err != nil {
			return fmt.Errorf("end a doubt: %w", err)
		}
	}
	return nil
}

// review asks GitHub again, until the deadline, and has a commenter who is staff take over.
// It returns that one's doubt, or else one that is still open, or else outsider.
func (ds *doubts) review(ctx context.Context, thread route, now, deadline time.Time) (doubt, standing, error) {
	open, err := ds.in(ctx, thread, now)
	if err != nil {
		return doubt{}, unknownStanding, err
	}
	asking, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	found, worst := doubt{}, outsider
	for _, d := range open {
		switch ds.roster.standingOf(asking, commenter{d.author(), thread}, now) {
		case insider:
			return d, insider, ds.handOver(ctx, thread, d, now)
		case unknownStanding:
			found, worst = d, unknownStanding
		case outsider:
			if err := ds.host.Save(ctx, d.name(), ""); err != nil {
				return d, unknownStanding, fmt.Errorf("end a doubt: %w", err)
			}
		}
	}
	return found, worst, nil
}

func (ds *doubts) handOver(ctx context.Context, thread route, to doubt, now time.Time) error {
	if _, err := ds.host.Admit(ctx, to.takeover()); err != nil {
		return fmt.Errorf("store the takeover by %s: %w", to.Login, err)
	}
	return ds.end(ctx, thread, 0, now)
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
