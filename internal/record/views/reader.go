// Package views reads the store for people and agents. It writes nothing.
package views

import (
	"context"
	"time"

	"chatgateway/internal/auth"
	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/lib/markup"
	"chatgateway/internal/previews"
	"chatgateway/internal/record/files"
	"chatgateway/sqlstore"
)

// Reader answers operators' questions, each within the channels they may see.
type Reader struct {
	Ledger   *ledger.Ledger
	Files    *files.Store
	Previews *previews.Board
	Markdown markup.Markdown
}

func read[T any](ctx context.Context, r *Reader, fn func(*sqlstore.Tx) (T, error)) (result T, err error) {
	err = r.Ledger.DB.Read(ctx, func(tx *sqlstore.Tx) (err error) {
		result, err = fn(tx)
		return err
	})
	return result, err
}

// inConversation runs fn on a conversation. One that the operator may not see is not found.
func inConversation[T any](
	ctx context.Context, r *Reader, o *auth.Operator, id string, fn func(*sqlstore.Tx, *ledger.Conversation) (T, error),
) (T, error) {
	return read(ctx, r, func(tx *sqlstore.Tx) (none T, err error) {
		c, err := r.conversationRow(tx, stored.ParseID[stored.ConversationID](id))
		if err != nil {
			return none, err
		}
		if !o.May(c.Channel) {
			return none, stored.ErrNotFound
		}
		return fn(tx, c)
	})
}

func (r *Reader) conversationRow(tx *sqlstore.Tx, id stored.ConversationID) (*ledger.Conversation, error) {
	row := tx.QueryRow(`SELECT `+ledger.ConversationColumns+` FROM conversations c WHERE c.id = $1`, id)
	c, err := ledger.ScanConversation(row)
	if err == nil {
		c.Policy = r.Ledger.Policy(c.Channel)
	}
	return c, err
}

// orNull makes an empty text JSON's null.
func orNull(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

// timeOrNull makes no time JSON's null.
func timeOrNull(t stored.Time) *time.Time {
	if t == 0 {
		return nil
	}
	return new(t.Std())
}
