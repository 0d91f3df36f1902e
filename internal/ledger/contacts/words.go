package contacts

import (
	"maps"
	"slices"
	"strings"

	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/lib/payload"
	"chatgateway/internal/lib/terms"
	"chatgateway/sqlstore"
)

const (
	// maxWords is how many of its words find a party, and maxWord how many characters of each.
	maxWords = 64
	maxWord  = 32
)

// Words cuts a text as the index does.
func Words(text string) []string {
	words := terms.Words(text)
	for i, word := range words {
		words[i] = string([]rune(word)[:min(len([]rune(word)), maxWord)])
	}
	return words
}

// wordsOf returns what finds a party, each word after a space: its own names, and what the team wrote on its contact.
func wordsOf(p Party, c Contact) string {
	texts := []string{c.GivenName(), p.Name, p.Address, p.ID}
	attributes := c.Attributes()
	for _, name := range slices.Sorted(maps.Keys(attributes)) {
		value, _ := payload.JSON(string(attributes[name]))
		texts = append(texts, value.String())
	}
	var words []string
	for _, word := range Words(strings.Join(texts, " ")) {
		for at, r := range word {
			// In a script without spaces, any character may begin a name.
			if (at == 0 || terms.Unspaced(r)) && len(words) < maxWords && !slices.Contains(words, word[at:]) {
				words = append(words, word[at:])
			}
		}
	}
	return " " + strings.Join(words, " ")
}

func reindex(tx *sqlstore.Tx, id stored.ContactID) error {
	c, err := Read(tx, id)
	if err != nil {
		return err
	}
	for _, p := range c.Parties {
		words := wordsOf(p, c)
		if words == p.words {
			continue
		}
		if err := replaceWords(tx, p, words); err != nil {
			return err
		}
		if err := tx.Queue(`UPDATE contact_parties SET words = $2 WHERE id = $1`, p.Row, words); err != nil {
			return err
		}
	}
	return nil
}

func replaceWords(tx *sqlstore.Tx, p Party, words string) error {
	for word := range strings.FieldsSeq(p.words) {
		if err := tx.Queue(`DELETE FROM contact_words WHERE word = $1 AND party = $2`, []byte(word), p.Row); err != nil {
			return err
		}
	}
	for word := range strings.FieldsSeq(words) {
		if err := tx.Queue(`INSERT INTO contact_words (word, party) VALUES ($1, $2)`, []byte(word), p.Row); err != nil {
			return err
		}
	}
	return nil
}
