package contacts

import (
	"cmp"
	"fmt"
	"slices"

	"chatgateway/internal/ledger/stored"
	"chatgateway/sqlstore"
)

// Sighting is a party as one conversation knows it.
type Sighting struct {
	Party
	// GuestIn is the conversation, if that is another party's.
	GuestIn stored.ConversationID
}

// Note gives each party a contact if it has none, and keeps what its latest conversation says of it.
// The caller holds the locks of the conversations. A repeat changes nothing.
func Note(tx *sqlstore.Tx, sightings []Sighting) error {
	sightings = slices.DeleteFunc(slices.Clone(sightings), func(s Sighting) bool { return s.ID == "" })
	if len(sightings) == 0 {
		return nil
	}
	if err := lock(tx); err != nil {
		return err
	}
	// Parties share their round trips, and one party's sightings take turns.
	byParty := map[[2]string]int{}
	var groups [][]Sighting
	for _, s := range sightings {
		key := [2]string{s.Channel, s.ID}
		if _, met := byParty[key]; !met {
			byParty[key], groups = len(groups), append(groups, nil)
		}
		groups[byParty[key]] = append(groups[byParty[key]], s)
	}
	_, err := sqlstore.AllTogether(tx, groups, func(group []Sighting) (struct{}, error) {
		for _, s := range group {
			if err := note(tx, s); err != nil {
				return struct{}{}, fmt.Errorf("note a party of %s: %w", s.Channel, err)
			}
		}
		return struct{}{}, nil
	})
	return err
}

func note(tx *sqlstore.Tx, s Sighting) error {
	p, err := findParty(tx, s.Channel, s.ID)
	switch after := p.after(s); {
	case err != nil:
		return err
	case p.Row == 0:
		p, err = add(tx, s.Party)
	case after != p:
		err = update(tx, after)
	}
	if err != nil || s.GuestIn == 0 {
		return err
	}
	return tx.Queue(`INSERT INTO contact_guests (party, conversation_id) VALUES ($1, $2)
		ON CONFLICT (party, conversation_id) DO NOTHING`, p.Row, s.GuestIn)
}

// after returns the party as a sighting leaves it. An older one only fills gaps, and a guest has only a name.
func (p Party) after(s Sighting) Party {
	newer, older := s.Party, p
	if s.SeenAt < p.SeenAt {
		newer, older = older, newer
	}
	p.Name, p.Address = cmp.Or(newer.Name, older.Name), cmp.Or(newer.Address, older.Address)
	p.Kind, p.Verified, p.SeenAt = cmp.Or(newer.Kind, older.Kind), p.Verified || s.Verified, newer.SeenAt
	return p
}

func add(tx *sqlstore.Tx, p Party) (_ Party, err error) {
	p.home, err = newContact(tx)
	if err != nil {
		return p, err
	}
	words := wordsOf(p, Contact{})
	p.Row, err = tx.Insert(`INSERT INTO contact_parties
		(channel, party_id, contact_id, home_id, name, kind, verified, address, seen_at, words)
		VALUES ($1, $2, $3, $3, $4, $5, $6, $7, $8, $9) RETURNING id`,
		p.Channel, p.ID, p.home, p.Name, p.Kind, p.Verified, p.Address, p.SeenAt, words)
	if err != nil {
		return p, err
	}
	return p, replaceWords(tx, p, words)
}

func newContact(tx *sqlstore.Tx) (stored.ContactID, error) {
	id, err := tx.Insert(`INSERT INTO contacts (name) VALUES ('') RETURNING id`)
	return stored.ContactID(id), err
}

func update(tx *sqlstore.Tx, p Party) error {
	err := tx.Queue(`UPDATE contact_parties SET name = $2, kind = $3, verified = $4, address = $5, seen_at = $6
		WHERE id = $1`, p.Row, p.Name, p.Kind, p.Verified, p.Address, p.SeenAt)
	if err != nil {
		return err
	}
	return reindex(tx, p.Contact)
}
