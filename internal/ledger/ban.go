package ledger

import (
	"time"

	"chatgateway/channels"
	"chatgateway/internal/ledger/stored"
	"chatgateway/sqlstore"
)

// ActionBan is the action of the record that a ban leaves.
const ActionBan = "ban"

// The scopes of a ban.
const (
	BanConversation = "conversation"
	BanParty        = "party"
)

// Bans are those that touch one conversation.
type Bans struct{ *Conversation }

// Bans returns the conversation's [Bans].
func (c *Conversation) Bans() Bans { return Bans{c} }

// ReceiptLife is the least time that an event is remembered.
func ReceiptLife(p *channels.Policy) time.Duration { return max(7*stored.Day, p.ReplayWindow) }

// Banned reports whether a ban covers the conversation with this key, or this party.
func Banned(tx *sqlstore.Tx, channel, key, partyID string) (banned bool, err error) {
	err = tx.QueryRow(`SELECT EXISTS (SELECT 1 FROM bans WHERE channel = $1 AND scope = 'conversation' AND subject = $2)
		OR EXISTS (SELECT 1 FROM bans WHERE channel = $1 AND scope = 'party' AND subject = $3)`,
		channel, key, partyID).Scan(&banned)
	return banned, err
}

// RepliesRefused reports whether a reply could only go to the banned, or to a party who has opted out.
// A thread whose opener is banned still takes replies while someone else asks in it.
func RepliesRefused(tx *sqlstore.Tx, c *Conversation) (bool, error) {
	if c.work.OptedOut {
		return true, nil
	}
	if banned, err := Banned(tx, c.Channel, c.Key, c.PartyID); err != nil || !banned {
		return false, err
	}
	asker := c.PartyID
	// Mail in answer to a widget's reply has no receipt on this channel, and is the party's own.
	err := tx.QueryRow(`SELECT author_id FROM entries WHERE conversation_id = $1 AND seq = $2 AND receipt > 0`,
		c.ID, c.work.LastAsk).Scan(&asker)
	if stored.Optional(err) != nil {
		return false, err
	}
	return Banned(tx, c.Channel, c.Key, asker)
}

// refuseReply refuses a reply that may not be sent.
func (c *Conversation) refuseReply() error {
	refused, err := RepliesRefused(c.tx.sql, c)
	if refused && !c.work.OptedOut {
		return channels.Refuse(channels.Banned, "the conversation or its party is banned; lift the ban first")
	}
	return firstError(err, c.Reach().refusal)
}

// Add refuses further events for a conversation's key or a party's id on the
// conversation's channel, and reports whether that is new.
func (c Bans) Add(scope, subject string, by channels.Author) (bool, error) {
	n, err := c.tx.sql.Exec(`INSERT INTO bans (channel, scope, subject, operator, created_at, conversation_id)
		VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (channel, scope, subject) DO NOTHING`,
		c.Channel, scope, subject, by.ID, c.tx.Now(), c.ID)
	return n > 0, err
}

// Ban is a row of bans.
type Ban struct {
	Channel, Scope, Subject string
	// Origin is the conversation in which it was made.
	Origin stored.ConversationID
}

// FindBan returns a ban, or [stored.ErrNotFound].
func (tx *Tx) FindBan(id stored.BanID) (b Ban, err error) {
	err = tx.sql.QueryRow(`SELECT channel, scope, subject, conversation_id FROM bans WHERE id = $1`, id).
		Scan(&b.Channel, &b.Scope, &b.Subject, &b.Origin)
	return b, stored.Found(err)
}

// Unban lifts a ban, and reports whether there was one.
func (tx *Tx) Unban(channel, scope, subject string) (bool, error) {
	tx.sql.Wake(TopicChannel(channel))
	n, err := tx.sql.Exec(`DELETE FROM bans WHERE channel = $1 AND scope = $2 AND subject = $3`, channel, scope, subject)
	return n > 0, err
}

// RecordBan cancels the conversation's open work and passes over what is unanswered.
func (c Bans) RecordBan(by channels.Author, what string) error {
	return c.stopAnswering(by, what, ActionBan, "withdrawn by a ban")
}

// RecordUnban notes that a ban was lifted.
func (c Bans) RecordUnban(by channels.Author, what string) error {
	return c.Record(by, what, Facts{Action: "unban"})
}

// RefuseBanned is what a party hears when [Banned] holds.
func RefuseBanned() *channels.Refusal {
	return channels.Refuse(channels.Banned,
		"an operator has banned this conversation or its author, and only an operator can lift that")
}

// RefuseSuspended is what a party hears from a suspended channel.
func RefuseSuspended() *channels.Refusal {
	return channels.Refuse(channels.Suspended, "the channel is suspended; its owner must set suspended to false")
}
