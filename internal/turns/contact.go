package turns

import (
	"slices"

	"chatgateway/internal/agents"
	"chatgateway/internal/ledger/contacts"
	"chatgateway/sqlstore"
)

// contactFor returns nil unless it is certain who asks, since the agent may repeat to them whatever it is told.
func contactFor(tx *sqlstore.Tx, turn agents.Turn) (*agents.Contact, error) {
	party := turn.Conversation.Party
	byOther := func(m agents.Message) bool { return m.Author.ID != party.ID }
	if !party.Verified || slices.ContainsFunc(turn.Messages, byOther) {
		return nil, nil
	}
	contact, err := contacts.Of(tx, turn.Conversation.Channel, party.ID)
	if err != nil || contact.ID == 0 {
		return nil, err
	}
	return &agents.Contact{ID: contact.ID.String(), Name: contact.Name(), Attributes: contact.Attributes()}, nil
}
