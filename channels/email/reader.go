package email

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/mail"
	"slices"
	"strings"

	"chatgateway/channels"
)

const ownEcho = "the gateway sent it"

var errNoSender = errors.New("the message has no usable From address")

// reader turns letters into events.
type reader struct {
	self      identity
	operators channels.Staff
	admitted  admitted
}

// facts is what the agent is told about a message, beside its text.
type facts struct {
	Subject   string `json:"subject"`
	From      string `json:"from"`
	ReplyTo   string `json:"reply_to,omitempty"`
	MessageID string `json:"message_id"`
}

// operatorAt returns the operator whose account an address is.
func (r reader) operatorAt(who identity) (channels.Operator, bool) {
	for account, operator := range r.operators.All() {
		if len(account) == len(who.address) && who.is(identity{address: account}) {
			return operator, true
		}
	}
	return channels.Operator{}, false
}

// received reads mail that came to the mailbox. Whatever it claims, its author is a party.
func (r reader) received(l *letter) (channels.Event, error) {
	if r.self.wrote(l) {
		return channels.Event{ID: l.id, Ignore: ownEcho}, nil
	}
	// An id counts by the header as it came, so that it does not depend on which lists are admitted.
	_, idScope := r.correspondent(l)
	l = r.beforeList(l)
	correspondent, s := r.correspondent(l)
	held := r.asideFor(l, correspondent)
	if l.from.address == "" && held.reason == "" {
		return channels.Event{}, errNoSender
	}

	ev := event(l, s)
	ev.Scope = idScope.String()
	// A group's copy of what also came directly. With the text, since some senders use an id again.
	ev.Twins = []string{digest(s.String(), l.id, ev.Text)}
	ev.Names, ev.Beside = append(ev.Names, sharedName(l.id)), siblings(l, r.others(l.recipients))
	ev.Party, ev.Aside, ev.Doubtful = party(correspondent), held.reason, held.guess
	if held.reason != "" {
		ev.Party.Kind = "system"
	}
	// A person's next reply should follow the last real message, not an absence note.
	certain := held.reason != "" && !held.guess
	if l.from.address == "" || certain && (held.reason == asideBounce || len(l.references) > 0) {
		ev.Route = nil
	}
	return ev, nil
}

// correspondent returns whom replies to l go to.
func (r reader) correspondent(l *letter) (identity, scope) {
	switch {
	case l.from.address == "":
		return identity{address: "unknown"}, scope{To: "unknown"}
	case l.replyTo.address != "" && !l.replyTo.is(l.from) && !l.replyTo.is(r.self):
		return l.replyTo, scope{To: l.replyTo.address, From: l.from.address}
	}
	return l.from, scope{To: l.from.address}
}

// asideFor says why l gets no answer, if it gets none.
func (r reader) asideFor(l *letter, correspondent identity) aside {
	if held := l.marks(r.exemptions(l, correspondent)); held.reason != "" {
		return held
	}
	_, fromStaff := r.operatorAt(l.from)
	// As when an operator answers a customer, and copies the mailbox.
	copied := len(l.references) > 0 && len(r.others(l.recipients)) > 0
	switch {
	case r.isOurs(correspondent):
		return aside{asideOwn, !copied}
	case noReplyAddress.MatchString(correspondent.key()):
		return aside{asideNoReply, true}
	case fromStaff && copied:
		return aside{asideStaff, true}
	}
	return aside{}
}

// others returns each of people once, without the channel and its groups.
func (r reader) others(people []identity) (others []identity) {
	for _, person := range people {
		if !r.isOurs(person) && !slices.ContainsFunc(others, person.is) {
			others = append(others, person)
		}
	}
	return others
}

// sent reads mail in a Sent folder, where only someone with the mailbox's credentials can put it.
// A person's mail makes an event for each recipient, since each has conversations of their own.
func (r reader) sent(l *letter) []channels.Event {
	recipients := r.others(slices.Concat(l.recipients, l.addressesIn("Bcc")))
	held := l.marks(exemptions{})
	ignore := func(why string) []channels.Event { return []channels.Event{{ID: l.id, Ignore: why}} }
	switch {
	case r.self.wrote(l):
		return ignore(ownEcho)
	case held.reason != "" && !held.guess, l.declaresAutomatic():
		return ignore("it is the mailbox's own automatic mail")
	case len(recipients) == 0:
		return ignore("it is sent mail to nobody else")
	}
	author := cmp.Or(l.from, r.self)
	operator, known := r.operatorAt(author)
	if !known {
		operator = channels.Operator{ID: "email:" + author.key(), Name: cmp.Or(author.name, author.address)}
	}
	opening := r.opens(l, held)
	events := make([]channels.Event, len(recipients))
	for i, to := range recipients {
		ev := event(l, scope{To: to.address})
		// A copy in the inbox must not make this a duplicate.
		ev.Scope = "sent to " + ev.Scope
		ev.Names = append(ev.Names, sharedName(l.id))
		ev.Party = channels.Party{ID: "email:" + author.key(), Name: operator.Name, Kind: "user", Verified: true}
		ev.Operator, ev.Thread.Opener, ev.KnownOnly = &operator, new(party(to)), i >= opening
		events[i] = ev
	}
	return events
}

// opens returns how many of sent mail's recipients, from the first, get a conversation if they have none.
func (r reader) opens(l *letter, held aside) int {
	// A reply may have a forward in its history.
	reply, _ := subjectSays(l.subject)
	switch {
	case l.forwards() && !reply, held.reason != "" && len(l.references) == 0:
		return 0
	case len(l.references) > 0:
		return 1
	}
	return max(1, len(r.others(l.addressesIn("To"))))
}

func event(l *letter, s scope) channels.Event {
	metadata, _ := json.Marshal(facts{l.subject, l.from.address, l.replyTo.address, l.id}) // strings always marshal
	said := l.content()
	written, _ := mail.ParseDate(l.header.Get("Date")) // the zero time says that it is not known
	return channels.Event{
		ID: l.id, Scope: s.String(), At: written,
		Thread: channels.Thread{Key: s.key(l.id), Title: bareSubject(l.subject)},
		Refs:   s.refs(l), Names: s.names(l.lineage()), Route: s.route(l),
		Text: said.text, Context: said.context, History: said.history, Unreadable: l.unread(),
		Metadata: metadata, Attachments: append(slices.Clone(l.files), l.original),
	}
}

func party(i identity) channels.Party {
	return channels.Party{ID: i.key(), Name: cmp.Or(i.name, i.address), Kind: "user"}
}

func bareSubject(subject string) string {
	return strings.TrimSpace(replyPrefix.ReplaceAllString(subject, ""))
}
