package slack

import (
	"context"
	"fmt"
	"net/url"
	"slices"

	"chatgateway/internal/remote"

	"github.com/tidwall/gjson"
)

const (
	maxRooms     = 1000
	maxListPages = 10
)

// roomKind is a type of Slack conversation. Its scopes are scope:history, to read one, and scope:read, to list them.
type roomKind struct {
	name, scope, plural string
	// usual says that an app without its scopes is worth a remark.
	usual bool
}

func (a *adapter) roomKinds() []roomKind {
	kinds := []roomKind{
		{"public_channel", "channels", "public channels", true},
		{"private_channel", "groups", "private channels", false},
		{"mpim", "mpim", "group DMs", false},
	}
	if a.answersDMs() {
		kinds = append(kinds, roomKind{"im", "im", "DMs", true})
	}
	return kinds
}

// scopeRemarks says what cannot be read for want of a scope.
func (a *adapter) scopeRemarks(me identity) (remarks []string) {
	for _, kind := range a.roomKinds() {
		switch history, read := kind.scope+":history", kind.scope+":read"; {
		case me.lacks(history) && kind.usual:
			remarks = append(remarks, fmt.Sprintf("it lacks the scope %s, so %s are not read", history, kind.plural))
		case !me.lacks(history) && me.lacks(read):
			remarks = append(remarks, fmt.Sprintf(
				"it lacks the scope %s, so after an outage only %s with a recent conversation are read",
				read, kind.plural))
		}
	}
	return remarks
}

// memberships returns the rooms that the bot is in, as far as its scopes let it list and read them.
func (a *adapter) memberships(ctx context.Context, ask asker, me identity) (rooms []string, err error) {
	for _, kind := range a.roomKinds() {
		if me.lacks(kind.scope+":history") || me.lacks(kind.scope+":read") {
			continue
		}
		fields := url.Values{"types": {kind.name}, "exclude_archived": {"true"}, "limit": {pageSize}}
		_, failure := ask.pages(ctx, "users.conversations", fields, maxListPages, func(page gjson.Result) bool {
			for _, id := range page.Get("channels.#.id").Array() {
				rooms = append(rooms, id.String())
			}
			return true
		})
		if failure != nil && (err == nil || remote.IsPermanent(err)) {
			err = failure
		}
	}
	return rooms, err
}

// rooms returns where to look, the latest conversations first. Beside an error it returns those that it knows.
func (r *reader) rooms(ctx context.Context) (rooms, remarks []string, err error) {
	for _, where := range r.cursors.latestFirst() {
		rooms = append(rooms, where.Channel)
	}
	listed, err := r.memberships(ctx, r.ask, r.me)
	if remote.IsPermanent(err) {
		remarks, err = append(remarks, "the bot's channels cannot be listed: "+err.Error()), nil
	}
	seen := map[string]bool{}
	rooms = slices.DeleteFunc(slices.Concat(r.bridged, rooms, r.Watch, listed), func(room string) bool {
		repeated := seen[room]
		seen[room] = true
		return repeated
	})
	if len(rooms) > maxRooms {
		remarks = append(remarks, fmt.Sprintf("only %d of the bot's channels and DMs are read", maxRooms))
	}
	return rooms[:min(len(rooms), maxRooms)], remarks, err
}
