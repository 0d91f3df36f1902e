package views

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"chatgateway/internal/auth"
	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/lib/label"
	"chatgateway/internal/record/search"
	"chatgateway/sqlstore"
)

// ConversationFilter narrows the list. An empty field lets everything through.
type ConversationFilter struct {
	State   string
	Channel string
	// Closed is "true" or "false".
	Closed string
	// Text's words must all occur in one entry, or in the conversation's heading.
	Text string
	// Operator is the id of the holder.
	Operator string
	// Drafts is "true" for those with a reply that waits for approval, or "false" for those without.
	Drafts string
	// Contact and Assignee are ids.
	Contact, Assignee, Tag string
	// Snoozed is "true" or "false". A filter that names a queue of work leaves the snoozed out unless it is "true".
	Snoozed string
}

// settled returns the filter as it is applied.
func (f ConversationFilter) settled() (ConversationFilter, error) {
	f.Text = strings.TrimSpace(f.Text)
	if f.State != "" || f.Operator != "" || f.Assignee != "" || f.Drafts == "true" {
		f.Snoozed = cmp.Or(f.Snoozed, "false")
	}
	if tag, err := label.Parse(f.Tag); err == nil {
		f.Tag = tag
	}
	return f, cmp.Or(oneOf("state", f.State, "agent", "requested", "person"), oneOf("closed", f.Closed, "true", "false"),
		oneOf("drafts", f.Drafts, "true", "false"), oneOf("snoozed", f.Snoozed, "true", "false"))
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
	if f.Operator != "" {
		return slices.DeleteFunc(queues, func(queue string) bool { return queue != "person" })
	}
	return queues
}

// applyWithinQueue adds the conditions on a conversation c beside its channel and queue.
func (f ConversationFilter) applyWithinQueue(q *query) *query {
	if f.Operator != "" {
		q.where(`c.operator = ?`, f.Operator)
	}
	if f.Drafts != "" {
		const hasDraft = `EXISTS (SELECT 1 FROM deliveries d WHERE d.conversation_id = c.id AND d.state = 'draft')`
		q.where(hasDraft+` = ?`, f.Drafts == "true")
	}
	if f.Assignee != "" {
		q.where(`c.assignee = ? AND c.assignee <> ''`, f.Assignee)
	}
	if f.Snoozed != "" {
		q.where(map[string]string{"true": `c.snoozed_until > 0`, "false": `c.snoozed_until = 0`}[f.Snoozed])
	}
	if f.Tag != "" {
		q.where(`EXISTS (SELECT 1 FROM tags WHERE conversation_id = c.id AND tag = ?)`, f.Tag)
	}
	if f.Contact != "" {
		q.where(matchesContact, stored.ParseID[stored.ContactID](f.Contact))
	}
	return q
}

// applyAll adds the whole filter, for conversations c that were reached from another table.
func (f ConversationFilter) applyAll(q *query, o *auth.Operator) *query {
	inQueues := `c.queue IN ('` + strings.Join(f.queues(), `', '`) + `')`
	return f.applyWithinQueue(q).within(o, "c.channel", f.Channel).where(inQueues)
}

// Conversations lists conversations, newest activity first. A search puts closer matches before that.
func (r *Reader) Conversations(
	ctx context.Context, o *auth.Operator, f ConversationFilter, p Page,
) (List[Conversation], error) {
	at, err := r.pageStart("conversations", p, math.MaxInt64)
	f, badFilter := f.settled()
	err = cmp.Or(err, badFilter)
	if err == nil && (f.Text != "" || f.Contact != "") {
		err = search.CatchUp(ctx, r.Ledger.DB)
	}
	if err != nil {
		return List[Conversation]{}, err
	}
	page, err := read(ctx, r, func(tx *sqlstore.Tx) (page List[Conversation], err error) {
		var found []position
		results := newSearchResults(f.Text)
		switch {
		case f.Text != "":
			found, err = results.find(tx, r.Ledger.DB.Shared(), o, f)
		case f.Contact != "":
			found, err = ofContact(tx, o, f, at, p)
		case f.Drafts == "true":
			found, err = withDrafts(tx, o, f, at, p)
		default:
			found, err = r.byActivity(tx, o, f, at, p)
		}
		if err != nil {
			return page, err
		}
		found = slices.DeleteFunc(found, func(other position) bool { return newestFirst(other, at) <= 0 })
		slices.SortFunc(found, newestFirst)
		return listed(r, "conversations", p, found, func(at position) (Conversation, position, error) {
			view, err := r.listedConversation(tx, stored.ConversationID(at.minor), results)
			return view, at, err
		})
	})
	r.addContacts(ctx, page.Items)
	return page, err
}

