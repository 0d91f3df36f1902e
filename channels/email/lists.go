package email

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"chatgateway/internal/lib/payload"
)

// maxListHeader bounds what is read of a header that names a list or a sender.
const maxListHeader = 4 << 10

var (
	// listPosting finds the address in List-Post, Mailing-List, X-BeenThere and X-Mailing-List.
	listPosting = regexp.MustCompile(`(?i)(?:mailto:|^list |^<?)([^\s<>?;,:]+@[^\s<>?;,]+)`)
	listID      = regexp.MustCompile(`<([^<>]+)>\s*$|^([^\s<>]+)$`)
)

// admitted holds the settings lists and forms, folded.
type admitted struct{ lists, forms []string }

func (l *letter) value(name string) string {
	value := l.header.Get(name)
	return strings.TrimSpace(value[:min(len(value), maxListHeader)])
}

func (l *letter) addressesIn(name string) []identity { return addresses(l.value(name)) }

// listNames returns the addresses and the id of the list that l came through, folded.
func (l *letter) listNames() (names []string) {
	for _, header := range []string{"List-Post", "Mailing-List", "X-BeenThere", "X-Mailing-List"} {
		if match := listPosting.FindStringSubmatch(l.value(header)); match != nil {
			names = append(names, identity{address: match[1]}.key())
		}
	}
	if match := listID.FindStringSubmatch(l.value("List-Id")); match != nil {
		names = append(names, identity{address: match[1] + match[2]}.key())
	}
	return names
}

// namesList reports whether one of names is this list's. By custom a List-Id is its address with a dot for the @.
func namesList(names []string, list string) bool {
	return slices.Contains(names, list) || slices.Contains(names, strings.Replace(list, "@", ".", 1))
}

func (a admitted) hasList(among []string) bool {
	return slices.ContainsFunc(a.lists, func(list string) bool { return namesList(among, list) })
}

// isOurs reports whether mail to an address comes back to the channel.
func (r reader) isOurs(i identity) bool { return i.is(r.self) || namesList(r.admitted.lists, i.key()) }

func (r reader) cameThroughOurs(l *letter) bool {
	lists := l.listNames()
	return namesList(lists, r.self.key()) || r.admitted.hasList(lists)
}

// beforeList returns l with the From and Reply-To that its author gave it. A list puts its own address in From
// when the author's domain has a strict DMARC policy, and may ask for replies to itself.
func (r reader) beforeList(l *letter) *letter {
	if !r.cameThroughOurs(l) {
		return l
	}
	lists := l.listNames()
	isList := func(i identity) bool { return r.isOurs(i) || namesList(lists, i.key()) }
	outsider := func(header string) identity { return first(slices.DeleteFunc(l.addressesIn(header), isList)) }
	restored := *l
	restored.replyTo = outsider("Reply-To")
	if isList(l.from) {
		// Google names the author in the first two, and Mailman in Reply-To or else first in Cc.
		author := cmp.Or(outsider("X-Original-From"), outsider("X-Original-Sender"), restored.replyTo)
		if author.address == "" && strings.Contains(l.from.name, " via ") {
			author = outsider("Cc")
		}
		// What the channel's own address wrote to the group stays its own.
		if !slices.ContainsFunc(l.addressesIn("X-Original-From"), r.self.is) {
			restored.from = cmp.Or(author, l.from)
		}
	}
	return &restored
}

// exemptions returns the marks that l owes to one of the channel's groups or forms.
func (r reader) exemptions(l *letter, correspondent identity) exemptions {
	if r.isForm(l, correspondent) {
		return exemptions{list: true, bulk: true, generated: true}
	}
	// An Exchange group leaves no name, other than in To or Cc.
	var addressed []string
	for _, to := range l.recipients {
		addressed = append(addressed, to.key())
	}
	return exemptions{
		list:          r.cameThroughOurs(l),
		bulk:          r.admitted.hasList(l.listNames()) || r.admitted.hasList(addressed),
		exchangeGroup: slices.Contains(addressed, r.self.key()),
	}
}

// isForm reports whether an admitted program wrote l for someone. No loop can come of that: the
// answer goes to another address, and whatever answers the gateway's mail is no form.
func (r reader) isForm(l *letter, correspondent identity) bool {
	senders := []identity{l.from}
	if len(l.listNames()) == 0 { // or else these are the list's
		senders = slices.Concat(senders, l.addressesIn("Sender"), l.addressesIn("Return-Path"))
	}
	admits := func(i identity) bool { return slices.Contains(r.admitted.forms, i.key()) }
	ours := func(id string) bool { return strings.HasSuffix(id, r.self.idSuffix()) }
	return slices.ContainsFunc(senders, admits) && !admits(correspondent) && !slices.ContainsFunc(l.references, ours)
}

// admission returns the addition to the settings under which l would be answered, if it is held and one would do.
func (r reader) admission(l *letter) string {
	held := func(a admitted) bool {
		trial := r
		trial.admitted = admitted{slices.Concat(r.admitted.lists, a.lists), slices.Concat(r.admitted.forms, a.forms)}
		restored := trial.beforeList(l)
		correspondent, _ := trial.correspondent(restored)
		return trial.asideFor(restored, correspondent).reason != ""
	}
	list := cmp.Or(first(l.listNames()), first(l.recipients).key())
	form := r.beforeList(l).from.key()
	switch {
	case !held(admitted{}):
	case !held(admitted{lists: []string{list}}):
		return payload.Clip(headerLine(list), maxName) + " to lists"
	case !held(admitted{forms: []string{form}}):
		return form + " to forms"
	}
	return ""
}
