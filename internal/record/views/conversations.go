package views

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"chatgateway/channels"
	"chatgateway/handoff"
	"chatgateway/internal/auth"
	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/lib/payload"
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
	// ContactID is nil for a party without an id. ContactName is set if the team has given one.
	ContactID    *string    `json:"contact_id"`
	ContactName  string     `json:"contact_name,omitempty"`
	Assignee     *string    `json:"assignee"`
	Tags         []string   `json:"tags"`
	SnoozedUntil *time.Time `json:"snoozed_until"`
	// HolderName also names a holder who is known only from a platform.
	HolderName string `json:"holder_name,omitempty"`
	// Score is the party's rating of the last close that they were asked about.
	Score int `json:"score,omitempty"`
	// Viewers are the colleagues who have it open. A list leaves them out.
	Viewers []Viewer `json:"viewers,omitempty"`
	// Waiting says that the party waits for a person: for one to come, or for the holder to answer.
	Waiting bool `json:"waiting"`
	// Releasable says that it has held messages.
	Releasable bool `json:"releasable,omitempty"`
	// RepliesRefused says that a reply could only go to the banned, or to a party who has opted out.
	RepliesRefused bool      `json:"replies_refused"`
	OptedOutAt     time.Time `json:"opted_out_at,omitzero"`
	Window         *Window   `json:"window,omitempty"`
	// PreviewSeq is the entry that Preview is of.
	PreviewSeq int64 `json:"preview_seq,omitempty"`
	// Preview is nil until there is a message.
	Preview *Preview `json:"preview"`
	// Drafts counts the replies that wait for approval.
	Drafts int64 `json:"drafts"`
	// DraftSeqs are the entries of the oldest of them.
	DraftSeqs []int64 `json:"draft_seqs,omitempty"`
	// Summary is the note that the agent left for whoever takes over.
	Summary *Summary `json:"summary,omitempty"`
	// Match is set in the results of a search.
	Match *Match `json:"match,omitempty"`
}

// Window is the time in which a platform takes replies.
type Window struct {
	// EndsAt is nil until the party has written.
	EndsAt *time.Time `json:"ends_at"`
	// Invites says that a later reply waits while the party is invited to write again.
	Invites bool `json:"invites"`
}

func (r *Reader) windowOf(c *ledger.Conversation) *Window {
	policy := r.Ledger.Policy(c.Channel)
	if policy.Window == 0 {
		return nil
	}
	return &Window{timeOrNull(c.Reach().WindowEnd()), policy.Invites}
}

// Preview is the start of the last message that the party wrote or received.
type Preview struct {
	Role channels.Role `json:"role"`
	Text string        `json:"text"`
	// File names the first attachment of a message without text.
	File string `json:"file,omitempty"`
}

// Summary is the agent's account of a conversation.
type Summary struct {
	Seq  int64  `json:"seq"`
	Text string `json:"text"`
}

func summaryOf(tx *sqlstore.Tx, c *ledger.Conversation) (*Summary, error) {
	if c.SummarySeq() == 0 {
		return nil, nil
	}
	note, err := ledger.ReadEntry(tx, c.ID, c.SummarySeq())
	if err != nil || note.Facts.Erased {
		return nil, err
	}
	return &Summary{note.Seq, note.Text}, nil
}

const (
	maxPreview   = 160
	maxDraftSeqs = 20
)

// Handoff says who answers.
type Handoff struct {
	State    handoff.State `json:"state"`
	Version  int64         `json:"version"`
	Operator *string       `json:"operator"`
	Reason   *string       `json:"reason"`
	Since    time.Time     `json:"since"`
}