func (r *Reader) listedConversation(
	tx *sqlstore.Tx, id stored.ConversationID, results searchResults,
) (Conversation, error) {
	c, err := r.conversationRow(tx, id)
	if err != nil {
		return Conversation{}, err
	}
	view, err := r.ConversationOf(tx, c)
	if seq, matched := results.seqs[id]; err == nil && matched {
		view.Match, err = r.matchIn(tx, c, seq, results.query)
	}
	return view, err
}

func newestFirst(a, b position) int {
	return cmp.Or(cmp.Compare(b.major, a.major), cmp.Compare(b.minor, a.minor))
}

func scanPosition(row sqlstore.Row) (at position, err error) {
	err = row.Scan(&at.major, &at.minor)
	return at, err
}

func fetchAfter(tx *sqlstore.Tx, q *query, at position, p Page) ([]position, error) {
	q.where(`(c.activity_at, c.id) < (?, ?)`, at.major, at.minor)
	return fetch(tx, q, `c.activity_at DESC, c.id DESC`, p, scanPosition)
}

// chosenChannels returns the operator's channels, or of them the one asked for.
func (r *Reader) chosenChannels(tx *sqlstore.Tx, o *auth.Operator, channel string) ([]string, error) {
	names, err := r.Ledger.Channels(tx, o.May)
	return slices.DeleteFunc(names, func(name string) bool { return cmp.Or(channel, name) != name }), err
}

// byActivity reads one short run of an index for each channel and queue, so a page's cost does not grow with the store.
func (r *Reader) byActivity(
	tx *sqlstore.Tx, o *auth.Operator, f ConversationFilter, at position, p Page,
) (found []position, err error) {
	names, err := r.chosenChannels(tx, o, f.Channel)
	if err != nil {
		return nil, err
	}
	for _, channel := range names {
		for _, queue := range f.queues() {
			run, err := f.run(tx, channel, queue, at, p)
			if err != nil {
				return nil, err
			}
			found = append(found, run...)
		}
	}
	return found, nil
}

func (f ConversationFilter) run(tx *sqlstore.Tx, channel, queue string, at position, p Page) ([]position, error) {
	if f.Tag == "" || f.Assignee != "" || f.Snoozed == "true" {
		q := &query{text: `SELECT c.activity_at, c.id FROM conversations c WHERE`}
		return fetchAfter(tx, f.applyWithinQueue(q.where(`c.channel = ? AND c.queue = ?`, channel, queue)), at, p)
	}
	q := &query{text: `SELECT t.activity_at, t.conversation_id FROM tags t CROSS JOIN conversations c WHERE`}
	q.where(`t.channel = ? AND t.tag = ? AND t.queue = ? AND c.id = t.conversation_id`, channel, f.Tag, queue)
	q.where(`(t.activity_at, t.conversation_id) < (?, ?)`, at.major, at.minor)
	f.Tag = ""
	return fetch(tx, f.applyWithinQueue(q), `t.activity_at DESC, t.conversation_id DESC`, p, scanPosition)
}

// withDrafts starts from the drafts, which are few. CROSS JOIN holds SQLite to that order.
func withDrafts(tx *sqlstore.Tx, o *auth.Operator, f ConversationFilter, at position, p Page) ([]position, error) {
	q := &query{text: `SELECT DISTINCT c.activity_at, c.id FROM deliveries d CROSS JOIN conversations c WHERE`}
	f.Drafts = ""
	return fetchAfter(tx, f.applyAll(q.where(ledger.IsDraft+` AND c.id = d.conversation_id`), o), at, p)
}
