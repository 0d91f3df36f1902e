package email

import (
	"regexp"
	"slices"
	"strings"
)

// Why a message gets no answer.
const (
	asideBounce    = "it is a bounce or a delivery report"
	asideAutomatic = "it is automatic mail"
	asideList      = "it is list or bulk mail"
	asideOwn       = "it comes from the channel's own address"
	asideNoReply   = "its sender takes no replies"
)

var (
	daemonSender   = regexp.MustCompile(`(?i)(^|<)(mailer-daemon|postmaster)(@|>|$| \()`)
	listAddress    = regexp.MustCompile(`^(owner-[^@]+|[^@]+-(request|bounces))(\+[^@]*)?@`)
	noReplyAddress = regexp.MustCompile(`^(no|do[-_.]?not)[-_.]?reply([-+_.][^@]*)?@`)
	awaySubject    = regexp.MustCompile(`(?i)^(automatic reply|auto[- ]?reply|out of office( autoreply)?|automatische antwort|réponse automatique)\s*:`)
)

// automatic says why no person wrote l, following RFC 3834 and custom. It is empty if one did.
func (l *letter) automatic() string {
	has := func(name string) bool { return l.header.Get(name) != "" }
	switch precedence := l.keyword("Precedence"); {
	case l.keyword("Content-Type") == "multipart/report", has("X-Failed-Recipients"), daemonSender.MatchString(l.header.Get("From")):
		return asideBounce
	case has("Auto-Submitted") && l.keyword("Auto-Submitted") != "no", l.keyword("Return-Path") == "<>",
		has("X-Autoreply"), has("X-Autorespond"), precedence == "auto_reply", l.suppressesReplies(), awaySubject.MatchString(l.subject):
		return asideAutomatic
	case has("List-Id"), has("List-Unsubscribe"), slices.Contains([]string{"bulk", "list", "junk"}, precedence), listAddress.MatchString(l.from.key()):
		return asideList
	}
	return ""
}

// keyword returns a header's value without parameters or comments.
func (l *letter) keyword(name string) string {
	value := strings.ToLower(l.header.Get(name))
	if end := strings.IndexAny(value, ";("); end >= 0 {
		value = value[:end]
	}
	return strings.TrimSpace(value)
}

// suppressesReplies reads Exchange's header, which may also ask only for no receipts.
func (l *letter) suppressesReplies() bool {
	value := l.keyword("X-Auto-Response-Suppress")
	return strings.Contains(value, "all") || strings.Contains(value, "autoreply")
}
