package views

import (
	"context"
	"slices"
	"strings"
	"time"

	"chatgateway/internal/auth"
	"chatgateway/internal/ledger"
	"chatgateway/internal/ledger/stored"
	"chatgateway/sqlstore"
)

// Colleague is an operator with whom work can be shared.
type Colleague struct {
	ID       string `json:"id"`
	Name     string `json:"name"`
	Away     bool   `json:"away"`
	ReadOnly bool   `json:"read_only"`
	// Channels are those that they share with the operator who asks.
	Channels []string `json:"channels"`
}

// Team lists the operators of the operator's channels, or of the one asked for, by id.
func (r *Reader) Team(ctx context.Context, o *auth.Operator, channel string) ([]Colleague, error) {
	return read(ctx, r, func(tx *sqlstore.Tx) ([]Colleague, error) {
		team := []Colleague{}
		names, err := r.chosenChannels(tx, o, channel)
		if err != nil {
			return nil, err
		}
		away, err := ledger.AwayOperators(tx)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			members, err := r.Ledger.Team(tx, name)
			if err != nil {
				return nil, err
			}
			for _, m := range members {
				byID := func(c Colleague, id string) int { return strings.Compare(c.ID, id) }
				at, known := slices.BinarySearchFunc(team, m.ID, byID)
				if !known {
					team = slices.Insert(team, at, Colleague{m.ID, m.Name, slices.Contains(away, m.ID), m.ReadOnly, nil})
				}
				team[at].Channels = append(team[at].Channels, name)
			}
		}
		return team, nil
	})
}

// A sign of presence lasts this long unless it is given again.
const (
	ViewingLasts = 45 * time.Second
	typingLasts  = 10 * time.Second
)

// Viewer is a colleague who has a conversation open.
type Viewer struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	Typing bool   `json:"typing"`
}

// ViewersOf returns who has a conversation open, by id.
func ViewersOf(tx *sqlstore.Tx, id stored.ConversationID) ([]Viewer, error) {
	now := stored.TimeOf(tx.Now())
	return sqlstore.Query(tx, func(row sqlstore.Row) (v Viewer, err error) {
		var at stored.Time
		err = row.Scan(&v.ID, &v.Name, &v.Typing, &at)
		v.Typing = v.Typing && now.Sub(at) < typingLasts
		return v, err
	}, `SELECT operator, name, typing, at FROM presence WHERE conversation_id = $1 AND at > $2 ORDER BY operator`,
		id, now.Add(-ViewingLasts))
}
