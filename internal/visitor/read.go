package visitor

import (
	"context"
	"encoding/json"
	"hash/crc32"
	"slices"
	"strconv"
	"time"

	"chatgateway/channels"
	"chatgateway/handoff"
	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/record/views"
	"chatgateway/sqlstore"
)

// Item is an entry as its visitor sees it. It is built field by field, so that
// nothing added to entries later can leak.
type Item struct {
	Seq int64 `json:"seq"`
	// ID is the one under which the visitor sent it.
	ID     string `json:"id,omitempty"`
	Author Author `json:"author"`
	Text   string `json:"text"`
	// HTML is a reply's Markdown, rendered safely.
	HTML        string            `json:"html,omitempty"`
	At          time.Time         `json:"at"`
	Attachments []ledger.File     `json:"attachments,omitempty"`
	Choices     []channels.Choice `json:"choices,omitempty"`
	Sources     []channels.Source `json:"sources,omitempty"`
	Choice      *channels.Press   `json:"choice,omitempty"`
	// Erased says that an owner has removed its words and files.
	Erased bool `json:"erased,omitempty"`
}

// Preview is the agent's answer so far. Its text is empty if there is none.
type Preview struct {
	Text string `json:"text"`
	HTML string `json:"html,omitempty"`
}

// Author is who speaks.
type Author struct {
	Role channels.Role `json:"role"`
	Name string        `json:"name"`
}

// Status is what a visitor may know of their conversation besides its messages.
type Status struct {
	// ConversationID is empty before the first message. If it changes, the whole history has been erased.
	ConversationID string        `json:"conversation_id,omitempty"`
	Handoff        handoff.State `json:"handoff"`
	// Operator is the name of the person who holds the conversation.
	Operator string `json:"operator,omitempty"`
	Typing   bool   `json:"typing"`
	// Closed says that an operator has ended the conversation. The visitor's next message opens it again.
	Closed bool `json:"closed,omitempty"`
	// Seen is the seq up to which the visitor has read, on any browser.
	Seen int64 `json:"seen,omitempty"`
	// Erasures counts the times that an owner has erased an entry. When it grows, read the history again.
	Erasures int `json:"erasures,omitempty"`
	// TakesEmail says that the visitor may now leave an address, and Email is the one that they left.
	TakesEmail bool   `json:"takes_email,omitempty"`
	Email      string `json:"email,omitempty"`
	// TakesRating says that the visitor may now rate the conversation, and Score is their answer so far.
	TakesRating bool `json:"takes_rating,omitempty"`
	Score       int  `json:"score,omitempty"`
	// Tag changes with the rest, so that a long poll can say what it already knows.
	Tag string `json:"tag"`
}

// digest covers every field, so that one added later also ends a long poll.
func (s Status) digest() string {
	encoded, _ := json.Marshal(s) // plain fields always encode
	return strconv.FormatUint(uint64(crc32.ChecksumIEEE(encoded)), 36)
}

// Update is the news after some seq.
type Update struct {
	Items []Item `json:"items"`
	// NextCursor is set if more items can be read at once.
	NextCursor *string `json:"next_cursor"`
	Status     Status  `json:"status"`

	// Preview is read only for a follower that asks.
	Preview Preview `json:"-"`

	conversation stored.ConversationID
	// through is the last seq that was looked at, seen or not.
	through int64
}

const (
	// pageBytes ends a page with the item that reaches it.
	pageBytes = 256 << 10
	// pageCost covers a page's rows, their HTML and their JSON.
	pageCost = 4 * pageBytes
)

// Read returns up to limit items after a seq, and fewer if they are large.
func (c *Channel) Read(ctx context.Context, v Visitor, after int64, limit int) (Update, error) {
	return c.read(ctx, v, after, limit, false)
}

func (c *Channel) read(ctx context.Context, v Visitor, after int64, limit int, previews bool) (u Update, err error) {
	room, err := c.core.Pages.Await(ctx, pageCost)
	if err != nil {
		return u, err
	}
	defer room.Release()
	err = c.core.Ledger.DB.Read(ctx, func(tx *sqlstore.Tx) error {
		u = Update{Items: []Item{}, Status: Status{Handoff: handoff.Agent}, through: after}
		conversation, err := c.conversation(tx, v)
		if conversation == nil {
			return err
		}
		u.conversation = conversation.ID
		u.Status, err = c.status(tx, conversation)
		if err != nil {
			return err
		}
		if previews {
			u.Preview.Text, err = c.preview(tx, conversation)
		}
		if err != nil || after >= conversation.HeadSeq {
			return err
		}
		u.Items, u.through, err = c.items(tx, conversation, after, limit)
		if u.through < conversation.HeadSeq {
			u.endAt(u.through)
		}
		return err
	})
	u.Status.Tag = u.Status.digest()
	c.render(&u)
	return u, err
}

// preview leaves out a draft, which may never be sent.
func (c *Channel) preview(tx *sqlstore.Tx, conversation *ledger.Conversation) (string, error) {
	conversation.Policy = c.policy()
	text, decision, err := c.core.Previews.Read(tx, conversation)
	if decision != handoff.Deliver {
		return "", err
	}
	return text, err
}

