// Package desk is what operators do. Everything is limited to the operator's
// channels: what lies outside them is not found.
package desk

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"unicode/utf8"

	"chatgateway/channels"
	"chatgateway/handoff"
	"chatgateway/intake"
	"chatgateway/internal/auth"
	"chatgateway/internal/content"
	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/lib/payload"
	"chatgateway/internal/record/search"
	"chatgateway/internal/record/views"
)

const (
	maxText = 70_000
	maxID   = 200
)

// The refusals of the desk, beside those of ledger, handoff and intake.
var (
	ErrInvalid   = errors.New("the request is not valid")
	ErrOwnerOnly = errors.New("only an operator with the role owner may do this")
)

// Desk carries out operators' requests.
type Desk struct {
	Ledger *ledger.Ledger
	Gate   *intake.Gate
	Views  *views.Reader
	// Adapters are needed only to write first.
	Adapters map[string]channels.Adapter
}

// lockedFunc is something done to a conversation while it is locked.
type lockedFunc func(*ledger.Tx, *ledger.Conversation) error

// inConversation runs fn under the conversation's lock.
func (d *Desk) inConversation(ctx context.Context, o *auth.Operator, id string, fn lockedFunc) error {
	return d.Ledger.Write(ctx, func(tx *ledger.Tx) error {
		c, err := tx.Lock(stored.ParseID[stored.ConversationID](id))
		if err != nil {
			return err
		}
		if !o.May(c.Channel) {
			return stored.ErrNotFound
		}
		return fn(tx, c)
	})
}

// update runs fn under the conversation's lock and returns the conversation as that left it.
func (d *Desk) update(ctx context.Context, o *auth.Operator, id string, fn lockedFunc) (views.Conversation, error) {
	var view views.Conversation
	err := d.inConversation(ctx, o, id, func(tx *ledger.Tx, c *ledger.Conversation) (err error) {
		if err := fn(tx, c); err != nil {
			return err
		}
		view, err = d.Views.ConversationOf(tx.SQL(), c)
		return err
	})
	return view, err
}

// HandoffRequest qualifies a change of handoff.
type HandoffRequest struct {
	ledger.Expectation
	Confirm bool `json:"confirm"`
	// Resume defaults to true.
	Resume *bool `json:"resume"`
}

// Change takes over, hands back, dismisses or closes.
func (d *Desk) Change(
	ctx context.Context, o *auth.Operator, id string, action handoff.Action, r HandoffRequest,
) (views.Conversation, error) {
	return d.update(ctx, o, id, func(_ *ledger.Tx, c *ledger.Conversation) error {
		return c.Change(ledger.Change{
			Action: action, By: o.Author(), Confirm: r.Confirm, PassOver: r.Resume != nil && !*r.Resume,
			ExpectedVersion: r.Version, ExpectedSeq: r.Seq,
		})
	})
}

// Reopen undoes a close.
func (d *Desk) Reopen(ctx context.Context, o *auth.Operator, id string) (views.Conversation, error) {
	return d.update(ctx, o, id, func(_ *ledger.Tx, c *ledger.Conversation) error { return c.Reopen(o.Author()) })
}

// ReleaseHeld has a conversation's held messages answered.
func (d *Desk) ReleaseHeld(ctx context.Context, o *auth.Operator, id string) (views.Conversation, error) {
	return d.update(ctx, o, id, func(_ *ledger.Tx, c *ledger.Conversation) error { return c.Held().Release(o.Author()) })
}

// Write appends an operator's reply or note, and reports whether it is a repeat.
func (d *Desk) Write(
	ctx context.Context, o *auth.Operator, id string, m ledger.Message,
) (entry views.Entry, repeat bool, err error) {
	m, unstage, err := d.stage(ctx, o, m)
	if err != nil {
		return entry, false, err
	}
	defer unstage()
	err = d.inConversation(ctx, o, id, func(tx *ledger.Tx, c *ledger.Conversation) (err error) {
		var seq int64
		seq, repeat, err = c.Operator().Writes(m)
		if err != nil {
			return err
		}
		entries, err := views.EntriesBetween(tx.SQL(), c.ID, seq-1, seq)
		if err != nil {
			return err
		}
		entry = entries[0]
		d.Views.Files.Link(entry.Attachments, tx.Now().Std())
		return nil
	})
	return entry, repeat, err
}

// stage checks a message, and stores its large files ahead. Call unstage once it is written.
func (d *Desk) stage(
	ctx context.Context, o *auth.Operator, m ledger.Message,
) (_ ledger.Message, unstage func(), err error) {
	m.By, m.ID = o.Author(), payload.Clean(m.ID)
	if len(m.ID) > maxID {
		return m, nil, fmt.Errorf("%w: id may have %d bytes", ErrInvalid, maxID)
	}
	if m.Note && m.Draft {
		return m, nil, fmt.Errorf("%w: a note is never sent, so it cannot be a draft; set only one", ErrInvalid)
	}
	if m.SeenSeq != nil && *m.SeenSeq < 0 {
		return m, nil, fmt.Errorf("%w: seen_seq must be the seq of an entry, or 0", ErrInvalid)
	}
	checked, err := content.Check(m.Content, m.Note)
	if err := cmp.Or(err, checkLength(m.Text)); err != nil {
		return m, nil, err
	}
	m.Written, unstage, err = d.Ledger.StageContent(ctx, checked)
	return m, unstage, err
}

func checkLength(text string) error {
	if utf8.RuneCountInString(text) > maxText {
		return channels.Refuse(channels.TooLong, "text may have %d characters; send it in several messages", maxText)
	}
	return nil
}

// Erase removes an entry's words and files from everything that holds them.
func (d *Desk) Erase(ctx context.Context, o *auth.Operator, id string, seq int64) error {
	err := d.inConversation(ctx, o, id, func(_ *ledger.Tx, c *ledger.Conversation) error {
		if !o.IsOwner() {
			return ErrOwnerOnly
		}
		return c.Erase(o.Author(), seq)
	})
	if err != nil {
		return err
	}
	return search.CatchUp(ctx, d.Ledger.DB)
}

// Forget deletes a conversation and all it holds, unless its record goes on after seen.
func (d *Desk) Forget(ctx context.Context, o *auth.Operator, id string, seen int64) error {
	c, err := d.Views.Conversation(ctx, o, id)
	if err != nil {
		return err
	}
	if !o.IsOwner() {
		return ErrOwnerOnly
	}
	return d.Gate.ForgetSeen(ctx, c.Channel, id, seen)
}
