package contacts

import (
	"chatgateway/internal/ledger/stored"
	"chatgateway/sqlstore"
)

// Forget takes a conversation out of the contacts. A party that is left with no
// conversation goes too, and with its last party a contact.
func Forget(tx *sqlstore.Tx, id stored.ConversationID, channel, partyID string) error {
	if err := lock(tx); err != nil {
		return err
	}
	parties, err := sqlstore.Query(tx, scanParty, `SELECT `+partyColumns+` FROM contact_parties
		WHERE id IN (SELECT party FROM contact_guests WHERE conversation_id = $1)
		UNION ALL SELECT `+partyColumns+` FROM contact_parties WHERE party_id = $2 AND channel = $3`, id, partyID, channel)
	if err != nil {
		return err
	}
	if err := tx.Queue(`DELETE FROM contact_guests WHERE conversation_id = $1`, id); err != nil {
		return err
	}
	for _, p := range parties {
		if err := dropIfUnused(tx, p, id); err != nil {
			return err
		}
	}
	return nil
}

// ForgetGuest is [Forget] for one party whose words in another's conversation have been erased.
func ForgetGuest(tx *sqlstore.Tx, id stored.ConversationID, channel, partyID string) error {
	if err := lock(tx); err != nil {
		return err
	}
	p, err := findParty(tx, channel, partyID)
	if err != nil || p.Row == 0 {
		return err
	}
	if err := tx.Queue(`DELETE FROM contact_guests WHERE party = $1 AND conversation_id = $2`, p.Row, id); err != nil {
		return err
	}
	return dropIfUnused(tx, p, id)
}

// Conversations returns those that a party has opened, and those of others in which it has written.
func (p Party) Conversations(tx *sqlstore.Tx) (own, others []stored.ConversationID, err error) {
	own, err = sqlstore.Query(tx, sqlstore.Column[stored.ConversationID],
		`SELECT id FROM conversations WHERE party_id = $1 AND channel = $2`, p.ID, p.Channel)
	if err != nil {
		return nil, nil, err
	}
	others, err = sqlstore.Query(tx, sqlstore.Column[stored.ConversationID],
		`SELECT conversation_id FROM contact_guests WHERE party = $1`, p.Row)
	return own, others, err
}

func dropIfUnused(tx *sqlstore.Tx, p Party, besides stored.ConversationID) error {
	var used bool
	err := tx.QueryRow(`SELECT EXISTS (SELECT 1 FROM conversations WHERE party_id = $1 AND channel = $2 AND id <> $3)
		OR EXISTS (SELECT 1 FROM contact_guests WHERE party = $4)`, p.ID, p.Channel, besides, p.Row).Scan(&used)
	if err != nil || used {
		return err
	}
	if err := replaceWords(tx, p, ""); err != nil {
		return err
	}
	if err := run(tx, p.Row, `DELETE FROM contact_moves WHERE party = $1`,
		`DELETE FROM contact_parties WHERE id = $1`); err != nil {
		return err
	}
	const isEmpty = ` AND NOT EXISTS (SELECT 1 FROM contact_parties WHERE contact_id = $1)`
	return run(tx, int64(p.Contact), `DELETE FROM contacts WHERE merged_into = $1 AND merged_into > 0`+isEmpty,
		`DELETE FROM contacts WHERE id = $1`+isEmpty)
}

func run(tx *sqlstore.Tx, id int64, statements ...string) error {
	for _, statement := range statements {
		if err := tx.Queue(statement, id); err != nil {
			return err
		}
	}
	return nil
}
