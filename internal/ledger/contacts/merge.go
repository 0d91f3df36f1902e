package contacts

import (
	"cmp"
	"slices"
	"time"

	"chatgateway/channels"
	"chatgateway/internal/ledger/stored"
	"chatgateway/sqlstore"
)

const (
	maxParties = 100
	// movesShown is how far back a contact's history is read.
	movesShown = 100
)

// Merge has a contact that came from [Lock] take in another's parties. A repeat changes nothing.
func (c Contact) Merge(tx *sqlstore.Tx, other Contact, operator string) error {
	if other.ID == c.ID {
		return nil
	}
	if len(c.Parties)+len(other.Parties) > maxParties {
		return channels.Refuse(channels.Malformed, "a contact may have %d parties; split one off first", maxParties)
	}
	if both := (Contact{cards: slices.Concat(c.cards, other.cards)}); len(both.Attributes()) > maxAttributes {
		return channels.Refuse(channels.Malformed,
			"a contact may have %d attributes, and these two have more together; remove some first", maxAttributes)
	}
	for _, k := range other.cards {
		if err := setMergedInto(tx, k.id, c.ID); err != nil {
			return err
		}
	}
	for _, p := range other.Parties {
		if err := move(tx, p, "merge", c.ID, operator); err != nil {
			return err
		}
	}
	return reindex(tx, c.ID)
}

// Split gives one party of a contact that came from [Lock] its own contact again, with
// what that had before the merge, and returns it.
func (c Contact) Split(tx *sqlstore.Tx, p Party, operator string) (_ stored.ContactID, err error) {
	if len(c.Parties) == 1 {
		return c.ID, nil
	}
	if p.home == c.ID {
		if p.Contact, err = c.passOn(tx); err != nil {
			return 0, err
		}
	}
	if err := setMergedInto(tx, p.home, 0); err != nil {
		return 0, err
	}
	if err := move(tx, p, "split", p.home, operator); err != nil {
		return 0, err
	}
	if err := reindex(tx, p.Contact); err != nil {
		return 0, err
	}
	return p.home, reindex(tx, p.home)
}

// passOn moves all that the contact has taken in to the oldest of the other parties' own contacts, and
// returns that. So what was written on the party that it began with never stays with someone else.
func (c Contact) passOn(tx *sqlstore.Tx) (stored.ContactID, error) {
	others := slices.DeleteFunc(slices.Clone(c.Parties), func(p Party) bool { return p.home == c.ID })
	heir := slices.MinFunc(others, func(a, b Party) int { return cmp.Compare(a.home, b.home) }).home
	for _, k := range c.cards[1:] {
		if err := setMergedInto(tx, k.id, heir); err != nil {
			return 0, err
		}
	}
	if err := setMergedInto(tx, heir, 0); err != nil {
		return 0, err
	}
	return heir, tx.Queue(`UPDATE contact_parties SET contact_id = $2 WHERE contact_id = $1`, c.ID, heir)
}

func setMergedInto(tx *sqlstore.Tx, id, into stored.ContactID) error {
	return tx.Queue(`UPDATE contacts SET merged_into = $2 WHERE id = $1`, id, into)
}

func move(tx *sqlstore.Tx, p Party, action string, to stored.ContactID, operator string) error {
	if err := tx.Queue(`UPDATE contact_parties SET contact_id = $2 WHERE id = $1`, p.Row, to); err != nil {
		return err
	}
	return tx.Queue(`INSERT INTO contact_moves (party, action, from_id, to_id, operator, at)
		VALUES ($1, $2, $3, $4, $5, $6)`, p.Row, action, p.Contact, to, operator, stored.TimeOf(tx.Now()))
}

// Move is the record of a party's change of contact.
type Move struct {
	// Action is "merge" or "split".
	Action   string    `json:"action"`
	Channel  string    `json:"channel"`
	PartyID  string    `json:"party_id"`
	From     string    `json:"from"`
	To       string    `json:"to"`
	Operator string    `json:"operator"`
	At       time.Time `json:"at"`

	id int64
}

// History returns the latest moves of the contact's parties, and of those that have left it, newest first.
func (c Contact) History(tx *sqlstore.Tx) ([]Move, error) {
	const moves = `SELECT m.id, m.action, p.channel, p.party_id, m.from_id, m.to_id, m.operator, m.at
		FROM contact_moves m JOIN contact_parties p ON p.id = m.party WHERE `
	found, err := sqlstore.Query(tx, func(row sqlstore.Row) (m Move, err error) {
		var from, to stored.ContactID
		var at stored.Time
		err = row.Scan(&m.id, &m.Action, &m.Channel, &m.PartyID, &from, &to, &m.Operator, &at)
		m.From, m.To, m.At = from.String(), to.String(), at.Std()
		return m, err
	}, moves+`p.contact_id = $1 UNION `+moves+`m.party IN (SELECT party FROM contact_moves WHERE from_id = $1)
		AND $1 IN (m.from_id, m.to_id)`, c.ID)
	slices.SortFunc(found, func(a, b Move) int { return cmp.Compare(b.id, a.id) })
	return found[:min(len(found), movesShown)], err
}
