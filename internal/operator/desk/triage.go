package desk

import (
	"context"
	"time"

	"chatgateway/internal/auth"
	"chatgateway/internal/ledger"
	"chatgateway/internal/record/views"
)

// Assign says who should come. An empty id is nobody.
func (d *Desk) Assign(ctx context.Context, o *auth.Operator, id, assignee string) (views.Conversation, error) {
	return d.update(ctx, o, id, func(_ *ledger.Tx, c *ledger.Conversation) error {
		return c.Assignment().Give(o.Author(), assignee)
	})
}

// Tag adds a tag.
func (d *Desk) Tag(ctx context.Context, o *auth.Operator, id, tag string) (views.Conversation, error) {
	return d.update(ctx, o, id, func(_ *ledger.Tx, c *ledger.Conversation) error { return c.Tags().Add(o.Author(), tag) })
}

// Untag takes a tag off.
func (d *Desk) Untag(ctx context.Context, o *auth.Operator, id, tag string) (views.Conversation, error) {
	return d.update(ctx, o, id, func(_ *ledger.Tx, c *ledger.Conversation) error {
		return c.Tags().Remove(o.Author(), tag)
	})
}

// Snooze puts a conversation aside until a time or, without one, brings it back.
func (d *Desk) Snooze(
	ctx context.Context, o *auth.Operator, id string, until *time.Time, seen ledger.Expectation,
) (views.Conversation, error) {
	return d.update(ctx, o, id, func(_ *ledger.Tx, c *ledger.Conversation) error {
		if until == nil {
			return c.Snooze().End(o.Author())
		}
		if err := c.Expect(seen); err != nil {
			return err
		}
		return c.Snooze().Until(o.Author(), *until)
	})
}
