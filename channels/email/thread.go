package email

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"slices"
	"strings"
)

// scope is whose ids a message may cite. Ids are the sender's to choose, so they
// mean nothing across scopes.
//
// Every scope includes the address that replies go to, so a conversation is only
// ever answered to one address: a forged From with the forger's Reply-To reaches
// nobody's history. A From that differs is included too, so naming another's
// address in Reply-To joins nothing either.
type scope struct {
	To   string `json:"to"`
	From string `json:"from,omitempty"`
}

func (s scope) String() string {
	return strings.TrimSpace(identity{address: s.To}.key() + " " + identity{address: s.From}.key())
}

// key is the key of the conversation that a message opens.
func (s scope) key(id string) string {
	return identity{address: s.To}.key() + "/" + digest(s.String(), id)
}

// refs finds the conversation of a message, by the nearest relative first.
func (s scope) refs(l *letter) []string {
	cited := l.lineage()
	slices.Reverse(cited)
	refs := s.within(cited)
	// A relay that replaces our id reports only the new one's local part.
	for _, id := range cited[1:] {
		if local, _, _ := strings.Cut(id, "@"); len(local) >= minRelayID {
			refs = append(refs, s.within([]string{relayRef(local)})...)
		}
	}
	return refs
}

// names lets later messages cite ids. The recipient of our replies may always
// do so, since the answer to a contact form's mail comes from them.
func (s scope) names(ids []string) []string {
	if s.From == "" {
		return s.within(ids)
	}
	return slices.Concat(s.within(ids), scope{To: s.To}.within(ids))
}

func (s scope) within(ids []string) []string {
	scoped := make([]string, len(ids))
	for i, id := range ids {
		scoped[i] = s.String() + " <" + id + ">"
	}
	return scoped
}

// sharedName is the one name of a message that holds across senders. It only ever goes into
// [channels.Event.Beside], so citing an id tells whether a person is at work, and joins nothing.
// A conversation has it for its own messages only, or all who answer one newsletter would be siblings.
func sharedName(id string) string { return "message <" + id + ">" }

// siblings names the conversations that others have in the thread of l.
func siblings(l *letter, others []identity) (names []string) {
	for _, id := range slices.Backward(l.references) {
		names = append(names, sharedName(id))
	}
	// These find what was stored without shared names, or began with a message that never came here.
	const nearest = 3
	lineage := l.lineage()
	if len(lineage) > nearest+1 {
		lineage = slices.Delete(lineage, 1, len(lineage)-nearest)
	}
	for _, other := range others[:min(len(others), maxRecipients)] {
		names = append(names, scope{To: other.address}.within(lineage)...)
	}
	return names
}

// minRelayID keeps short queue numbers, which repeat, from joining threads.
const minRelayID = 16

func relayRef(local string) string { return "relay " + local }

// relayIDs returns what an SMTP server's acceptance may have named the message.
func relayIDs(status string) (ids []string) {
	for _, word := range strings.FieldsFunc(status, func(r rune) bool { return strings.ContainsRune(" \n<>[],;=", r) }) {
		if local, _, _ := strings.Cut(word, "@"); len(local) >= minRelayID && bareID().MatchString(local) {
			ids = append(ids, relayRef(local))
		}
	}
	return shortened(ids)
}

// route is what a reply to one message needs.
type route struct {
	scope
	Subject string `json:"subject,omitempty"`
	// References ends with the message being answered.
	References []string `json:"references"`
	// First says that it answers nothing.
	First bool `json:"first,omitempty"`
}

func (s scope) route(l *letter) []byte {
	encoded, _ := json.Marshal(route{s, l.subject, shortened(l.lineage()), false}) // strings always marshal
	return encoded
}

func (a *adapter) Address(to string) ([]byte, error) {
	r, err := a.newThread(to)
	if err != nil {
		return nil, err
	}
	return json.Marshal(r)
}

// newThread starts one under a made-up root, which only its recipient ever learns.
func (a *adapter) newThread(to string) (route, error) {
	switch recipient := (identity{address: to}); {
	case !isPlain(to) || !strings.Contains(strings.Trim(recipient.domain(), "."), "."):
		return route{}, errors.New("the address must be one bare address, such as name@example.com")
	case recipient.is(a.self):
		return route{}, errors.New("that is the address that replies come from; give another")
	}
	return route{scope: scope{To: to}, References: []string{rand.Text() + madeUpDomain}}, nil
}

// lineage is the thread's ids, down to l's own.
func (l *letter) lineage() []string { return append(slices.Clone(l.references), l.id) }
