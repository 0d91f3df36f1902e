package search

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"chatgateway/channels"
	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/contacts"
	"chatgateway/internal/ledger/stored"
	"chatgateway/sqlstore"
)

// maxAddress is the longest mail address that SMTP carries.
const maxAddress = 254

// CatchUpOn indexes a few conversations at once, and so gives their parties a contact.
func CatchUpOn(ctx context.Context, db *sqlstore.DB, ids []stored.ConversationID) error {
	bounded, cancel := context.WithTimeout(ctx, maxCatchUp)
	defer cancel()
	return (&pass{db: db}).index(bounded, ids)
}

// seeParty notes what the conversation knows of its own party.
func (u *update) seeParty(tx *sqlstore.Tx) error {
	p := contacts.Party{Channel: u.channel, SeenAt: u.createdAt}
	var metadata string
	c, err := ledger.ScanConversation(tx.QueryRow(`SELECT `+ledger.ConversationColumns+`,
			d.party_name, d.party_kind, d.party_verified, d.metadata
		FROM conversations c JOIN conversation_details d ON d.conversation_id = c.id WHERE c.id = $1`, u.id),
		&p.Name, &p.Kind, &p.Verified, &metadata)
	if err != nil {
		return ignoreMissing(err)
	}
	p.ID = c.PartyID
	p.Address = cmp.Or(asAddress(p.ID), asAddress(gjson.Get(metadata, "email").Str), asAddress(c.Mail().Address()))
	u.sightings = append(u.sightings, contacts.Sighting{Party: p})
	return nil
}

func ignoreMissing(err error) error {
	if errors.Is(err, stored.ErrNotFound) {
		return nil
	}
	return err
}

// seeGuest notes an entry's author, if that is another party than the conversation's.
func (u *update) seeGuest(e *ledger.StoredEntry, partyID string) {
	isAuthor := func(s contacts.Sighting) bool { return s.ID == e.Author.ID }
	if e.Author.Role != channels.RoleParty || e.Author.ID == partyID || slices.ContainsFunc(u.sightings, isAuthor) {
		return
	}
	guest := contacts.Party{
		Channel: u.channel, ID: e.Author.ID, Name: e.Author.Name, Address: asAddress(e.Author.ID), SeenAt: u.createdAt,
	}
	u.sightings = append(u.sightings, contacts.Sighting{Party: guest, GuestIn: u.id})
}

// asAddress returns nothing for a text that is no mail address.
func asAddress(text string) string {
	local, domain, _ := strings.Cut(text, "@")
	if local == "" || domain == "" || len(text) > maxAddress || strings.ContainsAny(text, " :\x00") {
		return ""
	}
	return strings.ToLower(text)
}
