package views

import (
	"context"
	"slices"

	"chatgateway/internal/auth"
	"chatgateway/internal/ledger/stored"
	"chatgateway/sqlstore"
)

// maxTagsListed is how many of each channel's tags are listed.
const maxTagsListed = 500

// Tag is one that is in use.
type Tag struct {
	Name string `json:"name"`
}

// Tags lists those in use on the operator's channels, or on the one asked for, by name.
func (r *Reader) Tags(ctx context.Context, o *auth.Operator, channel string) ([]Tag, error) {
	return read(ctx, r, func(tx *sqlstore.Tx) ([]Tag, error) {
		channels, err := r.chosenChannels(tx, o, channel)
		if err != nil {
			return nil, err
		}
		var names []string
		for _, channel := range channels {
			more, err := tagsOn(tx, channel)
			if err != nil {
				return nil, err
			}
			names = append(names, more...)
		}
		slices.Sort(names)
		tags := []Tag{}
		for _, name := range slices.Compact(names) {
			tags = append(tags, Tag{name})
		}
		return tags, nil
	})
}

// tagsOn steps from one tag to the next, and so reads one row of each.
func tagsOn(tx *sqlstore.Tx, channel string) (names []string, err error) {
	for name := ""; len(names) < maxTagsListed; names = append(names, name) {
		err := tx.QueryRow(`SELECT tag FROM tags WHERE channel = $1 AND tag > $2 ORDER BY tag LIMIT 1`,
			channel, name).Scan(&name)
		if err != nil {
			return names, stored.Optional(err)
		}
	}
	return names, nil
}
