// Package contacts keeps who is who across conversations. A party gets a contact behind intake,
// and shares one with another party only by an operator's merge.
package contacts

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"chatgateway/internal/ledger/stored"
	"chatgateway/sqlstore"
)

// Party is one channel's name for a person.
type Party struct {
	Channel  string `json:"channel"`
	ID       string `json:"party_id"`
	Name     string `json:"name"`
	Kind     string `json:"kind"`
	Verified bool   `json:"verified"`
	// Address is a mail address that the party has given, in lower case.
	Address string `json:"address,omitempty"`
	// SeenAt is when its latest conversation began.
	SeenAt stored.Time `json:"-"`
	// Row is its number in the tables.
	Row     int64            `json:"-"`
	Contact stored.ContactID `json:"-"`

	// home is the contact that was made for it, and to which a split returns it.
	home  stored.ContactID
	words string
}

const partyColumns = `id, channel, party_id, contact_id, home_id, name, kind, verified, address, seen_at, words`

func scanParty(row sqlstore.Row) (p Party, err error) {
	err = row.Scan(&p.Row, &p.Channel, &p.ID, &p.Contact, &p.home,
		&p.Name, &p.Kind, &p.Verified, &p.Address, &p.SeenAt, &p.words)
	return p, err
}

// findParty returns the zero party for one that has no contact yet.
func findParty(tx *sqlstore.Tx, channel, id string) (Party, error) {
	p, err := scanParty(tx.QueryRow(`SELECT `+partyColumns+` FROM contact_parties
		WHERE party_id = $1 AND channel = $2`, id, channel))
	return p, stored.Optional(err)
}

// Attributes are the team's own facts about a contact, each as JSON.
type Attributes map[string]json.RawMessage

// card is what the team has written on one row of contacts.
type card struct {
	id         stored.ContactID
	name       string
	attributes Attributes
}

// Contact is one person.
type Contact struct {
	ID stored.ContactID
	// Parties has the latest seen first.
	Parties []Party
	// cards has its own first, and then those of the contacts that were merged into it.
	cards []card
}

// Read returns a contact, or the one that it was merged into, or [stored.ErrNotFound].
func Read(tx *sqlstore.Tx, id stored.ContactID) (c Contact, err error) {
	var mergedInto stored.ContactID
	if err := tx.QueryRow(`SELECT merged_into FROM contacts WHERE id = $1`, id).Scan(&mergedInto); err != nil {
		return c, stored.Found(err)
	}
	c.ID = cmp.Or(mergedInto, id)
	c.cards, err = sqlstore.Query(tx, scanCard, `SELECT id, name, attributes FROM contacts WHERE id = $1
		UNION ALL SELECT id, name, attributes FROM contacts WHERE merged_into = $1 AND merged_into > 0`, c.ID)
	if err != nil {
		return c, err
	}
	rank := func(k card) stored.ContactID {
		if k.id == c.ID {
			return 0
		}
		return k.id
	}
	slices.SortFunc(c.cards, func(a, b card) int { return cmp.Compare(rank(a), rank(b)) })
	c.Parties, err = sqlstore.Query(tx, scanParty,
		`SELECT `+partyColumns+` FROM contact_parties WHERE contact_id = $1`, c.ID)
	slices.SortFunc(c.Parties, func(a, b Party) int {
		return cmp.Or(cmp.Compare(b.SeenAt, a.SeenAt), cmp.Compare(b.Row, a.Row))
	})
	return c, err
}

func scanCard(row sqlstore.Row) (k card, err error) {
	var encoded []byte
	err = row.Scan(&k.id, &k.name, &encoded)
	if json.Unmarshal(encoded, &k.attributes) != nil || k.attributes == nil {
		k.attributes = Attributes{}
	}
	return k, err
}

// Of returns a party's contact, which is the zero one if it has none yet.
func Of(tx *sqlstore.Tx, channel, partyID string) (Contact, error) {
	p, err := findParty(tx, channel, partyID)
	if err != nil || p.Row == 0 {
		return Contact{}, err
	}
	return Read(tx, p.Contact)
}

// Within returns the contact with only its parties on some channels, or [stored.ErrNotFound] if it has none there.
func (c Contact) Within(may func(channel string) bool) (Contact, error) {
	c.Parties = slices.DeleteFunc(slices.Clone(c.Parties), func(p Party) bool { return !may(p.Channel) })
	if len(c.Parties) == 0 {
		return Contact{}, stored.ErrNotFound
	}
	return c, nil
}

// GivenName is what the team calls the contact, if anything.
func (c Contact) GivenName() (name string) {
	for _, k := range c.cards {
		name = cmp.Or(name, k.name)
	}
	return name
}

// Name is the given name, or else a party's own. One that a platform vouches for comes first.
func (c Contact) Name() string {
	var verified, claimed, id string
	for _, p := range c.Parties {
		if p.Verified {
			verified = cmp.Or(verified, p.Name)
		}
		claimed, id = cmp.Or(claimed, p.Name), cmp.Or(id, p.ID)
	}
	return cmp.Or(c.GivenName(), verified, claimed, id)
}

// Attributes returns its own, filled up with those of the contacts that were merged into it.
func (c Contact) Attributes() Attributes {
	all := Attributes{}
	for _, k := range slices.Backward(c.cards) {
		maps.Copy(all, k.attributes)
	}
	return all
}

// lock has contacts change one transaction at a time. It comes after the locks of conversations.
func lock(tx *sqlstore.Tx) error { return tx.Lock("contacts") }

// Lock is [Read] for a change.
func Lock(tx *sqlstore.Tx, id stored.ContactID) (Contact, error) {
	if err := lock(tx); err != nil {
		return Contact{}, err
	}
	return Read(tx, id)
}
