package github

import (
	"slices"

	"chatgateway/channels"
)

// The values of the respond setting.
const (
	respondAuthor  = "author"
	respondMention = "mention"
	respondAll     = "all"
)

// mention says whether a post addresses the bot.
type mention int

const (
	notMentioned mention = iota
	mentioned
	// perhapsMentioned is a post that mentions someone while the bot's login cannot be learnt.
	perhapsMentioned
	// perhapsQuoted is a post that mentions the bot in what may be a quote, code or the history of a mail.
	perhapsQuoted
)

const memberAssociation = "member"

// audience holds the rules for who is answered and who takes over.
type audience struct {
	threads   []string
	respond   string
	staff     []string
	operators channels.Staff
}

// verdict holds the fields of a [channels.Event] that the rules decide.
type verdict struct {
	operator  *channels.Operator
	aside     string
	knownOnly bool
}

func (a audience) judge(t thread, p post, m mention) verdict {
	v := verdict{operator: a.operator(p)}
	byOpener := t.openedBy(p.author)
	// In doubt, staff are answering the party, and anyone else is asking the bot.
	if m == mentioned || (m == perhapsQuoted && (v.operator == nil || byOpener)) {
		return verdict{}
	}
	switch {
	case !slices.Contains(a.threads, string(t.kind)):
		v.aside, v.knownOnly = "threads leaves out "+string(t.kind)+", and it does not mention the bot", true
	case v.operator != nil && !byOpener:
		// A takeover opens the conversation if need be, since deliveries come in any order.
	case a.respond == respondMention:
		v.aside, v.knownOnly = "it does not mention the bot", true
	case a.respond == respondAuthor && !byOpener:
		v.aside = "its author did not open the thread, and it does not mention the bot"
	}
	// An answer that nobody asked for does less harm than a question that nobody sees.
	if m == perhapsMentioned && v.aside != "" {
		v.aside, v.knownOnly = "", false
	}
	return v
}

// mayBeHiddenStaff reports whether a post would be a takeover if its author were a private member.
func (a audience) mayBeHiddenStaff(t thread, p post) bool {
	counts := slices.Contains(a.staff, memberAssociation) && !t.personal
	// GitHub names an owner or a collaborator as such, so those who are left out of staff stay out.
	shown := p.association == "owner" || p.association == "collaborator"
	return counts && !shown && a.operator(p) == nil && a.mayBeStaff(p.author) && !t.openedBy(p.author)
}

// mayBeStaff reports whether a user's standing in the repository counts.
func (a audience) mayBeStaff(u user) bool {
	party := u.party()
	return party.Verified && !a.operators.ReadOnly(party.ID)
}

// configured returns the operator whose account the party is, if any.
func (a audience) configured(party channels.Party) *channels.Operator {
	if operator, known := a.operators.Find(party.ID); known {
		return &operator
	}
	return nil
}

func (a audience) operator(p post) *channels.Operator {
	party := p.author.party()
	operator := a.configured(party)
	if operator == nil && a.mayBeStaff(p.author) && slices.Contains(a.staff, p.association) {
		return p.author.asStaff()
	}
	return operator
}
