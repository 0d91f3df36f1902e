package httpapi

import (
	"context"
	"math"

	"chatgateway/handoff"
	"chatgateway/internal/auth"
	"chatgateway/internal/ledger"
	"chatgateway/internal/operator/desk"
	"chatgateway/internal/record/views"
)

func (s *server) conversations(c *call) error {
	filter := views.ConversationFilter{
		State: c.filter("state"), Channel: c.filter("channel"), Closed: c.filter("closed"), Text: c.filter("q"),
		Operator: c.filter("operator"), Drafts: c.filter("drafts"),
		Contact: c.filter("contact"), Assignee: c.filter("assignee"), Tag: c.filter("tag"), Snoozed: c.filter("snoozed"),
	}
	return ok(s.Views.Conversations(c.ctx, c.operator, filter, c.page))(c)
}

func (s *server) entries(c *call) error {
	after, err := count(c, "after", 0, 0)
	if err != nil {
		return err
	}
	filter := views.EntryFilter{After: after, HTML: c.filter("html")}
	return ok(s.Views.Entries(c.ctx, c.operator, c.id, filter, c.page))(c)
}

func (s *server) conversation(c *call) error {
	return ok(s.Views.Conversation(c.ctx, c.operator, c.id))(c)
}

func (s *server) conversationTurns(c *call) error {
	before, err := count(c, "before", 0, 1)
	if err != nil {
		return err
	}
	filter := views.TurnFilter{Order: c.filter("order"), Before: before}
	return ok(s.Views.ConversationTurns(c.ctx, c.operator, c.id, filter, c.page))(c)
}

func (s *server) takeovers(c *call) error {
	return ok(s.Views.Takeovers(c.ctx, c.operator, c.id, c.page))(c)
}

func (s *server) events(c *call) error {
	return ok(s.Views.Events(c.ctx, c.operator, c.id, c.page))(c)
}

func (s *server) held(c *call) error {
	return ok(s.Views.Held(c.ctx, c.operator, c.filter("channel"), c.page))(c)
}

func (s *server) bans(c *call) error {
	return ok(s.Views.Bans(c.ctx, c.operator, c.filter("channel"), c.page))(c)
}

func (s *server) agents(c *call) error   { return ok(onePage(s.Health.Agents(c.ctx, c.operator)))(c) }
func (s *server) channels(c *call) error { return ok(onePage(s.Health.Channels(c.ctx, c.operator)))(c) }

func onePage[T any](items []T, err error) (views.List[T], error) {
	return views.List[T]{Items: items}, err
}
func (s *server) lift(c *call) error { return c.noContent(s.Desk.Lift(c.ctx, c.operator, c.id)) }

func (s *server) forget(c *call) error {
	seen, err := count(c, "expected_seq", math.MaxInt64, 0)
	if err != nil {
		return err
	}
	return c.noContent(s.Desk.Forget(c.ctx, c.operator, c.id, seen))
}

func (s *server) change(action handoff.Action) func(*call) error {
	return func(c *call) error {
		var r desk.HandoffRequest
		if err := decode(s, c, &r); err != nil {
			return err
		}
		return ok(s.Desk.Change(c.ctx, c.operator, c.id, action, r))(c)
	}
}

type banFunc func(context.Context, *auth.Operator, string, desk.BanRequest) (views.Conversation, error)

func (s *server) ban(do banFunc) func(*call) error {
	return func(c *call) error {
		var r desk.BanRequest
		if err := decode(s, c, &r); err != nil {
			return err
		}
		return ok(do(c.ctx, c.operator, c.id, r))(c)
	}
}

func (s *server) approve(c *call) error {
	var r desk.DeliveryRequest
	if err := decode(s, c, &r); err != nil {
		return err
	}
	return ok(s.Desk.Approve(c.ctx, c.operator, c.id, r))(c)
}

func (s *server) retryDelivery(c *call) error {
	var r ledger.Approval
	if err := decode(s, c, &r); err != nil {
		return err
	}
	return ok(s.Desk.RetryDelivery(c.ctx, c.operator, c.id, r))(c)
}
