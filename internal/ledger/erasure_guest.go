package ledger

import (
	"fmt"

	"chatgateway/channels"
	"chatgateway/internal/ledger/contacts"
	"chatgateway/sqlstore"
)

// EraseGuest erases all that a party wrote in another's conversation, and that it was they who wrote it.
func (c *Conversation) EraseGuest(by channels.Author, partyID string) error {
	seqs, err := sqlstore.Query(c.tx.sql, sqlstore.Column[int64],
		`SELECT seq FROM entries WHERE conversation_id = $1 AND role = 'party' AND author_id = $2 ORDER BY seq`,
		c.ID, partyID)
	if err != nil {
		return err
	}
	x := &erasure{Conversation: c, by: by, nameless: partyID}
	for _, seq := range seqs {
		e, err := c.entry(seq)
		switch {
		case err != nil:
		case e.Author.ID == "": // it went with its message
		case e.Facts.Erased:
			err = x.erase(e)
		default:
			err = x.eraseMessage(e)
		}
		if err != nil {
			return fmt.Errorf("erase a party's words in %s: %w", c.ID, err)
		}
	}
	if closed := c.work.LastClose; closed != nil && closed.PartyID == partyID {
		c.work.LastClose = nil
	}
	if len(seqs) > 0 {
		if err := firstError(x.restartTurn(), func() error { return x.finish(seqs[0]) }); err != nil {
			return err
		}
	}
	return contacts.ForgetGuest(c.tx.sql, c.ID, c.Channel, partyID)
}

func (c *Conversation) forgetContacts() error {
	return contacts.Forget(c.tx.sql, c.ID, c.Channel, c.PartyID)
}