// ConversationOf returns the view of a conversation's row.
func (r *Reader) ConversationOf(tx *sqlstore.Tx, c *ledger.Conversation) (Conversation, error) {
	details, err := ReadDetails(tx, c)
	if err != nil {
		return Conversation{}, err
	}
	banned, err := ledger.Banned(tx, c.Channel, c.Key, c.PartyID)
	if err != nil {
		return Conversation{}, err
	}
	refused := c.Reach().OptedOutAt() != 0
	if banned {
		refused, err = ledger.RepliesRefused(tx, c)
		if err != nil {
			return Conversation{}, err
		}
	}
	preview, previewSeq, err := r.previewOf(tx, c)
	if err != nil {
		return Conversation{}, err
	}
	summary, err := summaryOf(tx, c)
	if err != nil {
		return Conversation{}, err
	}
	contact, contactName, err := contactOfParty(tx, c.Channel, c.PartyID)
	if err != nil {
		return Conversation{}, err
	}
	drafts, err := ledger.Drafts(tx, c.ID)
	h := c.Handoff
	var holder string
	if h.State == handoff.Person {
		holder = c.HolderName()
	}
	return Conversation{
		ID: c.ID.String(), Channel: c.Channel, Key: c.Key,
		Title: details.Title, URL: details.URL, Metadata: details.Metadata, Party: details.Party,
		Handoff: Handoff{h.State, h.Version, orNull(h.Operator), orNull(h.Reason), h.Since},
		Closed:  h.Closed, Banned: banned, Unanswered: c.Unanswered(), Waiting: c.Waiting(), LastSeq: c.HeadSeq,
		CreatedAt: c.CreatedAt.Std(), ActivityAt: c.ActivityAt.Std(),
		Preview: preview, PreviewSeq: previewSeq, RepliesRefused: refused, Summary: summary,
		Drafts: int64(len(drafts)), DraftSeqs: drafts[:min(len(drafts), maxDraftSeqs)], Releasable: c.Held().Any(),
		ContactID: orNull(contact.String()), ContactName: contactName, Score: c.Ratings().Score(),
		OptedOutAt: c.Reach().OptedOutAt().Std(), Window: r.windowOf(c), HolderName: holder,
		Assignee: orNull(c.Assignee), Tags: c.Tags().List(), SnoozedUntil: timeOrNull(c.SnoozedUntil),
	}, err
}

// previewOf passes over replies that have not reached the party.
func (r *Reader) previewOf(tx *sqlstore.Tx, c *ledger.Conversation) (_ *Preview, seq int64, err error) {
	var p Preview
	var sentFromHere bool
	var facts string
	err = tx.QueryRow(`SELECT e.seq, e.role, SUBSTR(e.text, 1, 1000), d.id IS NOT NULL,
			CASE WHEN e.text = '' THEN e.facts ELSE '' END FROM entries e
		LEFT JOIN deliveries d ON d.conversation_id = e.conversation_id AND d.seq = e.seq AND d.kind = 'reply'
		WHERE e.conversation_id = $1 AND e.kind = 'message' AND COALESCE(d.state, 'sent') IN ('sent', 'recorded')
		ORDER BY e.seq DESC LIMIT 1`, c.ID).Scan(&seq, &p.Role, &p.Text, &sentFromHere, &facts)
	var revision *ledger.Entry
	if err == nil && c.Revisions().Any() {
		revision, err = ledger.LatestRevision(tx, c.ID, seq)
	}
	if err != nil {
		return nil, 0, stored.Optional(err)
	}
	if revision != nil {
		p.Text, facts = payload.Clip(revision.Text, 1000), ""
	}
	if sentFromHere {
		p.Text = r.Markdown.Plain(p.Text)
	}
	p.Text, p.File = previewLine(p.Text), previewLine(gjson.Get(facts, "attachments.0.name").Str)
	return &p, seq, nil
}

func previewLine(text string) string {
	return payload.Clip(payload.OneLine(text), maxPreview)
}

// Conversation returns one conversation.
func (r *Reader) Conversation(ctx context.Context, o *auth.Operator, id string) (Conversation, error) {
	view, err := inConversation(ctx, r, o, id, func(tx *sqlstore.Tx, c *ledger.Conversation) (Conversation, error) {
		view, err := r.ConversationOf(tx, c)
		if err == nil {
			view.Viewers, err = ViewersOf(tx, c.ID)
		}
		return view, err
	})
	view.Viewers = slices.DeleteFunc(view.Viewers, func(v Viewer) bool { return v.ID == o.ID })
	shown := []Conversation{view}
	r.addContacts(ctx, shown)
	return shown[0], err
}
