package ledger

import (
	"cmp"
	"encoding/json"
	"time"

	"chatgateway/channels"
	"chatgateway/handoff"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/lib/payload"
	"chatgateway/sqlstore"
)

// The kinds of entry.
const (
	EntryMessage = "message"
	EntryNote    = "note"
	EntryHandoff = "handoff"
	EntryNotice  = "notice" // tells the party about a handoff
	EntryRecord  = "record" // anything else that was done; Facts.Action says what
	// These two are of an earlier message, on its platform.
	EntryEdit     = "edit"
	EntryDeletion = "deletion"
)

// Entry is one line of a conversation's transcript. Only an erasure changes it.
type Entry struct {
	Seq    int64
	At     stored.Time
	Kind   string
	Author channels.Author
	Text   string
	Facts  Facts
	Hash   []byte
	// Salt keeps the hash from confirming a guess at an erased text. It goes with the text.
	Salt []byte

	asks     bool
	place    string
	route    []byte
	receipt  int64
	clientID string
}

// Facts are what an entry records beside its text. The API shows them as they are stored.
type Facts struct {
	// Released has the seqs of the messages that a release was of.
	Released []int64 `json:"released,omitempty"`
	// Held says why a party's message started no turn.
	Held        string            `json:"held,omitempty"`
	Metadata    json.RawMessage   `json:"metadata,omitempty"`
	Attachments []File            `json:"attachments,omitempty"`
	Choices     []channels.Choice `json:"choices,omitempty"`
	Sources     []channels.Source `json:"sources,omitempty"`
	// Choice is what a party's message chose.
	Choice *channels.Press `json:"choice,omitempty"`
	// Context and Unreadable are the event's.
	Context    []channels.Excerpt `json:"context,omitempty"`
	Unreadable string             `json:"unreadable,omitempty"`
	// WithClose marks the words with which a thread was closed, stored after that close.
	WithClose bool `json:"with_close,omitempty"`

	// Of is the seq of the entry that an edit, a deletion, an erasure or a tool's result is of.
	Of int64 `json:"of,omitempty"`
	// EditedAt is by the platform's clock. CallsAgent marks the edit that made its message ours to answer.
	EditedAt   time.Time `json:"edited_at,omitzero"`
	CallsAgent bool      `json:"calls_agent,omitempty"`
	// Erased marks an entry whose words are gone, and Redacted one that has lost a quote or a reason which repeated them.
	Erased   bool `json:"erased,omitempty"`
	Redacted bool `json:"redacted,omitempty"`
	// Remains has each entry that an erasure changed.
	Remains []Remains `json:"remains,omitempty"`
	// Summary marks the note that an agent left with its request for a person.
	Summary bool     `json:"summary,omitempty"`
	Tool    *ToolUse `json:"tool,omitempty"`

	Decision handoff.Decision `json:"decision,omitempty"`
	TurnID   string           `json:"turn_id,omitempty"`
	// Approves is the seq of the draft or fenced text that this reply stands for.
	Approves   int64  `json:"approves,omitempty"`
	ApprovedBy string `json:"approved_by,omitempty"`

	// Action is a handoff's action, or what a record is of.
	Action  string         `json:"action,omitempty"`
	Handoff *HandoffChange `json:"handoff,omitempty"`
	// PassedOver counts the unanswered messages that the author chose to leave.
	PassedOver int64  `json:"passed_over,omitempty"`
	DeliveryID string `json:"delivery_id,omitempty"`

	// Via is the bridge in whose thread an operator wrote it.
	Via string `json:"via,omitempty"`
	// Mentions are the colleagues whom a note has alerted.
	Mentions []string `json:"mentions,omitempty"`
	// These belong to the records of an assignment, a tag, a snooze and a rating.
	Assignee string    `json:"assignee,omitempty"`
	Tag      string    `json:"tag,omitempty"`
	Until    time.Time `json:"until,omitzero"`
	Score    int       `json:"score,omitempty"`
}

// HandoffChange is the handoff after a change, and where it came from.
type HandoffChange struct {
	State        handoff.State `json:"state"`
	Version      int64         `json:"version"`
	Operator     string        `json:"operator,omitempty"`
	Reason       string        `json:"reason,omitempty"`
	From         handoff.State `json:"from"`
	FromOperator string        `json:"from_operator,omitempty"`
}

func (e *Entry) reopens() bool {
	if e.Kind == EntryRecord {
		return e.Facts.Action == ActionReopen
	}
	byPerson := e.Kind == EntryMessage && e.Author.Role != channels.RoleAgent
	return e.Facts.CallsAgent || (byPerson && !e.Facts.WithClose && !e.isWithheld())
}

// NotWithheld leaves drafts and withdrawn replies out of entries named e.
const NotWithheld = noReplyIn + `('draft', 'withdrawn'))`

// notLost leaves out failed replies too.
const notLost = noReplyIn + `('draft', 'withdrawn', 'failed'))`

