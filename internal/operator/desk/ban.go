package desk

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"chatgateway/internal/auth"
	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/lib/payload"
	"chatgateway/internal/record/views"
	"chatgateway/sqlstore"
)

const maxPartyID = 1000

// BanRequest says whom a ban is for.
type BanRequest struct {
	Party PartyChoice `json:"party"`
}

// PartyChoice is JSON true for the conversation's own party, or any party's id.
type PartyChoice struct {
	Chosen bool
	ID     string
}

// UnmarshalJSON takes a boolean, a string or a number.
func (p *PartyChoice) UnmarshalJSON(raw []byte) error {
	var number json.Number
	switch {
	case json.Unmarshal(raw, &p.Chosen) == nil:
	case json.Unmarshal(raw, &p.ID) == nil:
		p.Chosen, p.ID = p.ID != "", payload.Clean(p.ID)
	case json.Unmarshal(raw, &number) == nil:
		p.Chosen, p.ID = true, number.String()
	default:
		return errors.New("party must be true or a party's id")
	}
	if len(p.ID) > maxPartyID {
		return fmt.Errorf("party may have %d bytes", maxPartyID)
	}
	return nil
}

// Ban refuses the conversation, or a party on its whole channel, and cancels their open work.
func (d *Desk) Ban(ctx context.Context, o *auth.Operator, id string, r BanRequest) (views.Conversation, error) {
	view, err := d.Views.Conversation(ctx, o, id)
	if err != nil {
		return view, err
	}
	scope, subject := ledger.BanConversation, view.Key
	if r.Party.Chosen {
		scope, subject = ledger.BanParty, cmp.Or(r.Party.ID, view.Party.ID)
	}
	err = d.Ledger.Write(ctx, func(tx *ledger.Tx) error {
		// Under the channel's lock, no event can slip in between its check and the ban.
		if _, err := tx.LockChannel(view.Channel); err != nil {
			return err
		}
		c, err := tx.Lock(stored.ParseID[stored.ConversationID](id))
		if err != nil {
			return err
		}
		isNew, err := c.Bans().Add(scope, subject, o.Author())
		if err != nil || !isNew {
			return err
		}
		if scope == ledger.BanParty && subject != c.PartyID { // a bystander: the conversation goes on
			return c.Record(o.Author(), scope+" "+subject, ledger.Facts{Action: "ban"})
		}
		return c.Bans().RecordBan(o.Author(), scope+" "+subject)
	})
	if err != nil {
		return view, err
	}
	if scope == ledger.BanParty {
		if err := d.cancelOthers(ctx, o, view.Channel, subject); err != nil {
			return view, err
		}
	}
	return d.Views.Conversation(ctx, o, id)
}

// cancelOthers cancels the open work in each conversation of a banned party. A
// repeat of the ban finishes the job if this is interrupted.
func (d *Desk) cancelOthers(ctx context.Context, o *auth.Operator, channel, party string) error {
	var ids []stored.ConversationID
	err := d.Ledger.DB.Read(ctx, func(tx *sqlstore.Tx) (err error) {
		ids, err = sqlstore.Query(tx, sqlstore.Column[stored.ConversationID],
			`SELECT id FROM conversations WHERE channel = $1 AND party_id = $2 AND queue <> 'closed'`, channel, party)
		return err
	})
	if err != nil {
		return fmt.Errorf("find the conversations of a banned party on %s: %w", channel, err)
	}
	cancel := func(_ *ledger.Tx, c *ledger.Conversation) error {
		if open, err := c.HasOpenWork(); err != nil || !open {
			return err
		}
		return c.Bans().RecordBan(o.Author(), ledger.BanParty+" "+party)
	}
	for _, id := range ids {
		if err := d.inConversation(ctx, o, id.String(), cancel); err != nil && !errors.Is(err, stored.ErrNotFound) {
			return fmt.Errorf("cancel the open work of %s: %w", id, err)
		}
	}
	return nil
}

// Unban lifts the ban on a chosen party, or else on the conversation, or failing that on its party.
func (d *Desk) Unban(ctx context.Context, o *auth.Operator, id string, r BanRequest) (views.Conversation, error) {
	return d.update(ctx, o, id, func(tx *ledger.Tx, c *ledger.Conversation) error {
		type ban struct{ scope, subject string }
		bans := []ban{{ledger.BanParty, cmp.Or(r.Party.ID, c.PartyID)}}
		if !r.Party.Chosen {
			bans = slices.Insert(bans, 0, ban{ledger.BanConversation, c.Key})
		}
		for _, b := range bans {
			lifted, err := tx.Unban(c.Channel, b.scope, b.subject)
			if err != nil {
				return err
			}
			if lifted {
				return c.Bans().RecordUnban(o.Author(), b.scope+" "+b.subject)
			}
		}
		return nil
	})
}

// Lift removes a ban by its id, which works after its conversation is forgotten.
// Until then, it goes on record where the ban did.
func (d *Desk) Lift(ctx context.Context, o *auth.Operator, id string) error {
	return d.Ledger.Write(ctx, func(tx *ledger.Tx) error {
		ban, err := tx.FindBan(stored.ParseID[stored.BanID](id))
		if err != nil {
			return err
		}
		if !o.May(ban.Channel) {
			return stored.ErrNotFound
		}
		c, err := tx.Lock(ban.Origin)
		if err != nil && !errors.Is(err, stored.ErrNotFound) {
			return err
		}
		if lifted, err := tx.Unban(ban.Channel, ban.Scope, ban.Subject); err != nil || !lifted || c == nil {
			return err
		}
		return c.Bans().RecordUnban(o.Author(), ban.Scope+" "+ban.Subject)
	})
}
