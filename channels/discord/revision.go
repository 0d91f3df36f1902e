package discord

import (
	"context"
	"errors"
	"fmt"
	"time"

	"chatgateway/channels"
)

const (
	// maxRevisions bounds the edits and deletions that wait behind a gap.
	maxRevisions = 1000
	// freshEdit tells an edit from the pinning of a message that was edited long ago.
	freshEdit = 10 * time.Minute
)

// deletion names one message, or several.
type deletion struct {
	ID        snowflake   `json:"id"`
	IDs       []snowflake `json:"ids"`
	ChannelID snowflake   `json:"channel_id"`
	GuildID   snowflake   `json:"guild_id"`
}

// revision is a message as an edit left it, or only the ids of one that is deleted.
type revision struct {
	message message
	deleted bool
	heard   time.Time
}

func (r *reader) updated(ctx context.Context, m message) {
	if m.fromPerson() && !m.EditedAt.IsZero() {
		r.revise(ctx, revision{message: m, heard: time.Now()})
	}
}

func (r *reader) deleted(ctx context.Context, gone deletion) {
	for _, id := range append(gone.IDs, gone.ID) {
		if id != "" {
			r.revise(ctx, revision{message: message{ID: id, ChannelID: gone.ChannelID, GuildID: gone.GuildID}, deleted: true})
		}
	}
}

// revise stores a revision, unless its message may not be stored yet.
func (r *reader) revise(ctx context.Context, v revision) {
	if !r.place(&v.message) {
		return
	}
	var err error
	if !r.isBehind(&v.message) {
		if err = r.storeRevision(ctx, v); err == nil {
			return
		}
	}
	g := r.openGap(v.message.ChannelID, awaited)
	if err != nil {
		r.retryLater(ctx, &g.retries, err)
	}
	if len(g.revisions) < maxRevisions {
		g.revisions = append(g.revisions, v)
		return
	}
	r.status.say(aboutSkipped, fmt.Sprintf("more than %d edits and deletions waited in the Discord channel %s, "+
		"and the later ones were not recorded", maxRevisions, v.message.ChannelID))
}

// storeRevision fails only if the revision must be offered again.
func (r *reader) storeRevision(ctx context.Context, v revision) error {
	m := &v.message
	if v.deleted { // Discord does not say by whom
		return errorOf(r.admit(ctx, channels.Event{Action: channels.Delete, ID: string(m.ID), MessageID: string(m.ID)}))
	}
	// What is chatter now may have been a question before, so it is offered all the same.
	ev, _, err := r.eventOf(ctx, m)
	if err != nil || ev.ID == "" || ev.Unreadable != "" {
		return err
	}
	edit := asEdit(ev, m, r.me.named(m) && v.heard.Sub(m.EditedAt) < freshEdit)
	if key := snowflake(ev.Thread.Key); edit.Aside == "" && !r.cursors.has(key) {
		// The thread is the gateway's from now on.
		if err := r.cursors.save(ctx, key, snowflakeAt(m.EditedAt)); err != nil {
			return fmt.Errorf("a cursor could not be stored: %w", err)
		}
	}
	return errorOf(r.admit(ctx, edit))
}

// asEdit turns a message's event into that of its edit. Discord does not give the
// earlier text, so it is the core that knows whether a mention is news.
func asEdit(ev channels.Event, m *message, calls bool) channels.Event {
	ev.Action, ev.At, ev.Ignore = channels.Edit, m.EditedAt, ""
	if !calls {
		ev.Aside = "the edit does not call on the bot"
	}
	return ev
}

// admitMessage is admit for a message that history may show with another text than it was stored with.
func (r *reader) admitMessage(ctx context.Context, ev channels.Event, m *message) (channels.Receipt, error) {
	if m.EditedAt.IsZero() || ev.Ignore != "" {
		return r.admit(ctx, ev)
	}
	// A trial puts nothing in quarantine and moves no cursor.
	trial := ev
	trial.Attended, trial.Cursor = true, channels.Cursor{}
	receipt, err := r.host.Admit(ctx, trial)
	refusal, refused := errors.AsType[*channels.Refusal](err)
	if known := receipt.Duplicate || (refused && refusal.Code == channels.EventConflict); !known {
		return r.admit(ctx, ev)
	}
	edit := asEdit(ev, m, r.me.named(m))
	if ev.Unreadable != "" {
		edit.Ignore = "Discord does not show the edited text"
	}
	return receipt, errorOf(r.admit(ctx, edit))
}