func (u *Update) endAt(seq int64) { u.through, u.NextCursor = seq, new(strconv.FormatInt(seq, 10)) }

// render gives replies their HTML, and ends the page where that fills it.
func (c *Channel) render(u *Update) {
	if u.Preview.Text != "" {
		u.Preview.HTML = c.markdown.HTML(u.Preview.Text)
	}
	size := 0
	for i := range u.Items {
		item := &u.Items[i]
		if item.Author.Role == channels.RoleAgent || item.Author.Role == channels.RoleOperator {
			item.HTML = c.markdown.HTML(item.Text)
		}
		size += views.EncodedSize(item)
		if size >= pageBytes && i+1 < len(u.Items) {
			u.endAt(item.Seq)
			u.Items = slices.Delete(u.Items, i+1, len(u.Items))
			return
		}
	}
}

func (c *Channel) status(tx *sqlstore.Tx, conversation *ledger.Conversation) (Status, error) {
	s := Status{
		ConversationID: conversation.ID.String(), Handoff: conversation.Handoff.State,
		Closed: conversation.Handoff.Closed, Seen: conversation.Mail().SeenSeq(), Erasures: conversation.Erasures(),
	}
	if c.mailChannel != nil {
		s.TakesEmail, s.Email = s.Handoff != handoff.Agent, conversation.Mail().Address()
	}
	if conversation.Ratings().Asked(stored.TimeOf(tx.Now())) {
		s.TakesRating, s.Score = true, conversation.Ratings().Score()
	}
	var err error
	switch turn := conversation.LiveTurn(); {
	case s.Handoff == handoff.Person:
		err = tx.QueryRow(`SELECT author_name FROM entries WHERE conversation_id = $1 AND kind = 'handoff'
			ORDER BY seq DESC LIMIT 1`, int64(conversation.ID)).Scan(&s.Operator)
	case turn != 0 && c.policy().Mode != "approve": // a draft may never be sent
		var state string
		err = tx.QueryRow(`SELECT state FROM turns WHERE id = $1`, int64(turn)).Scan(&state)
		s.Typing = state == string(ledger.Running)
	}
	return s, stored.Optional(err)
}

// items returns a page of what the visitor may see after a seq, and the last seq that it looked at.
func (c *Channel) items(
	tx *sqlstore.Tx, conversation *ledger.Conversation, after int64, limit int,
) ([]Item, int64, error) {
	items, through, size := []Item{}, after, 0
	hasRoom := func() bool { return len(items) < limit && size < pageBytes }
	// Reading no further than the page could reach spares PostgreSQL from sending the whole transcript.
	for through < conversation.HeadSeq && hasRoom() {
		last := min(conversation.HeadSeq, through+int64(limit-len(items)))
		err := views.EntriesWhile(tx, conversation.ID, through, last, func(e views.Entry, stored int) bool {
			if e.SeenByParty() && !cameByMail(e, conversation.PartyID) {
				items, size = append(items, c.item(e, tx.Now())), size+stored
			}
			if !hasRoom() {
				last = e.Seq
			}
			return hasRoom()
		})
		if err != nil {
			return nil, after, err
		}
		through = last
	}
	ids, err := c.messageIDs(tx, conversation.ID, after, through)
	for i := range items {
		items[i].ID = ids[items[i].Seq]
	}
	return items, through, err
}

func (c *Channel) item(e views.Entry, now time.Time) Item {
	author := Author{e.Author.Role, e.Author.Name}
	item := Item{Seq: e.Seq, Author: author, Text: e.Text, At: e.At, Attachments: e.Attachments}
	item.Choices, item.Sources, item.Choice, item.Erased = e.Choices, e.Sources, e.Choice, e.Erased
	if e.Author.Role == channels.RoleAgent {
		item.Author.Name = c.settings.Strings["agent"] // the entry has its id in the configuration
	}
	c.core.Files.Link(item.Attachments, now)
	return item
}

// cameByMail reports whether a message is mail to or from the address that the visitor left.
// That may be anyone's, so the visitor is not shown it.
func cameByMail(e views.Entry, visitor string) bool {
	if e.Author.Role == channels.RoleParty {
		return e.Author.ID != visitor
	}
	return e.Author.Role == channels.RoleOperator && e.Delivery == nil
}

// messageIDs returns the visitor's own ids for the entries with after < seq <= last.
func (c *Channel) messageIDs(tx *sqlstore.Tx, id stored.ConversationID, after, last int64) (map[int64]string, error) {
	ids := map[int64]string{}
	err := tx.Each(func(row sqlstore.Row) error {
		var seq int64
		var messageID string
		err := row.Scan(&seq, &messageID)
		ids[seq] = messageID
		return err
	}, `SELECT e.seq, COALESCE((SELECT r.event_id FROM receipts r WHERE r.channel = $4 AND r.number = e.receipt), '')
		FROM entries e WHERE e.conversation_id = $1 AND e.seq > $2 AND e.seq <= $3 AND e.receipt > 0`,
		int64(id), after, last, c.id)
	return ids, err
}
