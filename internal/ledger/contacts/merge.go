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
	for _, k := range other.cards {
		if err := tx.Queue(`UPDATE contacts SET merged_into = $2 WHERE id = $1`, k.id, c.ID); err != nil {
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

// Split gives one party of a contact that came from [Lock] its own contact again, with what that had
// before the merge, and returns it. The party that the contact began with gets a new one.
func (c Contact) Split(tx *sqlstore.Tx, p Party, operator string) (_ stored.ContactID, err error) {
	switch {
	case len(c.Parties) == 1:
		return c.ID, nil
	case p.home == c.ID:
		p.home, err = newContact(tx)
	default:
		err = tx.Queue(`UPDATE contacts SET merged_into = 0 WHERE id = $1`, p.home)
	}
	if err != nil {
		return 0, err
	}
	if err := move(tx, p, "split", p.home, operator); err != nil {
		return 0, err
	}
	if err := reindex(tx, c.ID); err != nil {
		return 0, err
	}
	return p.home, reindex(tx, p.home)
}

func move(tx *sqlstore.Tx, p Party, action string, to stored.ContactID, operator string) error {
	const move = `UPDATE contact_parties SET contact_id = $2, home_id = $3 WHERE id = $1`
	if err := tx.Queue(move, p.Row, to, p.home); err != nil {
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
