package views

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"chatgateway/internal/auth"
	"chatgateway/internal/ledger/stored"
	"chatgateway/internal/record/search"
	"chatgateway/sqlstore"
)

// Record is how one side has done.
type Record struct {
	// Conversations counts those that began in the period and have had a reply.
	Conversations int64 `json:"conversations"`
	Waits
	// Ratings counts those that were given in the period. MeanScore is nil without any.
	Ratings   int64    `json:"ratings"`
	MeanScore *float64 `json:"mean_score"`

	toReply, toPerson []int64
	points            int64
}

// Sides sets the conversations that the agent answered alone beside those that needed a person.
type Sides struct {
	// Key is a channel, a tag or an operator's id.
	Key    string `json:"key,omitempty"`
	Agent  Record `json:"agent"`
	People Record `json:"people"`
}

// Comparison is the agent against people, in all and by group.
type Comparison struct {
	Total Sides   `json:"total"`
	Items []Sides `json:"items"`
}

// grouping is how the rows x of summaries or ratings fall into groups.
type grouping struct{ key, join string }

func groupingBy(by string) grouping {
	switch by {
	case "tag":
		return grouping{"t.tag", "JOIN tags t ON t.conversation_id = x.conversation_id"}
	case "operator":
		return grouping{key: "x.operator"}
	default:
		return grouping{key: "x.channel"}
	}
}

// Compare covers the last days days, today included. by is channel, tag or operator.
func (r *Reader) Compare(ctx context.Context, o *auth.Operator, channel, by string, days int64) (Comparison, error) {
	if err := cmp.Or(checkDays(days), oneOf("by", by, "channel", "tag", "operator")); err != nil {
		return Comparison{}, err
	}
	if err := search.CatchUp(ctx, r.Ledger.DB); err != nil {
		return Comparison{}, err
	}
	return read(ctx, r, func(tx *sqlstore.Tx) (c Comparison, err error) {
		names, err := r.chosenChannels(tx, o, channel)
		if err != nil {
			return c, err
		}
		total, groups, start := tally{}, tally{}, firstDay(tx.Now(), days)
		for _, name := range names {
			if err := total.add(tx, grouping{key: "''"}, name, start); err != nil {
				return c, fmt.Errorf("compare the answers on %s: %w", name, err)
			}
			if err := groups.add(tx, groupingBy(by), name, start); err != nil {
				return c, fmt.Errorf("compare the answers on %s: %w", name, err)
			}
		}
		delete(groups, "") // no operator answered these
		c = Comparison{Total: total.sides("").finished(), Items: []Sides{}}
		for _, key := range slices.Sorted(maps.Keys(groups)) {
			c.Items = append(c.Items, groups[key].finished())
		}
		return c, nil
	})
}

type tally map[string]*Sides

func (t tally) sides(key string) *Sides {
	if t[key] == nil {
		t[key] = &Sides{Key: key}
	}
	return t[key]
}

func (t tally) record(key string, byPeople bool) *Record {
	if byPeople {
		return &t.sides(key).People
	}
	return &t.sides(key).Agent
}

func (t tally) add(tx *sqlstore.Tx, g grouping, channel string, start time.Time) error {
	err := tx.Each(t.addConversation, `SELECT `+g.key+`, x.needed_person, x.replied_at - x.asked_at,
			CASE WHEN x.person_at > 0 THEN x.person_at - x.requested_at ELSE -1 END
		FROM summaries x `+g.join+` WHERE x.channel = $1 AND x.created_at >= $2 AND x.replied_at > 0`,
		channel, stored.TimeOf(start))
	if err != nil {
		return err
	}
	return tx.Each(t.addRating, `SELECT `+g.key+`, x.operator <> '', x.score
		FROM ratings x `+g.join+` WHERE x.channel = $1 AND x.at >= $2`, channel, stored.TimeOf(start))
}

func (t tally) addConversation(row sqlstore.Row) error {
	var key string
	var byPeople bool
	var toReply, toPerson int64
	err := row.Scan(&key, &byPeople, &toReply, &toPerson)
	r := t.record(key, byPeople)
	r.Conversations, r.toReply = r.Conversations+1, append(r.toReply, toReply)
	if toPerson >= 0 {
		r.toPerson = append(r.toPerson, toPerson)
	}
	return err
}

func (t tally) addRating(row sqlstore.Row) error {
	var key string
	var byPeople bool
	var score int64
	err := row.Scan(&key, &byPeople, &score)
	r := t.record(key, byPeople)
	r.Ratings, r.points = r.Ratings+1, r.points+score
	return err
}

func (s Sides) finished() Sides {
	for _, r := range []*Record{&s.Agent, &s.People} {
		r.Waits = Waits{medianMS(r.toReply), medianMS(r.toPerson)}
		if r.Ratings > 0 {
			r.MeanScore = new(float64(r.points) / float64(r.Ratings))
		}
	}
	return s
}
