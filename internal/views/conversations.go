package views

import (
	"cmp"
	"context"
	"encoding/json"
	"math"
	"slices"
	"strings"
	"time"

	"chatgateway/channels"
	"chatgateway/handoff"
	"chatgateway/internal/auth"
	"chatgateway/internal/ledger"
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
}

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
	h := c.Handoff
	return Conversation{
		ID: c.ID.String(), Channel: c.Channel, Key: c.Key,
		Title: details.Title, URL: details.URL, Metadata: details.Metadata, Party: details.Party,
		Handoff: Handoff{h.State, h.Version, orNull(h.Operator), orNull(h.Reason), h.Since},
		Closed:  h.Closed, Banned: banned, Unanswered: c.Unanswered(), LastSeq: c.HeadSeq,
		CreatedAt: c.CreatedAt.Std(), ActivityAt: c.ActivityAt.Std(),
	}, err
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

// ConversationFilter narrows the list. An empty field lets everything through.
type ConversationFilter struct {
	State   string
	Channel string
	// Closed is "true" or "false".
	Closed string
	// Text must occur in the key, the title, the party's name or an entry.
	Text string
}

func (f ConversationFilter) queues() (queues []string) {
	for _, state := range []string{"agent", "requested", "person"} {
		if f.Closed != "true" && cmp.Or(f.State, state) == state {
			queues = append(queues, state)
		}
	}
	if f.Closed != "false" && cmp.Or(f.State, "agent") == "agent" {
		queues = append(queues, ledger.QueueClosed)
	}
	return queues
}

// Conversations lists conversations, newest activity first. It merges one short
// run of the activity index for each channel and queue, so no filter needs an
// index of its own and none makes a page cost more as the store grows.
func (r *Reader) Conversations(ctx context.Context, o *auth.Operator, f ConversationFilter, p Page) (List[Conversation], error) {
	at, err := r.start("conversations", p, math.MaxInt64)
	err = cmp.Or(err, oneOf("state", f.State, "agent", "requested", "person"), oneOf("closed", f.Closed, "true", "false"))
	if err != nil {
		return List[Conversation]{}, err
	}
	return read(ctx, r, func(tx *sqlstore.Tx) (page List[Conversation], err error) {
		names, err := r.channelNames(tx, o)
		var found []position
		for _, channel := range names {
			for _, queue := range f.queues() {
				if err == nil && cmp.Or(f.Channel, channel) == channel {
					var run []position
					run, err = activityRun(tx, channel, queue, f.Text, at, p)
					found = append(found, run...)
				}
			}
		}
		slices.SortFunc(found, func(a, b position) int { return cmp.Or(cmp.Compare(b.major, a.major), cmp.Compare(b.minor, a.minor)) })
		page = paged(r, "conversations", p, found, func(at position) (view Conversation, _ position) {
			c, failed := conversationRow(tx, ledger.ConversationID(at.minor))
			if failed == nil {
				view, failed = ConversationOf(tx, c)
			}
			err = cmp.Or(err, failed)
			return view, at
		})
		return page, err
	})
}

func activityRun(tx *sqlstore.Tx, channel, queue, text string, at position, p Page) ([]position, error) {
	q := &query{text: `SELECT c.activity_at, c.id FROM conversations c WHERE`}
	q.where(`c.channel = ? AND c.queue = ? AND (c.activity_at, c.id) < (?, ?)`, channel, queue, at.major, at.minor)
	if text != "" {
		like := "%" + strings.NewReplacer(`\`, `\\`, "%", `\%`, "_", `\_`).Replace(text) + "%"
		q.where(`(EXISTS (SELECT 1 FROM conversation_details d WHERE d.conversation_id = c.id
				AND LOWER(c.key || ' ' || d.title || ' ' || d.party_name) LIKE LOWER(?) ESCAPE '\')
			OR EXISTS (SELECT 1 FROM entries e WHERE e.conversation_id = c.id AND LOWER(e.text) LIKE LOWER(?) ESCAPE '\'))`, like, like)
	}
	return fetch(tx, q, `c.activity_at DESC, c.id DESC`, p, func(row sqlstore.Row) (at position, err error) {
		err = row.Scan(&at.major, &at.minor)
		return at, err
	})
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
