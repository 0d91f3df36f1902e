package search

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"chatgateway/channels"
	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/stored"
	"chatgateway/sqlstore"
)

// ReadHeading returns what a conversation is found by besides its entries: its party's
// name, address and id, its title and its key.
func ReadHeading(tx *sqlstore.Tx, id stored.ConversationID) (string, error) {
	var name, metadata, partyID, title, key string
	err := tx.QueryRow(`SELECT COALESCE(d.party_name, ''), COALESCE(d.metadata, ''), c.party_id,
			COALESCE(d.title, ''), c.key
		FROM conversations c LEFT JOIN conversation_details d ON d.conversation_id = c.id WHERE c.id = $1`, id).
		Scan(&name, &metadata, &partyID, &title, &key)
	return joined(name, gjson.Get(metadata, "email").Str, partyID, title, key), err
}

// Passage returns what an entry is found by: its text, its files' names, its choices, its context,
// and its author if that is a party whom the heading does not name.
func Passage(author channels.Author, text string, facts ledger.Facts, partyID string) string {
	parts := []string{text}
	for _, file := range facts.Attachments {
		parts = append(parts, file.Name)
	}
	for _, choice := range facts.Choices {
		parts = append(parts, choice.Label)
	}
	for _, excerpt := range facts.Context {
		parts = append(parts, excerpt.Title, excerpt.Text)
	}
	if author.Role == channels.RoleParty && author.ID != partyID {
		parts = append(parts, author.Name, author.ID)
	}
	return joined(parts...)
}

func joined(parts ...string) string {
	var distinct []string
	for _, part := range parts {
		if part != "" && !slices.Contains(distinct, part) {
			distinct = append(distinct, part)
		}
	}
	return strings.Join(distinct, " · ")
}

func wordsOf(e *ledger.StoredEntry, partyID string) string {
	if e.Kind == ledger.EntryNotice { // it says the same in every conversation
		return ""
	}
	return indexed(Passage(e.Author, e.Text, e.Facts, partyID))
}
