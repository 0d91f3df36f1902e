package httpapi

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"time"

	"chatgateway/channels"
	"chatgateway/handoff"
	"chatgateway/internal/auth"
	"chatgateway/internal/ledger"
	"chatgateway/internal/operator/desk"
	"chatgateway/internal/record/views"
)

func (s *server) routeTriage(operator operatorRoute) {
	const get, post, put, remove = http.MethodGet, http.MethodPost, http.MethodPut, http.MethodDelete
	operator(post, "/conversations", s.writeFirst)
	operator(post, "/conversations/bulk", s.triageMany)
	operator(post, "/conversations/:id/assign", s.assign)
	operator(post, "/conversations/:id/snooze", s.snooze)
	operator(put, "/conversations/:id/tags/:tag", withTag(s.Desk.Tag))
	operator(remove, "/conversations/:id/tags/:tag", withTag(s.Desk.Untag))
	operator(put, "/conversations/:id/presence", s.showPresence)
	operator(remove, "/conversations/:id/presence", s.leave)
	operator(get, "/tags", s.tags)
	operator(get, "/team", s.team)
	operator(put, "/away", s.setAway(true))
	operator(remove, "/away", s.setAway(false))
	operator(get, "/stats/comparison", s.compare)
}

// nullable is a field for which null means something, so that it must not be left out.
type nullable[T any] struct {
	value *T
	given bool
}

func (n *nullable[T]) UnmarshalJSON(raw []byte) error {
	n.given = true
	return json.Unmarshal(raw, &n.value)
}

type assignRequest struct {
	Operator nullable[string] `json:"operator"`
}

func (r assignRequest) assignee() (string, error) {
	if !r.Operator.given {
		return "", channels.Refuse(channels.Malformed, "operator is missing; give an operator's id, or null for nobody")
	}
	return *cmp.Or(r.Operator.value, new("")), nil
}

func (s *server) assign(c *call) error {
	var r assignRequest
	if err := decode(s, c, &r); err != nil {
		return err
	}
	assignee, err := r.assignee()
	if err != nil {
		return err
	}
	return ok(s.Desk.Assign(c.ctx, c.operator, c.id, assignee))(c)
}

type snoozeRequest struct {
	Until nullable[string] `json:"until"`
}

func (r snoozeRequest) until() (*time.Time, error) {
	if r.Until.given && r.Until.value == nil {
		return nil, nil
	}
	until, err := time.Parse(time.RFC3339, *cmp.Or(r.Until.value, new("")))
	if err != nil {
		return nil, channels.Refuse(channels.Malformed,
			"until must be a time with its zone, such as 2030-01-31T09:00:00Z, or null to end the snooze")
	}
	return &until, nil
}

func (s *server) snooze(c *call) error {
	var r struct {
		snoozeRequest
		ledger.Expectation
	}
	if err := decode(s, c, &r); err != nil {
		return err
	}
	until, err := r.until()
	if err != nil {
		return err
	}
	return ok(s.Desk.Snooze(c.ctx, c.operator, c.id, until, r.Expectation))(c)
}

func withTag(do func(context.Context, *auth.Operator, string, string) (views.Conversation, error)) func(*call) error {
	return func(c *call) error {
		tag, _ := url.PathUnescape(c.Param("tag")) // no tag has a percent sign of its own
		return ok(do(c.ctx, c.operator, c.id, tag))(c)
	}
}

type triageRequest struct {
	IDs    []string `json:"ids"`
	Action string   `json:"action"`
	assignRequest
	snoozeRequest
	Tag string `json:"tag"`
	// ExpectedSeqs has the last entry that was seen, by id.
	ExpectedSeqs map[string]*int64 `json:"expected_seqs"`
}

func (s *server) triageMany(c *call) error {
	var r triageRequest
	if err := decode(s, c, &r); err != nil {
		return err
	}
	act, err := s.triageAction(r)
	if err != nil {
		return err
	}
	return actOnEach(c, bulkRequest{IDs: r.IDs}, "done", nil, act)
}

func (s *server) triageAction(r triageRequest) (actionByID[views.Conversation], error) {
	assignee, noAssignee := r.assignee()
	until, noTime := r.until()
	switch {
	case r.Action == "assign" && noAssignee != nil:
		return nil, noAssignee
	case r.Action == "snooze" && noTime != nil:
		return nil, noTime
	case !slices.Contains([]string{"assign", "tag", "untag", "snooze", "close"}, r.Action):
		return nil, channels.Refuse(channels.Malformed, "action must be one of: assign, tag, untag, snooze, close")
	}
	return func(ctx context.Context, o *auth.Operator, id string) (views.Conversation, error) {
		seen := ledger.Expectation{Seq: r.ExpectedSeqs[id]}
		switch r.Action {
		case "assign":
			return s.Desk.Assign(ctx, o, id, assignee)
		case "tag":
			return s.Desk.Tag(ctx, o, id, r.Tag)
		case "untag":
			return s.Desk.Untag(ctx, o, id, r.Tag)
		case "snooze":
			return s.Desk.Snooze(ctx, o, id, until, seen)
		default:
			return s.Desk.Change(ctx, o, id, handoff.Close, desk.HandoffRequest{Expectation: seen})
		}
	}, nil
}

func (s *server) showPresence(c *call) error {
	var r struct {
		Typing bool `json:"typing"`
	}
	if err := decode(s, c, &r); err != nil {
		return err
	}
	return c.noContent(s.Desk.Show(c.ctx, c.operator, c.id, r.Typing))
}

func (s *server) leave(c *call) error { return c.noContent(s.Desk.Leave(c.ctx, c.operator, c.id)) }

func (s *server) tags(c *call) error {
	return ok(onePage(s.Views.Tags(c.ctx, c.operator, c.filter("channel"))))(c)
}

func (s *server) team(c *call) error {
	return ok(onePage(s.Views.Team(c.ctx, c.operator, c.filter("channel"))))(c)
}

func (s *server) setAway(away bool) func(*call) error {
	return func(c *call) error { return c.noContent(s.Accounts.SetAway(c.ctx, c.caller, away)) }
}

func (s *server) compare(c *call) error {
	days, err := count(c, "days", defaultStatsDays, 1)
	if err != nil {
		return err
	}
	return ok(s.Views.Compare(c.ctx, c.operator, c.filter("channel"), c.filter("by"), days))(c)
}
