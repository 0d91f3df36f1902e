package github

import (
	"cmp"
	"context"
	"time"

	"chatgateway/channels"
)

// decide says what a new post's event asks for: an answer, a takeover, a handback or none.
// It asks GitHub until the deadline.
func (a *adapter) decide(ctx context.Context, ev *channels.Event, t thread, to route, p post, by time.Time) error {
	asking, cancel := context.WithDeadline(ctx, by)
	defer cancel()
	now := time.Now()
	m := a.identity.mentionedIn(asking, p)
	asked := commandsOf(p)
	authors := outsider
	if (m != mentioned || asked.handback) && a.audience.mayBeHiddenStaff(t, p) {
		authors = a.roster.standingOf(asking, commenter{p.author, to}, now)
	}
	if authors == insider {
		p.association = memberAssociation
	}
	if staff := a.audience.operator(p); staff != nil && asked.any() {
		asked.obey(ev, staff)
		if asked.onlyHandsBack() {
			return nil
		}
		if asked.ask {
			m = mentioned
		}
	}
	v := a.audience.judge(t, p, m)
	ev.Operator, ev.Aside, ev.KnownOnly = v.operator, v.aside, v.knownOnly
	switch {
	case authors == unknownStanding:
		d := doubt{Thread: to, Comment: p.id, UserID: p.author.id, Login: p.author.login, At: now}
		ev.Aside, ev.Doubtful, ev.Cursor = cmp.Or(v.aside, d.String()), v.aside == "", d.cursor()
		return nil
	case t.personal:
		return nil
	case v.operator != nil && !t.openedBy(p.author):
		return a.doubts.end(ctx, to, p.id, now)
	}
	d, s, err := a.doubts.review(ctx, to, now, by)
	if s == unknownStanding && ev.Aside == "" {
		ev.Aside, ev.Doubtful = d.String(), true
	}
	return err
}
