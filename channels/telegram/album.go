package telegram

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"chatgateway/channels"
)

// An album comes as one update for each item, and only one of them may name the bot. Each
// leaves a note that is stored with it, whatever its outcome, for the items that follow.
const (
	albumPrefix = "album/"
	// albumLife is as long as Telegram keeps the items that have yet to come.
	albumLife     = 24 * time.Hour
	maxAlbumNotes = 1000
)

type albumNote struct {
	// Album is the chat and the album's id.
	Album   string `json:"album"`
	Message int64  `json:"message"`
	At      int64  `json:"at"`
	// Addressed says that the item is for the bot, and Asks that it is also no operator's answer.
	Addressed bool `json:"addressed,omitempty"`
	Asks      bool `json:"asks,omitempty"`
	// Caption and Files are those of an item that is not for the bot.
	Caption string                `json:"caption,omitempty"`
	Files   []channels.Attachment `json:"files,omitempty"`
}

// read returns an update's event, with what the rest of its album adds.
func (a *adapter) read(ctx context.Context, host channels.Host, update gjson.Result) (channels.Event, error) {
	ev, m := a.event(ctx, update), update.Get("message")
	album := m.Get("media_group_id").String()
	if album == "" || ev.Ignore != "" || ev.Room != nil || !routeOf(m).inGroup() || host.Values == nil {
		return ev, nil
	}
	now := time.Now()
	notes, err := albumNotes(ctx, host, now)
	if err != nil {
		return ev, fmt.Errorf("read the earlier items of an album: %w", err)
	}
	own := albumNote{Album: m.Get("chat.id").Raw + "/" + album, Message: m.Get("message_id").Int(), At: now.Unix()}
	others := slices.DeleteFunc(notes, func(n albumNote) bool {
		return n.Album != own.Album || n.Message == own.Message
	})
	slices.SortFunc(others, func(a, b albumNote) int { return cmp.Compare(a.Message, b.Message) })
	joinAlbum(&ev, others)

	own.Addressed = ev.Aside == ""
	own.Asks = own.Addressed && ev.Operator == nil
	if !own.Addressed {
		own.Caption, own.Files = ev.Text, filesOf(m)
	}
	encoded, _ := json.Marshal(own) // strings and numbers always marshal
	ev.Cursor.Name = fmt.Sprintf("%s%s/%d", albumPrefix, own.Album, own.Message)
	ev.Cursor.Value = string(encoded)
	return ev, nil
}

// joinAlbum has the first item for the bot bring those before it, and makes those after it the bot's too.
func joinAlbum(ev *channels.Event, others []albumNote) {
	if slices.ContainsFunc(others, func(n albumNote) bool { return n.Asks }) {
		ev.Operator = nil
	}
	if slices.ContainsFunc(others, func(n albumNote) bool { return n.Addressed }) {
		ev.Aside, ev.KnownOnly = "", false
		return
	}
	if ev.Aside != "" {
		return
	}
	var earlier content
	for _, note := range others {
		earlier.files = append(earlier.files, note.Files...)
		earlier.embed("Another caption of the album", note.Caption)
	}
	ev.Attachments = append(earlier.files, ev.Attachments...)
	ev.Context = append(ev.Context, earlier.embeds...)
}

// albumNotes returns the notes that are still of use, and removes the others.
func albumNotes(ctx context.Context, host channels.Host, now time.Time) (kept []albumNote, err error) {
	values, err := host.Values(ctx, albumPrefix)
	if err != nil {
		return nil, err
	}
	notes := map[string]albumNote{}
	for name, value := range values {
		var note albumNote
		_ = json.Unmarshal([]byte(value), &note) // a damaged one has no date, and so goes
		notes[name] = note
	}
	newestFirst := func(a, b string) int { return cmp.Compare(notes[b].At, notes[a].At) }
	for _, name := range slices.SortedFunc(maps.Keys(notes), newestFirst) {
		if len(kept) < maxAlbumNotes && now.Sub(time.Unix(notes[name].At, 0)) < albumLife {
			kept = append(kept, notes[name])
		} else if err := host.Save(ctx, name, ""); err != nil {
			return nil, err
		}
	}
	return kept, nil
}
