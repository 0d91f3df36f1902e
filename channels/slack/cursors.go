package slack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"chatgateway/channels"
)

// The names of the channel's durable values. Each holds a ts.
const (
	// markValue is where catching up starts: all before it has been read.
	markValue = "mark"
	// activePrefix, with a ref, has the last message in a conversation.
	activePrefix = "active/"
	// refusedPrefix, with a message's name, says that it is quarantine's business.
	refusedPrefix = "refused/"
	// uploadPrefix, with a part's key, has an [upload]: its ts, then a file's id.
	uploadPrefix = "upload/"
)

const (
	maxActive = 300
	// activeFor is how long a quiet conversation is still looked into.
	activeFor = 30 * 24 * time.Hour
)

// cursors are the stored record of what has been dealt with.
type cursors struct {
	// mark is 0 before the first start.
	mark    stamp
	active  map[route]stamp
	refused map[string]stamp
	uploads map[string]stamp
}

func loadCursors(ctx context.Context, host channels.Host) (cursors, error) {
	values, err := host.Values(ctx, "")
	if err != nil {
		return cursors{}, fmt.Errorf("read the cursors: %w", err)
	}
	c := cursors{
		mark:   parseStamp(values[markValue]),
		active: map[route]stamp{}, refused: map[string]stamp{}, uploads: map[string]stamp{},
	}
	for name, value := range values {
		if ref, ok := strings.CutPrefix(name, activePrefix); ok {
			c.active[parseRef(ref)] = parseStamp(value)
		} else if message, ok := strings.CutPrefix(name, refusedPrefix); ok {
			c.refused[message] = parseStamp(value)
		} else if key, ok := strings.CutPrefix(name, uploadPrefix); ok {
			c.uploads[key] = parseUpload(value).at
		}
	}
	return c, nil
}

// latestFirst returns the active conversations.
func (c cursors) latestFirst() []route {
	return slices.SortedFunc(maps.Keys(c.active), func(a, b route) int { return cmp.Compare(c.active[b], c.active[a]) })
}

// prune forgets the quietest conversations, the refusals that will not be read again, and old uploads.
func (c cursors) prune(ctx context.Context, host channels.Host, now time.Time) error {
	var stale []string
	for i, where := range c.latestFirst() {
		if i >= maxActive || c.active[where] < stampAt(now.Add(-activeFor)) {
			stale = append(stale, activePrefix+where.ref())
			delete(c.active, where)
		}
	}
	for name, at := range c.refused {
		if at <= c.since(now) {
			stale = append(stale, refusedPrefix+name)
		}
	}
	for key, at := range c.uploads {
		if at < stampAt(now.Add(-uploadLife)) {
			stale = append(stale, uploadPrefix+key)
		}
	}
	for _, name := range stale {
		if err := host.Save(ctx, name, ""); err != nil {
			return err
		}
	}
	return nil
}

// since returns the moment after which messages may have been missed.
func (c cursors) since(now time.Time) stamp { return max(c.mark, stampAt(now.Add(-reach))) }

func activity(m message) channels.Cursor {
	return channels.Cursor{Name: activePrefix + m.route().ref(), Value: m.touchedAt().String()}
}

// noteOutcome stores what only a message's outcome tells. A failure costs a second row in
// quarantine, or has a thread count as quieter than it is.
func noteOutcome(
	ctx context.Context, host channels.Host, m message, ev channels.Event, got channels.Receipt, err error,
) {
	switch _, refused := errors.AsType[*channels.Refusal](err); {
	case refused:
		_ = host.Save(ctx, refusedPrefix+m.name(), m.touchedAt().String())
	case ev.KnownOnly && got.ConversationID != "" && !got.Duplicate:
		cursor := activity(m)
		_ = host.Save(ctx, cursor.Name, cursor.Value)
	}
}
