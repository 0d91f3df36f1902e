// Package gaps shows operators the questions that the agents' knowledge had no answer for.
// It keeps no words of its own, so a gap follows what is edited, erased or forgotten.
package gaps

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"chatgateway/internal/auth"
	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/alerts"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/lib/payload"
	"chatgateway/internal/record/views"
	"chatgateway/sqlstore"
)

const (
	// newest is how many of a channel's askings are grouped, and shown how many of a gap's are listed.
	newest        = 2000
	shown         = 5
	questionChars = 500
	answerChars   = 10_000
)

// Gap is like questions together.
type Gap struct {
	ID string `json:"id"`
	// Question is the first one's words.
	Question    string    `json:"question"`
	Count       int       `json:"count"`
	LastAskedAt time.Time `json:"last_asked_at"`
	// Answer is the latest that a person gave among Conversations.
	Answer string `json:"answer,omitempty"`
	// Conversations are the latest askings, newest first.
	Conversations []Asking `json:"conversations"`
}

// Asking is one turn without an answer, and what a person then said.
type Asking struct {
	ConversationID string    `json:"id"`
	Channel        string    `json:"channel"`
	Seq            int64     `json:"seq"`
	Question       string    `json:"question"`
	At             time.Time `json:"at"`
	Answer         string    `json:"answer,omitempty"`
	AnsweredBy     string    `json:"answered_by,omitempty"`

	row int64
}

// Store reads and dismisses gaps.
type Store struct{ Ledger *ledger.Ledger }

func idOf(members []Asking) string { return "gap_" + strconv.FormatInt(members[0].row, 10) }

// List returns a page of the gaps on an operator's channels, most asked first. Its cursor is a place in that order.
func (s Store) List(ctx context.Context, o *auth.Operator, p views.Page) (list views.List[Gap], err error) {
	from, err := strconv.Atoi(cmp.Or(p.Cursor, "0"))
	if err != nil || from < 0 {
		return list, fmt.Errorf("%w: cursor must be a next_cursor of this list", views.ErrBadQuery)
	}
	err = s.Ledger.DB.Read(ctx, func(tx *sqlstore.Tx) error {
		groups, err := s.read(tx, o)
		list = views.List[Gap]{Items: []Gap{}}
		size := 0
		for at := from; at < len(groups) && err == nil; at++ {
			if len(list.Items) == p.Limit || size >= 1<<20 {
				list.NextCursor = new(strconv.Itoa(at))
				break
			}
			var gap Gap
			gap, err = describe(tx, groups[at])
			list.Items, size = append(list.Items, gap), size+views.EncodedSize(gap)
		}
		return err
	})
	return list, err
}