const noReplyIn = `NOT EXISTS (SELECT 1 FROM deliveries w WHERE w.conversation_id = e.conversation_id
	AND w.seq = e.seq AND w.kind = 'reply' AND w.state IN `

// isWithheld reports a reply that was not sent as it stands.
func (e *Entry) isWithheld() bool {
	return e.Facts.Decision == handoff.Draft || e.Facts.Decision == handoff.Suppress
}

func (e *Entry) isOperatorsDraft() bool {
	return e.Author.Role == channels.RoleOperator && e.isWithheld()
}

// append gives e its seq, time and hash, and stores it.
func (c *Conversation) append(e *Entry) error {
	encoded, err := json.Marshal(&e.Facts)
	if err != nil {
		return err
	}
	facts := payload.Clean(string(encoded))
	e.Text, e.Author.ID, e.Author.Name = payload.Clean(e.Text), payload.Clean(e.Author.ID), payload.Clean(e.Author.Name)
	e.Seq, e.At = c.HeadSeq+1, max(c.tx.Now(), c.ActivityAt)
	follows := Follows(c.HeadHash)
	e.Salt = newSalt()
	e.Hash = Hash(c.HeadHash, c.ID, e, facts)
	c.HeadSeq, c.HeadHash, c.ActivityAt, c.changed = e.Seq, e.Hash, e.At, true
	if e.reopens() {
		c.Handoff = c.Handoff.Reopen()
	}
	var route []byte
	if len(e.route) > 0 {
		route, c.work.RouteSeq = e.route, e.Seq
	}
	var revises int64
	if e.Kind == EntryEdit || e.Kind == EntryDeletion {
		revises = e.Facts.Of
	}
	err = c.tx.sql.QueueRow(`INSERT INTO entries (conversation_id, seq, at, kind, role, author_id, author_name,
			facts, text, hash, follows, asks, place, route, receipt, client_id, salt, of_seq)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18)`,
		int64(c.ID), e.Seq, int64(e.At), e.Kind, string(e.Author.Role), e.Author.ID, e.Author.Name, facts, e.Text, e.Hash,
		follows, e.asks, e.place, route, e.receipt, e.clientID, e.Salt, revises)
	if err != nil {
		return err
	}
	return c.afterAppend(e)
}

// afterAppend does what follows from an entry, whichever way it came.
func (c *Conversation) afterAppend(e *Entry) error {
	if e.asks {
		if err := c.Snooze().endForParty(); err != nil {
			return err
		}
	}
	if err := c.tellLinks(func(f follower) error { return f.afterEntry(e) }); err != nil {
		return err
	}
	if e.isWithheld() || e.Kind != EntryMessage {
		return nil
	}
	return c.subscribers().publish(lifecycleEvent{Type: MessageCreated, Seq: e.Seq})
}

// Record appends a line about something that was done.
func (c *Conversation) Record(by channels.Author, text string, facts Facts) error {
	return c.append(&Entry{Kind: EntryRecord, Author: by, Text: text, Facts: facts})
}

// StoredEntry is an entry as it is read back.
type StoredEntry struct {
	Entry
	// RawFacts is the JSON that was hashed. If it cannot be decoded, Facts is empty.
	RawFacts string
	Follows  int64
}

// EachEntry streams the entries with after < seq <= last, in order. visit must not use tx.
func EachEntry(tx *sqlstore.Tx, id stored.ConversationID, after, last int64, visit func(*StoredEntry) error) error {
	return tx.Each(func(row sqlstore.Row) error {
		var e StoredEntry
		err := row.Scan(&e.Seq, (*int64)(&e.At), &e.Kind, (*string)(&e.Author.Role), &e.Author.ID, &e.Author.Name,
			&e.RawFacts, &e.Text, &e.Hash, &e.Follows, &e.Salt)
		if err != nil {
			return err
		}
		if len(e.Salt) == 0 {
			e.Salt = nil
		}
		if e.RawFacts != "{}" && json.Unmarshal([]byte(e.RawFacts), &e.Facts) != nil {
			e.Facts = Facts{}
		}
		return visit(&e)
	}, `SELECT seq, at, kind, role, author_id, author_name, facts, text, hash, follows, salt FROM entries
		WHERE conversation_id = $1 AND seq > $2 AND seq <= $3 ORDER BY seq`, int64(id), after, last)
}

// ReadEntry returns one entry, or [stored.ErrNotFound].
func ReadEntry(tx *sqlstore.Tx, id stored.ConversationID, seq int64) (*StoredEntry, error) {
	var found *StoredEntry
	err := EachEntry(tx, id, seq-1, seq, func(e *StoredEntry) error {
		found = e
		return nil
	})
	if err == nil && found == nil {
		return &StoredEntry{}, stored.ErrNotFound
	}
	return cmp.Or(found, &StoredEntry{}), err
}

func (c *Conversation) entry(seq int64) (*StoredEntry, error) { return ReadEntry(c.tx.sql, c.ID, seq) }
