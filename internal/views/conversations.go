package views

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"chatgateway/channels"
	"chatgateway/handoff"
	"chatgateway/internal/auth"
	"chatgateway/internal/ledger"
	"chatgateway/internal/payload"
	"chatgateway/sqlstore"
)

// Conversation is a conversation as operators see it.
type Conversation struct {
	ID         string          `json:"id"`
	Channel    string          `json:"channel"`
	Key        string          `json:"key"`
	Title      string          `json:"title"`
	URL        string          `json:"url"`
	Metadata   json.RawMessage `json:"metadata"`
	Party      channels.Party  `json:"party"`
	Handoff    Handoff         `json:"handoff"`
	Closed     bool            `json:"closed"`
	Banned     bool            `json:"banned"`
	Unanswered int64           `json:"unanswered"`
	LastSeq    int64           `json:"last_seq"`
	CreatedAt  time.Time       `json:"created_at"`
	ActivityAt time.Time       `json:"activity_at"`
	// Preview is nil until there is a message.
	Preview *Preview `json:"preview"`
	// Drafts counts the replies that wait for approval.
	Drafts int64 `json:"drafts"`
}

// Preview is the start of a conversation's last message.
type Preview struct {
	Role channels.Role `json:"role"`
	Text string        `json:"text"`
}

const maxPreview = 160

// Handoff says who answers.
type Handoff struct {
	State    handoff.State `json:"state"`
	Version  int64         `json:"version"`
	Operator *string       `json:"operator"`
	Reason   *string       `json:"reason"`
	Since    time.Time     `json:"since"`
}

// ConversationOf returns the view of a conversation's row.
func ConversationOf(tx *sqlstore.Tx, c *ledger.Conversation) (Conversation, error) {
	details, err := ReadDetails(tx, c)
	if err != nil {
		return Conversation{}, err
	}
	banned, err := ledger.Banned(tx, c.Channel, c.Key, c.PartyID)
	if err != nil {
		return Conversation{}, err
	}
	preview, err := previewOf(tx, c.ID)
	if err != nil {
		return Conversation{}, err
	}
	drafts, err := ledger.Drafts(tx, c.ID)
	h := c.Handoff
	return Conversation{
		ID: c.ID.String(), Channel: c.Channel, Key: c.Key,
		Title: details.Title, URL: details.URL, Metadata: details.Metadata, Party: details.Party,
		Handoff: Handoff{h.State, h.Version, orNull(h.Operator), orNull(h.Reason), h.Since},
		Closed:  h.Closed, Banned: banned, Unanswered: c.Unanswered(), LastSeq: c.HeadSeq,
		CreatedAt: c.CreatedAt.Std(), ActivityAt: c.ActivityAt.Std(), Preview: preview, Drafts: drafts,
	}, err
}

// previewOf passes over suppressed text, which was never part of the exchange.
func previewOf(tx *sqlstore.Tx, id ledger.ConversationID) (*Preview, error) {
	var p Preview
	err := tx.QueryRow(`SELECT role, SUBSTR(text, 1, 1000) FROM entries WHERE conversation_id = $1 AND kind = 'message'
		AND (role <> 'agent' OR facts NOT LIKE '%"decision":"suppress"%') ORDER BY seq DESC LIMIT 1`, id).Scan(&p.Role, &p.Text)
	if err != nil {
		return nil, ledger.Optional(err)
	}
	p.Text = payload.Clip(strings.Join(strings.Fields(p.Text), " "), maxPreview)
	return &p, nil
}

// inConversation runs fn on a conversation. One that the operator may not see is not found.
func inConversation[T any](ctx context.Context, r *Reader, o *auth.Operator, id string, fn func(*sqlstore.Tx, *ledger.Conversation) (T, error)) (T, error) {
	return read(ctx, r, func(tx *sqlstore.Tx) (none T, err error) {
		c, err := conversationRow(tx, ledger.ParseID[ledger.ConversationID](id))
		switch {
		case err != nil:
			return none, err
		case !o.May(c.Channel):
			return none, ledger.ErrNotFound
		}
		return fn(tx, c)
	})
}

func read[T any](ctx context.Context, r *Reader, fn func(*sqlstore.Tx) (T, error)) (result T, err error) {
	err = r.Ledger.DB.Read(ctx, func(tx *sqlstore.Tx) (err error) {
		result, err = fn(tx)
		return err
	})
	return result, err
}

func conversationRow(tx *sqlstore.Tx, id ledger.ConversationID) (*ledger.Conversation, error) {
	return ledger.ScanConversation(tx.QueryRow(`SELECT `+ledger.ConversationColumns+` FROM conversations c WHERE c.id = $1`, id))
}

// Conversation returns one conversation.
func (r *Reader) Conversation(ctx context.Context, o *auth.Operator, id string) (Conversation, error) {
	return inConversation(ctx, r, o, id, ConversationOf)
}

// Entries lists a conversation's log from after a seq, oldest first.
func (r *Reader) Entries(ctx context.Context, o *auth.Operator, id string, after int64, p Page) (List[Entry], error) {
	at, err := r.start("entries", p, after)
	if err != nil {
		return List[Entry]{}, err
	}
	return inConversation(ctx, r, o, id, func(tx *sqlstore.Tx, c *ledger.Conversation) (List[Entry], error) {
		from := min(at.major, c.HeadSeq)
		entries, err := EntriesBetween(tx, c.ID, from, from+int64(p.Limit)+1)
		return paged(r, "entries", p, entries, func(e Entry) (Entry, position) {
			r.Files.Link(e.Attachments, tx.Now())
			return e, position{major: e.Seq}
		}), err
	})
}

// Takeover is one time that a person took a conversation.
type Takeover struct {
	Seq      int64         `json:"seq"`
	At       time.Time     `json:"at"`
	Operator string        `json:"operator"`
	Name     string        `json:"name"`
	From     handoff.State `json:"from"`
	// FromOperator is the colleague who held it before.
	FromOperator *string `json:"from_operator"`
	Version      int64   `json:"version"`
}

// Takeovers lists a conversation's takeovers, oldest first, straight from its log.
func (r *Reader) Takeovers(ctx context.Context, o *auth.Operator, id string, p Page) (List[Takeover], error) {
	at, err := r.start("takeovers", p, 0)
	if err != nil {
		return List[Takeover]{}, err
	}
	return inConversation(ctx, r, o, id, func(tx *sqlstore.Tx, c *ledger.Conversation) (List[Takeover], error) {
		changes, err := sqlstore.Query(tx, scanEntry, selectEntries+` AND e.kind = 'handoff' ORDER BY e.seq`, c.ID, at.major, c.HeadSeq)
		changes = slices.DeleteFunc(changes, func(e Entry) bool { return e.Action != string(handoff.Takeover) || e.Handoff == nil })
		return paged(r, "takeovers", p, changes, func(e Entry) (Takeover, position) {
			h := e.Handoff
			return Takeover{e.Seq, e.At, h.Operator, e.Author.Name, h.From, orNull(h.FromOperator), h.Version}, position{major: e.Seq}
		}), err
	})
}
