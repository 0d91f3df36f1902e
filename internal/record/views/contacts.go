package views

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"time"

	"chatgateway/internal/auth"
	"chatgateway/internal/ledger/contacts"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/record/search"
	"chatgateway/sqlstore"
)

const maxSuggestions = 10

// Contact is the part of a contact that lies on an operator's channels.
type Contact struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Named says that the team has given the name.
	Named      bool                `json:"named"`
	Parties    []contacts.Party    `json:"parties"`
	Attributes contacts.Attributes `json:"attributes"`
	// SeenAt is when their latest conversation began.
	SeenAt time.Time `json:"seen_at"`
}

// ContactDetails is a contact with what a list leaves out.
type ContactDetails struct {
	Contact
	// Suggestions are other contacts that give one of the same addresses, which proves nothing.
	Suggestions []Contact       `json:"suggestions"`
	History     []contacts.Move `json:"history"`
}

func contactView(c contacts.Contact) Contact {
	return Contact{c.ID.String(), c.Name(), c.GivenName() != "", c.Parties, c.Attributes(), c.Parties[0].SeenAt.Std()}
}

// visibleContact returns a contact within an operator's channels, or [stored.ErrNotFound].
func visibleContact(tx *sqlstore.Tx, o *auth.Operator, id stored.ContactID) (contacts.Contact, error) {
	c, err := contacts.Read(tx, id)
	if err != nil {
		return c, err
	}
	return c.Within(o.May)
}

// Contact returns one contact. The id of one that was merged leads to the one that took it in.
func (r *Reader) Contact(ctx context.Context, o *auth.Operator, id string) (ContactDetails, error) {
	if err := search.CatchUp(ctx, r.Ledger.DB); err != nil {
		return ContactDetails{}, err
	}
	return read(ctx, r, func(tx *sqlstore.Tx) (ContactDetails, error) {
		return ContactOf(tx, o, stored.ParseID[stored.ContactID](id))
	})
}

// ContactOf is [Reader.Contact] within a transaction.
func ContactOf(tx *sqlstore.Tx, o *auth.Operator, id stored.ContactID) (d ContactDetails, err error) {
	c, err := visibleContact(tx, o, id)
	if err != nil {
		return d, err
	}
	history, err := c.History(tx)
	if err != nil {
		return d, err
	}
	hidden := func(m contacts.Move) bool { return !o.May(m.Channel) }
	d = ContactDetails{Contact: contactView(c), History: append([]contacts.Move{}, slices.DeleteFunc(history, hidden)...)}
	d.Suggestions, err = suggestionsFor(tx, o, c)
	return d, err
}

func suggestionsFor(tx *sqlstore.Tx, o *auth.Operator, c contacts.Contact) ([]Contact, error) {
	var ids []stored.ContactID
	for _, p := range c.Parties {
		if p.Address == "" {
			continue
		}
		q := &query{text: `SELECT contact_id FROM contact_parties WHERE`}
		q.where(`address = ? AND address <> '' AND contact_id <> ?`, p.Address, c.ID).within(o, "channel", "")
		query := q.text + ` LIMIT ` + strconv.Itoa(maxSuggestions)
		like, err := sqlstore.Query(tx, sqlstore.Column[stored.ContactID], query, q.args...)
		if err != nil {
			return nil, err
		}
		ids = append(ids, like...)
	}
	slices.Sort(ids)
	ids = slices.Compact(ids)
	suggestions := []Contact{}
	for _, id := range ids[:min(len(ids), maxSuggestions)] {
		other, err := visibleContact(tx, o, id)
		if err != nil {
			return nil, err
		}
		suggestions = append(suggestions, contactView(other))
	}
	return suggestions, nil
}

// contactOfParty returns the id of a party's contact, if it has one yet, and the name that the team has given it.
func contactOfParty(tx *sqlstore.Tx, channel, partyID string) (id stored.ContactID, name string, err error) {
	var merged string
	err = tx.QueryRow(`SELECT k.id, k.name, COALESCE((SELECT m.name FROM contacts m
			WHERE m.merged_into = k.id AND m.merged_into > 0 AND m.name <> '' ORDER BY m.id LIMIT 1), '')
		FROM contact_parties p JOIN contacts k ON k.id = p.contact_id WHERE p.party_id = $1 AND p.channel = $2`,
		partyID, channel).Scan(&id, &name, &merged)
	return id, cmp.Or(name, merged), stored.Optional(err)
}

// addContacts gives conversations that are only seconds old their contact. If the store cannot write, they go without.
func (r *Reader) addContacts(ctx context.Context, shown []Conversation) {
	lacks := func(c Conversation) bool { return c.ContactID == nil && c.Party.ID != "" }
	var ids []stored.ConversationID
	for _, c := range shown {
		if lacks(c) {
			ids = append(ids, stored.ParseID[stored.ConversationID](c.ID))
		}
	}
	if len(ids) == 0 || search.CatchUpOn(ctx, r.Ledger.DB, ids) != nil {
		return
	}
	_ = r.Ledger.DB.Read(ctx, func(tx *sqlstore.Tx) error {
		for i, c := range shown {
			if !lacks(c) {
				continue
			}
			id, _, err := contactOfParty(tx, c.Channel, c.Party.ID)
			if err != nil {
				return err
			}
			shown[i].ContactID = orNull(id.String())
		}
		return nil
	})
}
