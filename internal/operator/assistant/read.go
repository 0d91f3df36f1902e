package assistant

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"chatgateway/internal/knowledge"
	"chatgateway/internal/lib/payload"
	"chatgateway/internal/record/views"
)

// The sizes of answers.
const (
	pageConversations = 25
	pageEntries       = 40
	passagesPerBase   = 5
)

type listRequest struct {
	Queue   string `json:"queue,omitempty" jsonschema:"waiting (the default), mine, drafts or open"`
	Channel string `json:"channel,omitempty" jsonschema:"only this channel"`
	Cursor  string `json:"cursor,omitempty" jsonschema:"the next_cursor of the page before"`
}

type conversations struct {
	Items      []conversation `json:"conversations"`
	NextCursor string         `json:"next_cursor,omitempty"`
}

func (a Assistant) list(ctx context.Context, r listRequest) (conversations, error) {
	filter := views.ConversationFilter{Channel: r.Channel, Closed: "false"}
	switch cmp.Or(r.Queue, "waiting") {
	case "waiting":
		filter.State = "requested"
	case "mine":
		filter.Operator = a.Operator.ID
	case "drafts":
		filter.Drafts = "true"
	case "open":
	default:
		return conversations{}, fmt.Errorf("%w: queue must be waiting, mine, drafts or open", views.ErrBadQuery)
	}
	return a.page(ctx, filter, r.Cursor)
}

type searchRequest struct {
	Query  string `json:"query" jsonschema:"words that must all occur, in messages, notes, titles or names"`
	Cursor string `json:"cursor,omitempty" jsonschema:"the next_cursor of the page before"`
}

func (a Assistant) search(ctx context.Context, r searchRequest) (conversations, error) {
	const longestQuery = 500
	return a.page(ctx, views.ConversationFilter{Text: payload.Clip(r.Query, longestQuery)}, r.Cursor)
}

func (a Assistant) page(ctx context.Context, f views.ConversationFilter, cursor string) (conversations, error) {
	f.Channel, f.Text = payload.Clean(f.Channel), payload.Clean(f.Text)
	list, err := a.Views.Conversations(ctx, a.Operator, f, views.Page{Limit: pageConversations, Cursor: cursor})
	page := conversations{Items: []conversation{}}
	for _, c := range list.Items {
		page.Items = append(page.Items, conversationOf(c))
	}
	if list.NextCursor != nil {
		page.NextCursor = *list.NextCursor
	}
	return page, err
}

type readRequest struct {
	Conversation string `json:"conversation_id"`
	After        *int64 `json:"after_seq,omitempty" jsonschema:"read on from this seq; 0 is the beginning"`
}

type transcript struct {
	Conversation conversation `json:"conversation"`
	Entries      []entry      `json:"entries"`
}

func (a Assistant) read(ctx context.Context, r readRequest) (transcript, error) {
	c, err := a.Views.Conversation(ctx, a.Operator, r.Conversation)
	if err != nil {
		return transcript{}, err
	}
	filter := views.EntryFilter{After: max(0, *cmp.Or(r.After, new(c.LastSeq-pageEntries)))}
	list, err := a.Views.Entries(ctx, a.Operator, c.ID, filter, views.Page{Limit: pageEntries})
	t := transcript{conversationOf(c), []entry{}}
	for _, e := range list.Items {
		t.Entries = append(t.Entries, entryOf(e))
	}
	return t, err
}

type knowledgeRequest struct {
	Question string `json:"query" jsonschema:"the question, in plain words"`
}

type passages struct {
	Items []knowledge.Passage `json:"passages"`
}

func (a Assistant) searchKnowledge(ctx context.Context, r knowledgeRequest) (passages, error) {
	found, question := []knowledge.Passage{}, knowledge.Question{Text: payload.Clean(r.Question)}
	for _, id := range slices.Sorted(maps.Keys(a.Knowledge)) {
		found = append(found, a.Knowledge[id].Search(ctx, question, passagesPerBase)...)
	}
	slices.SortStableFunc(found, func(a, b knowledge.Passage) int { return cmp.Compare(b.Score, a.Score) })
	return passages{found}, nil
}
