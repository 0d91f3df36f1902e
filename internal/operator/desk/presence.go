package desk

import (
	"context"
	"slices"

	"chatgateway/internal/auth"
	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/record/views"
	"chatgateway/sqlstore"
)

// Show tells colleagues that the operator has a conversation open, for a while.
func (d *Desk) Show(ctx context.Context, o *auth.Operator, id string, typing bool) error {
	return d.changePresence(ctx, o, id, func(tx *sqlstore.Tx, c stored.ConversationID) error {
		return tx.Queue(`INSERT INTO presence (conversation_id, operator, name, typing, at) VALUES ($1, $2, $3, $4, $5)
			ON CONFLICT (conversation_id, operator) DO UPDATE SET typing = excluded.typing, at = excluded.at`,
			c, o.ID, o.Name, typing, stored.TimeOf(tx.Now()))
	})
}

// Leave takes that back.
func (d *Desk) Leave(ctx context.Context, o *auth.Operator, id string) error {
	return d.changePresence(ctx, o, id, func(tx *sqlstore.Tx, c stored.ConversationID) error {
		return tx.Queue(`DELETE FROM presence WHERE conversation_id = $1 AND operator = $2`, c, o.ID)
	})
}

// changePresence has consoles look again only if they would see something new.
func (d *Desk) changePresence(
	ctx context.Context, o *auth.Operator, id string, change func(*sqlstore.Tx, stored.ConversationID) error,
) error {
	return d.inConversation(ctx, o, id, func(tx *ledger.Tx, c *ledger.Conversation) error {
		before, err := views.ViewersOf(tx.SQL(), c.ID)
		if err != nil {
			return err
		}
		if err := change(tx.SQL(), c.ID); err != nil {
			return err
		}
		after, err := views.ViewersOf(tx.SQL(), c.ID)
		if !slices.Equal(before, after) {
			tx.SQL().Wake(ledger.TopicChannel(c.Channel))
		}
		return err
	})
}

// SweepPresence deletes the signs of those who left without a word.
func (d *Desk) SweepPresence(ctx context.Context) error {
	return d.Ledger.DB.Write(ctx, func(tx *sqlstore.Tx) error {
		return tx.Queue(`DELETE FROM presence WHERE at < $1`, stored.TimeOf(tx.Now().Add(-views.ViewingLasts)))
	})
}
