package slack

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/url"
	"slices"

	"chatgateway/internal/remote"

	"github.com/tidwall/gjson"

	"chatgateway/channels"
)

const (
	pageSize       = "200"
	maxRoomPages   = 25
	maxThreadPages = 10
)

// reader stores the messages of Slack's history that came after since. Most are duplicates.
type reader struct {
	*adapter
	host    channels.Host
	ask     asker
	me      identity
	cursors cursors
	since   stamp
}

// readRoom reads a channel or a DM, with the threads that have news.
func (r *reader) readRoom(ctx context.Context, room string) error {
	// The page that reaches back past since also tells which older messages have new replies.
	fields := url.Values{"channel": {room}, "limit": {pageSize}}
	messages, cut, err := r.list(ctx, "conversations.history", fields, maxRoomPages, r.since)
	if err != nil {
		return err
	}
	// news says of each thread that is known whether it is still to be read.
	news := map[string]bool{}
	for where := range r.cursors.active {
		if where.Channel == room && where.Thread != "" {
			news[where.Thread] = true
		}
	}
	for _, m := range messages {
		switch {
		case m.isReply(): // one that was also sent to the channel
			news[m.thread] = news[m.thread] || parseStamp(m.ts) > r.since
		case parseStamp(m.raw.Get("latest_reply").String()) > r.since:
			news[m.ts] = false
			err = r.readThreadOf(ctx, m)
		default:
			news[m.ts] = false
			err = r.store(ctx, m, r.event(m))
		}
		if err != nil {
			return err
		}
	}
	for _, thread := range slices.Sorted(maps.Keys(news)) {
		if !news[thread] {
			continue
		}
		if _, err := r.readThread(ctx, route{room, thread}, ""); err != nil && !remote.IsPermanent(err) {
			return err
		}
	}
	if cut {
		return r.tellOfGap(ctx, "the Slack channel "+room+" had too many messages, so the earlier were not read")
	}
	return nil
}

// readThreadOf leaves a message to people if its replies cannot be read, since one may be an operator's.
func (r *reader) readThreadOf(ctx context.Context, parent message) error {
	_, err := r.readThread(ctx, route{parent.room, parent.ts}, "")
	if !remote.IsPermanent(err) {
		return err
	}
	ev := r.event(parent)
	ev.Aside, ev.Doubtful = "it was missed, and its replies cannot be read: "+err.Error(), true
	return r.store(ctx, parent, ev)
}

// readThread reads a thread up to the message with the ts before, if there is one.
// It returns the time of the last answer that an operator gave after since.
func (r *reader) readThread(ctx context.Context, thread route, before string) (answered stamp, err error) {
	fields := url.Values{
		"channel": {thread.Channel}, "ts": {thread.Thread}, "limit": {pageSize}, "include_all_metadata": {"true"},
	}
	messages, cut, err := r.list(ctx, "conversations.replies", fields, maxThreadPages, 0)
	if err != nil {
		return 0, err
	}
	if len(messages) > 0 && messages[0].ts == thread.Thread {
		r.roots.Add(thread, rootOf(messages[0]))
	}
	ours, answered := r.ourPart(messages)
	for _, o := range ours {
		if o.message.ts == before {
			break
		}
		if parseStamp(o.message.ts) < answered && o.event.Ignore == "" {
			o.event.Aside = "an operator has answered it on Slack"
		}
		if err := r.store(ctx, o.message, o.event); err != nil {
			return 0, err
		}
	}
	if cut && parseStamp(messages[0].raw.Get("latest_reply").String()) > r.since {
		err = r.tellOfGap(ctx, "the Slack thread "+thread.ref()+" was too long, so its end was not read")
	}
	return answered, err
}

type offer struct {
	message message
	event   channels.Event
}

// ourPart returns a thread from where the bot was drawn in, since what was said before
// is neither a question to it nor a takeover.
func (r *reader) ourPart(thread []message) (ours []offer, answered stamp) {
	var opener string
	for _, m := range thread {
		ev := r.event(m)
		addressed := ev.Ignore == "" && !ev.KnownOnly
		if ours == nil && !addressed && m.raw.Get("metadata.event_type").String() != markerType {
			continue
		}
		ours = append(ours, offer{m, ev})
		if opener == "" && ev.Ignore == "" {
			opener = cmp.Or(ev.Thread.Opener, &ev.Party).ID
		}
		if at := parseStamp(m.ts); ev.Operator != nil && m.user != opener && at > r.since {
			answered = at
		}
	}
	return ours, answered
}

// list returns messages oldest first. It stops at the page that has one from until or before.
func (r *reader) list(
	ctx context.Context, method string, fields url.Values, pages int, until stamp,
) (all []message, cut bool, err error) {
	cut, err = r.ask.pages(ctx, method, fields, pages, func(page gjson.Result) (more bool) {
		more = true
		for _, raw := range page.Get("messages").Array() {
			m := messageOfHistory(raw, fields.Get("channel"), r.me)
			all = append(all, m)
			more = more && parseStamp(m.ts) > until
		}
		return more
	})
	slices.SortStableFunc(all, func(a, b message) int { return cmp.Compare(parseStamp(a.ts), parseStamp(b.ts)) })
	// Every page of a thread begins with its parent.
	all = slices.CompactFunc(all, func(a, b message) bool { return a.ts == b.ts })
	return all, cut && len(all) > 0, err
}

// store offers a message that may have been missed, and then an edit of it that may have been.
func (r *reader) store(ctx context.Context, m message, ev channels.Event) error {
	refusedAt, refused := r.cursors.refused[m.name()]
	if !refused && ev.Ignore == "" && parseStamp(m.ts) > r.since {
		// Unless it is a duplicate, it has now been dealt with as it stands.
		if receipt, err := r.admit(ctx, m, ev); err != nil || !receipt.Duplicate {
			return err
		}
	}
	if m.editedAt() <= max(r.since, refusedAt) || r.whyIgnored(m) != "" {
		return nil
	}
	edit := r.edit(m, m.editedAt())
	edit.Aside = cmp.Or(edit.Aside, ev.Aside)
	_, err := r.admit(ctx, m, edit)
	return err
}

func (r *reader) admit(ctx context.Context, m message, ev channels.Event) (channels.Receipt, error) {
	r.addRoot(ctx, &ev, m)
	receipt, err := r.host.Admit(ctx, ev)
	noteOutcome(ctx, r.host, m, ev, receipt, err)
	return receipt, unlessRefused(err)
}

// tellOfGap puts a notice in quarantine, which alerts operators.
func (r *reader) tellOfGap(ctx context.Context, what string) error {
	_, err := r.host.Admit(ctx, channels.Event{ID: what, Malformed: "while catching up, " + what + "; look in Slack"})
	return unlessRefused(err)
}

func unlessRefused(err error) error {
	if _, refused := errors.AsType[*channels.Refusal](err); refused {
		return nil
	}
	return err
}
