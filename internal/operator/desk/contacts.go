package desk

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"chatgateway/internal/auth"
	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/contacts"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/record/search"
	"chatgateway/internal/record/views"
	"chatgateway/sqlstore"
)

// changeContact runs fn on a whole contact of which the operator may see a part, and returns the contact that fn names.
func (d *Desk) changeContact(
	ctx context.Context, o *auth.Operator, id string, fn func(*sqlstore.Tx, contacts.Contact) (stored.ContactID, error),
) (view views.ContactDetails, err error) {
	err = d.Ledger.DB.Write(ctx, func(tx *sqlstore.Tx) error {
		c, err := lockContact(tx, o, id)
		if err != nil {
			return err
		}
		shown, err := fn(tx, c)
		if err != nil {
			return err
		}
		for _, p := range c.Parties {
			tx.Wake(ledger.TopicChannel(p.Channel))
		}
		view, err = views.ContactOf(tx, o, shown)
		return err
	})
	return view, err
}

func lockContact(tx *sqlstore.Tx, o *auth.Operator, id string) (contacts.Contact, error) {
	c, err := contacts.Lock(tx, stored.ParseID[stored.ContactID](id))
	if err == nil {
		_, err = c.Within(o.May)
	}
	return c, err
}

// EditContact changes a contact's name and attributes.
func (d *Desk) EditContact(
	ctx context.Context, o *auth.Operator, id string, e contacts.Edit,
) (views.ContactDetails, error) {
	return d.changeContact(ctx, o, id, func(tx *sqlstore.Tx, c contacts.Contact) (stored.ContactID, error) {
		return c.ID, c.Edit(tx, e)
	})
}

// MergeRequest names the contact that is taken in.
type MergeRequest struct {
	With string `json:"with"`
}

// MergeContacts has a contact take in another.
func (d *Desk) MergeContacts(
	ctx context.Context, o *auth.Operator, id string, r MergeRequest,
) (views.ContactDetails, error) {
	if r.With == "" {
		return views.ContactDetails{}, fmt.Errorf("%w: with must be the id of the other contact", ErrInvalid)
	}
	return d.changeContact(ctx, o, id, func(tx *sqlstore.Tx, c contacts.Contact) (stored.ContactID, error) {
		other, err := lockContact(tx, o, r.With)
		if err != nil {
			return 0, err
		}
		return c.ID, c.Merge(tx, other, o.ID)
	})
}

// SplitRequest names the party that leaves a contact.
type SplitRequest struct {
	Channel string `json:"channel"`
	PartyID string `json:"party_id"`
}

// SplitContact gives a party a contact of its own, and returns that.
func (d *Desk) SplitContact(
	ctx context.Context, o *auth.Operator, id string, r SplitRequest,
) (views.ContactDetails, error) {
	if r.Channel == "" || r.PartyID == "" {
		return views.ContactDetails{}, fmt.Errorf("%w: give the channel and party_id of one of its parties", ErrInvalid)
	}
	return d.changeContact(ctx, o, id, func(tx *sqlstore.Tx, c contacts.Contact) (stored.ContactID, error) {
		i := slices.IndexFunc(c.Parties, func(p contacts.Party) bool { return p.Channel == r.Channel && p.ID == r.PartyID })
		if i < 0 || !o.May(r.Channel) {
			return 0, stored.ErrNotFound
		}
		return c.Split(tx, c.Parties[i], o.ID)
	})
}

// Holdings returns all that is stored of a contact, for an owner.
func (d *Desk) Holdings(ctx context.Context, o *auth.Operator, id string) (views.Holdings, error) {
	if _, err := d.Views.Contact(ctx, o, id); err != nil {
		return views.Holdings{}, err
	}
	if !o.IsOwner() {
		return views.Holdings{}, ErrOwnerOnly
	}
	return d.Views.Holdings(ctx, o, id)
}

// ForgetContact forgets a contact's conversations, and erases what they wrote in others'. The
// contact goes with the last of those, so a repeat finishes the job if this is interrupted.
func (d *Desk) ForgetContact(ctx context.Context, o *auth.Operator, id string) error {
	held, err := d.Holdings(ctx, o, id)
	if err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx)
	for _, p := range held.Contact.Parties {
		if err := d.Gate.ForgetParty(ctx, p.Channel, p.ID); err != nil {
			return fmt.Errorf("forget the refused events of %s: %w", id, err)
		}
	}
	for _, t := range held.Threads {
		if err := d.forgetIn(ctx, o, t); err != nil && !errors.Is(err, stored.ErrNotFound) {
			return fmt.Errorf("forget %s in %s: %w", id, t.ID, err)
		}
	}
	return search.CatchUp(ctx, d.Ledger.DB)
}

func (d *Desk) forgetIn(ctx context.Context, o *auth.Operator, t views.Thread) error {
	if !t.Guest {
		return d.Gate.Forget(ctx, t.Party.Channel, t.ID.String())
	}
	return d.inConversation(ctx, o, t.ID.String(), func(_ *ledger.Tx, c *ledger.Conversation) error {
		return c.EraseGuest(o.Author(), t.Party.ID)
	})
}
