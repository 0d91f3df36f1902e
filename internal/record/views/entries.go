package views

import (
	"cmp"
	"context"
	"encoding/hex"
	"encoding/json"
	"time"

	"chatgateway/channels"
	"chatgateway/internal/auth"
	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/ledger/work"
	"chatgateway/sqlstore"
)

// Entry is a line of a conversation's record, with what became of it if it is a reply.
type Entry struct {
	Seq    int64           `json:"seq"`
	Kind   string          `json:"kind"`
	Author channels.Author `json:"author"`
	Text   string          `json:"text"`
	// HTML is a reply's Markdown, rendered safely, if that was asked for.
	HTML string    `json:"html,omitempty"`
	At   time.Time `json:"at"`
	Hash string    `json:"hash"`
	ledger.Facts
	Delivery *EntryDelivery `json:"delivery,omitempty"`
	// Damaged says that the facts could not be read.
	Damaged bool `json:"damaged,omitempty"`
	// Asks says that it is a party message that asks for an answer.
	Asks bool `json:"-"`
}

// EntryDelivery is how far a reply has come.
type EntryDelivery struct {
	ID    string               `json:"id"`
	State ledger.DeliveryState `json:"state"`
	// Reason is the last error of one that has not arrived, or why it was withdrawn.
	Reason string `json:"reason,omitempty"`
	// Fenced says that the fence withdrew it, so that an operator may send it as their own.
	Fenced bool `json:"fenced,omitempty"`
	// Replaced says that a later entry was sent in its place.
	Replaced bool `json:"replaced,omitempty"`
	// PartsSent counts the parts that arrived of one that is not wholly sent.
	PartsSent int `json:"parts_sent,omitempty"`
	Reported
	Offer

	row ledger.Delivery
}

// isReply reports whether the entry was written for the gateway to send, and so is Markdown.
func (e *Entry) isReply() bool { return e.Kind == ledger.EntryMessage && e.Delivery != nil }

// SeenByParty reports whether the party has seen the entry, or is about to.
func (e *Entry) SeenByParty() bool {
	if e.Kind != ledger.EntryMessage && e.Kind != ledger.EntryNotice {
		return false
	}
	if e.Delivery == nil { // it was written on the platform
		return e.Decision == ""
	}
	state := e.Delivery.State
	return state != ledger.Draft && state != ledger.Withdrawn && state != ledger.Failed
}

const selectEntries = `SELECT e.seq, e.kind, e.role, e.author_id, e.author_name, e.text, e.at, e.hash, e.facts, e.asks,
		COALESCE(d.id, 0), COALESCE(d.state, ''), COALESCE(d.kind, ''), COALESCE(d.due_at, 0),
		CASE WHEN d.state NOT IN ('sent', 'recorded') OR d.progress LIKE '%"fates":%' THEN d.progress END
	FROM entries e LEFT JOIN deliveries d
		ON d.conversation_id = e.conversation_id AND d.seq = e.seq AND d.kind IN ('reply', 'notice')
	WHERE e.conversation_id = $1 AND e.seq > $2 AND e.seq <= $3`

// EntriesBetween returns the entries with after < seq <= last.
func EntriesBetween(tx *sqlstore.Tx, id stored.ConversationID, after, last int64) ([]Entry, error) {
	return sqlstore.Query(tx, scanEntry, selectEntries+` ORDER BY e.seq`, int64(id), after, last)
}

// EntriesWhile gives take the entries with after < seq <= last, each with
// its stored size, for as long as that asks for more. take must not use tx.
func EntriesWhile(tx *sqlstore.Tx, id stored.ConversationID, after, last int64, take func(Entry, int) bool) error {
	return readWhile(tx, query{selectEntries + ` ORDER BY e.seq`, []any{int64(id), after, last}}, scanEntry, take)
}

// NewestEntriesWhile is [EntriesWhile] from the last one back.
func NewestEntriesWhile(
	tx *sqlstore.Tx, id stored.ConversationID, after, last int64, take func(Entry, int) bool,
) error {
	return readWhile(tx, query{selectEntries + ` ORDER BY e.seq DESC`, []any{int64(id), after, last}}, scanEntry, take)
}

// AsksWhile is [EntriesWhile] for the messages of a span.
func AsksWhile(tx *sqlstore.Tx, id stored.ConversationID, s work.Span, take func(Entry, int) bool) error {
	q := query{selectEntries + ` AND e.asks ORDER BY e.seq`, []any{int64(id), s.After, s.Last}}
	return readWhile(tx, q, scanEntry, take)
}

func scanEntry(row sqlstore.Row) (e Entry, err error) {
	var at int64
	var hash, facts, progress []byte
	var d ledger.Delivery
	err = row.Scan(&e.Seq, &e.Kind, (*string)(&e.Author.Role), &e.Author.ID, &e.Author.Name,
		&e.Text, &at, &hash, &facts, &e.Asks,
		(*int64)(&d.ID), (*string)(&d.State), &d.Kind, (*int64)(&d.DueAt), &progress)
	e.At, e.Hash = stored.Time(at).Std(), hex.EncodeToString(hash)
	if string(facts) != "{}" && json.Unmarshal(facts, &e.Facts) != nil {
		e.Facts, e.Damaged = ledger.Facts{}, true
	}
	if progress != nil {
		_ = json.Unmarshal(progress, &d.DeliveryProgress) // the outbox reports a damaged row
	}
	if d.ID != 0 {
		d.Seq, d.Role = e.Seq, e.Author.Role
		e.Delivery = &EntryDelivery{
			ID: d.ID.String(), State: d.State, Reason: d.Reason, Fenced: d.Fenced, Replaced: d.ReplacedBy != 0,
			Reported: reportedOf(&d), row: d,
		}
		if d.State != ledger.Sent {
			e.Delivery.PartsSent = d.PartsSent
		}
	}
	return e, err
}

// EntryFilter chooses where a list of entries begins, and how much it says of each.
type EntryFilter struct {
	After int64
	// HTML is "true" to have replies rendered.
	HTML string
}

// Entries lists a conversation's record, oldest first.
func (r *Reader) Entries(ctx context.Context, o *auth.Operator, id string, f EntryFilter, p Page) (List[Entry], error) {
	at, err := r.pageStart("entries", p, f.After)
	err = cmp.Or(err, oneOf("html", f.HTML, "true", "false"))
	if err != nil {
		return List[Entry]{}, err
	}
	entries, err := inConversation(ctx, r, o, id, func(tx *sqlstore.Tx, c *ledger.Conversation) ([]Entry, error) {
		banned, err := ledger.RepliesRefused(tx, c)
		if err != nil {
			return nil, err
		}
		q := &query{selectEntries, []any{c.ID, at.major, c.HeadSeq}}
		entries, err := fetchLarge(tx, q, `e.seq`, &p, scanEntry)
		for _, e := range entries {
			r.Files.Link(e.Attachments, tx.Now())
			if e.Delivery != nil {
				e.Delivery.Offer = offerOn(e.Delivery.row, c, banned)
			}
		}
		return entries, err
	})
	return paged(r, "entries", p, entries, func(e Entry) (Entry, position) {
		agentsNote := e.Kind == ledger.EntryNote && e.Author.Role == channels.RoleAgent && e.Tool == nil
		if f.HTML == "true" && (e.isReply() || agentsNote) {
			e.HTML = r.Markdown.HTML(e.Text)
		}
		return e, position{major: e.Seq}
	}), err
}
