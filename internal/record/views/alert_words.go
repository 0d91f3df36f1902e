package views

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/lib/payload"
	"chatgateway/sqlstore"
)

// maxWords is how many characters of a party's messages go with an alert.
const maxWords = 300

const wordsSeparator = " / "

// addWords reads the conversation as it is now. Since no alert stores the words, none outlives their erasure.
func (a *Alert) addWords(tx *sqlstore.Tx) error {
	if a.Conversation == 0 {
		return nil
	}
	// The last message alone is often only the wish for a person.
	latest, err := sqlstore.Query(tx, sqlstore.Column[string], `SELECT SUBSTR(`+ledger.LatestText+`, 1, 1000)
		FROM entries e WHERE e.conversation_id = $1 AND e.kind = 'message' AND e.role = 'party'
		ORDER BY e.seq DESC LIMIT 3`, a.Conversation)
	if err != nil {
		return err
	}
	var address string
	err = tx.QueryRow(`SELECT url FROM conversation_details WHERE conversation_id = $1`, a.Conversation).Scan(&address)
	a.Words, a.ThreadURL = joinWords(latest), webAddress(address)
	return stored.Optional(err)
}

// joinWords makes one line of messages that come latest first. An earlier one gets the room that is left.
func joinWords(latest []string) (words string) {
	const leastWorthShowing = 20
	for _, text := range latest {
		room := maxWords - utf8.RuneCountInString(words+wordsSeparator)
		if room < leastWorthShowing {
			break
		}
		words = payload.Join(wordsSeparator, payload.Clip(payload.OneLine(text), room), words)
	}
	return words
}

// webAddress returns an address only if it leads to the web, and cannot end the markup of a link to it.
func webAddress(address string) string {
	breaksOut := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("<>|\"`", r) }
	if _, isWeb := payload.WebAddress(address); !isWeb || strings.ContainsFunc(address, breaksOut) {
		return ""
	}
	return address
}
