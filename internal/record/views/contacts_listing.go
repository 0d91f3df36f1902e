package views

import (
	"context"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"chatgateway/internal/auth"
	"chatgateway/internal/ledger/contacts"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/record/search"
	"chatgateway/sqlstore"
)

// maxSearchWords is how many words of a search for contacts count.
const maxSearchWords = 8

// listedParty is the party by which a contact has its place in a list.
type listedParty struct {
	at      position
	contact stored.ContactID
}

func scanListedParty(row sqlstore.Row) (p listedParty, err error) {
	err = row.Scan(&p.at.major, &p.at.minor, &p.contact)
	return p, err
}

// Contacts lists contacts by when their latest conversation began, newest first.
// Each word of text must begin a word of a party's name, id or address, or of what the team has written.
func (r *Reader) Contacts(ctx context.Context, o *auth.Operator, text, channel string, p Page) (List[Contact], error) {
	at, err := r.pageStart("contacts", p, math.MaxInt64)
	if err == nil {
		err = search.CatchUp(ctx, r.Ledger.DB)
	}
	if err != nil {
		return List[Contact]{}, err
	}
	return read(ctx, r, func(tx *sqlstore.Tx) (page List[Contact], err error) {
		var found []listedParty
		if strings.TrimSpace(text) == "" {
			found, err = r.latestParties(tx, o, channel, at, p)
		} else {
			found, err = matchingParties(tx, o, channel, contacts.Words(text))
		}
		if err != nil {
			return page, err
		}
		slices.SortFunc(found, func(a, b listedParty) int { return newestFirst(a.at, b.at) })
		met := map[stored.ContactID]bool{}
		found = slices.DeleteFunc(found, func(party listedParty) bool {
			again := met[party.contact]
			met[party.contact] = true
			return again || newestFirst(party.at, at) <= 0
		})
		return listed(r, "contacts", p, found, func(party listedParty) (Contact, position, error) {
			c, err := visibleContact(tx, o, party.contact)
			if err != nil {
				return Contact{}, party.at, err
			}
			return contactView(c), party.at, nil
		})
	})
}

// latestParties reads one run of an index for each channel, and takes only each contact's latest party.
func (r *Reader) latestParties(
	tx *sqlstore.Tx, o *auth.Operator, channel string, at position, p Page,
) (found []listedParty, err error) {
	names, err := r.chosenChannels(tx, o, channel)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		q := &query{text: `SELECT p.seen_at, p.id, p.contact_id FROM contact_parties p WHERE`}
		q.where(`p.channel = ? AND (p.seen_at, p.id) < (?, ?)`, name, at.major, at.minor)
		// The operator keeps SQLite from reading a whole channel for each party.
		q.where(`NOT EXISTS (SELECT 1 FROM contact_parties later WHERE later.contact_id = p.contact_id
			AND (later.seen_at, later.id) > (p.seen_at, p.id)`).within(o, "later.channel || ''", channel)
		q.text += `)`
		run, err := fetch(tx, q, `p.seen_at DESC, p.id DESC`, p, scanListedParty)
		if err != nil {
			return nil, err
		}
		found = append(found, run...)
	}
	return found, nil
}

// matchingParties starts from the rarest word, and stops at [maxMatches].
func matchingParties(tx *sqlstore.Tx, o *auth.Operator, channel string, words []string) ([]listedParty, error) {
	words = words[:min(len(words), maxSearchWords)]
	rarest, fewest := "", math.MaxInt
	for _, word := range words {
		var n int
		err := tx.QueryRow(`SELECT COUNT(*) FROM (SELECT 1 FROM contact_words WHERE word >= $1 AND word < $2 LIMIT $3) found`,
			[]byte(word), afterPrefix(word), maxMatches).Scan(&n)
		if err != nil {
			return nil, err
		}
		if n < fewest {
			rarest, fewest = word, n
		}
	}
	if rarest == "" {
		return nil, nil
	}
	q := &query{text: `SELECT p.seen_at, p.id, p.contact_id FROM contact_words w CROSS JOIN contact_parties p WHERE`}
	q.where(`w.word >= ? AND w.word < ? AND p.id = w.party`, []byte(rarest), afterPrefix(rarest))
	for _, word := range words {
		q.where(`p.words LIKE ?`, "% "+word+"%")
	}
	q.within(o, "p.channel", channel)
	return sqlstore.Query(tx, scanListedParty, q.text+` ORDER BY w.word LIMIT `+strconv.Itoa(maxMatches), q.args...)
}

// afterPrefix sorts after every word that begins with prefix, since UTF-8 has no byte 0xff.
func afterPrefix(prefix string) []byte { return append([]byte(prefix), 0xff) }

// ofContact starts from a contact's parties: their own conversations, and those in which they are guests.
func ofContact(
	tx *sqlstore.Tx, o *auth.Operator, f ConversationFilter, at position, p Page,
) (found []position, err error) {
	c, err := visibleContact(tx, o, stored.ParseID[stored.ContactID](f.Contact))
	if errors.Is(err, stored.ErrNotFound) {
		return nil, nil
	}
	f.Contact = ""
	for _, party := range c.Parties {
		q := &query{args: []any{party.ID, party.Channel, party.Row}}
		q.text = `SELECT c.activity_at, c.id FROM (SELECT id FROM conversations WHERE party_id = $1 AND channel = $2
			UNION ALL SELECT conversation_id FROM contact_guests WHERE party = $3) theirs CROSS JOIN conversations c WHERE`
		run, err := fetchAfter(tx, f.applyAll(q.where(`c.id = theirs.id`), o), at, p)
		if err != nil {
			return nil, err
		}
		found = append(found, run...)
	}
	return found, err
}

// matchesContact is the condition of [ofContact] on a conversation c that a search has found.
const matchesContact = `EXISTS (SELECT 1 FROM contact_parties p JOIN contacts k ON k.id = ?
	WHERE p.contact_id IN (k.id, k.merged_into) AND p.channel = c.channel AND (p.party_id = c.party_id
		OR EXISTS (SELECT 1 FROM contact_guests g WHERE g.party = p.id AND g.conversation_id = c.id)))`
