package ledger

import (
	"cmp"
	"hash/crc32"
	"strings"

	"chatgateway/channels"
	"chatgateway/handoff"
	"chatgateway/internal/ledger/stored"
)

// Create opens a conversation. The caller holds the channel's intake lock.
func (tx *Tx) Create(channel string, thread channels.Thread, author channels.Party) (*Conversation, error) {
	party := author
	if thread.Opener != nil {
		party = *thread.Opener
	}
	now := tx.Now()
	id, err := tx.nextID("conversations")
	if err != nil {
		return nil, err
	}
	err = tx.sql.QueueRow(`INSERT INTO conversations
		(id, channel, key, party_id, created_at, activity_at, queue, handoff_at)
		VALUES ($1, $2, $3, $4, $5, $5, 'agent', $5)`, id, channel, thread.Key, party.ID, int64(now))
	if err != nil {
		return nil, err
	}
	err = tx.sql.QueueRow(`INSERT INTO conversation_details
		(conversation_id, title, url, metadata, party_name, party_kind, party_verified, opening)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`,
		id, thread.Title, thread.URL, cmp.Or(string(thread.Metadata), "{}"),
		party.Name, party.Kind, party.Verified, thread.Opening)
	if err != nil {
		return nil, err
	}
	c := &Conversation{
		ID: stored.ConversationID(id), Channel: channel, Key: thread.Key, PartyID: party.ID,
		CreatedAt: now, ActivityAt: now, Handoff: handoff.New(now.Std()),
	}
	c.work.DetailsDigest, c.saved.handoff = detailsDigest(thread, c.Details().partyName(author)), c.Handoff
	put(&tx.ahead.keys, channelKey{channel, c.Key}, c.ID)
	if _, err := tx.adopt(c); err != nil {
		return nil, err
	}
	return c, c.subscribers().publish(lifecycleEvent{Type: ConversationOpened, Party: &party})
}

// Details are what describes a conversation, beside the row that every message changes.
type Details struct{ *Conversation }

// Details returns the conversation's [Details].
func (c *Conversation) Details() Details { return Details{c} }

// Describe brings the title, address, metadata and party's name up to date.
func (c Details) Describe(thread channels.Thread, author channels.Party) error {
	name := c.Details().partyName(author)
	digest := detailsDigest(thread, name)
	if digest == c.work.DetailsDigest {
		return nil
	}
	c.work.DetailsDigest = digest
	return c.tx.sql.Queue(`UPDATE conversation_details SET
		title = COALESCE(NULLIF($2, ''), title), url = COALESCE(NULLIF($3, ''), url),
		metadata = COALESCE(NULLIF($4, ''), metadata), party_name = COALESCE(NULLIF($5, ''), party_name)
		WHERE conversation_id = $1`, c.ID, thread.Title, thread.URL, string(thread.Metadata), name)
}

func (c Details) partyName(author channels.Party) string {
	if author.ID == c.PartyID {
		return author.Name
	}
	return ""
}

func detailsDigest(thread channels.Thread, name string) uint32 {
	fields := []string{thread.Title, thread.URL, string(thread.Metadata), name}
	return crc32.ChecksumIEEE([]byte(strings.Join(fields, "\x00")))
}

// SetAgentState keeps an agent's opaque state for its next turn.
func (c Details) SetAgentState(state string) error {
	return c.tx.sql.Queue(`UPDATE conversation_details SET agent_state = $2
		WHERE conversation_id = $1 AND agent_state <> $2`, c.ID, state)
}

// label names the conversation for people.
func (c Details) label() (string, error) {
	var title, name string
	err := c.tx.sql.QueryRow(`SELECT title, party_name FROM conversation_details WHERE conversation_id = $1`, c.ID).
		Scan(&title, &name)
	return cmp.Or(title, name, c.Key), stored.Optional(err)
}
