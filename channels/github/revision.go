package github

import (
	"cmp"
	"context"

	"chatgateway/channels"
)

// messageID names a post for its edits and its deletion. Each event's posts have a run of ids of their own.
func messageID(event, id string) string { return event + ":" + id }

// idOf takes a discussion comment's node id, since GraphQL gives no other for one that the gateway posts.
func (d delivery) idOf(p post) string {
	if d.event == "discussion_comment" {
		return messageID(d.event, p.nodeID)
	}
	return messageID(d.event, d.payload.Get(d.shape.post+".id").String())
}

// posted names a comment that the gateway has made at the end of a route.
func (r route) posted(id string) string {
	switch {
	case r.Discussion != "":
		return messageID("discussion_comment", id)
	case r.ReviewThread != 0:
		return messageID("pull_request_review_comment", id)
	}
	return messageID("issue_comment", id)
}

// before returns a post as it was until this delivery's edit.
func (d delivery) before(p post) post {
	if title := d.payload.Get("changes.title"); title.Exists() {
		p.title = title.Get("from").Str
	}
	if body := d.payload.Get("changes.body"); body.Exists() {
		p.body = body.Get("from").Str
	}
	return p
}

// readRevision reads an edit or a deletion, whose author is whoever made it.
func (a *adapter) readRevision(ctx context.Context, d delivery, action channels.Action) (channels.Event, error) {
	t, err := d.thread()
	if err != nil {
		return channels.Event{}, err
	}
	p := readPost(d.payload.Get(d.shape.post).Map())
	if p.id == 0 {
		return channels.Event{}, incomplete("the " + d.shape.post + "'s id")
	}
	ev, err := d.message(t, p)
	if err != nil {
		return ev, err
	}
	sender, old := readUser(d.payload.Get("sender")), d.before(p)
	ev.Action, ev.Party, ev.Operator = action, sender.party(), a.audience.reviser(t, p, sender)
	if action == channels.Delete {
		ev.Text, ev.Context = "", nil
		return ev, nil
	}
	if _, ours := a.marker.keyOf(old.body); ours || p.author.bot {
		return ignore("an edit of the gateway's own comment, or of a bot's")
	}
	// By these a message is found that was stored before messages had ids.
	ev.Twins = append(ev.Twins, twinsOf(d.event, p.id, old.text())...)
	ev.At = cmp.Or(d.payload.Get(d.shape.post+".updated_at").Time(), d.payload.Get(d.shape.thread+".updated_at").Time())

	ctx, cancel := context.WithTimeout(ctx, lookUpPatience)
	defer cancel()
	if sender.bot || !addsMention(a.identity.mentionedIn(ctx, old), a.identity.mentionedIn(ctx, p), ev.Operator != nil) {
		ev.Aside = "the edit adds no mention of the bot"
		return ev, nil
	}
	ev.Operator = nil // staff who call on the bot are asking it, and take nothing over
	ev.Context = append(ev.Context, a.repliedTo(ctx, d, t.route(d.installation()))...)
	return ev, nil
}

// addsMention gives a party the benefit of the doubt while the bot's login is unknown, as for a new post.
func addsMention(before, after mention, byStaff bool) bool {
	if after == perhapsMentioned {
		return before == notMentioned && !byStaff
	}
	return after == mentioned && before != mentioned
}

// reviser returns the operator who edited or deleted a post, if it was one.
func (a audience) reviser(t thread, p post, sender user) *channels.Operator {
	switch {
	case t.openedBy(sender), sender.bot:
		return nil
	case sender.id == p.author.id:
		return a.operator(p)
	case len(a.staff) == 0, a.operators.ReadOnly(sender.party().ID):
		return a.configured(sender.party())
	}
	// GitHub lets only those who moderate a repository touch another's post.
	return cmp.Or(a.configured(sender.party()), sender.asStaff())
}