// Dismiss takes a gap off the list. If its question is asked again, that is a new one.
func (s Store) Dismiss(ctx context.Context, o *auth.Operator, id string) error {
	var groups [][]Asking
	err := s.Ledger.DB.Read(ctx, func(tx *sqlstore.Tx) (err error) {
		groups, err = s.read(tx, o)
		return err
	})
	at := slices.IndexFunc(groups, func(members []Asking) bool { return idOf(members) == id })
	if err != nil || at < 0 {
		return cmp.Or(err, stored.ErrNotFound)
	}
	return s.Ledger.Write(ctx, func(tx *ledger.Tx) error {
		for _, member := range groups[at] {
			if err := tx.DropGap(member.row); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s Store) read(tx *sqlstore.Tx, o *auth.Operator) ([][]Asking, error) {
	byRow := map[int64]Asking{}
	add := func(row sqlstore.Row) error {
		var a Asking
		var conversation stored.ConversationID
		var at stored.Time
		err := row.Scan(&a.row, &conversation, &a.Channel, &a.Seq, &at, &a.Question)
		a.ConversationID, a.At = conversation.String(), at.Std()
		a.Question = payload.Clip(payload.Join("\n", byRow[a.row].Question, a.Question), questionChars)
		if a.Question != "" {
			byRow[a.row] = a
		}
		return err
	}
	for channel := range s.Ledger.Policies {
		if !o.May(channel) {
			continue
		}
		err := tx.Each(add, `SELECT g.id, g.conversation_id, g.channel, g.last_seq, g.at,
				SUBSTR(`+ledger.LatestText+`, 1, $3)
			FROM (SELECT * FROM gaps WHERE channel = $1 ORDER BY id DESC LIMIT $2) g
			JOIN entries e ON e.conversation_id = g.conversation_id AND e.seq > g.after_seq AND e.seq <= g.last_seq AND e.asks
			ORDER BY g.id, e.seq`, channel, newest, questionChars+1)
		if err != nil {
			return nil, err
		}
	}
	return group(slices.SortedFunc(maps.Values(byRow), func(a, b Asking) int { return cmp.Compare(a.row, b.row) })), nil
}

func describe(tx *sqlstore.Tx, members []Asking) (Gap, error) {
	gap := Gap{ID: idOf(members), Question: members[0].Question, Count: len(members)}
	gap.LastAskedAt = members[len(members)-1].At
	for _, a := range slices.Backward(members[max(0, len(members)-shown):]) {
		err := findAnswer(tx, &a)
		if err != nil {
			return gap, err
		}
		gap.Conversations, gap.Answer = append(gap.Conversations, a), cmp.Or(gap.Answer, a.Answer)
	}
	return gap, nil
}

// findAnswer takes the first that operators wrote after the question, up to the party's next message.
func findAnswer(tx *sqlstore.Tx, a *Asking) error {
	const reach = 30
	ended := false
	return tx.Each(func(row sqlstore.Row) error {
		var byOperator bool
		var name, text string
		err := row.Scan(&byOperator, &name, &text)
		ended = ended || !byOperator && a.Answer != ""
		if byOperator && !ended && text != "" {
			a.Answer, a.AnsweredBy = payload.Clip(payload.Join("\n\n", a.Answer, text), answerChars), name
		}
		return err
	}, `SELECT e.role = 'operator', e.author_name, SUBSTR(`+ledger.LatestText+`, 1, $4) FROM entries e
		WHERE e.conversation_id = $1 AND e.seq > $2 AND e.seq <= $3 AND e.kind = 'message' AND `+ledger.NotWithheld+`
		ORDER BY e.seq`,
		stored.ParseID[stored.ConversationID](a.ConversationID), a.Seq, a.Seq+reach, answerChars)
}

// SumUp tells each channel's operators of its gaps from before this week, once. It quotes
// no question, since the alert would outlive a conversation that is forgotten.
func (s Store) SumUp(ctx context.Context) error {
	var channels []string
	err := s.Ledger.DB.Read(ctx, func(tx *sqlstore.Tx) (err error) {
		channels, err = sqlstore.Query(tx, sqlstore.Column[string],
			`SELECT DISTINCT channel FROM gaps WHERE NOT summed_up AND at < $1`, monday(tx.Now()))
		return err
	})
	if err != nil || len(channels) == 0 {
		return err
	}
	return s.Ledger.Write(ctx, func(tx *ledger.Tx) error {
		for _, channel := range channels {
			count, err := tx.SumUpGaps(channel, monday(tx.Now().Std()))
			if err == nil && count > 0 {
				err = tx.Alerts().Raise(channel, summary(channel, count))
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// monday returns the start of a time's week in UTC. Go's zero time is a Monday too.
func monday(now time.Time) stored.Time { return stored.TimeOf(now.Truncate(7 * 24 * time.Hour)) }

func summary(channel string, count int64) alerts.Alert {
	questions := strconv.FormatInt(count, 10) + " questions"
	if count == 1 {
		questions = "1 question"
	}
	return alerts.Alert{
		Kind: alerts.KnowledgeGaps, Severity: alerts.Info,
		Subject: "Last week the agent had no answer to " + questions + " on " + channel,
		Body:    "The Gaps page lists them, most asked first, with what a person answered.",
	}
}
